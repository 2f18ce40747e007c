"""The tables of many classes."""

import math
from typing import NamedTuple

import numpy as np

from reportgen.document import Result
from reportgen.findings.words import POOLED
from reportgen.render.page.readings import Reading
from reportgen.render.theme import SHADES
from reportgen.render.view import View
from reportgen.stats.arrays import Floats

MOST_SHOWN = 12
# This many confused pairs are named in words, and so always have their cells.
PAIRS_NAMED = 3


def classes(view: View, start: int = 0, stop: int | None = None) -> list[Reading]:
    """Every class; where they are too many to show at once, the worst first."""
    result, rows = view.result, []
    assert result.classes and result.per_class
    for at in view.once(_in_order)[start:stop]:
        own, texts = result.per_class[at], {"name": result.classes[at]}
        metrics = (result.one_vs_rest[at].metrics if result.one_vs_rest else {}) | own.metrics
        rows.append(Reading(f"class:{at}", view, own.counts, metrics, texts=texts))
    return rows


def _in_order(view: View) -> list[int]:
    per_class = view.result.per_class or []

    def merit(at: int) -> tuple[bool, float, float]:
        size = per_class[at].counts.tp + per_class[at].counts.fn
        return not size, per_class[at].metrics["f1"].value or 0, -size

    return sorted(range(len(per_class)), key=merit if len(per_class) > MOST_SHOWN else None)


class Confusion(NamedTuple):
    """A class that is taken for another. `share` is of the actual class."""

    actual: str
    predicted: str
    size: float
    share: float


def most_confused(view: View) -> list[Confusion]:
    """The largest cells off the diagonal."""
    return view.once(_most_confused)


def _most_confused(view: View) -> list[Confusion]:
    names, table = view.evaluation.classes, view.once(_table)
    actual, predicted = np.nonzero(table)
    sizes = np.where(actual == predicted, 0, table[actual, predicted])
    largest = [at for at in np.argsort(-sizes, kind="stable")[:PAIRS_NAMED] if sizes[at]]
    return [
        Confusion(names[a], names[p], float(table[a, p]), float(table[a, p] / table[a].sum()))
        for a, p in zip(actual[largest], predicted[largest], strict=True)
    ]


def _table(view: View) -> Floats:
    return np.array(view.result.confusion, float)


class Matrix(NamedTuple):
    """With `pooled`, the last row and column stand for that many classes."""

    names: list[str]
    cells: list[list[float]]
    pooled: int = 0
    right_in_pool: float = 0

    def shades(self) -> list[list[str]]:
        """Each cell's CSS class. Right and wrong are each shaded against their own largest cell,
        by the root of the size so that small ones show. The pool would dwarf all, and is plain."""
        cells, named = np.array(self.cells), len(self.names) - bool(self.pooled)
        is_right = np.eye(len(cells), dtype=bool)
        kinds = [["none" if not size else "pooled" for size in row] for row in self.cells]
        for kind, own in (("right", is_right), ("wrong", ~is_right)):
            sizes = (cells * own)[:named, :named]
            for row, column in zip(*np.nonzero(sizes), strict=True):
                level = math.ceil(math.sqrt(sizes[row, column] / sizes.max()) * SHADES)
                kinds[row][column] = f"{kind} shade-{level}"
        return kinds


def confusion_shown(view: View) -> Matrix:
    """With too many classes: those of the most confused pairs, then those of the lowest F1."""
    result: Result = view.result
    assert result.classes and result.confusion
    if len(result.classes) <= MOST_SHOWN:
        return Matrix(result.classes, result.confusion)
    paired = [result.classes.index(name) for pair in most_confused(view) for name in pair[:2]]
    kept = sorted(list(dict.fromkeys([*paired, *view.once(_in_order)]))[: MOST_SHOWN - 1])
    place = np.full(len(result.classes), len(kept))
    place[kept] = np.arange(len(kept))
    table, size = view.once(_table), len(kept) + 1
    cells = np.bincount((place[:, None] * size + place).ravel(), table.ravel(), size**2)
    shown: list[list[float]] = cells.astype(float).reshape(size, size).tolist()
    in_pool = place == len(kept)
    names = [*(result.classes[at] for at in kept), POOLED]
    right = float(np.diag(table)[in_pool].sum())
    return Matrix(names, shown, int(in_pool.sum()), right)
