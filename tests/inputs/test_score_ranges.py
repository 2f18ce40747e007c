"""Rounding error leaves probabilities as they are, and a few strays are pointed out."""

import duckdb
import numpy as np
import polars as pl
import pytest
from helpers import counts_of, many_classes, sample

import reportgen

WAYS = {
    "memory": lambda rows: rows,
    "polars": lambda rows: pl.from_pandas(rows).lazy(),
    "duckdb": duckdb.from_df,
}


def strays(report):
    return [(each.model, each.text) for each in report.notices if each.code == "stray_scores"]


def with_first(rows, *scores):
    rows = rows.copy()
    rows.loc[: len(scores) - 1, "score"] = np.array(scores, rows.score.dtype)
    return rows


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"score_is": "probability"},
        {"score_is": "rank"},
        {"score_is": "percent"},
        {"lower_is_positive": True},
    ],
)
def test_rounding_error_gives_the_clean_result(way, dtype, options):
    top = 100 if options.get("score_is") == "percent" else 1
    rows = sample(0, digits=3).assign(score=lambda r: (r.score * top).astype(dtype))
    found, clean = (
        reportgen.evaluate(data=WAYS[way](with_first(rows, *ends)), **options)
        for ends in ((1.00001 * top, -1e-17, 1.0000001 * top), (top, 0, top))
    )
    assert found.document.lead.threshold == top / 2
    assert found.document.models == clean.document.models
    assert found.document.lead.sweep == clean.document.lead.sweep
    assert found.metrics.value.to_dict() == pytest.approx(clean.metrics.value.to_dict())
    assert strays(found) == []


@pytest.mark.parametrize("top", [1, 100])
@pytest.mark.parametrize("declared", [None, "confidence"])
def test_a_confidence_that_is_mostly_just_over_certain(top, declared):
    label, answer = [1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 0, 0, 0]
    sure = np.array([1.00001, 1.00001, 1.00001, 0.7, 0.6, 1.00001, 1.00001, 0.9]) * top
    data = {"label": label, "pred": answer, "confidence": sure}
    lead = reportgen.evaluate(data=data, score_is=declared).document.lead
    assert counts_of(lead) == {"tp": 3, "fp": 1, "fn": 1, "tn": 3}
    assert lead.metrics["brier"].value == pytest.approx((0.7**2 + 0.6**2 + 0.1**2) / 8)


def test_rounding_error_in_a_matrix_which_stays_the_callers():
    for classes in (2, 4):
        label, scores = many_classes(0, classes=classes)
        scores[0] = np.eye(classes)[0]
        clean = reportgen.evaluate(label, scores).metrics.value["log_loss"]
        scores[0, :2] = 1.00001, -1e-17
        assert reportgen.evaluate(label, scores).metrics.value["log_loss"] == clean
        assert scores[0, :2].tolist() == [1.00001, -1e-17]
        scores[5, 1] = 999
        assert "about 999" in strays(reportgen.evaluate(label, scores))[0][1]


def test_rows_that_are_left_out_do_not_decide():
    rows = with_first(sample(0), 1.00001, 999, np.inf).astype({"label": float})
    rows.loc[1, "label"] = np.nan
    document = reportgen.evaluate(data=rows, drop_missing=True).document
    assert (document.models[0].kind, document.data.rows_used) == ("probability", 298)


def test_small_margins_keep_their_order():
    rows = sample(0)
    small = reportgen.evaluate(rows.label, (rows.score - 0.5) / 1e4)
    assert small.metrics.value["roc_auc"] == reportgen.evaluate(data=rows).metrics.value["roc_auc"]


def test_a_declared_probability_names_the_score_that_is_really_wrong():
    with pytest.raises(reportgen.InputError, match=r'position 1.*"1\.2"'):
        reportgen.evaluate([1, 1, 0], [1.00001, 1.2, 0.1], score_is="probability")


@pytest.mark.parametrize("way", WAYS)
def test_strays_are_counted_for_each_model_and_one_is_named_roughly(way):
    rows = with_first(sample(0), 2.0712345, 1.5, 1.00001, 1.5)
    data = WAYS[way](rows)
    assert strays(reportgen.evaluate(data=data, score=["other", "score"])) == [
        (
            "score",
            "3 of the 300 scores of “score” lie outside 0..1, the furthest at about 2.07. So the"
            " scores are not read as probabilities: they only rank, and no calibration is shown.",
        )
    ]
    assert strays(reportgen.evaluate(data=data, score_is="rank")) == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda s: s.where(s.index != 7, 85),
            "1 of the 300 scores of “score” lies outside 0..1, at about 85.",
        ),
        (lambda s: s.where(s.index % 2 == 0, -1), "150 of the 300"),
        (lambda s: s * 1.6 - 0.4, "lie outside"),
        (lambda s: s.where(s.index != 7, 1.002), "just over 1"),
        (lambda s: s[:2] * [1, 0] + [0, 7], "1 of the 2"),
        (lambda s: s.round().where(s.index != 7, -1), "about -1"),
        (lambda s: np.log(s / (1 - s)), None),
        (lambda s: s * 100, None),
        (lambda s: (s * 4).round(), None),
        (lambda s: 850 - 500 * s, None),
    ],
)
def test_which_scores_get_the_notice(change, words):
    rows = sample(0)
    scores = change(rows.score)
    report = reportgen.evaluate(rows.label[: len(scores)], scores)
    assert report.document.models[0].kind == "rank"
    assert [words in text for _, text in strays(report)] == ([True] if words else [])
