"""The tally of rows in memory: each row is an entry, so its columns are used as they are."""

import dataclasses
import os
from typing import Any

import pyarrow as pa

from reportgen.inputs.assemble import assemble
from reportgen.inputs.predictions import Predictions
from reportgen.inputs.readers.files import DataFile, reading
from reportgen.inputs.readers.reader import Reader
from reportgen.inputs.table.dataset import Dataset
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings
from reportgen.stats.design import Design
from reportgen.tally.entries import Tallied, make_tally
from reportgen.tally.in_place import sorted_in_place


def tally_rows(data: DataFile | Reader, settings: Settings) -> Tallied:
    """Read a file or a frame. A row that stands for n cases of weight w adds n w, and n w²."""
    rows = _read(data, settings)
    weight = square = rows.count
    if rows.weight is not None:
        weight = rows.weight if rows.count is None else rows.weight * rows.count
        square = weight * rows.weight
    design = Design(len(rows.label), settings.level, weight, square, rows.count, rows.cluster)
    amount = None if rows.amount is None else design.weighted(rows.amount)
    tally = make_tally(rows, design, amount)
    if isinstance(data, DataFile):  # a frame's arrays are the user's own
        tally = sorted_in_place(tally, rows.description, -1 if settings.lower_is_positive else 1)
    return [tally], rows.description


def _read(data: DataFile | Reader, settings: Settings) -> Predictions:
    """The checked columns. The tables that held them are freed."""
    truth = DataFile(os.fspath(settings.truth)) if settings.truth else None
    reader = data.open(settings) if isinstance(data, DataFile) else data
    tables: list[Any] = [Table(reader, settings.decimal), None]
    if truth:  # --columns names only the columns of the predictions
        own = dataclasses.replace(settings, columns=())
        tables[1] = Table(truth.open(own), settings.decimal)
    with reading(tables[0].name):
        predictions = assemble(
            Dataset(*tables), settings, data.name, not isinstance(data, DataFile)
        )
    for table in filter(None, tables):
        table.loaded.clear()
    pa.default_memory_pool().release_unused()
    provenance = predictions.description.provenance
    if isinstance(data, DataFile):
        provenance.sha256 = data.sha256
    if truth:
        provenance.truth_name = truth.name
        provenance.truth_sha256 = truth.sha256
    return predictions
