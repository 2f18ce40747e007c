"""Rows that have been checked and are ready to count."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from reportgen.document import Notice, Provenance, Sampling, ScoreKind
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.curves.ranking import Spans
from reportgen.stats.design import Design


@dataclass(frozen=True)
class Scores:
    """One model's output. With many classes, `values` has a column for each."""

    name: str
    kind: ScoreKind
    values: Floats | None
    predicted: NDArray[Any] | None = None
    confidence: Floats | None = None
    spans: Spans | None = None

    def take(self, rows: Ints) -> "Scores":
        values, predicted, confidence = (
            None if column is None else column[rows]
            for column in (self.values, self.predicted, self.confidence)
        )
        return Scores(self.name, self.kind, values, predicted, confidence, self.spans)


@dataclass(frozen=True)
class Grouping:
    """A column that divides the rows. Code -1 is a blank cell."""

    column: str
    codes: Ints
    names: list[str]
    ordered: bool = False

    def take(self, rows: Ints) -> "Grouping":
        return Grouping(self.column, self.codes[rows], self.names, self.ordered)


@dataclass(frozen=True)
class Rows:
    """`label` is True for a positive or, with many classes, the class's number."""

    label: NDArray[Any]
    models: list[Scores]
    design: Design
    amount: Floats | None = None
    split: Grouping | None = None
    segments: list[Grouping] = field(default_factory=list)

    def take(self, rows: Ints) -> "Rows":
        """Some of the rows, to be divided further only by segment."""
        return Rows(
            self.label[rows],
            [model.take(rows) for model in self.models],
            self.design.take(rows),
            None if self.amount is None else self.amount[rows],
            segments=[each.take(rows) for each in self.segments],
        )


@dataclass(frozen=True)
class Predictions:
    """Models are paired within one set of rows. An engine gives each model a set of its own."""

    sets: list[Rows]
    classes: list[str]
    provenance: Provenance
    sampling: Sampling
    notices: list[Notice]
    # The conditions of --where as a report may record them: with no value that few rows hold.
    filters: list[str] = field(default_factory=list)
