"""What a threshold that was tuned on the reported rows should do on new ones."""

import numpy as np
import pytest
from helpers import SAVED, sample
from scipy import stats
from simulations import tuning
from simulations.populations import Cell

import reportgen
from reportgen.metrics.catalogue import AT_THRESHOLD
from reportgen.stats.curves import tuning as cross_validation

ENDS = ["low", "high"]


def sentence(report):
    return "".join(each.text for each in report.notices if each.code == "chosen_on_this_data")


@pytest.mark.parametrize(
    ("design", "step"), [("plain", None), ("plain", 0.25), ("weighted", None), ("clustered", None)]
)
@pytest.mark.slow
def test_expected_takes_the_flattery_away(design, step):
    cell = Cell(40, 0.7, design)
    seen, expected, too_high = tuning.simulate_expected(cell, "max:informedness", 200, step=step)
    assert seen > 0.04 and abs(expected) < 0.025
    assert too_high * 200 <= stats.binom.ppf(0.999, 200, 0.025)


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cluster": "person"}])
@pytest.mark.parametrize("digits", [None, 1])
def test_the_order_of_the_rows_does_not_matter(options, digits):
    rows = sample(1, digits=digits).assign(person=lambda r: "p" + r.person.astype(str))
    first, second = (
        reportgen.evaluate(data=each, threshold="max:f1", **options).metrics.expected.dropna()
        for each in (rows, rows.sample(frac=1, random_state=0))
    )
    assert first.to_dict() == pytest.approx(second.to_dict())


def test_counts_and_reversed_scores_give_what_their_rows_do():
    rows = sample(2)
    written_out = rows.loc[rows.index.repeat(rows.n)]
    reports = [
        reportgen.evaluate(data=written_out, threshold="max:f1"),
        reportgen.evaluate(data=rows, count="n", threshold="max:f1"),
        reportgen.evaluate(
            written_out.label, -written_out.score, lower_is_positive=True, threshold="max:f1"
        ),
    ]
    first, *others = (each.metrics.expected.dropna().to_dict() for each in reports)
    assert others[0] == pytest.approx(first)
    del first["net_benefit"]  # reversed scores are no probabilities
    assert others[1] == pytest.approx(first)


def test_only_the_unfavourable_end_moves():
    options = {"data": sample(3), "payoff": {"tp": 3, "fp": -1}, "prevalence": 0.1, "amount": "w"}
    tuned = reportgen.evaluate(**options, threshold="max:f1").document.lead
    fixed = reportgen.evaluate(**options, threshold=tuned.threshold).document.lead
    for metric in AT_THRESHOLD:
        own, other = tuned.metrics[metric.key], fixed.metrics[metric.key]
        assert other.expected is None and own.expected is not None
        assert own.low <= other.low and own.high >= other.high
        assert metric.direction <= 0 or own.high == other.high
        assert metric.direction >= 0 or own.low == other.low
    assert tuned.metrics["f1"].low < fixed.metrics["f1"].low
    for each in (tuned.metrics["payoff"], tuned.restated["npv"], tuned.amounts.caught):
        assert each.low < each.expected < each.high
    assert tuned.metrics["prevalence"].expected is tuned.metrics["roc_auc"].expected is None


def test_a_goal_on_an_end_keeps_its_own_interval():
    rows = sample(4)
    tuned = reportgen.evaluate(data=rows, threshold="recall.low>=0.7")
    fixed = reportgen.evaluate(data=rows, threshold=tuned.document.lead.threshold)
    assert tuned.metrics.loc[["recall", "fnr"], ENDS].equals(
        fixed.metrics.loc[["recall", "fnr"], ENDS]
    )
    assert tuned.metrics.expected["precision"] < tuned.metrics.value["precision"]


def test_only_the_source_that_was_tuned_on_has_it():
    report = reportgen.evaluate(
        data=sample(5), split="source", tune_on="validation", threshold="max:f1"
    )
    expected = report.metrics.loc["f1"].set_index("split").expected
    assert expected.dtype == float and expected.isna().to_dict() == {
        "validation": False,
        "holdout": True,
    }
    assert sentence(report) == sentence(reportgen.evaluate(data=sample(5))) == ""


def test_joining_the_steps_of_a_long_curve_keeps_the_flattery(monkeypatch):
    def flattery():
        reports = (reportgen.evaluate(data=sample(s, 4000), threshold="max:f1") for s in range(25))
        return np.mean([r.metrics.value["f1"] - r.metrics.expected["f1"] for r in reports])

    monkeypatch.setattr(cross_validation, "MOST_STEPS", 4000)
    exact = flattery()
    monkeypatch.setattr(cross_validation, "MOST_STEPS", 400)
    assert exact > 0.002 and flattery() == pytest.approx(exact, rel=0.3)


def test_the_summarys_sentence():
    words = {"unit": "patients", "positive_name": "ill", "threshold": "max:informedness"}
    report = reportgen.evaluate(data=sample(3, rows=150), **words)
    recall, precision = report.metrics.expected[["recall", "precision"]]
    assert sentence(report) == (
        "The threshold was tuned on these patients, which flatters it. On new ones, expect it to"
        f" catch about {recall:.0%} of those that were ill, and about {precision:.0%} of its flags"
        " to be right."
    )
    many = reportgen.evaluate(data=sample(3, rows=200_000), threshold="recall>=0.8")
    assert "hardly flatters the figures" in sentence(many)
    alone = reportgen.evaluate(data=sample(3).assign(person=1), cluster="person", **words)
    assert alone.metrics.expected.isna().all()
    assert "a little worse on new ones" in sentence(alone)
    assert sentence(reportgen.load(SAVED / "format-1/binary.json")) == ""
