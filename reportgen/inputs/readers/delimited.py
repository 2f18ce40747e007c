"""CSV and its relatives. The first rows show the layout, and Arrow parses the rest."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from reportgen import limits
from reportgen.errors import InputError, option, quoted
from reportgen.inputs.readers import header
from reportgen.inputs.readers.packing import Opener, text_blocks
from reportgen.inputs.readers.reader import Reader
from reportgen.inputs.table.column import text_cells
from reportgen.inputs.table.numbers import MISSING_MARKS, decimal_mark
from reportgen.settings.options import Settings
from reportgen.text.numerals import AMBIGUOUS

Record = tuple[int, int, list[str]]
DELIMITERS = (",", ";", "\t", "|", " ")
HEAD_BYTES = 1 << 20
BLOCK_BYTES = 1 << 22
TEXT = pa.dictionary(pa.int32(), pa.string())


def not_text(name: str, encoding: str) -> InputError:
    """The error for bytes that are no text in this encoding."""
    return InputError(
        f"{name}: this is not a table in {encoding.upper()} text. If it is text, name its encoding,"
        f" e.g. {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}."
    )


class DelimitedReader(Reader):
    """A text table. Its delimiter, header and decimal mark are found from the first rows."""

    editable = True

    def __init__(self, name: str, opener: Opener, settings: Settings) -> None:
        self._open = opener
        with opener() as stream:
            head = stream.read(HEAD_BYTES)
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(head)
        if text.count("\0") > len(text) / 20:  # as in UTF-16, or in no text at all
            raise not_text(name, "utf-8")
        lines = list(itertools.islice(io.StringIO(text, newline=""), header.ROWS_SEARCHED))
        if len(head) == HEAD_BYTES and 1 < len(lines) < header.ROWS_SEARCHED:
            lines.pop()  # cut short by the read

        self._delimiter, records = _layout(name, lines, settings)
        filled = [cells for _, _, cells in records if any(map(str.strip, cells))]
        first_line, last_line, names = records[0]
        header.check_first_row(f"{name}, line {first_line}", filled, settings)
        if settings.columns:
            self._skipped, names, body = first_line - 1, list(settings.columns), filled
        else:
            self._skipped, body = last_line, filled[1:]
            # With commas, a decimal comma would look like one more column, unless names are quoted.
            _fit_width(names, body, self._delimiter != "," or lines[-1].startswith('"'))
        super().__init__(name, names)
        self._first_rows = [cells for cells in body if len(cells) == len(names)]

        sample = [cell.strip() for cells in body for cell in cells[:200]]
        self.decimal = settings.decimal or decimal_mark(sample)
        if not self.decimal and self._delimiter == ";":
            # Semicolons go with decimal commas, so 1.234 may well be a thousand and more.
            self.decimal = "unsure" if any(re.match(AMBIGUOUS, cell) for cell in sample) else None
        self._irregular, self._quoting = False, True
        self._check_quotes()

    def read(self, positions: Collection[int], numeric: Collection[int]) -> dict[int, Any]:
        if not self._irregular:
            # Numbers that Arrow can't parse come as text, to be cleaned or reported.
            for numbers in ([] if self.decimal == "unsure" or not numeric else [numeric]) + [()]:
                try:
                    return self._parse(positions, numbers)
                except pa.ArrowInvalid as error:
                    if "conversion error" not in str(error):
                        break
        self._irregular = True
        return self._parse_irregular(positions)

    def sample(self, positions: Collection[int]) -> dict[int, Any]:
        return {p: text_cells([cells[p] for cells in self._first_rows]) for p in positions}

    def _parse(self, positions: Collection[int], numeric: Collection[int]) -> dict[int, Any]:
        types = {str(p): pa.float64() if p in numeric else TEXT for p in positions}
        names = [str(position) for position in range(len(self.columns))]
        rows = arrow_csv.ReadOptions(
            skip_rows=self._skipped, column_names=names, block_size=BLOCK_BYTES
        )
        quote = self._quoting and '"'
        cells = arrow_csv.ParseOptions(
            delimiter=self._delimiter, quote_char=quote, newlines_in_values=self._multiline
        )
        values = arrow_csv.ConvertOptions(
            include_columns=list(types),
            column_types=types,
            null_values=sorted({"NA", "NaN", "NULL", *MISSING_MARKS}),
            decimal_point="," if self.decimal == "comma" else ".",
        )
        with self._open() as stream:
            table = arrow_csv.read_csv(stream, rows, cells, values)
        return {position: table[str(position)] for position in positions}

    def _parse_irregular(self, positions: Collection[int]) -> dict[int, Any]:
        """Arrow needs rows of one length. Here empty ones may differ, and others are reported."""
        width = len(self.columns)
        columns: dict[int, list[str]] = {position: [] for position in positions}
        for line, cells in self._body():
            is_empty = not any(map(str.strip, cells))
            if not is_empty and (len(cells) < width or any(map(str.strip, cells[width:]))):
                advice = f"Put quotes around values that hold {quoted(self._delimiter)}."
                if len(cells) < width:
                    advice = "Is the file cut off? If this is not a row of data, delete it."
                raise InputError(
                    f"{self.name}, line {line}: {quoted(self._delimiter.join(cells))} has"
                    f" {len(cells)} of the header's {width} columns. {advice}"
                )
            for position, column in columns.items():
                column.append("" if is_empty else cells[position])
        return {p: pa.chunked_array([column], pa.string()) for p, column in columns.items()}

    def _body(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with its line as an editor numbers it."""
        with io.TextIOWrapper(self._open(), "utf-8-sig", newline="") as lines:
            line = self._skipped
            try:
                body = itertools.islice(lines, self._skipped, None)
                for first, last, cells in _records(body, self._delimiter, strict, self._quoting):
                    line = self._skipped + last
                    if cells:
                        yield self._skipped + first, cells
            except csv.Error:
                raise InputError(
                    f"{self.name}, line {line + 1}: a quote opens here and does not close."
                    " Is the file cut off?"
                ) from None
            except UnicodeDecodeError:
                raise not_text(self.name, "utf-8") from None

    def _check_quotes(self) -> None:
        """A stray quote would swallow the lines after it without a word."""
        quotes, spans_lines = 0, False
        for block in text_blocks(self.name, self._open):
            if b'"' in block or quotes % 2:
                characters = np.frombuffer(block, np.uint8)
                places, ends = (np.flatnonzero(characters == ord(c)) for c in '"\n')
                # A line's end is inside quotes if an odd number of them come before it.
                spans_lines |= bool(((quotes + np.searchsorted(places, ends)) % 2).any())
                quotes += len(places)
        self._multiline = quotes > 0
        if spans_lines or quotes % 2:
            # If each line is a whole row as it stands, its quotes are only text, as in many TSVs.
            self._quoting = False
            widths = (len(cells) for _, cells in self._body())
            self._quoting = not all(width == len(self.columns) for width in widths)
        if self._quoting and quotes % 2:
            for _ in self._body(strict=True):
                pass

    def place(self, row: int) -> str:
        line, _ = next(itertools.islice(self._body(), row, None))
        return f"{self.name}, line {line}"


