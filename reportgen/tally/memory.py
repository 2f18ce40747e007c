"""Refusing at once a table that plainly won't fit in memory.

Every figure here errs towards letting it try: the bytes are the fewest that any such report takes.
"""

import contextlib
import re
from pathlib import Path

from pyarrow import ArrowException, parquet

from reportgen.errors import InputError, option
from reportgen.inputs.readers.files import DataFile
from reportgen.settings.options import Settings

LOOK_BYTES = 1 << 16
# A table of fewer bytes, or of fewer rows, is never refused.
SMALL = 1 << 20


def available_bytes() -> float:
    """The memory and swap that this process could still get. Only Linux says."""
    free = _numbers("/proc/meminfo", r"(?:MemAvailable|SwapFree): +(\d+)")
    if len(free) < 2:
        return float("inf")
    memory, swap = (1024 * each for each in free)
    groups = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
    memory = min([memory, *(each for path in groups for each in _numbers(path, r"\d+"))])
    return min([memory + swap, *_numbers("/proc/self/limits", r"Max address space +(\d+)")])


def _numbers(path: str, pattern: str) -> list[int]:
    try:
        return list(map(int, re.findall(pattern, Path(path).read_text("ascii"))))
    except OSError:
        return []


def refuse_too_large(file: DataFile, settings: Settings) -> None:
    """Go by Parquet's footer, or by a text file's size and the length of its lines."""
    paths = [path for path in file.paths if path.is_file()]
    if sum(path.stat().st_size for path in paths) < SMALL:
        return
    rows = 0.0
    for path in paths:
        # Whatever is wrong with a file is for its reader to say.
        with contextlib.suppress(OSError, ArrowException):
            rows += _rows(path)
    # A row's label, and each score as read. Unless rows may be left out, also one score sorted.
    is_filtered = settings.where or settings.drop_missing or settings.weight or settings.count
    needed = rows * (1 + 4 * len(settings.score) + (0 if is_filtered else 4))
    if needed > (available := available_bytes()):
        raise InputError(
            f"{file.shown}: its {float(f'{rows:.2g}'):,.0f} rows or so need over"
            f" {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is available. Let an"
            f" engine count them, with {option('engine', 'duckdb')}."
        )


def _rows(path: Path) -> float:
    """At least so many. Only Parquet and plain delimited text tell."""
    size, lines = path.stat().st_size, []
    with path.open("rb") as stream:
        if stream.read(4) == b"PAR1":
            return float(parquet.read_metadata(stream).num_rows)
        for tenth in range(10):
            stream.seek(size * tenth // 10)
            block = stream.read(LOOK_BYTES)
            # Packed bytes are no lines, and within quotes or brackets a line need not be a row.
            is_plain = block and not re.search(
                rb'[\0-\x08{\[]|^[^"\n]*("[^"\n]*"[^"\n]*)*"[^"\n]*\n',
                block.partition(b"\n")[2],
                re.M,
            )
            lines.append(block.count(b"\n") / len(block) if is_plain else 0)
    return size * min(lines)
