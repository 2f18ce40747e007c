"""The ways in: a file, or what is in memory."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.inputs.assemble import assemble
from reportgen.inputs.predictions import Predictions
from reportgen.inputs.readers.files import DataFile, reading
from reportgen.inputs.readers.frames import NAME, Frame
from reportgen.inputs.readers.reader import Reader, refuse_names
from reportgen.inputs.table.dataset import Dataset
from reportgen.inputs.table.names import name_rater
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings, parse_settings


def read_predictions(data: DataFile | Reader, settings: Settings) -> Predictions:
    rate_name = name_rater(settings)
    truth = DataFile(os.fspath(settings.truth)) if settings.truth else None
    reader = data.open(rate_name, settings) if isinstance(data, DataFile) else data
    tables: list[Any] = [Table(reader, settings.decimal), None]
    if truth:  # --columns names only the columns of the predictions
        own = dataclasses.replace(settings, columns=())
        tables[1] = Table(truth.open(rate_name, own), settings.decimal)
    with reading(tables[0].name):
        predictions = assemble(
            Dataset(*tables), settings, data.name, not isinstance(data, DataFile)
        )
    for table in filter(None, tables):
        table.loaded.clear()
    pa.default_memory_pool().release_unused()
    if isinstance(data, DataFile):
        predictions.provenance.sha256 = data.sha256
    if truth:
        predictions.provenance.truth_name = truth.name
        predictions.provenance.truth_sha256 = truth.sha256
    return predictions


def prepare(
    data: Any, options: dict[str, Any]
) -> tuple[Settings, Callable[[], Predictions], list[Path]]:
    """For Python's arguments: the settings, how to read the rows, and the files that hold them."""
    if isinstance(data, str | os.PathLike):
        file, settings = DataFile(os.fspath(data)), parse_settings(options)
        return settings, lambda: read_predictions(file, settings), file.paths
    if type(data).__name__ in ("LazyFrame", "DuckDBPyRelation") or type(data).__module__.startswith(
        "pyspark.sql"
    ):
        from reportgen.tally.engines import read_reduced

        settings = parse_settings(options)
        refuse_names(NAME, settings.columns)
        return settings, lambda: read_reduced(data, settings), []
    frame = Frame(data)
    settings = parse_settings(frame.add_arrays(options))
    refuse_names(NAME, settings.columns)
    return settings, lambda: read_predictions(frame.reader(), settings), []
