"""Data on which the plain conclusion would mislead."""

import numpy as np
import pandas as pd
import pytest
from browsing import without_charts
from helpers import codes, labelled, matrix, sample
from made import answered, decided, ranked

import reportgen


def test_tuning_alone_does_not_make_a_model_better():
    """The two are one model, and the fixed threshold is the best that there is."""
    within, between = [], []
    for seed in range(40):
        frame = ranked(seed, rows=2000, rate=0.5, old=0.3).assign(new=lambda f: f.old)
        goal = "max:informedness"
        both = reportgen.evaluate(data=frame, score=["old", "new"], threshold=f"new={goal}")
        change = both.document.comparisons[0].metrics["informedness"]
        within.append((change.value, change.expected, change.low > 0))
        old, new = (reportgen.evaluate(data=frame, score="old", threshold=t) for t in (0.5, goal))
        between.append(reportgen.compare(old, new).document.overall.metrics["informedness"])
    seen, expected, is_sure = np.mean(within, axis=0)
    # Taken as fixed, the tuned threshold would be called better one time in four.
    assert seen > 0.01 and expected < 0.003 and is_sure <= 0.075
    assert all(each.low <= each.expected <= each.high for each in between)


def test_a_gain_that_is_half_flattery_is_too_close_to_call():
    def judged(threshold):
        frame = ranked(11, rows=300, old=1.0).assign(new=lambda f: f.old)
        return reportgen.evaluate(
            data=frame, score=["old", "new"], threshold=["old=0.7", threshold], no_worse="f1"
        )

    tuned = judged("new=max:f1")
    fixed = judged(f"new={tuned.document.lead.threshold}")
    one, other = (each.document.comparisons[0].metrics["f1"] for each in (tuned, fixed))
    assert one.value == other.value and one.p > other.p
    assert other.low - one.low >= one.value - one.expected - 1e-12 > 0


def test_a_rule_that_passes_only_by_tuning_says_so():
    report = reportgen.evaluate(data=sample(0), score="score", threshold="recall>=0.9")
    close, easy, sure = report.check(["recall>=0.9", "recall>=0.5", "recall.low>=0.5"]).checks
    assert "but tuned here: expect 8" in close.found
    assert "tuned" not in easy.found + sure.found


def test_a_model_is_not_credited_with_a_change_in_the_base_rate():
    old, new = (
        reportgen.evaluate(data=decided(8 * n, 200, 2 * n, 1800), require="precision>0")
        for n in (20, 60)
    )
    moved = "data has changed: the share of positives went from 9.1% to 23.1%, which alone moves"
    assert reportgen.compare(old, new).verdict.text.endswith(f"The {moved} precision.")
    gate = new.check(no_worse="precision", baseline=old)
    assert moved in gate.against_baseline and gate.warnings == []
    gate = new.check("recall>0", no_worse="f1", baseline=old)
    assert moved in gate.against_baseline
    gate = new.check("mcc>0", no_worse="f1", baseline=old)
    assert gate.warnings == [f"The {moved} F1."]
    assert "changed" not in new.check(no_worse="recall:0.1", baseline=old).against_baseline


def test_nor_with_an_easier_mix_of_classes_or_labels():
    rates = np.array([[9, 1, 0], [3, 5, 2], [2, 3, 5]])
    old, new = (
        reportgen.evaluate(data=answered(rates * np.c_[n])) for n in ([40, 40, 40], [90, 20, 10])
    )
    assert "the share of “a” went from 33.3% to 75.0%" in reportgen.compare(old, new).verdict.text
    frames = (labelled(0, 3000, rates) for rates in ((0.3, 0.1), (0.3, 0.3), (0.3, 0.102)))
    old, new, alike = (reportgen.evaluate("y_{}", "p_{}", data=each) for each in frames)
    assert "the share of “b” went from" in reportgen.compare(old, new).verdict.text
    assert "changed" not in reportgen.compare(old, alike).verdict.text


def test_a_label_that_the_baseline_lacks_is_not_called_worse():
    frame = labelled(0, 2000)
    old, new = (
        reportgen.evaluate("y_{}", "p_{}", data=each) for each in (frame.assign(y_c=0), frame)
    )
    gate = new.check(no_worse="recall:0.2 [label=*]", baseline=old)
    assert gate.passed and "“c”" in gate.unjudged[0].text


def test_labels_that_are_all_right_suggest_a_leak():
    truth = matrix(labelled(0), "y")
    assert "perfect_separation" in codes(reportgen.evaluate(truth, truth.copy()))


def test_a_repeated_case_is_one_example():
    once = sample(0).assign(id=lambda f: f.index)
    frame = pd.concat(once.assign(fold=(once.id + k) % 3 + 3 * k) for k in range(3))
    lists = (
        reportgen.evaluate(
            data=rows, score="score", id="id", examples=5, **more
        ).document.examples.lists
        for rows, more in ((once, {}), (frame, {"fold": "fold"}))
    )
    assert next(lists) == next(lists)


def test_a_change_that_can_not_be_tested_stays_so_under_tuning():
    frame = ranked(0, old=1.0, new=1.5).assign(fold=lambda f: f.label)
    report = reportgen.evaluate(data=frame, score=["old", "new"], fold="fold", threshold="max:f1")
    change = report.document.comparisons[0].metrics["informedness"]
    assert change.expected is not None and (change.p, change.verdict) == (None, "unclear")


def test_a_page_without_its_labels_is_no_baseline(tmp_path):
    report = reportgen.evaluate("y_{}", "p_{}", data=labelled(0, 2000))
    with without_charts():
        report.save(tmp_path / "short.html", sections="summary")
    with pytest.raises(reportgen.InputError, match="left out its labels"):
        report.check(no_worse="f1_micro:0.2", baseline=tmp_path / "short.html")
