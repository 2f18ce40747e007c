"""From --threshold to each model's number."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.document import Aim, Model, Result
from reportgen.errors import SettingsError, listed, quoted
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import METRICS, PAYOFF
from reportgen.metrics.goals import NEEDED, Goal, parse_goal
from reportgen.settings.parsers import parse_number
from reportgen.stats.curves.optima import why_unmet
from reportgen.stats.scales import SCALES
from reportgen.tasks.binary import Binary
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.tuned import allow_for_tuning
from reportgen.text import formats


@dataclass(frozen=True)
class Wish:
    """What was asked for: a number, a goal or, with neither, the default."""

    number: float | None = None
    goal: Goal | None = None


class Choice(NamedTuple):
    """A threshold and, where it was tuned, the goal and the corner of the curve that it led to."""

    threshold: float | None
    tuned: tuple[Goal, int] | None = None


class Thresholds:
    """Each model's threshold, which is chosen on the first source that it is asked about."""

    def __init__(self, texts: tuple[str, ...], scores: list[Scores], has_payoff: bool) -> None:
        self.scores = {each.name: each for each in scores}
        self.wishes = wishes(texts, scores, has_payoff)
        self.models = {each.name: describe(each, self.wishes[each.name]) for each in scores}
        self.chosen: dict[str, float | None] = {}

    def full_result(self, analysis: Binary | Multiclass, split: str | None) -> Result:
        """A model's result on a whole source, at its threshold."""
        name = analysis.model.name
        wish = self.wishes[name]
        if isinstance(analysis, Multiclass):
            if wish.goal:
                raise SettingsError(
                    f"--threshold {wish.goal} is for two classes: add --positive and --one-vs-rest."
                    " With many classes, a number sets the confidence needed for an answer."
                )
            return analysis.full(self.chosen.setdefault(name, wish.number), split)
        if name in self.chosen:
            return analysis.full(self.chosen[name], split)
        values = self.scores[name].values
        in_unit = (
            analysis.model.kind == "rank"
            and values is not None
            and 0 <= values.min() <= values.max() <= 1
        )
        self.chosen[name], tuned = choose(wish, analysis, bool(in_unit), split)
        result = analysis.full(self.chosen[name], split, wish.goal)
        if tuned:
            self.models[name].goal, self.models[name].tuned_on = str(tuned[0]), split
            allow_for_tuning(result, analysis, *tuned)
        return result


def wishes(texts: tuple[str, ...], models: list[Scores], has_payoff: bool) -> dict[str, Wish]:
    names = [model.name for model in models]
    by_name: dict[str | None, str] = {}
    for text in texts:
        named = [name for name in names if text.casefold().startswith(f"{name.casefold()}=")]
        name = max(named, key=len, default=None)
        rest = text if name is None else text[len(name) + 1 :]
        if "=" in rest.replace(">=", "").replace("<=", ""):
            raise SettingsError(
                f"--threshold {quoted(text)}: the models are {listed(names)}. Give NAME=THRESHOLD,"
                " or a goal such as 'recall>=0.9'."
            )
        if name in by_name:
            raise SettingsError("--threshold is given twice. For each model's own, use NAME=T.")
        by_name[name] = rest
    found = {}
    for model in models:
        typed = by_name.get(model.name, by_name.get(None))
        found[model.name] = Wish() if typed is None else _wish(typed, model, has_payoff)
    return found


def _wish(text: str, model: Scores, has_payoff: bool) -> Wish:
    if model.kind == "labels" and model.confidence is None:
        raise SettingsError("--threshold needs scores, and there are only predicted classes.")
    try:
        # Percentages are the units of such a score already.
        number = parse_number(text.strip().removesuffix("%") if model.kind == "percent" else text)
    except ValueError:
        goal = parse_goal(text)
        if goal.objective is PAYOFF and not has_payoff:
            raise SettingsError(
                "--threshold max:payoff needs --payoff tp=..,fp=..,fn=..,tn=.."
            ) from None
        return Wish(goal=goal)
    if model.kind == "probability" and 2 < number <= 100:
        raise SettingsError(
            f"--threshold {text}: the scores of {quoted(model.name)} lie within 0..1."
            f" Did you mean {formats.exact(round(number / 100, 12))}?"
        )
    return Wish(number=number)


def describe(model: Scores, wish: Wish) -> Model:
    scores = model.values if model.confidence is None else model.confidence
    single = scores is not None and scores.dtype == np.float32
    described = Model(model.name, model.kind, single, threshold_given=wish.number is not None)
    if goal := wish.goal:
        limited = goal.limited.key if goal.limited else None
        described.aim = Aim(goal.objective.key, limited, goal.limit)
    return described


def choose(wish: Wish, tuning: Binary, in_unit: bool, source: str | None) -> Choice:
    """`in_unit`: all scores lie within 0..1."""
    kind = tuning.model.kind
    if wish.number is not None or kind == "labels":
        return Choice(wish.number)
    if wish.goal is None and (kind in SCALES or in_unit):
        return Choice(float(SCALES.get(kind, SCALES["probability"]).from_probability(0.5)))
    goal, curve = wish.goal or Goal(METRICS["informedness"]), tuning.curve
    if (corner := tuning.best_corner(goal)) is not None:
        return Choice(curve.threshold(corner), (goal, corner))
    if wish.goal is None:
        # One class leaves nothing to optimise: the middle of the scores will do.
        middle = curve.ranking.place(curve.ranking.quantiles([0.5]), "right")
        return Choice(float(curve.ranking.thresholds(middle)[0]))
    where = "" if source is None else f" on {quoted(source)}"
    raise SettingsError(
        f"No threshold meets {goal} for {quoted(tuning.model.name)}{where}: {_why(goal, tuning)}."
    )


def _why(goal: Goal, tuning: Binary) -> str:
    plain = replace(goal, end=None)
    if not (goal.end and goal.limited) or tuning.best_corner(plain) is None:
        return why_unmet(plain, tuning.curve)
    instead = f"'{plain}' can be met, though it may not hold on new rows"
    if not (sizes := tuning.limits.cases_needed(goal)):
        return f"no sample is large enough, since {goal.limited.in_text} gets no further. {instead}"
    present, needed = map(formats.count, sizes)
    clusters = "" if tuning.rows.design.cluster is None else ", in clusters as large as these"
    return (
        f"the sample is too small. It would take at least {needed} {NEEDED[goal.limited.key]}"
        f"{clusters}, and it has {present}. {instead}"
    )
