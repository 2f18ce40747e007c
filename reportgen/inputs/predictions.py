"""A table's columns, checked and understood, and an account of how they were."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.document import Notice, Provenance, Sampling, ScoreKind, Segment
from reportgen.inputs.table.column import Column
from reportgen.stats.arrays import Floats, Ints, gathered, taken
from reportgen.stats.curves.binned import ScoreBins
from reportgen.stats.groups import Hashes


@dataclass(frozen=True)
class Scores:
    """One model's output. With many classes or labels, `values` has a column for each.

    With `bins`, each value is the mean score of its bin.
    """

    name: str
    kind: ScoreKind
    values: Floats | None
    predicted: NDArray[Any] | None = None
    confidence: Floats | None = None
    bins: ScoreBins | None = None

    def extremes(self) -> "Scores":
        """Only each column's least and greatest value, which is all that thresholds ask about."""
        columns = self.values, self.predicted, self.confidence
        ends = (None if x is None else np.stack([x.min(axis=0), x.max(axis=0)]) for x in columns)
        values, predicted, confidence = ends
        return Scores(self.name, self.kind, values, predicted, confidence, self.bins)

    def take(self, index: Ints) -> "Scores":
        """The output at these positions."""
        values, predicted, confidence = taken(index, self.values, self.predicted, self.confidence)
        return Scores(self.name, self.kind, values, predicted, confidence, self.bins)


@dataclass(frozen=True)
class Grouping:
    """A column that divides the rows. Code -1 is a blank cell."""

    column: str
    codes: Ints
    names: list[str]
    ordered: bool = False
    # For two columns crossed: each group's value in both, in the order in which they are shown.
    crossed: list[Segment] | None = None

    def take(self, index: Ints) -> "Grouping":
        """The codes at these positions."""
        return replace(self, codes=gathered(self.codes, index))


@dataclass(frozen=True)
class OtherColumns:
    """For --search and --examples. `skipped` says why a column is not searched."""

    searched: list[Grouping]
    skipped: dict[str, str]
    shown: list[Column]
    ids: Column | None
    # Each row's place in the data.
    positions: Ints


@dataclass(frozen=True)
class Description:
    """What a report says of its data, apart from figures."""

    classes: list[str]
    provenance: Provenance
    sampling: Sampling
    notices: list[Notice]
    # The conditions of --where as a report may record them: with no value that few rows hold.
    filters: list[str]
    other_columns: OtherColumns | None = None
    # Where a row can have several, in the order of their columns.
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Folds:
    """A cross-validation. Code -1 is a row of a source that has no folds.

    `repeats` says how often each row's case is scored, if any is more than once. The rows' counts
    have then been divided by it, and a case's rows share a cluster.
    """

    grouping: Grouping
    repeats: Floats | None = None

    def take(self, index: Ints) -> "Folds":
        """The folds of the rows at these positions."""
        return Folds(self.grouping.take(index), *taken(index, self.repeats))


@dataclass(frozen=True)
class Predictions:
    """`label` is True for a positive or, with many classes, the class's number. With several
    labels a row it has a column for each."""

    label: NDArray[Any]
    models: list[Scores]
    source: Grouping | None
    segments: list[Grouping]
    cluster: Ints | None
    weight: Floats | None
    count: Floats | None
    amount: Floats | None
    # The factor on each class's weights that undoes downsampling.
    class_factors: Floats | None
    description: Description
    # Of the cluster or else the id, if either is given.
    hashes: Hashes | None = None
    folds: Folds | None = None
