"""Notices of the segments and classes that got worse, and of segments on one side only."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.document import Evaluation, Notice
from reportgen.findings.changes.breakdown import Breakdown
from reportgen.findings.comparison import Pair, judge_together, of_models
from reportgen.findings.groups.weak_segments import judged_size, place_of, weak_metrics
from reportgen.findings.sources import Sources
from reportgen.findings.words import in_plain_words, isolated, named, plural, segment_name, some_of
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.rates import as_rate, p_between
from reportgen.text.formats import percent, show

# Of segments, and of classes, so many get a sentence each. Others are named in the last one.
MOST_TOLD = 2
TRADED = {"recall": "fpr", "recall_micro": "any_false_alarm"}
TRADES = dict.fromkeys(TRADED, "catches fewer") | dict.fromkeys(
    TRADED.values(), "raises more false alarms"
)
OF_A_CLASS = {
    "recall": "it recognises {} of that class",
    "precision": "it is right {} of the time when it names that class",
}

OF_A_LABEL = {
    "recall": "it catches {} of the rows that have it",
    "precision": "it is right {} of the time when it flags that label",
    "roc_auc": "a row with it is ranked ahead of one without it {} of the time",
}


class Loss(NamedTuple):
    """`harm` is how much was lost at least: by the near end of the change's interval."""

    pair: Pair
    metric: str
    harm: float


def notices(found: Breakdown, report: Evaluation, new: str, old: str) -> list[Notice]:
    """`report` is the new side's. `new` and `old` are what sentences call the two sides."""
    told = []
    kind, kinds, of_one = (
        ("label", "labels", OF_A_LABEL) if report.labels else ("class", "classes", OF_A_CLASS)
    )
    for code, pairs, keys, many in (
        (f"{kind}_worse", found.classes, tuple(of_one), kinds),
        ("segment_worse", found.segments, weak_metrics(report), "segments"),
    ):
        losses = _losses(pairs, keys, report)
        for at, (pair, key, _) in enumerate(losses[:MOST_TOLD], 1):
            now, before = (percent(r.metrics[key].value or 0) for r in (pair.new, pair.old))
            name = named(segment_name(pair.new))
            if code != "segment_worse":
                place = f"on {name}: {of_one[key].format(now)}"
            else:
                what = in_plain_words(report, key, now)
                place = f"{place_of(pair.new)}: there {what}"
            # Where a gain in the other kind of error makes up for it, neither is simply worse.
            gain = _in_return(pair, key, report)
            how = TRADES[key] if gain else "does worse"
            text = f"{new} {how} than {old} {place}, against {before}.{gain}"
            if at == MOST_TOLD and losses[at:]:
                is_mixed = len({each.pair.new.column for each in losses}) > 1
                rest = [
                    f"{r.column} = " * is_mixed + segment_name(r)
                    for r in (x.pair.new for x in losses[at:])
                ]
                text += f" Other {many} that got worse: {some_of(rest)}."
            told.append(Notice(code, text, pair.new.model, pair.new.split, pair.new.segment, key))
            if pair.new.label is not None:
                told[-1].segment, told[-1].label = None, pair.new.label
    return told + list(_unmatched(found, report, new, old))


def on_other_sources(report: Evaluation, old: str, new: str) -> Iterator[Notice]:
    """The held-out sources on which a model that is not called worse is behind its baseline."""
    assert report.verdict
    sources, metric = Sources.of(report), METRICS[report.verdict.metric]
    others = [
        each
        for each in report.splits
        if each != report.primary and each not in sources.folds and not sources.is_training(each)
    ]
    pairs = [of_models(report, report.result(old, s), report.result(new, s)) for s in others]
    ways = {metric.key: metric.direction}
    pairs = [each for each in pairs if metric.key in each.metrics]
    verdicts = judge_together(((each, ways) for each in pairs), report.level)
    worse = [p for p, own in zip(pairs, verdicts, strict=True) if own[metric.key] == "worse"]
    if worse and report.verdict.outcome in ("better", "unclear"):
        first, *rest = sorted(
            worse, key=lambda p: (p.metrics[metric.key].value or 0) * metric.direction
        )
        now, before = (
            show(r.metrics[metric.key].value, metric.style) for r in (first.new, first.old)
        )
        also = f" So it is on {some_of([p.new.split or '' for p in rest])}." if rest else ""
        text = (
            f"On {named(first.new.split)}, {named(new)} is worse than {named(old)}: its"
            f" {metric.in_text} is {now}, against {before}.{also}"
        )
        yield Notice("worse_elsewhere", text, new, first.new.split, metric=metric.key)


