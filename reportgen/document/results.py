"""One model's figures on one set of rows."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from reportgen.metrics.goals import Goal

Column = list[float]
Ends = list[float | None]
# Whole counts are written without a decimal point.
Counted = list[Annotated[int, Meta(ge=-(2**53), le=2**53)] | float]
# The pairs of cells in `Sweep.products`. Without clusters, only the first four are not 0.
PAIRS = (
    "tp_tp", "fp_fp", "fn_fn", "tn_tn", "tp_fp", "tp_fn", "tp_tn", "fp_fn", "fp_tn", "fn_tn",
)  # fmt: skip
Verdict = Literal["better", "worse", "unclear"]
PairedBy = Literal["cluster", "id", "position"]
FEWEST_GROUPS, MOST_GROUPS = 8, 64


class Columns(Struct, omit_defaults=True):
    """A table stored by column."""

    def __post_init__(self) -> None:
        others = ("scores", "preferred")
        columns = (getattr(self, name) for name in self.__struct_fields__ if name not in others)
        if len({len(column) for column in columns if isinstance(column, list)}) != 1:
            raise ValueError("the columns of a table differ in length")


class Estimate(Struct, omit_defaults=True):
    """A value and its interval. Where the value is null, `reason` says why.

    `se` is DeLong's standard error, for ROC AUC. `expected` is what new rows should give, where
    the threshold was tuned on these. `gap` and `ratio` hold a segment against the reference group.
    `fold_mean` and `fold_sd` are over the folds in which the metric is defined.
    """

    value: float | None
    low: float | None
    high: float | None
    reason: str | None = None
    se: float | None = None
    expected: float | None = None
    gap: float | None = None
    gap_interval: tuple[float, float] | None = None
    ratio: float | None = None
    ratio_interval: tuple[float, float] | None = None
    fold_mean: float | None = None
    fold_sd: float | None = None


class Tested(Struct):
    """What one test makes of a difference."""

    value: float | None
    low: float | None
    high: float | None
    p: float | None


class Difference(Estimate, kw_only=True):
    """One value minus another. The verdict rests on p after correction for multiplicity.

    With folds there are two tests, `over_cases` and `over_folds`. The interval then spans both,
    and p is the larger.
    """

    p: float | None
    p_adjusted: float | None = None
    verdict: Verdict | None = None
    over_cases: Tested | None = None
    over_folds: Tested | None = None


class Cells(Struct):
    """A number for each cell of a two-class confusion table."""

    tp: float
    fp: float
    fn: float
    tn: float


class Sweep(Columns):
    """Exact counts at ascending thresholds, from flagging every row or none to the opposite.

    `scores` lists the distinct scores, where many rows share each and there is a threshold between
    each two. Otherwise several thresholds may have the same counts, and `preferred` has the places
    of those that a goal gives. `answers` says which goals it meets exactly: all, the usual ones,
    or only nearly.

    With weights or clusters, intervals need more than the counts. For each pair of cells,
    `products` sums the product of their weights over the independent units. `units` counts those
    that hold a positive and a negative, and `inflation` is each class's factor on its variances for
    having so few. The cases flagged are `tp_cases`, or else `tp_rows`, or else `tp`.
    """

    threshold: Annotated[Column, Meta(min_length=2)]
    tp: Counted
    fp: Counted
    tp_rows: Counted | None = None
    fp_rows: Counted | None = None
    scores: Column | None = None
    preferred: list[int] | None = None
    answers: Literal["all", "usual", "near"] = "usual"
    products: dict[str, Counted] | None = None
    units: tuple[float, float] | None = None
    inflation: tuple[float, float] | None = None
    tp_cases: Counted | None = None
    fp_cases: Counted | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(len(column) != len(self.threshold) for column in (self.products or {}).values()):
            raise ValueError("the columns of a table differ in length")
        if self.scores is not None and len(self.scores) + 1 != len(self.threshold):
            raise ValueError("the scores do not match the thresholds")
        if not all(0 <= at < len(self.threshold) for at in self.preferred or ()):
            raise ValueError("a preferred threshold is not among them")


class Histogram(Columns):
    """Each class's weight by score. With `linear_below`, the axis is logarithmic above that."""

    start: Annotated[Column, Meta(min_length=1)]
    end: Column
    positives: Counted
    negatives: Counted
    linear_below: float | None = None


