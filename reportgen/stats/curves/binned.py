"""Scores that are known only by their bins: where counts are exact, and how far areas may err."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from reportgen.metrics.goals import Goal
from reportgen.stats.arrays import Flags, Floats, Ints, cached, dot
from reportgen.stats.counts import Counts
from reportgen.stats.curves.optima import TIE
from reportgen.stats.curves.ranking import Cuts, Ranking
from reportgen.stats.design import Design
from reportgen.stats.sampled import EngineDesign, matched


class ScoreBins(NamedTuple):
    """Each bin's least and greatest score, ascending."""

    lowest: Floats
    highest: Floats

    def of(self, scores: Floats) -> Ints:
        """The bin that holds each score, or else the next one."""
        return np.searchsorted(self.highest, scores).clip(max=len(self.highest) - 1)


def merge_bins(lowest: Floats, highest: Floats) -> tuple[Ints, ScoreBins]:
    """Join ranges that overlap. Gives each one's place among the joined, and those."""
    order = np.argsort(lowest)
    reach = np.maximum.accumulate(highest[order])
    starts = np.append(True, lowest[order][1:] > reach[:-1])
    place = np.empty(len(order), np.intp)
    place[order] = np.cumsum(starts) - 1
    return place, ScoreBins(lowest[order][starts], reach[np.append(starts[1:], True)])


