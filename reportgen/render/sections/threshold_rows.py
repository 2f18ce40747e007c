"""The rows of the tables that run over thresholds, and the goals that the page offers."""

from dataclasses import replace
from itertools import accumulate

from reportgen.metrics.goals import USUAL_LIMITS, Goal, suggested_goals
from reportgen.render.page import readings
from reportgen.render.page.readings import Reading
from reportgen.render.text.threshold_sentences import own_limit, safe_for, shortfall
from reportgen.render.view import View
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.sweep import locate, preferred, sweep_counts
from reportgen.stats.decimals import decade_grid, round_grid
from reportgen.text import formats

# The page's limits: each with a name that fits the menu, and where its value starts.
OFFERED = {
    "recall": ("Recall", USUAL_LIMITS["recall"]),
    "precision": ("Precision", USUAL_LIMITS["precision"]),
    "flagged_rate": ("Flagged", USUAL_LIMITS["flagged_rate"]),
    "fpr": ("False positives", 0.05),
}


def candidates(view: View) -> list[Reading]:
    """The report's threshold, and those that the usual goals lead to. None flags nobody."""
    goals = [*map(Goal, view.f_betas), *suggested_goals(bool(view.evaluation.payoff))]
    own, limit = f"at:{view.result.threshold}", own_limit(view)
    rows = [readings.now(view, own, "own", name="This report's threshold")]
    if limit and limit.limited and not limit.end and view.model.tuned_on == view.result.split:
        rows[0].texts["name"] = f"This report's: {limit.limited.in_text} {limit.bound}"
        rows = _with_safe(rows[0], limit)
        goals = [goal for goal in goals if goal != limit]
    if predicted := view.result.as_predicted:
        texts = {"name": "The predicted classes in the data"}
        own_row = Reading("predicted", view, predicted.counts, kind="unusable", texts=texts)
        rows.append(replace(own_row, is_reviewed=False))
    return rows + [row for goal in goals for row in _best(view, goal)]


def _best(view: View, goal: Goal) -> list[Reading]:
    sweep = view.result.sweep
    assert sweep
    counts = view.once(lambda _: sweep_counts(sweep), "counts")
    at = view.best_cut if goal.best == "payoff" else best_table(goal, counts, view.constants)
    if at is None or not sweep.tp[at] + sweep.fp[at]:
        return []
    name = f"{goal.limited.name} {goal.bound}" if goal.limited else f"Best {goal.objective.in_text}"
    # The best payoff moves with the reader's gains.
    of = "best" if goal.best == "payoff" else "at:{}"
    row = readings.at_cut(view, preferred(sweep, at), of, texts={"name": name})
    return _with_safe(row, goal)


def _with_safe(row: Reading, goal: Goal) -> list[Reading]:
    """A limit's row, and the row that makes it hold on new data or else a note."""
    if not (safe := goal.limited and safe_for(row.view, goal)):
        return [row]
    if safe.threshold is None:
        needed = shortfall(row.view, safe)
        row.texts["note"] = f"No threshold is safe{needed and f': {needed}'}."
    elif safe.counts is None:
        row.texts["note"] = f"To hold on new data, use {formats.exact(safe.threshold)}."
    elif safe.counts.tp + safe.counts.fp:
        row.kind += " limit"
        texts = {"name": "…and on new data too"}
        of = f"at:{safe.threshold}"
        return [row, Reading(of, row.view, safe.counts, {}, safe.threshold, "safe", texts)]
    return [row]


def limit_options(view: View) -> dict[str, list[tuple[str, float, str]]]:
    """The goal menu's groups of limits, each as its value, its first share and its text."""
    sweep, sampling = view.result.sweep, view.evaluation.sampling
    assert sweep
    plain, safe = [], []
    for key, (name, start) in OFFERED.items():
        goal = Goal.limiting(key).holding()
        side = "at least" if goal.at_least else "at most"
        plain.append((key, start, f"{name} {side}"))
        safe.append((f"{key}.{goal.end}", start, f"{name} safely {side}"))
    if sweep.products is None and (sampling.weighted or sampling.clustered):
        return {"Meet a limit": plain}
    return {"Meet a limit": plain, "Meet it on new data too": safe}


def sweep_rows(view: View, steps: int) -> list[Reading]:
    """Round thresholds at which the counts are known, and the report's own."""
    sweep, histogram = view.result.sweep or view.result.confidence, view.result.histogram
    assert sweep
    low, high = sweep.threshold[0], sweep.threshold[-1]
    if histogram:
        low, high = histogram.start[0], histogram.end[-1]
    if histogram and histogram.linear_below and low >= 0:
        grid = decade_grid(histogram.linear_below, high, (10, 20, 50) if steps > 10 else (10, 30))
    else:
        grid = round_grid(low, high, steps)
    # One row for each distinct outcome is enough.
    found: dict[tuple[float, float], tuple[float, int, str]] = {}
    for threshold in grid.tolist():
        at, exact = locate(sweep, threshold, view.rule, view.model.single_precision)
        shown = threshold if exact else sweep.threshold[at]
        found.setdefault((sweep.tp[at], sweep.fp[at]), (shown, at, ""))
    if view.result.threshold is not None:
        at = view.own_cut
        found[sweep.tp[at], sweep.fp[at]] = view.result.threshold, at, "own"
    if not view.result.sweep:
        found.pop((0, 0), None)  # no answers have no accuracy
    of = "at:{}" if view.result.sweep else "confident:{}"
    return [readings.at_cut(view, at, of, t, kind=kind) for t, at, kind in sorted(found.values())]


def decile_rows(view: View, most: int | None = None) -> list[Reading]:
    """Each band's counts, with `tp_so_far` and `fp_so_far` for it and the bands before."""
    deciles = view.result.deciles
    assert deciles
    positives, negatives = sum(deciles.positives), sum(deciles.negatives)
    columns = deciles.positives, deciles.negatives
    bands = zip(deciles.threshold, *columns, *map(accumulate, columns), strict=True)
    rows = []
    for at, (threshold, tp, fp, *so_far) in enumerate(bands):
        counts = {"tp": tp, "fp": fp, "fn": positives - tp, "tn": negatives - fp}
        counts["tp_so_far"], counts["fp_so_far"] = so_far
        rows.append(Reading(f"decile:{at}", view, counts, {}, threshold, "", {"name": f"{at + 1}"}))
    return rows[:most]
