"""The finding that each section opens with."""

from reportgen.document import (
    Difference,
    Evaluation,
    Result,
    Shift,
)
from reportgen.errors import joined
from reportgen.findings.comparison import judge_by_metric, of_models
from reportgen.findings.groups import weak_segments
from reportgen.findings.miscalibration import worst_band, worst_segments
from reportgen.findings.notices import segment_risks
from reportgen.findings.words import named
from reportgen.metrics.catalogue import METRICS, Metric
from reportgen.metrics.goals import USUAL_LIMITS, Goal
from reportgen.render.text.sentences import VERDICTS
from reportgen.render.view import View
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.sweep import sweep_counts
from reportgen.text import formats
from reportgen.text.formats import percent

BEYOND_CHANCE = "by more than chance explains"
# The page's script says these too, with their blanks filled anew.
PAGE_WORDING = {
    **{key: word for key, word in VERDICTS.items() if key},
    "namedRight": "The model names {own} of the {ofActual} in {actual} rightly. It gives that"
    " answer {ofPredicted} times in all.",
    "takenFor": "The model takes {own} of the {ofActual} in {actual} for {predicted}. It gives"
    " that answer {ofPredicted} times in all.",
}


def _pair(view: View) -> tuple[Result, Result]:
    report, split = view.evaluation, view.result.split
    old, new = (report.result(report.models[at].name, split) for at in (0, view.challenger))
    return old, new


def differences(view: View) -> dict[str, Difference]:
    """The challenger minus the baseline on the view's source, each with its verdict."""
    report = view.evaluation
    found = of_models(report, *_pair(view)).metrics
    if not report.comparisons:  # in format 1 an engine gave no paired test, and so no verdict
        judge_by_metric([found], report.level)
    return found


def ranking(view: View) -> str:
    """The challenger against the baseline, on the figure by which models are ranked."""
    metric, (old, new) = METRICS[view.task.main], _pair(view)
    now, before = (formats.show(r.metrics[metric.key].value, metric.style) for r in (new, old))
    verdict = differences(view)[metric.key].verdict
    if verdict is None:
        return f"{named(new.model)} can't be compared with the baseline on this data."
    how = "not clearly better or worse" if verdict == "unclear" else verdict
    return (
        f"{named(new.model)} is {how} than the baseline {view.task.better_at}: its"
        f" {metric.in_text} is {now}, against {before}."
    )


def trade_off(view: View) -> str:
    """What it takes to catch most of the positives."""
    assert view.result.sweep
    goal, counts = Goal.limiting("recall", USUAL_LIMITS["recall"]), sweep_counts(view.result.sweep)
    if (at := best_table(goal, counts, {})) is None:
        return "With no positives to catch, a threshold only sets the number of false alarms."
    caught, flagged = (percent(float(counts[at].value(key))) for key in ("recall", "flagged_rate"))
    return (
        f"To catch {caught} of those that {view.words.verb} {view.words.positive}, it would have"
        f" to flag {flagged} of all {view.words.unit}."
    )


def weakest(view: View) -> str:
    found = weak_segments.weaknesses(view.evaluation, view.result)
    sentences = (weak_segments.sentence(view.evaluation, each) for each in found)
    return " ".join(sentences) or none_weak(view.evaluation)


def none_weak(evaluation: Evaluation) -> str:
    """A what-if can't vouch for the segments that it has dropped."""
    if any(each.dropped for each in evaluation.segmentations):
        return (
            "Some segments have no counts at this report's threshold and are left out, so a weak"
            " one may have gone unseen."
        )
    if evaluation.labels:
        return (
            f"Over all the labels together, no segment is served worse {BEYOND_CHANCE}. Single"
            " labels are not tested by segment."
        )
    return f"No segment is served worse than the others {BEYOND_CHANCE}."


def calibration(view: View) -> str:
    summary, metrics = view.result.calibration, view.result.metrics
    assert summary
    averages = (
        f"the model predicts {percent(summary.mean_predicted)} on average, and"
        f" {percent(metrics['prevalence'].value or 0)} {view.words.verb} {view.words.positive}"
    )
    level, slope = metrics["calibration_intercept"], metrics["calibration_slope"]
    if level.low is None or level.high is None:
        return f"Whether the risks run high or low can't be told: {averages}."
    how = "high" if level.high < 0 else "low" if level.low > 0 else "neither clearly high nor low"
    text = f"The risks run {how}: {averages}."
    # Where all the risks are off one way, the high and the low ones need not move apart.
    is_level = level.low <= 0 <= level.high
    if slope.high is not None and slope.high < 1:
        advice = ": high risks should be lower, and low ones higher" * is_level
        text += f" They are {'also ' * (not is_level)}too extreme{advice}."
    elif slope.low is not None and slope.low > 1:
        advice = ": high risks should be higher, and low ones lower" * is_level
        text += f" They {'also ' * (not is_level)}vary too little{advice}."
    if band := worst_band(summary, view.evaluation.level):
        text += f" Near {percent(band.predicted)} the true rate is {percent(band.observed)}."
    off = worst_segments(view.evaluation, view.result)
    return " ".join([text, *(segment_risks(view.evaluation, each) for each in off)])


def gains(view: View) -> str:
    deciles = view.result.deciles
    assert deciles
    positives = sum(deciles.positives)
    if len(deciles.threshold) < 2 or not positives:
        return "The scores do not divide the rows into bands that catch more or less."
    taken = (deciles.positives[0] + deciles.negatives[0]) / (positives + sum(deciles.negatives))
    end = "lowest" if view.rule.lower_is_positive else "highest"
    return (
        f"The {percent(taken)} of {view.words.unit} with the {end} scores hold"
        f" {percent(deciles.positives[0] / positives)} of the positives."
    )


def sources(metric: Metric, shifts: list[Shift]) -> str:
    reference = named(shifts[0].reference)
    parts = [
        f"{verdict} on {joined(names)}"
        for verdict in ("worse", "better")
        if (names := [named(s.split) for s in shifts if s.metrics[metric.key].verdict == verdict])
    ]
    if parts:
        return f"Against {reference}, {metric.in_text} is {', and '.join(parts)}, {BEYOND_CHANCE}."
    return f"No source differs from {reference} in {metric.in_text} {BEYOND_CHANCE}."


def confident_answers(view: View) -> str:
    assert view.result.confidence
    counts = sweep_counts(view.result.confidence)
    shares = counts.value("flagged_rate")
    most = counts[abs(shares - 0.8).argmin()]
    if not 0 < most.value("flagged_rate") < 1:
        return "The model's confidence hardly varies."
    answered, right = (percent(float(most.value(key))) for key in ("flagged_rate", "precision"))
    return (
        f"The model's most confident {answered} of answers are right {right} of the time, against"
        f" {percent(view.result.metrics['accuracy'].value or 0)} for all."
    )
