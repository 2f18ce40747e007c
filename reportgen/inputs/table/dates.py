"""Dates as text, as serial numbers or as time since 1970, and the periods that they fall in."""

import contextlib
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
from dateutil import parser

from reportgen.errors import InputError, option
from reportgen.inputs.infer.ranges import extent
from reportgen.inputs.predictions import Grouping
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Categories, Column, as_text, matches
from reportgen.inputs.table.numbers import is_missing, read_numbers
from reportgen.stats.arrays import Floats, Ints
from reportgen.text import numerals
from reportgen.text.bands import PERIODS

MOST_PERIODS = 24
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})$"
DATE = (
    rf"^\d{{4}}[-/.]\d\d?[-/.]\d\d?$|^\d{{4}}[-/](0[1-9]|1[0-2])$|{DAY_AND_MONTH}"
    rf"|^(\d\d?(st|nd|rd|th|\.)?[- ])?{MONTH}[- ](\d\d?(st|nd|rd|th)?,? )?\d{{4}}$"
    rf"|^\d\d?-{MONTH}-\d\d$|^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
)
TIME_OF_DAY = r"[T ]\d\d?:\d\d.*$"

# Numbers are dates only if all fall from 1990 to 2060, counted here in days since 1970.
FIRST_DAY, LAST_DAY = 7305, 32872
EXCEL_DAYS_TO_1970 = 25569
SECONDS_A_DAY = 86400
DAY_WORDS = "date|day|week|month|quarter|period|dt|ds|datum|fecha"
# A time such as 40000 is more likely a duration, so these speak only for time since 1970.
TIME_WORDS = f"{DAY_WORDS}|time|timestamp|datetime|ts|epoch|at|on|created|updated"


def dated(column: Column) -> Column:
    """A column of numbers as dates, if its name and range show them to be that; else itself."""
    if column.is_nested or pa.types.is_temporal(column.cells.type):
        return column
    # A few rows settle it for nearly every column, and spare a pass over all.
    first = column.derived(column.cells[:1000])
    if not matches(as_text(first.cells), numerals.SERIAL_DATE).any():
        return column
    with contextlib.suppress(InputError):
        if _days_since_1970(first) is not None and (days := _days_since_1970(column)) is not None:
            known = np.isfinite(days)
            whole = pa.array(np.floor(np.where(known, days, 0)).astype(np.int32), mask=~known)
            return column.derived(pa.chunked_array([whole.cast(pa.date32())]))
    return column


def _days_since_1970(column: Column) -> Floats | None:
    name, values = column.name, read_numbers(column)
    ends = np.array(extent(values))
    if names.has_word(name, DAY_WORDS) and _in_range(*ends - EXCEL_DAYS_TO_1970):
        return values - EXCEL_DAYS_TO_1970
    for per_day in (SECONDS_A_DAY * 1000.0**power for power in range(4)):
        if _in_range(*ends / per_day):
            days = values / per_day
            # No other quantity is a whole number of days on every row.
            is_midnight = not (days - np.floor(days) > 0).any()
            return days if is_midnight or names.has_word(name, TIME_WORDS) else None
    return None


def _in_range(first: float, last: float) -> bool:
    return FIRST_DAY <= first <= last < LAST_DAY


def periods(
    column: Column, found: Categories, days: Categories, order: str | None, period: str | None
) -> Grouping:
    """Rows grouped by period. `found` has the column's texts, and `days` the date of each."""
    texts = days.texts.to_pylist()

    def row_of(day: int) -> int:
        return found.first_row(days.first_row(day))

    numeric = {at: m for at, text in enumerate(texts) if (m := re.match(DAY_AND_MONTH, text))}
    if order is None:
        # In a match of DAY_AND_MONTH, group 2 is the month of dmy, and group 1 that of mdy.
        months = {"dmy": 2, "mdy": 1}
        possible = [o for o in months if all(int(m[months[o]]) <= 12 for m in numeric.values())]
        differing = [at for at, parts in numeric.items() if int(parts[1]) != int(parts[2])]
        if len(possible) != 1 and differing:
            raise column.error(
                row_of(differing[0]),
                ", and the column does not show whether the day or the month comes first."
                f" Add {option('date_order', 'dmy')} or {option('date_order', 'mdy')}.",
            )
        order = possible[0] if possible else "dmy"

    parsed = np.full(len(texts), np.datetime64("NaT", "D"))
    start = parser.isoparse("2000-01-01")
    for at in np.flatnonzero(~is_missing(days.texts)).tolist():
        try:
            if at in numeric and int(numeric[at][1 + order.index("m")]) > 12:
                raise ValueError("the parser would swap day and month")
            day_first = at in numeric and order == "dmy"
            parsed[at] = parser.parse(texts[at], default=start, dayfirst=day_first)
        except (ValueError, OverflowError):
            raise column.error(row_of(at), ", which is not a date.") from None
    codes, names = _coarsened(parsed, period)
    return Grouping(column.name, found.spread(days.spread(codes, -1), -1), names, ordered=True)


def _coarsened(days: np.ndarray, period: str | None) -> tuple[Ints, list[str]]:
    """By this kind of period, or else by the finest that gives few enough."""
    known = ~np.isnat(days)
    months = days[known].astype("M8[M]")
    # Day 0, the first of January 1970, was three days after a Monday.
    mondays = days[known] - ((days[known].astype(int) + 3) % 7).astype("m8[D]")
    quarters = months - (months.astype(int) % 3).astype("m8[M]")
    kinds: tuple[tuple[Any, Callable[[Any], str]], ...] = (
        (days[known], str),
        (mondays, lambda day: f"week of {day}"),
        (months, str),
        (quarters, lambda month: f"{str(month)[:4]} Q{month.astype(int) % 12 // 3 + 1}"),
        (months.astype("M8[Y]"), str),
    )
    for starts, name in [kinds[list(PERIODS).index(period)]] if period else kinds:
        distinct, numbers = np.unique(starts, return_inverse=True)
        names = [name(start) for start in distinct]
        if len(distinct) <= MOST_PERIODS:
            break
    is_exact = period is None and len(distinct) == len(np.unique(days[known]))
    if is_exact and (days[known] == months).all():
        names = [str(month) for month in np.unique(months)]  # dates that stand for months
    codes = np.full(len(days), -1, np.int32)
    codes[known] = numbers
    return codes, names
