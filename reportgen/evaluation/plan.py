"""The results that a report will have, counted before any is evaluated."""

from typing import NamedTuple

import numpy as np

from reportgen import limits
from reportgen.document import MultilabelResult
from reportgen.errors import SettingsError, option
from reportgen.evaluation.segments import Division, divide
from reportgen.inputs.predictions import Grouping
from reportgen.metrics.catalogue import PROBABILITY, WITH_REVIEW
from reportgen.settings.options import Settings
from reportgen.stats.curves.budget import FULL, PARTS_OF_A_WHOLE, Detail, detail_for
from reportgen.stats.design import renumbered
from reportgen.stats.groups import Hashes
from reportgen.tally.entries import Tally
from reportgen.tasks.task import Task


class Job(NamedTuple):
    """One tally's models on one source, and how much their results and their segments' store."""

    tally: Tally
    split: str | None
    is_primary: bool
    divisions: list[Division]
    folds: Grouping | None
    detail: Detail
    segment_detail: Detail
    # What deals the rows into groups, where sums of those are stored, and the segments' metrics.
    hashes: Hashes | None
    summed: set[str]
    # The metrics for probabilities that its segments have.
    calibrated: list[str]


def plan(
    by_source: dict[str | None, Tally],
    primary: str | None,
    targets: int,
    task: Task,
    settings: Settings,
) -> list[Job]:
    """`targets` counts the classes or labels that have a result of their own."""
    parts = [
        (
            tally,
            split,
            [divide(x, tally.design, settings.min_group) for x in tally.segments],
            _folds(tally),
        )
        for split, tally in by_source.items()
    ]
    wholes, segments = [0, 0], [0, 0]  # on the primary source, and in all
    has_labels, more = task.result_type is MultilabelResult, 0
    for tally, split, divisions, folds in parts:
        size, of_folds = (
            sum(len(each.segments) for each in divisions),
            len(folds.names) if folds else 0,
        )
        more += len(tally.models) * (
            of_folds + has_labels * targets * (of_folds + size * settings.divides_labels)
        )
        for at in (0, 1) if split == primary else (1,):
            wholes[at] += len(tally.models)
            segments[at] += len(tally.models) * size
    if (total := wholes[1] * (1 + targets) + segments[1] + more) > limits.RESULTS:
        raise SettingsError(
            f"The report would have {total:,} results, and the limit is {limits.RESULTS:,}. Each"
            " model has one on each source, and one for each segment, fold, class or label of"
            f" those. Give fewer columns to {option('score')} or {option('by')}, keep fewer sources"
            f" with {option('where')}, or pool small segments with {option('min_group')}."
        )
    ruled = {*(each.key for each in WITH_REVIEW), *settings.named_metrics}
    details = detail_for(
        [n * max(1, targets / PARTS_OF_A_WHOLE) for n in wholes], {*task.required_changes, *ruled}
    )
    needed = {*task.of_segments, *ruled}
    of_segments = detail_for([n / PARTS_OF_A_WHOLE for n in segments], needed)
    jobs = []
    for tally, split, divisions, folds in parts:
        is_other = split != primary
        hashes = None if is_other else _hashes(tally)
        levels = details[is_other], of_segments[is_other]
        usual = {"ece"} if not is_other or levels[1] is FULL else set()
        calibrated = [each.key for each in PROBABILITY if each.key in ruled | usual]
        jobs.append(
            Job(tally, split, not is_other, divisions, folds, *levels, hashes, needed, calibrated)
        )
    return jobs


def _folds(tally: Tally) -> Grouping | None:
    """Those that this source has."""
    if tally.folds is None or (own := tally.folds.grouping).codes.min() < 0:
        return None
    names = [own.names[at] for at in np.flatnonzero(np.bincount(own.codes))]
    return Grouping(own.column, renumbered(own.codes), names)


def _hashes(tally: Tally) -> Hashes | None:
    """An engine's rows have no positions."""
    if tally.design.rows is not None:
        return tally.hashes
    return tally.hashes or Hashes.of_positions(tally.design.size)
