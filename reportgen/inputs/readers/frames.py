"""Python's tables and arrays as a Reader."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, SettingsError
from reportgen.inputs.readers.reader import ListedReader, Reader
from reportgen.inputs.table.names import folded

NAME = "the data"
# The options that take a column's name or its values.
COLUMN_OPTIONS = ("label", "predicted", "weight", "count", "cluster", "split", "amount")


def is_values(argument: Any) -> bool:
    return argument is not None and not isinstance(argument, str)


def as_column(role: str, values: Any) -> Any:
    """A matrix becomes one column of vectors."""
    if isinstance(values, list | tuple | range):
        return list(values)
    is_column = hasattr(values, "__arrow_c_array__") or hasattr(values, "dtype")
    if is_column and type(values).__module__.startswith(("pandas", "polars", "pyarrow")):
        return values
    if isinstance(values, pa.ChunkedArray) or np.ma.isMaskedArray(values):
        return values
    array = np.asarray(values)
    if array.ndim == 1 or array.shape[1:] == (1,):
        return array.reshape(-1)
    if array.ndim != 2 or array.dtype.kind not in "fiu":
        raise InputError(
            f"{role} has the shape {array.shape}. Give one value, or one vector, a row."
        )
    return pa.FixedSizeListArray.from_arrays(pa.array(array.reshape(-1)), array.shape[1])


class Frame:
    """Gathers a table and loose arrays into named columns, which are converted only if read."""

    def __init__(self, data: Any) -> None:
        self._names: list[str] = []
        self._getters: list[Callable[[], Any]] = []
        self._length: tuple[str, int] | None = None
        self._index: tuple[str, Any] | None = None
        self._vector_classes: dict[str, list[str]] = {}
        if isinstance(data, Mapping):
            for name, values in data.items():
                self._add(str(name), values, exact_name=True)
        elif hasattr(data, "iloc") and hasattr(data, "columns"):
            self._check_aligned("data", data)
            self._names = [str(name) for name in data.columns]
            self._getters = [lambda at=at: data.iloc[:, at] for at in range(data.shape[1])]  # type: ignore[misc]
        elif data is not None:
            self._add_table(data)

    def _add_table(self, data: Any) -> None:
        if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
            keys = list(dict.fromkeys(key for row in data for key in row))
            self._names = [str(key) for key in keys]
            self._getters = [lambda key=key: [row.get(key) for row in data] for key in keys]  # type: ignore[misc]
        elif hasattr(data, "__arrow_c_stream__"):
            data = data if hasattr(data, "get_column") else pa.table(data)
            self._names = list(getattr(data, "column_names", None) or data.columns)
            self._getters = [lambda name=name: data[name] for name in self._names]  # type: ignore[misc]
        else:
            raise InputError(
                f"data is a {type(data).__name__}. Give a path, a DataFrame or a dict of columns."
            )
        self._check_aligned("data", data)

    def add_arrays(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options, with each array replaced by the name of its column here."""
        named = dict(options)
        for option in COLUMN_OPTIONS:
            if is_values(values := options.get(option)):
                named[option] = self._add(option, values)
        if is_values(scores := options.get("score")):
            named["score"] = self._several("score", scores, lambda name, column: f"{name}={column}")
        if is_values(by := options.get("by")):
            named["by"] = self._several("segment", by, lambda _, column: column)
        return named

    def _several(self, role: str, argument: Any, spell: Callable[[str, str], str]) -> list[str]:
        if role == "segment" and hasattr(argument, "columns"):
            argument = {name: argument[name] for name in argument.columns}
        if isinstance(argument, Mapping):
            if role == "score" and any("=" in str(name) for name in argument):
                return [self._add(str(name), v, exact_name=True) for name, v in argument.items()]
            return [
                spell(str(name), self._add(str(name), v, exact_name=True) if is_values(v) else v)
                for name, v in argument.items()
            ]
        if isinstance(argument, list | tuple) and len(argument) <= 50:
            known = {folded(name) for name in self._names}
            texts = all(isinstance(each, str) for each in argument)
            if texts and (
                role == "score" or len(argument) != self._size or folded(argument[0]) in known
            ):
                return list(argument)
            if role == "segment" and any(np.ndim(each) for each in argument):
                return [self._add(role, each) if is_values(each) else each for each in argument]
        return [self._add(role, argument)]

    @property
    def _size(self) -> int:
        return self._length[1] if self._length else -1

    def _add(self, role: str, values: Any, exact_name: bool = False) -> str:
        is_scalar = not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0
        if is_scalar or isinstance(values, set | Mapping):
            raise SettingsError(f"{role}: give a column's name, or a value for each row.")
        if hasattr(values, "toarray"):
            values = values.toarray()
        if not hasattr(values, "__len__"):
            values = list(values)
        self._check_aligned(role, values)
        own = getattr(values, "name", None)
        name = stem = own if isinstance(own, str) and own.strip() and not exact_name else role
        for number in range(2, len(self._names) + 3):
            if folded(name) in map(folded, self._names):
                name = f"{stem} {number}"
        cells = as_column(role, values)
        if (columns := list(getattr(values, "columns", ()))) != list(range(len(columns))):
            self._vector_classes[name] = [str(each) for each in columns]
        self._names.append(name)
        self._getters.append(lambda: cells)
        return name

    def _check_aligned(self, role: str, values: Any) -> None:
        self._length = self._length or (role, len(values))
        if len(values) != self._length[1]:
            raise InputError(
                f"{role} has {len(values):,} rows, but {self._length[0]} has {self._length[1]:,}."
            )
        if hasattr(values, "iloc"):
            self._index = self._index or (role, values.index)
            if not values.index.equals(self._index[1]):
                raise InputError(
                    f"The indexes of {self._index[0]} and {role} disagree, so their rows may not"
                    " belong together. Align them with .loc or .reindex or, to pair them by"
                    " position, pass .to_numpy()."
                )

    def reader(self) -> Reader:
        if self._size <= 0:
            raise InputError(
                f"{NAME} has no rows."
                if self._names
                else "Give the labels and scores themselves, or their columns' names and data=."
            )
        reader = ListedReader(
            NAME, self._names, lambda at: self._getters[at](), lambda row: f"{NAME}, position {row}"
        )
        reader.vector_classes = self._vector_classes
        return reader
