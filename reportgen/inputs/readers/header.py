"""Finding the header among a file's first rows, below any title or export details."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from reportgen.errors import InputError, option, quoted
from reportgen.inputs.table import names
from reportgen.inputs.table.numbers import MISSING_MARKS
from reportgen.settings.options import Settings
from reportgen.text import numerals

# Rates a cell of a possible header: 2 if an option names it, 1 for a usual name, or else 0.
NameRater = Callable[[str], int]
ROWS_SEARCHED = 200
VECTOR = re.compile(r"[\[(][-+\d\s.,e\[\]]+[\])]")
USUAL_SCORES = (*names.SCORES, *names.PREDICTED)
USUAL_NAMES = {*names.LABELS, *USUAL_SCORES} - {"y"}  # y may be a "yes"
Rows = Sequence[Sequence[str]]


class Header(NamedTuple):
    """The likeliest header compares as the greatest."""

    is_table: bool
    evidence: int
    regular_rows: int
    earliness: int

    @property
    def row(self) -> int:
        return -self.earliness


def name_rater(settings: Settings) -> NameRater:
    """Usual names count only for the roles that the options leave open."""
    scores = [part for score in settings.score for part in (score, score.partition("=")[2])]
    named = [*(getattr(settings, key) for key in names.COLUMN_OPTIONS), *settings.by]
    named += [*settings.label, *settings.fold]
    named += [part for each in settings.by for part in each.split("+")]
    given = {names.folded(name) for name in (*named, *scores) if name}
    usual = (() if settings.label else names.LABELS) + (() if scores else USUAL_SCORES)
    patterns = [name for name in given if "{}" in name and name != "{}"]

    def rate(cell: str) -> int:
        name = names.folded(cell)
        is_given = name in given or any(names.class_in(each, name, "") for each in patterns)
        return 2 if is_given else int(name in usual)

    return rate


def find_header(rows: Rows, rate_name: NameRater) -> Header | None:
    """The first row that is as full as the table's rows and names the most needed columns."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    used = [index for index, count in enumerate(filled) if count]
    if not used:
        return None
    # The later rows are the likelier to be data.
    later = used[len(used) // 2 :]
    width, regular = Counter(len(rows[index]) for index in reversed(later)).most_common(1)[0]
    typical = Counter(filled[index] for index in reversed(later)).most_common(1)[0][0]

    def rated(index: int) -> Header:
        # One name may be lacking, above an index column.
        is_table = filled[index] >= max(2, typical - 1) and len(rows[index]) >= width - 1
        return Header(is_table, sum(map(rate_name, set(rows[index]))), regular, -index)

    # No data row is a header: stop at the first run of rows that are full of numbers.
    candidates, numeric_run = [], 0
    for index in used:
        candidates.append(rated(index))
        has_number = any(cell.strip(" -+%")[:1].isdigit() for cell in rows[index])
        numeric_run = numeric_run + 1 if candidates[-1].is_table and has_number else 0
        if numeric_run > 30:
            break
    return max(candidates)


def _is_number(cell: str) -> bool:
    return bool(numerals.CELL.fullmatch(cell) or VECTOR.fullmatch(cell))


def _numbered_from(cells: Sequence[str]) -> int:
    """Where a row ends in 0, 1, 2 and so on, the place of that 0. Otherwise its length."""
    last = cells[-1].strip()
    size = int(last) + 1 if re.fullmatch(r"[1-9]\d{0,3}", last) else 0
    is_numbered = [cell.strip() for cell in cells[-size:]] == list(map(str, range(size)))
    return len(cells) - size * is_numbered


def _signs(first: Sequence[str], body: Rows, rate_name: NameRater) -> tuple[int, int]:
    """How many cells of the first row look like their column's name, and how many like a value."""
    named = valued = 0
    numbered_from = _numbered_from(first)
    for at, cell in enumerate(map(str.strip, first[:ROWS_SEARCHED])):
        below = [text for row in body if at < len(row) and (text := row[at].strip())]
        if cell.casefold() in MISSING_MARKS or not (below or _is_number(cell)):
            continue
        # The columns of a matrix of probabilities are numbered, and those are no probabilities.
        if at >= numbered_from and any(text.startswith(("0.", "0,")) for text in below):
            continue
        has_numbers = not below or sum(map(_is_number, below)) > len(below) / 2
        if names.folded(cell) in USUAL_NAMES or (has_numbers and not _is_number(cell)):
            named += 1
        elif has_numbers or cell in below:
            valued += 1
        elif rate_name(cell):
            named += 1
    return named, valued


def is_header(first: Sequence[str], body: Rows, rate_name: NameRater) -> bool:
    """Whether a row shows itself to be one of names. Many a header does not."""
    named, valued = _signs(first, body, rate_name)
    return named > valued


def is_data(first: Sequence[str], body: Rows, rate_name: NameRater) -> bool:
    """Whether the row that would be the header is a case like those below it."""
    cells = [cell.strip() for cell in first]
    if not any(cells[: _numbered_from(cells)]):
        # pandas numbers columns that have no names. Only a row that could recur is in doubt.
        return all(any(row[at : at + 1] == [cell] for row in body) for at, cell in enumerate(cells))
    named, valued = _signs(first, body, rate_name)
    return valued > 0 and not named


def no_header(where: str, first: Sequence[str]) -> InputError:
    """The error for a table whose first row is data."""
    example = ",".join(["label", "score", *(f"c{at}" for at in range(3, len(first[:8]) + 1))])
    return InputError(
        f"{where}: there is no header, since {quoted(', '.join(first))} looks like a row of data."
        f" Name the {len(first):,} columns in order, as in {option('columns', example)}, or put a"
        " row of names above them."
    )


def check_width(where: str, given: Sequence[str], width: int) -> None:
    """Refuse a row that has not one value for each name that was given."""
    if len(given) != width:
        raise InputError(
            f"{where}: it has {width:,} values, and {option('columns')} names {len(given):,}."
        )


def check_first_row(where: str, rows: Rows, settings: Settings) -> None:
    """The first of `rows` must be data if --columns gives the names, and otherwise must not."""
    (first, *body), given, rate_name = rows, settings.columns, name_rater(settings)
    if given:
        check_width(where, given, len(first))
    elif len(first) > 1 and is_data(first, body, rate_name):
        raise no_header(where, first)
    if given and is_header(first, body, rate_name):
        raise InputError(
            f"{where}: {quoted(', '.join(first))} looks like a header, and {option('columns')} is"
            " for a file with none. Leave it out."
        )
