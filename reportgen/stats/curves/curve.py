"""The exact ROC curve by its corners, and the statistics that are taken over all thresholds."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.document import Estimate
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.arrays import (
    BLOCK,
    Floats,
    Ints,
    blocks,
    cached,
    dot,
    index_type,
    search_ascending,
    sums_by,
)
from reportgen.stats.counts import Counts
from reportgen.stats.curves.ranking import Cuts, Ranking, tail_sums
from reportgen.stats.design import Design, Spread, Statistic, unbiased
from reportgen.stats.intervals import areas
from reportgen.stats.intervals.estimates import Bounds, estimate
from reportgen.stats.intervals.student import student_critical

# With more, average precision's degrees of freedom are too many to be worth a pass over the rows.
MANY_POSITIVES = 5000


class Curve:
    """Cuts on either side of each distinct positive score, from flagging none to flagging all.

    Between two of them only false alarms are added, so no area or optimum is lost. A step is the
    rows between two neighbouring cuts.
    """

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        self.cuts = _corners(ranking)
        self.tp = ranking.positives.above(self.cuts.positives)
        self.fp = ranking.negatives.above(self.cuts.negatives)
        self.positives, self.negatives = ranking.positives.mass, ranking.negatives.mass
        self.steps = len(self.tp) - 1
        self._searched: tuple[Ints, Ints] | None = None
        self._variances: dict[str, float] = {}

    def counts(self, index: Any) -> Counts:
        """The tables at these corners."""
        return Counts.flagging(self.tp[index], self.fp[index], self.positives, self.negatives)

    def threshold(self, corner: int) -> float:
        """The shortest threshold that gives this corner."""
        return float(self.ranking.thresholds(self.cuts.pick([corner]))[0])

    @cached
    def row_steps(self) -> Ints:
        """Each row's step; for a negative, counted on from the number of steps."""
        kind = index_type(2 * self.steps)
        numbers = np.arange(self.steps, dtype=kind)[::-1]
        found = np.empty(self.ranking.design.size, kind)
        for side, places, offset in zip(
            self.ranking.sides, self.cuts, (0, self.steps), strict=True
        ):
            rows = side.member if self.ranking.presorted else side.order
            found[rows] = np.repeat(numbers + offset, np.diff(places[::-1]))
        return found

    def _steps_of(self, rows: slice | Ints) -> Ints:
        """`row_steps` of some rows. A sample of them spares finding the order of them all."""
        ranking = self.ranking
        if isinstance(rows, slice) or (ranking.has_order and len(rows) > ranking.design.size / 30):
            return self.row_steps[rows]
        if self._searched is None or self._searched[0] is not rows:
            few = Design(len(rows), ranking.design.level)
            some = Ranking(ranking.label[rows], ranking.scores[rows], few, ranking.rule)
            order, found = some.order, np.empty(len(rows), np.intp)
            found[order] = self._steps_in(some)
            self._searched = rows, found
        return self._searched[1]

    def _steps_in(self, some: Ranking) -> Ints:
        """The steps of some of the rows, by class and score."""
        found = []
        for own, (side, part) in enumerate(zip(self.ranking.sides, some.sides, strict=True)):
            places = self.cuts[own][::-1]
            at = np.searchsorted(side.scores, part.scores).astype(places.dtype)
            found.append((1 + own) * self.steps - np.searchsorted(places, at, "right"))
        return np.concatenate(found)

    @cached
    def _sample_steps(self) -> Ints:
        sample = self.ranking.sample
        return self.row_steps if sample is self.ranking else self._steps_in(sample)

    @cached
    def _sizes(self) -> tuple[float, float]:
        """The effective number of positives and of negatives, as if a cluster's rows were alike."""
        negative, positive = self._unit_weights
        return self.positives / positive, self.negatives / (negative or 1)

    @cached
    def _unit_weights(self) -> list[float]:
        """Of a negative and of a positive; 0 for an absent class."""
        if self.ranking.design.cluster is None:
            return self._row_weights
        return self.ranking.unit_weights

    @cached
    def _row_weights(self) -> list[float]:
        """The same, as if there were no clusters."""
        design = self.ranking.design
        if design.square is None or not design.sampled:
            return [float(bool(mass)) for mass in (self.negatives, self.positives)]
        sides = self.ranking.negatives, self.ranking.positives
        squares = sums_by(self.ranking.label, design.square, 2).tolist()
        return [side.mass and each / side.mass for each, side in zip(squares, sides, strict=True)]

    def _variance(self, by_step: Floats, is_auc: bool) -> float:
        design = self.ranking.design
        if design.cluster is not None:
            sample, influence = self.ranking.sample, by_step[self._sample_steps].__getitem__
            if is_auc:
                return sample.design.auc_variance(influence, sample.label)
            return sample.design.variance(influence)
        # Independent rows are summed step by step, with no need to know which row is where.
        variance = 0.0
        for own, squares, units in zip(
            by_step.reshape(2, -1), self._squares, self.ranking.units, strict=True
        ):
            parts = (dot(own[s] ** 2, _rises(squares, s)) for s in blocks(self.steps))
            variance += (unbiased(units) if is_auc else design.correction) * sum(parts)
        return variance

    def _statistic(self, key: str, value: float, by_step: Floats) -> Statistic:
        """`by_step` holds the influence of a positive in each step, then that of a negative."""
        design, is_auc = self.ranking.design, key == "roc_auc"

        def influence(rows: slice) -> Any:
            return by_step.take(self._steps_of(rows))

        if key not in self._variances:
            self._variances[key] = self._variance(by_step, is_auc)
        variance = self._variances[key]
        # The sample may lack units of the rarer class that rank as the other class does.
        share = design.unseen_units / (min(filter(None, self._sizes)) + design.unseen_units)
        share /= 2 if is_auc else 1  # such a unit still wins half its pairs
        unseen = share * value, share * (1 - value)
        return Statistic(value, Spread(variance), influence, unseen)

    @cached
    def _squares(self) -> tuple[Floats, ...]:
        """For each class, the sum of squared weights above each cut."""
        design = self.ranking.design
        if design.square is None or not design.sampled:
            return self.tp, self.fp
        pairs = zip(self.ranking.sides, self.cuts, strict=True)
        return tuple(tail_sums(side.sorted(design.square))[places] for side, places in pairs)

    @property
    def _separated(self) -> bool:
        """Whether every positive outscores every negative. Sums of weights would miss 1 by dust."""
        return bool(self.tp[np.searchsorted(self.fp, 0, "right") - 1] == self.positives)

    def roc_auc(self) -> Statistic | None:
        """The share of pairs of a positive and a negative that are in order, ties counting half.

        With P and N the classes' weights, a negative in a step is outscored by the positives before
        the step and half of those in it: the mean of tp at its two corners. Summing that over the
        negatives is the trapezoid rule, and AUC is the sum over P N. A row's weight is in both the
        sum and its class's total, so by the quotient rule a negative's influence is (mean tp / P -
        AUC) / N, and a positive's (1 - mean fp / N - AUC) / P. These are DeLong's placements.
        """
        if not (self.positives and self.negatives):
            return None
        by_step = np.empty(2 * self.steps)
        outscored, outscoring = by_step.reshape(2, -1)
        np.add(self.tp[1:], self.tp[:-1], out=outscoring)
        area = math.fsum(dot(outscoring[s], _rises(self.fp, s)) for s in blocks(self.steps))
        auc = 1.0 if self._separated else min(1.0, area / (2 * self.positives * self.negatives))
        outscoring /= 2 * self.positives * self.negatives
        outscoring -= auc / self.negatives
        np.add(self.fp[1:], self.fp[:-1], out=outscored)
        outscored /= -2 * self.positives * self.negatives
        outscored += (1 - auc) / self.positives
        return self._statistic("roc_auc", auc, by_step)

    def average_precision(self) -> Statistic | None:
        """Σ c tp / F over the steps, divided by the positives' weight P.

        A step catches c, and at its end tp of the F flagged are right. One more unit of a positive
        adds its own step's precision to the sum. It also raises the precision of that step and each
        later one by (1 - precision) / F, where a negative lowers them by precision / F. Each of
        those counts c times. A positive adds to P as well, which takes off the average itself.
        """
        if not self.positives:
            return None
        by_step = np.empty(2 * self.steps)
        for_positive, for_negative = by_step.reshape(2, -1)
        total = later_up = later_down = 0.0
        # A row moves the precision of its own step and of every later one.
        for step in reversed(list(blocks(self.steps))):
            tp, fp = self.tp[1:][step], self.fp[1:][step]
            caught, flagged = _rises(self.tp, step), tp + fp
            precision, pull = tp / flagged, caught / flagged
            total += dot(caught, precision)
            up = tail_sums(pull * (1 - precision))[:-1] + later_up
            down = tail_sums(pull * precision)[:-1] + later_down
            for_positive[step], for_negative[step] = precision + up, -down
            later_up, later_down = up[0], down[0]
        value = 1.0 if self._separated else min(1.0, total / self.positives)
        for_positive -= value
        by_step /= self.positives
        return self._statistic("average_precision", value, by_step)

    @cached
    def ks_corner(self) -> int:
        """Where recall and the false positive rate lie furthest apart."""
        peaks: list[tuple[float, int]] = []
        for some in blocks(self.steps + 1):
            gaps = np.abs(self.tp[some] * self.negatives - self.fp[some] * self.positives)
            peaks.append((-gaps.max(), some.start + int(gaps.argmax())))
        return min(peaks)[1]

    def ks(self) -> Statistic | None:
        """Its variance is that of the gap at the peak, as if the peak had been fixed beforehand."""
        if not (self.positives and self.negatives):
            return None
        corner = self.ks_corner
        recall, fpr = self.tp[corner] / self.positives, self.fp[corner] / self.negatives
        sign = math.copysign(1, recall - fpr)
        by_step = np.empty(2 * self.steps)
        for own, rate, scale in zip(
            by_step.reshape(2, -1),
            (recall, fpr),
            (sign / self.positives, -sign / self.negatives),
            strict=True,
        ):
            own[:corner], own[corner:] = (1 - rate) * scale, -rate * scale
        return self._statistic("ks", float(abs(recall - fpr)), by_step)

    def estimate(self, key: str, statistic: Statistic | None) -> Estimate:
        """The interval for what the method named `key` gave."""
        if statistic is None:
            return Estimate(None, None, None, METRICS[key].undefined)
        if key == "roc_auc":
            return self._auc_estimate(statistic)
        bounds = self._ks_bounds(statistic) if key == "ks" else self._precision_bounds(statistic)
        return estimate(statistic.value, bounds, "")

    def _auc_estimate(self, auc: Statistic) -> Estimate:
        design, units, critical = self.ranking.design, min(self._sizes), self.ranking.design.normal
        if design.cluster is not None:
            units = min(self.ranking.units)
            # A single cluster shows no spread, so then none is estimated.
            critical = student_critical(critical, units - 1 or math.inf)
        low, high = areas.auc_bounds(auc, self._sizes, units, critical)
        # Where nearly all scores are tied, unseen units outweigh the spread that shows.
        least = min(auc.unseen)
        low, high = min(low, auc.value - least), max(high, auc.value + least)
        error = None if math.isnan(auc.variance) else math.sqrt(auc.variance)
        return Estimate(auc.value, low, high, se=error)

    def _ks_bounds(self, ks: Statistic) -> Bounds:
        corner, critical = self.ks_corner, self.ranking.design.normal
        rates = float(self.tp[corner] / self.positives), float(self.fp[corner] / self.negatives)
        return areas.ks_bounds(ks, rates, self._sizes, critical)

    def for_pairing(self, average: Statistic | None) -> Statistic | None:
        """Average precision with the influence that heavy negatives really have.

        Precision is convex in the weight flagged, F. Leaving out a negative of weight w so moves it
        F / (F - w) times as far as its derivative says. Halfway through the positives P, F - w is
        about P / 2 over the precision. Only the weight beyond a positive's is allowed for here.
        """
        if average is None or self.ranking.design.simple:
            return average
        heavier = max(0.0, self._row_weights[0] - self._row_weights[1])
        factor = 1 + min(1.0, 2 * heavier * average.value / self.positives)
        return replace(average, influence=lambda rows: factor * average.influence(rows))

    def _precision_bounds(self, average: Statistic) -> Bounds:
        design = self.ranking.design
        if not design.simple and self._sizes[0] < MANY_POSITIVES:
            # A few heavy units at the top can carry the variance, which is then poorly known.
            average = replace(average, spread=design.spread(average.influence))
        return areas.precision_bounds(average, self.precision_excess, self._sizes[0], design.normal)

    @cached
    def precision_excess(self) -> float:
        """How much too high average precision can run."""
        heavier = max(0.0, self._row_weights[0] - self._row_weights[1])
        # A step's excess falls as 1 / flagged, so that of later steps is far below the error.
        tp, fp = self.tp[:BLOCK], self.fp[:BLOCK]
        return areas.precision_excess(tp, fp, self._unit_weights[1], heavier) / self.positives


