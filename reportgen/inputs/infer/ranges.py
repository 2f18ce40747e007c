"""Scores outside 0..1: rounding error, a few strays among probabilities, or another scale."""

import numpy as np

from reportgen.document import Notice
from reportgen.findings.words import named
from reportgen.stats.arrays import Floats
from reportgen.text import formats

# A score that is 0 or 1 to three decimals is a probability. fastText prints 1.00001.
ROUNDING = 5e-4
# Log odds and margins have half their values outside 0..1, or more.
FEW = 1 / 3
# Grades and counts start with 0 and 1 too, so beside only those, strays must be rarer.
FEW_AMONG_WHOLE = 0.02
# A regression on 0 and 1 overshoots on many rows, but not by more than this.
OVERSHOOT = 0.5


def extent(values: Floats) -> tuple[float, float]:
    """The least and the greatest finite value, or 0 and 0."""
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if not (np.isfinite(low) and np.isfinite(high)):
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
    return float(low), float(high)


def without_rounding_error(values: Floats, top: int, declared: bool) -> Floats:
    """A copy within 0..top if only rounding error lies outside, or else the same array."""
    low, high = extent(values)
    excess = max(-low, high - top)
    # Scores that all lie that close to an end, as small margins do, would lose their order.
    keeps_order = declared or low == high or excess <= (high - low) / 100
    if not (0 < excess <= ROUNDING * top and keeps_order):
        return values
    return np.where(np.isinf(values), values, values.clip(0, top))


def stray_notice(model: str, values: Floats, count: Floats | None) -> Notice | None:
    """On the scores outside 0..1, if the others look like probabilities. `count` is by row."""
    outside = (values < 0) | (values > 1)
    if not outside.any() or outside.all():
        return None
    # Beside real strays, rounding error is not worth counting.
    beyond = (values < -ROUNDING) | (values > 1 + ROUNDING)
    outside = beyond if beyond.any() else outside
    strays = values[outside]
    if count is None:
        number, among = float(len(strays)), float(values.size)
    else:
        number = float(count @ outside.reshape(len(values), -1).sum(axis=1))
        among = float(count.sum()) * (values.size // len(values))
    low, high = float(strays.min()), float(strays.max())
    if ((values > 0) & (values < 1)).any():
        # One value, on any number of rows, is a code for "no score".
        is_few = number <= FEW * among or low == high or -OVERSHOOT <= low <= high <= 1 + OVERSHOOT
    else:
        is_few = low == high and number <= max(1, FEW_AMONG_WHOLE * among)
    if not is_few:
        return None
    # Only roughly, since a report holds no row's own value.
    furthest = float(f"{low if -low > high - 1 else high:.3g}")
    example = "just over 1" if furthest == 1 else f"about {formats.exact(furthest)}"
    lie = "lies outside 0..1, at" if number == 1 else "lie outside 0..1, the furthest at"
    text = (
        f"{formats.count(number)} of the {formats.count(among)} scores of {named(model)} {lie}"
        f" {example}. So the scores are not read as probabilities: they only rank, and no"
        " calibration is shown."
    )
    return Notice("stray_scores", text, model=model)
