"""What a model's numbers mean: probabilities, ranks, or its confidence in its own answer."""

from typing import cast

import numpy as np

from reportgen.document import Notice, ScoreKind
from reportgen.errors import InputError, option, quoted
from reportgen.findings.words import named
from reportgen.inputs.infer.problem import ENOUGH_ROWS, InferredColumns
from reportgen.inputs.infer.ranges import ROUNDING, stray_notice
from reportgen.inputs.infer.score_columns import ScoreColumns
from reportgen.inputs.predictions import Scores
from reportgen.inputs.table import names
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Flags, Floats, Ints, blocks

RANGES = {"probability": 1, "percent": 100}
KINDS = {
    "probability": "probabilities",
    "percent": "percentages",
    "logit": "log odds",
    "rank": "scores that only rank",
}


def check_range(raw: ScoreColumns, score_is: str | None) -> None:
    """Refuse a score outside the range of its declared kind."""
    if top := (raw.certainty if score_is == "confidence" else RANGES.get(score_is or "")):
        # Past rounding error, so that the score named is one that is really wrong.
        low, high = -ROUNDING * top, (1 + ROUNDING) * top
        outside = ((raw.values < low) | (raw.values > high)).reshape(len(raw.values), -1)
        if outside.any():
            row, at = np.unravel_index(outside.argmax(), outside.shape)
            problem = f", which is not within 0..{top} as {option('score_is', score_is)} says."
            raise raw.columns[min(int(at), len(raw.columns) - 1)].error(int(row), problem)


def _kind_of(values: Floats, settings: Settings) -> ScoreKind:
    if settings.score_is in KINDS:
        return cast(ScoreKind, settings.score_is)
    in_unit = values.min() >= 0 and values.max() <= 1
    return "probability" if in_unit and not settings.lower_is_positive else "rank"


def interpret(
    raw: ScoreColumns,
    values: Floats,
    answers: Ints | None,
    inferred: InferredColumns,
    settings: Settings,
) -> tuple[Scores, str]:
    """A model's scores, and the line that says how they were understood."""
    whose = f" of {quoted(raw.name)}" if len(inferred.raw_scores) > 1 else ""
    start = f"Score{whose}: {raw.origin}"
    if not inferred.problem.binary:
        model = _many_class_scores(raw, values, answers, settings)
        return model, f"{start}, {KINDS.get(model.kind, 'the confidence in the predicted class')}"
    flagged = None if answers is None else answers.view(bool)
    if settings.score_is == "confidence" or _is_confidence(raw, values, flagged, settings):
        assert flagged is not None and inferred.predicted
        values = _from_confidence(values, flagged, raw.certainty)
        model = Scores(raw.name, "percent" if raw.certainty > 1 else "probability", values, flagged)
        return model, (
            f"{start}, the probability of the class in column"
            f" {quoted(inferred.predicted.column.name)}, converted to that of the positive class"
        )
    model, meaning = as_they_are(raw.name, values, flagged, settings)
    return model, f"{start}, {meaning}"


def as_they_are(
    name: str, values: Floats, flagged: Flags | None, settings: Settings
) -> tuple[Scores, str]:
    """Scores that each speak of a positive class or a label, and what they mean in words."""
    kind = _kind_of(values, settings)
    direction = "; lower is positive" if settings.lower_is_positive else ""
    return Scores(name, kind, values, flagged), KINDS[kind] + direction


def slack_of_a_sum(classes: int) -> float:
    """How far from 1 a row's probabilities may add up, since files round them."""
    return 0.02 + 0.0005 * classes


def _is_confidence(
    raw: ScoreColumns, values: Floats, predicted: Flags | None, settings: Settings
) -> bool:
    """Whether two classes' scores are a confidence: certainly so, certainly not, or an error."""
    if not raw.may_be_confidence(settings):
        return False
    half = raw.certainty / 2
    if predicted is not None:
        if predicted.all() or np.median(values[~predicted]) < half:
            return False  # both readings agree, or negative answers come with low scores
        if predicted.any() and values[~predicted].max() > values[predicted].min():
            return True  # no threshold on the score gives these predictions
        if settings.score_is:
            return False
    elif values.min() < half:
        return False
    elif not raw.is_named_confidence:
        from_half = half == 0.5 and values.min() < min(0.55, float(values.max()))
        if len(values) < ENOUGH_ROWS or not from_half:
            return False
    raise InputError(
        f"{raw.columns[0].where} is high for negatives too, as if it were the probability of the"
        f" predicted class, not of the positive one. If so, add {option('score_is', 'confidence')}"
        f" and {option('predicted', 'COL')}, and check that {option('label')} is the truth and not"
        f" the prediction. If not, add {option('score_is', 'probability' if half < 1 else 'rank')}."
    )


