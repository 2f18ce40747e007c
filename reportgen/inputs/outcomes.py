"""What happened in each row, and what the models said, where a row has one class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.document import Notice
from reportgen.errors import SettingsError, option, quoted
from reportgen.inputs.infer import score_kinds
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.discovery import unused_score_notices
from reportgen.inputs.infer.named_scores import unpack_best_answer
from reportgen.inputs.infer.problem import InferredColumns, infer_columns
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.predictions import Scores
from reportgen.inputs.table.missing import MissingValues, Narrowing
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Ints


@dataclass(frozen=True)
class Outcomes:
    """The truth and the models' output, as `Predictions` holds them, and how they were read."""

    label: NDArray[Any]
    models: list[Scores]
    classes: Classes
    understood: list[str]
    notices: list[Notice]
    # The names of the columns that hold the models' output.
    outputs: set[str]
    labels: tuple[str, ...] = ()


# What scores mean is settled only once the rows that lack a value are gone.
Pending = Callable[[Narrowing], Outcomes]


def read_classes(
    roles: Roles, settings: Settings, missing: MissingValues, in_python: bool
) -> Pending:
    """Read the actual classes and the models' columns, and note the rows that lack any."""
    if roles.predicted_pattern:
        raise SettingsError(
            f"{option('predicted', roles.predicted_pattern)} is for several labels a row. Here"
            " give the one column of predicted classes."
        )
    if settings.score_is in (None, "confidence") and unpack_best_answer(roles):
        settings = replace(settings, score_is="confidence")
    inferred = infer_columns(roles, settings, in_python)
    problem = inferred.problem
    every_actual, every_answer = _classes(inferred, missing)
    for raw in inferred.raw_scores:
        missing.note_numbers(raw.columns, raw.values, "score")
        score_kinds.check_range(raw, settings.score_is)

    def finish(narrow: Narrowing) -> Outcomes:
        actual, answers = narrow(every_actual), narrow(every_answer)
        described = [
            score_kinds.interpret(raw, raw.narrowed(narrow, settings), answers, inferred, settings)
            for raw in inferred.raw_scores
        ] or [_classes_alone(inferred, answers)]
        models, lines = map(list, zip(*described, strict=True))
        label = actual.view(bool) if problem.binary else actual.astype(np.intp)
        name = roles.label.name
        notices = score_kinds.label_notices(name, label, models, settings.score_is is None)
        notices += [] if inferred.raw_scores else unused_score_notices(roles)
        outputs = {column.name for raw in inferred.raw_scores for column in raw.columns}
        outputs |= {inferred.predicted.column.name} if inferred.predicted else set()
        lines.insert(0, problem.in_words(name, roles.is_one_hot))
        return Outcomes(label, models, problem.classes, lines, notices, outputs)

    return finish


def _classes(inferred: InferredColumns, missing: MissingValues) -> tuple[Ints, Ints | None]:
    """Each row's actual class and, if the data has one, its predicted class."""
    problem = inferred.problem
    actual = inferred.label.codes(problem)
    missing.note(inferred.label.column, actual < 0, "label")
    if inferred.predicted is None:
        return actual, None
    answers = inferred.predicted.codes(problem)
    missing.note(inferred.predicted.column, answers < 0, "prediction")
    return actual, answers


def _classes_alone(inferred: InferredColumns, answers: Any) -> tuple[Scores, str]:
    assert inferred.predicted
    name = inferred.predicted.column.name
    line = f"Predicted class: column {quoted(name)}, with no scores"
    if inferred.problem.binary:
        return Scores(name, "labels", answers.astype(float)), line
    return Scores(name, "labels", None, answers), line
