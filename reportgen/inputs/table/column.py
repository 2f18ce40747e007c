"""One column's cells, and their passage from Arrow to NumPy.

Arrow imports pandas on first meeting a Python scalar or list, or in `to_numpy`. That takes longer
than reading a small file, so the common paths avoid all three.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import InputError, listed, quoted
from reportgen.stats.arrays import Flags, Ints, blocks

SPACES = " \t\r\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\ufeff"


@dataclass(frozen=True)
class Column:
    name: str
    cells: Any  # an Arrow chunked array
    table_name: str
    place: Callable[[int], str]
    decimal: str | None = None

    @property
    def where(self) -> str:
        """How a message about the whole column opens."""
        return f"{self.table_name}: column {quoted(self.name)}"

    def error(self, row: int, problem: str) -> InputError:
        """`problem` goes on from 'column "x" holds "y"'."""
        value = self.cells[int(row)].as_py()
        shown = "" if value is None else str(value).removesuffix(".0" * isinstance(value, float))
        holds = f"holds {quoted(shown)}" if shown.strip() else "has no value"
        return InputError(f"{self.place(int(row))}: column {quoted(self.name)} {holds}{problem}")

    def refuse(self, wrong: Flags, problem: str) -> None:
        if wrong.any():
            raise self.error(int(wrong.argmax()), problem)

    @property
    def is_numeric(self) -> bool:
        kind = self.cells.type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))

    def categories(self, fold_case: bool = False) -> "Categories":
        cells = self.cells
        # A list of one value, as in a model's top 1, is that value.
        if is_list(cells.type) and (to_numpy(pc.list_value_length(cells)) == 1).all():
            cells = pc.list_flatten(cells)
        if pa.types.is_nested(cells.type):
            raise self.error(0, f", where a single value is needed.{self.field_hint}")
        return categories(cells, fold_case)

    @property
    def field_hint(self) -> str:
        """For a column of records, a sentence that says how to name a field."""
        kind = self.cells.type.value_type if is_list(self.cells.type) else self.cells.type
        fields = [f"{self.name}.{each.name}" for each in kind] if pa.types.is_struct(kind) else []
        return f" Name a field with a dot: {listed(fields, last='or')}." if fields else ""


@dataclass(frozen=True)
class Categories:
    """The distinct texts of a column, without spaces around them. Code -1 is a blank cell."""

    codes: Ints
    texts: Any  # an Arrow array of strings
    sizes: Ints

    def spread(self, by_text: NDArray[Any], blank: Any) -> NDArray[Any]:
        """A value for each row, from one for each text."""
        return lookup(np.append(by_text, np.array(blank, by_text.dtype)), self.codes)

    def first_row(self, text: int) -> int:
        return int((self.codes == text).argmax())


def is_list(kind: Any) -> bool:
    types = pa.types
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def lookup(table: NDArray[Any], codes: Ints) -> NDArray[Any]:
    """`table[codes]`, without widening all the codes to 64 bits at once."""
    found = np.empty(len(codes), table.dtype)
    for rows in blocks(len(codes)):
        table.take(codes[rows], out=found[rows], mode="wrap")
    return found


def to_numpy(cells: Any, null: Any = 0) -> NDArray[Any]:
    """Numbers or flags. One chunk without nulls is not copied."""
    if pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.uint8()), null).view(bool)
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    letter = (
        "f" if pa.types.is_floating(cells.type) else "iu"[pa.types.is_unsigned_integer(cells.type)]
    )
    dtype = np.dtype(f"{letter}{cells.type.byte_width}")
    parts = [
        np.frombuffer(c.buffers()[1], dtype, len(c), c.offset * dtype.itemsize)
        for c in chunks
        if len(c)
    ]
    values = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])
    if cells.null_count:
        values = np.where(to_numpy(cells.is_null()), dtype.type(null), values)
    return values


def take(cells: Any, rows: Ints) -> Any:
    index = np.ascontiguousarray(rows, np.int64)
    return cells.take(pa.Array.from_buffers(pa.int64(), len(index), [None, pa.py_buffer(index)]))


def matches(texts: Any, pattern: str) -> Flags:
    return to_numpy(pc.match_substring_regex(texts, pattern, ignore_case=True))


def text_cells(texts: list[str]) -> Any:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.chunked_array([pa.Array.from_buffers(pa.large_string(), len(texts), buffers)])


def as_text(cells: Any) -> Any:
    texts = cells.cast(pa.string())
    if cells.type == pa.float64():
        # A long id that is stored as a float, as a workbook's are, would become 4.0001e+12.
        values = to_numpy(cells)
        is_id = (np.abs(values) >= 1e9) & (np.abs(values) < 1e18) & (values == np.floor(values))
        if is_id.any():
            texts = pc.if_else(is_id, cells.cast(pa.int64(), safe=False).cast(pa.string()), texts)
    return pc.utf8_trim(texts, SPACES)


def _folded(texts: Any) -> Any:
    """The Arrow form of spelling.plain, for columns with too many values to loop over."""
    texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    # Arrow lowers case but does not fold it, which for a few letters goes further: ß is ss.
    foreign = texts.filter(pc.invert(pc.string_is_ascii(texts)))
    for letter in sorted(set("".join(foreign.to_pylist()))):
        if letter.casefold() != letter:
            texts = pc.replace_substring(texts, letter, letter.casefold())
    texts = pc.replace_substring_regex(texts, r"(.)\.$", r"\1")
    return pc.replace_substring_regex(texts, r"\s+", " ")


def categories(cells: Any, fold_case: bool = False) -> Categories:
    if not pa.types.is_dictionary(cells.type):
        plain = pa.types.is_primitive(cells.type) and not pa.types.is_null(cells.type)
        cells = (cells if plain else cells.cast(pa.string())).dictionary_encode()
    cells = cells.unify_dictionaries()
    values = cells.chunk(0).dictionary
    indexes = [to_numpy(chunk.indices.cast(pa.int32()), len(values)) for chunk in cells.chunks]
    sizes = np.zeros(len(values) + 1, np.int64)
    for index in indexes:
        np.add.at(sizes, index, 1)

    texts = as_text(values)
    used = (sizes[:-1] > 0) & (to_numpy(pc.binary_length(texts)) > 0)
    if pa.types.is_floating(values.type):
        used &= ~np.isnan(to_numpy(values))
    # Of spellings that differ in case or spaces, the commonest names them all.
    kept = np.flatnonzero(used)
    if fold_case:
        kept = kept[to_numpy(pc.sort_indices(take(texts, kept)))]
        kept = kept[np.argsort(-sizes[kept], kind="stable")]
    texts = take(texts, kept)
    merged = to_numpy((_folded(texts) if fold_case else texts).dictionary_encode().indices)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(merged), prepend=-1))

    recoded = np.full(len(values) + 1, -1, np.min_scalar_type(-len(firsts) - 1))
    recoded[kept] = merged
    codes = np.concatenate([lookup(recoded, index) for index in indexes])
    totals = np.bincount(merged, sizes[kept], len(firsts)).astype(np.int64)
    return Categories(codes, take(texts, firsts), totals)
