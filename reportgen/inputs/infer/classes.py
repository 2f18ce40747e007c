"""Which classes the labels hold, and which of them is positive."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen import limits
from reportgen.errors import InputError, listed, option, quoted, suggestion
from reportgen.inputs.table.column import Categories, Column, matches
from reportgen.inputs.table.numbers import MISSING_MARKS
from reportgen.stats.arrays import Ints
from reportgen.text.numerals import FRACTION, LABEL, SCIENTIFIC
from reportgen.text.spelling import (
    OPPOSITES,
    are_truth_values,
    has_thousands,
    loose,
    plain,
    plain_among,
    plain_group,
)


def distinct_labels(column: Column) -> tuple[Categories, list[str]]:
    """A column's labels, refused where they can't be classes."""
    found = column.categories()
    fractions = np.count_nonzero(matches(found.texts.slice(0, 5000), FRACTION))
    if fractions > 20 or (fractions > 2 and len(found.texts) > len(found.codes) / 2):
        raise InputError(
            f"{column.where} holds continuous values, such as {listed(found.texts[:3])}."
            " This tool is for classifiers: give a column of classes."
        )
    if len(found.texts) > limits.CLASSES * 3:
        raise _too_many(column.where, len(found.texts))
    texts = found.texts.to_pylist()
    # Weka writes a class's number before it, as in 2:yes.
    if all(re.match(r"\d+:(\D|[01]$)", text) for text in texts):
        texts = [text.partition(":")[2] for text in texts]
    return found, texts


def _too_many(where: str, count: int) -> InputError:
    return InputError(
        f"{where} holds {count:,} different values, and the limit is {limits.CLASSES:,} classes."
        " If it is continuous: this tool is for classifiers."
    )


@dataclass
class Classes:
    """Classes in order, each under its commonest spelling."""

    names: list[str]
    # The first of two stands for all but the second, whatever it is named.
    negative_is_rest: bool = False

    @classmethod
    def among(cls, spellings: Iterable[str], where: str) -> "Classes":
        """The classes that these spellings stand for. They come commonest first."""
        spellings = list(dict.fromkeys(spellings))
        # Among many classes, single letters such as a and A may well be two.
        fold = plain_among(spellings)
        two = len(set(map(fold, spellings))) <= 2
        key = fold if two else lambda text: text if len(text) == 1 else fold(text)
        key = loose if are_truth_values(spellings) else key
        names: dict[str, str] = {}
        for text in spellings:
            is_number = LABEL.fullmatch(text) or SCIENTIFIC.fullmatch(text)
            names.setdefault(key(text), fold(text) if is_number else text)
        if len(names) > limits.CLASSES:
            raise _too_many(where, len(names))
        return cls(list(names.values()))

    def positions(self, texts: Sequence[str]) -> Ints:
        """Each text's class by the closest spelling that fits, or -1."""
        found = np.full(len(texts), -1, np.int16)
        # From the loosest key to the strictest, so that a closer match overwrites.
        fold = plain_among(self.names, texts)
        loosest = partial(loose, key=fold) if are_truth_values(self.names) else fold
        for key in (loosest, fold, str.strip):
            known = {key(name): at for at, name in reversed(list(enumerate(self.names)))}
            for index, text in enumerate(texts):
                found[index] = known.get(key(text), found[index])
        return found

    def respelt(self, texts: Sequence[str]) -> list[str]:
        """Another column's texts, fit to join these names: there too, 1,000 may stand for 1."""
        fold = plain_among(self.names, texts)
        return [text if fold(text) == plain_group(text) else fold(text) for text in texts]

    def position(self, text: str) -> int:
        """One text's class, or -1."""
        return int(self.positions([text])[0])

    def sorted(self, as_numbers: bool = True) -> "Classes":
        """In order of number if all are numbers, and else of text."""
        if as_numbers and all(LABEL.fullmatch(name) for name in self.names):
            comma = "" if has_thousands(self.names) else "."
            return Classes(sorted(self.names, key=lambda name: float(name.replace(",", comma))))
        return Classes(sorted(self.names))


def missing_marks(texts: Sequence[str], mentioned: Iterable[str]) -> set[str]:
    """Labels such as NA that mean "unknown", unless they are one of two or appear as a class."""
    known = set(map(plain, mentioned))
    marks = {text for text in texts if plain(text) in MISSING_MARKS and plain(text) not in known}
    others = {loose(text) for text in texts if text not in marks}
    if not all(map(LABEL.fullmatch, others)):
        # Among words, "None" is a class like any other, and so are these beside a single one.
        words = ("none", "-", "na") if len(others) == 1 else ("none",)
        return {mark for mark in marks if plain(mark) not in words}
    return marks


def two_classes(found: Classes, column: Column, positive: str | None, one_vs_rest: bool) -> Classes:
    """[negative, positive], from at most two classes or, against the rest, from any number."""
    where, names = column.where, found.sorted().names
    if positive is None:
        if one_vs_rest or not (are_truth_values(names) or set(names) <= {"-1", "1"}):
            advice = f"Say which is positive, e.g. {option('positive', names[-1])}."
            raise InputError(f"{where} holds {listed(names)}. {advice}")
        positive = next((name for name in names if loose(name) == "1"), _opposite(names[0]))
    at = found.position(positive)
    if at < 0:
        hint = suggestion(positive, names)
        if len(names) > 1 or hint:
            raise InputError(
                f"{where} has no class {quoted(positive)} for {option('positive')}.{hint}"
                f" It holds {listed(names)}."
            )
        return Classes([names[0], positive])
    chosen = found.names[at]
    others = [name for name in names if name != chosen]
    if negative := others[0] if len(others) == 1 else _opposite(chosen):
        return Classes([negative, chosen], negative_is_rest=len(others) > 1)
    return Classes([f"not {chosen}", chosen], negative_is_rest=True)


def _opposite(name: str) -> str:
    """Empty for a name that has none."""
    both_ways = {**OPPOSITES, **{no: yes for yes, no in OPPOSITES.items()}, "-1": "1"}
    return both_ways.get(plain_group(name), "")
