"""Rows that lack a needed value: an error or, with --drop-missing, a count."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reportgen.errors import option
from reportgen.inputs.table.column import Column
from reportgen.inputs.table.dataset import Dataset
from reportgen.stats.arrays import Flags, Floats

# Squares and products of larger numbers would overflow.
LARGEST = 1e60
# From an array that was read before rows were dropped, or None, to what is left of it.
Narrowing = Callable[[Any], Any]


class MissingValues:
    """Collects the rows that lack a value, so that all can be dropped at once."""

    def __init__(self, data: Dataset, allowed: bool) -> None:
        self._data, self._allowed = data, allowed
        self._found: list[tuple[str, Flags]] = []

    def note(self, column: Column, missing: Flags, what: str) -> None:
        """Record the rows that have no `what`, or stop at the first if none may be dropped."""
        if count := self._data.table.count(missing):
            if not self._allowed:
                others = f", like {count - 1:,} more" if count > 1 else ""
                raise column.error(
                    int(missing.argmax()),
                    f", so the row has no {what}{others}. Mend the data, or leave such rows out"
                    f" with {option('drop_missing', True)}.",
                )
            self._found.append((f"no {what}", missing))

    def note_numbers(self, columns: list[Column], values: Floats, what: str) -> None:
        """As `note`, for NaN and for numbers too large to use. `values` may be a matrix."""
        if not -LARGEST < float(values.min()) <= float(values.max()) < LARGEST:
            wrong = ~(np.abs(values.astype(float)) < LARGEST).reshape(len(values), -1)
            at = min(int(wrong[wrong.any(axis=1).argmax()].argmax()), len(columns) - 1)
            self.note(columns[at], wrong.any(axis=1), f"usable {what}")

    def drop_rows(self) -> Narrowing:
        """Drop the rows. The function returned narrows an array that was read before."""
        kept: Flags | None = None
        for reason, missing in self._found:
            self._data.drop(missing if kept is None else missing[kept], reason)
            kept = ~missing if kept is None else kept & ~missing
        self._found = []
        return lambda values: values if kept is None or values is None else values[kept]
