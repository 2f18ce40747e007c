"""The same cases in memory and in each engine, on tables that are too large to be handed over."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import reportgen
from reportgen import limits
from reportgen.tally.engines import sampling, views

ROWS = 24_000
AREAS = ("roc_auc", "gini", "ks", "average_precision")
# These are taken from each bin's mean score.
NEAR = ("brier", "log_loss", "ece", "calibration", "roc_auc_", "average_precision_")


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(limits, "SAMPLED_ROWS", ROWS // 2)
    monkeypatch.setattr(views, "EXACT_ROWS", 300)
    monkeypatch.setattr(views, "BINS_PER_UNIT", 64)
    monkeypatch.setattr(views, "FULLEST_BIN", 0.01)


@cache
def table():
    rng = np.random.default_rng(0)
    person = np.arange(ROWS) // 4
    shared = rng.normal(size=(2, ROWS // 4))[:, person]
    label = rng.random(ROWS) < expit(shared[0] - 1.5)
    signal = 1.6 * label + 0.8 * shared[1] - 1.7 + 0.6 * rng.normal(size=ROWS)
    rows = {
        "id": [f"case {at}" for at in range(ROWS)],
        "person": person,
        "site": person % 30,
        "label": label.astype(int),
        "old": expit(signal + 0.7 * rng.normal(size=ROWS)),
        "new": expit(signal + 0.3 * rng.normal(size=ROWS)).astype("float32"),
        "w": rng.uniform(0.5, 2, ROWS),
        "price": rng.integers(1, 9, ROWS),
        "source": np.where(person % 4 == 0, "validation", "test"),
        "region": rng.choice(["north", "south"], ROWS, p=[0.7, 0.3]),
        "sex": rng.choice(["f", "m"], ROWS),
        "fold": person % 3,
        "kind": (kind := rng.choice(3, ROWS, p=[0.5, 0.3, 0.2])).astype(str),
    }
    logits = 1.5 * np.eye(3)[kind] + rng.normal(size=(ROWS, 3)) + 0.5 * shared[[0, 1, 1]].T
    for model, noise in (("a", 0.8), ("b", 0.3)):
        shares = softmax(logits + noise * rng.normal(size=(ROWS, 3)), axis=1)
        rows |= {f"{model}_{k}": shares[:, k] for k in range(3)}
    for name, rate in (("spam", -1), ("abuse", -2)):
        rows[name] = (has := rng.random(ROWS) < expit(shared[0] + rate)).astype(int)
        own = 2 * has - 1.8 + rng.normal(size=ROWS)
        for model, noise in (("p", 0.9), ("q", 0.3)):
            rows[f"{model}_{name}"] = expit(own + noise * rng.normal(size=ROWS))
    return pd.DataFrame(rows)


@cache
def repeated():
    once, rng = table().iloc[: ROWS // 2], np.random.default_rng(1)
    again = once.assign(fold=once.index % 3 + 3, old=once.old ** rng.uniform(0.8, 1.2, len(once)))
    return pd.concat([once, again.iloc[100:]], ignore_index=True)


TWO = {"label": "label", "score": ["old", "new"]}
CLASSES = {"label": "kind", "score": ["a=a_{}", "b=b_{}"]}
LABELS = {"label": ["spam", "abuse"], "score": ["p=p_{}", "q=q_{}"]}
CASES = {
    "two models": TWO | {"by": "region+sex", "threshold": "max:f1", "id": "id"},
    "clusters and a review": TWO | {
        "cluster": "person", "by": "region", "threshold": "precision>=0.6",
        "review": "review_rate<=0.1", "payoff": "tp=5,fp=-1,fn=-3,tn=0,review=-0.5",
    },
    "weights and sources": TWO | {
        "weight": "w", "split": "source", "tune_on": "validation", "threshold": "recall.low>=0.8",
        "amount": "price", "downsampled": 0.5, "where": "sex=f", "inclusive": True,
    },
    "a few large clusters": TWO | {"cluster": "site"},
    "repeated folds": TWO | {"fold": "fold", "id": "id"},
    "repeated folds in large clusters": TWO | {"fold": "fold", "id": "id", "cluster": "site"},
    "ids that come again": TWO | {"id": "person"},
    "many classes": CLASSES | {"by": "region", "id": "id"},
    "many classes in clusters": CLASSES | {"cluster": "person", "weight": "w", "threshold": 0.6},
    "several labels": LABELS | {"by": "region", "threshold": "recall>=0.8", "id": "id"},
    "several labels in clusters": LABELS | {"cluster": "person", "fold": "fold", "review": 0.3},
    "predicted classes": {"label": "label", "predicted": "spam", "cluster": "person", "by": "sex"},
}  # fmt: skip


def rows_of(case):
    return repeated() if "repeated" in case else table()


@cache
def in_memory(case):
    return reportgen.evaluate(data=rows_of(case), **CASES[case]).document


def place(result):
    return result.model, result.split, result.segment, result.fold, result.label


def check_metrics(found, exact, bounds, where):
    assert found.keys() == exact.keys(), where
    for key, wanted in exact.items():
        own = found[key]
        slack = bounds.get(key, 0) if key in AREAS else 2e-3 * key.startswith(NEAR)
        assert own.value == pytest.approx(wanted.value, abs=slack + 1e-9, rel=1e-9), (where, key)
        if wanted.low is not None and key != "amount_caught":
            width = pytest.approx(wanted.high - wanted.low, rel=0.2)
            assert own.high - own.low == width, (where, key)


def check_result(found, exact):
    where = place(exact)
    assert (place(found), found.rows) == (where, exact.rows)
    assert found.threshold == exact.threshold, where
    for name in ("counts", "review", "confusion", "over_labels"):
        assert numbers(getattr(found, name)) == pytest.approx(numbers(getattr(exact, name))), where
    check_metrics(found.metrics, exact.metrics, found.error_bounds or {}, where)
    for pair in zip(found.one_vs_rest or (), exact.one_vs_rest or (), strict=True):
        check_result(*pair)
    for own, wanted in zip(found.per_class or (), exact.per_class or (), strict=True):
        check_metrics(own.metrics, wanted.metrics, {}, where)


def numbers(saved):
    if hasattr(saved, "__struct_fields__"):
        saved = [getattr(saved, name) for name in saved.__struct_fields__]
    return [x for each in saved for x in numbers(each)] if isinstance(saved, list) else [saved]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_an_engine_agrees_with_memory(lazy, case, monkeypatch, tmp_path):
    if "large clusters" in case:
        monkeypatch.setattr(limits, "SAMPLED_ROWS", ROWS // 8)
    samples, draw = [], sampling.draw
    spied = "reportgen.tally.engines.counting.draw"
    monkeypatch.setattr(spied, lambda *given: samples.append(draw(*given)) or samples[-1])
    exact = in_memory(case)
    report = reportgen.evaluate(data=lazy(rows_of(case)), **CASES[case])
    found = report.document
    assert len(samples[-1].cell) < 0.9 * ROWS
    assert (found.data, found.sampling) == (exact.data, exact.sampling)
    for pair in zip(found.results, exact.results, strict=True):
        check_result(*pair)
    bounds = [each.error_bounds for each in found.results if each.error_bounds]
    of_two = {key: 2 * max(each[key] for each in bounds) for key in AREAS if bounds}
    for own, wanted in zip(found.comparisons, exact.comparisons, strict=True):
        where = own.model, own.split, own.label
        assert where == (wanted.model, wanted.split, wanted.label)
        check_metrics(own.metrics, wanted.metrics, of_two, where)
        assert numbers(own.changes)[:2] == pytest.approx(numbers(wanted.changes)[:2])
        for key, each in wanted.metrics.items():
            if each.p_adjusted is not None and not 0.005 < each.p_adjusted < 0.3:
                assert own.metrics[key].verdict == each.verdict, (where, key)
    assert found.verdict == exact.verdict
    assert {each.code for each in found.notices} - {"binned"} == {n.code for n in exact.notices}
    report.save(path := tmp_path / "report.json")
    assert reportgen.load(path).document.verdict == found.verdict
