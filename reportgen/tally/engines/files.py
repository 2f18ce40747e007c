"""Parquet and CSV files for an engine. Our own readers find their layout, and it reads the rows."""

import codecs
import importlib.util
import re
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import narwhals as nw
import pyarrow as pa

from reportgen.errors import InputError, SettingsError, listed, option, quoted
from reportgen.inputs.readers import packing
from reportgen.inputs.readers.columnar import ParquetReader
from reportgen.inputs.readers.delimited import DelimitedReader
from reportgen.inputs.readers.files import (
    COLUMNAR,
    FOREIGN,
    OLD_EXCEL,
    START_BYTES,
    DataFile,
    reading,
)
from reportgen.inputs.readers.reader import refuse_names
from reportgen.inputs.table.numbers import MISSING_MARKS
from reportgen.settings.options import Settings
from reportgen.tally.engines.columns import Source, refuse_unsupported
from reportgen.tally.engines.counting import tally_source
from reportgen.tally.engines.frames import collect, engine_errors, with_fields
from reportgen.tally.engines.sessions import DuckDB, Spark, Text
from reportgen.tally.engines.views import EngineTally
from reportgen.tally.entries import Tallied

LIBRARIES = {"duckdb": "duckdb", "spark": "pyspark"}


class Layout(NamedTuple):
    """What files share that are read together. `keys` are from folders named KEY=VALUE."""

    columns: tuple[str, ...]
    text: Text | None
    keys: tuple[tuple[str, str], ...]


def tally_in_engine(file: DataFile, settings: Settings) -> Tallied:
    """Have the engine that the settings name read and count the files."""
    assert settings.engine
    refuse_unsupported(settings)
    if importlib.util.find_spec(LIBRARIES[settings.engine]) is None:
        raise SettingsError(
            f"{option('engine', settings.engine)} needs the {LIBRARIES[settings.engine]} package."
            f" In reportgen's checkout, run: pip install '.[{settings.engine}]'"
        )
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")))
        layouts, decimal = _layouts(file, settings, folder)
        engine = (DuckDB if settings.engine == "duckdb" else Spark)(folder, stack)
        with engine_errors():
            frame, inner = _stacked(engine, layouts)
            frame, inner = with_fields(frame, inner, settings)
        source = Source(file.shown, frame, inner, True, decimal)
        if next(iter(layouts)).text:
            parse = partial(_parsed, engine, source)
            source = Source(file.shown, frame, inner, True, decimal, parse)
        tallies, about = tally_source(source, settings)
        about.provenance.name, about.provenance.sha256 = file.name, file.sha256
        if isinstance(tallies[0], EngineTally):
            tallies[0].views.closing.push(stack.pop_all())
    return tallies, about


def _layouts(
    file: DataFile, settings: Settings, folder: Path
) -> tuple[dict[Layout, list[Path]], str | None]:
    """The files by their layout, and their decimal mark."""
    engine = option("engine", settings.engine)
    if not file.paths or not file.paths[0].is_file():
        raise InputError(
            f"{file.shown}: {engine} reads its data several times, so it needs a file."
        )
    found: dict[Layout, list[Path]] = {}
    marks = set()
    for number, (path, keys) in enumerate(zip(file.paths, file.folder_keys(), strict=True)):
        name = file.shown if len(file.paths) == 1 else str(path)
        with reading(name, settings.encoding):
            reader, text, plain = _open(name, path, settings, folder / f"text{number}")
        if twice := [each for each in reader.columns if each and reader.columns.count(each) > 1]:
            raise InputError(f"{name}: several columns are named {quoted(twice[0])}. Rename them.")
        columns = tuple(each or f"number {at + 1}" for at, each in enumerate(reader.columns))
        layout = Layout(columns, text, tuple(x for x in keys.items() if x[0] not in columns))
        first = next(iter(found), layout)
        differing = {*columns, *keys} ^ {*first.columns, *dict(first.keys)}
        if differing or (text is None) != (first.text is None):
            how = (
                f"columns differ in {listed(sorted(differing))}" if differing else "format differs"
            )
            raise InputError(
                f"{name}: its {how} from {file.paths[0]}. Give only one table's files."
            )
        found.setdefault(layout, []).append(plain.absolute())
        marks.add(settings.decimal or reader.decimal)
    if "unsure" in marks or len(marks := marks - {None}) > 1:
        choices = " or ".join(option("decimal", each) for each in ("point", "comma"))
        raise InputError(f"{file.shown}: its numbers can be read two ways. Add {choices}.")
    return found, next(iter(marks), None)


