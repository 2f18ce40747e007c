"""Parquet and Feather, and tables that come in parts."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from reportgen.errors import InputError, listed
from reportgen.inputs.readers.packing import Opener
from reportgen.inputs.readers.reader import SAMPLE_ROWS, ListedReader, Reader
from reportgen.inputs.readers.typed import plain_cells
from reportgen.inputs.table.column import as_text, from_numpy, numpy_type, to_numpy


class ParquetReader(Reader):
    """The file is open only while it is read, since a table may have thousands of parts."""

    def __init__(self, name: str, opener: Opener) -> None:
        with opener() as stream:
            file = parquet.ParquetFile(stream)
            self._schema, self._metadata = file.schema_arrow, file.metadata
        self._opener = opener
        super().__init__(name, self._schema.names)

    def read(self, positions: Collection[int], numeric: Collection[int]) -> dict[int, Any]:
        names = [self.columns[position] for position in positions]
        with self._opener() as stream:
            file = parquet.ParquetFile(stream, metadata=self._metadata)
            table = _by_row_group(file, names) if file.num_row_groups > 1 else file.read(names)
        return self._by_position(table, positions)

    def sample(self, positions: Collection[int]) -> dict[int, Any]:
        names = [self.columns[position] for position in positions]
        with self._opener() as stream:
            file = parquet.ParquetFile(stream, metadata=self._metadata)
            groups = range(min(1, file.num_row_groups))
            first = next(file.iter_batches(SAMPLE_ROWS, groups, names), None)
        return self._by_position(pa.Table.from_batches([first]), positions) if first else {}

    def _by_position(self, table: Any, positions: Collection[int]) -> dict[int, Any]:
        # A name that two columns share is refused where it is asked for.
        return {
            at: plain_cells(table.column(own[0]), self._schema.field(at).metadata)
            for at in positions
            if (own := table.schema.get_all_field_indices(self.columns[at]))
        }


def _by_row_group(file: Any, names: list[str]) -> Any:
    """A table. Read whole, Arrow's buffers would grow to several times the size of its columns.

    Floats go straight into one array a column, since joining their chunks later would double them.
    """
    chunks: dict[int, list[Any]] = defaultdict(list)
    whole: dict[int, Any] = {}
    size, start = file.metadata.num_rows, 0
    for group in range(file.num_row_groups):
        table = file.read_row_group(group, names)
        rows = slice(start, start := start + len(table))
        for at, cells in enumerate(table.columns):
            if group == 0 and pa.types.is_floating(cells.type):
                whole[at] = np.empty(size, numpy_type(cells.type))
            if at in whole and not cells.null_count and start <= size:
                whole[at][rows] = to_numpy(cells)
                chunks[at].append(from_numpy(whole[at][rows]))
            else:
                whole.pop(at, None)
                chunks[at] += cells.chunks
    columns = [
        pa.chunked_array([from_numpy(whole[at][:start])] if at in whole else chunks[at], kind)
        for at, kind in enumerate(table.schema.types)
    ]
    return pa.Table.from_arrays(columns, schema=table.schema) if columns else table


class FeatherReader(Reader):
    """Arrow's file format, from which single columns can be read."""

    def __init__(self, name: str, opener: Opener) -> None:
        self._opener = opener
        with opener() as stream:
            super().__init__(name, pa.ipc.open_file(stream).schema.names)

    def read(self, positions: Collection[int], numeric: Collection[int]) -> dict[int, Any]:
        return self._read(positions, first_batch=False)

    def sample(self, positions: Collection[int]) -> dict[int, Any]:
        return {at: cells[:SAMPLE_ROWS] for at, cells in self._read(positions, True).items()}

    def _read(self, positions: Collection[int], first_batch: bool) -> dict[int, Any]:
        only = pa.ipc.IpcReadOptions(included_fields=sorted(positions))
        with self._opener() as stream:
            file = pa.ipc.open_file(stream, options=only)
            is_short = first_batch and file.num_record_batches
            table = pa.Table.from_batches([file.get_batch(0)]) if is_short else file.read_all()
        return {at: _column(table, own) for own, at in enumerate(sorted(positions))}


class ArrowStreamReader(ListedReader):
    """Arrow's stream format, which can only be read whole."""

    def __init__(self, name: str, opener: Opener) -> None:
        with opener() as stream:
            table = pa.ipc.open_stream(stream).read_all()
        super().__init__(name, table.column_names, lambda at: _column(table, at))


def _column(table: Any, position: int) -> Any:
    return plain_cells(table.column(position), table.field(position).metadata)


class PartedReader(Reader):
    """Files with the same columns, end to end. Folders named KEY=VALUE add a column."""

    def __init__(self, name: str, parts: list[Reader], keys: list[dict[str, str]]) -> None:
        first = parts[0]
        for part, own in zip(parts, keys, strict=True):
            if part.vector_classes != first.vector_classes:
                raise InputError(f"{part.name}: its classes differ from those of {first.name}.")
            if differing := {*part.columns, *own} ^ {*first.columns, *keys[0]}:
                raise InputError(
                    f"{part.name}: its columns differ from those of {first.name} in"
                    f" {listed(sorted(differing))}. Give only files of one table."
                )
        super().__init__(name, [*first.columns, *(k for k in keys[0] if k not in first.columns)])
        self._parts, self._keys = parts, keys
        self._sizes: list[int] = []
        self.editable, self.vector_classes = first.editable, first.vector_classes
        marks = {part.decimal for part in parts} - {None}
        self.decimal = "unsure" if len(marks) > 1 else next(iter(marks), None)

    def read(self, positions: Collection[int], numeric: Collection[int]) -> dict[int, Any]:
        pieces: dict[int, list[Any]] = {position: [] for position in positions}
        self._sizes = []
        for part, keys in zip(self._parts, self._keys, strict=True):
            own = self._within(part, positions)
            # Some column is read in any case, to learn the part's size.
            found = part.read(set(own.values()) or {0}, {own[p] for p in numeric if p in own})
            self._sizes.append(size := len(next(iter(found.values()))))
            for position, piece in pieces.items():
                if position in own:
                    piece.append(found[own[position]])
                else:
                    piece.append(pa.chunked_array([pa.repeat(keys[self.columns[position]], size)]))
        return {position: _end_to_end(piece) for position, piece in pieces.items()}

    def sample(self, positions: Collection[int]) -> dict[int, Any]:
        for part in self._parts:
            own = self._within(part, positions)
            if own and any(map(len, (found := part.sample(set(own.values()))).values())):
                return {position: found[at] for position, at in own.items() if at in found}
        return {}

    def _within(self, part: Reader, positions: Collection[int]) -> dict[int, int]:
        """Where a part has each column, since parts may order them differently."""
        return {
            at: at if part.columns[at : at + 1] == [name] else part.columns.index(name)
            for at in positions
            if (name := self.columns[at]) in part.columns
        }

    def place(self, row: int) -> str:
        for part, size in zip(self._parts, self._sizes, strict=True):
            if row < size:
                return part.place(row)
            row -= size
        return self.name


def _end_to_end(pieces: list[Any]) -> Any:
    """One column from its parts, as text if their types differ."""
    if len({piece.type for piece in pieces}) > 1:
        if any(pa.types.is_nested(piece.type) for piece in pieces):
            tables = [pa.table([piece], ["cells"]) for piece in pieces]
            return pa.concat_tables(tables, promote_options="permissive")["cells"]
        pieces = [as_text(piece) for piece in pieces]
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pieces[0].type)
