"""One result held against another: of a model, a source, a group or a release.

Match results by their coordinates, take the differences, and judge those as a family of tests.
Which whole results of two reports correspond is in `matching`.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct, structs

from reportgen.document import Difference, Evaluation, Gap, Pairing, Result, Tested, Verdict
from reportgen.findings import pairing
from reportgen.findings.changes.absent_labels import withhold_unlike_means
from reportgen.findings.changes.flattery import allow_for_tuning
from reportgen.findings.folds.spread import allow_for_training
from reportgen.findings.pairing import Side
from reportgen.findings.words import segment_name
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.differences import judge, unpaired_difference
from reportgen.text.spelling import plain_group

BY_ROW = Pairing("position", 1, 0, "The two are paired by row.")


class Pair(Struct):
    """Two results, with new minus old for metrics that both have."""

    old: Result
    new: Result
    metrics: dict[str, Difference]
    # How far group sums paired them, where those were tried.
    pairing: Pairing | None = None


class Matches(NamedTuple):
    """The results that have a partner, and those that only the new or the old side has."""

    pairs: list[Pair]
    new: list[Result]
    vanished: list[Result]


def unpaired(
    old: Result, new: Result, level: float, keys: Iterable[str] | None = None, tests: int = 1
) -> Pair:
    """As independent samples. The intervals hold for so many `tests` at once."""
    keys = [each.key for each in METRICS.among(new.metrics)] if keys is None else keys
    # Net benefits at two thresholds weigh a false alarm differently.
    unlike = None if old.threshold == new.threshold else "net_benefit"
    shared = (key for key in keys if key in old.metrics and key in new.metrics and key != unlike)
    found = {k: unpaired_difference(new.metrics[k], old.metrics[k], level, tests) for k in shared}
    return Pair(old, new, found)


def of_results(
    old: Side, new: Side, keys: Iterable[str] | None = None, payoff_rows: float | None = None
) -> Pair:
    """Paired as far as their group sums allow. `payoff_rows` is what both payoffs are scaled to."""
    pair = unpaired(old.result, new.result, new.report.level, keys)
    pair.pairing = found = pairing.pairing(old, new)
    for key, apart in pair.metrics.items() if found.by else ():
        pair.metrics[key] = pairing.difference(old, new, key, found.groups, payoff_rows) or apart
    if old.report is new.report and (by_row := _by_row(old.result, new.result, new.report)):
        pair.metrics |= {key: by_row[key] for key in pair.metrics if key in by_row}
        pair.pairing = BY_ROW
    allow_for_training(pair.metrics, old, new, payoff_rows)
    if found.by:  # independent samples' own intervals have allowed for it
        allow_for_tuning(pair.metrics, old.result, new.result, new.report.level)
    withhold_unlike_means(pair.metrics, old, new)
    return pair


def _by_row(old: Result, new: Result, report: Evaluation) -> dict[str, Difference]:
    """Copies of a small segment's or class's stored changes, if one side is the first model."""
    first = report.models[0].name
    if old.model == first:
        return {key: structs.replace(each) for key, each in (new.against_first or {}).items()}
    return {
        k: _negated(each) for k, each in (old.against_first or {}).items() if new.model == first
    }


def of_models(evaluation: Evaluation, old: Result, new: Result) -> Pair:
    """The baseline and a challenger on one source, either way round. Paired, if the report is."""
    if paired := evaluation.comparison(new.model, new.split):
        return Pair(old, new, paired.metrics)
    if paired := evaluation.comparison(old.model, old.split):
        return Pair(old, new, {key: _negated(each) for key, each in paired.metrics.items()})
    return unpaired(old, new, evaluation.level)


def _negated(change: Difference) -> Difference:
    def turned(own: Difference | Tested) -> Tested:
        value, low, high = (each and -each for each in (own.value, own.high, own.low))
        return Tested(value, low, high, own.p)

    own, (cases, folds) = (
        turned(change),
        (x and turned(x) for x in (change.over_cases, change.over_folds)),
    )
    return Difference(
        own.value,
        own.low,
        own.high,
        change.reason,
        expected=change.expected and -change.expected,
        p=own.p,
        over_cases=cases,
        over_folds=folds,
    )


def of_segments(
    reports: tuple[Evaluation, Evaluation],
    old: list[Result],
    new: list[Result],
    keys: Iterable[str],
) -> Matches:
    """One column's segments in two reports. Pools have no partner, since their groups differ."""
    before, after = (
        {
            tuple(name and plain_group(name) for name in (r.segment or {}).values()): r
            for r in side
            if not r.pooled
        }
        for side in (old, new)
    )
    return Matches(
        [
            of_results(Side(reports[0], before[name]), Side(reports[1], r), keys)
            for name, r in after.items()
            if name in before
        ],
        [result for name, result in after.items() if name not in before],
        [result for name, result in before.items() if name not in after],
    )


def largest_gaps(segments: list[Result], keys: Iterable[str], level: float) -> list[Gap]:
    """For each metric, the two of a column's segments that lie furthest apart."""
    gaps = []
    for key in keys:
        known = [r for r in segments if not r.pooled and r.metrics[key].value is not None]
        if len(known) > 1:
            lowest, *_, highest = sorted(known, key=lambda each: each.metrics[key].value or 0)
            # The largest of many gaps was picked, so its interval holds for all pairs at once.
            pairs = math.comb(len(known), 2)
            gap = unpaired(lowest, highest, level, [key], pairs).metrics[key]
            gap.p_adjusted = None if gap.p is None else min(1.0, gap.p * pairs)
            gaps.append(Gap(key, segment_name(highest), segment_name(lowest), gap))
    return gaps


def judge_by_metric(members: Iterable[Mapping[str, Difference]], level: float) -> None:
    """Set each difference's verdict. Those in one metric are a family of tests."""
    families = defaultdict(list)
    for differences in members:
        for key, difference in differences.items():
            families[key].append((difference, METRICS[key].direction))
    for family in families.values():
        judge(family, level)


def judge_models(report: Evaluation) -> None:
    """The challengers on one source are a family of tests, and all their labels are another."""
    families = defaultdict(list)
    for each in report.comparisons:
        own = report if each.label is None else report.of_label(each.label)
        old, new = (own.result(name, each.split) for name in (each.baseline, each.model))
        allow_for_tuning(each.metrics, old, new, report.level)
        families[each.split, each.label is None].append(each.metrics)
    for family in families.values():
        judge_by_metric(family, report.level)


def judge_together(
    members: Iterable[tuple[Pair, Mapping[str, int]]], level: float
) -> list[dict[str, Verdict]]:
    """Verdicts on some metrics of each pair, as one family of tests. The pairs stay as they are.

    Each metric comes with its direction: 1 if more is better, and -1 if less is.
    """
    tests = [
        {key: (structs.replace(pair.metrics[key]), way) for key, way in directions.items()}
        for pair, directions in members
    ]
    judge([test for own in tests for test in own.values()], level)
    return [{key: test[0].verdict or "unclear" for key, test in own.items()} for own in tests]
