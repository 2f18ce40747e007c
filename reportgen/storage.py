"""Saved reports: the document as JSON, read back from JSON or HTML, and safe writing."""

import codecs
import contextlib
import os
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from reportgen.document import FORMAT, Evaluation
from reportgen.document.migrations import migrated
from reportgen.errors import InputError, OutputError, ReportgenError

EMBEDDED = re.compile(
    rb'<script type="application/json" id="report-data">(.*?)</script>', re.DOTALL
)


class _Stamp(msgspec.Struct):
    format: int
    kind: str = "report"


def to_json(document: msgspec.Struct) -> bytes:
    return msgspec.json.encode(document) + b"\n"


def is_json(content: bytes) -> bool:
    return content.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def from_bytes(content: bytes, name: str) -> Evaluation:
    content = content.removeprefix(codecs.BOM_UTF8)
    if not is_json(content):
        if not (found := EMBEDDED.search(content)):
            raise InputError(
                f"{name}: this is not a saved report, or it is cut off. Give the .json or .html"
                " file that reportgen build wrote."
            )
        content = found[1]
    try:
        stamp = msgspec.json.decode(content, type=_Stamp)
        if stamp.format > FORMAT:
            raise InputError(
                f"{name}: it is in format {stamp.format}, and this reportgen reads up to format"
                f" {FORMAT}. Upgrade to a newer reportgen to open it."
            )
        if stamp.kind != "report":
            raise InputError(f"{name}: this compares two reports. Give one of those instead.")
        if stamp.format < FORMAT:
            return msgspec.convert(migrated(msgspec.json.decode(content)), Evaluation)
        return msgspec.json.decode(content, type=Evaluation)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        if isinstance(error, InputError):
            raise
        raise damaged(name, error) from None


def damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: this report is damaged, or is not one of reportgen's ({error}).")


@contextlib.contextmanager
def trusting(*names: object) -> Iterator[None]:
    """Around work on loaded reports. Their types were checked, but their parts may not agree."""
    try:
        yield
    except (ReportgenError, OSError, MemoryError, Warning):
        raise
    except Exception as error:
        raise damaged(" or ".join(map(str, names)), error) from error


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: it can't be read. {error.strerror}.") from None


def read_report(path: Path) -> Evaluation:
    return from_bytes(read_bytes(path), str(path))


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: it can't be written. {error.strerror or error}.") from None


def write_durably(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Every file is whole on disk before any takes its name, so a failure harms none."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = path.resolve()
            with writing(path):
                if target.exists() and not target.is_file():
                    raise OutputError(f"{path}: it can't be written, since it is not a plain file.")
                target.parent.mkdir(parents=True, exist_ok=True)
                staged[path] = target.with_name(f".reportgen-{secrets.token_hex(6)}.tmp")
                write_durably(staged[path], content)
                if target.exists():
                    staged[path].chmod(target.stat().st_mode)
        for path, temporary in staged.items():
            with writing(path):
                temporary.replace(path.resolve())
    finally:
        for temporary in staged.values():
            with contextlib.suppress(OSError):
                temporary.unlink()
