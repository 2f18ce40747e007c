"""A column's segments, and the largest gaps between them."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen import limits
from reportgen.document import Gap, Result
from reportgen.errors import SettingsError, quoted
from reportgen.findings.sources import natural
from reportgen.findings.words import POOLED, plural, segment_name
from reportgen.inputs.predictions import Grouping
from reportgen.stats.arrays import Flags, Ints, members
from reportgen.stats.design import Design
from reportgen.stats.differences import unpaired_difference


@dataclass(frozen=True)
class Group:
    name: str | None
    rows: Ints
    pooled: int | None = None


def groups(grouping: Grouping, design: Design, min_group: int) -> tuple[list[Group], str | None]:
    """The groups that are large enough, then the pool of the others if it is, then the blanks.

    With them comes why any group of `min_group` rows is not among them.
    """
    codes = grouping.codes.astype(np.int32) + 1
    names = [None, *grouping.names]
    sizes = np.bincount(codes, design.count, len(names))
    enough = _large_enough(codes, len(names), design, min_group)
    large = (np.flatnonzero(enough[1:]) + 1).tolist()
    if len(large) > limits.SEGMENTS:
        raise SettingsError(
            f"--by {quoted(grouping.column)} gives {len(large):,} segments, and the limit is"
            f" {limits.SEGMENTS:,}. Pool the smaller ones with --min-group"
            f" {np.sort(sizes[large])[-limits.SEGMENTS - 1] + 1:.0f}."
        )
    kept = sorted(large, key=None if grouping.ordered else lambda at: natural(names[at] or ""))
    kept += [0] * bool(enough[0])
    place = np.full(len(names), len(kept), np.min_scalar_type(len(kept)))
    place[kept] = np.arange(len(kept))
    *parts, pool = members(place[codes], len(kept) + 1)
    found = [Group(names[at], rows) for at, rows in zip(kept, parts, strict=True)]
    if len(pool) and _large_enough(np.zeros(len(pool), int), 1, design.take(pool), min_group)[0]:
        found.insert(len(large), Group(POOLED, pool, int(np.count_nonzero(sizes)) - len(kept)))
    if not (hidden := np.count_nonzero((sizes >= min_group) & ~enough)):
        return found, None
    return found, (
        f"not judged: {plural(int(hidden), 'large group')} whose rows are all one cluster's."
        " To name"
        " and judge such groups, build with --min-group 1"
    )


def _large_enough(codes: Ints, size: int, design: Design, min_group: int) -> Flags:
    enough: Flags = np.bincount(codes, design.count, size) >= min_group
    if design.cluster is not None and min_group > 1:
        # A group that is one cluster, such as a person's rows, would single that person out.
        a_member = np.zeros(size, design.cluster.dtype)
        a_member[codes] = design.cluster
        enough &= np.bincount(codes, design.cluster != a_member[codes], size) > 0
    return enough


def largest_gaps(results: list[Result], keys: tuple[str, ...], level: float) -> list[Gap]:
    gaps = []
    for key in keys:
        known = [
            each for each in results if not each.pooled and each.metrics[key].value is not None
        ]
        if len(known) > 1:
            lowest, *_, highest = sorted(known, key=lambda each: each.metrics[key].value or 0)
            # The largest of many gaps was picked, so its interval holds for all pairs at once.
            pairs = math.comb(len(known), 2)
            gap = unpaired_difference(highest.metrics[key], lowest.metrics[key], level, pairs)
            gap.p_adjusted = None if gap.p is None else min(1.0, gap.p * pairs)
            gaps.append(Gap(key, segment_name(highest), segment_name(lowest), gap))
    return gaps
