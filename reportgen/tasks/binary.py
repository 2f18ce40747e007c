"""One model on one set of rows with two classes."""

import copy
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from reportgen.document import (
    BinaryResult,
    Cells,
    Decision,
    Estimate,
    Evaluation,
    Result,
    Safe,
    Sweep,
)
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import (
    AT_THRESHOLD,
    NET_BENEFIT,
    PAYOFF,
    PREVALENCE,
    RESTATED,
    Metric,
    f_beta,
    odds_at,
)
from reportgen.metrics.goals import USUAL_LIMITS, Goal, suggested_goals
from reportgen.stats.arrays import TWO_THREADS, Flags, Floats, Ints, cached, forget
from reportgen.stats.calibration.probabilities import Probabilities
from reportgen.stats.counts import Counts, cell_codes, gains
from reportgen.stats.curves.binned import BinnedRanking
from reportgen.stats.curves.budget import FULL, Detail
from reportgen.stats.curves.curve import Curve, gini
from reportgen.stats.curves.cut_tables import CutTables
from reportgen.stats.curves.disclosure import FEWEST_IN_A_SUM, Steps
from reportgen.stats.curves.histogram import make_histogram
from reportgen.stats.curves.holding import Limits, end_of
from reportgen.stats.curves.optima import best_corner, best_table
from reportgen.stats.curves.ranking import Cuts, FlagRule, Ranking
from reportgen.stats.curves.shared import REQUIRED, Anchors, shared_thresholds
from reportgen.stats.curves.sweep import NONE, make_deciles, make_sweep, preferred, sweep_counts
from reportgen.stats.design import EVERY_ROW, Design, Statistic
from reportgen.stats.intervals.estimates import table_estimates, threshold_estimates
from reportgen.stats.intervals.tables import Table
from reportgen.stats.scales import SCALES
from reportgen.tally.entries import Tally
from reportgen.tasks.amounts import amount_sweep, amounts

TOO_FEW = "it would give away the scores of one or two rows"
OVER_ALL_THRESHOLDS = ("roc_auc", "ks", "average_precision")


