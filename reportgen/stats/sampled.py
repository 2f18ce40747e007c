"""The design of an engine's entries: exact sums, and a sample of rows for what sums can't tell.

Sums by bin do not say which rows share a cluster, nor how two models score the same row. Both
matter only to variances, which a sample gives nearly as well as all the rows.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.stats.arrays import Flags, Floats, Ints, cached, grouped, sums_by, taken
from reportgen.stats.design import ByRow, Design, Moments, SampledRows, Spread, renumbered


class Holders:
    """Finds the places that hold any of some codes, in time that grows only with what it finds."""

    def __init__(self, codes: Ints, size: int) -> None:
        self._order = grouped(codes)
        self._starts = np.append([0], np.cumsum(np.bincount(codes, minlength=size)))

    def of(self, wanted: Ints) -> tuple[Ints, Ints]:
        """The places, ascending, and where each one's code is among the `wanted`."""
        starts = self._starts[wanted]
        sizes = self._starts[1:][wanted] - starts
        among = np.repeat(np.arange(len(wanted)), sizes)
        places = self._order[np.arange(len(among)) + (starts - np.cumsum(sizes) + sizes)[among]]
        ascending = np.argsort(places)
        return places[ascending], among[ascending]


@dataclass(frozen=True)
class Sample:
    """Drawn rows, which keep their order in every tally, so that two models' line up."""

    entry: Ints  # that which holds the row
    row: Ints  # its number among all that were drawn
    times: Floats  # how many rows it stands for. A cluster is drawn whole
    hashes: Any
    own: Design  # the rows' own weights and clusters

    @property
    def is_drawn(self) -> bool:
        """False for a part of which no row was drawn, and whose entries stand in for some."""
        return bool(self.row[0] >= 0)

    def take(self, index: Ints, entry: Ints) -> "Sample":
        """These rows, in these entries."""
        row, times, hashes = self.row[index], self.times[index], self.hashes[index]
        return Sample(entry, row, times, hashes, self.own.take(index))

    def rooted(self) -> Design:
        """Its sums of squares are those of all the rows that these stand for."""
        own, times = self.own, None
        assert own.square is not None
        cluster = None if own.cluster is None else renumbered(own.cluster)
        if cluster is not None:
            times = np.ones(cluster.max() + 1)
            times[cluster] = self.times
        weight, square = own.weighted(np.sqrt(self.times)), own.square * self.times
        return replace(own, weight=weight, square=square, cluster=cluster, times=times)


