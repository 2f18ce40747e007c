"""The ratio of two sums over rows, each of which may add several to either."""

from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from reportgen.stats.design import Design, Statistic


def ratio(hits: NDArray[Any], trials: NDArray[Any], design: Design) -> Statistic | None:
    """The share of the trials that are hits, or None with no trials. A row's own move together."""
    total = design.total(trials.__getitem__)
    if not total:
        return None
    value = min(design.total(hits.__getitem__) / total, 1.0)

    def influence(rows: slice) -> Any:
        return (hits[rows] - value * trials[rows]) / total

    return with_unseen(value, influence, design.effective(trials.__getitem__), design)


def with_unseen(value: float, influence: Any, units: float, design: Design) -> Statistic:
    """A share that rests on so many equal `units`. The sample may lack some that would have been
    all hits or all misses."""
    share = design.unseen_units / (units + design.unseen_units)
    # Without clusters, Kish's number of units takes a row's trials to be alike already.
    spread = replace(design.spread(influence), likeness=1.0)
    return Statistic(value, spread, influence, (share * value, share * (1 - value)))
