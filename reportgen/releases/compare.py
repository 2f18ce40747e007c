"""What changed from one saved report to another."""

from typing import Any

import msgspec
import numpy as np

from reportgen.document import FORMAT, Drift, Evaluation, Notice, OverallVerdict, Result
from reportgen.errors import as_flag
from reportgen.findings import matching
from reportgen.findings.changes import losses
from reportgen.findings.changes.breakdown import break_down
from reportgen.findings.changes.deciding import common_metric
from reportgen.findings.comparison import Pair, judge_by_metric, of_results
from reportgen.findings.gate.f_betas import with_f_betas
from reportgen.findings.notices import drift_notice
from reportgen.findings.pairing import Side, advice
from reportgen.findings.verdict import between_reports
from reportgen.findings.words import named
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.arrays import Floats
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.sweep import locate, sweep_counts
from reportgen.stats.drift import score_drift
from reportgen.tasks.task import task_of


class Altered(msgspec.Struct):
    """A setting or fact in which two reports differ."""

    what: str
    old: Any
    new: Any


class ReleaseChanges(msgspec.Struct, kw_only=True):
    """The document that `compare` writes. `old` and `new` name the releases."""

    format: int = FORMAT
    kind: str = "changes"
    old: str
    new: str
    verdict: OverallVerdict
    main_metric: str
    overall: Pair
    segments: list[Pair]
    classes: list[Pair]
    only_old: list[Result]
    only_new: list[Result]
    drift: Drift | None
    altered: list[Altered]
    notices: list[Notice]


def compare(old: Evaluation, new: Evaluation) -> ReleaseChanges:
    """The new report's lead against its counterpart in the old one, as a whole and in its parts."""
    old, new = with_f_betas(old, new.lead.metrics), with_f_betas(new, old.lead.metrics)
    before, now = matching.leading_pair(old, new)
    for each in (old, new):
        each.need("classes")
    # A payoff is a total, and so would mostly show the change in the number of rows.
    tables = (each for result in new.results for each in (result, *(result.per_class or ())))
    own = (each.key for each in METRICS.among(key for each in tables for key in each.metrics))
    keys = [key for key in own if key != "payoff"]
    sides = Side(old, before), Side(new, now)
    overall, parts = of_results(*sides, keys), break_down(*sides, keys)
    judge_by_metric([overall.metrics], new.level)

    names = [each.presentation.release or default for each, default in ((old, "old"), (new, "new"))]
    if names[0] == names[1]:
        names = [f"{names[0]} (old)", f"{names[1]} (new)"]
    drift = _drift(old, new, overall)
    notices = [
        Notice("restated", f"{named(name)} is a what-if, restated at another threshold.")
        for name, each in zip(names, (old, new), strict=True)
        if each.what_if
    ]
    notices += losses.notices(parts, new, named(names[1]), named(names[0]))
    notices += [drift_notice(drift, *map(named, names))] if drift and drift.alarm else []
    notices += [Notice("not_paired", text) for text in advice(*sides)]
    return ReleaseChanges(
        old=names[0],
        new=names[1],
        verdict=between_reports(old, new, new.gated_metrics),
        main_metric=main if (main := task_of(new).main) in overall.metrics else common_metric(new),
        overall=overall,
        **msgspec.structs.asdict(parts),
        drift=drift,
        altered=_altered(old, new, overall),
        notices=notices,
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
        "Review threshold": result.review and result.review.threshold,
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
    edges = np.unique(np.abs(under[0][known, None] - np.arange(1, 10) / 10).argmin(axis=0))
    old_share, new_share = (np.r_[0, share[known][edges], 1] for share in under)
    sizes = pair.old.effective_rows or pair.old.rows, pair.new.effective_rows or pair.new.rows
    return score_drift(old_share, new_share, sizes, new.level)
