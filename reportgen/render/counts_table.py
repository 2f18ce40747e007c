"""Before and after in a few counts: the terminal's summary and the review's first table."""

from typing import NamedTuple

from reportgen.document import Before, Difference, Evaluation, Result
from reportgen.findings.comparison import of_models
from reportgen.render.text.sentences import rival


class Sides(NamedTuple):
    """A result, after the one that it is held against if there is one, and then its `changes`."""

    names: list[str]
    results: list[Result | Before]
    changes: dict[str, Difference]


def sides_of(report: Evaluation) -> Sides:
    """The lead against what the verdict holds it against: another model, or a baseline report."""
    lead = report.lead
    if other := rival(report, lead):
        changes = of_models(report, other, lead).metrics
        return Sides([other.model, lead.model], [other, lead], changes)
    if report.gate is not None and (before := report.gate.before):
        now = report.presentation.release
        name = now if now and now != before.name else lead.model
        return Sides([before.name, name], [before, lead], before.changes)
    return Sides([lead.model], [lead], {})


def side_by_side(results: list[Result | Before]) -> dict[str, list[float]]:
    """Each heading with the results' counts. There are none unless all the results have theirs."""
    each = [_counts(result) for result in results]
    headings = max(each, key=len) if all(each) else {}
    # One with no review band reviews nothing.
    return {heading: [own.get(heading, 0) for own in each] for heading in headings}


def _counts(result: Result | Before) -> dict[str, float]:
    """They add up to all the decisions."""
    if cells := result.counts:
        found = {"Caught": cells.tp, "Missed": cells.fn}
        found |= {"False alarms": cells.fp, "Cleared": cells.tn}
        if band := result.review:
            found["Missed"] -= band.positives
            found["Cleared"] -= band.negatives
            found["Reviewed"] = band.positives + band.negatives
        return found
    if isinstance(result, Before):
        return {}
    if result.over_labels:
        cells = result.over_labels.cells
        found = {"Labels caught": cells.tp, "Labels missed": cells.fn}
        return found | {"False alarms": cells.fp, "Cleared": cells.tn}
    if table := result.confusion:
        wrong = sum(sum(row[:at]) + sum(row[at + 1 :]) for at, row in enumerate(table))
        return {"Right": sum(row[at] for at, row in enumerate(table)), "Wrong": wrong}
    return {}
