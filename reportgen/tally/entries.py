"""The tally: all that the evaluation knows of the data, whoever did the counting."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.inputs.predictions import Description, Folds, Grouping, Predictions, Scores
from reportgen.stats.arrays import Floats, Ints, taken
from reportgen.stats.design import Design
from reportgen.stats.groups import Hashes


@dataclass(frozen=True)
class Tally:
    """Entries, each with its coordinates and with exact sums over the rows that share those.

    The coordinates are the class (`label`), each model's score or bin of scores, the source, the
    segments and the cluster. One that divides the report is a `Grouping`. `design` holds the
    cluster and the sums that intervals need: of weight, squared weight, cases and rows.
    """

    label: NDArray[Any]
    models: list[Scores]
    design: Design
    # The sum of weight times amount, and the amount itself where an entry is one row.
    amount: Floats | None = None
    own_amount: Floats | None = None
    source: Grouping | None = None
    segments: list[Grouping] = field(default_factory=list)
    hashes: Hashes | None = None
    folds: Folds | None = None

    def take(self, entries: Ints) -> "Tally":
        """These entries in this order, to be divided further only by segment or fold."""
        label, amount, own_amount = taken(entries, self.label, self.amount, self.own_amount)
        models = [model.take(entries) for model in self.models]
        segments = [each.take(entries) for each in self.segments]
        design = self.design.take(entries)
        hashes = self.hashes and self.hashes.take(entries)
        folds = self.folds and self.folds.take(entries)
        return Tally(label, models, design, amount, own_amount, None, segments, hashes, folds)


# The evaluation empties the list, which frees the rows as soon as its sources have copies.
Tallied = tuple[list[Tally], Description]


def make_tally(keys: Predictions, design: Design, amount: Floats | None) -> Tally:
    """Join entries' coordinates to their sums, and undo any downsampling."""
    if keys.class_factors is not None:
        factor = np.take(keys.class_factors, keys.label)
        square = factor**2 * (1 if design.square is None else design.square)
        design = replace(design, weight=design.weighted(factor), square=square)
        amount = None if amount is None else amount * factor
    design = replace(design, sampled=keys.description.sampling.weighted)
    own_amount = keys.amount if design.rows is None else None
    coordinates = keys.source, keys.segments, keys.hashes, keys.folds
    return Tally(keys.label, keys.models, design, amount, own_amount, *coordinates)
