"""Cells that say whether a row has a label, in any spelling that two classes may have."""

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, listed, option
from reportgen.inputs.infer.classes import Classes, missing_marks, two_classes
from reportgen.inputs.infer.labels import LabelColumn, Problem
from reportgen.inputs.table.column import Column, to_numpy
from reportgen.stats.arrays import Ints
from reportgen.text.spelling import are_truth_values


def read_flags(columns: list[Column], positive: str | None) -> list[Ints]:
    """Each column as 1, 0 or, where it is missing, -1. All columns share their two classes."""
    plain = [None if positive else _zeros_and_ones(column) for column in columns]
    if all(each is not None for each in plain):
        return [each for each in plain if each is not None]
    labels = list(map(LabelColumn, columns))
    texts = list({text for label in labels for text in label.texts})
    unknown = missing_marks(texts, filter(None, [positive]))
    for label in labels:
        label.unknown = unknown
    spellings = [text for label in labels for text in label.spellings]
    if not spellings:
        raise InputError(f"{columns[0].where} holds no labels.")
    # Columns may differ in their spelling, as Y and N do from T and F.
    if positive is None and all(are_truth_values(label.spellings) for label in labels):
        return [_codes(each, Classes(["0", "1"])) for each in labels]
    found = Classes.among(spellings, columns[0].where)
    if len(found.names) > 2:
        raise _third_value(labels, found)
    classes = two_classes(found, columns[0], positive, one_vs_rest=False)
    return [_codes(each, classes) for each in labels]


def _codes(label: LabelColumn, classes: Classes) -> Ints:
    return label.codes(Problem(classes, classes, against_rest=False))


def _zeros_and_ones(column: Column) -> Ints | None:
    """The quick way, for a typed column with no other value."""
    cells, kind = column.cells, column.cells.type
    is_whole = pa.types.is_integer(kind) or pa.types.is_boolean(kind)
    if cells.null_count or not (is_whole or pa.types.is_floating(kind)):
        return None
    values = to_numpy(cells)
    ones = values == 1
    # Every value but 0 and 1 is among those that are not 0.
    return ones.view(np.int8) if np.count_nonzero(values) == np.count_nonzero(ones) else None


def _third_value(labels: list[LabelColumn], found: Classes) -> InputError:
    sizes = np.zeros(len(found.names) + 1)
    for label in labels:
        np.add.at(sizes, found.positions(label.texts), label.found.sizes)
    first, second, third = np.argsort(-sizes[:-1], kind="stable")[:3]
    label = next(each for each in labels if third in found.positions(each.spellings))
    return label.column.error(
        label.first_row(found, third),
        f", beside {listed([found.names[first], found.names[second]])}. Each of several labels is"
        " either present or absent. Mend the value or, if it is unknown, empty the cell and add"
        f" {option('drop_missing', True)}.",
    )
