"""The rows that --examples lists, as text, for the page and the Markdown alike."""

from collections.abc import Callable

from reportgen.document import Example, ExampleList, Examples
from reportgen.findings.words import named, plural
from reportgen.text import formats

NOUNS = {
    "missed": ("miss", "misses"),
    "false_alarm": ("false alarm", "false alarms"),
    "wrong": ("wrong answer", "wrong answers"),
}


def warning(found: Examples) -> str:
    """For the top of a report, where nothing else would say that it holds rows."""
    rows = plural(found.size, "row")
    return (
        f"This report holds {rows} of the data itself. Share it only with those who may see them."
    )


def finding(found: Examples) -> str:
    """Which rows are listed."""
    if found.baseline is None:
        has_scores = any(row.score is not None for each in found.lists for row in each.rows)
        which = "surest mistakes" if has_scores else "first mistakes in the data"
        return f"These are the model's {which}." if found.size else "It makes no mistake."
    pair = f"{named(found.model)} gets wrong and {named(found.baseline)} gets right"
    return f"These are cases that {pair}." if found.size else f"There is no case that {pair}."


def title(found: Examples, own: ExampleList) -> str:
    """5 of 120 misses."""
    new = "new " if found.baseline else ""
    of_all = plural(own.total, *(new + noun for noun in NOUNS[own.kind]))
    return of_all if len(own.rows) == own.total else f"{len(own.rows):,} of {of_all}"


def table(found: Examples, own: ExampleList) -> list[list[str]]:
    """The header, and then the rows."""
    columns: list[tuple[str, Callable[[Example], str]]] = [
        (found.id_column or "Row", lambda row: row.case)
    ]
    if is_of_many := own.kind == "wrong":
        columns += [("Actual", lambda row: row.actual), ("Predicted", lambda row: row.predicted)]
    if own.rows[0].score is not None:
        columns += [("Confidence" if is_of_many else "Score", lambda row: _score(row.score))]
    if own.rows[0].baseline_score is not None:
        columns += [(f"Of {named(found.baseline)}", lambda row: _score(row.baseline_score))]
    rows = ([*(text(row) for _, text in columns), *row.cells] for row in own.rows)
    return [[*(name for name, _ in columns), *found.columns], *rows]


def _score(value: float | None) -> str:
    return formats.show(value, "decimal")
