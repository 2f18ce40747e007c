"""Sorting a very long column of scores where it lies, so that it need not be held twice."""

from dataclasses import replace

import numpy as np

from reportgen.inputs.predictions import Description
from reportgen.stats.arrays import sort_in_place, sums_by
from reportgen.stats.groups import Hashes, follows_scores
from reportgen.tally.entries import Tally

# Fewer rows take little memory in any case.
FEWEST_ROWS = 1 << 22


def sorted_in_place(tally: Tally, about: Description, sign: int) -> Tally:
    """The positives and then the negatives, each by oriented score, if rows have nothing else.

    The scores must be the caller's to overwrite.
    """
    (model, *others), label, design = tally.models, tally.label, tally.design
    scores = model.values
    columns = model.predicted, design.weight, design.cluster, tally.amount
    if (
        design.size < FEWEST_ROWS
        or any([others, tally.source, tally.segments, tally.folds, about.other_columns])
        or any(each is not None for each in columns)
        or scores is None
        or not (scores.ndim == 1 and scores.flags.writeable and label.dtype == bool)
        or model.kind == "labels"
    ):
        return tally
    hashes = tally.hashes or Hashes.of_positions(design.size)
    followed = hashes.by == "position" and follows_scores(label, scores)
    rows, values = hashes.summed(label, sizes := sums_by(label, None, 2))
    by, was_positive, summed = hashes.by, label[rows], scores[rows] * sign
    del hashes

    head, tail = np.split(scores, [first := int(sizes[1])])
    strays, found = ~label[:first], label[first:]
    head[strays], tail[found] = tail[found], head[strays]
    for side, start, own in ((head, 0, was_positive), (tail, first, ~was_positive)):
        side *= sign
        sort_in_place(side)
        # Rows of one class and score are alike, so the first such stands for each.
        rows[own] = start + np.searchsorted(side, summed[own])
        side *= sign
    label = np.zeros(design.size, bool)
    label[:first] = True
    return replace(tally, label=label, hashes=Hashes(by, values, rows, followed))
