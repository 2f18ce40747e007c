"""Counts, metrics and curves against scikit-learn and brute force."""

import numpy as np
import pandas as pd
import pytest
from helpers import EXAMPLES, cells, codes, counts_of, sample, values_of
from scipy.stats import ks_2samp
from sklearn import metrics as sk

import reportgen
from reportgen.text import formats


@pytest.mark.parametrize(
    ("name", "counts", "shown"),
    [
        (
            "infection",
            {"tp": 117, "fp": 202, "fn": 49, "tn": 132},
            "accuracy 49.8% recall 70.5% specificity 39.5% fpr 60.5% fnr 29.5% precision 36.7%"
            " npv 72.9% f1 0.482 informedness 0.100 markedness 0.096 mcc 0.098",
        ),
        (
            "readmission",
            {"tp": 512, "fp": 506, "fn": 123, "tn": 459},
            "accuracy 60.7% precision 50.3% recall 80.6% specificity 47.6%",
        ),
    ],
)
def test_published_worked_examples(built, name, counts, shown):
    (result,) = built("--config", EXAMPLES / f"{name}.toml")["results"]
    assert result["counts"] == counts
    for key, text in zip(shown.split()[::2], shown.split()[1::2], strict=True):
        style = formats.percent if "%" in text else formats.decimal
        assert style(result["metrics"][key]["value"]) == text


@pytest.mark.parametrize("seed", range(24))
def test_agrees_with_scikit_learn_under_ties_and_weights(seed):
    rows = sample(seed, rows=40 + 60 * seed, digits=[1, 2, None][seed % 3])
    weight, inclusive = rows.w if seed % 2 else None, seed % 4 < 2
    threshold = float(rows.score.median().round(1))
    report = reportgen.evaluate(
        rows.label, rows.score, weight=weight, threshold=threshold, inclusive=inclusive
    )
    flagged = rows.score >= threshold if inclusive else rows.score > threshold
    at = {"y_true": rows.label, "y_pred": flagged, "sample_weight": weight}
    over = (rows.label, rows.score)
    fpr, recall, _ = sk.roc_curve(*over, sample_weight=weight)
    ratios = sk.class_likelihood_ratios(**at)
    expected = {
        "accuracy": sk.accuracy_score(**at),
        "recall": sk.recall_score(**at),
        "specificity": sk.recall_score(**at, pos_label=0),
        "fpr": 1 - sk.recall_score(**at, pos_label=0),
        "fnr": 1 - sk.recall_score(**at),
        "precision": sk.precision_score(**at),
        "npv": sk.precision_score(**at, pos_label=0),
        "f1": sk.f1_score(**at),
        "mcc": sk.matthews_corrcoef(**at),
        "balanced_accuracy": sk.balanced_accuracy_score(**at),
        "informedness": sk.balanced_accuracy_score(**at, adjusted=True),
        "markedness": sk.precision_score(**at, average=None).sum() - 1,
        "kappa": sk.cohen_kappa_score(rows.label, flagged, sample_weight=weight),
        "flagged_rate": np.average(flagged, weights=weight),
        "lift": sk.precision_score(**at) / np.average(rows.label, weights=weight),
        "lr_positive": ratios[0],
        "lr_negative": ratios[1],
        "roc_auc": sk.roc_auc_score(*over, sample_weight=weight),
        "gini": 2 * sk.roc_auc_score(*over, sample_weight=weight) - 1,
        "average_precision": sk.average_precision_score(*over, sample_weight=weight),
        "ks": np.abs(recall - fpr).max(),
        "brier": sk.brier_score_loss(*over, sample_weight=weight),
        "log_loss": sk.log_loss(*over, sample_weight=weight),
    }
    found = values_of(report.document.lead)
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-10)


def test_long_data_is_as_exact_as_short():
    rows = sample(1, rows=200_000, rate=0.2, digits=6)
    found = values_of(reportgen.evaluate(rows.label, rows.score).document.lead)
    assert found["roc_auc"] == pytest.approx(sk.roc_auc_score(rows.label, rows.score), rel=1e-12)
    assert found["average_precision"] == pytest.approx(
        sk.average_precision_score(rows.label, rows.score), rel=1e-12
    )
    by_class = (rows.score[rows.label == each] for each in (0, 1))
    assert found["ks"] == pytest.approx(ks_2samp(*by_class, method="asymp").statistic)


