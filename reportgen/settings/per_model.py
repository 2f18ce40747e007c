"""Which of the values of --threshold is each model's, and what it means on that one's scores."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import SettingsError, listed, option, quoted
from reportgen.metrics.goals import Goal
from reportgen.settings.values import Threshold
from reportgen.text import formats
from reportgen.text.names import find_name


def by_model(given: Sequence[Threshold], names: list[str]) -> dict[str, Threshold]:
    """For each model that has any, the value with its name or else the one with no name."""
    found: dict[str | None, Threshold] = {}
    for each in given:
        name = None if each.model is None else find_name(each.model, names)
        if name is None and each.model is not None:
            raise SettingsError(
                f"{option('threshold', each)}: the models are {listed(names)}. Give"
                " NAME=THRESHOLD, or a goal such as 'recall>=0.9'."
            )
        if name in found:
            raise SettingsError(
                f"{option('threshold')} is given twice. For each model's own, use NAME=T."
            )
        found[name] = each
    return {name: own for name in names if (own := found.get(name, found.get(None)))}


def on_scale(asked: Threshold, model: str, kind: str, has_payoff: bool) -> Threshold:
    """What was asked for in the units of this kind of score, if it suits them."""
    if asked.goal == Goal("payoff") and not has_payoff:
        raise SettingsError(
            f"{option('threshold', asked)} needs {option('payoff', 'tp=..,fp=..,fn=..,tn=..')}"
        )
    if kind == "probability" and asked.number and 2 < asked.number <= 100:
        raise SettingsError(
            f"{option('threshold', asked)}: the scores of {quoted(model)} lie within 0..1."
            f" Did you mean {formats.exact(round(asked.number / 100, 12))}?"
        )
    return replace(asked, number=asked.on_percent) if kind == "percent" else asked
