"""Cells that list classes or labels, which a CSV file holds as text."""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.inputs.table.column import Column, is_list, matches, take
from reportgen.inputs.table.numbers import is_missing

PRINTED = r"(?s)^(\[.*\]|\(.*\)|\{[^:]*\}|\{'[^']*'(, '[^']*')*\}|set\(\))$"
# Quoted items, none, or several.
HAS_ITEMS = r"""^.\s*(['"]|.$)|^set|^\[[\d. ]+ [\d. ]+\]$|^\[.*,"""
PAIR = r"^\[-?\d+(\.\d+)?, ?-?\d+(\.\d+)?\]$"
QUOTED = "|".join(rf"{mark}((?:[^{mark}\\]|\\.)*){mark}" for mark in "'\"")
OF_TEXTS = rf"(?s)^\[(({QUOTED})[, ]*)*\]$"


def is_printed_list(column: Column) -> bool:
    """Whether every cell is a list, set or tuple as text. Names such as [0-5] or [CLS] are not."""
    if not column.starts_like(r"^([\[({]|set\()"):
        return False
    texts = (found := column.categories()).texts
    if found.sizes @ matches(texts, OF_TEXTS) > 0.8 * found.sizes.sum():
        strays = ~(matches(texts, PRINTED) | is_missing(texts))
        column.refuse(found.spread(strays, False), ", where the other rows hold lists.")
    known = take(texts, np.flatnonzero(~is_missing(texts)))
    if not (matches(known, PRINTED).all() and matches(known, HAS_ITEMS).any()):
        return False
    return not (matches(known, PAIR).all() and _are_ranges(known.to_pylist()))


def _are_ranges(pairs: list[str]) -> bool:
    """Classes such as [0, 5] and [6, 10], which follow each other."""
    ends = np.ravel(sorted(tuple(map(float, text[1:-1].split(","))) for text in pairs))
    return bool(len(pairs) > 1 and (np.diff(ends) >= 0).all() and ends[-1] > 1)


def as_lists(column: Column) -> Any:
    """Arrow lists, from those or from what Python, JSON or NumPy prints."""
    return column.cells if is_list(column.cells.type) else split_cells(column, _items, None)


def split_cells(
    column: Column, split: Callable[[str], list[str] | None], blank: list[str] | None
) -> Any:
    """A column of texts as Arrow lists. Each distinct text is split once."""
    found = column.categories()
    parts = map(split, found.texts.to_pylist())
    lists = [each and [item for item in map(str.strip, each) if item] for each in parts]
    places = np.where(found.codes < 0, len(lists), found.codes.astype(np.int64))
    return take(pa.chunked_array([[*lists, blank]], pa.list_(pa.string())), places)


def _items(text: str) -> list[str] | None:
    if not text.endswith(("]", ")", "}")):
        return None
    # NumPy's scalars print as np.int64(1).
    inner = re.sub(r"np\.\w+\(([^()'\"]*)\)", r"\1", text.removeprefix("set")[1:-1])
    if quotes := re.findall(QUOTED, inner):
        return [_unescaped(single or double) for single, double in quotes]
    return inner.split("," if "," in inner else None)


def _unescaped(text: str) -> str:
    """JSON writes é as \\u00e9."""
    if "\\" not in text:
        return text
    try:
        return str(json.loads(f'"{text}"')).encode("utf-8", "replace").decode()
    except ValueError:
        return re.sub(r"\\(.)", r"\1", text)
