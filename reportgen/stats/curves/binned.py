"""Scores that are known only by their bins: where counts are exact, and how far areas may err."""

from typing import Any, NamedTuple

import numpy as np

from reportgen.stats.arrays import Flags, Floats, Ints, cached, dot
from reportgen.stats.curves.ranking import Cuts, Ranking


class ScoreBins(NamedTuple):
    """Each bin's least and greatest score, ascending."""

    lowest: Floats
    highest: Floats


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

    is_exact = False

    def __init__(self, bins: ScoreBins, *ranking: Any) -> None:
        super().__init__(*ranking)
        self.bins = bins

    @cached
    def range(self) -> tuple[float, float]:
        return float(self.bins.lowest[0]), float(self.bins.highest[-1])

    def gaps(self, cuts: Cuts) -> tuple[Floats, Floats]:
        """The gap next to a bin holds no score of any source, so the counts are exact in all."""
        below, above = super().gaps(cuts)
        lowest, highest = self.bins
        gap = np.where(np.isinf(below), 0, np.searchsorted(highest, below) + 1)
        gap[np.isinf(above)] = len(lowest)
        return np.append(-np.inf, highest)[gap], np.append(lowest, np.inf)[gap]

    def exact_at(self, thresholds: Floats) -> Flags:
        """A threshold is outside every bin if as many bins start below it as end below it."""
        side: Any = "right" if self.rule.ties_count_as_lower else "left"
        cast = thresholds.astype(self.scores.dtype)
        lowest, highest = (np.searchsorted(ends, cast, side) for ends in self.bins)
        return np.equal(lowest, highest)

    def error_bounds(self) -> dict[str, float]:
        """How far any order within the bins could move each figure."""
        all_positives, all_negatives = self.positives.mass, self.negatives.mass
        if not (all_positives and all_negatives):
            return {}
        wide = self.bins.lowest < self.bins.highest
        ends = np.sort(np.stack([end[wide] * self.rule.sign for end in self.bins]), axis=0)
        after = self.counts(self.place(ends[0], "left"))
        before = self.counts(self.place(ends[1], "right"))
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
