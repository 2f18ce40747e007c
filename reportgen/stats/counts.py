"""The four cells of a confusion table, for one threshold or for many."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.document import Cells
from reportgen.metrics.formula import calculate

# Which of tp, fp, fn and tn hold actual positives.
IS_POSITIVE = np.array([True, False, True, False])


@dataclass(frozen=True)
class Counts:
    """Four float64 arrays of one shape."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @classmethod
    def flagging(cls, tp: Any, fp: Any, positives: float, negatives: float) -> "Counts":
        """From the weight flagged in each class, and the classes' totals."""
        tp, fp = np.asarray(tp, float), np.asarray(fp, float)
        return cls(tp, fp, positives - tp, negatives - fp)

    @classmethod
    def of(cls, cells: Cells) -> "Counts":
        """The table of stored cells."""
        return cls(cells.tp, cells.fp, cells.fn, cells.tn)

    def __getitem__(self, index: Any) -> "Counts":
        return Counts(self.tp[index], self.fp[index], self.fn[index], self.tn[index])

    def value(self, formula: str, constants: Mapping[str, Any] | None = None) -> Any:
        """A formula, or a metric's key, worked out on each table. NaN where it is undefined."""
        return calculate(formula, {**vars(self), **(constants or {})})

    def in_order(self) -> Any:
        """One array whose first axis runs over tp, fp, fn and tn."""
        return np.array([self.tp, self.fp, self.fn, self.tn], float)

    def cells(self) -> Cells:
        """A single table, as it is stored."""
        return Cells(float(self.tp), float(self.fp), float(self.fn), float(self.tn))


def gains(payoff: Cells | None) -> dict[str, float]:
    """The constants of the payoff's formula."""
    if payoff is None:
        return {}
    return {f"gain_{cell}": gain for cell, gain in vars(Counts.of(payoff)).items()}


def cell_codes(label: Any, flagged: Any) -> Any:
    """Each row's cell, numbered in the order tp, fp, fn, tn."""
    return (~flagged).view(np.uint8) * np.uint8(2) + (~label).view(np.uint8)


def larger_class_rule(cells: Cells) -> Counts:
    """The table of always predicting the larger class."""
    positives, negatives = cells.tp + cells.fn, cells.fp + cells.tn
    flags_all = positives > negatives
    return Counts.flagging(positives * flags_all, negatives * flags_all, positives, negatives)
