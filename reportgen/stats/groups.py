"""Cases dealt into groups by a hash, and each group's sums, by which two reports are paired.

The hash is part of the saved format. docs/format.md defines it.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.document import FEWEST_GROUPS, MOST_GROUPS, GroupSums, PairedBy, Sums
from reportgen.stats.arrays import (
    BLOCK,
    Floats,
    Ints,
    ascending,
    blocks,
    cached,
    dot,
    gathered,
    grouped,
    sums_by,
)
from reportgen.stats.counts import IS_POSITIVE
from reportgen.stats.curves.ranking import Ranking
from reportgen.stats.design import EVERY_ROW, Design, Statistic

# A group has about this many units of the rarer class, and never fewer than this many in all.
RARER_IN_A_GROUP, FEWEST_IN_A_GROUP = 10, 5
# Of plain rows, a class is halved until no more than about this many are left to sum.
MOST_SUMMED = 1 << 15
# The ten bits of a hash above those of its group say which rows are left.
LOTS = 1 << 10
# A typical sum of influence values is stored as this whole number.
RESOLUTION = 200
# Past this correlation of neighbours' scores within a class, the order follows the scores.
SERIAL_CORRELATION = 0.2
ROWS_FOR_ORDER = 10_000
# So many rows nearly always show enough units in every group.
FIRST_LOOK = 2000


@dataclass(frozen=True)
class Hashes:
    """The lowest 16 bits of each entry's hash, and what was hashed."""

    by: PairedBy
    values: NDArray[np.uint16]
    # For rows that were sorted in place, only the hashes that `summed` picks are kept. These are
    # their entries, and what `follows_scores` said of the rows as they came.
    rows: Ints | None = None
    followed_scores: bool | None = None

    @classmethod
    def of_positions(cls, size: int) -> "Hashes":
        """For rows that are known only by their place."""
        values = np.empty(size, np.uint16)
        for rows in blocks(size):
            values[rows] = _mixed(np.arange(rows.start, rows.stop, dtype=np.uint64))
        return cls("position", values)

    def take(self, index: Ints) -> "Hashes":
        """Those of these entries."""
        assert self.rows is None
        return Hashes(self.by, gathered(self.values, index))

    def summed(self, label: NDArray[Any], sizes: Floats) -> tuple[Ints, NDArray[np.uint16]]:
        """Of plain rows in classes of these sizes, those that are summed, with their hashes."""
        if self.rows is not None:
            return self.rows, self.values
        ends = (_shares_summed(sizes) * LOTS * MOST_GROUPS - 1).astype(np.uint16)
        found = [
            b.start + np.flatnonzero(self.values[b] <= _of_class(ends, label[b]))
            for b in blocks(len(label), 4 * BLOCK)
        ]
        return (rows := np.concatenate(found)), self.values[rows]


def _shares_summed(sizes: Floats) -> Any:
    return np.clip(2 ** np.floor(np.log2(MOST_SUMMED / sizes.clip(1))), 1 / LOTS, 1)


