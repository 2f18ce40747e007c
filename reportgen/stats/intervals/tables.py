"""Intervals of the figures that a confusion table gives. docs/thresholds.md has the reasons.

A table is fixed by three rates: recall, the false positive rate and the base rate. Each has a score
interval on effective counts, and any other figure's interval is its range over the tables whose
three rates lie, together, within the critical distance of those seen.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.formula import calculate, rate_parts
from reportgen.stats.arrays import Floats, cached
from reportgen.stats.counts import IS_POSITIVE, Counts
from reportgen.stats.design import Design, Moments
from reportgen.stats.differences import normal_critical

# Wilson's lower bound for k of m. As text, since the page computes it too.
WILSON_LOW = "(k + z * z / 2 - z * sqrt(k * (m - k) / m + z * z / 4)) / (m + z * z)"

# Wilson's lower end runs high where hits are few. With this much of a hit taken away, it lies
# between the mid-p end and Clopper and Pearson's. It was set by simulation.
CORRECTION = 0.6

# Rates that set some cells against others, each side within one class, as (hits, misses).
TP, FP, FN, TN = range(4)
SIDES = {
    "recall": ([TP], [FN]),
    "fnr": ([FN], [TP]),
    "fpr": ([FP], [TN]),
    "specificity": ([TN], [FP]),
    "precision": ([TP], [FP]),
    "npv": ([TN], [FN]),
    "prevalence": ([TP, FN], [FP, TN]),
}
BY_FORMULA = {METRICS[key].formula: key for key in (*SIDES, "flagged_rate")}
CLASSES = SIDES["prevalence"]
BASIS = ("recall", "fpr", "prevalence")


def wilson_ends(hits: Any, trials: Any, critical: float) -> tuple[Any, Any]:
    """Wilson's interval. Its upper end is 1 minus the lower end for the misses."""
    both = np.array([hits, trials - hits])
    low, mirrored = calculate(WILSON_LOW, {"k": both, "m": trials, "z": critical})
    return low, 1 - mirrored


