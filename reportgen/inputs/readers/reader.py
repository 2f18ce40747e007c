"""What every kind of table offers: named columns, read on request."""

import contextlib
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reportgen import limits
from reportgen.errors import InputError, SettingsError, option
from reportgen.inputs.readers.typed import plain_cells

SAMPLE_ROWS = 200


def refuse_names(name: str, given: Sequence[str]) -> None:
    """For a kind of table that always has names of its own."""
    if given:
        raise SettingsError(f"{name}: it names its own columns, so leave out {option('columns')}.")


class Reader(ABC):
    """A table's names, and its columns as Arrow arrays. `name` is how messages call it."""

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
    """Columns that are already in memory. `cells` gives the list or array at a position."""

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
        return {at: plain_cells(self._to_arrow(self._cells(at), None)) for at in positions}

    def sample(self, positions: Collection[int]) -> dict[int, Any]:
        found = {}
        for at in (at for at in positions if self.columns[at] not in self._unread):
            # No column that the report does not need may stop it.
            with contextlib.suppress(pa.ArrowException):
                found[at] = plain_cells(self._to_arrow(self._cells(at), SAMPLE_ROWS))
        return found

    def _to_arrow(self, cells: Any, rows: int | None) -> Any:
        return to_arrow(cells[:rows])

    def place(self, row: int) -> str:
        return self._place(row) if self._place else super().place(row)


def to_arrow(cells: Any) -> Any:
    """A list or an array as an Arrow chunked array, even if its values differ in type."""
    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        # For floats, NaN already means missing, and looking for it would cost a pass.
        is_float = getattr(getattr(cells, "dtype", None), "kind", "") == "f"
        try:
            cells = pa.array(cells, from_pandas=not is_float)
        except (pa.ArrowException, OverflowError, TypeError):
            cells = _mixed(list(cells))
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def array_column(where: str, array: NDArray[Any]) -> Any:
    """A NumPy array as one column. A matrix becomes a column of vectors."""
    if array.ndim == 1 or array.shape[1:] == (1,):
        return array.reshape(-1)
    if array.ndim != 2 or not array.shape[1]:
        raise InputError(
            f"{where} has the shape {array.shape}. Give one value, or one vector, a row."
        )
    # Arrow packs flags into bits, which would only have to be unpacked again.
    flat = array.reshape(-1).view(np.uint8) if array.dtype == bool else array.reshape(-1)
    return pa.FixedSizeListArray.from_arrays(to_arrow(flat).chunk(0), array.shape[1])


def record_columns(records: Sequence[Any]) -> tuple[list[str], Callable[[int], list[Any]]]:
    """The keys of some mappings in order of appearance, and how to get the values at a position."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    return list(map(str, keys)), lambda at: [record.get(keys[at]) for record in records]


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
        keys, values_at = record_columns(own)
        fields = [to_arrow(values_at(at)).combine_chunks() for at in range(len(keys))]
        return pa.StructArray.from_arrays(fields, keys, mask=missing)
    return pa.array([_cell_text(cell) for cell in cells], pa.string())


def _cell_text(cell: Any) -> str | None:
    import pandas as pd  # slow to load: see table/column.py

    if isinstance(cell, Mapping | list):
        return str(cell)
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    return repr(float(cell)) if isinstance(cell, float) else str(cell)
