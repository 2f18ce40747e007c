"""Columns whose cells each hold a probability for every class."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.inputs.table.column import Column, as_text, matches, take, to_numpy
from reportgen.inputs.table.numbers import is_missing
from reportgen.stats.arrays import Floats
from reportgen.text.numerals import PLAIN

SPARK_FIELDS = ("values", "indices", "size")
# [0.1, 0.9], or sparse as Spark prints it: (3, [0, 2], [0.1, 0.9]).
AS_TEXT = r"^(?:\((?P<size>\d+), ?\[(?P<indices>[\d, ]*)\], ?)?\[(?P<values>[^\]]*)\]\)?$"
NOT_A_VECTOR = ", which is not a vector of numbers."


def is_vector(column: Column) -> bool:
    """Whether cells hold several values each, as Arrow's nested types or as text."""
    return column.is_nested or column.starts_like(r"^\[|^\(\d+, ?\[")


def is_spark_vector(kind: Any) -> bool:
    """Whether an Arrow type is the record in which Spark ML stores a dense or sparse vector."""
    return bool(pa.types.is_struct(kind) and set(SPARK_FIELDS) <= set(kind.names))


def read_vectors(column: Column) -> Floats:
    """Lists of probabilities as a matrix: Arrow lists, Spark's vectors, or either as text."""
    cells = column.cells
    if is_spark_vector(cells.type):
        return _matrix(column, *(pc.struct_field(cells, name) for name in SPARK_FIELDS))
    if pa.types.is_struct(cells.type):
        raise column.error(0, ", which is not a number or a vector.")
    if column.is_nested:
        return _matrix(column, cells)
    texts = as_text(cells)
    parts = pc.extract_regex(texts, AS_TEXT)
    column.refuse(to_numpy(parts.is_null()) & ~is_missing(texts), NOT_A_VECTOR)
    values, indices, size = (pc.struct_field(parts, name) for name in SPARK_FIELDS)
    size = pc.replace_substring_regex(size, "^$", "0")
    return _matrix(column, _split(column, values), _split(column, indices), size)


def _split(column: Column, texts: Any) -> Any:
    texts = pc.utf8_trim_whitespace(pc.replace_substring(texts, ",", " "))
    lists = pc.ascii_split_whitespace(pc.replace_substring_regex(texts, "^$", "0"))
    if (wrong := ~matches(pc.list_flatten(lists), PLAIN + "|^nan$")).any():
        raise column.error(to_numpy(pc.list_parent_indices(lists))[wrong.argmax()], NOT_A_VECTOR)
    return lists.cast(pa.list_(pa.float64()))


def _matrix(column: Column, lists: Any, indices: Any = None, size: Any = None) -> Floats:
    """A row with a `size` is sparse, and `indices` place its values. An empty row is missing."""
    flat = pc.list_flatten(lists)
    if not (pa.types.is_floating(flat.type) or pa.types.is_integer(flat.type)):
        raise column.error(0, NOT_A_VECTOR)
    flat = to_numpy(flat if flat.type == pa.float32() else flat.cast(pa.float64()), np.nan)
    lengths = to_numpy(pc.list_value_length(lists))
    sizes = np.zeros_like(lengths) if size is None else to_numpy(size.cast(pa.int64()))
    sparse = sizes > 0
    widths = np.where(sparse, sizes, lengths)
    width = int(widths[(widths > 0).argmax()])
    column.refuse((widths != width) & (widths > 0), f", where others have {width} values.")
    if not 0 < width <= limits.CLASSES:
        raise column.error(0, f": a vector needs from 1 to {limits.CLASSES:,} values.")
    if not sparse.any() and widths.all():
        return flat.reshape(-1, width)
    # Each value's row, and its place there: counted from the row's start, or as its index says.
    rows = np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(len(flat)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    if sparse.any():
        listed = take(indices, np.flatnonzero(sparse))
        uneven = np.zeros(len(sparse), bool)
        uneven[sparse] = to_numpy(pc.list_value_length(listed)) != lengths[sparse]
        column.refuse(uneven, ", which is not a whole sparse vector.")
        places[sparse[rows]] = to_numpy(pc.list_flatten(listed))
        too_large = np.bincount(rows, places >= width, len(sparse)) > 0
        column.refuse(too_large, ": an index is too large.")
    matrix = np.zeros((len(lengths), width), flat.dtype)
    matrix[rows, places] = flat
    matrix[widths == 0] = np.nan
    return matrix