def _from_confidence(confidence: Floats, predicted: Flags, certainty: int) -> Floats:
    # Rounded, so that 1 - 0.88 ties with a 0.12 elsewhere.
    digits = np.finfo(confidence.dtype).precision - len(str(certainty)) + 1
    opposite = np.round(certainty - confidence.astype(float), digits).astype(confidence.dtype)
    return np.where(predicted, confidence, opposite)


def _many_class_scores(
    raw: ScoreColumns, values: Floats, predicted: Ints | None, settings: Settings
) -> Scores:
    if settings.lower_is_positive:
        raise InputError(
            f"{option('lower_is_positive', True)} is for two classes. Add {option('positive')} and"
            f" {option('one_vs_rest', True)}."
        )
    if raw.classes is None:
        return Scores(raw.name, "labels", None, predicted, confidence=values)
    if settings.score_is == "percent":
        values = values / 100
    elif settings.score_is == "logit":
        values = np.exp(values - values.max(axis=1, keepdims=True))
        values /= values.sum(axis=1, keepdims=True)
    sums = values.sum(axis=1)
    slack = slack_of_a_sum(values.shape[1])
    in_unit = values.min() >= 0 and values.max() <= 1 and settings.score_is != "rank"
    if in_unit and sums.max() <= 1 + slack and sums.min() < 1 - slack and not settings.classes:
        raise InputError(
            f"{raw.columns[0].table_name}: the probabilities in {raw.origin} add up to as"
            f" little as {sums.min():.3g}, so a class's column seems to be lacking. Name all the"
            f" classes with {option('classes')}, or add {option('score_is', 'rank')} if these are"
            " all."
        )
    kind: ScoreKind = "probability" if in_unit and np.abs(sums - 1).max() <= slack else "rank"
    answer = likeliest(values) if predicted is None else predicted
    return Scores(raw.name, kind, values, answer, values[np.arange(len(values)), answer])


def likeliest(values: Floats) -> Ints:
    """Each row's class of highest score.

    By blocks, since argmax would copy a whole matrix that is stored by column.
    """
    return np.concatenate([values[rows].argmax(axis=1) for rows in blocks(len(values), 256)])


def stray_notices(models: list[Scores], count: Floats | None) -> list[Notice]:
    """For each model whose scores would be probabilities but for a few."""
    ranks = [(m.name, m.values) for m in models if m.kind == "rank" and m.values is not None]
    return [notice for name, values in ranks if (notice := stray_notice(name, values, count))]


def label_notices(
    column: str, label: Flags, models: list[Scores], undeclared: bool
) -> list[Notice]:
    """A warning where the "truth" looks like the model's own answer."""
    signs = ["Its name says so."] if names.folded(column) in names.PREDICTED else []
    if label.dtype == bool and len(label) >= 10 and label.any() and not label.all():
        for model in models:
            if model.kind != "probability" or (scores := model.values) is None:
                continue
            # The first rows nearly always settle it, and spare a pass over all.
            head = scores[:1000] > 0.5
            if np.array_equal(head, label[:1000]) and np.array_equal(scores > 0.5, label):
                signs.append("It is positive exactly where the score is above 0.5.")
            elif undeclared and head.all() and scores.min() > 0.5:
                signs.append("Every score is above 0.5, as a model's confidence in its answer is.")
    if not signs:
        return []
    text = (
        f"Column {named(column)} may hold the model's predictions, not the truth. {signs[0]} If so,"
        " this report measures nothing: give the actual outcomes as the label."
    )
    return [Notice("label_may_be_prediction", text)]
