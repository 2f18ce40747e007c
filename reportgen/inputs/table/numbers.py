"""Numbers as people write them: decimal commas, grouped thousands, percent and money signs."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import option
from reportgen.inputs.table.column import Column, as_text, matches, take, to_numpy
from reportgen.stats.arrays import Flags, Floats
from reportgen.text.numerals import AMBIGUOUS, PLAIN, SHOWS_MARK

MISSING_MARKS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "?", ".", "\\n")
SPREADSHEET_ERROR = "#[a-z/0]+[!?]"
MISSING = "^(" + "|".join([*map(re.escape, MISSING_MARKS), SPREADSHEET_ERROR]) + ")$"
NOT_A_NUMBER = ", which is not a number. Mend it, or check that this is the right column."
EXACT_UP_TO = 2.0**53
TOO_LONG = "Scores are exact up to 2^53: subtract a constant from them, or give their ranks."
DECORATION = r"[$€£¥₹]|\b(USD|EUR|GBP|CHF)\b"
GROUPING = (
    "(\\d)[ '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}](\\d{3})"
)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that these cells use, if they show one and only one."""
    clear = [cell for cell in set(cells) if not re.match(AMBIGUOUS, cell)]
    marks = [m for m, shows in SHOWS_MARK.items() if any(re.match(shows, c, re.I) for c in clear)]
    return marks[0] if len(marks) == 1 else None


def is_missing(texts: Any) -> Flags:
    """Which texts are null, blank, or a mark such as NA or #DIV/0!."""
    is_null: Flags = to_numpy(texts.is_null())
    return is_null | matches(texts, MISSING)


def read_numbers(column: Column, keep_percent: bool = False) -> Floats:
    """A column as floats, with NaN where a value is missing. 83% is 0.83 unless kept."""
    parsed: dict[bool, Floats] = {} if column.parsed is None else column.parsed
    if keep_percent not in parsed:
        parsed[keep_percent] = _parsed(column, keep_percent)
    return parsed[keep_percent]


def _parsed(column: Column, keep_percent: bool) -> Floats:
    cells = column.cells
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_nested(cells.type) or pa.types.is_temporal(cells.type):
        raise column.error(0, NOT_A_NUMBER)
    if pa.types.is_floating(cells.type):
        return to_numpy(cells.cast(pa.float32()) if cells.type == pa.float16() else cells, np.nan)
    if pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.float64(), safe=False), np.nan)
    texts = as_text(cells)
    uniform = _uniform(texts, column.decimal, keep_percent)
    return _from_text(column, texts, keep_percent) if uniform is None else uniform


def _uniform(texts: Any, decimal: str | None, keep_percent: bool) -> Floats | None:
    """The quick way, for plain numbers that all have a percent sign or all lack one."""
    is_percent = to_numpy(pc.ends_with(texts, "%"))
    if decimal not in (None, "point") or is_percent.any() != is_percent.all():
        return None
    if is_percent.any():
        texts = pc.replace_substring(texts, "%", "" if keep_percent else "e-2")
    try:
        return to_numpy(texts.cast(pa.float64()), np.nan)
    except pa.ArrowInvalid:
        return None


def _from_text(column: Column, texts: Any, keep_percent: bool) -> Floats:
    values = np.full(len(texts), np.nan)
    present = np.flatnonzero(~is_missing(texts))
    if len(present) < len(texts):
        texts, column = take(texts, present), column.derived(take(column.cells, present), present)
    is_percent = to_numpy(pc.ends_with(texts, "%"))
    if is_percent.any():
        texts = pc.utf8_rtrim(texts, "% \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")

    if matches(texts, r"[^-+\d.,e]").any():
        texts = pc.utf8_normalize(texts, "NFKD")
        texts = as_text(pc.replace_substring_regex(texts, DECORATION, ""))
        texts = pc.replace_substring(texts, "\N{MINUS SIGN}", "-")
        texts = pc.replace_substring_regex(texts, r"^\((.*)\)$", r"-\1")
        for _ in range(2):  # neighbouring groups overlap
            texts = pc.replace_substring_regex(texts, GROUPING, r"\1\2")
    if column.decimal or to_numpy(pc.match_substring(texts, ",")).any():
        texts = _with_decimal_points(column, texts)
    column.refuse(~matches(texts, PLAIN), NOT_A_NUMBER)

    found = to_numpy(texts.cast(pa.float64()))
    if is_percent.any() and not keep_percent:
        advice = f"Add {option('score_is', 'percent')} if all are percentages."
        is_bare = ~is_percent & (np.abs(found) > 1)
        column.refuse(is_bare, f", where others have a percent sign. {advice}")
        # Moving the point in the text gives the very float that 0.83 would; dividing does not.
        movable = is_percent & ~matches(texts, "[a-z]")
        moved = pc.replace_substring_regex(take(texts, np.flatnonzero(movable)), "(.)$", r"\1e-2")
        found = np.where(is_percent, found / 100, found)
        found[movable] = to_numpy(moved.cast(pa.float64()))
    values[present] = found
    return values


def _with_decimal_points(column: Column, texts: Any) -> Any:
    """Without grouping. The mark that the texts show counts before that of the file."""
    ambiguous = matches(texts, AMBIGUOUS)
    shown = {mark: matches(texts, shows) & ~ambiguous for mark, shows in SHOWS_MARK.items()}
    marks = [mark for mark, rows in shown.items() if rows.any()]
    if len(marks) == 2:
        rarer = min(shown.values(), key=np.count_nonzero)
        column.refuse(rarer, ", but other rows use the other decimal mark. Use one throughout.")
    mark = marks[0] if marks else column.decimal
    if mark not in SHOWS_MARK:
        choices = " or ".join(option("decimal", each) for each in SHOWS_MARK)
        column.refuse(ambiguous, f", which can be read two ways. Add {choices}.")
        return texts
    sign, group = ".," if mark == "point" else ",."
    grouped = to_numpy(pc.match_substring(texts, group))
    column.refuse(grouped & ~ambiguous & ~shown[mark], NOT_A_NUMBER)
    return pc.replace_substring(pc.replace_substring(texts, group, ""), sign, ".")
