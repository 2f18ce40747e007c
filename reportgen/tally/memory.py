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
# Files of fewer bytes are not looked at.
SMALL = 1 << 20
# No byte of text is reckoned to need more, so most text files need no look either.
MOST_FOR_A_BYTE = 5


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
    if (size := sum(path.stat().st_size for path in paths)) < SMALL:
        return
    available = available_bytes()
    # A row's label, and each score as read. Unless rows may be left out, also one score sorted.
    is_filtered = settings.where or settings.drop_missing or settings.weight or settings.count
    scores, rows, needed = {each.rpartition("=")[2] for each in settings.score}, 0.0, 0.0
    for path in paths:
        # Whatever is wrong with a file is for its reader to say.
        with contextlib.suppress(OSError, ArrowException):
            count, doubles = _measured(path, with_text=size * MOST_FOR_A_BYTE > available)
            widths = [8 if doubles is None or each in doubles else 4 for each in scores]
            rows += count
            needed += count * (1 + sum(widths) + (0 if is_filtered else min(widths, default=4)))
    if needed > available:
        raise InputError(
            f"{file.shown}: its {float(f'{rows:.2g}'):,.0f} rows or more need over"
            f" {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is available. Let an"
            f" engine count them, with {option('engine', 'duckdb')}."
        )


def _measured(path: Path, with_text: bool) -> tuple[float, set[str] | None]:
    """At least so many rows, and the columns of 64-bit floats. In text, every number becomes one.

    Only Parquet and plain delimited text tell.
    """
    size, lines = path.stat().st_size, []
    with path.open("rb") as stream:
        if stream.read(4) == b"PAR1":
            footer = parquet.read_metadata(stream)
            doubles = {each.path for each in footer.schema if each.physical_type == "DOUBLE"}
            return float(footer.num_rows), doubles
        if not with_text:
            return 0, None
        for tenth in range(10):
            stream.seek(size * tenth // 10)
            block = stream.read(LOOK_BYTES)
            whole = block.split(b"\n")[1:-1]
            # Packed bytes are no lines, and within quotes or brackets a line need not be a row.
            if re.search(rb"[\0-\x08{\[]", block) or any(each.count(b'"') % 2 for each in whole):
                return 0, None
            lines.append(sum(map(bool, map(bytes.strip, whole))) / max(len(block), 1))
    # Lines are counted where they are longest, and may be longer still where none was seen.
    return 0.8 * size * min(lines), None