def _mixed(state: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's output for each state, in place."""
    state += np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state ^= state >> np.uint64(shift)
        state *= np.uint64(factor)
    state ^= state >> np.uint64(31)
    return state


def hash_texts(content: NDArray[np.uint8], offsets: Ints) -> NDArray[np.uint16]:
    """FNV-1a of each text's bytes, then mixed. The texts lie in `content` between `offsets`."""
    found = np.empty(len(offsets) - 1, np.uint16)
    for texts in blocks(len(found)):
        starts, lengths = offsets[:-1][texts], offsets[1:][texts] - offsets[:-1][texts]
        # With the longest first, those that have an n-th byte are the first so many.
        order = np.argsort(-lengths, kind="stable")
        starts, state = starts[order], np.full(len(order), 0xCBF29CE484222325, np.uint64)
        for at, size in enumerate(np.searchsorted(-lengths[order], -np.arange(lengths.max()))):
            state[:size] ^= content[starts[:size] + at]
            state[:size] *= np.uint64(0x100000001B3)
        found[texts][order] = _mixed(state)
    return found


def follows_scores(label: NDArray[Any], scores: NDArray[Any]) -> bool:
    """Whether the rows seem to be sorted by the model's output, wholly or in runs.

    Two such files agree place by place whether or not they hold the same cases.
    """
    looks = slice(ROWS_FOR_ORDER), slice(None, None, 1 + len(label) // ROWS_FOR_ORDER)
    for rows in looks[: 1 + (len(label) >= ROWS_FOR_ORDER)]:
        order = grouped(label[rows].astype(np.int32))
        own, ranks = label[rows][order].astype(np.intp), np.empty(len(order))
        by_score, values = ascending(scores[rows][order].astype(float))
        ranks[by_score] = np.cumsum(np.append(False, values[1:] != values[:-1]))
        ranks -= (np.bincount(own, ranks) / np.maximum(np.bincount(own), 1))[own]
        # Each class is judged apart, so that a large one can't hide the order of a small one.
        spread = np.bincount(own, ranks * ranks)
        serial = np.bincount(own[1:], ranks[1:] * ranks[:-1] * (own[1:] == own[:-1]), len(spread))
        noise = 4.5 / np.sqrt(np.maximum(np.bincount(own), 1))
        if (serial > spread * np.maximum(noise, SERIAL_CORRELATION)).any():
            return True
    return False


class Groups:
    """One tally's rows in their groups. `label` numbers the classes, of which there are `size`."""

    def __init__(
        self,
        hashes: Hashes,
        label: NDArray[Any],
        size: int,
        design: Design,
        most: int,
        ranking: Ranking | None = None,
    ) -> None:
        """A `ranking` of two classes knows their units already."""
        weights = ranking.unit_weights if ranking else design.unit_weights(label, size)
        if drawn := design.sampled_rows:
            hashes, label = Hashes(hashes.by, drawn.hashes), label[drawn.entry]
            design, ranking = drawn.design, None
        self.by, self.design, self.most, self.size = hashes.by, design, most, size
        kept, sizes, values = np.ones(size), sums_by(label, None, size), hashes.values
        self.rows: Any = EVERY_ROW
        if design.weight is None and design.cluster is None and design.size > MOST_SUMMED:
            kept, (self.rows, values) = _shares_summed(sizes), hashes.summed(label, sizes)
            sizes = sums_by(label[self.rows], None, size)
        self.label = label[self.rows]
        self.group = (values & (MOST_GROUPS - 1)).astype(np.uint8)
        # Only squares of the sums are used. So a row that stands for n cases, by its count or as
        # one of a sample, takes the root of n.
        self._stands_for = kept**-0.5
        self.weight = self._stands_for.take(self.label) if design.weight is None else design.weight
        self.is_counted = design.count is not None and design.cluster is None
        if self.is_counted and design.count is not None:
            self.weight = self.weight / np.sqrt(design.count)
        self._mean_weights = sums_by(self.label, self.weight, size) / sizes.clip(1)
        self._class_units = sizes
        if design.cluster is not None and ranking:
            self._class_units = np.array(ranking.units[::-1])
        elif design.cluster is not None:
            pairs = np.unique_counts(design.cluster.astype(np.intp) * size + label).values
            self._class_units = sums_by(pairs % size, None, size)
        if drawn:
            self.rows = drawn.entry
            np.maximum.at(self._stands_for, label.astype(np.intp), np.sqrt(drawn.times))
        self.unit_weights = weights * self._stands_for

    @cached
    def _units(self) -> Floats:
        """Each group's units. Where the first rows show enough in each, no more are counted."""
        for rows in (slice(FIRST_LOOK), EVERY_ROW):
            group, cluster = self.group[rows], self.design.cluster
            if cluster is not None:
                group = group[np.unique(cluster[rows], return_index=True)[1]]
            if (found := sums_by(group, None, MOST_GROUPS)).min() >= FEWEST_IN_A_GROUP:
                break
        return found

    def _how_many(self, rarer: float) -> int:
        """How many groups there may be with so many units of the rarer class; 0 if too few."""
        count = self.most
        while count >= FEWEST_GROUPS:
            fewest = _merged(self._units, count).min()
            if rarer >= count * RARER_IN_A_GROUP and fewest >= FEWEST_IN_A_GROUP:
                return count
            count //= 2
        return 0

    def _sums(self, classes: NDArray[Any], count: int) -> GroupSums:
        return GroupSums(self.by, {"classes": _rounded(classes, count, 0)}, self.is_counted)

    def of_classes(self, ranks: Ints) -> GroupSums | None:
        """For many classes, each of which has its rank by name. None if the rows are too few."""
        units = len(self.label) if self.design.cluster is None else self.design.units
        others = min(units, self._class_units.sum() - self._class_units.max())
        if not (count := self._how_many(others)):
            return None
        own = ranks.take(self.label)
        centred = (own - np.average(own, weights=self.weight)) * self.weight
        return self._sums(np.bincount(self.group, centred, MOST_GROUPS), count)

    def of_tables(self, predicted: NDArray[Any], classes: range) -> list[GroupSums | None]:
        """The four cells of each of these classes against the rest. `predicted` is of `rows`."""
        is_wrong = predicted != self.label
        wrong, cells = np.flatnonzero(is_wrong), self.size * MOST_GROUPS
        kind = np.min_scalar_type(2 * cells)
        codes = self.label.astype(kind) * MOST_GROUPS + self.group + is_wrong * kind.type(cells)
        tp, fn = sums_by(codes, self.weight, 2 * cells).reshape(2, self.size, -1)
        codes = predicted[wrong].astype(kind) * MOST_GROUPS + self.group[wrong]
        fp = sums_by(codes, self.weight[wrong], cells).reshape(self.size, -1)
        # The other classes are added up, since a heavy class taken from the total would leave dust.
        actual = np.concatenate([none := np.zeros((1, MOST_GROUPS)), tp + fn, none])
        rest = actual.cumsum(axis=0)[:-2] + actual[::-1].cumsum(axis=0)[::-1][2:]
        tables = np.array([tp, fp, fn, rest - fp])
        return [self._of_table(tables[:, number], number) for number in classes]

    def _of_table(self, cells: Floats, number: int) -> GroupSums | None:
        own = self._class_units[number]
        if not (count := self._how_many(min(own, self._class_units.sum() - own))):
            return None
        positives, total = cells[IS_POSITIVE].sum(axis=0), cells.sum(axis=0)
        found = self._sums(positives - total * positives.sum() / total.sum(), count)
        is_own = np.arange(self.size) == number
        for name, sums, is_positive in zip(
            ("tp", "fp", "fn", "tn"), cells, IS_POSITIVE, strict=True
        ):
            # In whole rows of the mean weight, so that a cell of one row does not give its own.
            step, unit = (
                _short(each[is_own == is_positive].max())
                for each in (self._mean_weights, self.unit_weights)
            )
            whole = np.rint(_merged(sums, count) / step).astype(int)
            found.sums[name] = Sums(step, unit, whole.tolist())
        return found

    def add(self, found: GroupSums, key: str, statistic: Statistic, at_stake: float = 1) -> None:
        """Store a figure's influence values. `at_stake` scales what an unseen unit could do."""
        sums = np.zeros(MOST_GROUPS)
        is_all = self.rows is EVERY_ROW
        for rows in blocks(len(self.label)) if is_all else [slice(None)]:
            index: Any = rows if is_all else self.rows
            values = statistic.influence(index) * self.weight[rows]
            sums += np.bincount(self.group[rows], values, MOST_GROUPS)
        unit = at_stake * sum(statistic.unseen) / self.design.unseen_units * self._stands_for.max()
        if np.isfinite(sums).all() and 0 < unit < math.inf:
            found.sums[key] = _rounded(sums, found.groups, unit)


def _of_class(values: NDArray[Any], label: NDArray[Any]) -> Any:
    """`values[label]` for unsigned integers. With two classes, arithmetic is ten times quicker."""
    return values[0] + np.diff(values) * label if label.dtype == bool else values.take(label)


def _merged(sums: NDArray[Any], count: int) -> Any:
    return sums.reshape(-1, count).sum(axis=0)


def _short(value: float) -> float:
    return float(f"{value:.3g}")


def _rounded(sums: Floats, count: int, unit: float) -> Sums:
    sums = _merged(sums, count)
    step = _short(math.sqrt(dot(sums, sums) / count) / RESOLUTION) or 1.0
    return Sums(step, _short(unit), np.rint(sums / step).astype(int).tolist())
