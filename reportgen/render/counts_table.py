"""What each model did, in a few counts: the terminal's summary and the review's first table."""

from reportgen.document import Result

Counted = dict[str, float]


def counts_of(result: Result) -> Counted:
    """By heading. It is empty where --sections has left them out."""
    if cells := result.counts:
        return {
            "Caught": cells.tp,
            "Missed": cells.fn,
            "False alarms": cells.fp,
            "Cleared": cells.tn,
        }
    if table := result.confusion:
        wrong = sum(sum(row[:at]) + sum(row[at + 1 :]) for at, row in enumerate(table))
        return {"Right": sum(row[at] for at, row in enumerate(table)), "Wrong": wrong}
    return {}


def side_by_side(results: list[Result]) -> dict[str, list[float]]:
    """Each heading that all of them have, with its counts in their order."""
    each = [counts_of(result) for result in results]
    return {
        heading: [own[heading] for own in each]
        for heading in each[-1]
        if all(heading in own for own in each)
    }
