"""One column's cells, and their passage from Arrow to NumPy.

Arrow imports pandas on first meeting a Python scalar, a list or a NumPy array, and in its own
`to_numpy`. That makes an HTML build 8% slower at 10,000 rows and 16% slower at a million. So
`to_numpy`, `take` and `text_cells` here work on Arrow's buffers, and the common paths use them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import InputError, listed, quoted
from reportgen.stats.arrays import Flags, Ints, gathered
from reportgen.text.spelling import MORE_THAN_CASE, plain_group

SPACES = " \t\r\n\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\ufeff"


@dataclass(frozen=True)
class Column:
    """A column's cells, with what a message needs to say where each one is."""

    name: str
    cells: Any  # an Arrow chunked array
    table_name: str
    place: Callable[[int], str]
    decimal: str | None = None
    # Where this is given, `read_numbers` keeps its results in it, to spare parsing them again.
    parsed: dict[bool, Any] | None = None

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
        """Raise `error` for the first row that is wrong, if any is."""
        if wrong.any():
            raise self.error(int(wrong.argmax()), problem)

    @property
    def is_numeric(self) -> bool:
        kind = self.cells.type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))

    @property
    def is_nested(self) -> bool:
        """Whether each cell is a list, a record or a map."""
        return bool(pa.types.is_nested(self.cells.type))

    def starts_like(self, pattern: str) -> bool:
        """Whether any of the first cells is a text that matches."""
        is_text = not (self.is_numeric or self.is_nested)
        return is_text and bool(matches(as_text(self.cells[:100]), pattern).any())

    def derived(self, cells: Any, rows: Ints | None = None) -> "Column":
        """Other cells under this name. `rows` gives the row here that each one came from."""
        place = self.place if rows is None else lambda at: self.place(int(rows[at]))
        return replace(self, cells=cells, place=place, parsed=None)

    def unwrapped(self) -> Any:
        """The cells or, if each is a list of one value, as a model's top 1 is, those values."""
        cells = self.cells
        are_single = is_list(cells.type) and (to_numpy(pc.list_value_length(cells)) == 1).all()
        return pc.list_flatten(cells) if are_single else cells

    def categories(self, fold_case: bool = False) -> "Categories":
        """As the function `categories`, but with an error for cells that hold several values."""
        if pa.types.is_nested((cells := self.unwrapped()).type):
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
        return gathered(np.append(by_text, np.array(blank, by_text.dtype)), self.codes)

    def first_row(self, text: int) -> int:
        """The first row that holds the text of this number."""
        return int((self.codes == text).argmax())


def is_list(kind: Any) -> bool:
    """Whether an Arrow type is any kind of list."""
    types = pa.types
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def numpy_type(kind: Any) -> np.dtype[Any]:
    """That of Arrow's numbers. Arrow's own method imports pandas in some versions."""
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    return np.dtype(f"{letter}{kind.byte_width}")


def to_numpy(cells: Any, null: Any = 0) -> NDArray[Any]:
    """Numbers or flags. One chunk without nulls is not copied."""
    if pa.types.is_boolean(cells.type):
        return to_numpy(cells.cast(pa.uint8()), null).view(bool)
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    dtype = numpy_type(cells.type)
    parts = [
        np.frombuffer(c.buffers()[1], dtype, len(c), c.offset * dtype.itemsize)
        for c in chunks
        if len(c)
    ]
    values = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])
    if cells.null_count:
        values = np.where(to_numpy(cells.is_null()), dtype.type(null), values)
    return values


def from_numpy(values: NDArray[Any]) -> Any:
    """Contiguous numbers as an Arrow array, without a copy."""
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def take(cells: Any, rows: Ints) -> Any:
    """The cells at these positions."""
    return cells.take(from_numpy(np.ascontiguousarray(rows, np.int64)))


def matches(texts: Any, pattern: str) -> Flags:
    """Which texts hold the pattern, in any case. A null does not."""
    return to_numpy(pc.match_substring_regex(texts, pattern, ignore_case=True))


def text_cells(texts: Iterable[str]) -> Any:
    """Python's strings as a chunked array."""
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.chunked_array([pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)])


def text_bytes(texts: Any) -> tuple[NDArray[np.uint8], Ints]:
    """An array of strings as their UTF-8 bytes, and the offsets at which they start and end."""
    texts = texts.cast(pa.large_string())
    _, offsets, content = texts.buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8)
    return np.frombuffer(content or b"", np.uint8), ends


def as_text(cells: Any) -> Any:
    """Cells as strings, without spaces around them."""
    texts = cells.cast(pa.string())
    if cells.type == pa.float64():
        # A long id that is stored as a float, as a workbook's are, would become 4.0001e+12.
        values = to_numpy(cells)
        is_id = (np.abs(values) >= 1e9) & (np.abs(values) < 1e18) & (values == np.floor(values))
        if is_id.any():
            texts = pc.if_else(is_id, cells.cast(pa.int64(), safe=False).cast(pa.string()), texts)
    return pc.utf8_trim(texts, SPACES)


def _plain_groups(texts: Any) -> Any:
    """`plain_group` of each text. A million ids need only their case lowered, which Arrow does."""
    if to_numpy(pc.match_substring_regex(texts, MORE_THAN_CASE)).any():
        return text_cells(map(plain_group, texts.to_pylist())).chunk(0)
    return pc.ascii_lower(texts)


def categories(cells: Any, fold_case: bool = False) -> Categories:
    """The distinct texts. With `fold_case`, spellings that `plain_group` makes alike are one."""
    # Distinct integers have distinct texts, which spares comparing a million of those.
    are_distinct = pa.types.is_integer(cells.type) and not fold_case
    if pa.types.is_dictionary(cells.type):
        cells = cells.unify_dictionaries()
    else:  # which gives every chunk the one dictionary
        is_typed = pa.types.is_primitive(cells.type) and not pa.types.is_null(cells.type)
        cells = (cells if is_typed else cells.cast(pa.string())).dictionary_encode()
    values = cells.chunk(0).dictionary
    indexes = [to_numpy(chunk.indices.cast(pa.int32()), len(values)) for chunk in cells.chunks]
    sizes = np.zeros(len(values) + 1, np.int64)
    for index in indexes:
        np.add.at(sizes, index, 1)

    texts = as_text(values)
    used = (sizes[:-1] > 0) & (to_numpy(pc.binary_length(texts)) > 0)
    if pa.types.is_floating(values.type):
        used &= ~np.isnan(to_numpy(values))
    # Of spellings that are folded together, the commonest names them all.
    kept = np.flatnonzero(used)
    if fold_case:
        kept = kept[to_numpy(pc.sort_indices(take(texts, kept)))]
        kept = kept[np.argsort(-sizes[kept], kind="stable")]
    texts = take(texts, kept)
    keys = _plain_groups(texts) if fold_case else texts
    merged = np.arange(len(keys)) if are_distinct else to_numpy(keys.dictionary_encode().indices)
    # Keys are numbered as they first appear, so the running maximum rises at each first spelling.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(merged), prepend=-1))

    recoded = np.full(len(values) + 1, -1, np.min_scalar_type(-len(firsts) - 1))
    recoded[kept] = merged
    codes = np.concatenate([gathered(recoded, index) for index in indexes])
    totals = np.bincount(merged, sizes[kept], len(firsts)).astype(np.int64)
    return Categories(codes, take(texts, firsts), totals)
