"""Two columns' groups, crossed."""

import numpy as np

from reportgen.findings.sources import natural
from reportgen.findings.words import group_name
from reportgen.inputs.predictions import Grouping
from reportgen.stats.arrays import Ints
from reportgen.stats.design import renumbered


def crossed(first: Grouping, second: Grouping) -> Grouping:
    """The pairs that occur, in the order of the first column and then of the second."""
    (outer, firsts), (inner, seconds) = _in_order(first), _in_order(second)
    pairs = outer * len(seconds) + inner
    codes = renumbered(pairs)
    present = np.empty(codes.max() + 1, np.intp)
    present[codes] = pairs
    values = [(firsts[at // len(seconds)], seconds[at % len(seconds)]) for at in present.tolist()]
    segments = [{first.column: one, second.column: other} for one, other in values]
    names = list(map(group_name, segments))
    return Grouping(f"{first.column}+{second.column}", codes, names, crossed=segments)


def _in_order(grouping: Grouping) -> tuple[Ints, list[str | None]]:
    """Each row's place among the names as they are shown, with the blanks last."""
    names = grouping.names
    order = sorted(range(len(names)), key=None if grouping.ordered else lambda a: natural(names[a]))
    places = np.append(np.argsort(order), [len(names)]).astype(np.intp)
    return places[grouping.codes], [*(names[at] for at in order), None]