@dataclass(frozen=True, kw_only=True)
class EngineDesign(Design):
    """`cell` has each entry's place in the table of keys. `cluster` only says if there are any.

    A statistic that is known for the sample's rows alone ignores which entries its influence is
    asked about, and answers for those of `sample.entry`.
    """

    cell: Ints
    sample: Sample | None = None
    # Added to each variance, for differences that the sample may have missed.
    unseen_variance: float = 0.0

    @cached
    def _holders(self) -> Holders:
        assert self.sample
        return Holders(self.sample.entry, self.size)

    def take(self, index: Ints) -> "EngineDesign":
        """The design of these entries, with the drawn rows that lie in them."""
        weight, square, count, rows, cluster, cell = taken(
            index, self.weight, self.square, self.count, self.rows, self.cluster, self.cell
        )
        sums = len(index), self.level, weight, square, count, cluster, self.sampled, rows
        if self.sample is None:
            return EngineDesign(*sums, cell=cell)
        if len((found := self._holders.of(index))[0]):
            return EngineDesign(*sums, cell=cell, sample=self.sample.take(*found))
        # With no row drawn, each entry is taken for one unit, which errs on the wide side.
        each = np.flatnonzero(weight)
        own = replace(Design(*sums), cluster=None if cluster is None else np.arange(len(index)))
        ones, none = np.ones(len(each)), np.zeros(len(each), np.uint16)
        sample = Sample(each, np.full(len(each), -1), ones, none, own.take(each))
        return EngineDesign(*sums, cell=cell, sample=sample)

    def in_full(self, repeats: Floats) -> Design:
        assert self.sample
        sample = replace(self.sample, own=self.sample.own.in_full(self._drawn(repeats)))
        return Design.in_full(replace(self, sample=sample), repeats)

    @cached
    def _rooted(self) -> Design:
        assert self.sample
        return self.sample.rooted()

    @property
    def sampled_rows(self) -> SampledRows | None:
        own = self.sample
        return SampledRows(own.entry, own.hashes, own.times, self._rooted) if own else None

    @cached
    def of_sample(self) -> "EngineDesign":
        """With the drawn rows as its entries, each weighing as all that it stands for."""
        assert self.sample
        own, times = self.sample.own, self.sample.times
        count = times if own.count is None else own.count * times
        sums = own.weighted(times), self._rooted.square, count, own.cluster, own.sampled, count
        sample = replace(self.sample, entry=np.arange(own.size))
        return EngineDesign(
            own.size, self.level, *sums, cell=self.cell[self.sample.entry], sample=sample
        )

    def _drawn(self, values: Any) -> Any:
        assert self.sample
        return values[self.sample.entry]

    def _on_sample(self, values: ByRow) -> ByRow:
        found: ByRow = self._drawn(values(slice(0, self.size))).__getitem__
        return found

    @cached
    def units(self) -> float:
        return self.cases if self.cluster is None else self.units_among(slice(None))

    def units_among(self, member: Any) -> float:
        if self.cluster is None:
            return super().units_among(member)
        marked = np.zeros(self.size, bool)
        marked[member] = True
        rooted = self._rooted
        assert rooted.cluster is not None and rooted.times is not None
        holding = np.bincount(rooted.cluster, self._drawn(marked)) > 0
        return float(np.clip(round(rooted.times[holding].sum()), marked.any(), None))

    def unit_squares(self, codes: Ints | Flags, size: int) -> Floats:
        alone = sums_by(codes, self.square, size)
        if self.cluster is None:
            return alone
        squares = self._rooted.unit_squares(own := self._drawn(codes), size)
        growth = _growth(self.sums(codes, size), self.of_sample.sums(own, size))
        return np.maximum(squares * growth, alone)

    def spread(self, influence: ByRow) -> Spread:
        if self.cluster is None:
            found = super().spread(influence)
        else:
            found = self._rooted.spread(self._on_sample(influence))
        return replace(found, variance=found.variance + self.unseen_variance)

    def auc_variance(self, influence: ByRow, label: Flags) -> float:
        if self.cluster is None:
            return super().auc_variance(influence, label) + self.unseen_variance
        found = self._rooted.auc_variance(self._on_sample(influence), self._drawn(label))
        return found + self.unseen_variance

    def _sum_of_squares(self, values: ByRow) -> float:
        if self.cluster is None:
            return super()._sum_of_squares(values)
        return self._rooted._sum_of_squares(self._on_sample(values))

    def moments(self, codes: Ints, size: int) -> Moments:
        if self.cluster is None:
            return super().moments(codes, size)
        rooted, own = self._rooted, self._drawn(codes)
        assert rooted.cluster is not None
        seen = rooted.moments(own, size)
        cells, squares, cases = (
            sums_by(codes, each, size) for each in (self.weight, self.square, self.count)
        )
        products = matched(seen.products, self.of_sample.sums(own, size), cells, squares)
        occupied = np.zeros(rooted.numbers, np.intp)
        np.bitwise_or.at(occupied, rooted.cluster, 1 << own.astype(np.intp))
        units = np.bincount(occupied, rooted.times, 1 << size).astype(float).round()
        return Moments(products, seen.patterns, units, cases)


def _growth(exact: Floats, estimated: Floats) -> Floats:
    found: Floats = np.divide(exact, estimated, out=np.ones(exact.shape), where=estimated > 0)
    return found


def matched(products: Floats, estimated: Floats, cells: Floats, squares: Floats) -> Floats:
    """A sample's products of cells, brought to the exact `cells` from those that it `estimated`.

    A cell's own is never below the `squares` of its rows, which covers one with no row drawn.
    """
    root, own = np.sqrt(_growth(cells, estimated)), np.arange(len(cells))
    found: Floats = products * root * root[:, None]
    found[own, own] = np.maximum(found[own, own], squares)
    return found
