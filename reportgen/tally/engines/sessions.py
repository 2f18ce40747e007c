"""DuckDB and Spark, set up to read files.

Neither is given a path inside SQL, neither may use the network, and all that they write goes to one
temporary folder.
"""

import glob
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import narwhals as nw

from reportgen.errors import InputError, SettingsError, option
from reportgen.tally.engines.frames import renamed

# Past its limit DuckDB works on disk. Each of its threads needs a share.
DUCKDB_MEMORY, DUCKDB_THREADS = "400MB", 4

# Spark's errors reach us as exceptions, and its log would bury the summary.
QUIET = """appender.none.type = Null
appender.none.name = none
rootLogger.level = off
rootLogger.appenderRef.none.ref = none
"""


class Text(NamedTuple):
    """How a CSV file is laid out."""

    delimiter: str
    skipped: int
    quoting: bool
    multiline: bool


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
            found = self._database.read_parquet(files, hive_partitioning=False, union_by_name=True)
            return renamed(found, names)
        quote = '"' * text.quoting
        found = self._database.read_csv(
            files, auto_detect=False, header=False, columns=dict.fromkeys(names, "VARCHAR"),
            sep=text.delimiter, quotechar=quote, escapechar=quote, skiprows=text.skipped,
            compression="none", hive_partitioning=False,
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
        from pyspark.errors import PySparkRuntimeError
        from pyspark.sql import SparkSession

        self._folder, self._links = folder, 0
        try:
            active = SparkSession.active()
        except PySparkRuntimeError:
            (quiet := folder / "log4j2.properties").write_text(QUIET, "ascii")
            builder: Any = SparkSession.builder.master("local[*]").appName("reportgen")
            for key, value in {
                "driver.bindAddress": "127.0.0.1",
                "driver.host": "127.0.0.1",
                "driver.memory": "2g",
                "ui.enabled": "false",
                "ui.showConsoleProgress": "false",
                "driver.extraJavaOptions": f"-Dlog4j2.configurationFile={quiet.as_uri()}",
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

    def _linked(self, path: Path) -> str:
        """Spark takes a name for a pattern, skips some, and unpacks others."""
        self._links += 1
        (link := self._folder / f"part{self._links:06}").symlink_to(path)
        return link.as_uri()

    def read(self, paths: list[Path], names: list[str], text: Text | None) -> Any:
        """These files, whose columns get these names."""
        files, read = list(map(self._linked, paths)), self._session.read
        if text is None:
            return nw.from_native(read.parquet(*files).toDF(*names))
        if text.skipped > 1:
            raise InputError(
                f"Spark can't skip the lines above a header. Delete them, or use"
                f" {option('engine', 'duckdb')}."
            )
        quote = '"' if text.quoting else "\0"
        found = read.csv(
            files, ", ".join(f"{name} STRING" for name in names), sep=text.delimiter,
            header=bool(text.skipped), quote=quote, escape=quote,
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
