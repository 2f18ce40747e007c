"""The folds of a cross-validation. templates/page/features/folds.js is the twin that moves them."""

from collections.abc import Iterable, Mapping
from statistics import fmean, stdev
from typing import NamedTuple

from reportgen.document import Difference
from reportgen.metrics.catalogue import METRICS
from reportgen.render.page import readings
from reportgen.render.page.readings import Reading
from reportgen.render.text.fold_sentences import deviation
from reportgen.render.text.section_sentences import differences
from reportgen.render.view import View
from reportgen.tasks.task import Task
from reportgen.text import formats


def folded(view: View) -> View:
    """The view itself if its source has folds, or else its model on the first source that has."""
    report, model = view.evaluation, view.result.model
    if view.folds:
        return view
    split = next(split for split in report.splits if report.folds(model, split))
    return View(report, report.result(model, split))


def keys(view: View) -> list[str]:
    """The metrics whose spread is shown."""
    own = folded(view)
    wanted = own.with_asked([own.task.main, *own.task.leaderboard])
    return [key for key in wanted if key in own.folds[0].metrics]


def folds(view: View) -> list[Reading]:
    """Each fold of the view's model."""
    return [
        readings.now(View(view.evaluation, each), f"fold:{at}", name=each.fold or "")
        for at, each in enumerate(folded(view).folds)
    ]


class Strip(NamedTuple):
    """A metric from its lowest fold to its highest. Places are shares of the width.

    `band` reaches a standard deviation to each side of the `mean`.
    """

    dots: list[float]
    mean: float | None
    band: tuple[float, float] | None
    texts: dict[str, str]


def strip(view: View, key: str) -> Strip:
    """Of the folds in which the metric is defined."""
    found, style = (each.metrics[key].value for each in folded(view).folds), METRICS[key].style
    values = [each for each in found if each is not None]
    low, high = min(values, default=None), max(values, default=None)
    mean, sd = fmean(values) if values else None, stdev(values) if values[1:] else None
    shown = {"low": low, "high": high, "mean": mean}
    texts = {name: formats.show(each, style) for name, each in shown.items()}
    texts["sd"] = deviation(sd, style)
    if low is None or high is None or mean is None:
        return Strip([], None, None, texts)

    def place(value: float) -> float:
        return min(max((value - low) / (high - low), 0), 1) if high > low else 0.5

    band = place(mean - (sd or 0)), place(mean + (sd or 0))
    return Strip([*map(place, values)], place(mean), band, texts)


def tested(view: View) -> dict[str, Difference]:
    """The challenger's chief changes from the baseline, if there is one."""
    own, verdict = folded(view), view.evaluation.verdict
    found = differences(own) if view.challenger else {}
    return with_both_tests(found, verdict.metrics if verdict else (), own.task)


def with_both_tests(
    changes: Mapping[str, Difference], deciding: Iterable[str], task: Task
) -> dict[str, Difference]:
    """The changes that decide and the plainest ones, as far as they were tested over folds too."""
    wanted = (key for key in (*deciding, task.main, *task.pictured) if key in changes)
    return {key: changes[key] for key in wanted if changes[key].over_folds}
