"""Inferring the classes and each model's scores. Each of the two helps to read the other."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np

from reportgen.errors import InputError, SettingsError, listed, option
from reportgen.inputs.infer import codes
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.discovery import discover, has_fractions
from reportgen.inputs.infer.labels import LabelColumn, Problem, define_problem, observed_classes
from reportgen.inputs.infer.ranges import extent
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.infer.score_columns import ScoreColumns, read_scores
from reportgen.inputs.infer.vectors import is_vector
from reportgen.inputs.table import names
from reportgen.settings.options import Settings
from reportgen.text.numerals import FRACTION

# Hugging Face's pipelines call their answer "label".
ANSWERS = (*names.PREDICTED, "label")
# Fewer rows than this can all have a high score by chance.
ENOUGH_ROWS = 30
CONFIDENCE = option("score_is", "confidence")


@dataclass(frozen=True)
class InferredColumns:
    """The classes, and the columns of actual classes, predicted classes and scores."""

    problem: Problem
    label: LabelColumn
    predicted: LabelColumn | None
    raw_scores: list[ScoreColumns]


def infer_columns(roles: Roles, settings: Settings, in_python: bool) -> InferredColumns:
    """Find and read the models' columns, and settle the classes. `roles` gains what is found."""
    label = LabelColumn(roles.label.read())
    # A label such as "NA" is a class if an option or a score column speaks of it.
    patterns = [m.pattern for m in roles.models if m.pattern] or (*names.CLASS_COLUMNS, "{}")
    mentioned = [name for pattern in patterns for name in roles.class_columns(pattern)]
    mentioned += filter(None, (settings.positive, *settings.classes))
    observed = observed_classes(label, None, mentioned)
    if not settings.classes:
        codes.refuse_ignore_marks(label, observed, None)
    if not roles.models:
        discover(roles, observed, settings)
    raw_scores = [
        read_scores(model, roles, observed, settings, in_python).within_range(settings)
        for model in roles.models
    ]
    if len(raw_scores) == 1 and not roles.predicted:
        _look_for_answers(roles, raw_scores[0], settings)

    predicted = LabelColumn(roles.predicted.read()) if roles.predicted else None
    many_allowed = settings.positive is None or settings.one_vs_rest
    observed = observed_classes(label, predicted, mentioned, many_allowed)
    scored = _scored_classes(raw_scores, predicted, observed, settings)
    # Naming the classes overrules these checks, by saying that every code is one.
    with_classes = next((raw.classes for raw in raw_scores if raw.classes), None)
    if with_classes and not settings.classes:
        codes.refuse_other_numbering(label.column.table_name, with_classes, observed)
    elif not settings.classes:
        if predicted and scored:
            codes.refuse_other_codes(label, predicted, observed, roles.data.table.summed("rows"))
        codes.refuse_ignore_marks(label, observed, predicted.spellings if predicted else [])
    scored = scored and (list(settings.classes) or scored)
    problem = define_problem(label, observed, scored, settings)
    names.check_length(label.column.where, "class", problem.classes.names)
    for raw in raw_scores if problem.against_rest else ():
        _refuse_confidence(roles, raw, problem, settings)
    raw_scores = [raw.for_problem(problem, settings) for raw in raw_scores]
    return InferredColumns(problem, label, predicted, raw_scores)


def _look_for_answers(roles: Roles, raw: ScoreColumns, settings: Settings) -> None:
    """A score that may be the confidence in an answer can't be read without that answer."""
    declared = settings.score_is == "confidence"
    if declared or raw.may_be_confidence(settings):
        if len(found := roles.conventional(ANSWERS)) == 1:
            roles.predicted = found[0]
        elif declared:
            raise SettingsError(f"{CONFIDENCE} needs the answers: add {option('predicted')}.")


def _refuse_confidence(
    roles: Roles, raw: ScoreColumns, problem: Problem, settings: Settings
) -> None:
    """Against the rest, the confidence in the answer says nothing of the positive class."""
    if raw.classes is not None or settings.score_is not in (None, "percent", "confidence"):
        return
    declared = settings.score_is == "confidence"
    by_name = raw.is_named_confidence and not settings.score_is
    if declared or by_name or _is_confidence(roles, raw, problem, settings):
        raise SettingsError(
            f"{raw.columns[0].where} {'is' if declared else 'seems to be'} the confidence in the"
            " predicted class, and among many classes that does not give another's probability."
            f" Leave out {option('one_vs_rest')} and {option('positive')}, and add {CONFIDENCE}."
            " Or, if this is the positive class's score, add"
            f" {option('score_is', 'rank' if raw.certainty > 1 else 'probability')}."
        )


def _is_confidence(roles: Roles, raw: ScoreColumns, problem: Problem, settings: Settings) -> bool:
    """The likeliest of K classes has at least 1/K, and no other class can have over a half."""
    low, high = (end / raw.certainty for end in extent(raw.values))
    if settings.lower_is_positive or low < 0 or high > 1 or low == high:
        return False
    floor = 1 / len(problem.every.names) - 0.005  # files round their probabilities
    found = [roles.predicted] if roles.predicted else roles.conventional(ANSWERS)
    answers = [each.read() for each in found]
    answers = [each for each in answers if not is_vector(each) and not has_fractions(each)]
    if low >= floor and (answers or len(raw.values) >= ENOUGH_ROWS):
        return True
    # The model may know more classes than the labels show, and so have a lower floor.
    for column in answers:
        places = LabelColumn(column).places(problem.every)
        is_other = (places >= 0) & (places != problem.every.position(problem.classes.names[1]))
        others = raw.values[is_other & np.isfinite(raw.values)] / raw.certainty
        if len(others) and np.median(others) >= floor and np.mean(others > 0.5) > 0.25:
            return True
    return False


def _scored_classes(
    raw_scores: list[ScoreColumns],
    predicted: LabelColumn | None,
    observed: Classes,
    settings: Settings,
) -> list[str] | None:
    """The classes that the models speak of, or None where one score speaks of the positive."""
    if raw_scores and all(raw.classes for raw in raw_scores):
        return raw_scores[0].classes
    has_plain_score = raw_scores and settings.score_is != "confidence" and len(observed.names) <= 2
    if predicted is None or has_plain_score:
        return None
    where, spellings = predicted.column.where, predicted.spellings
    strangers = observed.positions(spellings) < 0
    if any(re.match(FRACTION, text) for text in compress(spellings, strangers)):
        advice = f"If it is a score, give it with {option('score')}."
        raise InputError(f"{where} holds fractions, not classes. {advice}")
    if strangers.all() and len(observed.names) > 1:
        raise InputError(
            f"{where} holds {listed(spellings)}, but the labels are {listed(observed.names)}."
            " Spell the classes alike in both."
        )
    every = [*observed.names, *observed.respelt(spellings)]
    return Classes.among(every, predicted.column.table_name).sorted().names