def _rises(values: Floats, steps: slice) -> Floats:
    return values[1:][steps] - values[:-1][steps]


def _corners(ranking: Ranking) -> Cuts:
    """The cuts just below and just above each distinct positive score, and those at the ends.

    They are laid out ascending, as places in each sorted class:

         0, 1        below every row; above the lowest negative score
         2k+2, 2k+3  below and above the k-th distinct positive score
         -2, -1      below the highest negative score; above every row

    Above one positive score and below the next, the positives' place is the same. Below and above
    one score, the negatives' place differs only if some tie with it, so only those are searched
    twice. Cuts that repeat are dropped, and the rest reversed to start from flagging none.
    """
    positives, negatives = ranking.positives.scores, ranking.negatives.scores
    kind = index_type(ranking.design.size)
    starts = np.flatnonzero(ranking.positives.starts()).astype(kind)
    distinct = positives if len(starts) == len(positives) else positives[starts]
    in_positives = np.full(2 * len(starts) + 4, len(positives), kind)
    in_negatives = np.full(2 * len(starts) + 4, len(negatives), kind)
    in_positives[:2] = in_negatives[:2] = 0
    in_positives[2:-2:2], in_positives[3:-3:2] = starts, starts[1:]
    in_negatives[2:-2:2] = left = search_ascending(negatives, distinct)
    in_negatives[3:-2:2] = left
    if len(negatives):
        tied = np.flatnonzero(negatives.take(left, mode="clip") == distinct)
        in_negatives[3 + 2 * tied] = np.searchsorted(negatives, distinct[tied], "right")
        # Many metrics are undefined at the two ends, so the cuts next to them are kept too.
        in_negatives[-2] = max(np.searchsorted(negatives, negatives[-1], "left"), in_negatives[-3])
        in_negatives[1] = min(np.searchsorted(negatives, negatives[0], "right"), in_negatives[2])
    moved = np.ones(len(in_positives), bool)
    moved[1:] = (in_positives[1:] != in_positives[:-1]) | (in_negatives[1:] != in_negatives[:-1])
    return Cuts(in_positives[moved][::-1], in_negatives[moved][::-1])


def gini(auc: Estimate) -> Estimate:
    """Twice the ROC AUC, minus 1."""
    value, low, high = (None if x is None else 2 * x - 1 for x in (auc.value, auc.low, auc.high))
    return Estimate(value, low, high, auc.reason, auc.se and 2 * auc.se)
