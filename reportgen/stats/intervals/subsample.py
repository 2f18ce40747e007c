"""A sample of very many rows, from which a variance comes out nearly as from all of them.

A variance can rest on a few rows: a class's worst mistakes, or the few beyond a strict threshold.
Those lie at the ends of the sorted class. So both ends are taken whole, and from there inwards the
draws are spaced in proportion to the weight behind them. Any cut then has hundreds of draws on
either side. They are spaced by weight, so heavy rows and large clusters are all but sure to be hit.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.stats.arrays import Floats, Ints, gathered
from reportgen.stats.design import Design, present, renumbered

if TYPE_CHECKING:
    from reportgen.stats.curves.ranking import SortedClass

# The rows taken whole at each end, and then the draws while the weight behind grows e times.
DENSITY = 500
# A cluster that is due this many draws is as good as sure of one, and stands for itself alone.
SURE = 8


class _Draws:
    """One in the middle of each of a class's stretches of weight."""

    def __init__(self, side: "SortedClass") -> None:
        self.side = side
        # In mean weights from the nearer end: steps of one, and then steps that grow.
        half = max(side.size / 2, 1)
        start = min(DENSITY, half)
        growing = np.geomspace(start, half, 1 + math.ceil(DENSITY * math.log(half / start)))
        inwards = np.append(np.arange(math.ceil(start)), growing)
        self.edges = np.append(inwards, 2 * half - inwards[-2::-1]) * (side.mass / (2 * half))
        above = (self.edges[1:] + self.edges[:-1]) / 2
        if side.tail is None:
            below = side.size - np.floor(above[::-1]).astype(int)
        else:
            below = side.size + 1 - np.searchsorted(side.tail[::-1], above, "right")[::-1]
        self.hit = (below - 1).clip(0, side.size - 1)[: len(below) if side.size else 0]
        self.ends = np.r_[: min(DENSITY, side.size), max(side.size - DENSITY, 0) : side.size]

    def due(self, places: Ints) -> Floats:
        """How many draws the rows at these places would get on average, were the draws shifted."""
        numbers = np.arange(len(self.edges))
        top, bottom = (np.interp(self.side.above(places + k), self.edges, numbers) for k in (0, 1))
        return np.subtract(top, bottom)


def draw(sides: Sequence["SortedClass"], design: Design) -> tuple[list[Ints], Design] | None:
    """The places drawn in each class and the design of those rows, unless they are most of all.

    A cluster comes whole. It stands for the draws that it got over those that it was due, which
    is 1 on average (Hansen and Hurwitz). Without clusters, the rows must have no weights.
    """
    draws = list(map(_Draws, sides))
    if design.cluster is None:
        places = [each.hit for each in draws]
        count = np.concatenate([np.diff(each.edges)[::-1][: len(each.hit)] for each in draws])
        return places, Design(len(count), design.level, count, count, count)
    clusters = [side.sorted(design.cluster) for side in sides]
    met = [own[np.append(d.hit, d.ends)] for own, d in zip(clusters, draws, strict=True)]
    is_met = present(np.concatenate(met), design.numbers)
    places = [np.flatnonzero(gathered(is_met, own)) for own in clusters]
    if sum(map(len, places)) > design.size / 2:
        return None
    part = design.take(np.concatenate([s.rows(at) for s, at in zip(sides, places, strict=True)]))
    assert part.cluster is not None
    cluster = renumbered(part.cluster)
    by_row = []
    for own, at in zip(draws, places, strict=True):
        got, due = np.bincount(np.searchsorted(at, own.hit), minlength=len(at)), own.due(at)
        is_sure = (due >= 1) | (at < DENSITY) | (at >= own.side.size - DENSITY)
        by_row.append([got, due + SURE * is_sure])
    all_got, all_due = (np.bincount(cluster, column) for column in np.hstack(by_row))
    times = np.where(all_due >= SURE, 1, all_got / all_due)
    weight = part.weighted(np.sqrt(times)[cluster])
    return places, replace(part, weight=weight, cluster=cluster, times=times)
