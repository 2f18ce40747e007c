"""The whole result of an evaluation."""

from collections import defaultdict
from functools import cached_property
from typing import Annotated, Any, Final, Literal, TypeVar, cast

from msgspec import UNSET, Meta, Struct, field, structs

from reportgen.document.comparisons import Comparison, Segmentation, Shift
from reportgen.document.findings import ClassSummary, Gate, Notice, OverallVerdict, WhatIf
from reportgen.document.mistakes import Examples, Search
from reportgen.document.results import Cells, Result
from reportgen.errors import InputError, option
from reportgen.metrics.goals import Goal

FORMAT: Final = 2

Placed = TypeVar("Placed", bound=Result | Comparison | Segmentation)
Share = Annotated[float, Meta(gt=0, lt=1)]
ScoreKind = Literal["probability", "percent", "logit", "rank", "labels"]
# What --sections can take out of a page or a PDF.
Part = Literal[
    "models", "sources", "segments", "classes", "one_vs_rest", "confidence", "sweep", "histogram",
    "candidates", "value", "deciles", "calibration", "notes", "provenance", "findings", "payoff",
    "slices", "examples", "folds", "labels", "group_sums",
]  # fmt: skip


class Model(Struct):
    """The threshold was `tuned_for` a goal on the source `tuned_on`, or else is given or default.

    `goal` is that goal as text. Unless `goal_given`, it is the default for scores that only rank.
    `stray_scores` says that they only rank because a few lie outside 0..1. In a what-if,
    `made_at` is the threshold that the report was made at, unless the model has kept that.
    `review_goal` is the goal that chose the review threshold, on the source `review_tuned_on`.
    """

    name: str
    kind: ScoreKind
    single_precision: bool = False
    threshold_given: bool = False
    goal: str | None = None
    tuned_on: str | None = None
    tuned_for: Goal | None = None
    goal_given: bool = False
    stray_scores: bool = False
    made_at: float | None = None
    review_goal: str | None = None
    review_tuned_on: str | None = None


class Label(Struct):
    """One of several labels that a row can have, with how each model's threshold for it was set."""

    name: str
    models: list[Model]


class Provenance(Struct):
    """Where the rows came from, and how they were understood."""

    name: str
    sha256: str | None
    rows_read: int
    rows_used: int
    left_out: dict[str, int]
    understood: list[str]
    label_column: str
    truth_name: str | None = None
    truth_sha256: str | None = None
    # The negative class has no name of its own, and is called "not" the positive one.
    negative_is_rest: bool = False


class Sampling(Struct):
    """`weighting` is the sentence that says why counts differ from rows.

    `folds` names the column of a cross-validation, in which a case is scored up to `repeats` times.
    """

    weighted: bool
    clustered: bool
    weighting: str | None
    folds: str | None = None
    repeats: Annotated[int, Meta(ge=1)] = 1


class Presentation(Struct, omit_defaults=True):
    """The report's words and look, none of which changes a figure."""

    title: str | None = None
    release: str | None = None
    unit: str | None = None
    positive_name: str | None = None
    negative_name: str | None = None
    meta: dict[str, str] = {}
    notes: str | None = None
    logo: (
        Annotated[str, Meta(pattern=r"^data:image/(png|jpeg|svg\+xml);base64,[A-Za-z0-9+/=]+$")]
        | None
    ) = None
    accent: Annotated[str, Meta(pattern="^#[0-9a-f]{6}$")] | None = None
    sections: list[str] = []
    paper: Literal["a4", "letter"] = "a4"


