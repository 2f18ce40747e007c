"""The one sort under everything: each class's scores in order, and counts at any threshold."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from reportgen.document import Evaluation
from reportgen.stats.arrays import Flags, Floats, Ints
from reportgen.stats.counts import Counts
from reportgen.stats.decimals import shortest_between
from reportgen.stats.design import Design


def as_compared(thresholds: Any, precision: Any) -> Any:
    """Thresholds in the scores' own precision, so that a float32 score of 0.1 ties with 0.1."""
    with np.errstate(over="ignore"):
        return np.asarray(thresholds).astype(precision)


@dataclass(frozen=True)
class FlagRule:
    """Which scores a threshold flags."""

    inclusive: bool = False
    lower_is_positive: bool = False

    @classmethod
    def of(cls, evaluation: Evaluation) -> "FlagRule":
        """The rule of a report."""
        return cls(evaluation.inclusive, evaluation.lower_is_positive)

    @property
    def sign(self) -> int:
        """The factor that orients scores, so that the highest are flagged first."""
        return -1 if self.lower_is_positive else 1

    @property
    def symbol(self) -> str:
        """The comparison of a flagged score with the threshold."""
        return ("<>" if not self.inclusive else "≤≥")[not self.lower_is_positive]

    @property
    def ties_count_as_lower(self) -> bool:
        """Whether a score equal to the threshold goes with the scores below it."""
        return self.inclusive == self.lower_is_positive

    def flags(self, scores: Floats, threshold: float) -> Flags:
        """Marks the scores that are flagged."""
        cut = as_compared(threshold, scores.dtype)
        lower: Flags = scores <= cut if self.ties_count_as_lower else scores < cut
        return lower if self.lower_is_positive else ~lower


class Cuts(NamedTuple):
    """Places in the two sorted classes: how many rows of each are not flagged."""

    positives: Ints
    negatives: Ints

    def pick(self, index: Any) -> "Cuts":
        """Some of the cuts."""
        return Cuts(self.positives[index], self.negatives[index])


class SortedClass:
    """One class's scores, ascending towards the likeliest positive."""

    def __init__(
        self, member: Flags, scores: Floats, design: Design, sign: int, presorted: bool
    ) -> None:
        self._member, self._unsorted, self._sign, self._presorted = member, scores, sign, presorted
        self.weight: Floats | None = None
        self._tail: Floats | None = None
        if design.weight is None:
            self.scores = self._oriented(scores.compress(member))
            if not presorted:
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
        return rows if self._presorted else rows[np.argsort(self._oriented(self._unsorted[rows]))]

    def above(self, places: Ints) -> Floats:
        """The weight from each place upwards."""
        if self._tail is None:
            return np.subtract(self.size, places, dtype=float)
        return self._tail[places]

    def at(self, places: Ints, beyond: float) -> Floats:
        """The scores at these places, and `beyond` outside them."""
        inside = (places >= 0) & (places < self.size)
        found = np.full(len(places), beyond)
        found[inside] = self.scores[places[inside]]
        return found

    def starts(self) -> Flags:
        """Marks the first of each run of equal scores."""
        first = np.ones(self.size, bool)
        np.not_equal(self.scores[1:], self.scores[:-1], out=first[1:])
        return first


