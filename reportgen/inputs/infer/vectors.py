"""Columns whose cells each hold a probability for every class."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.inputs.table.column import Column, as_text, matches, take, to_numpy
from reportgen.inputs.table.numbers import MISSING, PLAIN
from reportgen.stats.arrays import Floats


def is_vector(column: Column) -> bool:
    if pa.types.is_nested(column.cells.type):
        return True
    if column.is_numeric:
        return False
    return bool(matches(as_text(column.cells.slice(0, 100)), r"^\[|^\(\d+, ?\[").any())


def is_spark_vector(kind: Any) -> bool:
    return bool(
        pa.types.is_struct(kind) and {"size", "indices", "values"} <= {f.name for f in kind}
    )


def read_vectors(column: Column) -> Floats:
    """Lists of probabilities as a matrix: Arrow lists, Spark's vectors, or either as text."""
    cells = column.cells
    if pa.types.is_struct(cells.type):
        if not is_spark_vector(cells.type):
            raise column.error(0, ", which is not a number or a vector.")
        values = _matrix(
            column, *(pc.struct_field(cells, f) for f in ("values", "indices", "size"))
        )
    elif pa.types.is_nested(cells.type):
        values = _matrix(column, cells)
    else:
        texts = as_text(cells)
        parts = pc.extract_regex(
            texts, r"^(?:\((?P<size>\d+), ?\[(?P<indices>[\d, ]*)\], ?)?\[(?P<values>[^\]]*)\]\)?$"
        )
        blank = matches(texts, MISSING) | to_numpy(texts.is_null())
        column.refuse(to_numpy(parts.is_null()) & ~blank, ", which is not a vector of numbers.")
        size, indices, listed = (pc.struct_field(parts, f) for f in ("size", "indices", "values"))
        size = pc.replace_substring_regex(size, "^$", "0").cast(pa.int64())
        values = _matrix(column, _split(column, listed), _split(column, indices), size)
    return values


def _split(column: Column, texts: Any) -> Any:
    texts = pc.utf8_trim_whitespace(pc.replace_substring(texts, ",", " "))
    lists = pc.ascii_split_whitespace(pc.replace_substring_regex(texts, "^$", "0"))
    wrong = ~matches(pc.list_flatten(lists), PLAIN + "|^nan$")
    if wrong.any():
        row = to_numpy(pc.list_parent_indices(lists))[wrong.argmax()]
        raise column.error(row, ", which is not a vector of numbers.")
    return lists.cast(pa.list_(pa.float64()))


def _matrix(column: Column, lists: Any, indices: Any = None, sparse_sizes: Any = None) -> Floats:
    flat = pc.list_flatten(lists)
    if not (pa.types.is_floating(flat.type) or pa.types.is_integer(flat.type)):
        raise column.error(0, ", which is not a vector of numbers.")
    flat = to_numpy(flat if flat.type == pa.float32() else flat.cast(pa.float64()), np.nan)
    lengths = to_numpy(pc.list_value_length(lists))
    sizes = (
        np.zeros(len(lengths), int)
        if sparse_sizes is None
        else to_numpy(sparse_sizes.cast(pa.int64()))
    )
    sparse = sizes > 0
    widths = np.where(sparse, sizes, lengths)
    width = int(widths[(widths > 0).argmax()])
    column.refuse((widths != width) & (widths > 0), f", where others have {width} values.")
    if not 0 < width <= limits.CLASSES:
        raise column.error(0, f": a vector needs from 1 to {limits.CLASSES:,} values.")
    if not sparse.any() and widths.all():
        return flat.reshape(-1, width)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    places = np.arange(len(flat)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    if sparse.any():
        listed = take(indices, np.flatnonzero(sparse))
        uneven = np.zeros(len(sparse), bool)
        uneven[sparse] = to_numpy(pc.list_value_length(listed)) != lengths[sparse]
        column.refuse(uneven, ", which is not a whole sparse vector.")
        places[sparse[rows]] = to_numpy(pc.list_flatten(listed))
        column.refuse(
            np.bincount(rows, places >= width, len(sparse)) > 0, ": an index is too large."
        )
    matrix = np.zeros((len(lengths), width), flat.dtype)
    matrix[rows, places] = flat
    matrix[widths == 0] = np.nan
    return matrix
