"""Packed files, and the limits that keep a small one from filling the memory."""

import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError, listed

# Opens a stream of bytes at its start. Streams are closed after each use.
Opener = Callable[[], Any]

CODECS = {
    b"\x1f\x8b": "gzip",
    b"BZh9": "bz2",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x04\x22\x4d\x18": "lz4",
}
ZIP, XZ = b"PK\x03\x04", b"\xfd7zXZ\x00"
# Files that mark a zip as a workbook: xlsx and xlsb, or ods.
WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype"}
BLOCK_BYTES = 1 << 16
# Content past this size is measured before it is held, which unpacks it twice.
HELD_UNMEASURED = 1 << 27


class Content(NamedTuple):
    """A file's bytes, unpacked as they are read."""

    open: Opener
    is_packed: bool = False
    # Arrow's own streams are quick enough to be read several times over. Python's are not.
    is_native: bool = True


def in_memory(content: bytes) -> Opener:
    """An opener of bytes that are already read."""
    return lambda: pa.BufferReader(content)


def read_bytes(opener: Opener, size: int | None = None) -> bytes:
    """A stream's first bytes or, with no size, all."""
    with opener() as stream:
        return bytes(stream.read(size))


def unpacked(name: str, opener: Opener) -> Content:
    """The content under any compression. A workbook or an .npz is a zip file that stays whole."""
    magic = read_bytes(opener, 6)
    # bzip2's fourth byte is its block size, and "1A" opens the first block.
    magic = b"BZh9" if magic[:3] == b"BZh" and magic[4:] == b"1A" else magic
    if codec := next((c for prefix, c in CODECS.items() if magic.startswith(prefix)), None):
        return Content(lambda: pa.input_stream(opener(), compression=codec), True)
    if magic == XZ:
        packed = read_bytes(opener)
        return Content(lambda: lzma.LZMAFile(io.BytesIO(packed)), True, False)
    if magic.startswith(ZIP):
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(opener)))
        names = [n for n in archive.namelist() if not n.startswith("__MACOSX") and n[-1] != "/"]
        if not (WORKBOOK_PARTS & set(names) or holds_arrays(archive)):
            if not names:
                raise InputError(f"{name}: this zip holds no files.")
            if len(names) > 1:
                raise InputError(
                    f"{name}: this zip holds {len(names):,} files, {listed(names, 3)}. Unpack it,"
                    " and give the table or the folder of its parts."
                )
            if archive.getinfo(names[0]).flag_bits & 1:
                raise InputError(f"{name}: this zip needs a password. Unpack it first.")
            return Content(lambda: archive.open(names[0]), True, False)
    return Content(opener)


def holds_arrays(archive: zipfile.ZipFile) -> bool:
    """Whether a zip file is NumPy's .npz."""
    return all(each.endswith(".npy") for each in archive.namelist())


def _in_words(size: int) -> str:
    return f"{size / 1024**3:.3g} GB" if size >= 1024**3 else f"{size / 1024**2:.3g} MB"


def check_unpacked_size(name: str, archive: zipfile.ZipFile, advice: str) -> None:
    """Refuse a zip file whose parts together are past the limit."""
    if (size := sum(part.file_size for part in archive.infolist())) > limits.UNPACKED_BYTES:
        raise InputError(
            f"{name}: it unpacks to {_in_words(size)}, and the limit is"
            f" {_in_words(limits.UNPACKED_BYTES)}. {advice}"
        )


def _blocks(opener: Opener) -> Iterator[bytes]:
    with opener() as stream:
        while block := stream.read(BLOCK_BYTES):
            yield block


def text_blocks(name: str, opener: Opener) -> Iterator[bytes]:
    """A text's bytes, a block at a time, refused at the first line that is past the limit."""
    length = 0  # of the line that the last block ended in
    for number, block in enumerate(_blocks(opener)):
        mark = b"\n" if b"\n" in block else b"\r"
        first = block.find(mark)
        if length + (len(block) if first < 0 else first) > limits.LINE_BYTES:
            before = zip(range(number), _blocks(opener), strict=False)
            line = 1 + sum(each.count(b"\n") or each.count(b"\r") for _, each in before)
            raise InputError(
                f"{name}, line {line}: it is over {_in_words(limits.LINE_BYTES)} long, the"
                " limit for a line. Save only the columns that the report needs."
            )
        length = length + len(block) if first < 0 else len(block) - block.rfind(mark) - 1
        yield block


def read_all(
    name: str, content: Content, lines: bool, limit: tuple[int, str] | None = None
) -> bytes:
    """All the bytes. `limit` is a size and what to say past it; packed content always has one."""
    if limit is None and content.is_packed:
        limit = limits.UNPACKED_BYTES, "what must be unpacked in memory. Unpack it first"
    if limit is None and not lines:
        return read_bytes(content.open)
    kept: list[bytes] = []
    size = 0
    for block in text_blocks(name, content.open) if lines else _blocks(content.open):
        size += len(block)
        if limit and size > limit[0]:
            raise InputError(
                f"{name}: it {'unpacks to' if content.is_packed else 'is'} over"
                f" {_in_words(limit[0])}, the limit for {limit[1]}."
            )
        if size <= HELD_UNMEASURED:
            kept.append(block)
        else:
            kept.clear()
    return b"".join(kept) if size <= HELD_UNMEASURED else read_bytes(content.open)
