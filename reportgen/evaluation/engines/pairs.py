"""Two models' figures over all thresholds: the change is from their sums, and its spread from the
sample."""

from dataclasses import replace

from reportgen.document import Difference
from reportgen.evaluation.comparisons import Analysis, gini_difference, separation_of
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.arrays import dot
from reportgen.stats.design import Statistic
from reportgen.stats.intervals.paired import statistic_difference
from reportgen.stats.multiclass import AUC_MEANS
from reportgen.stats.sampled import Sample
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
    for key in (each for each in news if each in olds):
        new, old = news[key], olds[key]
        auc = key if key in AUC_MEANS else "roc_auc"
        separation = separation_of(news.get(auc), olds.get(auc))
        own = replace(design.of_sample, unseen_variance=_of_one_row(new, design.sample))
        label = model.tally.label[design.sample.entry] if key == "roc_auc" else None
        found[key] = statistic_difference(new, old, METRICS[key], own, label, separation)
    if "gini" in keys and "roc_auc" in found:
        found["gini"] = gini_difference(found["roc_auc"])
    return found


def _of_one_row(statistic: Statistic | None, sample: Sample) -> float:
    """What a drawn row that matters adds to a variance, on behalf of those that it stands for.

    Models that differ on a few rows may differ on none that were drawn, so one is allowed for.
    """
    if statistic is None:
        return 0.0
    assert sample.own.square is not None
    each = (sample.times - 1) * sample.own.square * statistic.influence(slice(None)) ** 2
    by_case = each if sample.own.count is None else each / sample.own.count.clip(1)
    return dot(each, by_case) / total if (total := float(each.sum())) > 0 else 0.0
