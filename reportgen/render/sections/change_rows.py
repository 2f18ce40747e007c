"""The tables of old against new by segment and by class, for two models or two releases."""

from typing import NamedTuple

from reportgen.document import Evaluation, MultilabelResult, Result
from reportgen.findings.changes.breakdown import Breakdown, break_down, compared_models
from reportgen.findings.comparison import Pair
from reportgen.findings.words import named, plural, segment_name
from reportgen.releases.compare import ReleaseChanges
from reportgen.tasks.task import Task, task_of
from reportgen.text import formats

# A report's page has its own tables of segments and classes too, so it lists fewer.
MOST_IN_A_COMPARISON, MOST_IN_A_REPORT = 100, 20


class Row(NamedTuple):
    """A segment or a class. It has a `pair` only if both sides have it."""

    name: str
    old: Result | None
    new: Result | None
    pair: Pair | None = None


class Table(NamedTuple):
    """`groups` has the rows by their column. `more` counts those that are left out."""

    kind: str
    keys: list[str]
    groups: dict[str, list[Row]]
    more: int
    # Whether some row that both sides have counts as independent samples.
    is_partly_unpaired: bool

    def size(self, row: Row) -> str:
        """Its rows, or the weight of its class. Both are given where the sides differ."""
        sizes = [_size(self.kind, each) for each in (row.old, row.new) if each]
        return " → ".join(dict.fromkeys(map(formats.whole, sizes)))


def of_releases(changes: ReleaseChanges, task: Task) -> list[Table]:
    """The tables of a comparison."""
    found = Breakdown(changes.segments, changes.classes, changes.only_old, changes.only_new)
    return _tables(found, task, MOST_IN_A_COMPARISON)


def of_models(report: Evaluation, only_worse: bool = False) -> list[Table]:
    """The tables of the two models that a report's verdict is about, or only their losses."""
    if not (sides := compared_models(report)):
        return []
    found = break_down(*sides)
    # Within a report both models have the same pools, which its section on segments shows.
    found.only_old, found.only_new = (
        [each for each in side if not each.pooled] for side in (found.only_old, found.only_new)
    )
    if only_worse:
        segments, classes = ([*filter(_is_worse, each)] for each in (found.segments, found.classes))
        found = Breakdown(segments, classes, [], [])
    return _tables(found, task_of(report), MOST_IN_A_REPORT)


def subject(report: Evaluation) -> str:
    """For the title of those tables: each choice that a control could seem to have changed."""
    parts = [f" for {named(report.lead_model)}"] * (len(report.models) > 2)
    parts += [f" on {named(report.primary)}"] * (len(report.splits) > 1)
    return "".join(parts) + ", at the report's thresholds" * _has_thresholds(report)


def setting(report: Evaluation) -> str:
    """That the tables of `of_models` do not follow the page's controls."""
    parts = [f"on {named(report.primary)}"] * (len(report.splits) > 1)
    parts += ["at the report's thresholds"] * _has_thresholds(report)
    return f"The figures are {', '.join(parts)}." if parts else ""


def _has_thresholds(report: Evaluation) -> bool:
    return bool(report.lead.sweep or (report.labels and report.models[0].kind != "labels"))


def _tables(found: Breakdown, task: Task, most: int) -> list[Table]:
    classes, segments = (
        [Row(segment_name(pair.new), pair.old, pair.new, pair) for pair in pairs]
        for pairs in (found.classes, found.segments)
    )
    segments += [Row(_name(each), each, None) for each in found.only_old]
    segments += [Row(_name(each), None, each) for each in found.only_new]
    kinds = (
        (
            "Label" if task.result_type is MultilabelResult else "Class",
            classes,
            task.by_class_changes,
        ),
        ("Segment", segments, task.by_segment_changes),
    )
    return [_table(kind, rows, keys, most) for kind, rows, keys in kinds if rows]


def _is_worse(pair: Pair | None) -> bool:
    return bool(pair and any(each.verdict == "worse" for each in pair.metrics.values()))


def _size(kind: str, result: Result) -> float:
    cells = result.counts if kind != "Segment" else None
    return cells.tp + cells.fn if cells else result.rows


def _name(result: Result) -> str:
    return plural(result.pooled, "small group") if result.pooled else segment_name(result)


def _result(row: Row) -> Result:
    found = row.new or row.old
    assert found
    return found


def _table(kind: str, rows: list[Row], keys: tuple[str, ...], most: int) -> Table:
    """Those that got worse are kept first, and then the largest."""
    ranked = sorted(rows, key=lambda row: (not _is_worse(row.pair), -_size(kind, _result(row))))
    kept, groups = set(map(id, ranked[:most])), dict[str, list[Row]]()
    for row in (each for each in rows if id(each) in kept):
        groups.setdefault(_result(row).column, []).append(row)
    known = [key for key in keys if any(key in _result(row).metrics for row in rows)]
    known += ["review_rate"] * any(row.pair and "review_rate" in row.pair.metrics for row in rows)
    unpaired = any(row.pair and not (row.pair.pairing and row.pair.pairing.by) for row in rows)
    return Table(kind, known, groups, len(rows) - len(kept), unpaired)
