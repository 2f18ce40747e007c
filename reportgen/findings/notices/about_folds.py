"""Notices about one model's folds."""

import math
from collections.abc import Iterator

from reportgen.document import Evaluation, Notice, Result
from reportgen.findings.groups.weak_segments import against_the_rest, weak_metrics
from reportgen.findings.words import in_plain_words, named, some_of
from reportgen.text.formats import decimal, percent

# Pooling costs any model a little ROC AUC. Less than this changes no conclusion.
POOLING_LOSS = 0.02


def about_the_folds(report: Evaluation, model: str) -> Iterator[Notice]:
    """On every source that has folds, since a holdout may be the primary one."""
    for split in report.splits:
        if folds := report.folds(model, split):
            yield from _standing_out(report, folds)
            yield from _unalike(report.result(model, split))


def _standing_out(report: Evaluation, folds: list[Result]) -> Iterator[Notice]:
    """The fold that lies furthest from the others, better or worse, if chance can't explain it."""
    keys = weak_metrics(report)
    tests = [test for key in keys for test in against_the_rest(report, folds, key)]
    # Bonferroni's rule, over every model's tests, since any of them would be printed.
    bar = (1 - report.level) / max(len(tests), 1) / len(report.models)
    if not (found := [test for test in tests if test.p < bar]):
        return
    first = min(found, key=lambda test: (test.metric != "roc_auc", test.p))
    what = in_plain_words(
        report, first.metric, percent(first.result.metrics[first.metric].value or 0)
    )
    text = (
        f"The model stands out in fold {named(first.result.fold)}: there {what}, against"
        f" {percent(first.elsewhere)} in the other folds."
    )
    # A fold that is far behind makes the others look ahead, so only its like are named.
    alike = (t for t in found if (t.metric, t.is_behind) == (first.metric, first.is_behind))
    if others := [test.result.fold or "" for test in alike if test is not first]:
        text += f" So does it in {some_of(others)}."
    own = first.result
    yield Notice("fold_stands_out", text, split=own.split, metric=first.metric, fold=own.fold or "")


def _unalike(whole: Result) -> Iterator[Notice]:
    auc = whole.metrics.get("roc_auc") or whole.metrics.get("roc_auc_macro")
    if auc is None or auc.value is None or auc.fold_mean is None:
        return
    if auc.fold_mean > max(auc.value + POOLING_LOSS, auc.high or math.inf):
        yield Notice(
            "folds_unalike",
            f"The scores are on a different scale from fold to fold: ROC AUC is"
            f" {decimal(auc.fold_mean)} within a fold, but {decimal(auc.value)} with the folds"
            " pooled. So the pooled figures understate how well one fitted model ranks.",
            split=whole.split,
        )
