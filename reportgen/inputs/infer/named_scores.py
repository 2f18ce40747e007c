"""Scores that come with their classes' names, and so in any order: pairs, or two lists a row."""

import ast
import json
import re
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError, listed, option, quoted
from reportgen.inputs.infer.classes import Classes, distinct_labels
from reportgen.inputs.infer.lists import as_lists
from reportgen.inputs.infer.ranges import ROUNDING
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.infer.vectors import is_spark_vector
from reportgen.inputs.readers.reader import to_arrow
from reportgen.inputs.readers.typed import struct_fields
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column, as_text, is_list, matches, take, to_numpy
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.numbers import read_numbers
from reportgen.stats.arrays import Floats, Ints


class NamedScores(NamedTuple):
    """A matrix of scores, and the class of each of its columns."""

    values: Floats
    classes: list[str]


def read_pairs(column: Column, observed: Classes) -> NamedScores | None:
    """Cells such as [{"label": "a", "score": 0.9}, ...] or {"a": 0.9, ...}; None for others."""
    cells = as_records(column)
    if pa.types.is_map(cells.type):
        pair = pa.struct([("label", cells.type.key_type), ("score", cells.type.item_type)])
        cells = cells.cast(pa.list_(pair))
    # A pipeline that is given one text at a time wraps its answer in one more list.
    if is_list(cells.type) and is_list(cells.type.value_type):
        cells = column.derived(cells).unwrapped()
    if is_spark_vector(cells.type) or not (fields := struct_fields(cells)):
        return None
    hint = column.derived(cells).field_hint
    if pa.types.is_struct(cells.type):
        if (Classes(list(fields)).positions(observed.names) < 0).all():
            raise column.error(0, f", which is not a score for each class.{hint}")
        numbers = [read_numbers(column.derived(each)) for each in fields.values()]
        return NamedScores(np.stack(numbers, axis=1), list(fields))

    flat = {name: pc.list_flatten(lists) for name, lists in fields.items()}
    scores = [name for name in flat if names.has_word(name, names.SCORE_WORDS)]
    if len(scores) != 1:
        scores = [name for name in flat if pa.types.is_floating(flat[name].type)]
    others = [n for n in flat if n not in scores and not pa.types.is_nested(flat[n].type)]
    if len(scores) != 1 or not others:
        raise column.error(0, f", which are not pairs of a class and its score.{hint}")
    # Of a class's number and its name, the one that the labels use.
    label = max(others, key=lambda name: _known_share(flat[name][:1000], observed))
    rows = to_numpy(pc.list_parent_indices(fields[label]))
    advice = option("predicted", f"{column.name}.{label}")
    advice += option("score", f"{column.name}.{scores[0]}") + option("score_is", "confidence")
    values = read_numbers(column.derived(flat[scores[0]], rows))
    return _in_one_order(column, rows, flat[label], values, advice)


def unpack_best_answer(roles: Roles) -> bool:
    """Part a pipeline's {"label": "b", "score": 0.7} into an answer and its confidence, if the
    one model's cells are such."""
    table = roles.data.table
    found = [each.field for each in roles.models] or roles.conventional(names.SCORES)
    if roles.predicted or len(found) != 1 or not (field := found[0]):
        return False

    def fields(column: Column) -> dict[str, Any]:
        cells = column.derived(as_records(column)).unwrapped()
        return struct_fields(cells) if pa.types.is_struct(cells.type) else {}

    first = table.sample([field.position]).get(field.position)
    if not first or fields(first).keys() != {"label", "score"}:
        return False
    if not (parts := fields(column := field.read())):
        return False
    # A model with one output always names that, whether its score is high or low.
    scores = read_numbers(column.derived(parts["score"]))
    if len(column.derived(parts["label"]).categories().texts) == 1 and (scores < 0.5).any():
        advice = option("score", f"{column.name}.score")
        raise column.error(0, f", and every row names that class. Give its score, as in {advice}.")
    table.put(field.position, parts["score"])
    roles.models = roles.models or [ModelColumns(field.name, field)]
    roles.predicted = Field(table, table.add(f"{field.name}.label", parts["label"]))
    return True


def order_by_class_list(
    column: Column, values: Floats, roles: Roles, observed: Classes
) -> tuple[NamedScores, str] | None:
    """A matrix put in order by a column that lists each row's classes, and that one's name."""
    first = values[:1000]
    best_first = not (first[:, 1:] > first[:, :-1]).any()
    found = [
        roles.data.table.column(at)
        for at, sample in roles.sample_unused().items()
        if _lists_classes(sample, values.shape[1], observed, best_first)
    ]
    lists = {each.name: as_lists(each) for each in found}
    found = [each for each in found if not _is_one_hot(lists[each.name], roles, observed)]
    if not found:
        return None
    if any(not lists[each.name].equals(lists[found[0].name]) for each in found[1:]):
        found = _closest(column, found, lists, observed)
    beside, cells = found[0], lists[found[0].name]
    lengths, scored = to_numpy(pc.list_value_length(cells)), ~np.isnan(values).all(axis=1)
    beside.refuse(
        scored & (lengths != values.shape[1]),
        f", but column {quoted(column.name)} has {values.shape[1]} scores in this row.",
    )
    rows = np.flatnonzero(scored)
    labels, flat = pc.list_flatten(take(cells, rows)), values[rows].reshape(-1)
    advice = f"the best class of each row as {option('predicted')}"
    return _in_one_order(beside, rows.repeat(values.shape[1]), labels, flat, advice), beside.name


