"""Typed columns as the plain numbers and text that a CSV file of them would hold."""

import json
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.inputs.table.column import is_list, take, to_numpy


def retyped(kind: Any, change: Callable[[Any], Any]) -> Any:
    """A type with `change` applied to each plain type within it."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(retyped(field.type, change)) for field in kind])
    if pa.types.is_map(kind):
        inner = retyped(kind.key_type, change), retyped(kind.item_type, change)
        return kind if inner == (kind.key_type, kind.item_type) else pa.map_(*inner)
    if not (is_list(kind) or pa.types.is_dictionary(kind)):
        return change(kind)
    if (inner := retyped(kind.value_type, change)) == kind.value_type:
        return kind
    if is_list(kind):
        return pa.list_(inner) if pa.types.is_list(kind) else pa.large_list(inner)
    return pa.dictionary(kind.index_type, inner)


def _without_view(kind: Any) -> Any:
    """Polars hands over views, which Arrow can't take rows from."""
    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return next((other for view, other in views.items() if kind == view), kind)


def plain_cells(cells: Any, metadata: dict[bytes, bytes] | None = None) -> Any:
    """A column without extension, view, decimal or binary types.

    `metadata` is the column's own, which names its type if Arrow has not met that type.
    """
    extension = (metadata or {}).get(b"ARROW:extension:name", b"").decode()
    details = (metadata or {}).get(b"ARROW:extension:metadata", b"")
    if isinstance(cells.type, pa.BaseExtensionType):
        extension = cells.type.extension_name
        details = cells.type.__arrow_ext_serialize__() if extension.startswith("pandas.") else b""
        cells = pa.chunked_array([c.storage for c in cells.chunks], cells.type.storage_type)
    if extension == "pandas.period":
        import pandas as pd  # slow to load: see table/column.py

        frequency = json.loads(details)["freq"]
        return _by_value(cells, lambda number: str(pd.Period(ordinal=number, freq=frequency)))
    if extension == "pandas.interval":
        closed = json.loads(details)["closed"]
        left, right = "(["[closed in ("left", "both")], ")]"[closed in ("right", "both")]
        texts = [e and f"{left}{e['left']}, {e['right']}{right}" for e in cells.to_pylist()]
        return pa.chunked_array([texts], pa.string())
    if (kind := retyped(cells.type, _without_view)) != cells.type:
        cells = cells.cast(kind)
    inner = kind.value_type if pa.types.is_dictionary(kind) else kind
    if pa.types.is_decimal(inner):
        # Arrow writes every place, so that 1 is 1.0000000000 and 0 is 0E-10.
        texts = pc.replace_substring_regex(cells.cast(inner).cast(pa.string()), r"^-?0E.*", "0")
        return pc.replace_substring_regex(texts, r"\.0*$|(\.\d*[1-9])0+$", r"\1")
    if inner == pa.binary(16):
        return _by_value(cells, lambda value: str(uuid.UUID(bytes=value)))
    if inner in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(inner):
        try:
            return cells.cast(pa.string())
        except pa.ArrowInvalid:  # a hash, say, which serves as an id
            return _by_value(cells, bytes.hex)
    return cells


def _by_value(cells: Any, text: Callable[[Any], str]) -> Any:
    """Converts each distinct value once."""
    encoded = cells.combine_chunks().dictionary_encode()
    texts = pa.array([*map(text, encoded.dictionary.to_pylist()), None], pa.string())
    places = to_numpy(encoded.indices.cast(pa.int64()), len(texts) - 1)
    return pa.chunked_array([take(texts, places)])


def leaves(cells: Any) -> list[Any]:
    """The plain values within a column, field by field."""
    if pa.types.is_struct(cells.type):
        return [leaf for field in struct_fields(cells).values() for leaf in leaves(field)]
    if is_list(cells.type):
        return leaves(pc.list_flatten(cells))
    if pa.types.is_map(cells.type):
        return leaves(pa.chunked_array([c.items for c in cells.chunks], cells.type.item_type))
    return [] if pa.types.is_nested(cells.type) else [plain_cells(cells)]


def struct_fields(cells: Any) -> dict[str, Any]:
    """The fields of a column of records, or of lists of records as lists. Otherwise none."""
    kind = cells.type
    if pa.types.is_struct(kind):
        return {field.name: pc.struct_field(cells, [at]) for at, field in enumerate(kind)}
    if not (is_list(kind) and pa.types.is_struct(kind.value_type)):
        return {}
    lengths = to_numpy(pc.list_value_length(cells))
    offsets = pa.array(np.append([0], np.cumsum(lengths, dtype=np.int64)))
    return {
        name: pa.chunked_array([pa.LargeListArray.from_arrays(offsets, values.combine_chunks())])
        for name, values in struct_fields(pc.list_flatten(cells)).items()
    }
