"""How far the scores' distribution has moved: the population stability index."""

from typing import Literal

import numpy as np

from reportgen.document import Drift
from reportgen.stats.arrays import Floats

# The customary level from which a shift is worth a look.
NOTABLE_PSI = 0.1


def score_drift(
    reference: Floats, other: Floats, sizes: tuple[float, float], level: float
) -> Drift | None:
    """PSI of two samples with the effective `sizes`, from each one's weight beyond the same edges.

    The edges ascend, and the outer ones hold all the scores between them. PSI is the sum over the
    bins of (new - old) log(new / old), for each sample's share in the bin.
    """
    bins = np.abs(np.diff([reference, other]))
    # A bin that is empty on both sides would only add a degree of freedom.
    bins = bins[:, (bins / bins.sum(axis=1, keepdims=True)).sum(axis=0) > 1e-12]
    if bins.shape[1] < 2:
        return None
    # Half a case in each bin keeps an empty one finite.
    old, new = (
        (weights / weights.sum() * size + 0.5) / (size + len(weights) / 2)
        for weights, size in zip(bins, sizes, strict=True)
    )
    psi = float(((new - old) * np.log(new / old)).sum())
    if psi < NOTABLE_PSI:
        return Drift(psi, len(old), alarm=False)
    from scipy.special import chdtrc

    # With no shift, PSI / (1/n + 1/m) is about chi-squared.
    p = chdtrc(len(old) - 1, psi / (1 / sizes[0] + 1 / sizes[1]))
    alarm = bool(p < (1 - level) / 5)
    return Drift(psi, len(old), alarm, _direction(old, new) if alarm else None)


def _direction(old: Floats, new: Floats) -> Literal["up", "down", "apart", "together"]:
    """By the stronger of Neyman's first two components: of location, and of spread."""
    # Each bin's mean rank among the old scores, from -1 to 1.
    rank = 2 * np.cumsum(old) - old - 1
    location, spread = 3**0.5 * (new - old) @ rank, 5**0.5 * 1.5 * (new - old) @ rank**2
    if abs(location) >= abs(spread):
        return "up" if location > 0 else "down"
    return "apart" if spread > 0 else "together"
