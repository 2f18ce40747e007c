"""The few figures that the summary takes from a table of many classes."""

from reportgen.document import ClassSummary, Evaluation


def class_summary(evaluation: Evaluation) -> ClassSummary:
    """For the lead."""
    if evaluation.class_summary:
        return evaluation.class_summary
    table = evaluation.lead.confusion or []
    sizes, hits = (
        [float(sum(row)) for row in table],
        [float(row[at]) for at, row in enumerate(table)],
    )
    largest = sizes.index(max(sizes))
    present = (at for at, size in enumerate(sizes) if size)
    worst = min(present, key=lambda at: (hits[at] / sizes[at], -sizes[at]))

    def wrong(at: int) -> float:
        return float(sum(table[at][:at]) + sum(table[at][at + 1 :]))

    return ClassSummary(
        total=sum(sizes),
        right=sum(hits),
        largest=largest,
        largest_size=sizes[largest],
        gained=sum(hits) - hits[largest],
        lost=wrong(largest),
        most_missed=worst,
        most_missed_right=hits[worst],
        most_missed_wrong=wrong(worst),
    )
