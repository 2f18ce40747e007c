"""Each model against the baseline, on the same rows."""

from collections.abc import Collection

import numpy as np

from reportgen.document import Comparison, Difference, EqualFlagged, Overlap, Result
from reportgen.evaluation.thresholds import Thresholds
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.curves.shared import overlap
from reportgen.stats.design import Statistic
from reportgen.stats.intervals.paired import PairedDecisions, PairedHits, statistic_difference
from reportgen.stats.multiclass import AUC_MEANS
from reportgen.tasks.binary import OVER_ALL_THRESHOLDS, Binary, OneLabel
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.multilabel import Multilabel

Analysis = Binary | Multiclass | Multilabel


def _decisions(model: Binary, baseline: Binary, thresholds: Thresholds) -> PairedDecisions:
    new, old = (each.flags(thresholds.chosen[each.model.name]) for each in (model, baseline))
    return PairedDecisions(model.tally.label, new, old, model.tally.design)


def _differences(
    model: Binary, baseline: Binary, paired: PairedDecisions, keys: Collection[str]
) -> tuple[dict[str, Difference], float]:
    """At each model's own threshold and over all thresholds, with the classes' separation."""
    label, design = model.tally.label, model.tally.design
    wanted = [each for each in model.scoring.metrics if each.key in keys]
    metrics = paired.differences(wanted, model.scoring.constants)
    separation = 1.0
    for key in (each for each in OVER_ALL_THRESHOLDS if each in keys):
        new, old = (each.paired_statistic(key) for each in (model, baseline))
        auc_label = label if key == "roc_auc" else None
        if key == "roc_auc":
            separation = separation_of(new, old)
        metrics[key] = statistic_difference(new, old, METRICS[key], design, auc_label, separation)
    return metrics, separation


def _in_review(
    model: Binary, baseline: Binary, thresholds: Thresholds, keys: Collection[str]
) -> dict[str, Difference]:
    new, old = map(thresholds.band, (model, baseline))
    return new.minus(old, keys) if new and old else {}


def compare_binary(
    model: Binary, baseline: Binary, thresholds: Thresholds, split: str | None
) -> Comparison:
    """The differences at each model's own threshold, over all thresholds, and at equal flagging."""
    label, design = model.tally.label, model.tally.design
    old_flags = baseline.flags(thresholds.chosen[baseline.model.name])
    paired = _decisions(model, baseline, thresholds)
    keys = [*filter(model.detail.keeps, (*METRICS, *(each.key for each in model.scoring.f_betas)))]
    metrics, separation = _differences(model, baseline, paired, keys)
    metrics |= _in_review(model, baseline, thresholds, keys)
    metrics["gini"] = gini_difference(metrics["roc_auc"])
    is_calibrated = model.detail.has_calibration and not isinstance(model, OneLabel)
    if is_calibrated and model.probabilities and baseline.probabilities:
        olds = baseline.probabilities.paired_statistics()
        for key, new in model.probabilities.paired_statistics().items():
            old = olds[key]
            metrics[key] = statistic_difference(new, old, METRICS[key], design, None, separation)

    threshold = flagging(model, design.total(old_flags.__getitem__))
    equal = EqualFlagged(
        threshold,
        model.ranking.counts(model.ranking.cuts([threshold]))[0].cells(),
        PairedDecisions(label, model.flags(threshold), old_flags, design).changes(),
    )
    return Comparison(
        model.model.name, baseline.model.name, split, metrics, paired.changes(), equal
    )


def gini_difference(auc: Difference) -> Difference:
    """Twice that in ROC AUC."""
    value, low, high, se = (x and 2 * x for x in (auc.value, auc.low, auc.high, auc.se))
    return Difference(value, low, high, auc.reason, se, p=auc.p)


def compare_segment(
    model: Analysis, baseline: Analysis, thresholds: Thresholds, keys: Collection[str]
) -> dict[str, Difference]:
    """The differences in some metrics on a segment."""
    if isinstance(model, Binary) and isinstance(baseline, Binary):
        found = _differences(model, baseline, _decisions(model, baseline, thresholds), keys)[0]
        return found | _in_review(model, baseline, thresholds, keys)
    found = compare(model, baseline, thresholds, None).metrics
    return {key: each for key, each in found.items() if key in keys}


def compare(
    model: Analysis, baseline: Analysis, thresholds: Thresholds, split: str | None
) -> Comparison:
    """A challenger against the baseline on a whole source."""
    if isinstance(model, Binary) and isinstance(baseline, Binary):
        return compare_binary(model, baseline, thresholds, split)
    if isinstance(model, Multiclass) and isinstance(baseline, Multiclass):
        return compare_multiclass(model, baseline, split)
    assert isinstance(model, Multilabel) and isinstance(baseline, Multilabel)
    new, old = (each.rates["subset_accuracy"][1] for each in (model, baseline))
    changes = PairedHits(new, old, model.has_label, model.design).changes()
    return Comparison(model.model.name, baseline.model.name, split, model.minus(baseline), changes)


def compare_class(
    model: Multiclass, baseline: Multiclass, number: int, keys: Collection[str]
) -> dict[str, Difference]:
    """The differences on one class against the rest."""
    flags = (each == number for each in (model.label, model.predicted, baseline.predicted))
    label, new, old = flags
    return PairedDecisions(label, new, old, model.design).differences(
        map(METRICS.__getitem__, keys), {}
    )


def both_flag(model: Binary, whole: Result, baseline: Binary, own: float | None) -> Overlap:
    """What a model and its baseline both flag as the threshold moves. `own` is the baseline's."""
    fixed, shared = None if own == whole.threshold else own, model.shared(whole, model.detail)
    return overlap(model.ranking, baseline.ranking, shared, fixed, model.steps.are_limited)


def separation_of(*aucs: Statistic | None) -> float:
    """How far apart the classes score under the better of two models, from 0 to 1."""
    return max((abs(2 * each.value - 1) for each in aucs if each), default=1.0)


def flagging(model: Binary, wanted: float) -> float:
    """The threshold at which the model flags as nearly this much as its ties allow."""
    ranking, mass = model.ranking, model.tally.design.mass
    one_case = 1 / model.tally.design.cases
    shares = np.clip(1 - wanted / mass + np.array([-one_case, 0, one_case]), 0, 1)
    scores = ranking.quantiles(shares)
    cuts = ranking.place(
        np.concatenate([scores, np.nextafter(scores.astype(ranking.scores.dtype), -np.inf)]),
        "right",
    )
    nearest = np.abs(ranking.counts(cuts).value("flagged") - wanted).argmin()
    return float(ranking.thresholds(model.steps.nearest(cuts.pick([nearest])))[0])


def compare_multiclass(model: Multiclass, baseline: Multiclass, split: str | None) -> Comparison:
    """The differences in every figure that both models have."""
    design, heaviest = model.design, model.label == model.unit_weights.argmax()
    rates = {
        key: PairedHits(hits, baseline.hits[key], heaviest, design)
        for key, hits in model.hits.items()
        if key in baseline.hits
    }
    metrics = {}
    for key, new in model.statistics.items():
        if key in rates:
            metrics[key] = rates[key].difference()
        elif key in baseline.statistics:
            old = baseline.statistics[key]
            separation = separation_of(new, old) if key in AUC_MEANS else 1.0
            metrics[key] = statistic_difference(new, old, METRICS[key], design, None, separation)
    changes = rates["accuracy"].changes()
    return Comparison(model.model.name, baseline.model.name, split, metrics, changes)
