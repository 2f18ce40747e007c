"""Which value of --threshold or --review is each model's and label's, and what it means there."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import SettingsError, listed, option, quoted, suggestion
from reportgen.metrics.goals import Goal
from reportgen.settings.values import Threshold
from reportgen.text import formats
from reportgen.text.names import find_name


def by_model(
    given: Sequence[Threshold], names: list[str], of: str = "threshold"
) -> dict[str, Threshold]:
    """For each model that has any, the value with its name or else the one with no name.

    `of` is the option that they were given to.
    """
    found: dict[str | None, Threshold] = {}
    for each in given:
        name = None if each.model is None else find_name(each.model, names)
        if name is None and each.model is not None:
            raise SettingsError(
                f"{option(of, each)}: the models are {listed(names)}. Give NAME=THRESHOLD, or a"
                " goal such as 'recall>=0.9'."
            )
        if name in found:
            raise SettingsError(f"{option(of)} is given twice. For each model's own, use NAME=T.")
        found[name] = each
    return {name: own for name in names if (own := found.get(name, found.get(None)))}


def by_label(
    given: Sequence[Threshold], models: list[str], labels: Sequence[str], of: str
) -> dict[str, list[Threshold]]:
    """For each label, its values as `by_model` takes them. A name is of a label, of a model, or
    MODEL/LABEL, and the narrowest that fits applies."""
    found: dict[tuple[str | None, str | None], Threshold] = {}
    for each in given:
        if (
            each.goal
            and each.goal.rate == "review_rate"
            and not _place(each, models, labels, of)[1]
        ):
            raise SettingsError(
                f"{option(of, each)}: each label would spend this budget, and their shares add up."
                f" Give a label its part, as in {option(of, f'{labels[0]}={each.goal}')}."
            )
        if (place := _place(each, models, labels, of)) in found:
            raise SettingsError(
                f"{option(of, each)} and {option(of, found[place])} are for the same labels."
                " Keep one, or name each one's label: LABEL=T, or in Python a dict."
            )
        found[place] = each

    def own(model: str, label: str) -> list[Threshold]:
        rivals = found.get((None, label)), found.get((model, None))
        if len(models) > 1 and all(rivals) and (model, label) not in found:
            raise SettingsError(
                f"{option(of, rivals[0])} and {option(of, rivals[1])} both apply to"
                f" {quoted(model)} on {quoted(label)}. Add {option(of, f'{model}/{label}=T')}."
            )
        fitting = filter(None, (found.get((model, label)), *rivals, found.get((None, None))))
        return [replace(each, model=model) for each in fitting][:1]

    return {label: [each for model in models for each in own(model, label)] for label in labels}


def _place(
    given: Threshold, models: list[str], labels: Sequence[str], of: str
) -> tuple[str | None, str | None]:
    """The model and the label that a value names."""
    if (typed := given.model) is None:
        return None, None
    if label := typed if typed in labels else find_name(typed, labels):
        if len(models) > 1 and typed in models:
            raise SettingsError(
                f"{option(of, given)}: {quoted(typed)} is both a label and a model. Name both, as"
                " MODEL/LABEL=T."
            )
        return None, label
    if model := find_name(typed, models):
        return model, None
    for at in (at for at, character in enumerate(typed) if character == "/"):
        if all(place := (find_name(typed[:at], models), find_name(typed[at + 1 :], labels))):
            return place
    raise SettingsError(
        f"{option(of, given)}: there is no label or model {quoted(typed)}."
        f"{suggestion(typed, [*labels, *models])} The labels are {listed(labels)}."
    )


def on_scale(
    asked: Threshold, model: str, kind: str, has_payoff: bool, of: str = "threshold"
) -> Threshold:
    """What was asked for in the units of this kind of score, if it suits them."""
    if asked.goal == Goal("payoff") and not has_payoff:
        raise SettingsError(
            f"{option(of, asked)} needs {option('payoff', 'tp=..,fp=..,fn=..,tn=..')}"
        )
    if kind == "probability" and asked.number and 2 < asked.number <= 100:
        raise SettingsError(
            f"{option(of, asked)}: the scores of {quoted(model)} lie within 0..1."
            f" Did you mean {formats.exact(round(asked.number / 100, 12))}?"
        )
    return replace(asked, number=asked.on_percent) if kind == "percent" else asked
