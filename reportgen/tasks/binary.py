"""One model on one set of rows with two classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.document import BinaryResult, Cells, Decision, Estimate, Safe, Sweep
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import AT_THRESHOLD, PAYOFF, PREVALENCE, RESTATED, Metric
from reportgen.metrics.goals import USUAL_LIMITS, Goal
from reportgen.stats.arrays import Flags
from reportgen.stats.calibration.probabilities import Probabilities
from reportgen.stats.counts import Counts, cell_codes, gains
from reportgen.stats.curves.binned import BinnedRanking
from reportgen.stats.curves.curve import Curve, gini
from reportgen.stats.curves.disclosure import FEWEST_IN_A_SUM, Steps
from reportgen.stats.curves.histogram import make_histogram
from reportgen.stats.curves.holding import Limits, end_of
from reportgen.stats.curves.optima import best_corner, best_table
from reportgen.stats.curves.ranking import Cuts, FlagRule, Ranking
from reportgen.stats.curves.sweep import (
    FULL_BUDGET,
    make_deciles,
    make_sweep,
    preferred,
    sweep_counts,
)
from reportgen.stats.design import Design, Moments, Statistic
from reportgen.stats.intervals.estimates import threshold_estimates
from reportgen.stats.scales import SCALES
from reportgen.tally.entries import Tally
from reportgen.tasks.amounts import amounts


@dataclass(frozen=True)
class Scoring:
    """How every result of a report is scored: what is flagged, the gains and the base rate."""

    rule: FlagRule
    payoff: Cells | None = None
    prevalence: float | None = None

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """The metrics at a threshold, with the payoff if there are gains."""
        return (*AT_THRESHOLD, PAYOFF) if self.payoff else AT_THRESHOLD

    @property
    def constants(self) -> Mapping[str, float]:
        """The gains, under their names in the payoff's formula."""
        return gains(self.payoff)


def decision(
    label: Flags, flagged: Flags, design: Design, metrics: Sequence[Metric], payoff: Cells | None
) -> Decision:
    """The table and metrics of decisions that were made already."""
    codes = cell_codes(label, flagged)
    counts = Counts(*design.sums(codes, 4))
    found = threshold_estimates(metrics, counts, design.moments(codes, 4), design, gains(payoff))
    return Decision(counts.cells(), found)


