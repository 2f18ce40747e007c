"""Two models' figures over all thresholds: the change is from their sums, and its spread from the
sample."""

from dataclasses import replace

import numpy as np

from reportgen.document import Difference
from reportgen.evaluation.comparisons import Analysis, gini_difference, separation_of
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.design import Statistic
from reportgen.stats.intervals.paired import LEAST_SEPARATION, statistic_difference
from reportgen.stats.multiclass import AUC_MEANS
from reportgen.tally.engines.views import design_of
from reportgen.tasks.binary import Binary
from reportgen.tasks.group_sums import paired_statistics
from reportgen.tasks.multilabel import AREAS


def _statistics(analysis: Analysis, keys: list[str]) -> dict[str, Statistic | None]:
    """Those that the models' joint decisions do not give, by the rows of the sample."""
    if isinstance(analysis, Binary):
        found = dict(paired_statistics(analysis, keys))
    else:
        wanted = ("log_loss", *AUC_MEANS) if "accuracy" in analysis.statistics else AREAS
        found = {key: each for key, each in analysis.statistics.items() if key in wanted}
    sample = design_of(analysis.tally).sample
    assert sample
    return {
        key: each and replace(each, influence=each.influence(sample.entry).__getitem__)  # type: ignore[arg-type]
        for key, each in found.items()
    }


def over_all_thresholds(
    model: Analysis, baseline: Analysis, keys: list[str]
) -> dict[str, Difference]:
    """The differences in those of the `keys` that are such figures, and in all of many classes'."""
    news, olds = (_statistics(each, keys) for each in (model, baseline))
    design, found = design_of(model.tally), {}
    assert design.sample
    # The rarer class is drawn at the higher rate, and its rows matter most.
    times = float(np.quantile(design.sample.times, 0.25))
    for key in (each for each in news if each in olds):
        new, old = news[key], olds[key]
        auc = key if key in AUC_MEANS else "roc_auc"
        separation = separation_of(news.get(auc), olds.get(auc))
        # Models that differ on a few rows may differ on none that were drawn, so allow for one.
        unit = (
            sum(new.unseen) / design.unseen_units * max(separation, LEAST_SEPARATION) if new else 0
        )
        own = replace(design.of_sample, unseen_variance=(times - 1) * unit**2)
        label = model.tally.label[design.sample.entry] if key == "roc_auc" else None
        found[key] = statistic_difference(new, old, METRICS[key], own, label, separation)
    if "gini" in keys and "roc_auc" in found:
        found["gini"] = gini_difference(found["roc_auc"])
    return found
