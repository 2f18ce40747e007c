"""The one sort under everything: each class's scores in order, and counts at any threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from reportgen.document import Evaluation
from reportgen.stats.arrays import Flags, Floats, Ints, blocks
from reportgen.stats.counts import Counts
from reportgen.stats.decimals import shortest_between
from reportgen.stats.design import Design


@dataclass(frozen=True)
class FlagRule:
    """Which scores a threshold flags."""

    inclusive: bool = False
    lower_is_positive: bool = False

    @classmethod
    def of(cls, evaluation: Evaluation) -> "FlagRule":
        return cls(evaluation.inclusive, evaluation.lower_is_positive)

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_positive else 1

    @property
    def symbol(self) -> str:
        return ("<>" if not self.inclusive else "≤≥")[not self.lower_is_positive]

    @property
    def ties_count_as_lower(self) -> bool:
        return self.inclusive == self.lower_is_positive

    def flags(self, scores: Floats, threshold: float) -> Flags:
        with np.errstate(over="ignore"):
            cut = scores.dtype.type(threshold)
        lower = scores <= cut if self.ties_count_as_lower else scores < cut
        return lower if self.lower_is_positive else ~lower


class Cuts(NamedTuple):
    """Places in the two sorted classes: how many rows of each are not flagged."""

    positives: Ints
    negatives: Ints

    def pick(self, index: Any) -> "Cuts":
        return Cuts(self.positives[index], self.negatives[index])


class Spans(NamedTuple):
    """For scores that an engine has binned: each bin's least and greatest, ascending."""

    lowest: Floats
    highest: Floats


class Side:
    """One class's scores, ascending towards the likeliest positive."""

    def __init__(self, member: Flags, scores: Floats, design: Design, sign: int) -> None:
        self._member, self._unsorted, self._sign = member, scores, sign
        self.weight: Floats | None = None
        self._tail: Floats | None = None
        if design.weight is None:
            self.scores = self._oriented(_picked(scores, member))
            self.scores.sort()
        else:
            self.scores = self._oriented(scores[self.order])
            self.weight = design.weight[self.order]
            self._tail = tail_sums(self.weight)
        self.size = len(self.scores)
        self.mass = float(self.above(np.zeros(1, int))[0])

    def _oriented(self, own_copy: Floats) -> Floats:
        return own_copy if self._sign > 0 else np.negative(own_copy, out=own_copy)

    @cached_property
    def order(self) -> Ints:
        """The row of each sorted score. It costs several plain sorts, so is made only if needed."""
        rows = np.flatnonzero(self._member)
        return rows[np.argsort(self._oriented(self._unsorted[rows]))]

    def above(self, places: Ints) -> Floats:
        """The weight from each place upwards."""
        if self._tail is None:
            return np.subtract(self.size, places, dtype=float)
        return self._tail[places]

    def at(self, places: Ints, beyond: float) -> Floats:
        inside = (places >= 0) & (places < self.size)
        found = np.full(len(places), beyond)
        found[inside] = self.scores[places[inside]]
        return found

    def starts(self) -> Flags:
        """Marks the first of each run of equal scores."""
        first = np.ones(self.size, bool)
        np.not_equal(self.scores[1:], self.scores[:-1], out=first[1:])
        return first


def _picked(values: Floats, member: Flags) -> Floats:
    """`values[member]`, which is slower than taking positions a block at a time."""
    found, start = np.empty(np.count_nonzero(member), values.dtype), 0
    for rows in blocks(len(values)):
        places = np.flatnonzero(member[rows])
        values[rows].take(places, out=found[start : (start := start + len(places))], mode="clip")
    return found


