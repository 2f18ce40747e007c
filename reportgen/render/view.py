"""One result as the reader sees it: a model on a source and, with many classes, perhaps a class."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from reportgen.document import Cells, Evaluation, Model, Result
from reportgen.findings.words import Words
from reportgen.metrics.formula import calculate
from reportgen.metrics.goals import Goal
from reportgen.render.theme import model_colour
from reportgen.stats.counts import Counts, gains, larger_class_rule
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.sweep import locate, preferred, sweep_counts
from reportgen.tasks.task import SCORES, Task, task_of

T = TypeVar("T")
# Where no payoff is given, the page's editor starts with each error costing 1.
EVEN_COSTS = Cells(tp=0, fp=-1, fn=-1, tn=0)


@dataclass
class View:
    evaluation: Evaluation
    result: Result
    one_class: str | None = None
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
        return self.evaluation.models.index(self.model)

    @property
    def colour(self) -> str:
        return model_colour(self.model_number)

    @cached_property
    def words(self) -> Words:
        return Words.of(self.evaluation, self.one_class)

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
        own_rate = self.result.metrics.get("prevalence")
        return {
            **gains(self.evaluation.payoff or EVEN_COSTS),
            "base_rate": self.evaluation.prevalence or (own_rate and own_rate.value) or 0,
        }

    @cached_property
    def best_cut(self) -> int:
        """Where the payoff is highest."""
        assert self.result.sweep
        at = best_table(Goal("payoff"), sweep_counts(self.result.sweep), self.constants) or 0
        return preferred(self.result.sweep, at)

    def value(self, formula: str, at: str = "now") -> float:
        """At the report's threshold, at the "best" payoff, or at the "confidence" threshold."""
        sweep = {"best": self.result.sweep, "confidence": self.result.confidence}.get(at)
        if sweep:
            cut = self.best_cut if at == "best" else self.own_cut
            constants = {"threshold": sweep.threshold[cut], **self.constants}
            return float(sweep_counts(sweep)[cut].value(formula, constants))
        rows = vars(Counts.of(self.result.row_counts)) if self.result.row_counts else {}
        variables = {**vars(self.counts), **{f"{cell}_rows": n for cell, n in rows.items()}}
        return float(
            calculate(formula, variables | self.constants | {"threshold": self.result.threshold})
        )

    def once(self, make: Callable[["View"], T]) -> T:
        """Several charts draw on the same inputs, which are made once."""
        if make not in self._made:
            self._made[make] = make(self)
        made: T = self._made[make]
        return made


def whole_views(evaluation: Evaluation) -> list[View]:
    """By source, then by model: the order in which the page's pickers count."""
    pairs = ((model.name, split) for split in evaluation.splits for model in evaluation.models)
    return [View(evaluation, evaluation.result(*pair)) for pair in pairs]


def class_views(whole: View) -> list[View]:
    results = zip(whole.result.one_vs_rest or (), whole.evaluation.classes, strict=False)
    return [View(whole.evaluation, result, name) for result, name in results]
