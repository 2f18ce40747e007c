"""Small pieces that the sentences of several subjects share."""

from reportgen.document import Evaluation, Model
from reportgen.findings.words import named, plural
from reportgen.render.view import View
from reportgen.text.formats import whole

RULES = {">": "above", "≥": "at or above", "<": "below", "≤": "at or below"}
WITHIN_NOISE = " (which may be chance)"


def some(number: float) -> str:
    """A count, or "none"."""
    return whole(number) if number > 1e-12 else "none"


def more_or_chance(change: float, noun: str, p: float | None, evaluation: Evaluation) -> str:
    """3 more false alarms, with a warning where the test of that change is not significant."""
    if not (change := round(change, 0 if abs(change) >= 10 else 9)):
        return f"as many {noun}s"
    is_noise = p is None or p >= 1 - evaluation.level
    direction = "more" if change > 0 else "fewer"
    return plural(abs(change), f"{direction} {noun}") + WITHIN_NOISE * is_noise


def of_all(view: View, total: float) -> str:
    """Of 1,600 patients."""
    estimated = "an estimated " * view.evaluation.sampling.weighted
    return f"Of {estimated}{whole(total)} {view.words.unit}"


def the_model(view: View, starts: bool = False) -> str:
    """Its name, where there are several. `starts` is for the first words of a sentence."""
    if len(view.evaluation.models) > 1:
        return named(view.model.name)
    return "The model" if starts else "the model"


def rule_words(view: View) -> str:
    """On which side of a threshold a score is flagged."""
    return RULES[view.rule.symbol]


def chosen_on(source: str | None) -> str:
    """Where a goal was met."""
    return "chosen on this data" if source is None else f"chosen on the {named(source)} data"


def origin(model: Model, brief: bool = False) -> str:
    """Where its threshold comes from. If `brief`, no metric is named by an acronym."""
    if not (goal := model.tuned_for):
        return "the threshold that was set" if model.threshold_given else "the default threshold"
    purpose = "" if brief and not goal.limited else f" for {goal.in_words}"
    return f"a threshold {chosen_on(model.tuned_on)}{purpose}"