def _fit_width(names: list[str], body: list[list[str]], may_name_rows: bool) -> None:
    """Mend a header that is one cell longer or shorter than every row."""
    widths = {len(cells) for cells in body}
    if widths == {len(names) - 1} and not names[-1].strip():
        names.pop()
    elif widths == {len(names) + 1}:
        if not any(cells[-1].strip() for cells in body):
            names.append("")
        elif may_name_rows and len({cells[0] for cells in body}) == len(body) > 2:
            names.insert(0, "")  # R's write.table gives its row names no heading


def _layout(name: str, lines: list[str], settings: Settings) -> tuple[str, list[Record]]:
    """The delimiter, and the records from the header on or, if names are given, from the first."""
    layouts: list[tuple[tuple[int, ...], str, list[Record]]] = []
    rate_name = header.name_rater(settings)
    is_settled = False  # once a mark gives a clear header, spaces are not tried
    for delimiter in DELIMITERS:
        records = list(_records(iter(lines), delimiter))
        rows = [cells for _, _, cells in records]
        if not (found := header.find_header(rows, rate_name)):
            continue
        table = rows[found.row :]
        if settings.columns:
            first = next(at for at, cells in enumerate(rows) if any(map(str.strip, cells)))
            fit = sum(len(cells) == len(settings.columns) for cells in rows), found.is_table
            layouts.append(((*fit, delimiter != " "), delimiter, records[first:]))
        elif delimiter != " " or (not is_settled and _is_spaced(table, found.evidence, rate_name)):
            layouts.append((found[:3], delimiter, records[found.row :]))
            is_settled |= found.is_table and header.is_header(table[0], table[1:], rate_name)
    if not layouts:
        raise InputError(f"{name}: the file is empty.")
    return max(layouts, key=lambda layout: layout[0])[1:]


def _is_spaced(rows: list[list[str]], evidence: int, rate_name: header.NameRater) -> bool:
    """Names and titles hold spaces too, so these part columns only where the rows bear it out."""
    first, *body = (cells for cells in rows if cells)
    if any(mark in cell for cell in first for mark in DELIMITERS[:-1]):
        return False
    fitting = sum(len(first) - 1 <= len(cells) > 1 for cells in body)
    return fitting >= len(body) / 2 and (evidence > 0 or header.is_data(first, body, rate_name))


def _records(
    lines: Iterator[str], delimiter: str, strict: bool = False, quoting: bool = True
) -> Iterator[Record]:
    """Each record with its first and last line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))  # a cell may be a document
    mode: Any = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, quoting=mode)
    last = 0
    for cells in reader:
        yield last + 1, reader.line_num, cells
        last = reader.line_num
