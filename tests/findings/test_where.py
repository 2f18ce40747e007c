"""Old against new by segment and by class, for two models and for two releases."""

import numpy as np
import pandas as pd
import pytest
from helpers import codes, sample
from made import FAIR, GOOD, POOR, answered, by_group, contest, outcomes, said

import reportgen
from reportgen.releases.compare import compare


def models(options=None, **segments):
    """Each segment is (size, caught by old, caught by new), with 10% false alarms from both."""
    parts = (
        contest(size, old=(old, size // 10), new=(new, size // 10)).assign(g=name)
        for name, (size, old, new) in segments.items()
    )
    return reportgen.evaluate(data=pd.concat(parts), score=["old", "new"], by="g", **options or {})


def texts(changes, code):
    return [each.text for each in changes.notices if each.code == code]


def test_a_segment_that_got_worse_leads_although_the_whole_improved():
    report = models(a=(2000, 1400, 1800), b=(200, 150, 96))
    assert report.verdict.outcome == "better" and report.notices[0].segment == {"g": "b"}
    assert said(report, "segment_worse") == [
        "“new” does worse than “old” where g is “b”: there it catches 48.0% of the positives,"
        " against 75.0%."
    ]
    assert "| g: b | 400 | 75.0% → 48.0% **worse** | 10.0% → 10.0% |" in report.to_markdown()
    assert "Changes by segment" in report.to_html()
    assert outcomes(report.check(no_worse="recall:0.03 [by=g]")) == [
        ("fail", "new, g = b against old"),
        ("pass", "new, g = a against old"),
    ]


def test_the_near_end_orders_the_losses_and_the_rest_are_named():
    report = models(
        a=(9000, 7000, 8000), large=(3000, 2400, 2100), tiny=(30, 30, 12), deep=(400, 360, 160)
    )
    first, second = said(report, "segment_worse")
    assert "“deep”" in first and "“tiny”" in second
    assert second.endswith("Other segments that got worse: “large”.")


def test_noise_and_a_loss_that_all_share_say_nothing_of_where():
    assert not said(models(a=(1000, 800, 600), b=(1000, 800, 600)), "segment_worse")
    assert not said(models(a=(1000, 800, 800), b=(6, 6, 1), c=(50, 40, 36)), "segment_worse")


def test_a_what_if_has_the_losses_at_its_own_threshold(cli):
    models(a=(2000, 1400, 1800), b=(200, 150, 96)).save("r.json", threshold=0.9)
    found = [n.metric for n in reportgen.load("r.json").notices if n.code == "segment_worse"]
    assert found == ["roc_auc"]


def test_the_table_goes_with_its_sections(cli):
    models(a=(2000, 1400, 1800), Zeeland=(200, 150, 96)).save("r.html", sections="summary,models")
    assert "segment_worse" not in codes(reportgen.load("r.html"))
    assert "Zeeland" not in reportgen.load("r.html").to_html()


def test_a_baseline_report_s_segments_are_held_against_too(cli):
    by_group(a=GOOD, b=GOOD).save("old.json", release="v1")
    by_group(a=GOOD, b=POOR).save("new.json")
    data = pd.concat([contest(score=(n, 100)).assign(g=g) for g, n in (("a", 900), ("b", 300))])
    report = reportgen.evaluate(data=data, by="g", baseline="old.json", no_worse="f1:0.9")
    assert "worse than release “v1” where g is “b”" in said(report, "segment_worse")[0]
    assert "where g is “b”" in cli("compare old.json new.json -o -").out.split("<details")[0]


def test_a_class_that_collapsed_is_named_in_any_order_of_classes():
    before = [[870, 70, 60], [90, 810, 100], [5, 8, 87]]
    after = [[970, 20, 10], [30, 960, 10], [46, 45, 9]]
    old = reportgen.evaluate(data=answered(before), predicted="predicted")
    new = reportgen.evaluate(data=answered(after), predicted="predicted", classes="c,b,a")
    changes = compare(old.document, new.document)
    assert changes.verdict.outcome == "better" and len(changes.classes) == 3
    assert texts(changes, "class_worse") == [
        "“new” does worse than “old” on “c”: it recognises 9.0% of that class, against 87.0%."
    ]


def test_two_models_classes_are_paired():
    rng = np.random.default_rng(0)
    label = rng.integers(3, size=3000)
    old = rng.normal(1.5 * np.eye(3)[label])
    scores = {"old": old, "new": old - [0, 0, 0.15]}
    scores = {name: np.exp(x) / np.exp(x).sum(axis=1, keepdims=True) for name, x in scores.items()}
    report = reportgen.evaluate(label, scores)
    assert "on “2”: it recognises" in said(report, "class_worse")[0]
    assert "Changes by class" in report.to_markdown()


def test_segments_on_one_side_are_listed_with_their_figures(cli):
    small = (2, 1, 1, 2)
    by_group(both=GOOD, closed=FAIR, shut=FAIR, x=small, y=small).save("old.json")
    by_group(both=GOOD, opened=POOR).save("new.json")
    text = cli("compare old.json new.json -o - -o changes.html").out
    assert (
        "By g, only “new” has “opened” (2,000 rows, where it catches 30.0% of the positives), and"
        " only “old” has “closed” and “shut” (4,000 rows)."
    ) in text.replace("\\", "")
    assert "| g: closed (only in old) | 2,000 | 70.0% |" in text and "2 small groups" in text


def test_a_column_on_one_side_is_listed_without_a_notice():
    old, new = (reportgen.evaluate(data=sample(1), by=each) for each in ("region", "source"))
    changes = compare(old.document, new.document)
    assert (len(changes.only_old), len(changes.only_new)) == (3, 2)
    assert not texts(changes, "segments_unmatched")


@pytest.mark.parametrize("lead", ["new", "old"])
def test_two_models_small_segments_are_paired_by_row(cli, lead):
    parts = {"a": (2000, 1400, 1400), "same": (60, 40, 40), "less": (60, 45, 30)}
    models({"lead": lead}, **parts).save("r.json")
    report = reportgen.load("r.json")
    assert [each.segment for each in report.notices if each.code == "segment_worse"] == (
        [{"g": "less"}] * (lead == "new")
    )
    found = dict(map(reversed, outcomes(report.check(no_worse="recall:0.1 [by=g, model=new]"))))
    assert (found["new, g = same against old"], found["new, g = less against old"]) == (
        "pass",
        "fail",
    )
    report.save("moved.json", threshold="old=0.9")
    less = reportgen.load("moved.json").document.segments("new", None)[1]
    assert list(less.against_first) == ["roc_auc"]


def test_small_classes_and_their_segments_are_paired_by_row():
    label, place = np.repeat([0, 1, 2], 60), np.arange(180)
    old = np.where(place % 4, label, (label + 1) % 3)
    new = np.where((label == 2) & (place % 3 == 0), 0, old)
    scores = {"old": 0.1 + 0.7 * np.eye(3)[old], "new": 0.1 + 0.7 * np.eye(3)[new]}
    report = reportgen.evaluate(label, scores, by={"g": np.where(label == 2, "x", "y")})
    assert (
        "on “2”: it recognises 50.0% of that class, against 75.0%" in said(report, "class_worse")[0]
    )
    assert "where g is “x”" in said(report, "segment_worse")[0]


def test_a_loss_that_bought_fewer_false_alarms_is_told_with_them():
    old, new = by_group(a=GOOD, b=(900, 400, 100, 600)), by_group(a=GOOD, b=FAIR)
    (text,) = texts(compare(old.document, new.document), "segment_worse")
    assert "catches fewer than" in text and "worse" not in text
    assert text.endswith(
        "it flags 10.0% of the negatives, against 40.0%, and it ranks better there."
    )
