"""Whether the truth has several labels a row and, if so, the outcomes as rows by labels."""

import contextlib
import copy
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, SettingsError, option, quoted
from reportgen.inputs.infer import score_kinds
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.lists import is_printed_list
from reportgen.inputs.infer.ranges import ROUNDING, extent
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.infer.score_columns import ScoreColumns
from reportgen.inputs.infer.vectors import is_vector, read_vectors
from reportgen.inputs.multilabel import sets
from reportgen.inputs.multilabel.matching import discover, scored_labels
from reportgen.inputs.multilabel.models import Outputs, in_words
from reportgen.inputs.multilabel.sets import LabelSets, by_label
from reportgen.inputs.outcomes import Outcomes, Pending
from reportgen.inputs.predictions import Scores
from reportgen.inputs.table import names
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.missing import MissingValues, Narrowing
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Flags, Floats

CLASSES = ("absent", "present")


class _Read(NamedTuple):
    labels: list[str]
    truth: LabelSets
    scores: list[ScoreColumns]
    decisions: LabelSets | None


def read_labels(
    roles: Roles, settings: Settings, missing: MissingValues, in_python: bool
) -> Pending | None:
    """None where each row has one class. One-hot classes have then been put in their column."""
    scored = partial(scored_labels, roles, settings)
    if roles.labels:
        columns = {name: field.read() for name, field in roles.labels.items()}
        truth = sets.from_columns(columns, settings.positive)
    elif found := sets.from_one_column(roles.label, settings.positive, scored):
        truth = found
    else:
        return None
    has_one_each = not roles.labels and _has_one_each(truth)
    if has_one_each and not _are_scored_apart(copy.copy(roles), settings, truth, in_python):
        _put_classes(roles, settings, truth)
        return None
    _refuse_options(roles, settings, truth)
    read = _read(roles, settings, truth, in_python)
    if truth.are_lists and roles.data.left_out["empty"] and len(roles.data.table.names) == 2:
        _refuse_empty_rows(read)
    for each, what in ((read.truth, "label"), (read.decisions, "prediction")):
        for column, rows in each.lacking if each else ():
            missing.note(column, rows, what)
    for raw in read.scores:
        missing.note_numbers(raw.columns, raw.values, "score")
        score_kinds.check_range(raw, settings.score_is)
    return partial(_outcomes, read, settings, has_one_each)


def _read(roles: Roles, settings: Settings, truth: LabelSets, in_python: bool) -> _Read:
    outputs = Outputs(roles, settings, truth, in_python)
    if not roles.models and (settings.score_is or not settings.predicted):
        discover(roles, outputs.labels)
    scores = [outputs.scores(model).within_range(settings) for model in roles.models]
    decisions = outputs.decisions()
    problem = "is not among" if settings.classes else "has no score. Those that have one are"
    truth = outputs.in_order(truth, problem)
    labels, where = outputs.labels, truth.columns[0].where
    names.check_labels(where, labels)
    if len(set(labels)) < max(2, len(labels)):
        raise InputError(f"{where}: several labels need two or more names, each of its own.")
    return _Read(labels, truth, scores, decisions)


def _refuse_empty_rows(read: _Read) -> None:
    """Where labels are joined, a case with none and no prediction looks like an empty row."""
    column = read.truth.columns[0]
    if not (read.scores or column.is_nested or is_printed_list(column)):
        raise InputError(
            f"{column.table_name}: its empty rows may be cases that have no label and were given"
            " none. Add a column that every case fills, such as an id."
        )


def _has_one_each(found: LabelSets) -> bool:
    # The first rows nearly always settle it.
    for rows in (slice(100), slice(None)):
        is_one = found.present[rows].sum(axis=1) == 1
        if not np.logical_or.reduce([is_one, *(each[rows] for _, each in found.lacking)]).all():
            return False
    return True


def _are_scored_apart(roles: Roles, settings: Settings, truth: LabelSets, in_python: bool) -> bool:
    """Whether a model has a probability for each label, and those do not add up to 1."""
    if settings.positive or settings.score_is not in (None, "probability", "percent"):
        return False
    with contextlib.suppress(InputError):
        read = _read(roles, settings, truth, in_python)
        if not read.scores:
            return bool(read.decisions and not _has_one_each(read.decisions))
        top = 100 if settings.score_is == "percent" else 1
        low, high = extent(values := read.scores[0].values)
        errors = np.abs(values.sum(axis=1) / top - 1)
        in_unit = low >= -ROUNDING * top and high <= top * (1 + ROUNDING)
        return in_unit and bool(extent(errors)[1] > score_kinds.slack_of_a_sum(values.shape[1]))
    return False


