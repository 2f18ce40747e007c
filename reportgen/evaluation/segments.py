"""A column's segments."""

from typing import NamedTuple

import numpy as np

from reportgen import limits
from reportgen.document import Segment
from reportgen.errors import SettingsError, option
from reportgen.findings.sources import natural
from reportgen.findings.words import POOLED, plural
from reportgen.inputs.predictions import Grouping
from reportgen.stats.arrays import BLOCK, Flags, Floats, Ints, gathered, grouped, sums_by
from reportgen.stats.design import MANY_ROWS, Design
from reportgen.tally.entries import Tally


class Division(NamedTuple):
    """A column's segments: the groups that are large enough, their pool, then the blanks."""

    column: str
    ordered: bool
    # Each entry's segment. Past the last come the entries that are too few even to pool.
    place: Ints
    # Each segment's value by column, and how many groups it pools.
    segments: list[tuple[Segment, int | None]]
    # Why any group of `min_group` rows is not among them.
    hidden: str | None


def divide(grouping: Grouping, design: Design, min_group: int) -> Division:
    """Pool the groups that are too small to be shown."""
    names = [None, *grouping.names]
    codes = np.add(grouping.codes, 1, dtype=np.min_scalar_type(-len(names) - 1), casting="unsafe")
    # Repeats of a case count a third each, say, and ten cases must still add up to ten.
    sizes = sums_by(codes, design.count, len(names)).round(6)
    enough = _large_enough(codes, sizes, design, min_group)
    large = (np.flatnonzero(enough[1:]) + 1).tolist()
    if len(large) > limits.SEGMENTS:
        fewest = round(np.sort(sizes[large])[-limits.SEGMENTS - 1] + 1)
        raise SettingsError(
            f"{option('by', grouping.column)} gives {len(large):,} segments, and the limit is"
            f" {limits.SEGMENTS:,}. Pool the smaller ones with {option('min_group', fewest)}."
        )
    is_sorted = grouping.ordered or grouping.crossed
    kept = sorted(large, key=None if is_sorted else lambda at: natural(names[at] or ""))
    crossed, column = grouping.crossed, grouping.column
    found: list[tuple[Segment, int | None]] = [
        (crossed[at - 1] if crossed else {column: names[at]}, None) for at in kept
    ]
    place = np.full(len(names), len(names), np.min_scalar_type(len(names)))
    place[kept] = np.arange(len(kept))
    small = (sizes > 0) & ~enough
    pooled = np.array([0, sizes[small].sum().round(5)])
    if small.any() and _large_enough(small[codes].view(np.int8), pooled, design, min_group)[1]:
        place[small] = len(found)
        found.append(
            (
                dict.fromkeys(crossed[0] if crossed else [column], POOLED),
                int(np.count_nonzero(small)),
            )
        )
    if enough[0]:
        place[0] = len(found)
        found.append(({column: None}, None))
    hidden = int(np.count_nonzero((sizes >= min_group) & ~enough))
    why = (
        f"not judged: {plural(hidden, 'large group')} whose rows are all one cluster's. To name"
        " and judge such groups, lower the least size of a group to 1"
    )
    place = gathered(place.clip(max=len(found)), codes)
    return Division(grouping.column, grouping.ordered, place, found, why if hidden else None)


def _large_enough(codes: Ints, sizes: Floats, design: Design, min_group: int) -> Flags:
    enough = sizes >= min_group
    if design.cluster is None or min_group <= 1:
        return enough
    # A group that is one cluster, such as a person's rows, would single that person out. The first
    # rows usually show that none is.
    for rows in (slice(BLOCK), slice(None)):
        own, cluster = codes[rows], design.cluster[rows]
        a_member = np.zeros(len(sizes), cluster.dtype)
        a_member[own] = cluster
        has_several = sums_by(own, cluster != a_member[own], len(sizes)) > 0
        if has_several[enough].all():
            break
    return enough & has_several


def part_of(tally: Tally, entries: Ints | None) -> Tally:
    """These entries, or all. Very many come by cluster, so that a block holds whole ones."""
    design = tally.design
    # Only comparisons, classes and labels go through all the rows' clusters often enough.
    is_worth_it = len(tally.models) > 1 or tally.label.ndim > 1 or tally.label.dtype != bool
    # Without hashes, a row is known by its position, which must then stay.
    if design.cluster is not None and design.size > MANY_ROWS and is_worth_it and tally.hashes:
        order = grouped(design.cluster if entries is None else gathered(design.cluster, entries))
        entries = order if entries is None else gathered(entries, order)
    return tally if entries is None else tally.take(entries)
