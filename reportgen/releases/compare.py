"""What changed from one saved report to another."""

from typing import Any

import msgspec
import numpy as np

from reportgen.document import FORMAT, Difference, Drift, Evaluation, Notice, OverallVerdict, Result
from reportgen.errors import as_flag
from reportgen.findings import matching
from reportgen.findings.notices import drift_notice
from reportgen.findings.verdict import between_reports
from reportgen.findings.words import named
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.arrays import Floats
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.sweep import locate, sweep_counts
from reportgen.stats.differences import judge, unpaired_difference
from reportgen.stats.drift import score_drift
from reportgen.tasks.task import task_of


class Pair(msgspec.Struct):
    """A result of each report, with new minus old for the metrics that both have."""

    old: Result
    new: Result
    metrics: dict[str, Difference]


class Altered(msgspec.Struct):
    what: str
    old: Any
    new: Any


class ReleaseChanges(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    kind: str = "changes"
    old: str
    new: str
    verdict: OverallVerdict
    main_metric: str
    overall: Pair
    segments: list[Pair]
    drift: Drift | None
    altered: list[Altered]
    notices: list[Notice]


def compare(old: Evaluation, new: Evaluation) -> ReleaseChanges:
    matching.check_comparable(old, new)
    for each in (old, new):
        each.need("classes")
    now, before = matching.leading_pair(new, old)
    overall = _pair(before, now, new.level)
    segments = [
        _pair(*pair, new.level)
        for column in new.segment_columns
        if (earlier := matching.old_column(column, old))
        for pair in matching.pair_segments(
            old.segments(before.model, before.split, earlier),
            new.segments(now.model, now.split, column),
        ).pairs
    ]
    for key, difference in overall.metrics.items():
        direction = METRICS[key].direction
        judge([(difference, direction)], new.level)
        judge(
            [(each.metrics[key], direction) for each in segments if key in each.metrics], new.level
        )

    names = [each.presentation.release or default for each, default in ((old, "old"), (new, "new"))]
    if names[0] == names[1]:
        names = [f"{names[0]} (old)", f"{names[1]} (new)"]
    drift = _drift(old, new, overall)
    notices = [drift_notice(drift, *map(named, names))] if drift and drift.alarm else []
    if matching.same_data(old, new):
        notices.append(Notice("same_data", matching.SAME_DATA))
    return ReleaseChanges(
        old=names[0],
        new=names[1],
        verdict=between_reports(new, now, old, before, new.gated_metrics),
        main_metric=main if (main := task_of(new).main) in overall.metrics else "balanced_accuracy",
        overall=overall,
        segments=segments,
        drift=drift,
        altered=_altered(old, new, overall),
        notices=notices,
    )


def _pair(old: Result, new: Result, level: float) -> Pair:
    # A payoff is a total, and so would mostly show the change in the number of rows.
    # Net benefits at two thresholds weigh a false alarm differently.
    unlike = {"payoff"} if old.threshold == new.threshold else {"payoff", "net_benefit"}
    keys = [key for key in METRICS if key in (old.metrics.keys() & new.metrics.keys()) - unlike]
    return Pair(
        old, new, {k: unpaired_difference(new.metrics[k], old.metrics[k], level) for k in keys}
    )


def _facts(evaluation: Evaluation, result: Result) -> dict[str, Any]:
    data = evaluation.data
    return {
        "Data": data.name,
        "SHA-256": data.sha256,
        "Rows read": data.rows_read,
        "Rows used": data.rows_used,
        "Model": result.model,
        "Source": result.split,
        "Threshold": result.threshold,
        "reportgen": evaluation.version,
        **{as_flag(name): value for name, value in evaluation.settings.items()},
        **evaluation.presentation.meta,
    }


def _altered(old: Evaluation, new: Evaluation, overall: Pair) -> list[Altered]:
    before, after = _facts(old, overall.old), _facts(new, overall.new)
    plain = msgspec.json.encode  # a tuple that was saved comes back as a list
    return [
        Altered(what, before.get(what), after.get(what))
        for what in before | after
        if plain(before.get(what)) != plain(after.get(what))
    ]


def _drift(old: Evaluation, new: Evaluation, pair: Pair) -> Drift | None:
    """PSI over the old deciles, each moved to a threshold at which both reports have counts."""
    sides = [(e, r, r.sweep or r.confidence) for e, r in ((old, pair.old), (new, pair.new))]
    sweeps = [sweep for _, _, sweep in sides if sweep]
    if len(sweeps) < 2 or old.model(pair.old.model).kind != new.model(pair.new.model).kind:
        return None
    candidates = sorted({threshold for sweep in sweeps for threshold in sweep.threshold})
    under: list[Floats] = []
    known = np.ones(len(candidates), bool)
    for (evaluation, result, _), sweep in zip(sides, sweeps, strict=True):
        rule = FlagRule.of(evaluation)
        single = evaluation.model(result.model).single_precision
        places, exact = zip(
            *(locate(sweep, each, rule, single) for each in candidates), strict=True
        )
        flagged = sweep_counts(sweep).value("flagged_rate")[list(places)]
        under.append(flagged if rule.lower_is_positive else 1 - flagged)
        known &= exact
    old_share, new_share = (share[known] for share in under)
    edges = np.unique(np.abs(old_share[:, None] - np.arange(1, 10) / 10).argmin(axis=0))
    bins = np.stack(
        [np.diff(share[edges], prepend=0, append=1) for share in (old_share, new_share)]
    )
    bins = bins[:, bins.sum(axis=0) > 1e-12]
    sizes = pair.old.effective_rows or pair.old.rows, pair.new.effective_rows or pair.new.rows
    return score_drift(bins[0], bins[1], sizes, new.level)
