"""When two spellings are the same label."""

import re
import unicodedata
from collections.abc import Iterable

NUMBER = re.compile(r"[-+]?\d+([.,]\d*)?")
SCIENTIFIC = re.compile(r"[-+]?\d\.\d+e[-+]0\d")  # as NumPy's savetxt writes whole numbers
OPPOSITES = {"1": "0", "true": "false", "yes": "no", "t": "f", "y": "n"}
TRUTH_VALUES = dict.fromkeys(OPPOSITES, "1") | dict.fromkeys(OPPOSITES.values(), "0")


def plain(text: str) -> str:
    """A label without what people vary: case, spaces, and 1.0 or Hugging Face's LABEL_1 for 1."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    text = re.sub(r"^label_(?=\d+$)|(?<=.)\.$", "", text)
    text = repr(float(text)) if SCIENTIFIC.fullmatch(text) else text
    return re.sub(r"^\+|[.,]0*$", "", text) if NUMBER.fullmatch(text) else text


def loose(text: str) -> str:
    """As `plain`, and TRUE and yes are 1 too. Only for texts that `are_truth_values`."""
    return TRUTH_VALUES.get(plain(text), plain(text))


def are_truth_values(texts: Iterable[str]) -> bool:
    """N beside Y is "no", but N beside F is some class of its own."""
    spelled = set(map(plain, texts))
    letters = spelled & set("ynft")
    return spelled <= TRUTH_VALUES.keys() and (letters <= {"y", "n"} or letters <= {"t", "f"})
