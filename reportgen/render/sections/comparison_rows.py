"""The rows of the tables that set models, sources or segments side by side."""

from reportgen import limits
from reportgen.document import Check, Evaluation, Notice, Result
from reportgen.findings.notices import MOVES
from reportgen.findings.words import plural, segment_name
from reportgen.metrics.catalogue import METRICS
from reportgen.render.page import readings
from reportgen.render.page.readings import Reading
from reportgen.render.text import sentences
from reportgen.render.view import View
from reportgen.text import formats

# Of one column's segments, this many are pictured. Bands and periods always fit.
MOST_PICTURED, MOST_IN_ORDER = 12, 26


def models(view: View) -> list[Reading]:
    """Every model on the view's source, with its verdict against the baseline."""
    report, rows = view.evaluation, []
    verdicts = sentences.verdicts(report, view.result.split)
    for number, model in enumerate(report.models):
        outcome = verdicts[model.name].outcome if number else ""
        texts = {
            "name": model.name,
            "verdict": sentences.VERDICTS[outcome] if outcome else "baseline",
            "note": "not paired" if number and not report.comparisons else "",
        }
        rows.append(readings.model(view, number, "", outcome, **texts))
    return rows


def sources(view: View) -> list[Reading]:
    """The view's model on every source, with its change from the reference source."""
    report, metric, rows = view.evaluation, METRICS[view.task.main], []
    shifts = {each.split: each for each in report.shifts if each.model == view.result.model}
    for number, split in enumerate(report.splits):
        kind, texts = "", {"name": split or "", "change": "reference"}
        if split is not None and (shift := shifts.get(split)):
            change, drift = shift.metrics[metric.key], shift.drift
            kind = change.verdict or ""
            texts |= {
                "change": formats.change(change.value, metric.style),
                "range": formats.change_span(change.low, change.high, metric.style),
                "verdict": sentences.VERDICTS[change.verdict],
                "psi": formats.show(drift.psi if drift else None, "decimal"),
            }
            if drift:
                texts["drift"] = MOVES[drift.moved] if drift.alarm else "no clear shift"
        other = View(report, report.result(view.result.model, split))
        rows.append(readings.now(other, f"source:{number}", kind, **texts))
    return rows


def segments(view: View, column: str, which: str) -> list[Reading]:
    """A column's segments: those that are "pictured", those "listed" in full, or the "others"."""
    report, whole = view.evaluation, view.result
    results, most = report.segments(whole.model, whole.split, column), limits.SEGMENTS_SHOWN
    if which == "pictured":
        is_ordered = report.segmentation(whole.model, whole.split, column).ordered
        most = MOST_IN_ORDER if is_ordered else MOST_PICTURED
    left_out = _left_out(report, results, most)
    number, rows = report.segment_columns.index(column), []
    for at, result in enumerate(results):
        if (id(result) in left_out) == (which == "others"):
            name = segment_name(result)
            texts = {"name": name, "segment": f"{column}={name}"}
            texts |= {"note": plural(result.pooled, "small group")} if result.pooled else {}
            rows.append(readings.now(View(report, result), f"segment:{number}:{at}", "", **texts))
    return rows


def calibrated(view: View, column: str) -> list[Reading]:
    """The listed segments that have a mean probability, with that."""
    rows = [r for r in segments(view, column, "listed") if r.view.result.mean_predicted is not None]
    for row in rows:
        predicted = formats.show(row.view.result.mean_predicted, "percent")
        row.texts = {"name": row.texts["name"], "predicted": predicted}
    return rows


def has_others(report: Evaluation, column: str) -> bool:
    """Whether any source has more segments in this column than are listed in full."""
    found = (report.segments(report.lead_model, split, column) for split in report.splits)
    return any(_left_out(report, results, limits.SEGMENTS_SHOWN) for results in found)


def unpictured(view: View, column: str) -> str:
    """What a column's picture leaves out."""
    report, whole = view.evaluation, view.result
    size = len(report.segments(whole.model, whole.split, column))
    more = size - len(segments(view, column, "pictured"))
    own = report.segmentation(whole.model, whole.split, column)
    parts = [f"without {plural(more, 'smaller segment')}"] * bool(more)
    why = "with no counts at this threshold" if own.dropped else "too small to show"
    parts += [f"{plural(own.left_over, 'row')} in groups {why}"] * bool(own.left_over)
    return "; ".join(parts)


def _left_out(report: Evaluation, results: list[Result], most: int) -> set[int]:
    """The ids of all but those that a finding names, the largest, the pool and the blanks."""
    named = [r for r in results if not r.pooled and None not in (r.segment or {}).values()]
    if len(named) <= most:
        return set()
    checks = [] if report.gate is None else report.gate.ranked
    findings: list[Notice | Check] = [*report.notices]
    findings += [check for check in checks if check.outcome != "pass"]
    about = (named[0].model, named[0].split)
    cited = [f.segment for f in findings if f.segment and (f.model, f.split) == about]
    named.sort(key=lambda each: (each.segment not in cited[: most // 2], -each.rows))
    return set(map(id, named[most:]))
