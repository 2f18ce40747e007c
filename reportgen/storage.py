"""Reading files, and writing them so that a failure harms none."""

import contextlib
import os
import secrets
import signal
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from reportgen.errors import InputError, OutputError


def to_json(document: msgspec.Struct) -> bytes:
    """A document as it is saved: compact, on one line."""
    return msgspec.json.encode(document) + b"\n"


def read_bytes(path: Path) -> bytes:
    """A file's content, or an InputError that says why not."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: it can't be read. {error.strerror}.") from None


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write this path into an OutputError."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: it can't be written. {error.strerror or error}.") from None


class _Terminated(BaseException):
    pass


@contextlib.contextmanager
def unwind_on_sigterm() -> Iterator[None]:
    """SIGTERM would end the process on the spot. Within this, `finally` blocks run first."""

    def unwind(*_: object) -> None:
        raise _Terminated

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        raise SystemExit(128 + signal.SIGTERM) from None  # a container's first process survives it
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def write_durably(path: Path, content: bytes) -> None:
    """Make a new file, and wait until it is on the disk."""
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@unwind_on_sigterm()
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
