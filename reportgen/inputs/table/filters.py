"""The conditions of --where: which rows meet one, and what a report may record of it."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen import limits
from reportgen.errors import InputError, listed, option, quoted, suggestion
from reportgen.inputs.table.column import Categories, Column
from reportgen.inputs.table.dates import dated
from reportgen.settings.values import Condition
from reportgen.stats.arrays import Flags, Floats, Ints
from reportgen.text import numerals
from reportgen.text.spelling import are_truth_values, loose, plain_among, plain_group

MIDNIGHT = r"[ T]00:00:00(\.0+)?$"  # a date that was stored as a time
WITHHELD = "(withheld)"


def rows_holding(column: Column, conditions: list[Condition]) -> dict[Condition, Flags]:
    """The rows that hold each condition's value, whether it keeps them or leaves them out."""
    as_numbers = any(numerals.LABEL.fullmatch(each.value) for each in conditions)
    found = (column if as_numbers else dated(column)).categories()
    return {each: _holding(column, found, each) for each in conditions}


def _holding(column: Column, found: Categories, condition: Condition) -> Flags:
    if not condition.value:
        return found.codes < 0
    texts = found.texts.to_pylist()
    # Only in a column with decimal commas can 1,000 stand for 1, whichever of the two is typed.
    key = plain_among(texts) if any("," in text for text in texts) else plain_group
    key = partial(loose, key=key) if are_truth_values(texts) else key
    wanted = key(re.sub(MIDNIGHT, "", condition.value))
    equal = np.array([key(re.sub(MIDNIGHT, "", text)) == wanted for text in texts], bool)
    if not equal.any() and ((hint := suggestion(condition.value, texts)) or condition.equal):
        raise InputError(
            f"{column.where} never holds {quoted(condition.value)}, as {option('where')} expects."
            f"{hint} It holds {listed(texts)}."
        )
    return found.spread(equal, False)


@dataclass(frozen=True)
class GroupMinimum:
    """What a group needs before a report may name it: enough cases, from several clusters."""

    fewest: int
    count: Floats | None = None
    cluster: Ints | None = None

    def is_met_by(self, rows: Flags) -> bool:
        """Whether these rows are enough cases, and of more than one cluster."""
        size = np.count_nonzero(rows) if self.count is None else self.count[rows].sum()
        if round(size, 6) < self.fewest:  # thirds of cases add up to a hair less
            return False
        if self.cluster is None:
            return True
        clusters = self.cluster[rows]
        clusters = clusters[clusters >= 0]
        return bool(len(clusters) and clusters.min() < clusters.max())


def recorded(condition: Condition, rows: Flags, minimum: GroupMinimum) -> str:
    """The condition as it was typed, or without its value. `rows` are those that hold it."""
    is_short = len(condition.value) <= limits.NAME_CHARACTERS
    if not condition.value or (is_short and minimum.is_met_by(rows)):
        return condition.typed
    return f"{condition.column}{'=' if condition.equal else '!='}{WITHHELD}"
