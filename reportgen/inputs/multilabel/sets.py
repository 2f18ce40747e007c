"""Which labels each row has: from a column for each, a column of lists, or a matrix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.inputs.infer.classes import Classes, distinct_labels
from reportgen.inputs.infer.lists import as_lists, is_printed_list, split_cells
from reportgen.inputs.infer.named_scores import as_records
from reportgen.inputs.multilabel.flags import read_flags
from reportgen.inputs.readers.typed import struct_fields
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column, as_text, is_list, matches, take, to_numpy
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.numbers import is_missing
from reportgen.stats.arrays import Flags, blocks
from reportgen.text.spelling import are_truth_values, plain

PRINTED_RECORD = r"""^\{\s*['"][^'"]+['"]:\s*(true|false|[01])\s*,"""
SEPARATORS = "|;, /+"
# Enough rows, from all over the table, to see which separator joins the labels.
SAMPLED = 5000
# From texts that may be labels, to those that a model is known to score.
Scored = Callable[[list[str]], Classes]


@dataclass(frozen=True)
class LabelSets:
    """`present` is rows by labels. `lacking` has the rows that are unknown, by column.

    A matrix may have no `names`. Lists have only those that occur, in no order of the user's.
    """

    present: Flags
    names: list[str] | None
    columns: list[Column]
    lacking: list[tuple[Column, Flags]]
    are_lists: bool = False


def by_label(matrix: np.ndarray) -> Any:
    """With each label's values together. In blocks, which is several times as fast as at once."""
    if matrix.flags.f_contiguous:
        return matrix
    found = np.empty(matrix.shape, matrix.dtype, order="F")
    for rows in blocks(len(matrix), max(64, 2**15 // matrix.shape[1])):
        found[rows] = matrix[rows]
    return found


def from_columns(columns: dict[str, Column], positive: str | None) -> LabelSets:
    """A column for each label."""
    flags = read_flags(own := list(columns.values()), positive)
    lacking = [(c, each < 0) for c, each in zip(own, flags, strict=True) if each.min() < 0]
    return LabelSets((np.stack(flags) == 1).T, list(columns), own, lacking)


def from_one_column(field: Field, positive: str | None, scored: Scored) -> LabelSets | None:
    """None for a column that holds one class a row."""
    column = field.read()
    if pa.types.is_struct(column.cells.type) or column.starts_like(PRINTED_RECORD):
        return _from_records(column)
    if is_list(column.cells.type) or is_printed_list(column):
        lists = as_lists(column)
    elif column.is_nested or positive or not (separator := _separator(column, scored)):
        return None
    else:
        lists = _joined(column, separator, scored)
    if pa.types.is_nested(lists.type.value_type):
        return None
    if not (width := _matrix_width(lists)):
        return _from_lists(column, lists)
    own = field.table.reader.vector_classes.get(column.name)
    return _from_matrix(column, lists, width, own, positive)


def from_single_labels(column: Column) -> LabelSets:
    """For decisions in which no row has more than one label, and an empty cell has none."""
    return _from_lists(column, split_cells(column, lambda text: [text], []))


def _from_records(column: Column) -> LabelSets | None:
    """As in {"spam": true, "abuse": false}."""
    fields = struct_fields(as_records(column))
    if len(fields) < 2 or any(pa.types.is_nested(each.type) for each in fields.values()):
        return None
    texts = {text for each in fields.values() for text in as_text(each[:SAMPLED]).to_pylist()}
    if not are_truth_values(texts - {None}):
        return None
    found = from_columns({name: column.derived(each) for name, each in fields.items()}, None)
    return LabelSets(found.present, found.names, [column], found.lacking)


def _matrix_width(lists: Any) -> int:
    """How many flags each cell holds, or 0 where the cells name their labels."""
    if pa.types.is_fixed_size_list(lists.type):
        return int(lists.type.list_size) if lists.type.list_size > 1 else 0
    low, high = pc.min_max(pc.list_value_length(lists)).as_py().values()
    if low != high or (low or 0) < 2:
        return 0
    # A list names no label twice, so a few other values among flags are mistakes, and not names.
    first = as_text(pc.list_flatten(lists.drop_null()[:200]))
    are_flags = [are_truth_values([text]) for text in first.drop_null().to_pylist()]
    return int(low) if sum(are_flags) > 0.8 * len(are_flags) else 0


def _from_matrix(
    column: Column, lists: Any, width: int, own: list[str] | None, positive: str | None
) -> LabelSets:
    rows = np.flatnonzero(~to_numpy(lists.is_null()))
    flat = column.derived(pc.list_flatten(lists))
    flat = replace(flat, place=lambda at: column.place(int(rows[at // width])))
    # Beside one-hot numbers, `positive` names a class.
    is_typed = flat.is_numeric or pa.types.is_boolean(flat.cells.type)
    flags = read_flags([flat], None if is_typed else positive)[0].reshape(-1, width)
    if len(rows) < len(lists):
        flags, known = np.full((len(lists), width), -1, np.int8), flags
        flags[rows] = known
    lacking = [(column, flags.min(axis=1) < 0)] if flags.min() < 0 else []
    return LabelSets(by_label(flags == 1), own, [column], lacking)


def _from_lists(column: Column, lists: Any) -> LabelSets:
    rows = to_numpy(pc.list_parent_indices(lists))
    texts: list[str] = []
    places = np.empty(0, np.int16)
    if len(rows):
        inner = column.derived(pc.list_flatten(lists), rows)
        if len(spelled := inner.categories().texts) > limits.LABELS * 3:
            names.check_labels(column.where, spelled)
        found, texts = distinct_labels(inner)
        names.check_labels(column.where, list(set(map(plain, texts))))
        labels = Classes.among([texts[at] for at in np.argsort(-found.sizes)], column.where)
        places, texts = found.spread(labels.positions(texts), -1), labels.names
    present = np.zeros((len(lists), len(texts)), bool, order="F")
    present[rows[places >= 0], places[places >= 0]] = True
    lacking = [(column, to_numpy(lists.is_null()))]
    return LabelSets(present, texts, [column], lacking, are_lists=True)


def _separator(column: Column, scored: Scored) -> str | None:
    """A sign that joins labels which have scores, in texts that have none of their own."""
    kind = column.cells.type
    if column.is_numeric or pa.types.is_primitive(kind):
        return None
    every = np.arange(0, len(column.cells), 1 + len(column.cells) // SAMPLED)
    # Taking rows would first join the chunks, and a dictionary's values tell as much.
    if pa.types.is_dictionary(kind):
        cells = pa.chunked_array([c.dictionary for c in column.cells.chunks], kind.value_type)
    else:
        cells = take(column.cells, every)
    found = as_text(pc.unique(cells)[:SAMPLED]).drop_null()
    if matches(found, r"^(-?\d+(,0+)?)?$").all():  # whole numbers, with a decimal comma
        return None
    texts, shares = found.to_pylist(), {}
    for sign in SEPARATORS:
        if joined := [text for text in texts if sign in text]:
            parts = list({part.strip() for text in joined for part in text.split(sign)} - {""})
            known = scored(parts)
            if len(parts) > 1 and (known.positions(joined) < 0).all():
                shares[sign] = float(np.mean(known.positions(parts) >= 0))
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] > 0.5 else None


def _joined(column: Column, separator: str, scored: Scored) -> Any:
    """An empty cell has no label, and one such as NA is missing, unless that is a label."""
    marks = (texts := column.categories().texts).filter(pa.array(is_missing(texts))).to_pylist()
    unknown = set(compress(marks, scored(marks).positions(marks) < 0))
    return split_cells(column, lambda text: None if text in unknown else text.split(separator), [])
