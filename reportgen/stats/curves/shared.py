"""The few thresholds at which segments, amounts and comparisons follow a whole's sweep."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.document import Overlap, Sweep
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.curves.cut_tables import CutTables
from reportgen.stats.curves.disclosure import Steps, spaced
from reportgen.stats.curves.ranking import Ranking
from reportgen.stats.curves.stored import count_sweep
from reportgen.stats.curves.sweep import locate, round_thresholds, run_ends
from reportgen.stats.decimals import as_counts

# Shared thresholds start with the two ends and the report's own, which are always stored.
REQUIRED = 3
# It is often known who is in a small segment, and a step of one row would give that row's class
# and nearly its score. So under this many cases, a step holds none or at least FEWEST_IN_A_STEP.
SMALL_SEGMENT, FEWEST_IN_A_STEP = 500, 5


class Anchors(NamedTuple):
    """What the primary source fixes for all of a model's sweeps."""

    # The range of its scores, which sets the round grid.
    range: tuple[float, float]
    suggested: Floats
    # Other models' thresholds, at which this one is held against them.
    others: Floats

    @property
    def common(self) -> Floats:
        """The thresholds that each whole sweep of the model should hold."""
        grid = round_thresholds(*self.range, 100)
        return np.concatenate([self.suggested, grid, self.others])


def shared_thresholds(
    ranking: Ranking, sweep: Sweep, own: float, suggested: list[float], anchors: Anchors, steps: int
) -> Floats:
    """Some thresholds at which the whole's counts are stored, by priority. They may repeat."""
    tenths, grid = (round_thresholds(*anchors.range, n) for n in (10, steps))
    found = np.concatenate([tenths, suggested, anchors.suggested, grid])
    if sweep.scores is None:
        found = found[np.isin(found, sweep.threshold)]
    elif len(sweep.scores) <= len(found):
        found = np.append(found, sweep.threshold)
    else:
        # A slider over grades stops at the stored thresholds, and not at the round numbers.
        single = ranking.scores.dtype == np.float32
        places = [locate(sweep, each, ranking.rule, single)[0] for each in found.tolist()]
        found = np.append(found, np.take(sweep.threshold, places))
    return np.append([sweep.threshold[0], sweep.threshold[-1], own], found)


def segment_sweep(
    tables: CutTables, shared: Floats, whole: Sweep, own_weights: bool, required: int = REQUIRED
) -> Sweep:
    """A segment's counts at those of the whole's `shared` thresholds that tell of no one row.

    The first `required` are stored in any case.
    """
    ranking, offered = tables.ranking, shared
    if ranking.design.cases < SMALL_SEGMENT:
        flagged = tables.at(ranking.cuts(shared)).cases[:2].sum(axis=0)
        shared = shared[spaced([flagged], FEWEST_IN_A_STEP, required)]
    if own_weights:
        steps = Steps(ranking)
        steps.admit(ranking.cuts(shared[:required]), always=True)
        shared = shared[steps.admit(ranking.cuts(shared))]
    if whole.scores and len(shared) == len(offered) and np.isin(whole.threshold, shared).all():
        sweep = count_sweep(tables, np.array(whole.threshold))
        return replace(sweep, scores=whole.scores, answers="all")
    thresholds = np.unique(shared)
    is_first, is_last = run_ends(ranking.cuts(thresholds))
    sweep = count_sweep(
        tables, thresholds[is_first | is_last | np.isin(thresholds, shared[2:required])]
    )
    sweep.answers = "near"
    return sweep


def overlap(
    model: Ranking, baseline: Ranking, shared: Floats, fixed: float | None, own_weights: bool
) -> Overlap:
    """What both models flag, with the baseline at the same thresholds or at a `fixed` one.

    Each of the thresholds flags all that the stricter ones do. So a row that the model flags at a
    of them and the baseline at b is flagged by both at the min(a, b) most lenient.
    """
    thresholds = np.unique(shared)
    size, lenient_first = len(thresholds), slice(None, None, model.rule.sign)
    others = thresholds if fixed is None else np.full(size, fixed)
    both = np.minimum(
        *map(_passed, (model, baseline), (thresholds[lenient_first], others[lenient_first]))
    )
    sums = model.design.sums(both * np.int16(2) + ~model.label, 2 * size + 2).reshape(-1, 2)
    flagged = sums[:0:-1].cumsum(axis=0)[::-1][lenient_first]
    if own_weights:
        rows = [model.design.rows_among(member) for member in (model.label, ~model.label)]
        mean = [side.mass / n if n else 1.0 for side, n in zip(model.sides, rows, strict=True)]
        flagged = np.floor(flagged / mean + 1e-9) * mean
    return Overlap(thresholds.tolist(), others.tolist(), *map(as_counts, flagged.T))


def _passed(ranking: Ranking, lenient_first: Floats) -> Ints:
    """How many of these thresholds flag each row, from the order that is there already."""
    found = np.empty(ranking.design.size, np.int16)
    numbers = np.arange(len(lenient_first) + 1, dtype=np.int16)
    for side, places in zip(ranking.sides, ranking.cuts(lenient_first), strict=True):
        found[side.order] = np.repeat(numbers, np.diff(places, prepend=0, append=side.size))
    return found
