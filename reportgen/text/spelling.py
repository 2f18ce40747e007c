"""When two spellings are the same label."""

import re
import unicodedata
from collections.abc import Callable, Collection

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


def has_thousands(texts: Collection[str]) -> bool:
    """Whether a column shows that its 1,000 is a thousand, and no 1 with a decimal comma.

    A 1 beside it does. So do 500, 2,500 and 1,000,000, unless 0,000 or 2,5 shows such a comma.
    """
    commas = [text for text in texts if "," in text]
    doubtful = {plain(text) for text in commas if plain_group(text) != plain(text)}
    if not doubtful:
        return False
    bare = {plain(text) for text in texts if "," not in text}
    if doubtful & bare:
        return True
    both_ways = {text for text in commas if re.match(numerals.AMBIGUOUS, text)}
    clear = set(commas) - both_ways
    if any(re.match(numerals.SHOWS_MARK["comma"], text) for text in clear):
        return False
    others = clear | bare | {text for text in both_ways if not text.endswith(",000")}
    return any(numerals.LABEL.match(t) or re.match(numerals.SHOWS_MARK["point"], t) for t in others)


def plain_among(*columns: Collection[str]) -> Callable[[str], str]:
    """`plain`, unless any of these columns `has_thousands`. Each is judged on its own, since one
    may write 1,000 for another's 1."""
    return plain_group if any(map(has_thousands, columns)) else plain


def loose(text: str, key: Callable[[str], str] = plain) -> str:
    """As `key`, and TRUE and yes are 1 too. Only for texts that `are_truth_values`."""
    return TRUTH_VALUES.get(key(text), key(text))


def are_truth_values(texts: Collection[str]) -> bool:
    """N beside Y is "no", but N beside F is some class of its own."""
    spelled = set(map(plain_among(texts), texts))
    letters = spelled & set("ynft")
    return spelled <= TRUTH_VALUES.keys() and (letters <= {"y", "n"} or letters <= {"t", "f"})
