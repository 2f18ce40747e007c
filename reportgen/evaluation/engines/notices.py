"""What a report says of the figures that an engine could only estimate."""

from collections.abc import Iterator

from reportgen.document import Evaluation, Notice
from reportgen.tally.engines.views import Views
from reportgen.text import formats


def engine_notices(evaluation: Evaluation, views: Views) -> Iterator[Notice]:
    """The bins of two classes have a notice of their own, among those about the models."""
    said = []
    wholes = [each for each in evaluation.results if each.is_whole or each.label is not None]
    parts = [own for each in wholes for own in each.one_vs_rest or [each][: each.label is not None]]
    if bounds := [each.error_bounds for each in parts if each.error_bounds]:
        auc, average = (max(each[k] for each in bounds) for k in ("roc_auc", "average_precision"))
        said.append(
            f"The scores were grouped into narrow bins, which can move any ROC AUC by {auc:.1e} and"
            f" any average precision by {average:.1e} at most."
        )
    if views.drawn and views.drawn.times.max() > 1:
        said.append(
            "Intervals that need more than sums, as those for clusters and between models do, rest"
            f" on a sample of {formats.count(views.drawn.sums['rows'].sum())} rows."
        )
    if said:
        yield Notice("binned", " ".join([*said, "The counts are exact."]))