def _directions(count: int) -> Floats:
    """Points spread evenly over half a sphere by the golden angle, and their opposites."""
    height = (np.arange(count // 2) + 0.5) / (count // 2)
    angle, radius = np.arange(count // 2) * math.pi * (3 - 5**0.5), np.sqrt(1 - height**2)
    half = np.hstack([[radius * np.cos(angle), radius * np.sin(angle), height], np.eye(3)])
    return np.hstack([half, -half])


# No direction is 6° from all of these, so an end falls short by at most 0.5% of its reach.
DIRECTIONS = _directions(1000)


class Side(NamedTuple):
    """A rate's hits or its misses, and what one effective case of them weighs."""

    total: Any
    # If the side is smaller than it looks, the cases seen were a fluke, and their weights count.
    seen: Any
    # If it is larger, cases were not drawn, and those may weigh what others of their class do.
    unseen: Any


@dataclass(frozen=True)
class Odds:
    """A rate as its two sides."""

    hits: Side
    misses: Side
    # From 0 to 1: how far the smaller side's own cases can speak for their spread.
    trust: Any = 1.0

    def moved(self, distance: Any, critical: float) -> Any:
        """The rate this many standard errors up, or down if negative. `critical` gives an end."""
        rises, z = np.greater(distance, 0), np.abs(distance)
        falling = np.where(rises, self.misses.seen, self.hits.seen)
        growing = np.where(rises, self.hits.unseen, self.misses.unseen)
        k = np.where(rises, self.misses.total, self.hits.total) / falling
        size = k + np.where(rises, self.hits.total, self.misses.total) / growing
        k = np.maximum(k - CORRECTION * z / critical * (1 - k / size), 0)
        # Wilson's lower end for k of size, and 1 minus it, each times size + z². Neither form
        # subtracts, so a tiny share keeps its digits.
        reach = z * z / 2 + z * np.sqrt(k * (size - k) / size + z * z / 4)
        fallen = np.where(k > 0, falling * k * k * (1 + z * z / size) / (k + reach), 0)
        grown = growing * (size - k + reach)
        return np.where(rises, grown, fallen) / (grown + fallen)


@dataclass(frozen=True)
class Table:
    """One confusion table or many, with what sampling could have done to it.

    The leading axes of the arrays run over tp, fp, fn and tn, as those of `Moments` do.
    """

    cells: Floats
    products: Floats
    cases: Floats
    design: Design
    # How many independent units hold a positive, and how many a negative.
    units: tuple[float, float]

    @classmethod
    def of(cls, counts: Counts, spread: Moments, design: Design) -> "Table":
        """One table, from its cells and how the units spread over them."""
        units = spread.units_in(IS_POSITIVE * 1.0), spread.units_in(~IS_POSITIVE * 1.0)
        return cls(counts.in_order(), spread.products, spread.cases, design, units)

    def repeated(self, times: float) -> "Table":
        """As if the sample were this many times as large, and otherwise alike."""
        cells, products, cases = (each * times for each in (self.cells, self.products, self.cases))
        return Table(
            cells, products, cases, self.design, (self.units[0] * times, self.units[1] * times)
        )

    def moved_to(self, counts: Counts) -> "Table":
        """One table with other counts, whose cells are each made up as they are here."""
        cells = counts.in_order()
        if self.design.simple:
            return replace(self, cells=cells, cases=cells)
        growth = np.divide(cells, self.cells, out=np.zeros(4), where=self.cells > 0)
        products = self.products * np.sqrt(np.outer(growth, growth))
        return replace(self, cells=cells, products=products, cases=self.cases * growth)

    @cached
    def critical(self) -> float:
        """The normal distribution's critical value."""
        return normal_critical(self.design.level)

    def ends(self, formula: str, constants: Mapping[str, float] | None = None) -> tuple[Any, Any]:
        """A figure's interval. Many tables at once are for the rates that a goal can limit."""
        counts, key = Counts(*self.cells), BY_FORMULA.get(formula)
        with np.errstate(all="ignore"):
            if self.design.simple and (parts := rate_parts(formula)):
                return wilson_ends(counts.value(parts[0]), counts.value(parts[1]), self.critical)
            if key in SIDES:
                return self._rate_ends(self._odds(*SIDES[key]))
            if key:
                return self._flagged_ends()
            values = self._boundary.value(formula, constants)
            return np.fmin.reduce(values), np.fmax.reduce(values)

    def _rate_ends(self, odds: Odds) -> tuple[Any, Any]:
        return odds.moved(-self.critical, self.critical), odds.moved(self.critical, self.critical)

    def _sum(self, own: list[int]) -> Any:
        return sum(map(self.cells.__getitem__, own))

    def _cases(self, own: list[int]) -> Any:
        return sum(self.cases[cell] for cell in own)

    def _product(self, one: list[int], other: list[int]) -> Any:
        return sum(self.products[i, j] for i in one for j in other)

    @cached
    def _unit_weights(self) -> list[Any]:
        """For each class, a unit's weight by Kish's rule. An absent class takes the other's."""
        own = [self._product(cells, cells) / self._sum(cells) for cells in CLASSES]
        return [np.where(np.isnan(one), other, one) for one, other in (own, own[::-1])]

    @cached
    def inflation(self) -> list[float]:
        """For each class, the factor on variances that turns the normal into Student's t."""
        bessel = self.design.correction if self.design.units > 1 else 1.0
        return [bessel * (self.design.critical_among(n) / self.critical) ** 2 for n in self.units]

    def _odds(self, hits: list[int], misses: list[int]) -> Odds:
        """A sum X of weights with variance V is as steady as X² / V cases that weigh V / X.

        So var(log odds) = V / X² of one side plus that of the other, less twice their covariance
        where clusters hold both. `kept` is the share of the variance that this leaves.
        """
        if self.design.simple:
            return Odds(Side(self._sum(hits), 1.0, 1.0), Side(self._sum(misses), 1.0, 1.0))
        fewer = np.minimum(self._cases(hits), self._cases(misses))
        trust, kept = fewer / (fewer + 1), 1.0
        if self.design.cluster is not None:
            apart = sum(self._product(side, side) / self._sum(side) ** 2 for side in (hits, misses))
            shared = self._product(hits, misses) / self._sum(hits) / self._sum(misses)
            kept = 1 - 2 * shared / apart
            # Clusters with the very same rate, such as a single one, show no spread to go by.
            kept = np.where(kept > 1e-12, kept, 1) ** trust
        return Odds(self._side(hits, kept), self._side(misses, kept), trust)

    def _side(self, cells: list[int], kept: Any) -> Side:
        own, total, cases = cells[0] % 2, self._sum(cells), self._cases(cells)
        usual, square = self._unit_weights[own], self._product(cells, cells)
        seen = np.where((total > 0) & (square > 0), square / total, usual)
        # The class's weights count as one more case of the side's own.
        unseen = usual * (seen / usual) ** (cases / (cases + 1))
        if self.design.sampled:
            # A sum of uneven weights is skewed: most samples lack their share of the heaviest.
            # Kish's design effect measures that, and its pull fades with the root of the cases.
            uneven = np.fmax(self.units[own] * usual / self._sum(CLASSES[own]), 1)
            unseen = unseen * uneven ** (1 / np.sqrt(cases + 1))
        # Student's t allows for a spread that was estimated too low. But the spread can be no
        # more than if a cluster's rows were all alike and weighed as their class does.
        factor = kept * self.inflation[own]
        most = np.maximum(unseen, usual)
        return Side(total, seen * np.minimum(factor, 1), np.minimum(unseen * factor, most))

    @cached
    def _basis(self) -> list[Odds]:
        return [self._odds(*SIDES[key]) for key in BASIS]

    @cached
    def _correlation(self) -> Floats:
        """Between the three rates, by the slopes of their log odds. Few cases pull it to 0."""
        slopes = np.zeros((3, *self.cells.shape))
        for slope, key in zip(slopes, BASIS, strict=True):
            hits, misses = SIDES[key]
            slope[hits], slope[misses] = 1 / self._sum(hits), -1 / self._sum(misses)
        slopes[~np.isfinite(slopes)] = 0
        covariance = np.einsum("ai...,ij...,bj...->ab...", slopes, self.products, slopes)
        scale = np.sqrt([odds.trust / covariance[at, at] for at, odds in enumerate(self._basis)])
        found = covariance * scale * scale[:, None]
        found = np.where(np.isfinite(found), found, 0).clip(-1, 1)
        found[range(3), range(3)] = 1
        return found

    @cached
    def _boundary(self) -> Counts:
        """The tables at the critical distance from this one, with its total."""
        directions = DIRECTIONS
        if not self.design.simple:
            sizes, axes = np.linalg.eigh(self._correlation)
            directions = (axes * np.sqrt(sizes.clip(0))) @ axes.T @ directions
        recall, fpr, prevalence = (
            # The rate of an absent class could be anything.
            odds.moved(along * self.critical, self.critical)
            if odds.hits.total + odds.misses.total > 0
            else (along + 1) / 2
            for odds, along in zip(self._basis, directions, strict=True)
        )
        positives, negatives = self.cells.sum() * prevalence, self.cells.sum() * (1 - prevalence)
        return Counts.flagging(recall * positives, fpr * negatives, positives, negatives)

    def _flagged_ends(self) -> tuple[Any, Any]:
        """The share flagged is linear in each rate, so their reaches add as errors do (MOVER).

        This needs no boundary, which for every threshold at once would be slow.
        """
        counts = Counts(*self.cells)
        recall, fpr, prevalence = rates = np.nan_to_num([counts.value(key) for key in BASIS])
        slopes = np.array([prevalence, 1 - prevalence, recall - fpr])
        moves = np.nan_to_num(np.array([self._rate_ends(odds) for odds in self._basis]))
        moves = (moves - rates[:, None]) * slopes[:, None]
        value, found = counts.value("flagged_rate"), []
        for sign in (-1, 1):
            reach = (sign * moves).max(axis=1).clip(0) * np.sign(slopes)
            square = np.einsum("a...,ab...,b...->...", reach, self._correlation, reach)
            found.append(np.clip(value + sign * np.sqrt(np.abs(square)), 0, 1))
        return found[0], found[1]