def _closest(
    column: Column, found: list[Column], lists: dict[str, Any], observed: Classes
) -> list[Column]:
    """Of several lists, the one in the labels' spelling, and then the one named like the scores."""

    def fit(each: Column) -> tuple[bool, int]:
        shared = set(names.words(each.name)) & set(names.words(column.name))
        return _known_share(pc.list_flatten(lists[each.name][:200]), observed) > 0.5, len(shared)

    best = [each for each in found if fit(each) == max(map(fit, found))]
    if len(best) > 1:
        raise InputError(
            f"{column.where} may be in the order of {listed((c.name for c in best), last='or')}."
            " Save the table with only the right one."
        )
    return best


def _lists_classes(sample: Column, width: int, observed: Classes, best_first: bool) -> bool:
    if not (is_list(sample.cells.type) or sample.starts_like(r"^[\[(]")):
        return False
    lists = as_lists(sample)
    flat = pc.list_flatten(lists)
    if pa.types.is_nested(flat.type) or not len(flat):
        return False
    if not all(len(set(row)) == len(row) == width for row in lists.to_pylist() if row):
        return False
    # Rows that list different classes are a top few, and those come best first.
    if len(set(_texts(flat))) > width and not best_first:
        return False
    # Names that the labels don't use are still the order of scores that come best first.
    are_words = not matches(as_text(flat), r"^[-+.\de]+$").any()
    are_known = _known_share(flat, observed) >= min(1, len(observed.names) / width) / 2
    return are_known or (best_first and are_words)


def _is_one_hot(lists: Any, roles: Roles, observed: Classes) -> bool:
    """With two classes, [0, 1] and [1, 0] may be the label over again."""
    flat = as_text(pc.list_flatten(lists[:1000]))
    labels = roles.label.read().cells[:1000]
    are_pairs = len(observed.names) == 2 and len(flat) == 2 * len(labels)
    if not (are_pairs and matches(flat, r"^[01](\.0*)?$").all()):
        return False
    second = matches(flat, "^1")[1::2]
    return bool(np.array_equal(second, observed.sorted().positions(_texts(labels)) == 1))


def _texts(cells: Any) -> list[str]:
    return [text or "" for text in as_text(cells).to_pylist()]


def _known_share(cells: Any, observed: Classes) -> float:
    texts = list(set(_texts(cells)))
    return float(np.mean(observed.positions(texts) >= 0)) if texts else 0


def as_records(column: Column) -> Any:
    """The cells, with any records that a CSV file holds as JSON, or as Python prints them."""
    if not column.starts_like(r"^[\[\s]*\{"):
        return column.cells
    records = []
    for row, text in enumerate(_texts(column.cells)):
        parse: Any = json.loads if re.match(r'[\[\s]*\{\s*"', text) else ast.literal_eval
        try:
            records.append(parse(text) if text else None)
        except (ValueError, SyntaxError, TypeError, MemoryError):
            raise column.error(row, ", which is not a score for each class.") from None
    return to_arrow(records)


def _in_one_order(
    column: Column, rows: Ints, labels: Any, values: Floats, advice: str
) -> NamedScores:
    """A matrix from each score's row and class. A row with no scores is missing."""
    if not len(rows):
        raise InputError(f"{column.where} holds no scores.")
    inner = column.derived(labels, rows)
    found, texts = distinct_labels(inner)
    inner.refuse(found.codes < 0, " for the class of a score.")
    classes = Classes.among(texts, column.where).sorted()
    places = found.spread(classes.positions(texts), -1)
    shape = len(column.cells), len(classes.names)
    counted = np.bincount(rows, minlength=shape[0])
    # Classes that a row leaves out have no chance only if those that it lists have it all.
    sums = np.bincount(rows, values, shape[0])
    column.refuse(
        (counted > 0) & (counted < shape[1]) & ~(np.abs(sums - 1) <= ROUNDING),
        f", which scores only some of the {shape[1]:,} classes. Save the scores of all classes,"
        f" or give {advice}.",
    )
    matrix, is_set = np.zeros(shape, values.dtype), np.zeros(shape, bool)
    matrix[rows, places], is_set[rows, places] = values, True
    column.refuse(is_set.sum(axis=1) < counted, ", which names a class twice.")
    matrix[counted == 0] = np.nan
    return NamedScores(matrix, classes.names)
