"""Where the lead's mistakes gather, and which they are, at the report's threshold."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from reportgen.document.results import Estimate

Fraction = Annotated[float, Meta(ge=0, le=1)]
Mistake = Literal["missed", "false_alarm", "wrong"]


class Slice(Struct):
    """The rows that meet one or two conditions, and the rate for which they stand out.

    The interval of `rate` allows for the search. `baseline_rate` is the other model's on the same
    rows, and `worse` says that the lead is behind that beyond noise.
    """

    segment: Annotated[dict[str, str | None], Meta(min_length=1, max_length=2)]
    rows: Annotated[int, Meta(ge=1)]
    metric: Literal["recall", "fpr", "accuracy"]
    rate: Estimate
    elsewhere: Fraction
    share_of_all: Fraction
    share_of_errors: Fraction
    baseline_rate: Fraction | None = None
    worse: bool = False


class Search(Struct):
    """`skipped` says why a column was not searched, and `tried` counts the tests."""

    model: str
    baseline: str | None
    columns: list[str]
    skipped: dict[str, str]
    tried: int
    slices: list[Slice]


class Example(Struct):
    """One row. `case` is its id or else its number, and `cells` are those of the shown columns."""

    case: str
    actual: str
    predicted: str
    score: float | None
    baseline_score: float | None
    cells: list[str]


class ExampleList(Struct):
    """The most confident mistakes of one kind, of `total` rows."""

    kind: Mistake
    total: int
    rows: list[Example]


class Examples(Struct):
    """The only part of a report that holds rows. With a `baseline`, that got each one right."""

    model: str
    baseline: str | None
    id_column: str | None
    columns: list[str]
    lists: list[ExampleList]

    def __post_init__(self) -> None:
        if any(len(row.cells) != len(self.columns) for each in self.lists for row in each.rows):
            raise ValueError("an example does not match the columns")

    @property
    def size(self) -> int:
        return sum(len(each.rows) for each in self.lists)
