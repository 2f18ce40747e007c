"""Whether the scores of many classes would fit the labels far better in another order."""

import math
from collections.abc import Iterator

import numpy as np

from reportgen.document import Notice
from reportgen.findings.words import named, plural
from reportgen.inputs.infer.score_kinds import likeliest
from reportgen.inputs.predictions import Scores
from reportgen.stats.arrays import Floats, Ints
from reportgen.tally.entries import Tally
from reportgen.text.formats import percent


def shuffled_classes(
    tally: Tally, model: Scores, classes: list[str], whose: str
) -> Iterator[Notice]:
    """`whose` is the start of the sentence: "The" or "For this model, the"."""
    size = len(classes)
    # By the scores themselves: --predicted may be right while their columns are not.
    answers = np.asarray(model.predicted) if model.values is None else likeliest(model.values)
    codes = tally.label * size + answers
    table = np.bincount(codes, tally.design.count, size**2).astype(float).reshape(size, size)
    order = better_order(table, tally.design.units / tally.design.cases)
    if not len(moved := np.flatnonzero(order != np.arange(size))):
        return
    example = moved[table[moved, order[moved]].argmax()]
    before, after = (
        table[np.arange(size), each].sum() / table.sum() for each in (np.arange(size), order)
    )
    what = "predicted classes" if model.values is None else "columns of scores"
    text = (
        f"{whose} {what} seem to be mixed up for {plural(len(moved), 'class', 'classes')}:"
        f" {named(classes[order[example]])} fits the actual {named(classes[example])}. In the"
        f" best order, {percent(after)} of the rows would be right, not {percent(before)}."
    )
    yield Notice("classes_shuffled", text, model.name)


def better_order(table: Floats, independent: float) -> Ints:
    """For each actual class, the answer that fits it, where that is far better than its own.

    `table` counts cases by actual class and answer, and `independent` is the share of them that
    count as independent.
    """
    size = len(table)
    own, sizes = np.arange(size), table.sum(axis=1)
    # By shares of each class, or a model that favours the large classes would look shuffled.
    shares = table / np.maximum(sizes, 1)[:, None]
    if not (shares.max(axis=1) > 2 * shares.diagonal()).sum() > 1:
        return own
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse.csgraph import connected_components

    order = linear_sum_assignment(shares + 1e-9 * np.eye(size), maximize=True)[1]
    by_chance = sizes * table.sum(axis=0)[order] / table.sum()
    found = own.copy()
    # The sets of classes that pass their places round among themselves.
    cycles = connected_components(order[:, None] == own)[1]
    for cycle in (np.flatnonzero(cycles == each) for each in np.unique(cycles[order != own])):
        after, before, due = (
            each[cycle].sum() * independent
            for each in (table[own, order], table.diagonal(), by_chance)
        )
        far_better = (shares[cycle, order[cycle]] > 2 * shares[cycle, cycle]).mean() > 0.5
        # The order was picked from about size ** len(cycle). Its hits, as a Poisson count against
        # answers that ignore the truth, must be that much likelier, and e⁵ times more.
        surprise = after * math.log(after / due) - (after - due) if after > due else 0
        beyond_search = surprise > len(cycle) * math.log(size) + 5
        if far_better and beyond_search and after - before > 3 * math.sqrt(after + before):
            found[cycle] = order[cycle]
    return found
