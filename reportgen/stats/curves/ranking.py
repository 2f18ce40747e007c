"""The one sort under everything: each class's scores in order, and counts at any threshold."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from reportgen.document import Evaluation
from reportgen.stats.arrays import (
    Flags,
    Floats,
    Ints,
    ascending,
    blocks,
    cached,
    forget,
    gathered,
    index_type,
    sort_in_place,
)
from reportgen.stats.counts import Counts
from reportgen.stats.decimals import shortest_between
from reportgen.stats.design import MANY_ROWS, Design
from reportgen.stats.intervals.subsample import draw

# A search for quantiles narrows its range this many times a round.
WAYS = 16


def as_compared(thresholds: Any, precision: Any) -> Any:
    """Thresholds in the scores' own precision, so that a float32 score of 0.1 ties with 0.1."""
    if (found := np.asarray(thresholds)).dtype == precision:
        return found
    with np.errstate(over="ignore"):
        return found.astype(precision)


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

    def __init__(self, member: Flags | slice, scores: Floats, design: Design, sign: int) -> None:
        """`member` marks the class's rows. A slice says that they are in order already."""
        self.member, self._unsorted, self._design, self._sign = member, scores, design, sign
        is_slice = isinstance(member, slice)
        self.size = len(scores[member]) if is_slice else int(np.count_nonzero(member))  # type: ignore[arg-type]

    def _own_scores(self) -> Floats:
        """In the order of the rows. Only those of a slice may be a view."""
        if isinstance(self.member, slice):
            return self._unsorted[self.member] if self._sign > 0 else -self._unsorted[self.member]
        found, start = np.empty(self.size, self._unsorted.dtype), 0
        for rows in blocks(len(self.member)):
            own = self._unsorted[rows].compress(self.member[rows])
            found[start : start + len(own)] = own if self._sign > 0 else -own
            start += len(own)
        return found

    @cached
    def scores(self) -> Floats:
        """Sorted on first use, so that `order` can be asked for before, which finds both."""
        if isinstance(self.member, slice):
            return self._own_scores()
        if self._design.weight is not None or self._design.cluster is not None:
            return self._sort()[1]
        sort_in_place(found := self._own_scores())
        return found

    @cached
    def order(self) -> Ints:
        """The row of each sorted score. It costs more than a sort, so is made only if needed."""
        if isinstance(self.member, slice):
            return np.arange(self.member.start, self.member.stop)
        return self._sort()[0]

    def _sort(self) -> tuple[Ints, Floats]:
        assert not isinstance(self.member, slice)
        order, self.scores = ascending(self._own_scores())
        rows = np.flatnonzero(self.member).astype(index_type(len(self.member)))
        self.order = gathered(rows, order)
        return self.order, self.scores

    def sorted(self, column: Any) -> Any:
        """A column's values for this class, in order."""
        is_slice = isinstance(self.member, slice)
        return column[self.member] if is_slice else gathered(column, self.order)

    def rows(self, places: Ints) -> Ints:
        """The rows at these places."""
        return places + self.member.start if isinstance(self.member, slice) else self.order[places]

    @cached
    def weight(self) -> Floats | None:
        """The weights in order."""
        return None if self._design.weight is None else self.sorted(self._design.weight)

    @cached
    def tail(self) -> Floats | None:
        """The weight from each place upwards, if there are weights."""
        return None if self.weight is None else tail_sums(self.weight)

    @cached
    def mass(self) -> float:
        """The class's weight."""
        return float(self.size if self.tail is None else self.tail[0])

    def above(self, places: Ints) -> Floats:
        """The weight from each place upwards."""
        if self.tail is None:
            return np.subtract(self.size, places, dtype=float)
        return self.tail[places]

    def at(self, places: Ints, beyond: float) -> Floats:
        """The scores at these places, and `beyond` outside them."""
        if not self.size:
            return np.full(np.shape(places), beyond)
        found = self.scores.take(places, mode="clip").astype(float, copy=False)
        found[(places < 0) | (places >= self.size)] = beyond
        return found

    def starts(self) -> Flags:
        """Marks the first of each run of equal scores."""
        first = np.ones(self.size, bool)
        np.not_equal(self.scores[1:], self.scores[:-1], out=first[1:])
        return first


def tail_sums(values: Floats) -> Floats:
    """The sum from each place to the end, and a last 0."""
    sums = np.empty(len(values) + 1)
    sums[-1] = 0
    np.cumsum(values[::-1], out=sums[-2::-1])
    return sums


def _is_in_order(label: Flags, scores: Floats, positives: int, sign: int) -> bool:
    follows = np.greater_equal if sign > 0 else np.less_equal
    return bool(label[:positives].all()) and all(
        follows(side[1:][rows], side[:-1][rows]).all()
        for side in np.split(scores, [positives])
        for rows in blocks(len(side) - 1)
    )