class Bins(Columns):
    """Mean predicted probability and observed rate, in the bins that hold any row."""

    predicted: Column
    observed: Column
    weight: Counted
    low: list[float | None]
    high: list[float | None]


class Calibration(Struct):
    """`clipped` counts the rows whose probability of 0 or 1 was moved inside for logarithms."""

    quantile: Bins
    uniform: Bins
    mean_predicted: float
    clipped: int
    # For rare positives: bins that narrow towards the highest scores.
    upper: Bins | None = None


class DecisionCurve(Columns):
    """Net benefit by the risk at which one would act, beside that of flagging everyone."""

    probability: Column
    net_benefit: Column
    treat_all: Column


class Deciles(Columns):
    """Tenths of the rows, likeliest positives first. `threshold` flags a band and those above."""

    threshold: Column
    positives: Counted
    negatives: Counted


class Sums(Struct):
    """A sum for each group, in whole `step`s. `unit` is what one independent unit can add."""

    step: Annotated[float, Meta(ge=1e-200, le=1e150)]
    unit: Annotated[float, Meta(ge=0, le=1e150)]
    values: list[Annotated[int, Meta(ge=-(2**53), le=2**53)]]


class GroupSums(Struct, omit_defaults=True):
    """What pairs a result with another: sums over groups of cases, dealt `by` a hash.

    `sums` has the four cells, the influence values of other metrics, and "classes", which shows
    whether two results are of the same cases. `is_counted` says that a row stood for several
    cases, and `is_sorted` that the positions followed the scores.
    """

    by: PairedBy
    sums: dict[str, Sums]
    is_counted: bool = False
    is_sorted: bool = False

    @property
    def groups(self) -> int:
        return len(self.sums["classes"].values)


class Decision(Struct, omit_defaults=True):
    """A confusion table and its metrics, for decisions that no threshold here made."""

    counts: Cells
    metrics: dict[str, Estimate]
    group_sums: GroupSums | None = None
    against_first: dict[str, Difference] | None = None


class AmountCells(Struct):
    """A class's two amounts are null where either would be that of one or two rows."""

    tp: float | None
    fp: float | None
    fn: float | None
    tn: float | None


class AmountSweep(Columns):
    """The amounts flagged at ascending thresholds, ends included, and the share caught's interval.

    A class has no column where its cells are null.
    """

    threshold: Annotated[Column, Meta(min_length=2)]
    tp: Counted | None
    fp: Counted | None
    low: Ends
    high: Ends


class Amounts(Struct, omit_defaults=True):
    """The --amount in each cell, and the share of the positives' amount that is caught."""

    cells: AmountCells | None
    caught: Estimate
    sweep: AmountSweep | None = None


class Safe(Struct, omit_defaults=True):
    """The threshold that a goal on an interval's end leads to, and its counts.

    Where the sample is too small for one, it would take `cases_needed` in place of its `cases`.
    Those count positives for recall, fnr and precision; negatives for fpr, specificity and npv;
    and all for flagged_rate. A threshold has no counts where they would give a row's weight away.
    """

    goal: Goal
    threshold: float | None = None
    counts: Cells | None = None
    cases: int | None = None
    cases_needed: int | None = None

    def __post_init__(self) -> None:
        if self.threshold is None and self.counts is not None:
            raise ValueError("counts come with their threshold")


class Review(Struct):
    """The cases that pass this second threshold and are not flagged. They go to a person."""

    threshold: float
    positives: float
    negatives: float