def tail_sums(values: Floats) -> Floats:
    """The sum from each place to the end, and a last 0."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values[::-1], out=sums[-2::-1])
    return sums


class Ranking:
    """Scores and thresholds go in and come out in the user's own direction."""

    def __init__(
        self,
        label: Flags,
        scores: Floats,
        design: Design,
        rule: FlagRule,
        spans: Spans | None = None,
    ) -> None:
        self.label, self.scores, self.design, self.rule = label, scores, design, rule
        self.spans = spans
        self.positives = Side(label, scores, design, rule.sign)
        self.negatives = Side(~label, scores, design, rule.sign)
        self.sides = (self.positives, self.negatives)

    @cached_property
    def range(self) -> tuple[float, float]:
        """The least and the greatest score."""
        if self.spans:
            return float(self.spans.lowest[0]), float(self.spans.highest[-1])
        ends = [
            float(s.scores[end]) * self.rule.sign for s in self.sides if s.size for end in (0, -1)
        ]
        return min(ends), max(ends)

    def place(self, oriented: Any, side: Literal["left", "right"]) -> Cuts:
        with np.errstate(over="ignore"):
            values = np.asarray(oriented).astype(self.scores.dtype)
        return Cuts(*(np.searchsorted(each.scores, values, side) for each in self.sides))

    def cuts(self, thresholds: Any) -> Cuts:
        oriented = np.multiply(thresholds, self.rule.sign)
        return self.place(oriented, "left" if self.rule.inclusive else "right")

    def counts(self, cuts: Cuts) -> Counts:
        tp, fp = self.positives.above(cuts.positives), self.negatives.above(cuts.negatives)
        return Counts.flagging(tp, fp, self.positives.mass, self.negatives.mass)

    def row_counts(self, cuts: Cuts) -> Counts:
        positives, negatives = self.positives.size, self.negatives.size
        return Counts.flagging(
            positives - cuts.positives, negatives - cuts.negatives, positives, negatives
        )

    def rows_on(self, threshold: float) -> int:
        left, right = (self.place(threshold * self.rule.sign, side) for side in ("left", "right"))
        return int(sum(right) - sum(left))

    def thresholds(self, cuts: Cuts) -> Floats:
        """For each cut the shortest decimal that makes it, under > and >= alike."""
        below = np.maximum(*(s.at(p - 1, -np.inf) for s, p in zip(self.sides, cuts, strict=True)))
        above = np.minimum(*(s.at(p, np.inf) for s, p in zip(self.sides, cuts, strict=True)))
        if self.rule.lower_is_positive:
            below, above = -above, -below
        if self.spans:
            # The gap next to a bin holds no score of any source, so the counts are exact in all.
            gap = np.where(np.isinf(below), 0, np.searchsorted(self.spans.highest, below) + 1)
            gap[np.isinf(above)] = len(self.spans.lowest)
            below = np.append(-np.inf, self.spans.highest.astype(float))[gap]
            above = np.append(self.spans.lowest.astype(float), np.inf)[gap]
        least, greatest = self.range
        margin = max((greatest - least) / 10, max(abs(least), abs(greatest)) * 1e-5) or 1.0
        # Beyond the ends, a probability's threshold should still look like one.
        floor = -least if 0 < least <= 1 else least - margin
        ceiling = 2 - greatest if 0.5 < greatest < 1 else greatest + margin
        below = np.where(np.isinf(below), floor, below)
        above = np.where(np.isinf(above), ceiling, above)
        fallback = below if self.rule.ties_count_as_lower else above
        return shortest_between(below, above, fallback, self.scores.dtype)

    def exact_at(self, thresholds: Floats) -> Flags:
        """False for a threshold that falls inside a bin, where counts are not known."""
        if not self.spans:
            return np.ones(len(thresholds), bool)
        side: Any = "right" if self.rule.ties_count_as_lower else "left"
        cast = thresholds.astype(self.scores.dtype)
        lowest, highest = (np.searchsorted(ends, cast, side) for ends in self.spans)
        return np.equal(lowest, highest)

    def quantiles(self, shares: Any) -> Floats:
        """The oriented scores at these shares of the weight, as NumPy's 'lower' method picks."""
        mass = self.positives.mass + self.negatives.mass
        one_case = mass / self.design.cases
        wanted_above = (mass - one_case) * (1 - np.asarray(shares) - 1e-12)
        found = np.full(len(wanted_above), np.inf)
        for side in self.sides:
            # Bisect for the side's first score with under `wanted_above` + one case above it.
            low, high = np.zeros(len(found), int), np.full(len(found), side.size)
            for _ in range(side.size.bit_length()):
                middle = (low + high) // 2
                counts = self.counts(self.place(side.at(middle, np.inf), "right"))
                reached = counts.tp + counts.fp < wanted_above + one_case
                low, high = np.where(reached, low, middle + 1), np.where(reached, middle, high)
            found = np.minimum(found, side.at(high, np.inf))
        return found
