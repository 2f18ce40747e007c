"""Opening a path, a folder, a glob or standard input as a Reader, by what it holds."""

import codecs
import contextlib
import hashlib
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.readers.columnar import (
    ArrowStreamReader,
    FeatherReader,
    ParquetReader,
    PartedReader,
)
from reportgen.inputs.readers.delimited import DelimitedReader, not_text
from reportgen.inputs.readers.foreign import refuse_foreign
from reportgen.inputs.readers.packing import (
    ZIP,
    Content,
    Opener,
    head,
    holds_arrays,
    in_memory,
    read_all,
    unpacked,
)
from reportgen.inputs.readers.paths import expand
from reportgen.inputs.readers.reader import NameRater, Reader, refuse_names
from reportgen.settings.options import Settings

ARROW_STREAM, OLD_EXCEL = b"\xff" * 4, b"\xd0\xcf\x11\xe0"
# Enough of a file's start to tell its format, also below the comments of an ARFF file.
START_BYTES = 1 << 16


@contextlib.contextmanager
def reading(name: str, encoding: str = "utf-8") -> Iterator[None]:
    """Turn what libraries raise about a file into an error that names it."""
    try:
        yield
    except UnicodeError:
        raise not_text(name, encoding) from None
    except (
        OSError,
        EOFError,
        RecursionError,
        pa.ArrowException,
        zipfile.BadZipFile,
        lzma.LZMAError,
        zlib.error,
        NotImplementedError,  # a zip file that is encrypted, or packed by a rare method
    ) as error:
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"{name}: it can't be read. {error.strerror}.") from None
        raise InputError(f"{name}: it is cut off, corrupt or not a table ({error}).") from None


class DataFile:
    """The files that a user's path stands for. They are hashed while they are read."""

    def __init__(self, typed: str) -> None:
        self.shown = "standard input" if typed == "-" else typed
        self.name = Path(typed).absolute().name if typed != "-" else self.shown
        self.paths = [] if typed == "-" else expand(typed)
        self._root = Path(typed) if self.paths and os.path.isdir(typed) else None
        self._content: bytes | None = None
        with reading(self.shown):
            if not self.paths:
                self._content = sys.stdin.buffer.read()
            elif not self.paths[0].is_file():  # a pipe can be read only once
                self._content = self.paths[0].read_bytes()
        pool = ThreadPoolExecutor(1)
        self._digest = pool.submit(self._sha256)
        pool.shutdown(wait=False)

    @property
    def sha256(self) -> str:
        return self._digest.result()

    def _sha256(self) -> str:
        digest = hashlib.sha256(self._content or b"")
        for path in self.paths if self._content is None else ():
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()

    def open(self, rate_name: NameRater, settings: Settings) -> Reader:
        if self._content is not None:
            return _open(self.shown, in_memory(self._content), rate_name, settings)
        if len(self.paths) == 1 and self._root is None:
            return _open(self.shown, _on_disk(self.paths[0]), rate_name, settings)
        parts = [_open(str(path), _on_disk(path), rate_name, settings) for path in self.paths]
        folders = [p.relative_to(self._root).parts if self._root else p.parts for p in self.paths]
        keys = [dict(_key(f) for f in each[:-1] if "=" in f) for each in folders]
        return PartedReader(self.shown, parts, keys)


def _key(folder: str) -> tuple[str, str]:
    key, _, value = unquote(folder).partition("=")
    return key, "" if value == "__HIVE_DEFAULT_PARTITION__" else value


def _on_disk(path: Path) -> Opener:
    return lambda: pa.OSFile(str(path))


def _open(name: str, opener: Opener, rate_name: NameRater, settings: Settings) -> Reader:
    with reading(name, settings.encoding):
        content = unpacked(name, opener)
        start = head(content.open, START_BYTES)
        if start.startswith((ZIP, OLD_EXCEL)):
            return _open_zip_or_workbook(
                name, read_all(name, content, lines=False), rate_name, settings
            )
        if not start.startswith((b"PAR1", b"ARROW1", ARROW_STREAM)):
            refuse_foreign(name, start)
            return _open_text(name, content, rate_name, settings)
        refuse_names(name, settings.columns)
        opener = in_memory(read_all(name, content, lines=False)) if content.is_packed else opener
        if start.startswith(ARROW_STREAM):
            return ArrowStreamReader(name, opener)
        return (ParquetReader if start.startswith(b"PAR1") else FeatherReader)(name, opener)


def _open_zip_or_workbook(
    name: str, content: bytes, rate_name: NameRater, settings: Settings
) -> Reader:
    if content.startswith(ZIP) and holds_arrays(archive := zipfile.ZipFile(io.BytesIO(content))):
        from reportgen.inputs.readers.arrays import open_arrays

        refuse_names(name, settings.columns)
        return open_arrays(name, archive)
    from reportgen.inputs.readers.workbook import open_workbook

    return open_workbook(name, content, rate_name, settings.sheet, settings.columns)


def _open_text(name: str, content: Content, rate_name: NameRater, settings: Settings) -> Reader:
    is_named_json = ".json" in name.lower()[-10:]
    if settings.encoding != "utf-8":
        text = read_all(name, content, lines=not is_named_json).decode(settings.encoding)
        content = Content(in_memory(text.encode()))
    opening = b"".join(head(content.open, 4096).removeprefix(codecs.BOM_UTF8).split())
    if opening.startswith((b'{"', b"[{", b"[[", b"[]", b"{}")) or is_named_json:
        from reportgen.inputs.readers.records import open_json

        return open_json(name, content, settings.columns)
    opener = content.open if content.is_native else in_memory(read_all(name, content, lines=True))
    return DelimitedReader(name, opener, rate_name, settings.decimal, settings.columns)
