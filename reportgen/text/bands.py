"""The names of bands and periods, and how a column was cut to give them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from reportgen.text.formats import exact

EDGE = r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
BAND = re.compile(rf"under {EDGE}|{EDGE} to under {EDGE}|{EDGE} and over")
# Each period, the finest first, with the form of its names.
PERIODS = {
    "day": r"\d+-\d\d-\d\d",
    "week": r"week of \d+-\d\d-\d\d",
    "month": r"\d+-\d\d",
    "quarter": r"\d+ Q\d",
    "year": r"\d+",
}


def band_names(edges: Sequence[float]) -> list[str]:
    """One more than there are edges, since the outer bands are open."""
    shown = [*map(exact, edges)]
    inner = [f"{low} to under {high}" for low, high in pairwise(shown)]
    return [f"under {shown[0]}", *inner, f"{shown[-1]} and over"]


def run_name(first: str, last: str) -> str:
    """That of all the bands or periods from one to another."""
    if not (BAND.fullmatch(first) and BAND.fullmatch(last)):
        return f"{first} to {last}"
    edges = edges_of([first, last])
    below, between, above = band_names([edges[0], edges[-1]])
    if first == below:
        return band_names(edges[-1:])[0]
    return band_names(edges[:1])[1] if last == above else between


def edges_of(names: Sequence[str]) -> tuple[float, ...]:
    """The edges that these names of bands mention, in order."""
    bands = filter(None, map(BAND.fullmatch, names))
    return tuple(sorted({float(edge) for band in bands for edge in band.groups() if edge}))


def period_of(names: Sequence[str]) -> str | None:
    """The kind of period that these are the names of, if any."""
    fitting = (key for key, form in PERIODS.items() if any(re.fullmatch(form, n) for n in names))
    return next(fitting, None)
