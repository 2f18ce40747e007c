"""Python's tables and arrays as a Reader."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
from narwhals import dependencies as libraries

from reportgen import limits
from reportgen.errors import InputError, SettingsError, option
from reportgen.inputs.readers.reader import ListedReader, array_column, record_columns, to_arrow
from reportgen.inputs.readers.tensors import as_array, joined
from reportgen.inputs.table.names import COLUMN_OPTIONS, folded

NAME = "the data"


def is_lazy(data: Any) -> bool:
    """Whether this is a table that Polars, DuckDB or Spark has yet to compute."""
    data = nw.to_native(data, pass_through=True)
    is_spark = libraries.is_pyspark_dataframe(data) or libraries.is_pyspark_connect_dataframe(data)
    return is_spark or libraries.is_polars_lazyframe(data) or libraries.is_duckdb_relation(data)


def _is_values(argument: Any) -> bool:
    return argument is not None and not isinstance(argument, str)


def _is_short_list(argument: Any) -> bool:
    """Whether this may list columns, and not the values of one."""
    return isinstance(argument, list | tuple) and len(argument) <= 50


def _as_column(role: str, values: Any) -> Any:
    """Arrays with types or missing values of their own stay so, since NumPy would lose those."""
    if isinstance(values, list | tuple | range):
        return list(values)
    typed: tuple[type, ...] = (pa.Array, pa.ChunkedArray, np.ma.MaskedArray)
    if pd := libraries.get_pandas():
        typed += (pd.Series, pd.Index, pd.api.extensions.ExtensionArray)
    is_typed = isinstance(values, typed) or libraries.is_polars_series(values)
    return values if is_typed else array_column(role, as_array(values))


class _FrameReader(ListedReader):
    def _to_arrow(self, cells: Any, rows: int | None) -> Any:
        if libraries.is_polars_series(cells):
            return pa.chunked_array(cells[:rows])
        if not libraries.is_pandas_like_series(cells):
            return to_arrow(cells[:rows])
        cells = cells.iloc[:rows]
        value_type = getattr(cells.dtype, "categories", cells).dtype
        if re.match("period|interval|timedelta", str(value_type)):
            cells = cells.astype(str).where(cells.notna())  # Arrow has no text for these
        return to_arrow(cells)


class Frame:
    """Gathers a table and loose arrays into named columns, which are converted only if read."""

    def __init__(self, data: Any) -> None:
        self._names: list[str] = []
        self._arrays: dict[int, Any] = {}  # by position, after the table's columns
        self._vector_classes: dict[str, list[str]] = {}
        # The first length and the first pandas index that were met, each with its argument's name.
        self._length: tuple[str | None, int] = None, 0
        self._index: tuple[str, Any] | None = None
        if isinstance(data, Mapping):
            for name, values in {**data, **joined(data, has_classes=False)}.items():
                self._add(str(name), values, exact_name=True)
        elif data is not None:
            self._names, self._table_column = self._table(nw.to_native(data, pass_through=True))

    def _table(self, data: Any) -> tuple[list[str], Callable[[int], Any]]:
        """Columns are taken by position, since names may repeat, which Narwhals' frames refuse."""
        if libraries.is_pandas_like_dataframe(data):
            columns = list(map(str, data.columns)), lambda at: data.iloc[:, at]
        elif libraries.is_polars_dataframe(data):
            columns = data.columns, data.to_series
        elif isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
            columns = record_columns(data)
        elif hasattr(data, "__arrow_c_stream__"):  # Arrow's protocol, which any library may offer
            data = pa.table(data)
            columns = data.column_names, data.column
        else:
            raise InputError(
                f"data is a {type(data).__name__}. Give a path, a DataFrame or a dict of columns."
            )
        self._check_aligned("data", data)
        return columns

    def add_arrays(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options, with each array replaced by the name of its column here."""
        options = self._with_lists_joined(options)
        named = {"label": self._add_labels(options.get("label"))}
        named |= {key: self._name_of(key, options.get(key)) for key in COLUMN_OPTIONS}
        for key, add in (
            ("score", self._add_scores),
            ("by", partial(self._add_several, "segment")),
            ("fold", self._add_folds),
        ):
            if _is_values(options.get(key)):
                named[key] = add(options[key])
        return {**options, **named}

    def _with_lists_joined(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Lists of tensors become arrays. In `by` and `fold` such a list is several columns."""
        scores = options.get("score")
        models = scores if isinstance(scores, Mapping) else {}
        given = {key: options.get(key) for key in ("label", "score", *COLUMN_OPTIONS)}
        given |= {f"score of {name}": values for name, values in models.items()}
        arrays = {
            key: values
            for key, values in given.items()
            if _is_values(values) and not (isinstance(values, Mapping) or self._are_names(values))
        }
        found = joined(
            {"data": range(self._length[1]), **arrays}, options.get("classes") is not None
        )
        if models:
            found["score"] = {name: found.pop(f"score of {name}", v) for name, v in models.items()}
        return {**options, **found}

    def _are_names(self, values: Any) -> bool:
        """Whether this lists columns of the table, and not a text for each row."""
        is_index = libraries.is_pandas_like_index(values)
        if not (self._names and (is_index or isinstance(values, list | tuple))):
            return False
        if not (0 < len(values) <= limits.COLUMNS and all(isinstance(v, str) for v in values)):
            return False
        is_distinct = len(values) == len(set(values))
        if len(values) == self._length[1]:
            return is_distinct and set(map(folded, values)) <= set(map(folded, self._names))
        return is_distinct or self._has(values[0])

    def _add_labels(self, labels: Any) -> Any:
        return list(labels) if self._are_names(labels) else self._name_of("label", labels)

    def _name_of(self, role: str, argument: Any, exact_name: bool = False) -> Any:
        return self._add(role, argument, exact_name) if _is_values(argument) else argument

    def _add_scores(self, scores: Any) -> list[str]:
        if isinstance(scores, Mapping):
            if any("=" in str(name) for name in scores):  # which NAME=COL can't hold
                return [self._add(str(name), each, True) for name, each in scores.items()]
            return [f"{name}={self._name_of(str(name), v, True)}" for name, v in scores.items()]
        if _is_short_list(scores) and all(isinstance(each, str) for each in scores):
            return list(scores)
        return [self._add("score", scores)]

    def _add_folds(self, folds: Any) -> list[str]:
        """Also from the (train, test) pairs that a scikit-learn splitter yields."""
        folds = list(folds) if isinstance(folds, Iterator) else folds
        is_list = isinstance(folds, list) and folds
        if not (
            is_list and all(isinstance(f, tuple) and len(f) == 2 and np.ndim(f[1]) for f in folds)
        ):
            return self._add_several("fold", folds)
        tested = np.concatenate([test for _, test in folds])
        if not np.array_equal(np.sort(tested), np.arange(self._length[1])):
            raise InputError(
                "fold: these splits do not test each row exactly once. Give a row for each"
                f" prediction, with its fold in {option('fold')} and its case in {option('id')}."
            )
        numbers = np.repeat(np.arange(len(folds)) + 1, [len(test) for _, test in folds])
        return [self._add("fold", numbers[np.argsort(tested)])]

    def _add_several(self, role: str, by: Any) -> list[str]:
        if isinstance(by, Mapping) or libraries.is_into_dataframe(by):
            names = by if isinstance(by, Mapping) else getattr(by, "column_names", by.columns)
            return [self._name_of(str(name), by[name], True) for name in names]
        if _is_short_list(by):
            # As many texts as there are rows are the rows' values, unless they start with a name.
            are_values = 0 < len(by) == self._length[1] and not self._has(str(by[0]))
            if any(map(np.ndim, by)) or (all(isinstance(v, str) for v in by) and not are_values):
                return [self._name_of(role, each) for each in by]
        return [self._add(role, by)]

    def _has(self, name: str) -> bool:
        return folded(name) in map(folded, self._names)

    def _add(self, role: str, values: Any, exact_name: bool = False) -> str:
        """Gives the new column's name: the values' own, or else the role's, numbered if taken."""
        values = nw.to_native(values, pass_through=True)
        is_scalar = not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0
        if is_scalar or isinstance(values, set | Mapping):
            raise SettingsError(f"{role}: give a column's name, or a value for each row.")
        if hasattr(values, "toarray"):  # SciPy's sparse matrices, which Narwhals does not know
            values = values.toarray()
        values = values if isinstance(values, Sized) else list(values)
        self._check_aligned(role, values)
        own = getattr(values, "name", None)
        name = stem = own if isinstance(own, str) and own.strip() and not exact_name else role
        for number in range(2, len(self._names) + 3):
            name = f"{stem} {number}" if self._has(name) else name
        if (columns := list(getattr(values, "columns", ()))) != list(range(len(columns))):
            self._vector_classes[name] = [str(each) for each in columns]
        self._arrays[len(self._names)] = _as_column(role, values)
        self._names.append(name)
        return name

    def _check_aligned(self, role: str, values: Any) -> None:
        if self._length[0] is None:
            self._length = role, len(values)
        first, length = self._length
        if len(values) != length:
            raise InputError(f"{role} has {len(values):,} rows, but {first} has {length:,}.")
        if libraries.is_pandas_like_series(values) or libraries.is_pandas_like_dataframe(values):
            self._index = self._index or (role, values.index)
            if not values.index.equals(self._index[1]):
                raise InputError(
                    f"The indexes of {self._index[0]} and {role} disagree, so their rows may not"
                    " belong together. Align them with .loc or .reindex or, to pair them by"
                    " position, pass .to_numpy()."
                )

    def reader(self) -> ListedReader:
        """The table and the arrays together. Refuses a frame with no rows."""
        if not self._length[1]:
            advice = "Give the labels and scores themselves, or their columns' names and data=."
            raise InputError(f"{NAME} has no rows." if self._names else advice)
        reader = _FrameReader(NAME, self._names, self._cells, lambda row: f"{NAME}, position {row}")
        reader.vector_classes = self._vector_classes
        return reader

    def _cells(self, position: int) -> Any:
        return self._arrays[position] if position in self._arrays else self._table_column(position)
