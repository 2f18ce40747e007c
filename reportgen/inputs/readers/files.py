"""Opening a path, a folder, a glob or standard input as a Reader, by what it holds."""

import codecs
import contextlib
import hashlib
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.readers import columnar, packing
from reportgen.inputs.readers.arrays import open_arrays
from reportgen.inputs.readers.delimited import DelimitedReader, not_text
from reportgen.inputs.readers.packing import ZIP, Content, Opener, in_memory, read_all, read_bytes
from reportgen.inputs.readers.paths import expand
from reportgen.inputs.readers.reader import Reader, refuse_names
from reportgen.inputs.readers.records import open_json
from reportgen.inputs.readers.workbook import open_workbook
from reportgen.settings.options import Settings

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
COLUMNAR: dict[bytes, Callable[[str, Opener], Reader]] = {
    b"PAR1": columnar.ParquetReader,
    b"ARROW1": columnar.FeatherReader,
    b"\xff" * 4: columnar.ArrowStreamReader,
}
# Enough of a file's start to tell its format, also below the comments of an ARFF file.
START_BYTES = 1 << 16
# NotImplementedError is for a zip file that is encrypted, or packed by a rare method.
UNPACKING_ERRORS = (EOFError, BadZipFile, lzma.LZMAError, zlib.error, NotImplementedError)

EXPORT = "Save the table as CSV or Parquet."
# How a file starts once it is unpacked, what it is then, and the way to a table.
# fmt: off
FOREIGN = (
    (rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s", "an ARFF file", "Save it as CSV in Weka."),
    (rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00", "a Stata file", "Use export delimited."),
    (rb"RD[XAB][23]\n|[XB]\n(\0\0\0[\2\3]|[\2\3]\0\0\0)|A\n[23]\n\d{6}\n", "an R data file",
     "Save the table with write.csv."),
    (rb"\x93NUMPY", "a NumPy .npy file",
     "Save named arrays together: numpy.savez(FILE, label=..., score=...)."),
    (rb"\x80[\2-\5]", "a Python pickle",
     "Opening one can run code, so load it yourself and pass it to reportgen.evaluate."),
    (rb"\$FL[23]@", "an SPSS file", EXPORT),
    (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB", "a SAS file", EXPORT),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", "Save the table with writetable."),
    (rb"\x89HDF\r\n", "an HDF5 file", EXPORT),
    (rb"ORC[\0-\x1f]", "an ORC file", EXPORT),
    (rb"Obj\x01", "an Avro file", EXPORT),
    (rb"SQLite format 3\0", "an SQLite database", EXPORT),
    (rb"(?s).{8}DUCK[\0-\x7f]\0\0", "a DuckDB database", EXPORT),
    (rb"%PDF-", "a PDF file", "Give the table of predictions."),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|\?xml)", "HTML or XML", EXPORT),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", "Unpack it first."),
    (rb"(?s).{257}ustar[\0 ]", "a tar archive", "Unpack it first."),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the file with git lfs pull."),
)
# fmt: on


@contextlib.contextmanager
def reading(name: str, encoding: str = "utf-8") -> Iterator[None]:
    """Turn what libraries raise about a file into an error that names it."""
    try:
        yield
    except UnicodeError:
        raise not_text(name, encoding) from None
    except (OSError, RecursionError, pa.ArrowException, *UNPACKING_ERRORS) as error:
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
        """Of all the files end to end. Waits until they are hashed."""
        return self._digest.result()

    def _sha256(self) -> str:
        digest = hashlib.sha256(self._content or b"")
        for path in self.paths if self._content is None else ():
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()

    def open(self, settings: Settings) -> Reader:
        """A reader of the one file, or of all the parts end to end."""
        if self._content is not None:
            return _open(self.shown, in_memory(self._content), settings)
        if len(self.paths) == 1 and self._root is None:
            return _open(self.shown, partial(pa.OSFile, str(self.paths[0])), settings)
        parts = [_open(str(path), partial(pa.OSFile, str(path)), settings) for path in self.paths]
        return columnar.PartedReader(self.shown, parts, self.folder_keys())

    def folder_keys(self) -> list[dict[str, str]]:
        """For each of several parts, the values that its folders' names give it."""
        if len(self.paths) == 1 and self._root is None:
            return [{}]
        folders = [p.relative_to(self._root).parts if self._root else p.parts for p in self.paths]
        return [dict(_key(f) for f in each[:-1] if "=" in f) for each in folders]


def _key(folder: str) -> tuple[str, str]:
    """A folder named KEY=VALUE, as Hive and Spark write a partition."""
    key, _, value = unquote(folder).partition("=")
    return key, "" if value == "__HIVE_DEFAULT_PARTITION__" else value


def _open(name: str, opener: Opener, settings: Settings) -> Reader:
    with reading(name, settings.encoding):
        content = packing.unpacked(name, opener)
        start = read_bytes(content.open, START_BYTES)
        if start.startswith((ZIP, OLD_EXCEL)):
            return _open_zip_or_workbook(name, read_all(name, content, lines=False), settings)
        for magic, reader in COLUMNAR.items():
            if start.startswith(magic):
                refuse_names(name, settings.columns)
                if content.is_packed:  # these formats need to seek
                    opener = in_memory(read_all(name, content, lines=False))
                return reader(name, opener)
        _refuse_foreign(name, start)
        return _open_text(name, content, settings)


def _open_zip_or_workbook(name: str, content: bytes, settings: Settings) -> Reader:
    if content.startswith(ZIP) and packing.holds_arrays(zipped := ZipFile(io.BytesIO(content))):
        refuse_names(name, settings.columns)
        return open_arrays(name, zipped)
    return open_workbook(name, content, settings)


def _open_text(name: str, content: Content, settings: Settings) -> Reader:
    is_named_json = ".json" in name.lower()[-10:]
    if settings.encoding != "utf-8":
        text = read_all(name, content, lines=not is_named_json).decode(settings.encoding)
        content = Content(in_memory(text.encode()))
    opening = b"".join(read_bytes(content.open, 4096).removeprefix(codecs.BOM_UTF8).split())
    if opening.startswith((b'{"', b"[{", b"[[", b"[]", b"{}")) or is_named_json:
        return open_json(name, content, settings.columns)
    opener = content.open if content.is_native else in_memory(read_all(name, content, lines=True))
    return DelimitedReader(name, opener, settings)


def _refuse_foreign(name: str, start: bytes) -> None:
    """Stop at a file that starts as one of the formats above does."""
    for opening, what, advice in FOREIGN:
        if re.match(opening, start):
            raise InputError(f"{name}: this is {what}, which reportgen does not read. {advice}")
