"""JSON and JSON Lines."""

import codecs
import io
import itertools
import json
import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyarrow import json as arrow_json

from reportgen import limits
from reportgen.errors import InputError
from reportgen.inputs.readers.header import check_width, no_header
from reportgen.inputs.readers.packing import Content, read_all, read_bytes
from reportgen.inputs.readers.reader import ListedReader, Reader, record_columns, refuse_names
from reportgen.inputs.readers.typed import retyped

# One whole object or list on the first line, and another after it.
LINES = re.compile(rb"\s*(\{[^\r\n]*\}[ \t]*[\r\n]\s*\{|\[[^\r\n]*\][ \t]*[\r\n]\s*\[)")


def open_json(name: str, file: Content, columns: Sequence[str]) -> Reader:
    """A reader of JSON Lines or a document. `columns` names the values of rows that are lists."""
    start = read_bytes(file.open, limits.LINE_BYTES + 4096).removeprefix(codecs.BOM_UTF8)
    has_lines = bool(LINES.match(start))
    limit = limits.JSON_BYTES, "a JSON document. Save it as JSON Lines, CSV or Parquet"
    is_named_lines = re.search(r"\.(jsonl|ndjson)\b", name) and not start.lstrip().startswith(b"[")
    content = read_all(name, file, has_lines or bool(is_named_lines), None if has_lines else limit)
    content = content.removeprefix(codecs.BOM_UTF8)
    if not re.search(rb"\S", content):
        raise InputError(f"{name}: the file is empty.")
    if has_lines:
        return _lines(name, content, columns)
    value = _parsed(name, content.decode())
    if _are_rows(value):
        return _from_rows(name, value, columns)
    refuse_names(name, columns)
    return _document(name, value)


def _are_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, list) for row in value)


def _from_rows(name: str, rows: list[list[Any]], columns: Sequence[str]) -> Reader:
    if not columns:
        raise no_header(name, list(map(str, rows[0])))
    for number, row in enumerate(rows, 1):
        check_width(f"{name}, row {number:,}", columns, len(row))
    return ListedReader(name, columns, lambda at: [row[at] for row in rows])


def _parsed(name: str, text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{name}, line {first_line + error.lineno - 1}"
        raise InputError(f"{where}: this is not valid JSON ({error.msg}). Is it cut off?") from None


def _lines(name: str, content: bytes, columns: Sequence[str]) -> Reader:
    def numbered() -> Any:
        lines = enumerate(io.StringIO(content.decode(), newline=None), 1)
        return ((number, line) for number, line in lines if line.strip())

    def place(row: int) -> str:
        return f"{name}, line {next(itertools.islice(numbered(), row, None))[0]}"

    if re.match(rb"\s*\{", content):
        refuse_names(name, columns)
    try:
        table = arrow_json.read_json(pa.BufferReader(content))
        # Arrow would move times to UTC, and so to another day than the file says.
        kinds = [(field, retyped(field.type, _time_as_text)) for field in table.schema]
        if times := [(field.name, kind) for field, kind in kinds if kind != field.type]:
            as_text = arrow_json.ParseOptions(explicit_schema=pa.schema(times))
            table = arrow_json.read_json(pa.BufferReader(content), parse_options=as_text)
        return ListedReader(name, table.column_names, table.column, place, editable=True)
    except pa.ArrowInvalid:
        # Arrow takes only one type a column, and does not say on which line it stopped.
        records = [_parsed(name, line.rstrip("\n"), number) for number, line in numbered()]
    if _are_rows(records):
        return _from_rows(name, records, columns)
    return _from_records(name, records, place)


def _time_as_text(kind: Any) -> Any:
    return pa.string() if pa.types.is_timestamp(kind) else kind


def _from_records(name: str, records: list[Any], place: Any = None) -> Reader:
    if not records or not all(isinstance(record, dict) for record in records):
        raise InputError(
            f'{name}: this JSON is not a table. Give records such as {{"label": 1, "score": 0.8}}.'
        )
    return ListedReader(name, *record_columns(records), place, editable=True)


def _document(name: str, value: Any) -> Reader:
    """A list of records, alone or under a key; or columns, in the shapes that pandas writes."""
    if not isinstance(value, dict):
        return _from_records(name, value if isinstance(value, list) else [])
    parts = list(value.values())
    tables = [p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict)]
    if len(tables) == 1:
        return _from_records(name, tables[0])
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = [str(column) for column in value["columns"]]
        if all(isinstance(row, list) and len(row) == len(names) for row in value["data"]):
            return ListedReader(name, names, lambda at: [row[at] for row in value["data"]])
    if parts and all(isinstance(part, dict) for part in parts):
        if all(map(str.isdigit, value)):
            return _from_records(name, parts)
        index = list(dict.fromkeys(key for part in parts for key in part))
        return ListedReader(name, list(value), lambda at: [parts[at].get(key) for key in index])
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return ListedReader(name, list(value), parts.__getitem__)
    return _from_records(name, [] if any(isinstance(p, list) for p in parts) else [value])