def tail_sums(values: Floats) -> Floats:
    """The sum from each place to the end, and a last 0."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values[::-1], out=sums[-2::-1])
    return sums


class Ranking:
    """Scores and thresholds go in and come out in the user's own direction.

    "Oriented" scores are negated where lower is positive, so that the highest are flagged first.
    """

    # Whether the counts are known at every threshold.
    is_exact = True

    def __init__(
        self, label: Flags, scores: Floats, design: Design, rule: FlagRule, presorted: bool = False
    ) -> None:
        """`presorted` says that each class's rows come in the order of their oriented scores."""
        self.label, self.scores, self.design, self.rule = label, scores, design, rule
        self.positives = SortedClass(label, scores, design, rule.sign, presorted)
        self.negatives = SortedClass(~label, scores, design, rule.sign, presorted)
        self.sides = (self.positives, self.negatives)

    @cached_property
    def range(self) -> tuple[float, float]:
        """The least and the greatest score."""
        ends = [
            float(s.scores[end]) * self.rule.sign for s in self.sides if s.size for end in (0, -1)
        ]
        return min(ends), max(ends)

    @cached_property
    def units(self) -> tuple[float, float]:
        """How many independent units hold a positive, and how many a negative."""
        if self.design.cluster is None and self.design.count is None:
            return float(self.positives.size), float(self.negatives.size)
        return self.design.units_among(self.label), self.design.units_among(~self.label)

    def find_order(self) -> list[Ints]:
        """Each class's rows in order."""
        return [side.order for side in self.sides]

    @property
    def order(self) -> Ints | None:
        """The positives' rows in order and then the negatives', if those have been worked out."""
        known = all("order" in vars(side) for side in self.sides)
        return np.concatenate(self.find_order()) if known else None

    def place(self, oriented: Any, side: Literal["left", "right"]) -> Cuts:
        """The cuts just below ("left") or just above these oriented scores."""
        values = as_compared(oriented, self.scores.dtype)
        return Cuts(*(np.searchsorted(each.scores, values, side) for each in self.sides))

    def cuts(self, thresholds: Any) -> Cuts:
        """Where these thresholds cut, under the rule."""
        oriented = np.multiply(thresholds, self.rule.sign)
        return self.place(oriented, "left" if self.rule.inclusive else "right")

    def counts(self, cuts: Cuts) -> Counts:
        """The weight in each cell at these cuts."""
        tp, fp = self.positives.above(cuts.positives), self.negatives.above(cuts.negatives)
        return Counts.flagging(tp, fp, self.positives.mass, self.negatives.mass)

    def row_counts(self, cuts: Cuts) -> Counts:
        """The entries in each cell at these cuts, whatever they weigh."""
        positives, negatives = self.positives.size, self.negatives.size
        return Counts.flagging(
            positives - cuts.positives, negatives - cuts.negatives, positives, negatives
        )

    def rows_on(self, threshold: float) -> int:
        """How many entries have exactly this score."""
        left, right = (self.place(threshold * self.rule.sign, side) for side in ("left", "right"))
        return int(sum(right) - sum(left))

    def gaps(self, cuts: Cuts) -> tuple[Floats, Floats]:
        """The scores next below and next above each cut, or infinity where there is none."""
        below = np.maximum(*(s.at(p - 1, -np.inf) for s, p in zip(self.sides, cuts, strict=True)))
        above = np.minimum(*(s.at(p, np.inf) for s, p in zip(self.sides, cuts, strict=True)))
        return (-above, -below) if self.rule.lower_is_positive else (below, above)

    def thresholds(self, cuts: Cuts) -> Floats:
        """For each cut the shortest decimal that makes it, under > and >= alike.

        Any number strictly inside the cut's gap does, and is no row's own score. The two outer gaps
        are closed a tenth of the range away. Between adjacent floats there is no such number, and
        the threshold is the one of the two that the rule puts on its own side.
        """
        below, above = self.gaps(cuts)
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
        """Marks the thresholds at which the counts are known."""
        return np.ones(len(thresholds), bool)

    def error_bounds(self) -> dict[str, float] | None:
        """How far the figures over all thresholds may be from the truth, unless they are exact."""
        return None

    def quantiles(self, shares: Any) -> Floats:
        """The oriented scores at these shares of the weight, as NumPy's 'lower' method picks.

        Of n equal cases, that method takes the one of rank floor(q (n - 1)) from 0. It is the least
        score with fewer than (n - 1) (1 - q) + 1 cases above it. With weights, a case is the mean
        weight. The classes are sorted apart, so each is bisected for its least such score, and the
        lesser of the two is taken. The 1e-12 settles a rank that is whole but for rounding.
        """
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

    @cached_property
    def deciles(self) -> Cuts:
        """Ascending cuts, ends included, into tenths of the weight. Equal scores stay together."""
        edges = np.concatenate([[-np.inf], self.quantiles(np.arange(1, 10) / 10), [np.inf]])
        cuts = self.place(edges, "right")
        return cuts.pick(np.unique(np.add(*cuts), return_index=True)[1])