def _in_return(pair: Pair, key: str, report: Evaluation) -> str:
    """Misses trade against false alarms, so a loss in one is told with a gain in the other."""
    other = (TRADED | {b: a for a, b in TRADED.items()}).get(key, "")
    if other not in pair.metrics or pair.metrics[other].verdict != "better" or report.multiclass:
        return ""
    now, before = (percent(r.metrics[other].value or 0) for r in (pair.new, pair.old))
    ranks_better = "roc_auc" in pair.metrics and pair.metrics["roc_auc"].verdict == "better"
    also = ", and it ranks better there" * ranks_better
    return f" But {in_plain_words(report, other, now)}, against {before}{also}."


def _losses(pairs: list[Pair], keys: Sequence[str], report: Evaluation) -> list[Loss]:
    """Each pair's greatest loss, if it has one that stands out, the greatest first.

    Significance decides whether to speak, and harm the order. A loss that the column's other
    segments share is the whole's, as when a threshold has moved, and would say nothing of where.
    """
    families = defaultdict(list)
    for pair, key in ((pair, key) for pair in pairs for key in keys if key in pair.metrics):
        size = min(judged_size(r, key, report.sampling.weighted) for r in (pair.old, pair.new))
        if size and (change := pair.metrics[key]).value is not None and change.p is not None:
            families[pair.new.column, key].append((pair, size, change.value))
    # Bonferroni's rule. The lead was picked among the challengers, so each of those counts too.
    tests = sum(map(len, families.values())) * max(len(report.models) - 1, 1)
    found = []
    for (_, key), family in families.items():
        way = METRICS[key].direction
        total, moved = sum(each[1] for each in family), sum(each[1] * each[2] for each in family)
        for pair, size, value in family:
            elsewhere = (moved - size * value) / (total - size) if len(family) > 1 else 0
            change = pair.metrics[key]
            harm = -way * ((change.high if way > 0 else change.low) or 0)
            if harm > max(0, -way * elsewhere) and _p(pair, key, report) * tests < 1 - report.level:
                found.append(Loss(pair, key, harm))
    # A rate at the threshold says more plainly what was lost than ROC AUC does.
    found.sort(key=lambda each: (each.metric == "roc_auc", -each.harm))
    worst = {id(each.pair): each for each in reversed(found)}
    return sorted(worst.values(), key=lambda each: -each.harm)


def _p(pair: Pair, key: str, report: Evaluation) -> float:
    """Far out in the tail, independent samples' intervals would invent findings in small groups."""
    p = pair.metrics[key].p or 0
    old, new = (as_rate(each.metrics[key], report.level) for each in (pair.old, pair.new))
    is_paired = pair.pairing and pair.pairing.by
    return max(p, p_between(old, new)) if old and new and not is_paired else p


def _unmatched(found: Breakdown, report: Evaluation, new: str, old: str) -> Iterator[Notice]:
    """For the columns that both sides have."""
    keys = weak_metrics(report)
    for column in report.segment_columns:
        fresh, gone = (
            [r for r in side if not r.pooled and r.column.casefold() == column.casefold()]
            for side in (found.only_new, found.only_old)
        )
        if not (gone or any(pair.new.column == column for pair in found.segments)):
            continue
        parts = []
        for side, results in ((new, fresh), (old, gone)):
            if not results:
                continue
            names, figure = [segment_name(each) for each in results], ""
            rows = plural(sum(each.rows for each in results), "row")
            known = [(k, results[0].metrics[k].value) for k in keys if k in results[0].metrics]
            for key, value in [each for each in known if each[1] is not None][: len(results) == 1]:
                figure = f", where {in_plain_words(report, key, percent(value or 0))}"
            parts.append(f"only {side} has {some_of(names)} ({rows}{figure})")
        if parts:
            text = f"By {isolated(column)}, {', and '.join(parts)}."
            yield Notice("segments_unmatched", f"{text} Those can't be compared.")
