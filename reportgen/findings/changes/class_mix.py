"""Two reports whose classes are not equally common, which alone moves many figures."""

from collections.abc import Iterable

from reportgen.errors import joined
from reportgen.findings.labels import label_results
from reportgen.findings.pairing import Side
from reportgen.findings.words import named, size_of
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.rates import Rate, p_between
from reportgen.text.formats import percent
from reportgen.text.spelling import loose, plain_group

# These are taken within each class, so the mix does not touch them.
WITHIN_CLASSES = {
    "recall", "fnr", "specificity", "fpr", "balanced_accuracy", "informedness", "lr_positive",
    "lr_negative", "recall_with_review", "amount_caught", "roc_auc", "gini", "ks", "roc_auc_ovo",
    "roc_auc_macro", "any_false_alarm",
}  # fmt: skip
# A share that has moved by less than this part of itself, or of its rest, explains little.
NOTICEABLE = 0.1


def _shares(side: Side) -> dict[str, tuple[str, Rate]]:
    """Each class or label's share of the cases, with what a sentence calls it."""
    report, whole = side
    sizes = {
        named(n): sum(row)
        for n, row in zip(whole.classes or (), whole.confusion or (), strict=False)
    }
    if whole.counts:
        sizes["positives"] = whole.counts.tp + whole.counts.fn
    for name, own in label_results(report, whole.model, whole.split).items():
        sizes[named(name)] = own.counts.tp + own.counts.fn
    total = size_of(whole)
    trials = whole.effective_rows or total
    return {
        loose(n.strip("“”"), plain_group): (n, Rate(x / total, trials)) for n, x in sizes.items()
    }


def changed_mix(old: Side, new: Side, keys: Iterable[str]) -> str:
    """A sentence if the mix has changed beyond chance, and any of these metrics rests on it."""
    if not (resting := [METRICS[key].in_text for key in keys if key not in WITHIN_CLASSES]):
        return ""
    before, after = _shares(old), _shares(new)
    moves = [
        (p_between(was, now), name, was.value, now.value)
        for name, now, was in ((*after[key], before[key][1]) for key in after if key in before)
        if abs(now.value - was.value) > NOTICEABLE * min(was.value, 1 - was.value)
    ]
    # Bonferroni's rule.
    if not moves or min(moves)[0] * len(after) >= 1 - new.report.level:
        return ""
    _, name, was, now = min(moves)
    return (
        f"The data has changed: the share of {name} went from {percent(was)} to {percent(now)},"
        f" which alone moves {joined(resting)}."
    )
