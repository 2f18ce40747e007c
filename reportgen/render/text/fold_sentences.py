"""Cross-validation: what the pooled figures are, and how far the folds differ."""

from reportgen.findings.comparison import Pair
from reportgen.findings.folds.spread import fold_values
from reportgen.findings.words import named, plural
from reportgen.metrics.catalogue import METRICS
from reportgen.render.view import View
from reportgen.text import formats

LEFT_OUT = "The intervals leave out the variation from training."


def pooling(view: View) -> str:
    """For the summary: that its figures are pooled. Nothing, on a source without folds."""
    if not view.result.is_cross_validated:
        return ""
    size = plural(len(view.folds), "fold") if view.folds else "the folds"
    repeats = view.evaluation.sampling.repeats
    averaged = f", with counts averaged over {repeats:,} repeats" * (repeats > 1)
    but = ", except those of a change between models." * bool(view.challenger)
    left_out = LEFT_OUT.removesuffix(".") + but if but else LEFT_OUT
    return f"The figures pool {size} of a cross-validation{averaged}. {left_out}"


def spread(view: View) -> str:
    """The figure by which models are ranked, from fold to fold."""
    metric, size = METRICS[view.task.main], plural(len(view.folds), "fold")
    found, values = view.result.metrics[metric.key], fold_values(view.folds, metric.key)
    where = f" of {named(view.result.split)}" * (len(view.evaluation.splits) > 1)
    if len(values) < 2:
        return f"The {size}{where} are too small to have a spread in {metric.in_text}."
    if len(values) < len(view.folds):
        size = f"{len(values):,} of {size} that have one"
    low, high, mean = (
        formats.show(each, metric.style)
        for each in (min(values.values()), max(values.values()), found.fold_mean)
    )
    if low == high:
        return f"In each of the {size}{where}, {metric.in_text} is {mean}."
    return (
        f"Over the {size}{where}, {metric.in_text} runs from {low} to {high}, with a mean of"
        f" {mean} and a standard deviation of {deviation(found.fold_sd, metric.style)}."
    )


def deviation(value: float | None, style: str) -> str:
    """That of percentages is in points."""
    return formats.change(value, style).removeprefix("+")


def wins(view: View) -> str:
    """In how many folds the challenger is ahead of the baseline. Nothing, with one model."""
    if not view.challenger:
        return ""
    report, metric = view.evaluation, METRICS[view.task.main]
    old, new = (report.models[at].name for at in (0, view.challenger))
    before, now = (fold_values(report.folds(m, view.result.split), metric.key) for m in (old, new))
    gains = [(now[fold] - before[fold]) * metric.direction for fold in now if fold in before]
    ahead, behind = (sum(gain * sign > 1e-12 for gain in gains) for sign in (1, -1))
    won = plural(ahead, "fold") if ahead else "no fold"
    return f"{named(new)} is ahead of {named(old)} in {won}, and behind in {behind or 'none'}."


def standing_out(view: View) -> str:
    """The report's notice of a fold that stands out, if it is of this model and source."""
    own = "fold_stands_out", view.result.model, view.result.split
    return " ".join(n.text for n in view.evaluation.notices if (n.code, n.model, n.split) == own)


def of_change(pair: Pair) -> str:
    """What the intervals of a change between two releases do about the variation from training."""
    if any(each.over_folds for each in pair.metrics.values()):
        return "Both are cross-validated, so each interval spans two tests."
    return LEFT_OUT * (pair.old.is_cross_validated or pair.new.is_cross_validated)
