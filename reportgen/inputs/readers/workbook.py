"""Spreadsheets."""

import io
import zipfile
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from reportgen.errors import InputError, listed, option, quoted, suggestion
from reportgen.inputs.readers.header import ROWS_SEARCHED, check_first_row, find_header, name_rater
from reportgen.inputs.readers.packing import check_unpacked_size
from reportgen.inputs.readers.reader import ListedReader, Reader
from reportgen.inputs.table.numbers import decimal_mark
from reportgen.settings.options import Settings


def open_workbook(name: str, content: bytes, settings: Settings) -> Reader:
    """A reader of the sheet that is named, or else of the one with the likeliest header."""
    sheet, columns, rate_name = settings.sheet, settings.columns, name_rater(settings)
    if zipfile.is_zipfile(io.BytesIO(content)):
        check_unpacked_size(name, zipfile.ZipFile(io.BytesIO(content)), "Save the sheet as CSV.")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = _titles(name, book.sheet_names, sheet)
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=True) for title in titles}
    except CalamineError as error:
        raise InputError(f"{name}: this workbook can't be read ({error}).") from None

    headers = {}
    for title, each in sheets.items():
        if header := find_header(_texts(each.to_python(nrows=ROWS_SEARCHED)), rate_name):
            headers[title] = header
    if not headers:
        raise InputError(f"{name}: the {'sheet' if sheet else 'workbook'} is empty.")
    best = max(header[:2] for header in headers.values())
    fitting = [title for title, header in headers.items() if header[:2] == best]
    if len(fitting) > 1:
        raise InputError(
            f"{name}: the sheets {listed(fitting)} could each be meant."
            f" Say which, e.g. {option('sheet', fitting[0])}."
        )
    title = fitting[0]
    at = 0 if columns else headers[title].row
    rows = _unmerged(sheets[title])[at:]
    first_row = (sheets[title].start or (0, 0))[0] + at + 1
    texts = _texts(rows[:ROWS_SEARCHED])
    check_first_row(f"{name}, sheet {quoted(title)}, row {first_row}", texts, settings)
    body, first_row = (rows, first_row) if columns else (rows[1:], first_row + 1)
    reader = ListedReader(
        name,
        columns or texts[0],
        lambda position: [None if row[position] == "" else row[position] for row in body],
        lambda row: f"{name}, sheet {quoted(title)}, row {first_row + row}",
        editable=True,
    )
    # Numbers that were typed as text show their decimal mark, as in a CSV file.
    reader.decimal = decimal_mark(
        c for row in body[:ROWS_SEARCHED] for c in row if isinstance(c, str)
    )
    return reader


def _unmerged(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down over several rows, as pandas writes an index, is in each."""
    rows: list[list[Any]] = sheet.to_python()
    top, left = sheet.start
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if first >= top and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _titles(name: str, titles: list[str], sheet: str | None) -> list[str]:
    if sheet is None:
        return titles
    if found := [title for title in titles if title.strip().casefold() == sheet.strip().casefold()]:
        return found
    raise InputError(
        f"{name}: there is no sheet {quoted(sheet)}.{suggestion(sheet, titles)}"
        f" It has {listed(titles)}."
    )


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    """A workbook holds every number as a float, so 1 comes as 1.0."""
    return [[str(c).removesuffix(".0" * isinstance(c, float)) for c in row] for row in rows]
