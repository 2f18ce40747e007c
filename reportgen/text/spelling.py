"""When two spellings are the same label."""

import re
import unicodedata
from collections.abc import Iterable

from reportgen.text import numerals

# `plain` only lowers the case of a text that does not match this. Keep the two in step.
MORE_THAN_CASE = r"[^ -~]|^ |  |[ .]$|^[Ll][Aa][Bb][Ee][Ll]_|^\+|^-?\d+[.,]"
OPPOSITES = {"1": "0", "true": "false", "yes": "no", "t": "f", "y": "n"}
TRUTH_VALUES = dict.fromkeys(OPPOSITES, "1") | dict.fromkeys(OPPOSITES.values(), "0")


def plain(text: str) -> str:
    """A label without what people vary: case, spaces, and 1.0 or Hugging Face's LABEL_1 for 1."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    # A column may hold a million texts, so most must get by without meeting a pattern.
    if text.startswith("label_") and text[6:].isdecimal():
        return text[6:]
    text = text.removesuffix(".") or text
    if text[:1].isalpha() or text.isdecimal():
        return text
    text = repr(float(text)) if numerals.SCIENTIFIC.match(text) else text
    return re.sub(r"^\+|[.,]0*$", "", text) if numerals.LABEL.match(text) else text


def plain_group(text: str) -> str:
    """As `plain`, for a segment or a source. There 1,000 is more likely a thousand than a one."""
    return text if text.endswith(",000") and re.match(numerals.AMBIGUOUS, text) else plain(text)


def loose(text: str) -> str:
    """As `plain`, and TRUE and yes are 1 too. Only for texts that `are_truth_values`."""
    return TRUTH_VALUES.get(plain(text), plain(text))


def are_truth_values(texts: Iterable[str]) -> bool:
    """N beside Y is "no", but N beside F is some class of its own."""
    spelled = set(map(plain, texts))
    letters = spelled & set("ynft")
    return spelled <= TRUTH_VALUES.keys() and (letters <= {"y", "n"} or letters <= {"t", "f"})
