"""How rows were sampled, and the variance of an estimate that follows from it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.stats.arrays import (
    BLOCK,
    Flags,
    Floats,
    Ints,
    blocks,
    cached,
    dot,
    gathered,
    index_type,
    sums_by,
    taken,
)
from reportgen.stats.differences import normal_critical
from reportgen.stats.intervals.few_degrees import exact_critical, exact_p

# Gives a number for each row of a block, so that no temporary is as long as the data.
ByRow = Callable[[slice], Any]
EVERY_ROW = slice(None)

# Past this, Student's t is the normal to three digits, and SciPy need not be loaded.
MANY_DEGREES = 1000
# Past this many rows, some variances are taken from a sample of them.
MANY_ROWS = 1 << 17


@dataclass(frozen=True)
class Spread:
    """How the independent units' contributions to an estimate are distributed."""

    variance: float
    # The third moment over the second: how fast the variance grows with the true value.
    skew: float = 0.0
    # The degrees of freedom of the variance, by Satterthwaite's rule.
    degrees: float = math.inf
    # How many equal contributions would give the same second and fourth moments.
    contributors: float = 0.0
    # With clusters: the variance over what it would be if each cluster's rows were all alike.
    likeness: float = 1.0

    @classmethod
    def of(cls, moments: Floats, units: float, correction: float) -> "Spread":
        """From the sums of the contributions' second, third and fourth powers."""
        second, third, fourth = moments.tolist()
        if not 0 < fourth < math.inf:
            return cls(second * correction)
        skew, contributors = third / second, second / fourth * second
        # The variance's own relative variance, less the part that moves with the estimate. That
        # leaves 2 / units for normal data, and 0 for a rate, whose variance its value fixes.
        doubt = 1 / contributors - 1 / units - skew * skew / second
        degrees = min(2 / doubt if doubt > 0 else math.inf, max(units - 1, 1))
        return cls(second * correction, skew, degrees, contributors)


@dataclass(frozen=True)
class Statistic:
    """An estimate, with its derivative by each row's weight (its influence function)."""

    value: float
    spread: Spread
    influence: ByRow
    # How far down and how far up units of a kind that the sample happens to lack could move it.
    unseen: tuple[float, float] = (0.0, 0.0)

    @property
    def variance(self) -> float:
        return self.spread.variance


@dataclass(frozen=True)
class Moments:
    """How independent units spread over the cells of a table."""

    products: Floats  # for each pair of cells, the sum over units of their weights' product
    patterns: Flags  # the ways in which a unit can occupy cells
    units: Floats  # how many units have each pattern
    cases: Floats  # how many cases each cell has

    @classmethod
    def of_cases(cls, squares: Any, cases: Any) -> "Moments":
        """Without clusters, each unit is one case in one cell."""
        cases = np.array(cases, float)
        return cls(np.diag(squares).astype(float), np.eye(len(cases), dtype=bool), cases, cases)

    def units_in(self, cells: Floats) -> float:
        """How many units hold any of the cells that are marked above 0."""
        return float(self.units[self.patterns[:, cells > 0].any(axis=1)].sum())