class Binary:
    """The results of one model on one tally. `presorted` is as for `Ranking`."""

    def __init__(
        self, tally: Tally, model: Scores, scoring: Scoring, presorted: bool = False
    ) -> None:
        assert model.values is not None
        self.tally, self.model, self.scoring = tally, model, scoring
        self.ranks = model.kind != "labels"
        rule = scoring.rule if self.ranks else FlagRule()
        ranked = tally.label, model.values, tally.design, rule, presorted
        self.ranking = BinnedRanking(model.bins, *ranked) if model.bins else Ranking(*ranked)

    @cached_property
    def curve(self) -> Curve:
        """The corners of the ROC curve."""
        return Curve(self.ranking)

    @cached_property
    def steps(self) -> Steps:
        """The cuts that have been stored, which every table of this result shares."""
        return Steps(self.ranking)

    @cached_property
    def limits(self) -> Limits:
        """The best corners under limits."""
        return Limits(self.curve)

    @cached_property
    def probabilities(self) -> Probabilities | None:
        """The scores as probabilities, if they are any."""
        scale = None if self.scoring.rule.lower_is_positive else SCALES.get(self.model.kind)
        # The means and losses of so few rows would be their scores.
        has_enough = self.tally.design.cases >= FEWEST_IN_A_SUM
        return Probabilities(self.ranking, scale) if scale and has_enough else None

    def flags(self, threshold: float | None) -> Flags:
        """Marks the entries that are flagged. Predicted classes need no threshold."""
        return self.ranking.rule.flags(self.ranking.scores, 0.5 if threshold is None else threshold)

    def ranking_statistic(self, key: str) -> Statistic | None:
        """Made anew on each call, since each holds arrays as long as the curve."""
        statistic: Statistic | None = getattr(self.curve, key)()
        return statistic

    def _table(self, threshold: float | None) -> tuple[Cuts, Counts, Moments]:
        design = self.tally.design
        cut = self.ranking.cuts([0.5 if threshold is None else threshold])
        counts = self.ranking.counts(cut)[0]
        if design.simple:
            return cut, counts, Moments.of_cases(counts.in_order(), counts.in_order())
        return cut, counts, design.moments(cell_codes(self.tally.label, self.flags(threshold)), 4)

    def best_corner(self, goal: Goal) -> int | None:
        """The corner of the curve that a goal leads to, if any meets it."""
        if not (goal.end and goal.limited):
            return best_corner(goal, self.curve, self.scoring.constants)
        metric, end = goal.limited, goal.end

        def reported(corner: int) -> float | None:
            _, counts, moments = self._table(self.curve.threshold(corner))
            found = threshold_estimates([metric], counts, moments, self.tally.design, {})
            value: float | None = getattr(found[metric.key], end)
            return value

        return self.limits.best_corner(goal, reported)

    def safe(self, goal: Goal) -> Safe:
        """What it takes to make a limit hold on new rows."""
        goal = goal.holding()
        if (corner := self.best_corner(goal)) is not None:
            return Safe(goal, self.curve.threshold(corner), self.curve.counts(corner).cells())
        return Safe(goal, None, None, *self.limits.cases_needed(goal) or ())

    def _stored_safe(self, safe: Safe, goal: Goal, sweep: Sweep) -> Safe:
        """Where its own counts may not be stored, the best safe threshold of those that are."""
        if safe.threshold is None or safe.threshold in sweep.threshold:
            return safe
        ends = end_of(self.limits.tables.at(self.ranking.cuts(sweep.threshold)), goal)
        meeting = np.flatnonzero(ends * goal.sign >= goal.limit * goal.sign)
        counts = sweep_counts(sweep)[meeting]
        if not len(meeting) or (best := best_table(replace(goal, end=None), counts, {})) is None:
            return Safe(safe.goal, safe.threshold)
        threshold = sweep.threshold[preferred(sweep, meeting[best])]
        return Safe(safe.goal, threshold, counts[best].cells())

    def result(self, threshold: float | None, split: str | None) -> BinaryResult:
        """The counts and metrics, which is all that a segment gets."""
        design, ranking = self.tally.design, self.ranking
        cut, counts, moments = self._table(threshold)
        metrics = threshold_estimates(
            (*self.scoring.metrics, PREVALENCE), counts, moments, design, self.scoring.constants
        )
        result = BinaryResult(
            model=self.model.name,
            split=split,
            segment=None,
            rows=design.total_rows,
            threshold=threshold,
            metrics=metrics | self._ranking_estimates(),
            counts=counts.cells(),
            error_bounds=ranking.error_bounds(),
        )
        if design.has_row_counts:
            result.row_counts = ranking.row_counts(cut)[0].cells()
        if self.scoring.prevalence:
            at_rate = {"base_rate": self.scoring.prevalence}
            result.restated = threshold_estimates(RESTATED, counts, moments, design, at_rate)
        return result

    def _ranking_estimates(self) -> dict[str, Estimate]:
        if not self.ranks:
            return {}
        keys = ("roc_auc", "ks", "average_precision")
        found = {key: self.curve.estimate(key, self.ranking_statistic(key)) for key in keys}
        return found | {"gini": gini(found["roc_auc"])}

    def explorable(
        self, threshold: float | None, split: str | None, budget: int, goals: Sequence[Goal] = ()
    ) -> BinaryResult:
        """With what the explorer needs to move the threshold, and to make `goals` safe."""
        result = self.result(threshold, split)
        if threshold is not None:
            safes = [self.safe(goal) for goal in goals]
            wanted = [each.threshold for each in safes if each.threshold is not None]
            if goals and self.probabilities and self.steps.are_limited:
                # The decision curve needs these, and on a scale of log odds they are not round.
                risks = self.probabilities.scale.from_probability(np.arange(5, 100, 5) / 100)
                wanted += risks[self.ranking.exact_at(risks)].tolist()
            limits = self.limits if goals else None
            result.sweep = sweep = make_sweep(
                self.curve, self.steps, threshold, self.scoring.constants, budget, limits, wanted
            )
            pairs = zip(safes, goals, strict=True)
            result.safe = [self._stored_safe(*pair, sweep) for pair in pairs] or None
            result.histogram = make_histogram(self.ranking, self.steps, sweep)
            if self.tally.design.rows is None:
                result.rows_on_threshold = self.ranking.rows_on(threshold)
        return result

    def full(
        self, threshold: float | None, split: str | None, goal: Goal | None = None
    ) -> BinaryResult:
        """Everything, for a whole source. `goal` is the user's, where it is met on this source."""
        goals = [goal] if goal and goal.limited else []
        goals += [Goal.limiting(*usual) for usual in USUAL_LIMITS.items()]
        distinct = list(dict.fromkeys(each.holding() for each in goals))
        result = self.explorable(threshold, split, FULL_BUDGET, distinct)
        if self.tally.amount is not None:
            result.amounts = amounts(self.tally, self.flags(threshold))
        if not self.ranks:
            return result
        result.deciles = make_deciles(self.ranking, self.steps)
        if result.metrics["ks"].value is not None:
            result.ks_threshold = self.curve.threshold(self.curve.ks_corner)
        if self.model.predicted is not None:
            decided = self.tally.label, self.model.predicted, self.tally.design
            result.as_predicted = decision(*decided, self.scoring.metrics, self.scoring.payoff)
        if self.probabilities:
            result.metrics |= self.probabilities.estimates()
            result.calibration = self.probabilities.summary(self.steps)
            result.decision_curve = self.probabilities.decision_curve(self.steps)
        return result
