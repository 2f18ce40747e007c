"""A column's segments."""

from typing import NamedTuple

import numpy as np

from reportgen import limits
from reportgen.document import Segment
from reportgen.errors import SettingsError, option
from reportgen.findings.sources import natural
from reportgen.findings.words import POOLED, plural
from reportgen.inputs.predictions import Grouping
from reportgen.stats.arrays import Flags, Ints
from reportgen.stats.design import Design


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
    codes = grouping.codes.astype(np.int32) + 1
    names = [None, *grouping.names]
    sizes = np.bincount(codes, design.count, len(names))
    enough = _large_enough(codes, len(names), design, min_group)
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
    if small.any() and _large_enough(small[codes] * 1, 2, design, min_group)[1]:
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
    place = place.clip(max=len(found))[codes]
    return Division(grouping.column, grouping.ordered, place, found, why if hidden else None)


def _large_enough(codes: Ints, size: int, design: Design, min_group: int) -> Flags:
    enough: Flags = np.bincount(codes, design.count, size) >= min_group
    if design.cluster is not None and min_group > 1:
        # A group that is one cluster, such as a person's rows, would single that person out.
        a_member = np.zeros(size, design.cluster.dtype)
        a_member[codes] = design.cluster
        enough &= np.bincount(codes, design.cluster != a_member[codes], size) > 0
    return enough
