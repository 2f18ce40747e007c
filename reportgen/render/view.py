"""One result as the reader sees it: a model on a source, and perhaps one class or label of many."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from reportgen.document import Cells, Evaluation, Model, Result
from reportgen.document.variables import gain_variables
from reportgen.findings.words import BARE_LABEL, Words, isolated
from reportgen.metrics.catalogue import METRICS, PAYOFF_WITH_REVIEW, REVIEW_RATE, Metric, f_beta
from reportgen.metrics.goals import Goal
from reportgen.render.theme import model_colour
from reportgen.stats.counts import Counts, larger_class_rule
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.sweep import locate, preferred, sweep_counts
from reportgen.tasks.task import SCORES, Task, task_of

T = TypeVar("T")
# Where no payoff is given, the page's editor starts with each error costing 1.
EVEN_COSTS = Cells(tp=0, fp=-1, fn=-1, tn=0)


class BestPayoffWithReview(Goal):
    """The best threshold beside a review threshold that stays where it is."""

    objective = PAYOFF_WITH_REVIEW


@dataclass
class View:
    """That of one label is of the label's own `evaluation`, and is `part_of` that of them all."""

    evaluation: Evaluation
    result: Result
    one_class: str | None = None
    part_of: "View | None" = None
    _made: dict[Any, Any] = field(default_factory=dict)

    @property
    def task(self) -> Task:
        """The report's task or, for one class against the rest, that of two classes."""
        task = task_of(self.evaluation)
        return task if isinstance(self.result, task.result_type) else SCORES

    @cached_property
    def model(self) -> Model:
        return self.evaluation.model(self.result.model)

    @cached_property
    def model_number(self) -> int:
        return [model.name for model in self.evaluation.models].index(self.result.model)

    @property
    def source_number(self) -> int:
        return self.evaluation.splits.index(self.result.split)

    @property
    def challenger(self) -> int:
        """The number of the model that is held against the baseline: this one or, if this is the
        baseline, the one that the verdict is about. It is 0 where there is only one."""
        if self.part_of:
            return self.part_of.challenger
        names, verdict = [model.name for model in self.evaluation.models], self.evaluation.verdict
        pair = [verdict.model, verdict.baseline] if verdict and len(names) > 1 else names[-1:]
        return self.model_number or max(map(names.index, pair))

    @property
    def is_tuned(self) -> bool:
        """Whether the threshold was tuned on these very rows."""
        return any(each.expected is not None for each in self.result.metrics.values())

    @property
    def is_only_repeated(self) -> bool:
        """Whether counts differ from rows for no other reason than a cross-validation's repeats."""
        sampling = self.evaluation.sampling
        return sampling.repeats > 1 and not (
            sampling.weighted or "count" in self.evaluation.settings
        )

    @property
    def other(self) -> int:
        """The number of the model that stands beside this one."""
        return 0 if self.model_number else self.challenger

    @property
    def folds(self) -> list[Result]:
        """The model's results on the folds of this source, if it has any."""
        return self.evaluation.folds(self.result.model, self.result.split)

    @property
    def colour(self) -> str:
        return model_colour(self.model_number)

    @cached_property
    def words(self) -> Words:
        found, label = Words.of(self.evaluation, self.one_class), self.result.label
        if label is None:
            return found
        name = isolated(f"label {label}" if BARE_LABEL.fullmatch(label) else label)
        return Words(found.unit, name, f"not {name}")

    @property
    def rule(self) -> FlagRule:
        return FlagRule.of(self.evaluation)

    @cached_property
    def counts(self) -> Counts:
        assert self.result.counts
        return Counts.of(self.result.counts)

    @cached_property
    def trivial(self) -> Counts:
        return larger_class_rule(self.counts.cells())

    @cached_property
    def own_cut(self) -> int:
        """Where the report's threshold is in the sweep; without one, where all is answered."""
        sweep, threshold = self.result.sweep or self.result.confidence, self.result.threshold
        if sweep is None or threshold is None:
            return 0
        return locate(sweep, threshold, self.rule, self.model.single_precision)[0]

    @cached_property
    def constants(self) -> dict[str, float]:
        """The variables of formulas, beside the counts, as the page first has them."""
        report, own_rate = self.evaluation, self.result.metrics.get("prevalence")
        cells, band = self.result.counts, self.result.review
        return {
            **gain_variables(report.payoff or EVEN_COSTS, report.review_payoff),
            "base_rate": report.prevalence or (own_rate and own_rate.value) or 0,
            "review_tp": cells.tp + band.positives if cells and band else 0,
            "review_fp": cells.fp + band.negatives if cells and band else 0,
        }

    @cached_property
    def best_cut(self) -> int:
        """Where the payoff is highest."""
        assert self.result.sweep
        goal = (BestPayoffWithReview if self.result.review else Goal)("payoff")
        at = best_table(goal, sweep_counts(self.result.sweep), self.constants) or 0
        return preferred(self.result.sweep, at)

    def metric(self, key: str) -> Metric:
        """With a review band, the payoff has another formula."""
        return PAYOFF_WITH_REVIEW if self.result.review and key == "payoff" else METRICS[key]

    @property
    def f_betas(self) -> list[str]:
        """Those that a goal or a rule names."""
        return [key for key in self.result.metrics if f_beta(key)]

    def with_asked(self, keys: Iterable[str]) -> list[str]:
        """Those of these metrics that the result has, and then its F-betas and review rate."""
        wanted = dict.fromkeys([*keys, *self.f_betas, REVIEW_RATE.key])
        return [key for key in wanted if key in self.result.metrics]

    def value(self, formula: str) -> float:
        """At the report's threshold."""
        return float(self.counts.value(formula, self.constants))

    def once(self, make: Callable[["View"], T], name: object = None) -> T:
        """What several charts or rows draw on is made once. A lambda needs a `name`."""
        if (key := name or make) not in self._made:
            self._made[key] = make(self)
        made: T = self._made[key]
        return made


def whole_views(evaluation: Evaluation) -> list[View]:
    """By source, then by model: the order in which the page's pickers count."""
    pairs = ((model.name, split) for split in evaluation.splits for model in evaluation.models)
    return [View(evaluation, evaluation.result(*pair)) for pair in pairs]


def class_views(whole: View) -> list[View]:
    """Each class against the rest, or each label, in the order of `part_names`."""
    return whole.once(_parts)


def _parts(whole: View) -> list[View]:
    report, own = whole.evaluation, whole.result
    if report.labels and "labels" not in report.omitted:
        each_label = (report.of_label(label.name) for label in report.labels)
        return [View(e, e.result(own.model, own.split), part_of=whole) for e in each_label]
    results = zip(own.one_vs_rest or (), report.classes, strict=False)
    return [View(report, result, name) for result, name in results]


def part_names(evaluation: Evaluation) -> list[str]:
    """What the explorer's own picker offers, where the report has no one table of two classes."""
    return [label.name for label in evaluation.labels] or evaluation.classes