class BinnedRanking(Ranking):
    """A ranking in which the rows of a bin tie, at a score that lies within it."""

    def __init__(self, bins: ScoreBins, *ranking: Any) -> None:
        super().__init__(*ranking)
        self.bins, self._is_wide = bins, bins.lowest < bins.highest
        self.is_exact = not self._is_wide.any()

    @cached
    def _drawn(self) -> Ranking | None:
        """Only clusters need the engine's sample."""
        design = self.design
        if design.cluster is None or not isinstance(design, EngineDesign) or not design.sample:
            return None
        entry = design.sample.entry
        order = np.lexsort((self.scores[entry] * self.rule.sign, ~self.label[entry]))
        self._sample = design.sample.take(order, entry := entry[order])
        rooted = self._sample.rooted()
        return Ranking(self.label[entry], self.scores[entry], rooted, self.rule, presorted=True)

    @cached
    def unit_weights(self) -> list[float]:
        found: list[float] = self.design.unit_weights(self.label, 2).tolist()
        return [each * bool(side.mass) for each, side in zip(found, self.sides[::-1], strict=True)]

    @cached
    def effective_size(self) -> float:
        return self.design.effective_size

    @cached
    def _to_match(self) -> tuple[Ranking, Ranking]:
        """The sample by the weight that it stands for, and the entries by their squared weights."""
        some, level = self.sample, self.design.level
        estimated = Design(len(some.label), level, self._sample.own.weighted(self._sample.times))
        squares = Design(self.design.size, level, self.design.square)
        return (
            Ranking(some.label, some.scores, estimated, self.rule, presorted=True),
            Ranking(self.label, self.scores, squares, self.rule, self.presorted),
        )

    def matched(self, products: Floats, cuts: Cuts) -> Floats:
        """An engine's sample is drawn blind to the scores, so it may hold few rows past a cut."""
        estimated, squares = self._to_match
        cells = estimated.counts(self.in_sample(cuts)), self.counts(cuts), squares.counts(cuts)
        return matched(products, *(each.in_order() for each in cells))

    @cached
    def range(self) -> tuple[float, float]:
        if self.is_exact:
            return Ranking.range.func(self)
        return float(self.bins.lowest[0]), float(self.bins.highest[-1])

    def gaps(self, cuts: Cuts) -> tuple[Floats, Floats]:
        """The gap next to a bin holds no score of any source, so the counts are exact in all.

        Where only single scores lie between the two bins, the whole stretch will do.
        """
        below, above = super().gaps(cuts)
        lowest, highest = self.bins
        first = np.where(np.isinf(below), 0, np.searchsorted(highest, below) + 1)
        last = np.where(np.isinf(above), len(lowest), np.searchsorted(highest, above))
        is_clear = self._wide_before[first] == self._wide_before[last]
        gap = np.where(np.isinf(above), last, first)
        first, last = np.where(is_clear, first, gap), np.where(is_clear, last, gap)
        below = np.where(first > 0, highest[first - 1], -np.inf)
        return below.astype(float), np.where(
            last < len(lowest), lowest.take(last, mode="clip"), np.inf
        ).astype(float)

    @cached
    def _wide_before(self) -> Ints:
        return np.append([0], np.cumsum(self._is_wide))

    def exact_at(self, thresholds: Floats) -> Flags:
        """A threshold is outside every bin if as many bins start below it as end below it."""
        side: Any = "right" if self.rule.ties_count_as_lower else "left"
        cast = thresholds.astype(self.scores.dtype)
        lowest, highest = (np.searchsorted(ends, cast, side) for ends in self.bins)
        return np.equal(lowest, highest)

    def _around(self, bins: Any) -> tuple[Counts, Counts]:
        """The tables without each of these bins flagged, and with it."""
        ends = np.sort(np.stack([end[bins] * self.rule.sign for end in self.bins]), axis=0)
        return self.counts(self.place(ends[1], "right")), self.counts(self.place(ends[0], "left"))

    def may_beat(self, goal: Goal, constants: Mapping[str, float], chosen: float | None) -> Flags:
        """Marks the bins that could hold a threshold as good as `chosen`, and those beside it.

        Within a bin, tp and fp each lie between their values at its edges. Every metric is monotone
        in both, so it is best at a corner of that box, and a limit that no corner meets is not met.
        """
        before, after = self._around(slice(None))
        tp, fp = np.array([before.tp, after.tp] * 2), np.repeat([before.fp, after.fp], 2, axis=0)
        box, direction = (
            Counts.flagging(tp, fp, *(s.mass for s in self.sides)),
            goal.objective.direction,
        )
        merit = np.fmax.reduce(box.value(goal.objective.formula, constants) * direction)
        found: Flags = (after.tp > before.tp) | (after.fp > before.fp)
        if goal.limited:
            safest = np.fmax.reduce(box.value(goal.limited.formula) * goal.sign)
            found &= safest >= goal.limit * goal.sign
        if chosen is None:
            return found
        cut = self.cuts([chosen])
        reached = float(self.counts(cut).value(goal.objective.formula, constants)[0]) * direction
        # Of tables that tie, the one with the fewest false alarms wins, and that is at an edge
        # unless the bin holds positives.
        slack = abs(reached) * TIE
        found &= (merit > reached + slack) | ((merit >= reached - slack) & (after.tp > before.tp))
        # The threshold itself is the shortest number between the scores on either side.
        below, above = (int(self.bins.of(each)[0]) for each in Ranking.gaps(self, cut))
        found[below : above + 1] = True
        return found

    def error_bounds(self) -> dict[str, float] | None:
        """How far any order within the bins could move each figure."""
        if self.is_exact:
            return None
        all_positives, all_negatives = self.positives.mass, self.negatives.mass
        if not (all_positives and all_negatives):
            return {}
        before, after = self._around(self._is_wide)
        positives, negatives = after.tp - before.tp, after.fp - before.fp
        # A bin's pairs count half, where they could count all or nothing.
        auc = dot(positives, negatives) / (2 * all_positives * all_negatives)
        # Within a bin, precision lies between its negatives coming first and its positives.
        with np.errstate(all="ignore"):
            spread = after.tp / (after.tp + before.fp) - before.tp / (before.tp + after.fp)
        precision = dot(positives, np.nan_to_num(spread)) / all_positives
        # Inside a bin, the gap between the rates can pass that at both edges by the lesser share.
        ks = np.minimum(positives / all_positives, negatives / all_negatives).max(initial=0)
        return {"roc_auc": auc, "gini": 2 * auc, "ks": float(ks), "average_precision": precision}
