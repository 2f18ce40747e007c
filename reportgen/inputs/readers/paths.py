"""The files that a path, a folder or a glob stands for."""

import glob
import os
from pathlib import Path

from reportgen.errors import InputError, suggestion

# Table formats whose folder keeps old files beside the current ones, by what marks that folder.
VERSIONED = {
    "_delta_log": "a Delta table",
    ".hoodie": "a Hudi table",
    "metadata/*.metadata.json": "an Iceberg table",
}
# What Spark (_SUCCESS, .crc), Excel and Windows leave beside a table's parts.
MARKER_STARTS, MARKERS = (".", "_", "~$"), ("thumbs.db", "desktop.ini")


def expand(typed: str) -> list[Path]:
    """The files, in the same order on every system. One that is named by itself is always read."""
    path = Path(typed)
    # Unlike Path's, these tests are false for a name that the system refuses, as Windows does *.
    if os.path.isdir(path):
        _refuse_versioned(typed, {path})
        files = filter(Path.is_file, path.rglob("*"))
        found = [each for each in files if not any(map(_is_marker, each.relative_to(path).parts))]
        if not found:
            raise InputError(f"{typed}: the folder holds no data files.")
    elif os.path.exists(path):
        return [path]
    else:
        found = [Path(each) for each in glob.glob(typed, recursive=True) if os.path.isfile(each)]
        if path.name.startswith(("*", "?")):
            found = [each for each in found if not _is_marker(each.name)]
        if not found:
            beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
            raise InputError(f"{typed}: there is no such file.{suggestion(path.name, beside)}")
    _refuse_versioned(typed, {each.parent for each in found})
    # Spark writes a file of no bytes for a part with no rows.
    found = [each for each in found if each.stat().st_size] or found
    return sorted(found, key=lambda each: each.parts)


def _is_marker(name: str) -> bool:
    return name.startswith(MARKER_STARTS) or name.lower() in MARKERS


def _refuse_versioned(typed: str, folders: set[Path]) -> None:
    resolved = [folder.resolve() for folder in folders]
    for folder in sorted({above for each in resolved for above in (each, *each.parents)}):
        for marker, what in VERSIONED.items():
            if glob.glob(marker, root_dir=folder):
                raise InputError(
                    f"{typed}: these are files of {what}, whose folder also holds superseded rows."
                    " Read it with Spark, DuckDB or Polars, and pass that frame to"
                    " reportgen.evaluate."
                )
