import itertools

import duckdb
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet


@pytest.fixture(scope="session")
def spark():
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master("local[2]")
    for key, value in {
        "driver.bindAddress": "127.0.0.1",
        "driver.host": "127.0.0.1",
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "sql.shuffle.partitions": "2",
        # On tables this small, compiling and replanning each query take longer than running it.
        "sql.adaptive.enabled": "false",
        "sql.codegen.wholeStage": "false",
        "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }.items():
        builder = builder.config(f"spark.{key}", value)
    session = builder.getOrCreate()
    yield session
    session.stop()


@pytest.fixture(params=["polars", "duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def lazy(request, tmp_path):
    numbers = itertools.count()

    def convert(rows):
        table = pa.Table.from_pandas(rows, preserve_index=False)
        if request.param == "spark":
            parquet.write_table(table, path := tmp_path / f"{next(numbers)}.parquet")
            return request.getfixturevalue("spark").read.parquet(str(path))
        return (
            pl.from_arrow(table).lazy() if request.param == "polars" else duckdb.from_arrow(table)
        )

    return convert