class BaseResult(Struct, kw_only=True, omit_defaults=True, tag_field="task"):
    """One model on one data source, or on one segment, fold or label of it.

    Users' templates and programs may ask any result for any part. So each type has the other's
    names too, as class attributes that are None and are not saved.
    """

    model: str
    split: str | None
    segment: dict[str, str | None] | None
    # A default from a factory is saved, so a program finds these keys in every result.
    fold: str | None = field(default_factory=lambda: None)
    label: str | None = field(default_factory=lambda: None)
    rows: int
    threshold: float | None
    metrics: dict[str, Estimate]
    # How many small groups this segment stands for.
    pooled: int | None = None
    # How many independent, equal rows would carry as much, where weights or clusters differ.
    effective_rows: float | None = None
    group_sums: GroupSums | None = None
    # Where a segment is too small for group sums: its change from the first model's, paired by row.
    against_first: dict[str, Difference] | None = None

    @property
    def column(self) -> str:
        """A segment's column. That of two crossed columns is A+B."""
        return "+".join(self.segment or ())

    @property
    def is_whole(self) -> bool:
        """Whether it is of all of a source's rows."""
        return self.segment is None and self.fold is None

    @property
    def is_cross_validated(self) -> bool:
        """Whether it pools folds, even if this copy of the report lacks them."""
        return any(each.fold_mean is not None for each in self.metrics.values())


class BinaryResult(BaseResult, kw_only=True, tag="binary"):
    """Two classes, or one class against the rest."""

    counts: Cells
    # With clusters: how many hold a negative, and how many a positive.
    class_clusters: tuple[int, int] | None = None
    row_counts: Cells | None = None
    review: Review | None = None
    rows_on_threshold: int | None = None
    ks_threshold: float | None = None
    # Proven limits on the error of metrics that were computed from binned scores.
    error_bounds: dict[str, float] | None = None
    restated: dict[str, Estimate] | None = None
    amounts: Amounts | None = None
    as_predicted: Decision | None = None
    # For the report's own limit, if it has one, and then for the usual ones.
    safe: list[Safe] | None = None
    sweep: Sweep | None = None
    histogram: Histogram | None = None
    deciles: Deciles | None = None
    calibration: Calibration | None = None
    decision_curve: DecisionCurve | None = None
    # Of a segment. A whole source has it in `calibration`.
    mean_predicted: Annotated[float, Meta(ge=0, le=1)] | None = None

    classes = confusion = per_class = one_vs_rest = confidence = over_labels = None


class MulticlassResult(BaseResult, kw_only=True, tag="multiclass"):
    """More than two classes. `threshold` is the confidence that an answer needs."""

    classes: list[str]
    confusion: list[Counted] | None = None
    per_class: list[Decision] | None = None
    one_vs_rest: list[BinaryResult] | None = None
    # Here tp and fp are the right and wrong answers whose confidence reaches the threshold.
    confidence: Sweep | None = None

    counts = class_clusters = row_counts = rows_on_threshold = ks_threshold = error_bounds = None
    restated = amounts = as_predicted = safe = sweep = histogram = deciles = None
    calibration = decision_curve = mean_predicted = review = over_labels = None

    def __post_init__(self) -> None:
        tables = [self.per_class, self.one_vs_rest, self.confusion, *(self.confusion or ())]
        if any(len(table) != len(self.classes) for table in tables if table is not None):
            raise ValueError("a table does not match the classes")


class OverLabels(Struct):
    """`cells` adds up the labels' tables. The others weigh rows: all of them, those with every
    label right, the `clean` ones that have no label, and those of them that trip one."""

    cells: Cells
    total: float
    exact: float
    clean: float
    clean_flagged: float


class MultilabelResult(BaseResult, kw_only=True, tag="multilabel"):
    """Several labels a row, taken together. Each label has a `BinaryResult` of its own."""

    over_labels: OverLabels

    counts = class_clusters = row_counts = rows_on_threshold = ks_threshold = error_bounds = None
    restated = amounts = as_predicted = safe = sweep = histogram = deciles = None
    calibration = decision_curve = mean_predicted = review = None
    classes = confusion = per_class = one_vs_rest = confidence = None


Result = BinaryResult | MulticlassResult | MultilabelResult
