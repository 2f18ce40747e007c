"""Meeting a goal exactly: the bins in which its answer may lie are counted again, more finely."""

import contextlib
import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.evaluation.thresholds import DEFAULT, Thresholds, UnmetGoalError
from reportgen.metrics.catalogue import REVIEW_RATE
from reportgen.metrics.goals import Goal
from reportgen.stats.arrays import Flags
from reportgen.stats.curves.binned import BinnedRanking, ScoreBins
from reportgen.tasks.binary import Binary
from reportgen.tasks.review import Band

MOST_SCANS = 6
MOST_RANGES = 16


def settle(
    thresholds: Thresholds,
    analyse: Callable[[], Binary],
    split: Callable[[ScoreBins, bool], None],
) -> None:
    """Have ranges `split` until no bin could hold a better threshold than its edges give."""
    for scan in range(MOST_SCANS):
        analysis = analyse()
        assert isinstance(analysis.ranking, BinnedRanking)
        if analysis.ranking.is_exact or not (found := _open_bins(thresholds, analysis)).any():
            return
        split(_ranges(analysis.ranking.bins, found), scan == MOST_SCANS - 1)


def _open_bins(thresholds: Thresholds, analysis: Binary) -> Flags:
    ranking, name = analysis.ranking, analysis.model.name
    assert isinstance(ranking, BinnedRanking)
    trial, is_tuned = copy.deepcopy(thresholds), False
    with contextlib.suppress(UnmetGoalError):  # it may yet be met within a bin
        is_tuned = bool(trial.choose(analysis, None)[0].tuned)
    own, review = trial.chosen.get(name), trial.reviews.get(name)
    found = np.zeros(len(ranking.bins.lowest), bool)
    goal = thresholds.asked[name].goal or (Goal("informedness") if is_tuned else None)
    for_review = thresholds.asked_reviews.get(name, DEFAULT).goal
    # A payoff within a budget for reviews is sought over pairs of cuts, which no one bin bounds.
    is_joint = goal == Goal("payoff") and for_review and for_review.limited is REVIEW_RATE
    if goal and not is_joint:
        found |= _may_win(goal, analysis, own)
    if own is not None and (goal := for_review):
        if goal.limited is REVIEW_RATE:
            goal = _as_flagging(goal, analysis, own, own if review is None else review)
        found |= _may_win(goal, analysis.scored_by(analysis.scoring.for_review()), review)
    return found & (ranking.bins.lowest < ranking.bins.highest)


def _as_flagging(goal: Goal, analysis: Binary, own: float, review: float) -> Goal:
    """A limit on the share reviewed is one on the share that is flagged or reviewed."""
    seen = Band.of(analysis, own, review).estimate(REVIEW_RATE.key)
    margin = (getattr(seen, goal.end or "value") or 0) - (seen.value or 0)
    flagged = analysis.ranking.counts(analysis.ranking.cuts([own])).value("flagged_rate")[0]
    return Goal.limiting("flagged_rate", float(flagged) + goal.limit - margin)


def _may_win(goal: Goal, analysis: Binary, chosen: float | None) -> Flags:
    ranking = analysis.ranking
    assert isinstance(ranking, BinnedRanking)
    if goal.end and goal.limited:
        # Near the answer, the interval's end lies about as far from the rate as it does there.
        margin = 0.0
        if chosen is not None:
            seen = analysis.result(chosen, None).metrics[goal.limited.key]
            margin = 0.9 * ((seen.value or 0) - (getattr(seen, goal.end) or 0))
        goal = replace(goal, limit=goal.limit + margin, end=None)
    return ranking.may_beat(goal, analysis.scoring.constants, chosen)


def _ranges(bins: ScoreBins, marked: Flags) -> ScoreBins:
    """The runs of marked bins. The nearest are joined, so that the query stays short."""
    places = np.flatnonzero(marked)
    gaps = np.diff(places)
    widest = np.argsort(-gaps, kind="stable")[: MOST_RANGES - 1]
    ends = np.sort(widest[gaps[widest] > 1])
    first, last = places[np.append([0], ends + 1)], places[np.append(ends, [-1])]
    return ScoreBins(bins.lowest[first], bins.highest[last])
