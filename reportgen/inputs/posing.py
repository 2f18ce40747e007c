"""Settling which problem the data poses. Labels and score columns each shed light on the other."""

import re
from dataclasses import dataclass
from itertools import compress

from reportgen.errors import InputError, SettingsError, listed
from reportgen.inputs import names
from reportgen.inputs.classes import FRACTION, Classes
from reportgen.inputs.labels import LabelColumn, Problem, observed_classes, pose_problem
from reportgen.inputs.outputs import Output, discover, read_output
from reportgen.inputs.roles import Roles
from reportgen.settings import Settings


@dataclass(frozen=True)
class Posed:
    problem: Problem
    label: LabelColumn
    predicted: LabelColumn | None
    outputs: list[Output]


def pose(roles: Roles, settings: Settings, in_python: bool) -> Posed:
    label = LabelColumn(roles.label.read())
    # A label such as "NA" is a class if an option or a score column speaks of it.
    patterns = [m.pattern for m in roles.models if m.pattern] or (*names.CLASS_COLUMNS, "{}")
    vouched = [name for pattern in patterns for name in roles.class_columns(pattern)]
    vouched += filter(None, (settings.positive, *settings.classes))
    observed = observed_classes(label, None, vouched)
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
    problem = pose_problem(label, observed, scored and (list(settings.classes) or scored), settings)
    return Posed(
        problem, label, predicted, [output.for_problem(problem, settings) for output in outputs]
    )


def _look_for_answers(roles: Roles, output: Output, settings: Settings) -> None:
    """A score that may be the confidence in an answer can't be read without that answer."""
    declared = settings.score_is == "confidence"
    if declared or output.may_be_confidence(settings):
        # Hugging Face's pipelines call their answer "label".
        if len(found := roles.conventional((*names.PREDICTED, "label"))) == 1:
            roles.predicted = found[0]
        elif declared:
            raise SettingsError("--score-is confidence needs the answers: add --predicted COL.")


def _scored_classes(
    outputs: list[Output], predicted: LabelColumn | None, observed: Classes, settings: Settings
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
