"""Parquet and CSV files, read by DuckDB or by a Spark of our own.

Neither is given a path inside SQL, neither may use the network, and all that they write goes to one
temporary folder.
"""

import codecs
import glob
import importlib.util
import os
import re
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import narwhals as nw
import pyarrow as pa

from reportgen.errors import InputError, SettingsError, listed, option, quoted
from reportgen.inputs.readers import packing
from reportgen.inputs.readers.columnar import ParquetReader
from reportgen.inputs.readers.delimited import HEAD_BYTES, DelimitedReader, not_text
from reportgen.inputs.readers.files import DataFile, reading
from reportgen.inputs.readers.reader import refuse_names
from reportgen.inputs.table.numbers import MISSING_MARKS
from reportgen.settings.options import Settings
from reportgen.tally.engines.columns import Source, refuse_unsupported
from reportgen.tally.engines.counting import tally_source
from reportgen.tally.engines.frames import collect, engine_errors, with_fields
from reportgen.tally.engines.views import EngineTally
from reportgen.tally.entries import Tallied

LIBRARIES = {"duckdb": "duckdb", "spark": "pyspark"}
# By Python's name for an encoding, the engine's.
ENCODINGS = {
    "duckdb": {"utf-8": "utf-8", "ascii": "utf-8", "iso8859-1": "latin-1", "utf-16": "utf-16"},
    "spark": {"utf-8": "UTF-8", "ascii": "UTF-8", "iso8859-1": "ISO-8859-1"},
}
PACKED = {"duckdb": {"gzip": ".gz", "zstd": ".zst"}, "spark": {"gzip": ".gz", "bz2": ".bz2"}}
# Past its limit DuckDB works on disk. Each of its threads needs a share.
DUCKDB_MEMORY, DUCKDB_THREADS = "400MB", 4


class Text(NamedTuple):
    """How a CSV file is laid out."""

    delimiter: str
    skipped: int
    quoting: bool
    multiline: bool
    encoding: str
    codec: Any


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
    layouts, decimal = _layouts(file, settings)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")))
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


def _layouts(file: DataFile, settings: Settings) -> tuple[dict[Layout, list[Path]], str | None]:
    """The files by their layout, and their decimal mark. Our own readers find both."""
    engine = option("engine", settings.engine)
    if not file.paths or not file.paths[0].is_file():
        raise InputError(
            f"{file.shown}: {engine} reads its data several times, so it needs a file."
        )
    found: dict[Layout, list[Path]] = {}
    marks = set()
    for path, keys in zip(file.paths, file.folder_keys(), strict=True):
        name = file.shown if len(file.paths) == 1 else str(path)
        with reading(name, settings.encoding):
            reader, text = _open(name, path, settings)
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
        found.setdefault(layout, []).append(path.absolute())
        marks.add(settings.decimal or reader.decimal)
    if "unsure" in marks or len(marks := marks - {None}) > 1:
        choices = " or ".join(option("decimal", each) for each in ("point", "comma"))
        raise InputError(f"{file.shown}: its numbers can be read two ways. Add {choices}.")
    return found, next(iter(marks), None)


def _open(name: str, path: Path, settings: Settings) -> tuple[Any, Text | None]:
    assert settings.engine
    engine, without = option("engine", settings.engine), f"leave out {option('engine')}"
    opener: packing.Opener = partial(pa.OSFile, str(path))
    start = packing.read_bytes(opener, 6)
    if start.startswith(b"PAR1"):
        refuse_names(name, settings.columns)
        return ParquetReader(name, opener), None
    other = InputError(f"{name}: {engine} reads only Parquet and CSV. Convert it, or {without}.")
    if start.startswith((packing.ZIP, packing.XZ, b"ARROW1", b"\xff" * 4, b"\xd0\xcf\x11\xe0")):
        raise other
    codec = next(
        (c for magic, c in packing.CODECS.items() if start.startswith(magic.removesuffix(b"9"))),
        None,
    )
    if codec and codec not in PACKED[settings.engine]:
        raise InputError(f"{name}: {engine} can't unpack {codec}. Unpack it, or {without}.")
    if (encoding := ENCODINGS[settings.engine].get(settings.encoding)) is None:
        raise InputError(
            f"{name}: {engine} can't read {settings.encoding}, only"
            f" {listed(ENCODINGS[settings.engine])}. Convert the file, or {without}."
        )
    opener = packing.unpacked(name, opener).open
    head = packing.read_bytes(opener, 4 * HEAD_BYTES)
    text = codecs.getincrementaldecoder(settings.encoding)().decode(head)
    if head.startswith(b"PAR1") or re.match(r'\ufeff?\s*(\{\s*["}]|\[\s*[\[\]{])', text):
        raise other
    is_whole = encoding.lower() == "utf-8"
    if not is_whole:
        opener = packing.in_memory(text[: text.rfind("\n") + 1].encode())
    elif settings.engine == "spark":
        _check_utf8(name, opener)
    reader = DelimitedReader(name, opener, settings)
    layout = reader._delimiter, reader._skipped, reader._quoting, reader._multiline or not is_whole
    return reader, Text(*layout, encoding, codec)


