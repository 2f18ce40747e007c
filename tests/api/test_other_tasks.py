"""Folds, several labels a row and a review band, as Python gives them."""

import numpy as np
import pandas as pd
import pytest
from helpers import cells, many_classes, sample
from label_matrices import labelled
from sklearn import metrics

import reportgen

ROWS = sample(0, rows=600).assign(fold=np.arange(600) % 3 + 1, id=np.arange(600))
NAMES = ["spam", "abuse", "fraud"]


def test_folds_have_a_table_of_their_own_and_stay_out_of_the_others():
    report = reportgen.evaluate(data=ROWS, fold="fold")
    each = {str(k): metrics.roc_auc_score(p.label, p.score) for k, p in ROWS.groupby("fold")}
    assert report.folds.loc["roc_auc"].set_index("fold").value.to_dict() == pytest.approx(each)
    wanted = [np.mean([*each.values()]), np.std([*each.values()], ddof=1)]
    assert [*report.metrics.loc["roc_auc", ["fold_mean", "fold_sd"]]] == pytest.approx(wanted)
    flat = report.to_dict()
    assert [flat["roc_auc.fold_mean"], flat["roc_auc.fold_sd"]] == pytest.approx(wanted)
    assert report.sweep.threshold.is_unique and report.segments.empty

    label, scores = many_classes(0, rows=600)
    assert len(reportgen.evaluate(label, scores, fold=ROWS.fold).classes.loc["recall"]) == 4


def test_two_models_over_folds_have_both_tests():
    found = reportgen.evaluate(data=ROWS, score=["score", "other"], fold="fold").comparisons
    row = found.loc["roc_auc"]
    assert row.p == max(row.p_over_cases, row.p_over_folds) and row.p_over_cases != row.p_over_folds


def test_a_report_without_them_has_no_column_for_them():
    report = reportgen.evaluate(data=ROWS, score=["score", "other"], by="region")
    for table in (report.metrics, report.comparisons, report.segments, report.sweep):
        assert table.filter(regex="fold|label|review|over_").columns.empty
    assert report.folds.empty and report.labels.empty
    with pytest.raises(reportgen.SettingsError, match="label= is for a report on several"):
        report.confusion(label="a")


def test_the_counts_of_repeats_are_not_cut_to_whole_numbers():
    rows = pd.concat([ROWS, ROWS.assign(score=ROWS.other, fold=ROWS.fold + 3)])
    table = reportgen.evaluate(data=rows, fold="fold", id="id").confusion()
    wanted = metrics.confusion_matrix(rows.label, rows.score > 0.5) / 2
    assert (wanted % 1).any() and table.to_numpy() == pytest.approx(wanted)


@pytest.fixture(scope="module")
def several():
    truth, scores = labelled(0, labels=3)
    thresholds = {"spam": 0.5, "abuse": 0.5, "fraud": 0.7}
    report = reportgen.evaluate(truth, scores, classes=NAMES, threshold=thresholds)
    return report, truth, scores, scores > [*thresholds.values()]


def test_labels_are_given_together_and_each_by_name(several):
    report, truth, scores, flagged = several
    micro = metrics.f1_score(truth, flagged, average="micro")
    assert report.metrics.value["f1_micro"] == report.to_dict()["f1_micro"] == pytest.approx(micro)
    assert report.metrics.index.is_unique
    each = report.labels.loc["f1"].set_index("label")
    assert [*each.value[NAMES]] == pytest.approx(metrics.f1_score(truth, flagged, average=None))
    assert each.threshold["fraud"] == 0.7 and set(report.sweep.label) == set(NAMES)
    assert report.to_dict(label="fraud")["f1"] == each.value["fraud"]
    table = report.confusion(label="fraud")
    assert (
        table.to_numpy().tolist() == metrics.confusion_matrix(truth[:, 2], flagged[:, 2]).tolist()
    )
    assert [*table.index] == ["not fraud", "fraud"]
    wanted = cells(truth[:, 1], scores[:, 1] > 0.3)
    assert report.at(0.3, label="abuse")[[*wanted]].to_dict() == wanted
    curves = [report.chart("roc", label=name).datasets["sweep"] for name in NAMES]
    assert [max(row["tp"] for row in curve) for curve in curves] == [*truth.sum(axis=0)]


def test_a_label_must_be_named_and_known(several):
    report = several[0]
    for call, said in (
        (report.confusion, 'label="spam"'),
        (lambda: report.at(0.5), 'label="spam"'),
        (lambda: report.chart("roc"), "name one with label="),
        (lambda: report.to_dict(label="spma"), 'Did you mean "spam"'),
    ):
        with pytest.raises(reportgen.SettingsError, match=said):
            call()


def test_a_comparison_has_each_label(several):
    report, truth, scores, flagged = several
    changes = reportgen.compare(report, reportgen.evaluate(truth, scores, classes=NAMES))
    before, after = (metrics.recall_score(truth, f, average=None) for f in (flagged, scores > 0.5))
    found = changes.labels.loc["recall"].set_index("label").value
    assert [*found[NAMES]] == pytest.approx(after - before) and changes.classes.empty


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("flag", "review"), [(0.7, None), (0.55, None), (0.2, None), (0.8, 0.1)])
def test_either_threshold_of_a_review_band_moves(sign, flag, review):
    payoff = {"tp": 5, "fp": -3, "fn": -1, "review": -0.5}
    options = {"threshold": 0.7 * sign, "review": 0.3 * sign, "lower_is_positive": sign < 0}
    report = reportgen.evaluate(
        ROWS.label, ROWS.score * sign, payoff=payoff, require="f2>0", **options
    )
    flagged = ROWS.score > flag
    reviewed = ~flagged & (ROWS.score > (review or 0.3))
    right = cells(ROWS.label, flagged | (reviewed & (ROWS.label == 1)))
    wanted = {
        "review_rate": reviewed.mean(),
        "reviewed_positives": ROWS.label[reviewed].sum(),
        "recall_with_review": metrics.recall_score(ROWS.label, flagged | reviewed),
        "f2": metrics.fbeta_score(ROWS.label, flagged, beta=2),
        "payoff": 5 * right["tp"] - 3 * right["fp"] - right["fn"] - 0.5 * reviewed.sum(),
    }
    found = report.at(flag * sign, review=review and review * sign)
    assert found[[*wanted]].to_dict() == pytest.approx(wanted)
    with pytest.raises(reportgen.SettingsError, match="lies on the flagged side"):
        report.at(0.4 * sign, review=0.6 * sign)


def test_the_table_of_a_review_band_has_three_actions():
    report = reportgen.evaluate(data=ROWS, threshold=0.7, review=0.3, payoff="tp=2,review=-1")
    action = pd.cut(ROWS.score, [0, 0.3, 0.7, 1], labels=["allow", "review", "flag"])
    wanted, table = pd.crosstab(ROWS.label, action), report.confusion()
    assert ([*table], table.to_numpy().tolist()) == ([*wanted], wanted.to_numpy().tolist())
    own = report.sweep.set_index("threshold").loc[0.7]
    assert own.payoff == report.to_dict()["payoff"]
