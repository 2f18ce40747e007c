"""Several labels a row: each one's result, and their order."""

from reportgen.document import BinaryResult, Evaluation


def label_results(evaluation: Evaluation, model: str, split: str | None) -> dict[str, BinaryResult]:
    """Each label's result on a whole source, in the labels' own order."""
    found = {x.name: evaluation.of_label(x.name).result(model, split) for x in evaluation.labels}
    return {name: each for name, each in found.items() if isinstance(each, BinaryResult)}


def weakest_first(
    evaluation: Evaluation, model: str | None = None, split: str | None = None
) -> list[str]:
    """The labels by F1, by default the lead's on the primary source. Absent ones come last.

    Of labels that are level, as those that are never caught are, the commoner comes first.
    """
    results = label_results(evaluation, model or evaluation.lead_model, split or evaluation.primary)

    def weakness(name: str) -> tuple[bool, float, float]:
        own = results[name]
        positives = own.counts.tp + own.counts.fn
        return not positives, own.metrics["f1"].value or 0, -positives

    return sorted(results, key=weakness)