class Ranking:
    """Scores and thresholds go in and come out in the user's own direction.

    "Oriented" scores are negated where lower is positive, so that the highest are flagged first.
    """

    # Whether the counts are known at every threshold.
    is_exact = True

    def __init__(
        self, label: Flags, scores: Floats, design: Design, rule: FlagRule, presorted: bool = False
    ) -> None:
        """`presorted` says that the positives come first, and each class by oriented score."""
        self.label, self.scores, self.design, self.rule = label, scores, design, rule
        first = int(np.count_nonzero(label))
        self.presorted = presorted = presorted or _is_in_order(label, scores, first, rule.sign)
        members: Any = (slice(0, first), slice(first, len(label))) if presorted else (label, ~label)
        self.positives, self.negatives = (
            SortedClass(m, scores, design, rule.sign) for m in members
        )
        self.sides = (self.positives, self.negatives)

    @cached
    def range(self) -> tuple[float, float]:
        """The least and the greatest score."""
        ends = [
            float(s.scores[end]) * self.rule.sign for s in self.sides if s.size for end in (0, -1)
        ]
        return min(ends), max(ends)

    @cached
    def units(self) -> tuple[float, float]:
        """How many independent units hold a positive, and how many a negative."""
        if self.design.cluster is None and self.design.count is None:
            return float(self.positives.size), float(self.negatives.size)
        positives, negatives = (self.design.units_among(side.member) for side in self.sides)
        return positives, negatives

    @cached
    def unit_weights(self) -> list[float]:
        """`Design.unit_weights` of a negative and of a positive; 0 for an absent class."""
        masses = self.negatives.mass, self.positives.mass
        if self.design.simple:
            return [float(mass > 0) for mass in masses]
        squares = self.sample.design.unit_squares(self.sample.label, 2)
        return [mass and float(each) / mass for each, mass in zip(squares, masses, strict=True)]

    @cached
    def effective_size(self) -> float:
        """`Design.effective_size`."""
        if self.design.cluster is None or self.sample is self:
            return self.design.effective_size
        sample = self.sample.design
        return sample.effective_size * (self.design.mass / sample.mass) ** 2

    @property
    def sample(self) -> "Ranking":
        """The rows that variances are taken from: all or, of very many, those that `draw` picks."""
        return self._drawn or self

    @cached
    def _drawn(self) -> "Ranking | None":
        design = self.design
        if design.size <= MANY_ROWS or design.rows is not None:
            return None
        # Amounts serve as weights too, and can be 0 or less.
        if design.weight is not None and (design.cluster is None or design.weight.min() <= 0):
            return None
        if not (drawn := draw(self.sides, design)):
            return None
        places, design = drawn
        scores = np.concatenate([s.scores[at] for s, at in zip(self.sides, places, strict=True)])
        label = np.arange(design.size) < len(places[0])
        return Ranking(label, scores * self.rule.sign, design, self.rule, presorted=True)

    def in_sample(self, cuts: Cuts) -> Cuts:
        """The same cuts among the rows of `sample`."""
        if self.sample is self:
            return cuts
        found = (
            np.searchsorted(some.scores, side.at(np.ravel(at), np.inf)).reshape(np.shape(at))
            for side, some, at in zip(self.sides, self.sample.sides, cuts, strict=True)
        )
        return Cuts(*found)

    def matched(self, products: Floats, cuts: Cuts) -> Floats:
        """The sample's products of cells at these cuts. It is drawn by score, so they fit as is."""
        return products

    def find_order(self) -> list[Ints]:
        """Each class's rows in order."""
        return [side.order for side in self.sides]

    @property
    def has_order(self) -> bool:
        """Whether it has been worked out which row is where."""
        return self.presorted or all("order" in vars(side) for side in self.sides)

    @property
    def order(self) -> Ints:
        """The positives' rows in order, and then the negatives'."""
        return np.concatenate(self.find_order())

    def in_order(self) -> tuple[Flags, Floats]:
        """The labels and the scores in that order."""
        label = np.repeat([True, False], [side.size for side in self.sides])
        scores = np.concatenate([side.scores for side in self.sides])
        return label, scores if self.rule.sign > 0 else np.negative(scores, out=scores)

    def keep_counts_only(self) -> None:
        """Free what counting at a threshold does not need."""
        for side in self.sides:
            forget(side, "order", "weight")

    def place(self, oriented: Any, side: Literal["left", "right"]) -> Cuts:
        """The cuts just below ("left") or just above these oriented scores."""
        values = as_compared(oriented, self.scores.dtype)
        positives, negatives = self.positives.scores, self.negatives.scores
        return Cuts(positives.searchsorted(values, side), negatives.searchsorted(values, side))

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
        weight. The classes are sorted apart, so each is searched for its least such score, and the
        lesser of the two is taken. The 1e-12 settles a rank that is whole but for rounding.
        """
        mass = self.positives.mass + self.negatives.mass
        one_case = mass / self.design.cases
        wanted_above = (mass - one_case) * (1 - np.asarray(shares) - 1e-12)
        found, too_much = np.full(len(wanted_above), np.inf), wanted_above[:, None] + one_case
        for side in self.sides:
            # The side's first score with under `wanted_above` + one case above it is in a range
            # that starts at `low`. Each round tries places across that range, for all shares.
            low, step = np.zeros(len(found), int), side.size
            while step:
                step //= WAYS
                tried = side.at(low[:, None] + step + np.arange(WAYS) * (step + 1), np.inf)
                cuts = self.place(tried, "right")
                above = self.positives.above(cuts.positives) + self.negatives.above(cuts.negatives)
                short = above >= too_much
                low += short.sum(axis=1) * (step + 1)
            found = np.minimum(found, side.at(low, np.inf))
        return found

    @cached
    def twentieths(self) -> Floats:
        """The quantiles at 5%, 10% and so on to 95%."""
        return self.quantiles(np.arange(1, 20) / 20)

    @cached
    def deciles(self) -> Cuts:
        """Ascending cuts, ends included, into tenths of the weight. Equal scores stay together."""
        edges = np.concatenate([[-np.inf], self.twentieths[1::2], [np.inf]])
        cuts = self.place(edges, "right")
        return cuts.pick(np.unique(np.add(*cuts), return_index=True)[1])
