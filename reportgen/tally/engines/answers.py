"""What a score for each of many classes says of a row, worked out in the engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from reportgen.inputs.infer.score_kinds import likeliest
from reportgen.inputs.predictions import Scores
from reportgen.stats.arrays import Floats, Ints, taken
from reportgen.stats.calibration.probabilities import EPSILON
from reportgen.stats.multiclass import TOP, top_hits
from reportgen.tally.engines.frames import as_text, total
from reportgen.tally.engines.views import View, Views


@dataclass(frozen=True, kw_only=True)
class Answers(Scores):
    """`misses` counts the top-k accuracies that an entry fails, and `loss` is its mean log loss."""

    misses: Ints
    loss: Floats

    def take(self, index: Ints) -> "Answers":
        predicted, misses, loss = taken(index, self.predicted, self.misses, self.loss)
        return replace(self, predicted=predicted, misses=misses, loss=loss)


def drawn_scores(views: Views, model: Scores) -> Scores:
    """The model's scores for the rows of the sample."""
    assert views.drawn
    values = np.stack(views.drawn.scores[model.name]).T
    answer = likeliest(values)
    return Scores(model.name, model.kind, values, answer, values[np.arange(len(answer)), answer])


def _with_answers(views: Views, models: Sequence[Scores]) -> Any:
    """With the "actual" class, and each model's best score, answer, misses and loss."""
    cells = views.cells
    key = cells.columns.source.inner[cells.columns.truths[0]]
    labels = cells.rows.label[: len(cells.kept)].tolist()
    numbers = dict(zip(cells.texts(key)[cells.kept].tolist(), labels, strict=True))
    text = nw.col("actual")
    found = [nw.when(text == spelt).then(number) for spelt, number in numbers.items()]
    frame = cells.frame.with_columns(actual=as_text(key)).with_columns(actual=nw.coalesce(found))
    actual = nw.col("actual")
    for at, model in enumerate(models):
        scores = list(enumerate(each.values for each in views.scores[model.name]))
        best, own, ahead = (nw.col(f"{name}{at}") for name in ("best", "own", "ahead"))
        frame = frame.with_columns(
            nw.max_horizontal(each for _, each in scores).alias(f"best{at}"),
            nw.coalesce(nw.when(actual == k).then(each) for k, each in scores).alias(f"own{at}"),
        )
        # As in memory, the first of equal scores comes first.
        outranking = ((each > own) | ((each == own) & (actual > k)) for k, each in scores)
        frame = frame.with_columns(
            nw.coalesce(nw.when(each == best).then(k) for k, each in scores).alias(f"answer{at}"),
            total([each.cast(nw.Int32) for each in outranking]).alias(f"ahead{at}"),
            (0 - own.clip(EPSILON, 1 - EPSILON).log()).alias(f"loss{at}"),
        )
        misses = total([(ahead >= k).cast(nw.Int32) for k in TOP])
        frame = frame.with_columns(misses.alias(f"misses{at}"))
    return frame


def answers_of(views: Views, models: Sequence[Scores]) -> View:
    """By the actual class and each model's answer."""
    assert views.drawn
    named = [nw.col(f"{name}{at}") for at in range(len(models)) for name in ("answer", "misses")]
    losses = [nw.col(f"loss{at}") for at in range(len(models))]
    groups = views.groups(views.keys(), [*named, *losses], named, _with_answers(views, models))
    own = [each.astype(np.intp) for each in groups.lowest[: len(named)]]
    label, found, drawn = views.cells.rows.label[views.drawn.cell], [], []
    for at, model in enumerate(models):
        answer, misses, loss = own[2 * at], own[2 * at + 1], groups.mean[len(named) + at]
        found.append(Answers(model.name, model.kind, None, answer, misses=misses, loss=loss))
        rows = drawn_scores(views, model)
        assert rows.values is not None and rows.predicted is not None
        hits = top_hits(label, rows.values, rows.values[np.arange(len(label)), label])
        drawn += [rows.predicted, sum((~each for each in hits.values()), np.zeros_like(label))]
    return views.view(groups, found, views.locate(groups.cell, views.keys(), own, drawn))


def confidence_of(views: Views, model: Scores) -> View:
    """Right answers against wrong ones, by narrow bins of the answer's score."""
    assert views.drawn
    best = replace(views.scores[model.name][0], values=nw.col("best0"))
    is_right = (nw.col("answer0") == nw.col("actual")).cast(nw.Int32)
    keys = views.keys(segments=False)
    groups = views.fine_groups(best, keys, [is_right], _with_answers(views, [model]))
    (values, bins), right = groups.binned(0, best.precision), groups.lowest[1] > 0
    rows = drawn_scores(views, model)
    assert rows.confidence is not None
    drawn = [rows.predicted == views.cells.rows.label[views.drawn.cell], bins.of(rows.confidence)]
    entry = views.locate(groups.cell, keys, [right, bins.of(values)], drawn)
    found = views.view(groups, [Scores(model.name, model.kind, values, bins=bins)], entry)
    found.tally = replace(found.tally, label=right)
    return found
