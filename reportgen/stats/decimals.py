"""Round numbers: thresholds that can be pasted, and the steps of grids."""

import math
from typing import Any

import numpy as np

from reportgen.stats.arrays import Floats

POWERS_OF_TEN = np.array([float(10**power) for power in range(309)])


def shortest_between(below: Floats, above: Floats, fallback: Floats, dtype: Any = float) -> Floats:
    """The decimals with the fewest digits that lie strictly between, when compared as `dtype`.

    Between two adjacent floats there is none, and `fallback` is used.
    """
    below, above = below.astype(float), above.astype(float)
    middle = below / 2 + above / 2
    found = fallback.astype(float)
    todo = np.arange(len(found))
    largest = max(np.abs(below).max(initial=1e-300), np.abs(above).max(initial=1e-300))
    first = -math.ceil(math.log10(largest)) - 1
    at_once = 3 if len(todo) > 1000 else 12
    with np.errstate(all="ignore"):
        for start in range(first, 309, at_once):
            places = np.arange(start, start + at_once)[:, None]
            up, down = (POWERS_OF_TEN.take(each, mode="clip") for each in (places, -places))
            # If any decimal of a length fits, so does the one nearest the middle.
            candidates = np.rint(middle[todo] * up / down) / up * down
            compared = candidates.astype(dtype, copy=False)
            fits = (below[todo] < compared) & (compared < above[todo])
            done = fits.any(axis=0)
            found[todo[done]] = candidates[fits.argmax(axis=0), np.arange(len(todo))][done]
            if not len(todo := todo[~done]):
                break
    found += 0.0  # never -0
    return found


def round_grid(low: float, high: float, steps: int) -> Floats:
    """Multiples of 1, 2 or 5 times a power of ten that cover the range in about `steps`."""
    rough = max(high / steps - low / steps, abs(high) * 1e-12, abs(low) * 1e-12, 1e-300)
    power = math.floor(math.log10(rough))
    digit = next(each for each in (1, 2, 5, 10) if each * 10.0**power >= rough * (1 - 1e-9))
    step = digit * 10.0**power
    multiples = np.arange(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1) * digit
    # k / 1000 is the float that 0.001 * k is typed as; a product is not.
    return multiples / 10.0**-power if power < 0 else multiples * 10.0**power


def decade_grid(low: float, high: float, digits: tuple[int, ...] | range) -> Floats:
    """Each of the two-digit numbers `digits` times every power of ten, for positive bounds."""
    powers = range(math.floor(math.log10(low)) - 1, math.ceil(math.log10(high)))
    values = np.array([float(f"{digit}e{power}") for power in powers for digit in digits])
    return values[(values >= low) & (values <= high)]


def to_digits(values: Any, digits: int | None) -> Floats:
    """Rounded to so many significant digits, or with None left as they are."""
    found = np.asarray(values, float)
    if digits is None:
        return found
    return np.array([float(f"{value:.{digits}g}") for value in found.tolist()])


def as_counts(values: Any) -> list[Any]:
    """A column to be saved, as integers if all are whole, since those are written shorter."""
    found = np.asarray(values, float)
    is_whole = ((found == np.rint(found)) & (np.abs(found) <= 2**53)).all()
    listed: list[Any] = (found.astype(np.int64) if is_whole else found).tolist()
    return listed


def nullable(values: Floats) -> list[Any]:
    """A column to be saved, with None for what is undefined."""
    return [value if math.isfinite(value) else None for value in values.tolist()]