@dataclass(frozen=True)
class Scoring:
    """How every result of a report is scored: what is flagged, the gains and the base rate."""

    rule: FlagRule
    payoff: Cells | None = None
    prevalence: float | None = None
    # The gain for a review, where there is a review band.
    review: float | None = None
    # The F-betas that a goal or a rule names.
    f_betas: tuple[Metric, ...] = ()

    @classmethod
    def of(cls, report: Evaluation) -> "Scoring":
        """That of a saved report on two classes."""
        review = report.review_payoff if report.lead.review else None
        f_betas = tuple(filter(None, map(f_beta, report.lead.metrics)))
        return cls(FlagRule.of(report), report.payoff, report.prevalence, review, f_betas)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """The metrics that four cells give. With a review band, the payoff takes six."""
        has_payoff = self.payoff is not None and self.review is None
        return (*AT_THRESHOLD, *self.f_betas, *[PAYOFF] * has_payoff)

    @property
    def constants(self) -> Mapping[str, float]:
        """The gains by which the threshold is chosen: with a band, flags against reviews."""
        if self.payoff is None or self.review is None:
            return gains(self.payoff)
        own = self.payoff
        return gains(Cells(own.tp, own.fp, own.tp + self.review, own.tn + self.review))

    def for_review(self) -> "Scoring":
        """How the review threshold is chosen, which weighs reviewing against allowing."""
        own, price = self.payoff, self.review or 0
        payoff = own and Cells(own.tp + price, own.tn + price, own.fn, own.tn)
        return Scoring(self.rule, payoff, f_betas=self.f_betas)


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

    # Whether its rows' influence goes into a mean over labels.
    is_one_of_many = False

    def __init__(
        self,
        tally: Tally,
        model: Scores,
        scoring: Scoring,
        detail: Detail = FULL,
        presorted: bool = False,
    ) -> None:
        assert model.values is not None
        self.tally, self.model, self.scoring = tally, model, scoring
        self.detail = detail
        # The review threshold, if there is one, whose counts every sweep is to hold.
        self.review: list[float] = []
        self.ranks = model.kind != "labels"
        rule = scoring.rule if self.ranks else FlagRule()
        ranked = tally.label, model.values, tally.design, rule, presorted
        self.ranking = BinnedRanking(model.bins, *ranked) if model.bins else Ranking(*ranked)
        # Comparisons and parts need to know which row is where. Asked for now, it is the one sort.
        if self.is_one_of_many or len(tally.models) > 1 or tally.segments or tally.folds:
            self.ranking.find_order()

    @cached
    def curve(self) -> Curve:
        """The corners of the ROC curve."""
        return Curve(self.ranking)

    @cached
    def steps(self) -> Steps:
        """The cuts that have been stored, which every table of this result shares."""
        return Steps(self.ranking)

    @cached
    def tables(self) -> CutTables:
        """The table at any cut."""
        return CutTables(self.ranking)

    @cached
    def limits(self) -> Limits:
        """The best corners under limits."""
        return Limits(self.curve, self.tables)

    @cached
    def probabilities(self) -> Probabilities | None:
        """The scores as probabilities, if they are any."""
        scale = None if self.scoring.rule.lower_is_positive else SCALES.get(self.model.kind)
        # The means and losses of so few rows would be their scores.
        has_enough = self.tally.design.cases >= FEWEST_IN_A_SUM
        return Probabilities(self.ranking, scale) if scale and has_enough else None

    def trim(self) -> None:
        """Free the long arrays that only the whole's own figures and comparisons need."""
        forget(self, "limits", "curve", "tables")

    def flags(self, threshold: float | None, entries: Ints | slice = EVERY_ROW) -> Flags:
        """Marks the entries that are flagged. Predicted classes need no threshold."""
        scores = self.ranking.scores[entries]
        return self.ranking.rule.flags(scores, 0.5 if threshold is None else threshold)

    def ranking_statistic(self, key: str) -> Statistic | None:
        """Made anew on each call, since each holds arrays as long as the curve."""
        statistic: Statistic | None = getattr(self.curve, key)()
        return statistic

    def paired_statistic(self, key: str) -> Statistic | None:
        """The same, for a comparison with another model."""
        found = self.ranking_statistic(key)
        return self.curve.for_pairing(found) if key == "average_precision" else found

    def _table(self, threshold: float | None) -> tuple[Cuts, Table]:
        design = self.tally.design
        cut = self.ranking.cuts([0.5 if threshold is None else threshold])
        if design.simple or self.ranking.sample is not self.ranking:
            return cut, self.tables.at(cut.pick(0))
        # Summed afresh, since running sums would lose a light cell beside a heavy one.
        moments = design.moments(cell_codes(self.tally.label, self.flags(threshold)), 4)
        return cut, Table.of(self.ranking.counts(cut)[0], moments, design)

    def scored_by(self, scoring: Scoring) -> "Binary":
        """The same curve under other gains."""
        self.limits  # noqa: B018 - made now, so that the two share it
        other = copy.copy(self)
        other.scoring = scoring
        return other

    def best_corner(self, goal: Goal) -> int | None:
        """The corner of the curve that a goal leads to, if any meets it."""
        if not (goal.end and goal.limited):
            return best_corner(goal, self.curve, self.scoring.constants)
        metric, end = goal.limited, goal.end

        def reported(corner: int) -> float | None:
            found = table_estimates([metric], self._table(self.curve.threshold(corner))[1], {})
            value: float | None = getattr(found[metric.key], end)
            return value

        return self.limits.best_corner(goal, reported)

    @cached
    def _usual_safes(self) -> list[Safe]:
        """Only a result that may store some corners of its curve seeks them."""
        usual = (Goal.limiting(*each) for each in USUAL_LIMITS.items() if self.detail.corners)
        return list(map(self.safe, usual))

    @cached
    def _suggested(self) -> Floats:
        """Where the goals that every report suggests lead, and the KS threshold."""
        found = [
            self.limits.answer(goal) if goal.limited else self.best_corner(goal)
            for goal in suggested_goals(bool(self.scoring.payoff))
        ]
        corners = [
            each for each in (*found, self.curve.ks_corner) if each is not None and each >= 0
        ]
        return self.ranking.thresholds(self.curve.cuts.pick(corners))

    @cached
    def anchors(self) -> Anchors:
        """What this would fix for the model's other sweeps. Those on other sources are given it."""
        safe = [each.threshold for each in self._usual_safes if each.threshold is not None]
        return Anchors(self.ranking.range, np.append(safe, self._suggested), np.empty(0))

    def safe(self, goal: Goal) -> Safe:
        """What it takes to make a limit hold on new rows."""
        goal = goal.holding()
        if (corner := self.best_corner(goal)) is not None:
            return Safe(goal, self.curve.threshold(corner), self.curve.counts(corner).cells())
        return Safe(goal, None, None, *self.limits.cases_needed(goal) or ())

    def _stored_safe(self, safe: Safe, sweep: Sweep) -> Safe:
        """Where its own counts may not be stored, the best safe threshold of those that are."""
        if safe.threshold is None or safe.threshold in sweep.threshold:
            return safe
        goal = safe.goal
        ends = end_of(self.tables.at(self.ranking.cuts(sweep.threshold)), goal)
        meeting = np.flatnonzero(ends * goal.sign >= goal.limit * goal.sign)
        counts = sweep_counts(sweep)[meeting]
        if not len(meeting) or (best := best_table(replace(goal, end=None), counts, {})) is None:
            return Safe(safe.goal, safe.threshold)
        threshold = sweep.threshold[preferred(sweep, meeting[best])]
        return Safe(safe.goal, threshold, counts[best].cells())

    def result(
        self, threshold: float | None, split: str | None, is_segment: bool = False
    ) -> BinaryResult:
        """The counts and metrics. A segment has only those that its detail keeps."""
        design, ranking = self.tally.design, self.ranking
        keeps = (self.detail if is_segment else FULL).keeps
        cut, table = self._table(threshold)
        wanted = [each for each in (*self.scoring.metrics, PREVALENCE) if keeps(each.key)]
        metrics = table_estimates(wanted, table, self.scoring.constants)
        for key in filter(keeps, OVER_ALL_THRESHOLDS if self.ranks else ()):
            metrics[key] = self.curve.estimate(key, self.ranking_statistic(key))
        if self.ranks and keeps("gini"):
            metrics["gini"] = gini(metrics["roc_auc"])
        result = BinaryResult(
            model=self.model.name,
            split=split,
            segment=None,
            rows=design.total_rows,
            threshold=threshold,
            metrics=metrics,
            counts=Counts(*table.cells).cells(),
            error_bounds=ranking.error_bounds(),
        )
        if design.has_row_counts:
            result.row_counts = ranking.row_counts(cut)[0].cells()
        if self.scoring.prevalence:
            at_rate = {"base_rate": self.scoring.prevalence}
            result.restated = table_estimates(RESTATED, table, at_rate)
        return result

    def net_benefit(self, threshold: float) -> dict[str, Estimate]:
        """That one metric, which reads the threshold as a probability."""
        table = self.tables.at(self.ranking.cuts([threshold]).pick(0))
        return table_estimates([NET_BENEFIT], table, {"odds": odds_at(threshold, self.model.kind)})

    def calibrate(self, segment: BinaryResult, keys: Sequence[str]) -> None:
        """Give a segment these metrics for probabilities, and its mean probability."""
        if keys and self.probabilities:
            segment.metrics |= self.probabilities.estimates(keys)
            segment.mean_predicted = self.probabilities.mean
        else:
            segment.metrics |= {key: Estimate(None, None, None, TOO_FEW) for key in keys}

    def explorable(
        self,
        threshold: float,
        split: str | None,
        wanted: Sequence[float] = (),
        common: Floats = NONE,
    ) -> BinaryResult:
        """With what the explorer needs. `wanted` and `common` are as for `make_sweep`."""
        result, wanted = self.result(threshold, split), [*self.review, *wanted]
        if self.review:
            self.steps.admit(self.ranking.cuts(self.review), always=True)
        result.sweep = make_sweep(
            self.limits, self.steps, threshold, self.detail, wanted, self._suggested, common
        )
        result.histogram = make_histogram(
            self.ranking, self.steps, result.sweep, self.detail.digits
        )
        if self.tally.design.rows is None:
            result.rows_on_threshold = self.ranking.rows_on(threshold)
        return result

    def full(
        self, threshold: float | None, split: str | None, goal: Goal | None = None
    ) -> BinaryResult:
        """Everything, for a whole source. `goal` is the user's, where it is met on this source."""
        result = (
            self.result(None, split) if threshold is None else self._scored(threshold, split, goal)
        )
        if self.tally.amount is not None:
            result.amounts = found = amounts(self.tally, self.flags(threshold))
            result.metrics["amount_caught"] = found.caught
            if result.sweep and found.cells:
                shared = self.shared(result, self.detail)
                found.sweep = amount_sweep(self.tally, self.steps, found.cells, shared)
        for side in self.ranking.sides:
            forget(side, "weight")  # from here on, its running sums serve
        return result

    def _scored(self, threshold: float, split: str | None, goal: Goal | None) -> BinaryResult:
        """A whole source's result, where there is a threshold to move."""
        safes = [self.safe(goal)] if goal and goal.limited else []
        safes += [each for each in self._usual_safes if each not in safes]
        wanted = [each.threshold for each in safes if each.threshold is not None]
        if self.probabilities and self.steps.are_limited:
            # The decision curve needs these, and on a scale of log odds they are not round.
            risks = self.probabilities.scale.from_probability(np.arange(5, 100, 5) / 100)
            wanted += risks[self.ranking.exact_at(risks)].tolist()
        with ThreadPoolExecutor(1) as pool:
            # A lone model leaves a core free, on which its losses and fits can be worked out.
            is_long = self.tally.design.size >= TWO_THREADS and len(self.tally.models) == 1
            if is_long and self.probabilities and self.detail.has_calibration:
                pool.submit(self.probabilities.estimates)  # which keeps its statistics
            result = self.explorable(threshold, split, wanted, self.anchors.common)
        assert result.sweep
        result.safe = [self._stored_safe(each, result.sweep) for each in safes] or None
        result.deciles = make_deciles(self.ranking, self.steps)
        if result.metrics["ks"].value is not None:
            result.ks_threshold = self.curve.threshold(self.curve.ks_corner)
        if self.model.predicted is not None:
            decided = self.tally.label, self.model.predicted, self.tally.design
            result.as_predicted = decision(*decided, self.scoring.metrics, self.scoring.payoff)
        if self.probabilities:
            result.metrics |= self.net_benefit(threshold)
        if self.probabilities and self.detail.has_calibration:
            result.metrics |= self.probabilities.estimates()
            result.calibration = self.probabilities.summary(self.steps, self.detail.digits)
            result.decision_curve = self.probabilities.decision_curve(self.steps, self.detail)
        return result

    def shared(self, whole: Result, detail: Detail) -> Floats:
        """The thresholds at which what has this detail follows the sweep of this one's result."""
        sweep = whole.sweep
        assert sweep and whole.threshold is not None
        suggested = self._suggested.tolist()
        if self.steps.are_limited:
            # Where an optimum may not be stored, the report suggests the best of those that are.
            counts, goals = sweep_counts(sweep), suggested_goals(bool(self.scoring.payoff))
            best = (best_table(goal, counts, self.scoring.constants) for goal in goals)
            suggested += [sweep.threshold[preferred(sweep, at)] for at in best if at is not None]
        suggested += [each.threshold for each in whole.safe or () if each.threshold is not None]
        found = shared_thresholds(
            self.ranking, sweep, whole.threshold, suggested, self.anchors, detail.steps
        )
        return np.insert(found, REQUIRED, self.review)


class OneLabel(Binary):
    """One of several labels. There may be thousands, so each has only what its explorer needs."""

    is_one_of_many = True

    def _scored(self, threshold: float, split: str | None, goal: Goal | None) -> BinaryResult:
        return self.explorable(threshold, split)
