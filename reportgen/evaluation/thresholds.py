"""From --threshold and --review to each model's numbers."""

import bisect
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.document import Model, Result
from reportgen.document.variables import gain_variables
from reportgen.errors import SettingsError, option, quoted
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import PAYOFF_WITH_REVIEW, REVIEW_RATE
from reportgen.metrics.goals import NEEDED, Goal
from reportgen.settings.per_model import by_model, on_scale
from reportgen.settings.values import Threshold
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.optima import why_unmet
from reportgen.stats.scales import SCALES
from reportgen.tasks.binary import Binary
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.multilabel import Multilabel
from reportgen.tasks.review import Band
from reportgen.tasks.tuned import allow_for_tuning, allow_in_review
from reportgen.text import formats

DEFAULT = Threshold("")


class UnmetGoalError(SettingsError):
    """No threshold does what was asked."""


class Choice(NamedTuple):
    """A threshold and, where it was tuned, the goal and the corner of the curve that it led to."""

    threshold: float | None
    tuned: tuple[Goal, int] | None = None
    # A goal that cross-validation can meet by itself, where the true one rests on a second cut.
    alike: Goal | None = None


class Thresholds:
    """Each model's thresholds, which are chosen on the first source that it is asked about.

    With a `label`, they are that one's of several.
    """

    def __init__(
        self,
        given: Sequence[Threshold],
        reviews: Sequence[Threshold],
        scores: list[Scores],
        has_payoff: bool,
        label: str | None = None,
    ) -> None:
        self.scores, self.label = {each.name: each for each in scores}, label
        by_name = by_model(given, list(self.scores))
        self.asked = {
            each.name: _fitted(by_name.get(each.name, DEFAULT), each, has_payoff, "threshold")
            for each in scores
        }
        self.asked_reviews = {
            name: _fitted(each, self.scores[name], has_payoff, "review")
            for name, each in by_model(reviews, list(self.scores), "review").items()
        }
        if reviews and (lacking := [n for n in self.scores if n not in self.asked_reviews]):
            raise SettingsError(
                f"{option('review')} is given for some models but not for {self.whose(lacking[0])}."
                " Give it for each, or once with no name."
            )
        self.models = {each.name: describe(each, self.asked[each.name]) for each in scores}
        self.chosen: dict[str, float | None] = {}
        self.reviews: dict[str, float] = {}

    def whose(self, model: str, source: str | None = None) -> str:
        """What a message says that a threshold is for."""
        label = "" if self.label is None else f", label {quoted(self.label)},"
        return (quoted(model) + label + ("" if source is None else f" on {quoted(source)}")).rstrip(
            ","
        )

    def band(self, analysis: Binary) -> Band | None:
        """The model's review band on these rows, if it has one."""
        if (name := analysis.model.name) not in self.reviews:
            return None
        return Band.of(analysis, self.chosen[name], self.reviews[name])

    def full_result(self, analysis: Binary | Multiclass | Multilabel, split: str | None) -> Result:
        """A model's result on a whole source, at its thresholds."""
        name = analysis.model.name
        asked = self.asked[name]
        if isinstance(analysis, Multilabel):
            return analysis.result(None, split)
        if isinstance(analysis, Multiclass):
            if asked.goal:
                raise SettingsError(
                    f"{option('threshold', asked.goal)} is for two classes: add"
                    f" {option('positive')} and {option('one_vs_rest', True)}. With many classes,"
                    " a number sets the confidence needed for an answer."
                )
            return analysis.full(self.chosen.setdefault(name, asked.number), split)
        is_first = name not in self.chosen
        own, review = self.choose(analysis, split) if is_first else (Choice(None), Choice(None))
        analysis.review = [self.reviews[name]] if name in self.reviews else []
        result = analysis.full(self.chosen[name], split, asked.goal if is_first else None)
        if own.tuned:
            model = self.models[name]
            model.tuned_for, model.goal, model.tuned_on = own.tuned[0], str(own.tuned[0]), split
            allow_for_tuning(result, analysis, own.alike or own.tuned[0], own.tuned[1])
        if band := self.band(analysis):
            band.add_to(result, self.reviews[name])
            if own.tuned or review.tuned:
                reviewing = analysis.scored_by(analysis.scoring.for_review())
                passed = reviewing.result(self.reviews[name], split)
                if review.tuned:
                    allow_for_tuning(passed, reviewing, *review.tuned)
                allow_in_review(result, passed, analysis.scoring)
        return result

    def choose(self, analysis: Binary, split: str | None) -> tuple[Choice, Choice]:
        """Set the model's threshold, and that for review, by these rows."""
        name = analysis.model.name
        values, asked = self.scores[name].values, self.asked[name]
        in_unit = (
            analysis.model.kind == "rank"
            and values is not None
            and 0 <= values.min() <= values.max() <= 1
        )
        # Among many labels, one that never occurs has nothing to tune on, and is no reason to stop.
        is_absent = self.label is not None and not analysis.ranking.positives.size
        if is_absent and asked.goal:
            asked, self.models[name].goal_given = DEFAULT, False
        own = choose(asked, analysis, bool(in_unit), self.whose(name, split))
        budget = self.asked_reviews.get(name, DEFAULT).goal
        if asked.goal == Goal("payoff") and budget and budget.limited is REVIEW_RATE:
            own = _best_with_budget(analysis, budget.limit)
        self.chosen[name] = own.threshold
        if (wanted := self.asked_reviews.get(name)) is None or own.threshold is None:
            return own, Choice(None)
        review = Choice(own.threshold)
        if not (is_absent and wanted.goal):
            review = choose_review(wanted, analysis, own.threshold, self.whose(name, split))
            if wanted.goal:
                model = self.models[name]
                model.review_goal, model.review_tuned_on = str(wanted.goal), split
        assert review.threshold is not None
        self.reviews[name] = review.threshold
        return own, review


