"""Old against new for each segment and each class, of two models or of two releases."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from reportgen.document import BinaryResult, Evaluation, Result
from reportgen.findings.comparison import (
    BY_ROW,
    Pair,
    judge_by_metric,
    of_models,
    of_results,
    of_segments,
)
from reportgen.findings.groups.weak_segments import weak_metrics
from reportgen.findings.matching import same_label
from reportgen.findings.pairing import Side
from reportgen.tasks.task import task_of
from reportgen.text.names import find_name
from reportgen.text.spelling import loose, plain_group


class Breakdown(Struct):
    """A class or a label is a result against the rest, whose `segment` names it.

    The segments without a partner include the pools, whose groups may differ.
    """

    segments: list[Pair]
    classes: list[Pair]
    only_old: list[Result]
    only_new: list[Result]


def break_down(old: Side, new: Side, keys: Iterable[str] | None = None) -> Breakdown:
    """The changes in these metrics, by default those that are shown, with their verdicts."""
    task, found = task_of(new.report), Breakdown([], [], [], [])
    keys = list(
        keys
        or (
            *task.by_segment_changes,
            *task.by_class_changes,
            *weak_metrics(new.report),
            *["roc_auc"] * bool(new.report.labels),
        )
    )
    earlier = {c: find_name(c, old.report.segment_columns) for c in new.report.segment_columns}
    for column, before in earlier.items():
        olds, news = _segments(old, before), _segments(new, column)
        matches = of_segments((old.report, new.report), olds, news, keys)
        found.segments += matches.pairs
        found.only_old += matches.vanished + [each for each in olds if each.pooled]
        found.only_new += matches.new + [each for each in news if each.pooled]
    for column in (each for each in old.report.segment_columns if each not in earlier.values()):
        found.only_old += _segments(old, column)
    before_by_name = dict(_classes(old))
    found.classes = [
        of_results(before_by_name[name], side, keys)
        for name, side in _classes(new)
        if name in before_by_name
    ]
    found.classes += _labels(old, new, keys)
    for family in (found.segments, found.classes):
        judge_by_metric((pair.metrics for pair in family), new.report.level)
    return found


def compared_models(report: Evaluation) -> tuple[Side, Side] | None:
    """The two of a report's own models that its verdict is about, the baseline first."""
    if len(report.models) < 2 or report.verdict is None:
        return None
    names = report.verdict.baseline, report.verdict.model
    old, new = (Side(report, report.result(name, report.primary)) for name in names)
    return old, new


def _segments(side: Side, column: str | None) -> list[Result]:
    return side.report.segments(side.result.model, side.result.split, column) if column else []


def _labels(old: Side, new: Side, keys: list[str]) -> Iterator[Pair]:
    """Two models of one report were paired by row. Only what names and counts a label is kept."""
    for name in (each.name for each in new.report.labels if "labels" not in new.report.omitted):
        views = same_label(name, old.report), new.report.of_label(name)
        before, now = (
            v.result(x.result.model, x.result.split) for v, x in zip(views, (old, new), strict=True)
        )
        if old.report is new.report:
            stored = of_models(views[1], before, now).metrics
            pair = Pair(before, now, {k: replace(stored[k]) for k in keys if k in stored}, BY_ROW)
        else:
            pair = of_results(Side(views[0], before), Side(views[1], now), keys)
        pair.old, pair.new = (
            replace(each, segment={"label": name}, sweep=None, histogram=None)
            for each in (before, now)
        )
        yield pair


def _classes(side: Side) -> Iterator[tuple[str, Side]]:
    report, whole = side
    for name, own in zip(whole.classes or (), whole.per_class or (), strict=False):
        result = BinaryResult(
            model=whole.model,
            split=whole.split,
            segment={report.data.label_column: name},
            rows=whole.rows,
            threshold=None,
            metrics=own.metrics,
            counts=own.counts,
            group_sums=own.group_sums,
            against_first=own.against_first,
        )
        yield loose(name, plain_group), Side(report, result)
