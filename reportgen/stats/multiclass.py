"""Statistics of more than two classes, built on the two-class core."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.stats.arrays import Flags, Floats, Ints, dot
from reportgen.stats.calibration.probabilities import clipped
from reportgen.stats.counts import Counts
from reportgen.stats.curves.curve import Curve
from reportgen.stats.design import Design, Statistic, farthest

TOP = (2, 3, 5)
AUC_MEANS = ("roc_auc_ovr", "roc_auc_ovo")


def class_counts(right: Any, actual: Any, predicted: Any) -> Counts:
    """Each class against the rest, from the confusion table's diagonal and margins."""
    total = actual.sum(axis=-1, keepdims=True)
    others = total - actual - predicted + right
    others = np.where(others > total * 1e-14, others, 0)  # sums of weights leave dust
    return Counts(right, predicted - right, actual - right, others)


class OfTable(NamedTuple):
    """A figure as a function of sums over the classes.

    A class's `terms` follow from its own hits, actual weight and predicted weight.
    """

    terms: Callable[[Any, Any, Any], list[Any]]
    of_sums: Callable[..., Any]


def _mean(key: str, over: str, by_size: bool = False) -> OfTable:
    """A metric's mean over the classes for which `over` is not 0. Undefined values count as 0."""

    def terms(right: Any, actual: Any, predicted: Any) -> list[Any]:
        counts = Counts(right, predicted - right, actual - right, None)
        weight = counts.value(over) if by_size else counts.value(over).real > 0
        values = np.where(weight.real > 0, np.nan_to_num(counts.value(key)), 0)
        if key == "precision":
            values = np.where(predicted.real > 0, values, 0)
        return [values * weight, weight]

    return OfTable(terms, np.divide)


def _agreement(right: Any, actual: Any, predicted: Any) -> list[Any]:
    return [right, actual, actual * predicted]


def _correlation(right: Any, actual: Any, predicted: Any) -> list[Any]:
    spread = actual**2, predicted**2, actual.real > 0, predicted.real > 0
    return [*_agreement(right, actual, predicted), *spread]


def _mcc(right: Any, total: Any, by_chance: Any, *spread: Any) -> Any:
    squares, classes = spread[:2], np.min(np.real(spread[2:]), axis=0)
    found = (right * total - by_chance) / np.sqrt((total**2 - squares[0]) * (total**2 - squares[1]))
    return np.where(classes < 2, np.nan, found)


def _kappa(right: Any, total: Any, by_chance: Any) -> Any:
    return (right * total - by_chance) / (total**2 - by_chance)


OF_THE_TABLE = {
    "balanced_accuracy": _mean("recall", "positives"),
    "f1_macro": _mean("f1", "positives + flagged"),
    "f1_weighted": _mean("f1", "positives", by_size=True),
    "precision_macro": _mean("precision", "positives + flagged"),
    "mcc": OfTable(_correlation, _mcc),
    "kappa": OfTable(_agreement, _kappa),
}


def table_statistics(
    confusion: Floats, label: Ints, predicted: Ints, design: Design, unit_weights: Floats
) -> dict[str, Statistic | None]:
    """The figures of the confusion table. `unit_weights` is `Design.unit_weights` of the truth."""
    margins = np.stack([np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)])
    right = label == predicted
    step = 1e-20 * design.mass

    def statistic(figure: OfTable) -> Statistic | None:
        sums = np.sum(figure.terms(*margins), axis=-1)
        if not np.isfinite(value := float(figure.of_sums(*sums))):
            return None
        # A complex step in a class's margin moves only its own terms, and gives exact derivatives.
        nudged = np.array(figure.terms(*(margins[:, None] + 1j * step * np.eye(3)[..., None])))
        slopes = figure.of_sums(*(sums[:, None, None] + 1j * nudged.imag)).imag / step
        by_right, by_actual, by_predicted = slopes

        def influence(rows: slice) -> Any:
            own = label[rows]
            return by_right[own] * right[rows] + by_actual[own] + by_predicted[predicted[rows]]

        cells = _telling_cells(slopes, margins, unit_weights)
        moved = np.repeat(margins[:, None], len(cells), axis=1)
        for at, (actual, guess) in enumerate(cells):
            added = design.unseen_units * unit_weights[actual]
            moved[range(3), at, (actual, actual, guess)] += added * (actual == guess), added, added
        moves = np.nan_to_num(figure.of_sums(*np.sum(figure.terms(*moved), axis=-1)) - value)
        # These moves level off, so half a cluster does about as much as a whole one.
        spread = replace(design.spread(influence), likeness=1.0)
        return Statistic(value, spread, influence, farthest(moves))

    with np.errstate(all="ignore"):
        return {key: statistic(figure) for key, figure in OF_THE_TABLE.items()}


