"""What every kind of table offers: named columns, read on request."""

import contextlib
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError, SettingsError
from reportgen.inputs.readers.typed import plain_cells

# Says how surely a cell's text names a column that is needed: 2, 1 or 0.
NameRater = Callable[[str], int]
SAMPLE_ROWS = 200


def refuse_names(name: str, given: Sequence[str]) -> None:
    """For a kind of table that always has names of its own."""
    if given:
        raise SettingsError(f"{name}: it names its own columns, so leave out --columns.")


class Reader(ABC):
    # Whether people edit this kind of file, and so leave empty rows and totals in it.
    editable = False
    # "point" or "comma", where the file shows which mark it uses; "unsure" where it must.
    decimal: str | None = None

    def __init__(self, name: str, columns: Sequence[str]) -> None:
        if len(columns) > limits.COLUMNS:
            raise InputError(
                f"{name}: it has {len(columns):,} columns, and the limit is {limits.COLUMNS:,}."
                " Save only the columns that the report needs."
            )
        self.name, self.columns = name, list(columns)
        # For a column of vectors that names its own classes, those in order.
        self.vector_classes: dict[str, list[str]] = {}

    @abstractmethod
    def read(self, positions: Collection[int], numeric: Collection[int]) -> dict[int, Any]:
        """Arrow chunked arrays. Those in `numeric` are expected, not promised, to be numbers."""

    @abstractmethod
    def sample(self, positions: Collection[int]) -> dict[int, Any]:
        """The first rows, to see cheaply what columns hold. Any that can't be read is left out."""

    def place(self, row: int) -> str:
        """Where a row is, as its user would look for it."""
        return f"{self.name}, row {row + 1:,}"


class ListedReader(Reader):
    """Columns that are already in memory, as lists or as arrays of any library."""

    def __init__(
        self,
        name: str,
        columns: Sequence[str],
        cells: Callable[[int], Any],
        place: Callable[[int], str] | None = None,
        editable: bool = False,
        unread: Collection[str] = (),
    ) -> None:
        """`unread` names columns that `sample` must leave alone."""
        super().__init__(name, columns)
        self._cells, self._place, self.editable = cells, place, editable
        self._unread = unread

    def read(self, positions: Collection[int], numeric: Collection[int]) -> dict[int, Any]:
        return {position: plain_cells(to_arrow(self._cells(position))) for position in positions}

    def sample(self, positions: Collection[int]) -> dict[int, Any]:
        found = {}
        for position in (at for at in positions if self.columns[at] not in self._unread):
            cells = self._cells(position)
            # No column that the report does not need may stop it.
            with contextlib.suppress(pa.ArrowException):
                found[position] = plain_cells(to_arrow(getattr(cells, "iloc", cells)[:SAMPLE_ROWS]))
        return found

    def place(self, row: int) -> str:
        return self._place(row) if self._place else super().place(row)


def to_arrow(cells: Any) -> Any:
    if isinstance(cells, pa.ChunkedArray):
        return cells
    if hasattr(cells, "__arrow_c_stream__") and not hasattr(cells, "iloc"):
        return pa.chunked_array(cells)
    if re.match("period|interval|timedelta", str(_value_type(cells))):
        cells = cells.astype(str).where(cells.notna())  # Arrow has no text for these
    try:
        # For floats, NaN already means missing, and looking for it would cost a pass.
        is_float = getattr(getattr(cells, "dtype", None), "kind", "") == "f"
        array = cells if isinstance(cells, pa.Array) else pa.array(cells, from_pandas=not is_float)
    except (pa.ArrowException, OverflowError, TypeError):
        array = _mixed(list(cells))
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _mixed(cells: list[Any]) -> Any:
    """Values of several types become text, and so go the way of a CSV file's cells."""
    # Records and lists keep their shape, so that a field can be named.
    for shape in (Mapping, list):
        fitting = [isinstance(cell, shape) for cell in cells]
        others = (cell for cell, fits in zip(cells, fitting, strict=True) if not fits)
        if not any(fitting) or any(_cell_text(cell) is not None for cell in others):
            continue
        own: list[Any] = [cell if fits else {} for cell, fits in zip(cells, fitting, strict=True)]
        missing = pa.array([not fits for fits in fitting])
        if shape is list:
            offsets = pa.array([0, *itertools.accumulate(map(len, own))], pa.int64())
            values = to_arrow([value for cell in own for value in cell]).combine_chunks()
            return pa.LargeListArray.from_arrays(offsets, values, mask=missing)
        keys = list(dict.fromkeys(key for cell in own for key in cell))
        fields = [to_arrow([cell.get(key) for cell in own]).combine_chunks() for key in keys]
        return pa.StructArray.from_arrays(fields, list(map(str, keys)), mask=missing)
    return pa.array([_cell_text(cell) for cell in cells], pa.string())


def _value_type(cells: Any) -> Any:
    """The pandas type of a column's values, through any categories."""
    if not hasattr(cells, "iloc"):
        return None
    return getattr(cells.dtype, "categories", cells).dtype


def _cell_text(cell: Any) -> str | None:
    import pandas as pd

    if isinstance(cell, Mapping | list):
        return str(cell)
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    return repr(float(cell)) if isinstance(cell, float) else str(cell)
