"""Number formats. templates/page/formats.js is their twin, and a browser test holds them equal."""

import math
from collections.abc import Callable
from decimal import Decimal

DASH = "\N{EN DASH}"
MOST_PLACES = 8


def fixed(value: float, places: int) -> str:
    """Round half away from zero. The nudge makes a tie such as 571/2000 count as one."""
    whole, part = divmod(math.floor(abs(value) * 10**places + 0.5 + 1e-9), 10**places)
    sign = "-" if value < 0 and (whole or part) else ""
    return f"{sign}{whole:,}" + (f".{part:0{places}}" if places else "")


def _telling(value: float, places: int, small: float, whole: float) -> str:
    """Add places until a small value has two digits and one near `whole` differs from it."""
    size = abs(value)
    while places < MOST_PLACES:
        step = 1 / 10**places
        too_small = 1e-12 < size < small and size < 9.95 * step
        looks_whole = 1e-12 < whole - size <= 0.5001 * step
        if not (too_small or looks_whole):
            break
        places += 1
    return fixed(value, places)


def percent(value: float) -> str:
    if value in (0, 1):
        return f"{value * 100:.0f}%"
    return _telling(value * 100, 1, 1, 100) + "%"


def decimal(value: float) -> str:
    return _telling(value, 3, 0.001, 1)


def ratio(value: float) -> str:
    return _telling(value, 2, 0.1, 0)


def per100(value: float) -> str:
    """A share as a bare number per 100 cases."""
    return ratio(value * 100)


def count(value: float) -> str:
    """Whole counts as they are; sums of weights with a decimal, or more where they are small."""
    if abs(value - round(value)) <= 1e-12 * abs(value):
        return fixed(value, 0)
    return _telling(value, 1, 1, 0)


def whole(value: float) -> str:
    return fixed(value, 0) if abs(value) >= 10 else count(value)


def exact(value: float) -> str:
    """The shortest digits that read back as this very number, so that it can be pasted."""
    if value and not 1e-6 <= abs(value) < 1e21:
        return f"{Decimal(repr(float(value))).normalize():e}"
    return f"{Decimal(repr(float(value) + 0.0)).normalize():f}"


def exact_percent(share: float) -> str:
    """For a share that the user typed."""
    return exact(round(share * 100, 10)) + "%"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else fixed(value, 3)


STYLES: dict[str, Callable[[float], str]] = {
    style.__name__: style
    for style in (percent, decimal, ratio, per100, count, whole, exact, p_value)
}


def show(value: float | None, style: str) -> str:
    return STYLES[style](value) if value is not None and math.isfinite(value) else DASH


def span(low: float | None, high: float | None, style: str) -> str:
    if low is None or high is None:
        return ""
    # An interval's ends are not known to a fraction of a case.
    style = "whole" if style == "count" else style
    ends = [show(end, style) for end in (low, high)]
    for places in (2, 3, 4) if style == "percent" and low != high else ():
        if ends[0] == ends[1]:
            ends = [_telling(end * 100, places, 1, 100) + "%" for end in (low, high)]
    return " to ".join(ends)


def change(value: float | None, style: str) -> str:
    """A signed difference; that of two percentages is in points."""
    if value is None:
        return DASH
    text = show(value, "whole" if style == "count" else style).replace("%", " pts")
    return f"+{text}" if value > 0 else text


def change_span(low: float | None, high: float | None, style: str) -> str:
    if low is None or high is None:
        return ""
    return f"{change(low, style).removesuffix(' pts')} to {change(high, style)}"