def _telling_cells(slopes: Floats, margins: Floats, weights: Floats) -> list[tuple[int, int]]:
    """The (actual, predicted) cells in which one more unit would move a figure furthest."""
    by_right, by_actual, by_predicted = slopes
    present = np.flatnonzero(weights)
    # Each class's costliest mistake is the costliest guess, or the next if that one is right.
    worst, next_worst = np.argsort(by_predicted)[:2]
    guesses = np.where(present == worst, next_worst, worst)
    loser = ((by_actual[present] + by_predicted[guesses]) * weights[present]).argmin()
    gainer = present[((by_right + by_actual + by_predicted) * weights)[present].argmax()]
    # The precision of a class that is never predicted has no slope, but can leap.
    shunned = present[margins[2, present].argmin()]
    return [(present[loser], guesses[loser]), (gainer, gainer), (shunned, shunned)]


def rate(hits: Flags, design: Design, unit_weights: Floats) -> Statistic:
    """The share of rows that are hits. The sample may lack hits or misses of its heaviest class."""
    return design.mean(hits.__getitem__, [(outcome, unit_weights.max()) for outcome in (0, 1)])


def top_hits(label: Ints, scores: Floats, of_actual: Floats) -> dict[str, Flags]:
    """For each top-k accuracy, the rows that count as right. `of_actual` is their class's score."""
    size = scores.shape[1]
    outranked_by = np.zeros(len(label), np.int32)
    for other in range(size):
        column = scores[:, other]
        outranked_by += (column > of_actual) | ((column == of_actual) & (other < label))
    return {f"top{k}_accuracy": outranked_by < k for k in TOP if k < size}


def log_loss(scores: Floats, of_actual: Floats, design: Design, unit_weights: Floats) -> Statistic:
    """From every class's probability, and that of each row's actual class."""
    own, size = -np.log(clipped(of_actual.astype(float))), scores.shape[1]

    def of_wrong_classes(rows: slice) -> Any:
        losses = (-np.log(clipped(scores[rows, at].astype(float))) for at in range(size))
        return (sum(losses) - own[rows]) / (size - 1)

    # The unit that a sample may lack scores its own class as the others score a wrong one.
    mistaken = design.total(of_wrong_classes) / design.mass
    return design.mean(own.__getitem__, [(mistaken, unit_weights.max())])


class AucMeans:
    """Gathers the one-against-rest and one-against-one AUC, a class's curve at a time."""

    def __init__(self, label: Ints, sizes: Floats, design: Design) -> None:
        self.label, self.design = label, design
        self.present = np.count_nonzero(sizes)
        self.per_weight = np.divide(1, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
        # Hand and Till's mean is the AUC with the other classes reweighted to equal size.
        self.balanced = design.weighted(self.per_weight[label])
        self.totals = np.zeros(2)
        self.unseen = np.zeros(2)
        self.influences = np.zeros((2, design.size))

    def add(self, curve: Curve, auc: Statistic | None) -> None:
        """Take in one class's curve against the rest.

        Hand and Till's mean is that of A(i, j) over ordered pairs: the chance that class i's score
        puts a row of i above a row of j. With every class reweighted to 1, the mean over j is one
        AUC, whose negatives are the others at 1 / (K - 1) each. A row's placement is the share of
        the opposite side that it is in order with, ties counting half. Each class is normalised by
        its own weight, so a row's influence is its placement less its own class's mean, over that
        weight, and for the other classes over K - 1 too.
        """
        if auc is None:
            return
        self.totals[0] += auc.value
        self.unseen = np.maximum(self.unseen, auc.unseen)
        self.influences[0] += auc.influence(slice(None))

        steps = curve.row_steps.astype(np.intp)
        shares = np.bincount(steps, self.balanced, 2 * curve.steps).reshape(2, -1)
        shares[1] /= self.present - 1
        above = np.cumsum(shares, axis=1) - shares / 2
        self.totals[1] += dot(shares[1], above[0])
        placements = np.concatenate([1 - above[1], above[0] / (self.present - 1)])
        self.influences[1] += placements.take(steps)

    def statistics(self) -> dict[str, Statistic | None]:
        """The two means, over the classes that have rows."""
        if self.present < 2:
            return dict.fromkeys(AUC_MEANS)
        found: dict[str, Statistic | None] = {}
        down, up = (self.unseen / self.present).tolist()
        # The mean of a class's summed placements is the sum of its means.
        against_rest, placed = self.influences
        means = np.bincount(self.label, placed * self.balanced, len(self.per_weight))
        influences = against_rest, (placed - means[self.label]) * self.per_weight[self.label]
        for key, total, by_row in zip(AUC_MEANS, self.totals, influences, strict=True):
            influence = (by_row / self.present).__getitem__
            value = min(1.0, float(total / self.present))
            found[key] = Statistic(value, self.design.spread(influence), influence, (down, up))
        return found
