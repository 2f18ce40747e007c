"""Figures for a logger, with none lost on the way."""

import json
import pickle

import pandas as pd
import pytest
from helpers import many_classes, sample
from sklearn import metrics

import reportgen

ROWS = sample(0)
TWO = {"data": ROWS, "score": {"old": "score", "new": "other"}}


def test_one_model_is_keyed_by_metric():
    flat = reportgen.evaluate(data=ROWS).to_dict()
    assert flat["roc_auc"] == pytest.approx(metrics.roc_auc_score(ROWS.label, ROWS.score))
    assert flat["recall"] == pytest.approx(metrics.recall_score(ROWS.label, ROWS.score > 0.5))
    label, scores = many_classes(0)
    accuracy = reportgen.evaluate(label, scores).to_dict()["accuracy"]
    assert accuracy == pytest.approx((scores.argmax(axis=1) == label).mean())


@pytest.mark.parametrize(("split", "source"), [(None, "holdout"), ("validation", "validation")])
def test_several_models_are_told_apart_on_one_source(split, source):
    flat = reportgen.evaluate(**TWO, split="source", by="region").to_dict(split, intervals=True)
    own = ROWS[ROWS.source == source]
    for name, column in TWO["score"].items():
        key = f"{name}/roc_auc"
        assert flat[key] == pytest.approx(metrics.roc_auc_score(own.label, own[column]))
        assert flat[f"{key}.low"] < flat[key] < flat[f"{key}.high"]
    assert {type(value) for value in flat.values()} == {float}


def test_what_is_undefined_is_left_out():
    flat = reportgen.evaluate(data=ROWS, threshold=1).to_dict(intervals=True)
    assert "precision" not in flat and flat["recall"] == 0
    assert json.loads(json.dumps(flat, allow_nan=False)) == flat


@pytest.mark.parametrize(
    "as_dict",
    [
        lambda table: table.value.to_dict(),
        lambda table: table["value"].dropna().round(3).to_dict(),
        lambda table: table.loc[["recall", "f1"], "value"].to_dict(),
        lambda table: table[["value", "low"]].to_dict(),
    ],
)
def test_a_dict_that_would_lose_a_model_is_refused(as_dict):
    table = reportgen.evaluate(**TWO).metrics
    with pytest.raises(reportgen.InputError, match=r"report\.to_dict\(\)"):
        as_dict(table)
    assert as_dict(table[table.model == "new"])
    assert len(table.reset_index().to_dict("records")) == len(table)


def test_the_table_is_still_an_ordinary_one():
    table = reportgen.evaluate(**TWO).metrics
    plain = pd.DataFrame(table)
    for use in (
        lambda each: each.pivot(columns="model", values="value"),
        lambda each: each.groupby("model")[["value"]].mean(),
        lambda each: pd.concat([each, each]).query("model == 'old'").value.to_frame(),
        lambda each: pickle.loads(pickle.dumps(each)),
    ):
        pd.testing.assert_frame_equal(pd.DataFrame(use(table)), use(plain))
    assert repr(table) == repr(plain) and table._repr_html_() == plain._repr_html_()
