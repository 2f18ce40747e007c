"""Two models on the same rows: the differences of their figures, and McNemar's test."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.document import Changes, Difference
from reportgen.metrics.catalogue import Metric
from reportgen.stats.arrays import Flags, Floats
from reportgen.stats.counts import IS_POSITIVE, Counts, cell_codes
from reportgen.stats.design import Design, Moments, Spread, Statistic
from reportgen.stats.intervals.influence import reach
from reportgen.stats.intervals.student import student_critical, student_p
from reportgen.stats.intervals.tango import PairedTable

# A row's joint cell is twice its cell under the model, plus 1 if the baseline does not flag it.
MODEL_CELL = np.repeat(np.arange(4), 2)
BASELINE_CELL = np.array([0, 2, 1, 3, 0, 2, 1, 3])
NEWLY_CAUGHT, ALARMS_ADDED, NEWLY_MISSED, ALARMS_REMOVED = DISCORDANT = [1, 3, 4, 6]
# For each of tp, fp, fn and tn, and for each of the two models, the joint cells that add up to it.
MARGINS = np.array([MODEL_CELL, BASELINE_CELL]) == np.arange(4)[:, None, None]

# A variance this small is what rounding leaves of none.
DUST = 1e-24
# Classes that a sample fails to separate may still lie this far apart.
LEAST_SEPARATION = 0.25


class PairedDecisions:
    """Two models' flags on rows of two classes."""

    def __init__(self, label: Flags, model: Flags, baseline: Flags, design: Design) -> None:
        codes = cell_codes(label, model) * np.uint8(2) + (~baseline).view(np.uint8)
        self.design, self.cells = design, design.sums(codes, 8)
        cells = self.cells
        self.moments = Moments.of_cases(cells, cells) if design.simple else design.moments(codes, 8)

    def differences(
        self, metrics: Iterable[Metric], constants: Mapping[str, float]
    ) -> dict[str, Difference]:
        """The model's figure minus the baseline's, for each metric at the threshold."""
        positive = IS_POSITIVE[MODEL_CELL]
        classes, discordant = np.array([positive, ~positive]), MODEL_CELL != BASELINE_CELL
        table = PairedTable(self.cells, self.moments, self.design, classes, discordant)

        def change(metric: Metric, cells: Any) -> Any:
            new, old = Counts(*(MARGINS @ cells)).value(metric.formula, constants)
            # A total is taken over as many rows as there are, whatever their cells.
            return (new - old) * (self.design.mass / cells.sum(0) if metric.style == "count" else 1)

        return {m.key: table.difference(partial(change, m), m.undefined) for m in metrics}

    def changes(self) -> Changes:
        """The weight that the two decide differently, by kind, with McNemar's test."""
        gain = np.zeros(8)
        gain[[NEWLY_CAUGHT, ALARMS_REMOVED]], gain[[NEWLY_MISSED, ALARMS_ADDED]] = 1, -1
        caught, added, missed, removed = self.cells[DISCORDANT].tolist()
        totals = _right_and_wrong(gain, self.cells, self.moments, self.design)
        return Changes(*totals, caught, missed, added, removed)


class PairedHits:
    """The rows that each of two models gets right, with any number of classes.

    `heaviest` marks the class whose units weigh most, as a downsampled one's do. It has cells of
    its own, since changes among the other rows say nothing of those that it may lack.
    """

    # For the others and then for that class: both wrong, newly right, newly wrong, both right.
    GAIN = np.tile([0, 1, -1, 0], 2)

    def __init__(self, model: Flags, baseline: Flags, heaviest: Flags, design: Design) -> None:
        codes = model + np.uint8(2) * baseline + np.uint8(4) * (heaviest & design.sampled)
        self.design, self.cells = design, design.sums(codes, 8)
        self.moments = design.moments(codes, 8)

    def difference(self) -> Difference:
        """The change in the share of rows that are right."""
        classes = np.repeat(np.eye(2, dtype=bool), 4, axis=1)
        table = PairedTable(self.cells, self.moments, self.design, classes, self.GAIN != 0)
        return table.difference(lambda cells: self.GAIN @ cells / cells.sum(0), "")

    def changes(self) -> Changes:
        """The weight that is newly right and newly wrong, with McNemar's test."""
        return Changes(*_right_and_wrong(self.GAIN, self.cells, self.moments, self.design))