@dataclass(frozen=True)
class Design:
    """The sums and clusters of a tally's entries. A sum that is None is 1 in every entry.

    An entry is a row, or a group of rows that share all that is asked about them. Elsewhere in
    this package, "row" stands for either.
    """

    size: int  # how many entries there are
    level: float
    weight: Floats | None = None  # what the entry adds to a cell
    square: Floats | None = None  # the sum of the squared weights of its cases
    count: Floats | None = None  # how many cases it stands for
    cluster: Ints | None = None  # numbered from 0, with not too many numbers skipped
    sampled: bool = False  # whether weights are more than counts
    rows: Floats | None = None  # how many rows of the data it holds
    # In a sample of clusters, how many each stands for. Its weights hold the root of that.
    times: Floats | None = None

    @property
    def sampled_rows(self) -> "SampledRows | None":
        """Where an engine has summed the rows into entries: those that it also handed over."""
        return None

    @property
    def simple(self) -> bool:
        """Independent cases of equal weight, for which the textbook formulas hold."""
        return not self.sampled and self.cluster is None

    @property
    def has_row_counts(self) -> bool:
        """Whether counts of rows differ from the cells, and are known."""
        return self.weight is not None and self.rows is None

    @property
    def total_rows(self) -> int:
        """How many rows of the data the entries hold."""
        return self.size if self.rows is None else int(self.rows.sum())

    @cached
    def mass(self) -> float:
        """The total weight."""
        return float(self.size if self.weight is None else self.weight.sum())

    @cached
    def cases(self) -> float:
        """How many cases there are, whatever they weigh."""
        return float(self.size if self.count is None else self.count.sum())

    @cached
    def units(self) -> float:
        """How many things were drawn independently."""
        return self.cases if self.cluster is None else self.units_among(EVERY_ROW)

    @cached
    def numbers(self) -> int:
        """One more than the highest number of a cluster."""
        assert self.cluster is not None
        return int(self.cluster.max()) + 1

    @cached
    def effective_size(self) -> float:
        """How many independent, equal cases would carry as much, by Kish's rule."""
        if self.simple:
            return self.mass
        return self.effective(lambda rows: np.ones(rows.stop - rows.start))

    @cached
    def normal(self) -> float:
        """The normal distribution's critical value."""
        return normal_critical(self.level)

    @property
    def unseen_units(self) -> float:
        """How many units of a kind a sample can lack by chance: the score bound on a count of 0."""
        return self.normal**2

    def critical_among(self, units: float) -> float:
        """The critical value for an estimate that rests on these units."""
        if self.simple or not 1 < units <= MANY_DEGREES:
            return self.normal
        return exact_critical(self.level, units - 1)

    def p_value(self, standard_errors: float) -> float:
        """The two-sided p, by Student's t where weights or clusters leave few units."""
        if self.simple or not 1 < self.units <= MANY_DEGREES:
            return math.erfc(abs(standard_errors) / math.sqrt(2))
        return exact_p(standard_errors, self.units - 1)

    def take(self, index: Ints) -> "Design":
        """The design of these entries alone."""
        weight, count, rows, cluster = taken(
            index, self.weight, self.count, self.rows, self.cluster
        )
        if weight is not None and count is None and rows is None:
            square = weight * weight  # which is quicker than fetching it
        else:
            (square,) = taken(index, self.square)
        if cluster is not None and len(index) <= MANY_ROWS:
            cluster = renumbered(cluster)
        return Design(len(index), self.level, weight, square, count, cluster, self.sampled, rows)

    def in_full(self, repeats: Floats) -> "Design":
        """Where each entry's cases were shared among so many repeats: as if they were not."""
        assert self.count is not None and self.weight is not None and self.square is not None
        count = (self.count * repeats).round()
        weight, square = (
            x * repeats if self.sampled else count for x in (self.weight, self.square)
        )
        return replace(self, weight=weight, square=square, count=count)

    def weighted(self, values: Any, rows: slice = EVERY_ROW) -> Any:
        """The values of these rows, each times its weight."""
        return values if self.weight is None else values * self.weight[rows]

    def total(self, values: ByRow) -> float:
        """The weighted sum of a value of each row."""
        return math.fsum(self.weighted(values(rows), rows).sum() for rows in blocks(self.size))

    def mean(self, values: ByRow, unseen: Iterable[tuple[float, float]] = ()) -> Statistic:
        """`unseen` has the value and the weight of each kind of unit that the sample may lack."""
        mean = self.total(values) / self.mass

        def influence(rows: slice) -> Any:
            return (values(rows) - mean) / self.mass

        return Statistic(mean, self.spread(influence), influence, self.unseen_moves(mean, unseen))

    def unseen_moves(
        self, mean: float, unseen: Iterable[tuple[float, float]]
    ) -> tuple[float, float]:
        """How far down and up those kinds of unit could move a mean."""
        added = [(value, self.unseen_units * weight) for value, weight in unseen]
        return farthest((value - mean) * weight / (self.mass + weight) for value, weight in added)

    def sums(self, codes: Ints | Flags, size: int) -> Floats:
        """The weight in each of `size` cells."""
        return sums_by(codes, self.weight, size)

    def effective(self, inside: ByRow) -> float:
        """Kish's effective number of units among some rows, as if a cluster's rows were alike."""
        spread = self._sum_of_squares(inside)
        return self.total(inside) ** 2 / spread if spread else 0.0

    def unit_weights(self, codes: Ints | Flags, size: int) -> Floats:
        """For each class, the weight of a unit's rows in it, averaged over the class's weight."""
        if self.simple:
            return np.ones(size)
        squares, sums = self.unit_squares(codes, size), self.sums(codes, size)
        return np.divide(squares, sums, out=np.zeros(size), where=sums > 0)

    def unit_squares(self, codes: Ints | Flags, size: int) -> Floats:
        """For each class, the sum over units of their squared weight in it."""
        if self.cluster is None:
            return sums_by(codes, self.square, size)
        found = np.zeros(size)
        for rows, cluster, _ in self._whole_clusters():
            pairs = cluster * size + codes[rows]
            pairs = pairs if size == 2 else renumbered(pairs)
            by_row = np.bincount(pairs, self._weights(rows))[pairs]
            found += np.bincount(codes[rows], self.weighted(by_row, rows), size)
        return found

    def spread(self, influence: ByRow) -> Spread:
        """The linearised variance of an estimate, with the shape of its error."""
        moments, if_alike = np.zeros(3), 0.0
        for each, units, most in self._contributions(influence):
            square = each * each
            counted = square if units is None else square * units
            moments += counted.sum(), dot(counted, each), dot(counted, square)
            if_alike += most
        spread = Spread.of(moments, self.units, self.correction)
        if self.cluster is None or not spread.contributors:
            return spread
        return replace(spread, likeness=float(moments[0]) / if_alike)

    def held(self, values: ByRow) -> ByRow:
        """The same values worked out once, for those who go through them several times."""
        return _in_blocks(values, slice(0, self.size)).__getitem__

    def _weights(self, rows: slice) -> Floats | None:
        return None if self.weight is None else self.weight[rows]

    @cached
    def _stretches(self) -> list[slice]:
        cluster = self.cluster
        assert cluster is not None
        if self.size <= BLOCK or (cluster[1:] < cluster[:-1]).any():
            return [slice(0, self.size)]
        starts = sorted(set(cluster.searchsorted(cluster[::BLOCK]).tolist()))
        return list(map(slice, starts, [*starts[1:], self.size]))

    def _whole_clusters(self) -> Iterator[tuple[slice, Ints, int]]:
        """Stretches of rows that split no cluster, with their clusters' numbers less the lowest.

        Rows that come in the order of their clusters give many, which each fit in the cache.
        """
        assert self.cluster is not None
        for rows in self._stretches:
            lowest = int(self.cluster[rows].min())
            yield rows, np.subtract(self.cluster[rows], lowest, dtype=np.intp), lowest

    def _contributions(self, influence: ByRow) -> Iterator[tuple[Any, Floats | None, float]]:
        """Blocks of what a unit adds to the estimate, and of how many units add that much.

        For clusters, the third value is their sum of squares if each one's rows were all alike.
        """
        for rows, cluster, lowest in () if self.cluster is None else self._whole_clusters():
            weighted = self.weighted(each := _in_blocks(influence, rows), rows)
            sums, weights = (np.bincount(cluster, x) for x in (weighted, self._weights(rows)))
            # By Cauchy and Schwarz, (Σ w x)² ≤ Σ w x² Σ w, with equality if all x are equal.
            most = dot(weighted * each, weights.take(cluster))
            times = None if self.times is None else self.times[lowest : lowest + len(sums)]
            yield sums if times is None else sums / np.sqrt(times), times, most
        for rows in blocks(self.size) if self.cluster is None else ():
            each = np.asarray(influence(rows), float)
            if self.count is None:
                yield self.weighted(each, rows), None, 0
            else:
                assert self.square is not None
                yield each * np.sqrt(self.square[rows] / self.count[rows]), self.count[rows], 0

    def variance(self, influence: ByRow) -> float:
        """The linearised variance of an estimate with this influence function."""
        return self._sum_of_squares(influence) * self.correction

    def auc_variance(self, influence: ByRow, label: Flags) -> float:
        """Obuchowski's (1997) variance, which without clusters is DeLong's.

        It is the plain variance, but for Bessel's correction: each class's own sum of squares takes
        that of its own number of units, and only their covariance that of all.
        """
        parts, whole, units = np.zeros(2), 0.0, np.zeros(2)
        if self.cluster is None:
            for rows in blocks(self.size):
                squares = influence(rows) ** 2 * (1 if self.square is None else self.square[rows])
                parts += dot(squares, ~label[rows]), dot(squares, label[rows])
            whole = parts.sum()
            units += self.units_among(~label), self.units_among(label)
        for rows, cluster, _ in () if self.cluster is None else self._whole_clusters():
            pairs, size = cluster + (step := int(cluster.max()) + 1) * label[rows], 2 * step
            sums = np.bincount(pairs, self.weighted(_in_blocks(influence, rows), rows), size)
            negatives, positives = sums.reshape(2, -1)
            parts += dot(negatives, negatives), dot(positives, positives)
            whole += dot(both := negatives + positives, both)
            units += list(map(np.count_nonzero, present(pairs, size).reshape(2, -1)))
        beyond = np.array(list(map(unbiased, units))) - self.correction
        return float(whole * self.correction + dot(parts, beyond))

    def units_among(self, member: Any) -> float:
        """How many independent units hold any of the rows that are marked, or are in a slice."""
        if self.cluster is not None:
            return float(np.count_nonzero(present(self.cluster[member], self.numbers)))
        return float(np.count_nonzero(member) if self.count is None else self.count[member].sum())

    def rows_among(self, member: Flags) -> float:
        """How many rows of the data these entries hold."""
        return float(np.count_nonzero(member) if self.rows is None else self.rows[member].sum())

    def moments(self, codes: Ints, size: int) -> Moments:
        """What the variance of any figure of a table needs. `codes` are the rows' cells.

        A figure with slopes h by cell gains Σ h x from a unit that holds the weights x. Its
        variance is the sum of that squared over the units, h' (Σ x x') h, and Σ x x' is `products`.
        Without clusters a unit lies in one cell, which leaves the squared weights on the diagonal.
        A cluster's cells are also kept as bits, to count the clusters that hold any set of cells.
        """
        if self.cluster is None:
            return Moments.of_cases(*(sums_by(codes, w, size) for w in (self.square, self.count)))
        products, having = np.zeros((size, size)), np.zeros(1 << size)
        for rows, cluster, _ in self._whole_clusters():
            units = int(cluster.max()) + 1
            places = np.multiply(codes[rows], units, dtype=np.intp) + cluster
            table = np.bincount(places, self._weights(rows), units * size).reshape(size, units)
            for some in blocks(units, BLOCK // 4):
                by_cell = table[:, some].astype(float)
                occupied = np.zeros(by_cell.shape[1], np.uint8)
                for cell, weights in enumerate(by_cell):
                    occupied += (weights > 0) * np.uint8(1 << cell)
                    products[cell, cell:] += np.einsum("i,ji", weights, by_cell[cell:])
                having += np.bincount(occupied, minlength=1 << size)
        having[0] = 0  # numbers that were skipped
        products += np.triu(products, 1).T
        patterns = (np.arange(1 << size)[:, None] >> np.arange(size)) & 1 > 0
        return Moments(products, patterns, having, sums_by(codes, self.count, size))

    @property
    def correction(self) -> float:
        """The factor on a variance that was estimated from the units' spread."""
        return 1.0 if self.simple else unbiased(self.units)

    def _sum_of_squares(self, values: ByRow) -> float:
        total = 0.0
        if self.cluster is not None:
            for rows, cluster, _ in self._whole_clusters():
                by_unit = np.bincount(cluster, self.weighted(_in_blocks(values, rows), rows))
                total += dot(by_unit, by_unit)
            return total
        for rows in blocks(self.size):
            block = np.asarray(values(rows), float)
            total += dot(block, block if self.square is None else block * self.square[rows])
        return total


def _in_blocks(values: ByRow, rows: slice) -> Floats:
    found = np.empty(rows.stop - rows.start)
    for some in blocks(len(found), 2 * BLOCK):
        found[some] = values(slice(rows.start + some.start, rows.start + some.stop))
    return found


class SampledRows(NamedTuple):
    """Each row's entry and hash, and how many rows it stands for. The weights of `design` hold the
    root of that, so its sums of squares are those of all the rows."""

    entry: Ints
    hashes: Any
    times: Floats
    design: Design


def farthest(moves: Iterable[float]) -> tuple[float, float]:
    """The largest move down and the largest move up, both as distances."""
    found = [0.0, *map(float, moves)]
    return -min(found), max(found)


def unbiased(units: float) -> float:
    """Bessel's correction; NaN where one unit leaves the spread unknown."""
    return units / (units - 1) if units > 1 else math.nan


def present(codes: Ints, size: int) -> Flags:
    """Marks the numbers under `size` that are among the codes."""
    found = np.zeros(size, bool)
    for rows in blocks(len(codes)):
        found[codes[rows].astype(np.intp, copy=False)] = True
    return found


def renumbered(codes: Ints) -> Ints:
    """The same groups, numbered from 0 with none skipped."""
    size = int(codes.max()) + 1
    if size > max(8 * len(codes), min(200 * len(codes), 1 << 24)):
        return np.unique(codes, return_inverse=True)[1]
    used = np.flatnonzero(present(codes, size))
    numbers = np.empty(size, index_type(len(used)))
    numbers[used] = np.arange(len(used))
    found: Ints = gathered(numbers, codes)
    return found
