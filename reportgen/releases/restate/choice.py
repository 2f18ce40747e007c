"""Each model's new threshold, among those at which every source has its counts."""

import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from reportgen.document import BinaryResult, Evaluation, Model, Safe, Sweep
from reportgen.errors import SettingsError, joined, option, quoted
from reportgen.metrics.goals import USUAL_LIMITS, Goal
from reportgen.settings.per_model import by_model, on_scale
from reportgen.settings.values import Threshold
from reportgen.stats.arrays import Ints
from reportgen.stats.curves.holding import end_of
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.stored import stored_table
from reportgen.stats.curves.sweep import locate, preferred, sweep_counts
from reportgen.tasks.binary import Scoring
from reportgen.text import formats
from reportgen.text.names import find_name


class Choice(NamedTuple):
    """A threshold and, where a goal led to it, that goal and the source that it was met on."""

    threshold: float
    goal: Goal | None = None
    source: str | None = None
    # Whether the rows may allow a threshold that meets the goal better.
    is_near: bool = False


def place_of(report: Evaluation, result: BinaryResult, threshold: float) -> int | None:
    """Where a result's sweep has the counts of this very threshold, if it does."""
    if result.sweep is None:
        return None
    single = report.model(result.model).single_precision
    at, is_exact = locate(result.sweep, threshold, FlagRule.of(report), single)
    return at if is_exact else None


def binary_results(report: Evaluation) -> list[BinaryResult]:
    """The results of a report on two classes, under their own type."""
    return [each for each in report.results if isinstance(each, BinaryResult)]


def choose(report: Evaluation, given: Sequence[Threshold]) -> dict[str, Choice]:
    """The models that move. One that is not asked about, or is asked for what it has, stays."""
    asked = {
        name: on_scale(each, name, report.model(name).kind, report.payoff is not None)
        for name, each in by_model(given, [model.name for model in report.models]).items()
    }
    wholes, found = [each for each in binary_results(report) if not each.segment], {}
    for name, each in asked.items():
        model, own = report.model(name), [result for result in wholes if result.model == name]
        if each.goal and not (model.goal_given and each.goal == model.tuned_for):
            found[name] = _meeting(each.goal, report, model, own)
        elif each.number is not None and each.number != own[0].threshold:
            if not _is_stored(report, own, each.number):
                alike = [r for r in wholes if r.model in asked and asked[r.model] == each]
                raise _not_stored(report, alike, each)
            found[name] = Choice(each.number)
        if name in found and (band := own[0].review):
            _check_side(report, each, found[name].threshold, band.threshold)
    return found


def _check_side(report: Evaluation, asked: Threshold, threshold: float, review: float) -> None:
    if (threshold - review) * FlagRule.of(report).sign < 0:
        raise SettingsError(
            f"{option('threshold', asked)}: {formats.exact(threshold)} is on the wrong side of the"
            f" review threshold, {formats.exact(review)}. Build it again to move both."
        )


def _is_stored(report: Evaluation, results: list[BinaryResult], threshold: float) -> bool:
    return all(place_of(report, each, threshold) is not None for each in results)


def nearest_stored(report: Evaluation, results: list[BinaryResult], near: float) -> list[float]:
    """The next threshold on each side at which all these results have their counts, if any is."""
    stored = sorted({each for result in results if result.sweep for each in result.sweep.threshold})
    at = bisect.bisect(stored, near)
    sides = (
        (each for each in side if _is_stored(report, results, each))
        for side in (reversed(stored[:at]), stored[at:])
    )
    return [each for side in sides for each in islice(side, 1)]


def _not_stored(report: Evaluation, results: list[BinaryResult], asked: Threshold) -> SettingsError:
    nearest = [*map(formats.exact, nearest_stored(report, results, asked.number or 0))]
    parts = "model, source and fold" if report.sampling.folds else "model and source"
    lack = "its counts" if len(results) == 1 else f"its counts for every {parts}"
    return SettingsError(
        f"{option('threshold', asked)}: the report does not store {lack}. The nearest that it has"
        f" {'is' if len(nearest) == 1 else 'are'} {joined(nearest)}. For any other, build it again"
        " from the data."
    )


def _tuning_source(report: Evaluation, model: Model) -> str | None:
    """As in a build: the source that --tune-on named, or else the primary one."""
    if model.tuned_for and model.tuned_on in report.splits:
        return model.tuned_on
    report.need("sources")
    if len(report.splits) > 1:
        report.need("provenance")
    typed = report.settings.get("tune_on")
    return (typed and find_name(str(typed), report.splits)) or report.primary


def _meeting(goal: Goal, report: Evaluation, model: Model, own: list[BinaryResult]) -> Choice:
    source = _tuning_source(report, model)
    sweep = report.result(model.name, source).sweep
    assert sweep
    usable = np.flatnonzero([_is_stored(report, own, each) for each in sweep.threshold])
    if (at := _best(goal, report, sweep, usable)) is None:
        where = "" if source is None else f" on {quoted(source)}"
        raise SettingsError(
            f"No threshold that the report stores meets {goal} for {quoted(model.name)}{where}."
            " Ask for less, or build it again from the data."
        )
    best = _best(goal, report, sweep, np.arange(len(sweep.threshold))) or 0
    is_best = (sweep.tp[at], sweep.fp[at]) == (sweep.tp[best], sweep.fp[best])
    at = preferred(sweep, at) if preferred(sweep, at) in usable else at
    return Choice(sweep.threshold[at], goal, source, not is_best or sweep.answers != "all")


def _best(goal: Goal, report: Evaluation, sweep: Sweep, places: Ints) -> int | None:
    """The one of these places in a sweep that meets a goal best, if any does."""
    if goal.end and len(places):
        ends = end_of(stored_table(sweep, places, report), goal)
        places = places[ends * goal.sign >= goal.limit * goal.sign]
    counts = sweep_counts(sweep)[places]
    at = (
        best_table(replace(goal, end=None), counts, Scoring.of(report).constants)
        if len(places)
        else None
    )
    return None if at is None else int(places[at])


def safe_thresholds(
    report: Evaluation, result: BinaryResult, goal: Goal | None
) -> list[Safe] | None:
    """A whole result's `safe`: for the `goal` that was met on it, and for the usual limits."""
    usual = [Goal.limiting(*each).holding() for each in USUAL_LIMITS.items()]
    own = [goal.holding()] if goal and goal.limited else []
    known, sweep = {each.goal: each for each in result.safe or ()}, result.sweep
    if own and own[0] not in known and sweep:
        if (at := _best(own[0], report, sweep, np.arange(len(sweep.threshold)))) is not None:
            threshold = sweep.threshold[preferred(sweep, at)]
            known[own[0]] = Safe(own[0], threshold, sweep_counts(sweep)[at].cells())
        elif sweep.answers == "all":  # otherwise one that is not stored may be safe
            known[own[0]] = Safe(own[0])
    return [known[each] for each in dict.fromkeys(own + usual) if each in known] or None
