"""What is asked of a lazy frame beyond Narwhals: plain names, a hash, and its rows as Arrow."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError, ReportgenError, option
from reportgen.inputs.readers.typed import plain_cells
from reportgen.inputs.table import names
from reportgen.inputs.table.column import to_numpy
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats

LOTS = 1 << 40


@contextlib.contextmanager
def engine_errors() -> Iterator[None]:
    """A lazy frame fails only when it is run, and each engine has exceptions of its own."""
    try:
        yield
    except (ReportgenError, MemoryError):
        raise
    except Exception as error:
        if "Query interrupted" in str(error):  # DuckDB's word for Ctrl-C
            raise KeyboardInterrupt from None
        # Spark adds Java's stack, and DuckDB its own options, neither of which helps here.
        lines = str(error).split("\n\tat ")[0].split("\n\n")[0].split("Possible")[0].split()
        raise InputError(f"The engine could not read the data: {' '.join(lines)}") from error


def collect(frame: Any) -> Any:
    """Run a query. The result is an Arrow table of plain columns."""
    with engine_errors():
        table = frame.collect(backend="pyarrow").to_native()
    cells = (plain_cells(table[field.name], field.metadata) for field in table.schema)
    decoded = [c.cast(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in cells]
    return pa.table(decoded, table.column_names)


def collect_groups(
    frame: Any, keys: Mapping[str, Any], sums: Mapping[str, Any], **after: Any
) -> Any:
    """A GROUP BY, with columns added `after` it. It is sorted, so that a report repeats."""
    reduced = frame.with_columns(**keys).group_by(*keys).agg(**sums)
    reduced = reduced.with_columns(**after) if after else reduced
    table = collect(reduced.head(limits.REDUCED_ROWS + 1))
    if table.num_rows > limits.REDUCED_ROWS:
        raise InputError(
            f"Even reduced to counts, the data has over {limits.REDUCED_ROWS:,} rows. Give fewer"
            f" columns, or coarser ones, to {option('by')}, or fewer to {option('label')}."
        )
    return table.sort_by([(name, "ascending") for name in keys])


def floats(cells: Any) -> Floats:
    """A collected column of numbers, with NaN for null."""
    return to_numpy(cells.cast(pa.float64(), safe=False), np.nan)


def aliased(data: Any, settings: Settings) -> tuple[Any, dict[str, str]]:
    """The frame under plain names, and the one that each of its own has there.

    Spark, and DuckDB 1, would take a dot in a name for a step into a nested field.
    """
    frame = nw.from_native(data)
    inner = {name: f"column{at}" for at, name in enumerate(frame.collect_schema().names())}
    if frame.implementation.is_spark_like():
        frame = nw.from_native(frame.to_native().toDF(*inner.values()))
    elif frame.implementation.is_duckdb():
        frame = renamed(frame.to_native(), inner.values())
    else:
        frame = frame.rename(inner)
    return with_fields(frame, inner, settings)


def with_fields(
    frame: Any, inner: dict[str, str], settings: Settings
) -> tuple[Any, dict[str, str]]:
    """With a column for each nested field that an option may name."""
    mentioned = names.folded(" ".join(map(str, settings.given().values())))
    kinds = frame.collect_schema()
    nested = [(name, nw.col(alias), kinds[alias]) for name, alias in inner.items()]
    for name, values, kind in nested:  # grows as fields are found
        if isinstance(kind, nw.Struct) and f"{names.folded(name)}." in mentioned:
            for field in kind.fields:
                if (dotted := f"{name}.{field.name}") not in inner:
                    inner[dotted] = f"field{len(inner)}"
                    frame = frame.with_columns(values.struct.field(field.name).alias(inner[dotted]))
                    nested.append((dotted, nw.col(inner[dotted]), field.dtype))
    return frame, inner


def with_lot(frame: Any, column: str | None) -> Any:
    """With "lot", from 0 to 1, by a hash of the column's text or else of the row's number."""
    native = frame.to_native()
    if frame.implementation.is_duckdb():
        hashed = f"hash(CAST({column} AS VARCHAR))" if column else "hash(row_number() OVER ())"
        native = native.project(f"*, {hashed} % {LOTS} AS lot")
    elif frame.implementation.is_spark_like():
        from pyspark.sql import functions as spark

        own = spark.col(column).cast("string") if column else spark.monotonically_increasing_id()
        native = native.withColumn("lot", spark.pmod(spark.xxhash64(own), spark.lit(LOTS)))
    else:
        import polars as pl

        native = native if column else native.with_row_index("lot")
        native = native.with_columns(lot=pl.col(column or "lot").cast(pl.String).hash() % LOTS)
    return nw.from_native(native).with_columns(lot=nw.col("lot").cast(nw.Float64) / LOTS)


def as_text(column: str) -> Any:
    """A column as texts that `is_in` can list, whatever its type. A null has one too."""
    return nw.col(column).cast(nw.String).fill_null("\N{SYMBOL FOR NULL}")


def total(terms: list[Any]) -> Any:
    """The sum of expressions. By halves, since engines limit how deep an expression may be."""
    half = len(terms) // 2
    return total(terms[:half]) + total(terms[half:]) if half else terms[0]


def renamed(relation: Any, names: Iterable[str]) -> Any:
    """A DuckDB relation whose columns have these plain names. They are picked by position."""
    columns = (f"#{at} AS {name}" for at, name in enumerate(names, 1))
    return nw.from_native(relation.project(", ".join(columns)))
