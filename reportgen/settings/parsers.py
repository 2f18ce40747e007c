"""Parsers for the values of options. Each takes text or a Python value, or raises ValueError."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from reportgen.errors import quoted
from reportgen.text.numerals import DECIMAL_COMMA

CELLS = ("tp", "fp", "fn", "tn")


def text(value: Any) -> str:
    """One value as text. A list is refused."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise TypeError("give one value")
    # Bytes that are not text reach argv as lone surrogates, which no format can hold.
    return str(value).encode("utf-8", "replace").decode()


def boolean(value: Any) -> bool:
    """A switch, which in TOML and Python must be a real truth value."""
    if value not in (True, False):
        raise ValueError("give true or false")
    return bool(value)


def number_or_nan(value: Any) -> float:
    """A finite number as people type it: 0.35, 0,35 or 35%. NaN lies in no range."""
    typed = DECIMAL_COMMA.sub(".", text(value).strip())
    try:
        found = float(re.sub(r"\s*%$", "e-2", typed))
    except ValueError:
        return math.nan
    return found if math.isfinite(found) else math.nan


def parse_number(value: Any) -> float:
    """As `number_or_nan`, but what is no number is refused."""
    if math.isnan(found := number_or_nan(value)):
        raise ValueError(f"{quoted(text(value).strip())} is not a number")
    return found


def share(value: Any) -> float:
    """A number strictly between 0 and 1."""
    if not 0 < (found := number_or_nan(value)) < 1:
        raise ValueError("give a share between 0 and 1, such as 0.02 or 2%")
    return found


def level(value: Any) -> float:
    """An interval's level."""
    if not 0.5 <= (found := number_or_nan(value)) < 1:
        raise ValueError("give a level from 0.5 to under 1, such as 0.9 or 90%")
    return found


def positive_integer(value: Any) -> int:
    """A whole number from 1, also if it is written 10.0."""
    if (found := parse_number(value)) < 1 or not found.is_integer():
        raise ValueError("give a whole number, 1 or more")
    return int(found)


def choice(*allowed: str) -> Callable[[Any], str]:
    """A parser for one of these words, in any case."""

    def parse(value: Any) -> str:
        if (found := text(value).strip().lower()) not in allowed:
            raise ValueError(f"give one of {', '.join(allowed)}")
        return found

    return parse


def encoding(value: Any) -> str:
    """A text encoding, under Python's own name for it."""
    try:
        " ".encode(text(value))  # unlike a lookup, this refuses codecs that are not for text
    except LookupError:
        raise ValueError("give an encoding's name, such as cp1252 or utf-16") from None
    return codecs.lookup(value).name.removesuffix("-sig")


def colour(value: Any) -> str:
    """#rgb or #rrggbb, as #rrggbb."""
    found = re.fullmatch(r"#?((?:[0-9a-f]{3}){1,2})", text(value).strip().lower())
    if not found:
        raise ValueError("give a colour such as '#1f5fa8'")
    return "#" + (found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1]))


def names(value: Any) -> str:
    """Marks an option whose text is a list with commas."""
    return text(value).strip()


def payoff(value: Any) -> dict[str, float]:
    """The gain in each of the four cells, from a mapping or tp=90,fp=-10. One left out is 0.

    That of a review is there only if it is given.
    """
    if isinstance(value, Mapping):
        pairs = [(text(cell), gain) for cell, gain in value.items()]
    else:
        parts = re.split(r"[,;]\s*(?=[A-Za-z])", text(value))
        pairs = [part.partition("=")[::2] for part in parts]
    gains = {cell.strip().lower(): gain for cell, gain in pairs}
    if len(gains) != len(pairs) or not gains.keys() <= {*CELLS, "review"}:
        raise ValueError("name each of tp, fp, fn, tn and review at most once, as in tp=90,fp=-10")
    return {cell: parse_number(gain) for cell, gain in (dict.fromkeys(CELLS, 0) | gains).items()}


def items(value: Any, with_commas: bool = False) -> list[Any]:
    """A repeatable option's values: one, a list of them, or a mapping, as KEY=VALUE."""
    # A pandas Series whose index has names is one too.
    if hasattr(value, "items") and (
        isinstance(value, Mapping) or value.index.inferred_type == "string"
    ):
        return [f"{key}={text(item)}" for key, item in value.items()]
    if isinstance(value, str):
        return value.split(",") if with_commas else [value]
    return list(value) if isinstance(value, Iterable) else [value]
