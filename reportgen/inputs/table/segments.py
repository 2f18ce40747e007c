"""Groups from a column: its values, bands of its numbers, or periods of its dates."""

import contextlib
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.errors import InputError, option, quoted
from reportgen.inputs.predictions import Grouping
from reportgen.inputs.table.column import Column, as_text, categories, matches
from reportgen.inputs.table.dates import DATE, TIME_OF_DAY, dated, periods
from reportgen.inputs.table.numbers import is_missing, read_numbers
from reportgen.settings.values import Bands
from reportgen.stats.arrays import Floats
from reportgen.stats.curves.ranking import as_compared
from reportgen.stats.decimals import shortest_between
from reportgen.text import numerals
from reportgen.text.bands import band_names, period_of
from reportgen.text.spelling import plain_group

BANDS = 5
MOST_UNBANDED = 12
# Where a baseline has a segment for each number, so has a column with up to this many.
MOST_AS_BEFORE = 100


def read_grouping(
    column: Column, date_order: str | None, count: Floats | None, bands: Bands | None = None
) -> Grouping:
    """The segments of a --by column. `count` says how many cases each row stands for."""
    if bands and bands.edges:
        try:
            return _cut(column.name, read_numbers(column), np.array(bands.edges))
        except InputError:
            if bands.typed:
                raise
    period = bands.period if bands else None
    most = MOST_AS_BEFORE if bands and not (bands.edges or period) else MOST_UNBANDED
    found = _grouping(dated(column), date_order, count, period, most)
    if bands and bands.typed and not (found.ordered and period_of(found.names) == period):
        raise InputError(
            f"{option('bands', bands)}: column {quoted(column.name)} does not hold dates."
            f" For numbers give the edges, as in {option('bands', f'{column.name}=10,20')}."
        )
    return found


def _grouping(
    column: Column, date_order: str | None, count: Floats | None, period: str | None, most: int
) -> Grouping:
    if _is_continuous(column):
        # Spares making a category of every number. A stray word is met on the long way.
        with contextlib.suppress(InputError):
            return _bands(column.name, read_numbers(column), count)
    if pa.types.is_timestamp(column.cells.type):
        found = categories(pc.local_timestamp(column.cells).cast(pa.date32(), safe=False))
    else:
        found = column.categories(fold_case=True)
    known = ~is_missing(found.texts)
    dates = pc.replace_substring_regex(found.texts, TIME_OF_DAY, "")
    is_date = matches(dates, DATE)
    is_number = matches(found.texts, numerals.QUANTITY)
    if (is_date & ~is_number).sum() > known.sum() * 0.8 or (known.any() and is_date[known].all()):
        if (odd := known & ~is_date).any():
            raise column.error(found.first_row(int(odd.argmax())), ", which is not a date.")
        return periods(column, found, categories(pa.chunked_array([dates])), date_order, period)
    if not (known.any() and is_number[known].all()):
        return Grouping(column.name, found.codes, found.texts.to_pylist())
    if known.sum() > most:
        with contextlib.suppress(InputError):  # versions such as 2.3.1 only look like numbers
            return _bands(column.name, read_numbers(column), count)
    # They keep their spelling, since 1.1 and 1.10 may be two things. Among numbers, NA is a blank.
    spelled = [plain_group(text) for text in found.texts.to_pylist()]
    places = {name: at for at, name in enumerate(dict.fromkeys(compress(spelled, known)))}
    codes = np.array([places.get(name, -1) for name in spelled], np.int32)
    return Grouping(column.name, found.spread(codes, -1), list(places))


def _is_continuous(column: Column) -> bool:
    if column.is_nested:
        return False
    first = pc.unique(as_text(column.cells.slice(0, 5000)))
    return int(matches(first, numerals.DECIMAL).sum()) > 1000


def _bands(name: str, values: Floats, count: Floats | None) -> Grouping:
    """Quantile bands with round edges. The outer ones are open, so no row's own value shows."""
    known = np.isfinite(values)
    if count is None:
        ordered, reached = np.sort(values[known]), np.arange(1.0, np.count_nonzero(known) + 1)
    else:
        order = np.argsort(values[known])
        ordered, reached = values[known][order], np.cumsum(count[known][order])

    def value_at(cases: Floats) -> Floats:
        return ordered.take(np.searchsorted(reached, cases), mode="clip")

    # `reached` counts the cases up to each value. An edge may move by a hundredth of the cases in
    # order to be round: it is the shortest number between the values `below` and `above`.
    slack = reached[-1] // 100
    below = np.unique(value_at(np.arange(1, BANDS) * reached[-1] // BANDS - slack))
    below = below[below < ordered[-1]]
    if not len(below):
        below = ordered[[np.searchsorted(ordered, ordered[-1]) - 1]]
    above = value_at(reached[np.searchsorted(ordered, below, "right") - 1] + 1 + 2 * slack)
    if (ordered == np.round(ordered)).all():
        above = above + 0.5  # so that a whole number can be the edge
    edges = np.unique(shortest_between(below, above, above, values.dtype))
    return _cut(name, values, _held_by_many_or_none(edges, ordered, reached))


def _cut(name: str, values: Floats, edges: Floats) -> Grouping:
    if not len(edges):
        return Grouping(name, np.where(np.isnan(values), -1, 0).astype(np.int8), ["all"], True)
    bands = np.searchsorted(as_compared(edges, values.dtype), values, "right")
    codes = np.where(np.isnan(values), -1, bands).astype(np.min_scalar_type(-len(edges) - 2))
    return Grouping(name, codes, band_names(edges.tolist()), True)


def _held_by_many_or_none(edges: Floats, ordered: Floats, reached: Floats) -> Floats:
    """An edge that a few rows hold moves to just below them, which leaves the bands alike."""
    typed, cases_before = edges.astype(ordered.dtype), np.append([0], reached)
    first = np.searchsorted(ordered, typed, "left")
    holders = cases_before[np.searchsorted(ordered, typed, "right")] - cases_before[first]
    is_own = (holders > 0) & (holders < limits.SHARED_BY)
    below, own = ordered[np.maximum(first[is_own] - 1, 0)], ordered[first[is_own]]
    # Where no number lies between two floats, the edge is given up.
    moved = shortest_between(below, own, np.full(len(own), np.nan), ordered.dtype)
    return np.unique(np.append(edges[~is_own], moved[~np.isnan(moved)]))