def _check_utf8(name: str, opener: packing.Opener) -> None:
    """Spark would put a mark in place of what it can't decode, and so merge different values."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for block in packing.text_blocks(name, opener):
            decoder.decode(block)
    except UnicodeError:
        raise not_text(name, "utf-8") from None


def _stacked(
    engine: "DuckDB | Spark", layouts: dict[Layout, list[Path]]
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
    engine: "DuckDB | Spark", source: Source, frame: Any, texts: list[str], numbers: list[str]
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


class DuckDB:
    """A database of our own, which keeps nothing."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        import duckdb

        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": DUCKDB_MEMORY,
            "threads": min(os.cpu_count() or 1, DUCKDB_THREADS),
            "temp_directory": str(folder / "spilt"),
            "enable_external_file_cache": False,
        }
        self._folder, self._database = folder, stack.enter_context(duckdb.connect(config=config))
        self._database.execute("SET enable_progress_bar = false")

    def read(self, paths: list[Path], names: list[str], text: Text | None) -> Any:
        """These files, whose columns get these names."""
        files: Any = [glob.escape(str(path)) for path in paths]
        if text is None:
            frame = nw.from_native(
                self._database.read_parquet(files, hive_partitioning=False, union_by_name=True)
            )
            return frame.rename(dict(zip(frame.columns, names, strict=True)))
        quote = '"' * text.quoting
        found = self._database.read_csv(
            files, auto_detect=False, header=False, columns=dict.fromkeys(names, "VARCHAR"),
            sep=text.delimiter, quotechar=quote, escapechar=quote, skiprows=text.skipped,
            encoding=text.encoding, compression=text.codec or "none", hive_partitioning=False,
        )  # fmt: skip
        return nw.from_native(found)

    @staticmethod
    def union(one: Any, other: Any) -> Any:
        """Two frames end to end."""
        return nw.from_native(one.to_native().union(other.to_native()))

    def keep(self, frame: Any) -> Any:
        """The same rows, worked out now."""
        frame.to_native().write_parquet(str(path := self._folder / "kept.parquet"))
        return self.read([path], frame.columns, None)


class Spark:
    """The program's own session if it has one, and else a local one."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        from pyspark.sql import SparkSession

        self._folder, self._links = folder, 0
        active = SparkSession.getActiveSession()
        if active is None:
            builder: Any = SparkSession.builder.master("local[*]").appName("reportgen")
            for key, value in {
                "driver.bindAddress": "127.0.0.1",
                "driver.host": "127.0.0.1",
                "driver.memory": "2g",
                "ui.enabled": "false",
                "ui.showConsoleProgress": "false",
                "log.level": "OFF",
                "local.dir": str(folder),
                "sql.warehouse.dir": str(folder / "warehouse"),
                "sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
            }.items():
                builder = builder.config(f"spark.{key}", value)
            try:
                active = builder.getOrCreate()
            except Exception as error:
                raise SettingsError(
                    f"{option('engine', 'spark')} could not start Spark, which needs Java 17 or"
                    f" later: {error}"
                ) from error
            stack.callback(active.stop)
        self._session = active.newSession()
        self._session.conf.set("spark.sql.ansi.enabled", "true")  # or a bad number becomes null

    def _linked(self, path: Path, ending: str) -> str:
        """Spark takes a name for a pattern, skips some, and knows a codec only by the ending."""
        self._links += 1
        (link := self._folder / f"part{self._links:06}{ending}").symlink_to(path)
        return link.as_uri()

    def read(self, paths: list[Path], names: list[str], text: Text | None) -> Any:
        """These files, whose columns get these names."""
        ending = PACKED["spark"].get((text and text.codec) or "", "")
        files, read = [self._linked(path, ending) for path in paths], self._session.read
        if text is None:
            return nw.from_native(read.parquet(*files).toDF(*names))
        if text.skipped > 1:
            raise InputError(
                f"{paths[0].name}: Spark can't skip the lines above its header. Delete them, or use"
                f" {option('engine', 'duckdb')}."
            )
        quote = '"' if text.quoting else "\0"
        found = read.csv(
            files, ", ".join(f"{name} STRING" for name in names), sep=text.delimiter,
            header=bool(text.skipped), quote=quote, escape=quote, encoding=text.encoding,
            multiLine=text.multiline, mode="FAILFAST",
        )  # fmt: skip
        return nw.from_native(found)

    union = staticmethod(DuckDB.union)

    def keep(self, frame: Any) -> Any:
        """The same rows, worked out now."""
        # Otherwise a row with too many or too few cells passes if the needed ones are there.
        self._session.conf.set("spark.sql.csv.parser.columnPruning.enabled", "false")
        frame.to_native().write.parquet(kept := (self._folder / "kept").as_uri())
        return nw.from_native(self._session.read.parquet(kept))
