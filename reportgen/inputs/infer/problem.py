"""Settling which problem the data poses. Labels and score columns each shed light on the other."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np

from reportgen.errors import InputError, SettingsError, listed
from reportgen.inputs.infer.classes import FRACTION, Classes
from reportgen.inputs.infer.codes import (
    refuse_ignore_marks,
    refuse_other_codes,
    refuse_other_numbering,
)
from reportgen.inputs.infer.discovery import discover, has_fractions
from reportgen.inputs.infer.labels import LabelColumn, Problem, observed_classes, pose_problem
from reportgen.inputs.infer.ranges import extent
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.infer.score_columns import ScoreColumns, read_output
from reportgen.inputs.infer.vectors import is_vector
from reportgen.inputs.table import names
from reportgen.settings.options import Settings

# Hugging Face's pipelines call their answer "label".
ANSWERS = (*names.PREDICTED, "label")
# Fewer rows than this can all have a high score by chance.
ENOUGH_ROWS = 30


@dataclass(frozen=True)
class Posed:
    problem: Problem
    label: LabelColumn
    predicted: LabelColumn | None
    outputs: list[ScoreColumns]


def pose(roles: Roles, settings: Settings, in_python: bool) -> Posed:
    label = LabelColumn(roles.label.read())
    # A label such as "NA" is a class if an option or a score column speaks of it.
    patterns = [m.pattern for m in roles.models if m.pattern] or (*names.CLASS_COLUMNS, "{}")
    vouched = [name for pattern in patterns for name in roles.class_columns(pattern)]
    vouched += filter(None, (settings.positive, *settings.classes))
    observed = observed_classes(label, None, vouched)
    if not settings.classes:
        refuse_ignore_marks(label, observed, None)
    if not roles.models:
        discover(roles, observed, settings)
    outputs = [
        read_output(model, roles, observed, settings, in_python).within_range(settings)
        for model in roles.models
    ]
    if len(outputs) == 1 and not roles.predicted:
        _look_for_answers(roles, outputs[0], settings)

    predicted = LabelColumn(roles.predicted.read()) if roles.predicted else None
    many_allowed = settings.positive is None or settings.one_vs_rest
    observed = observed_classes(label, predicted, vouched, many_allowed)
    scored = _scored_classes(outputs, predicted, observed, settings)
    if not settings.classes:
        _refuse_false_classes(roles, label, predicted, observed, scored, outputs)
    problem = pose_problem(label, observed, scored and (list(settings.classes) or scored), settings)
    names.check_length(label.column.where, "class", problem.classes.names)
    for output in outputs if problem.against_rest else ():
        _refuse_confidence(roles, output, problem, settings)
    return Posed(
        problem, label, predicted, [output.for_problem(problem, settings) for output in outputs]
    )


def _refuse_false_classes(
    roles: Roles,
    label: LabelColumn,
    predicted: LabelColumn | None,
    observed: Classes,
    scored: list[str] | None,
    outputs: list[ScoreColumns],
) -> None:
    """--classes overrules these, by saying that every code is a class."""
    if classes := next((output.classes for output in outputs if output.classes), None):
        refuse_other_numbering(label.column.source_name, classes, observed)
        return
    if predicted and scored:
        refuse_other_codes(label, predicted, observed, roles.data.table.multiplicity())
    refuse_ignore_marks(label, observed, predicted.spellings if predicted else [])


def _look_for_answers(roles: Roles, output: ScoreColumns, settings: Settings) -> None:
    """A score that may be the confidence in an answer can't be read without that answer."""
    declared = settings.score_is == "confidence"
    if declared or output.may_be_confidence(settings):
        if len(found := roles.conventional(ANSWERS)) == 1:
            roles.predicted = found[0]
        elif declared:
            raise SettingsError("--score-is confidence needs the answers: add --predicted COL.")


def _refuse_confidence(
    roles: Roles, output: ScoreColumns, problem: Problem, settings: Settings
) -> None:
    """Against the rest, the confidence in the answer says nothing of the positive class."""
    if output.classes is not None or settings.score_is not in (None, "percent", "confidence"):
        return
    declared = settings.score_is == "confidence"
    if (
        declared
        or (output.is_named_confidence and not settings.score_is)
        or _is_confidence(roles, output, problem, settings)
    ):
        way_out = "rank" if output.full_mark > 1 else "probability"
        raise SettingsError(
            f"{output.columns[0].where} {'is' if declared else 'seems to be'} the confidence in the"
            " predicted class, and among many classes that does not give another's probability."
            " Leave out --one-vs-rest and --positive, and add --score-is confidence. Or, if this is"
            f" the positive class's score, add --score-is {way_out}."
        )


def _is_confidence(
    roles: Roles, output: ScoreColumns, problem: Problem, settings: Settings
) -> bool:
    """The likeliest of K classes has at least 1/K, and no other class can have over a half."""
    low, high = (end / output.full_mark for end in extent(output.values))
    if settings.lower_is_positive or low < 0 or high > 1 or low == high:
        return False
    floor = 1 / len(problem.every.names) - 0.005  # files round their probabilities
    found = [roles.predicted] if roles.predicted else roles.conventional(ANSWERS)
    answers = [each.read() for each in found]
    answers = [each for each in answers if not is_vector(each) and not has_fractions(each)]
    if low >= floor and (answers or len(output.values) >= ENOUGH_ROWS):
        return True
    # The model may know more classes than the labels show, and so have a lower floor.
    for column in answers:
        places = LabelColumn(column).places(problem.every)
        is_other = (places >= 0) & (places != problem.every.position(problem.classes.names[1]))
        others = output.values[is_other & np.isfinite(output.values)] / output.full_mark
        if len(others) and np.median(others) >= floor and np.mean(others > 0.5) > 0.25:
            return True
    return False


def _scored_classes(
    outputs: list[ScoreColumns],
    predicted: LabelColumn | None,
    observed: Classes,
    settings: Settings,
) -> list[str] | None:
    """The classes that the models speak of, or None where one score speaks of the positive."""
    if outputs and all(output.classes for output in outputs):
        return outputs[0].classes
    has_plain_score = outputs and settings.score_is != "confidence" and len(observed.names) <= 2
    if predicted is None or has_plain_score:
        return None
    where = predicted.column.source_name
    strangers = observed.positions(predicted.spellings) < 0
    if any(re.match(FRACTION, text) for text in compress(predicted.spellings, strangers)):
        raise InputError(
            f"{predicted.column.where} holds fractions, not classes. If it"
            " is a score, give it with --score."
        )
    if strangers.all() and len(observed.names) > 1:
        raise InputError(
            f"{predicted.column.where} holds {listed(predicted.spellings)},"
            f" but the labels are {listed(observed.names)}. Spell the classes alike in both."
        )
    return Classes.among([*observed.names, *predicted.spellings], where).sorted().names