def _right_and_wrong(
    gain: Any, cells: Floats, moments: Moments, design: Design
) -> tuple[float, float, float]:
    """The weight that is newly right, where `gain` is 1, and newly wrong, with McNemar's p."""
    right, wrong = float(cells[gain > 0].sum()), float(cells[gain < 0].sum())
    return right, wrong, mcnemar(right, wrong, float(gain @ moments.products @ gain), design)


def mcnemar(right: float, wrong: float, spread: float, design: Design) -> float:
    """The exact test for simple samples, and otherwise its form with unit totals.

    `spread` sums, over independent units, the square of newly right minus newly wrong.
    """
    if right == wrong:
        return 1.0
    if not design.simple:
        # Rounding can leave right and wrong apart where each cluster has as much of both.
        return design.p_value((right - wrong) / math.sqrt(spread)) if spread > 0 else 1.0
    from scipy.special import betainc

    # Of `right + wrong` fair coins, at most k fall one way with probability I½(n - k, k + 1).
    return min(1.0, 2 * float(betainc(max(right, wrong), min(right, wrong) + 1, 0.5)))


def statistic_difference(
    new: Statistic | None,
    old: Statistic | None,
    metric: Metric,
    design: Design,
    auc_label: Flags | None = None,
    separation: float = 1.0,
) -> Difference:
    """`new` minus `old`. With `auc_label` the two are AUCs, and p and `se` are DeLong's.

    `separation`, from 0 to 1, is how far apart the classes score, and so how much a model loses on
    a unit that it scores as the wrong class.
    """
    if new is None or old is None:
        return Difference(None, None, None, metric.undefined, p=None)

    def influence(rows: slice) -> Any:
        return new.influence(rows) - old.influence(rows)

    by_row = influence if auc_label is None else design.held(influence)
    change, spread = new.value - old.value, design.spread(by_row)
    tested, error = spread, None
    if auc_label is not None:
        spread = replace(spread, variance=design.auc_variance(by_row, auc_label))
        tested = Spread(spread.variance, degrees=math.inf if design.simple else spread.degrees)
        error = math.sqrt(spread.variance)
    if not math.isfinite(spread.variance):
        return Difference(change, None, None, p=None)
    # The sample may lack units that one model gets right and the other wrong. They are whole
    # clusters only as far as the changes that it does show go by cluster.
    kept = max(separation, LEAST_SEPARATION) * (spread.likeness if spread.variance > DUST else 1)
    unseen = kept * (new.unseen[0] + old.unseen[1]), kept * (new.unseen[1] + old.unseen[0])
    if max(unseen) < math.sqrt(DUST) and spread.variance < DUST:
        # Scores of one half lose as much whatever the label, so they can't say what is at stake.
        unseen = (kept / (1 + design.effective_size / design.unseen_units),) * 2
    down, up, p = _reaches(change, spread, tested, unseen, design)
    widest = metric.bounds[1] - metric.bounds[0]
    return Difference(change, max(change - down, -widest), min(change + up, widest), se=error, p=p)


def _reaches(
    change: float, spread: Spread, tested: Spread, unseen: tuple[float, float], design: Design
) -> tuple[float, float, float]:
    """How far a difference's interval reaches down and up, and the p that `tested` gives."""

    def score_reach(spread: Spread, side: int) -> float:
        critical = student_critical(design.normal, spread.degrees)
        return reach(spread.variance, max(0.0, side * spread.skew), critical)

    reaches = {side: max(score_reach(spread, side), unseen[side > 0]) for side in (-1, 1)}
    size, to_zero = abs(change), -1 if change > 0 else 1
    if spread.variance < DUST:
        # With no spread to be seen, only unseen units could account for the change.
        errors = design.normal * math.sqrt(size / max(reaches[to_zero], DUST))
        return reaches[-1], reaches[1], student_p(errors, math.inf)
    at_zero = tested.variance + max(0.0, to_zero * tested.skew) * size
    if (own := score_reach(tested, to_zero)) < size:
        # The test has ruled out 0. So the allowances that it does not make may take the end
        # halfway there, and no further.
        reaches[to_zero] = min(reaches[to_zero], max(own, size / 2))
    return reaches[-1], reaches[1], student_p(size / math.sqrt(at_zero), tested.degrees)
