"""From --threshold to each model's number."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.document import Model, Result
from reportgen.errors import SettingsError, option, quoted
from reportgen.inputs.predictions import Scores
from reportgen.metrics.goals import NEEDED, Goal
from reportgen.settings.per_model import by_model, on_scale
from reportgen.settings.values import Threshold
from reportgen.stats.curves.optima import why_unmet
from reportgen.stats.scales import SCALES
from reportgen.tasks.binary import Binary
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.tuned import allow_for_tuning
from reportgen.text import formats

DEFAULT = Threshold("")


class Choice(NamedTuple):
    """A threshold and, where it was tuned, the goal and the corner of the curve that it led to."""

    threshold: float | None
    tuned: tuple[Goal, int] | None = None


class Thresholds:
    """Each model's threshold, which is chosen on the first source that it is asked about."""

    def __init__(self, given: Sequence[Threshold], scores: list[Scores], has_payoff: bool) -> None:
        self.scores = {each.name: each for each in scores}
        by_name = by_model(given, list(self.scores))
        self.asked = {
            each.name: _fitted(by_name.get(each.name, DEFAULT), each, has_payoff) for each in scores
        }
        self.models = {each.name: describe(each, self.asked[each.name]) for each in scores}
        self.chosen: dict[str, float | None] = {}

    def full_result(self, analysis: Binary | Multiclass, split: str | None) -> Result:
        """A model's result on a whole source, at its threshold."""
        name = analysis.model.name
        asked = self.asked[name]
        if isinstance(analysis, Multiclass):
            if asked.goal:
                raise SettingsError(
                    f"{option('threshold', asked.goal)} is for two classes: add"
                    f" {option('positive')} and {option('one_vs_rest', True)}. With many classes,"
                    " a number sets the confidence needed for an answer."
                )
            return analysis.full(self.chosen.setdefault(name, asked.number), split)
        if name in self.chosen:
            return analysis.full(self.chosen[name], split)
        values = self.scores[name].values
        in_unit = (
            analysis.model.kind == "rank"
            and values is not None
            and 0 <= values.min() <= values.max() <= 1
        )
        self.chosen[name], tuned = choose(asked, analysis, bool(in_unit), split)
        result = analysis.full(self.chosen[name], split, asked.goal)
        if tuned:
            model = self.models[name]
            model.tuned_for, model.goal, model.tuned_on = tuned[0], str(tuned[0]), split
            allow_for_tuning(result, analysis, *tuned)
        return result


def _fitted(asked: Threshold, model: Scores, has_payoff: bool) -> Threshold:
    if asked is not DEFAULT and model.kind == "labels" and model.confidence is None:
        raise SettingsError(
            f"{option('threshold')} needs scores, and there are only predicted classes."
        )
    return on_scale(asked, model.name, model.kind, has_payoff)


def describe(model: Scores, asked: Threshold) -> Model:
    """The model as the report records it, before any tuning."""
    scores = model.values if model.confidence is None else model.confidence
    single = scores is not None and scores.dtype == np.float32
    is_given = asked.number is not None
    return Model(model.name, model.kind, single, is_given, goal_given=bool(asked.goal))


def choose(asked: Threshold, tuning: Binary, in_unit: bool, source: str | None) -> Choice:
    """`in_unit`: all scores lie within 0..1."""
    kind = tuning.model.kind
    if asked.number is not None or kind == "labels":
        return Choice(asked.number)
    if asked.goal is None and (kind in SCALES or in_unit):
        return Choice(float(SCALES.get(kind, SCALES["probability"]).from_probability(0.5)))
    goal, curve = asked.goal or Goal("informedness"), tuning.curve
    if (corner := tuning.best_corner(goal)) is not None:
        return Choice(curve.threshold(corner), (goal, corner))
    if asked.goal is None:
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
    clusters = "" if tuning.tally.design.cluster is None else ", in clusters as large as these"
    return (
        f"the sample is too small. It would take at least {needed} {NEEDED[goal.limited.key]}"
        f"{clusters}, and it has {present}. {instead}"
    )