class Evaluation(Struct, kw_only=True, dict=True):
    """A reportgen report. With two classes, `classes` is [negative, positive].

    With several labels a row, the methods here give what holds for the labels together, and
    `of_label` gives each one's own report.
    """

    format: Literal[2]
    # The format in which it was first saved. Its figures are by the methods of that time.
    first_format: int = FORMAT
    version: str
    created: Annotated[str, Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")]
    data: Provenance
    settings: dict[str, Any]
    presentation: Presentation
    classes: Annotated[list[str], Meta(min_length=2)]
    labels: list[Label] = []
    models: Annotated[list[Model], Meta(min_length=1)]
    # The model that the summary is about, and whether --lead named it.
    lead_model: str = field(name="lead")
    lead_given: bool = False
    splits: list[str | None]
    primary: str | None
    inclusive: bool
    lower_is_positive: bool
    level: Share
    min_group: int
    sampling: Sampling
    payoff: Cells | None
    # The gain for each review, on top of that for the right decision.
    review_payoff: float = 0.0
    prevalence: Share | None
    results: list[Result]
    comparisons: list[Comparison]
    shifts: list[Shift]
    segmentations: list[Segmentation]
    search: Search | None = None
    examples: Examples | None = None
    verdict: OverallVerdict | None = None
    notices: list[Notice]
    gate: Gate | None = None
    what_if: WhatIf | None = None
    # The parts that this copy lacks, and what stands in for the lead's table of many classes.
    omitted: list[Part] = []
    class_summary: ClassSummary | None = None

    def need(self, *parts: Part) -> None:
        """Refuse to go on without these parts."""
        if lacking := [part for part in parts if part in self.omitted]:
            raise InputError(
                f"The report on {self.data.name} was saved with {option('sections')}, which left"
                f" out its {lacking[0].replace('_', ' ')}. Use its .json, which is the whole"
                " record."
            )

    @property
    def title(self) -> str:
        return self.presentation.title or "Classifier report"

    @property
    def multiclass(self) -> bool:
        return len(self.classes) > 2

    @property
    def lead(self) -> Result:
        """The result that the summary is about."""
        return self.result(self.lead_model, self.primary)

    @property
    def gated_metrics(self) -> list[str]:
        if self.what_if:
            return self.what_if.gated_metrics
        checks = [] if self.gate is None else self.gate.checks
        whole = (check for check in checks if not check.relative and check.label is UNSET)
        return list(dict.fromkeys(check.metric for check in whole))

    def model(self, name: str) -> Model:
        """The model of exactly this name."""
        return next(model for model in self.models if model.name == name)

    def result(self, model: str, split: str | None) -> Result:
        """A model's result on a whole source."""
        return next(r for r in self._of(self.results, model, split) if r.is_whole)

    def folds(self, model: str, split: str | None) -> list[Result]:
        """A model's results on a source's folds."""
        return [r for r in self._of(self.results, model, split) if r.fold is not None]

    def of_label(self, name: str) -> "Evaluation":
        """One label as a report on two classes, with no findings. It shares this one's results."""
        found = self._by_label[name]
        found.lead_model, found.lead_given = self.lead_model, self.lead_given
        found.presentation = structs.replace(
            self.presentation, positive_name=None, negative_name=None
        )
        return found

    @cached_property
    def _by_label(self) -> dict[str, "Evaluation"]:
        parts: dict[str | None, dict[str, Any]] = defaultdict(lambda: defaultdict(list))
        for part in (listed := ("results", "comparisons", "segmentations")):
            for each in getattr(self, part):
                parts[each.label][part].append(each)
        rest = structs.replace(
            self, labels=[], shifts=[], search=None, examples=None, verdict=None, notices=[]
        )
        return {
            label.name: structs.replace(
                rest,
                classes=[f"not {label.name}", label.name],
                models=label.models,
                gate=None,
                **{part: parts[label.name][part] for part in listed},
            )
            for label in self.labels
        }

    def segments(self, model: str, split: str | None, column: str | None = None) -> list[Result]:
        """A model's results on a source's segments: those of one column, or of all."""
        own = self._of(self.results, model, split)
        return [r for r in own if r.segment and column in (None, r.column)]

    def segmentation(self, model: str, split: str | None, column: str) -> Segmentation:
        """What holds for one column's segments together."""
        return next(s for s in self._of(self.segmentations, model, split) if s.column == column)

    @property
    def segment_columns(self) -> list[str]:
        return list(dict.fromkeys(each.column for each in self.segmentations))

    def comparison(self, model: str, split: str | None) -> Comparison | None:
        """A challenger's paired comparison with the baseline, if there is one."""
        return next(iter(self._of(self.comparisons, model, split)), None)

    @cached_property
    def _indexes(self) -> dict[tuple[int, int], Any]:
        return {}

    def _of(self, items: list[Placed], model: str, split: str | None) -> list[Placed]:
        """Those of one model and source. A list that is replaced or grows is indexed anew, and a
        copy of the report starts with no index. No item is ever swapped in place."""
        if (stamp := (id(items), len(items))) not in self._indexes:
            index = defaultdict(list)
            for each in (each for each in items if not (self.labels and each.label is not None)):
                index[each.model, each.split].append(each)
            self._indexes[stamp] = index, items  # holding the list keeps its id from being reused
        return cast("list[Placed]", self._indexes[stamp][0][model, split])
