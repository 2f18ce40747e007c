"""The spread over folds: of a figure, and of a change between two models or releases."""

import math
import statistics
from collections.abc import MutableMapping

from reportgen.document import Difference, Evaluation, Result, Tested
from reportgen.findings.pairing import Side
from reportgen.findings.words import size_of
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.intervals.few_degrees import exact_critical, exact_p

UNTESTED = Tested(None, None, None, None)


def note_folds(evaluation: Evaluation) -> None:
    """Give each whole its folds' mean and deviation, and each comparison its second test."""
    if evaluation.sampling.folds is None:
        return
    for report in (evaluation, *(evaluation.of_label(each.name) for each in evaluation.labels)):
        for model in report.models:
            for split in report.splits:
                folds = report.folds(model.name, split)
                for key, each in report.result(model.name, split).metrics.items():
                    known = list(fold_values(folds, key).values())
                    each.fold_mean = statistics.fmean(known) if known else None
                    each.fold_sd = _deviation(known) if len(known) > 1 else None
        for own in (
            each for each in report.comparisons if report is not evaluation or not each.label
        ):
            old, new = (
                Side(report, report.result(m, own.split)) for m in (own.baseline, own.model)
            )
            allow_for_training(own.metrics, old, new)


def fold_values(folds: list[Result], key: str) -> dict[str | None, float]:
    """A metric's value in each fold where it has one."""
    found = ((each.fold, each.metrics.get(key)) for each in folds)
    return {name: each.value for name, each in found if each and each.value is not None}


def _deviation(values: list[float]) -> float:
    mean = statistics.fmean(values)
    return math.sqrt(math.fsum((each - mean) ** 2 for each in values) / (len(values) - 1))


def allow_for_training(
    changes: MutableMapping[str, Difference], old: Side, new: Side, payoff_rows: float | None = None
) -> None:
    """Where both sides are cross-validated, claim only what a test over the folds shows too.

    The test over cases takes the fitted models as given. A payoff is for `payoff_rows`, or else for
    the whole's own.
    """
    if not all(side.result.is_cross_validated for side in (old, new)):
        return
    folds = [side.report.folds(side.result.model, side.result.split) for side in (old, new)]
    sizes = [{each.fold: size_of(each) for each in own} for own in folds]
    # Nadeau and Bengio's ratio of the cases tested to those trained on.
    tested = [statistics.fmean(own.values() or [0]) for own in sizes]
    wholes = [size_of(side.result) for side in (old, new)]
    ratio = max(
        x / (whole - x) if whole > x else 1 for x, whole in zip(tested, wholes, strict=True)
    )
    for key, change in changes.items():
        if change.value is None:
            continue
        before, after = (fold_values(own, key) for own in folds)
        for values, own, whole in zip((before, after), sizes, wholes, strict=True):
            for name in values if key == "payoff" else ():
                values[name] *= (payoff_rows or whole) / own[name]
        over_folds = _corrected(
            before, after, sizes[0].keys() == sizes[1].keys(), ratio, new.report.level
        )
        _join(change, over_folds, METRICS[key].bounds[1] - METRICS[key].bounds[0])


def _corrected(
    old: dict[str | None, float],
    new: dict[str | None, float],
    are_paired: bool,
    ratio: float,
    level: float,
) -> Tested:
    """The corrected resampled t test, which allows for the overlap of the training sets.

    Folds of the same name are paired. If they hold other cases after all, their differences are
    merely more spread. Otherwise each side's variance is corrected, and Welch's rule joins them.
    """
    samples = (
        [[new[name] - old[name] for name in new if name in old]]
        if are_paired
        else [list(new.values()), [-each for each in old.values()]]
    )
    if min(map(len, samples)) < 2:
        return UNTESTED
    mean = sum(map(statistics.fmean, samples))
    parts = [(1 / len(own) + ratio) * _deviation(own) ** 2 for own in samples]
    if not (error := math.sqrt(sum(parts))):
        return Tested(mean, mean, mean, float(mean == 0))
    shares = (part / error**2 for part in parts)
    degrees = 1 / sum(x * x / (len(own) - 1) for x, own in zip(shares, samples, strict=True))
    reach = exact_critical(level, degrees) * error
    return Tested(mean, mean - reach, mean + reach, exact_p(mean / error, degrees))


def _join(change: Difference, over_folds: Tested, widest: float) -> None:
    own = change.over_cases or Tested(change.value, change.low, change.high, change.p)
    change.over_cases, change.over_folds, change.expected = own, over_folds, None
    ends = [own.low, own.high, over_folds.low, over_folds.high]
    if own.p is None or over_folds.p is None or None in ends:
        change.low = change.high = change.p = None
        return
    known = [each for each in ends if each is not None]
    change.low, change.high = max(min(known), -widest), min(max(known), widest)
    agree = (own.value or 0) * (over_folds.value or 0) > 0
    change.p = max(own.p, over_folds.p) if agree else 1.0