def _fitted(asked: Threshold, model: Scores, has_payoff: bool, of: str) -> Threshold:
    if asked is not DEFAULT and model.kind == "labels" and model.confidence is None:
        raise SettingsError(f"{option(of)} needs scores, and there are only predicted classes.")
    return on_scale(asked, model.name, model.kind, has_payoff, of)


def describe(model: Scores, asked: Threshold) -> Model:
    """The model as the report records it, before any tuning."""
    scores = model.values if model.confidence is None else model.confidence
    single = scores is not None and scores.dtype == np.float32
    is_given = asked.number is not None
    return Model(model.name, model.kind, single, is_given, goal_given=bool(asked.goal))


def choose(asked: Threshold, tuning: Binary, in_unit: bool, whose: str) -> Choice:
    """`in_unit`: all scores lie within 0..1. `whose` names the model in a message."""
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
    raise UnmetGoalError(f"No threshold meets {goal} for {whose}: {_why(goal, tuning)}.")


def choose_review(asked: Threshold, tuning: Binary, own: float, whose: str) -> Choice:
    """The review threshold beside the threshold `own`. A goal counts reviewed rows as caught."""
    goal, rule = asked.goal, tuning.ranking.rule
    if goal and goal.limited is REVIEW_RATE:
        return _within_budget(goal, tuning, own, whose)
    reviewing = tuning.scored_by(tuning.scoring.for_review())
    found = choose(asked, reviewing, False, whose)
    assert found.threshold is not None
    if (own - found.threshold) * rule.sign >= 0:
        return found
    if goal:
        # The flags may meet the goal alone, or differ from its threshold in no row.
        seen = reviewing.result(own, None).metrics[goal.rate or goal.best]
        is_alike = (tuning.flags(own) == tuning.flags(found.threshold)).all()
        if is_alike or (goal.rate and goal.met_by(getattr(seen, goal.end or "value"))):
            return Choice(own)
    leads = f" leads to {formats.exact(found.threshold)}, which" if goal else ""
    side, other = ("above", "below")[:: rule.sign]
    raise UnmetGoalError(
        f"{option('review', asked)}{leads} is {side} the threshold of {whose},"
        f" {formats.exact(own)}. Rows between the two go to a person, so it must be {other} that."
    )


def _within_budget(goal: Goal, tuning: Binary, own: float, whose: str) -> Choice:
    """The widest band within a limit on the share reviewed, up to the last positive in it."""
    curve, at_own = tuning.curve, tuning.ranking.counts(tuning.ranking.cuts([own]))[0]

    def exceeds(threshold: float) -> bool:
        found = Band.of(tuning, own, threshold).estimate(REVIEW_RATE.key)
        return not goal.met_by(getattr(found, goal.end or "value"))

    if exceeds(own):
        raise UnmetGoalError(
            f"No threshold meets {goal} for {whose}: the sample is too small to be sure of so few"
            f" reviews. '{replace(goal, end=None)}' can be met, though it may not hold on new rows."
        )
    catching = np.flatnonzero((np.diff(curve.tp) > 0) & (curve.tp[1:] > at_own.tp)) + 1
    fitting = bisect.bisect_left(catching, True, key=lambda each: exceeds(curve.threshold(each)))
    if not fitting:
        return Choice(own)
    corner = int(catching[fitting - 1])
    return Choice(curve.threshold(corner), (_flagging_as(curve, corner), corner))


def _flagging_as(curve: Curve, corner: int) -> Goal:
    return Goal.limiting("flagged_rate", float(curve.counts(corner).value("flagged_rate")))


def _best_with_budget(tuning: Binary, budget: float) -> Choice:
    """The threshold that pays best with the widest band below it that the budget allows."""
    curve, scoring = tuning.curve, tuning.scoring
    flagged = curve.tp + curve.fp
    widest = np.searchsorted(flagged, flagged + budget * flagged[-1], "right") - 1
    # As in `_within_budget`, a band ends at the last positive in it.
    ends = np.maximum(np.searchsorted(curve.tp, curve.tp[widest]), np.arange(len(flagged)))
    known = gain_variables(scoring.payoff, scoring.review or 0)
    passed = {"review_tp": curve.tp[ends], "review_fp": curve.fp[ends]}
    corner = int(
        curve.counts(slice(None)).value(PAYOFF_WITH_REVIEW.formula, known | passed).argmax()
    )
    return Choice(curve.threshold(corner), (Goal("payoff"), corner), _flagging_as(curve, corner))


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
