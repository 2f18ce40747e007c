"""The sums that pair a result with one of another report or model."""

from collections.abc import Container, Iterator

import numpy as np

from reportgen.document import FEWEST_GROUPS, GroupSums, Result
from reportgen.metrics.catalogue import METRICS, PROBABILITY
from reportgen.stats.design import Statistic
from reportgen.stats.groups import (
    RARER_IN_A_GROUP,
    Groups,
    Hashes,
    follows_scores,
)
from reportgen.stats.intervals.paired import LEAST_SEPARATION
from reportgen.stats.multiclass import AUC_MEANS
from reportgen.tasks.binary import OVER_ALL_THRESHOLDS, Binary
from reportgen.tasks.multiclass import Multiclass
from reportgen.text.spelling import plain_group


def is_sorted(analysis: Binary | Multiclass, hashes: Hashes) -> bool:
    """Whether a whole source's rows are known only by positions that follow the model's output."""
    if hashes.followed_scores is not None:
        return hashes.followed_scores
    model = analysis.model
    outputs = [model.values] if isinstance(analysis, Binary) else [analysis.right, model.confidence]
    return hashes.by == "position" and any(
        follows_scores(analysis.tally.label, each) for each in outputs if each is not None
    )


def add_group_sums(
    analysis: Binary | Multiclass,
    result: Result,
    hashes: Hashes,
    in_order: bool,
    keys: Container[str] = METRICS,
) -> None:
    """Give a result and its classes their sums, for those `keys` that four cells do not give.

    `in_order` is what `is_sorted` says of its source.
    """
    tally = analysis.tally
    if tally.design.total_rows < 2 * FEWEST_GROUPS * RARER_IN_A_GROUP:
        return
    size = 2 if isinstance(analysis, Binary) else len(analysis.classes)
    ranking = analysis.ranking if isinstance(analysis, Binary) else None
    groups = Groups(hashes, tally.label, size, tally.design, analysis.detail.groups, ranking)
    of_classes: list[GroupSums | None] = []
    if isinstance(analysis, Binary):
        flagged = analysis.flags(result.threshold, groups.rows)
        (found,) = groups.of_tables(flagged, range(1, 2))
    else:
        # Two reports may list their classes in another order.
        ranks = np.argsort(np.argsort([plain_group(name) for name in analysis.classes]))
        found = groups.of_classes(ranks)
        if result.per_class:
            of_classes = groups.of_tables(analysis.predicted[groups.rows], range(size))
            for own, sums in zip(result.per_class, of_classes, strict=True):
                own.group_sums = sums
    for each in filter(None, [found, *of_classes]):
        each.is_sorted = in_order
    result.group_sums = found
    if found is None:
        return
    wanted = [key for key in result.metrics if key in keys and METRICS[key].direction]
    for key, statistic in paired_statistics(analysis, wanted):
        # A model that ranks a unit as the wrong class loses only as much as the classes differ.
        auc = result.metrics.get(key if key in AUC_MEANS else "roc_auc")
        apart = 1 if auc is None or auc.value is None else abs(2 * auc.value - 1)
        if statistic:
            groups.add(found, key, statistic, max(apart, LEAST_SEPARATION))
        del statistic  # before the next is made


def paired_statistics(
    analysis: Binary | Multiclass, keys: list[str]
) -> Iterator[tuple[str, Statistic | None]]:
    """One at a time, since those of the curve each hold arrays as long as it."""
    if isinstance(analysis, Multiclass):
        yield from ((key, analysis.statistics[key]) for key in keys)
        return
    for key in (each for each in keys if each in OVER_ALL_THRESHOLDS):
        yield key, analysis.paired_statistic(key)
    if analysis.probabilities and any(each.key in keys for each in PROBABILITY):
        paired = analysis.probabilities.paired_statistics()
        yield from ((key, paired[key]) for key in keys if key in paired)