def _put_classes(roles: Roles, settings: Settings, truth: LabelSets) -> None:
    """In place of each row's flags, the name of its class. Vectors of scores are in that order."""
    width, named = truth.present.shape[1], roles.data.table.reader.vector_classes
    classes = truth.names
    if not truth.are_lists:
        roles.is_one_hot = True
        vectors = [m.field for m in roles.models if m.field] or roles.conventional(names.SCORES)
        known = [settings.classes, classes or (), *(named.get(each.name, ()) for each in vectors)]
        classes = list(next((each for each in known if len(each) == width), map(str, range(width))))
        for column in (each.read() for each in vectors if each.name not in named):
            first = column.derived(column.cells[:100])
            with contextlib.suppress(InputError):
                if is_vector(first) and read_vectors(first).shape[1] == width:
                    named[column.name] = classes
    _put(roles.label, truth, classes or [])
    if not roles.predicted:
        return
    found = sets.from_one_column(roles.predicted, None, lambda _: Classes([]))
    if found and _has_one_each(found) and (found.names or found.present.shape[1] == width):
        _put(roles.predicted, found, found.names or classes or [])


def _put(field: Field, found: LabelSets, classes: list[str]) -> None:
    if not classes:
        raise InputError(f"{found.columns[0].where} holds no labels.")
    unknown = np.logical_or.reduce([~found.present.any(axis=1), *(r for _, r in found.lacking)])
    cells = pa.array(found.present.argmax(axis=1), mask=unknown)
    are_numbers = all(name.isdecimal() and name == str(int(name)) for name in classes)
    values = pa.array(classes).cast(pa.float64() if are_numbers else pa.string())
    field.table.put(field.position, pa.chunked_array([values.take(cells)]))


def _refuse_options(roles: Roles, settings: Settings, truth: LabelSets) -> None:
    is_unspelt = truth.are_lists or (not roles.labels and _holds_numbers(truth))
    for given, name, why in (
        (settings.downsampled, "downsampled", f"Give each row its weight with {option('weight')}"),
        (settings.one_vs_rest, "one_vs_rest", "Each label is already held against the rest"),
        (settings.prevalence, "prevalence", "Each label has a base rate of its own"),
        (settings.score_is == "confidence", "score_is", "Give a score for each label"),
        (settings.positive and is_unspelt, "positive", "A label that a row has is its positive"),
    ):
        if given:
            mention = option(name, "confidence" if name == "score_is" else None)
            raise SettingsError(f"{mention} does not go with several labels a row. {why}.")


def _holds_numbers(truth: LabelSets) -> bool:
    kind = getattr(truth.columns[0].cells.type, "value_type", pa.bool_())
    return bool(pa.types.is_primitive(kind))


def _outcomes(read: _Read, settings: Settings, has_one_each: bool, narrow: Narrowing) -> Outcomes:
    truth, decisions = read.truth, read.decisions
    line = f"Actual labels: {in_words(truth.columns)}, with {len(read.labels):,} labels"
    if has_one_each:
        line += "; each row has one, but the model decides each on its own"
    else:
        line += ", of which a row can have several"
    flagged = by_label(narrow(decisions.present)) if decisions else None
    lines, models = [line], []
    matrices = [by_label(raw.narrowed(narrow, settings)) for raw in read.scores]
    # Beside another model's scores, 0 and 1 are scores too.
    is_undeclared = settings.score_is is None and not settings.lower_is_positive
    are_decisions = is_undeclared and all(map(_are_flags, matrices))
    for raw, values in zip(read.scores, matrices, strict=True):
        whose = f" of {quoted(raw.name)}" if len(read.scores) > 1 else ""
        if are_decisions:
            models.append(Scores(raw.name, "labels", values))
            lines.append(f"Predicted labels{whose}: {raw.origin}, with no scores")
        else:
            model, meaning = score_kinds.as_they_are(raw.name, values, flagged, settings)
            models.append(model)
            lines.append(f"Scores{whose}: {raw.origin}, {meaning}")
    if decisions and not models:
        name = "model" if decisions.columns[1:] else decisions.columns[0].name
        models.append(Scores(name, "labels", np.asarray(flagged, float)))
        lines.append(f"Predicted labels: {in_words(decisions.columns)}, with no scores")
    outputs = {c.name for each in (*read.scores, decisions) if each for c in each.columns}
    label: Flags = by_label(narrow(truth.present))
    return Outcomes(label, models, Classes(list(CLASSES)), lines, [], outputs, tuple(read.labels))


def _are_flags(values: Floats) -> bool:
    return all(((each == 0) | (each == 1)).all() for each in (values[:10], values))