def same_figures(one, other, skip=()):
    keep = ["value", "low", "high"]
    tables = [report.metrics.drop(list(skip), errors="ignore")[keep] for report in (one, other)]
    pd.testing.assert_frame_equal(*tables, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_row_order_label_type_and_repetition_change_nothing(seed):
    rows = sample(seed, digits=2)
    plain = reportgen.evaluate(data=rows)
    same_figures(plain, reportgen.evaluate(data=rows.sample(frac=1, random_state=seed)))
    for spelled in ((False, True), (-1, 1), ("no", "YES"), (0.0, 1.0)):
        same_figures(plain, reportgen.evaluate(np.array(spelled)[rows.label], rows.score))
    repeated = reportgen.evaluate(data=rows.loc[rows.index.repeat(rows.n)])
    counted = reportgen.evaluate(data=rows, count="n")
    same_figures(repeated, counted)
    assert repeated.document.lead.deciles == counted.document.lead.deciles


@pytest.mark.parametrize("inclusive", [False, True])
def test_lower_is_positive_mirrors_the_scores(inclusive):
    rows = sample(3, digits=2)
    points = (1000 - rows.score * 1000).round()
    low = reportgen.evaluate(
        rows.label, points, lower_is_positive=True, threshold=700, inclusive=inclusive
    )
    high = reportgen.evaluate(rows.label, -points, threshold=-700, inclusive=inclusive)
    same_figures(low, high)
    flagged = points <= 700 if inclusive else points < 700
    assert counts_of(low.document.lead) == cells(rows.label, flagged)
    assert low.document.lead.rows_on_threshold == (points == 700).sum() > 0


@pytest.mark.parametrize("rows", [30, 900, 30_000])
@pytest.mark.parametrize("kind", ["probability", "float32", "tiny", "margin", "points"])
@pytest.mark.parametrize("inclusive", [False, True])
def test_every_stored_threshold_gives_its_counts_when_pasted(rows, kind, inclusive):
    data = sample(rows, rows=rows, digits=4 if kind == "float32" else None)
    scores = {
        "probability": data.score,
        "float32": data.score.astype("float32"),
        "tiny": data.score**12,
        "margin": np.log(data.score) * 1e4,
        "points": 900 - data.score * 600,
    }[kind].to_numpy()
    lower = kind == "points"
    report = reportgen.evaluate(data.label, scores, inclusive=inclusive, lower_is_positive=lower)
    sweep, label = report.document.lead.sweep, data.label.to_numpy(bool)
    assert len(sweep.threshold) < 2600
    assert report.document.lead.threshold in sweep.threshold
    assert {0, rows} <= set(np.add(sweep.tp, sweep.fp))
    compare = {(0, 0): np.greater, (0, 1): np.greater_equal, (1, 0): np.less, (1, 1): np.less_equal}
    for threshold, tp, fp in zip(sweep.threshold, sweep.tp, sweep.fp, strict=True):
        flagged = compare[lower, inclusive](scores, float(formats.exact(threshold)))
        assert (np.count_nonzero(flagged & label), np.count_nonzero(flagged & ~label)) == (tp, fp)


def test_at_is_exact_in_process_and_says_when_a_loaded_report_moves(tmp_path):
    rows = sample(2, rows=20_000)
    report = reportgen.evaluate(data=rows)
    for threshold in (0.4, 0.41234567):
        expected = cells(rows.label, rows.score > threshold)
        assert report.at(threshold)[list(expected)].to_dict() == expected
    report.save(tmp_path / "r.json")
    loaded = reportgen.load(tmp_path / "r.json")
    assert loaded.at(0.4).equals(report.at(0.4))
    with pytest.warns(reportgen.ReportgenWarning, match="nearest stored"):
        moved = loaded.at(0.41234567)
    assert moved.equals(report.at(moved.threshold))


def test_undefined_values_are_null_with_a_reason():
    metrics = reportgen.evaluate([1, 0, 1], [0.4, 0.1, 0.3]).document.lead.metrics
    assert (metrics["precision"].value, metrics["precision"].reason) == (None, "nothing is flagged")
    assert (metrics["mcc"].value, metrics["recall"].value, metrics["f1"].value) == (None, 0, 0)


def test_downsampling_weighs_the_majority():
    label, score = [1, 0, 0, 0], [0.6, 0.7, 0.2, 0.1]
    report = reportgen.evaluate(label, score, downsampled=0.1)
    assert counts_of(report.document.lead) == {"tp": 1, "fp": 10, "fn": 0, "tn": 20}
    assert report.document.lead.row_counts.tn == 2
    assert "counts 10 times" in report.document.sampling.weighting
    # Positives that outnumber the others even as they were before can only be the thinned ones.
    mirrored = reportgen.evaluate(label, score, downsampled=0.5, positive=0)
    assert mirrored.document.lead.counts.tp == 2
    with pytest.raises(
        reportgen.SettingsError, match="may have been the larger, and been downsampled"
    ):
        reportgen.evaluate([1] * 6 + [0] * 5, np.linspace(0, 1, 11), downsampled=0.1)
    named = reportgen.evaluate([1] * 6 + [0] * 5, np.zeros(11), downsampled="0=0.1")
    assert named.document.lead.counts.tn == 50


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("perfect_separation", lambda r: (r.label, r.label * 0.1 + r.score / 100)),
        ("label_may_be_prediction", lambda r: (r.score > 0.5, r.score)),
        ("reversed", lambda r: (r.label, 1 - r.score)),
        ("near_chance", lambda r: (r.label, r.w / 4)),
        ("one_class", lambda r: (r.label * 0, r.score)),
        ("imbalance", lambda r: (r.label * (r.n == 1), r.score)),
        ("chosen_on_this_data", lambda r: (r.label, r.score * 7)),
        ("few_cases", lambda r: (r.label[:40], r.score[:40])),
        ("nothing_flagged", lambda r: (r.label, r.score / 3)),
    ],
)
def test_notices_appear_only_where_they_apply(code, change):
    rows = sample(0, rows=3000)
    assert codes(reportgen.evaluate(data=rows)) == []
    assert code in codes(reportgen.evaluate(*change(rows)))


@pytest.mark.parametrize(
    ("style", "value", "text"),
    [
        ("percent", 571 / 2000, "28.6%"),
        ("percent", 0.00042, "0.042%"),
        ("percent", 0.99996, "99.996%"),
        ("percent", 1.0, "100%"),
        ("decimal", 0.0625, "0.063"),
        ("decimal", -0.00000000000001, "0.000"),
        ("ratio", 0.125, "0.13"),
        ("count", 1234567.0, "1,234,567"),
        ("count", 130.73, "130.7"),
        ("exact", 1e-5, "0.00001"),
        ("exact", 600.0, "600"),
    ],
)
def test_number_formats(style, value, text):
    assert formats.show(value, style) == text