def _open(name: str, path: Path, settings: Settings, copy: Path) -> tuple[Any, Text | None, Path]:
    """A reader, a text's layout, and the file for the engine: packed or encoded text is copied."""
    content = packing.unpacked(name, partial(pa.OSFile, str(path)))
    start = packing.read_bytes(content.open, START_BYTES)
    if start.startswith(b"PAR1") and not content.is_packed:
        refuse_names(name, settings.columns)
        return ParquetReader(name, content.open), None, path
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[\[\]{])', start)
    is_foreign = any(re.match(opening, start) for opening, *_ in FOREIGN)
    if is_json or is_foreign or start.startswith((packing.ZIP, OLD_EXCEL, *COLUMNAR)):
        raise InputError(
            f"{name}: an engine reads only Parquet and CSV. Convert it, or leave out"
            f" {option('engine')}."
        )
    if content.is_packed or settings.encoding != "utf-8":
        with (path := copy).open("w", encoding="utf-8", newline="") as target:
            target.writelines(_decoded(content, settings.encoding))
    elif settings.engine == "spark":
        # It would put a mark in place of what it can't decode, and so merge different values.
        deque(_decoded(content, "utf-8"), maxlen=0)
    reader = DelimitedReader(name, partial(pa.OSFile, str(path)), settings)
    return (
        reader,
        Text(reader._delimiter, reader._skipped, reader._quoting, reader._multiline),
        path,
    )


def _decoded(content: packing.Content, encoding: str) -> Iterator[str]:
    with content.open() as stream:
        yield from codecs.iterdecode(iter(partial(stream.read, 1 << 20), b""), encoding)


def _stacked(
    engine: DuckDB | Spark, layouts: dict[Layout, list[Path]]
) -> tuple[Any, dict[str, str]]:
    """All the files end to end, under plain names."""
    first = next(iter(layouts))
    inner = {name: f"column{at}" for at, name in enumerate([*first.columns, *dict(first.keys)])}
    parts = []
    for layout, paths in layouts.items():
        own = engine.read(paths, [inner[name] for name in layout.columns], layout.text)
        own = (
            own.with_columns(nw.lit(value).alias(inner[key]) for key, value in layout.keys)
            if layout.keys
            else own
        )
        parts.append(own.select(*inner.values()))
    while len(parts) > 1:  # by pairs, since engines limit how deep a query may be
        parts = [
            engine.union(*parts[at : at + 2]) if parts[at + 1 :] else parts[at]
            for at in range(0, len(parts), 2)
        ]
    return parts[0], inner


def _parsed(
    engine: DuckDB | Spark, source: Source, frame: Any, texts: list[str], numbers: list[str]
) -> Any:
    """A text file's columns with their numbers, kept as Parquet so that it is parsed only once."""
    values = {}
    for alias in numbers:
        text = nw.col(alias).str.strip_chars()
        text = nw.when(~text.str.to_lowercase().is_in(list(MISSING_MARKS))).then(text)
        if source.decimal == "comma":
            # A point may group thousands there, so it must not pass for a decimal one.
            text = text.str.replace_all(".", "_._", literal=True).str.replace_all(
                ",", ".", literal=True
            )
        values[alias] = text
    try:
        with engine_errors():
            return engine.keep(
                frame.select(*texts, **{k: v.cast(nw.Float64) for k, v in values.items()})
            )
    except InputError:
        _refuse_odd_numbers(source, frame, values)
        raise


def _refuse_odd_numbers(source: Source, frame: Any, values: dict[str, Any]) -> None:
    for name, alias in ((n, a) for n, a in source.inner.items() if a in values):
        is_plain = values[alias].str.contains(
            r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"
        )
        if (odd := collect(frame.filter(~is_plain).select(alias).head(1))).num_rows:
            raise InputError(
                f"{source.name}: column {quoted(name)} holds {quoted(odd.column(0)[0].as_py())}."
                " An engine reads only plain numbers, with no signs for percent or money and no"
                f" grouped thousands. Mend the data, or leave out {option('engine')}."
            )
