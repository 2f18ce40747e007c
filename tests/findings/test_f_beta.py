"""F-beta for any beta: as a goal, as a rule, and on a report that was built without it."""

import numpy as np
import pytest
from helpers import SAVED, labelled, reloaded, sample
from sklearn import metrics

import reportgen
from reportgen.metrics.catalogue import find_metric


@pytest.mark.parametrize("beta", [0.1, 0.5, 2, 3.5])
def test_its_best_threshold_agrees_with_scikit_learn(beta):
    frame, key = sample(0, digits=2), f"f{beta}"
    lead = reloaded(
        reportgen.evaluate(data=frame, score="score", weight="w", threshold=f"max:{key}")
    ).lead
    precision, recall, _ = metrics.precision_recall_curve(
        frame.label, frame.score, sample_weight=frame.w
    )
    best = np.max((1 + beta**2) * precision * recall / (beta**2 * precision + recall).clip(1e-9))
    flagged = frame.score > lead.threshold
    own = metrics.fbeta_score(frame.label, flagged, beta=beta, sample_weight=frame.w)
    assert lead.metrics[key].value == pytest.approx(best) == own
    assert lead.metrics[key].expected < best


def test_its_spellings():
    typed = ("F2", "f2.0", "f_2", "F2-score", "fbeta2", "f.5", "F0,5", "f1.0")
    assert [find_metric(each).key for each in typed] == [*["f2"] * 5, "f0.5", "f0.5", "f1"]
    for wrong in ("f0", "f1000", "fbeta"):
        with pytest.raises(ValueError, match="as in f2"):
            find_metric(wrong)


def test_a_report_has_it_only_when_asked():
    assert "f2" not in reportgen.evaluate(data=sample(0), score="score").document.lead.metrics


@pytest.mark.parametrize("options", [{}, {"weight": "w", "cluster": "person"}, {"count": "n"}])
def test_a_rule_finds_the_same_whether_or_not_the_build_knew_of_it(options):
    how = {"data": sample(1, rows=900), "score": "score", "by": "region"} | options
    rules = ["f2>=0.3", "f0.5.low>=0.3", "f2.high<=0.6 [by=region]"]
    saved = reportgen.evaluate(**how)
    assert saved.check(rules).checks == reportgen.evaluate(**how, require=rules).gate.checks
    assert "f2" not in saved.document.lead.metrics


def test_a_tuned_threshold_is_allowed_for_then_too():
    how = {"data": sample(2), "score": "score", "threshold": "max:f1"}
    built = reportgen.evaluate(**how, require="f2>=0").document.lead.metrics["f2"]
    fixed = reportgen.evaluate(
        **how | {"threshold": reportgen.evaluate(**how).document.lead.threshold}
    )
    rule = f"f2.low>={built.low + 0.005}"
    assert fixed.check(rule) and not reportgen.evaluate(**how).check(rule)


def test_no_worse_is_paired_within_a_report_and_between_two():
    frame = sample(3, rows=4000)
    frame["other"] = frame.score.mask((frame.index % 12 == 0) & (frame.label == 1), 0.01)
    old, new, both = (
        reportgen.evaluate(data=frame, score=s) for s in ("score", "other", ["score", "other"])
    )
    assert both.check(no_worse="f2:0.01").outcome == "fail"
    assert new.check(no_worse="f2:0.01", baseline=old).outcome == "fail"
    assert old.check(no_worse="f2:0.01", baseline=new).passed
    tuned = reportgen.evaluate(data=frame, score="other", threshold="max:f2")
    assert "f2" in reportgen.compare(old, tuned).metrics.index


def test_on_labels_and_on_format_1():
    frame = labelled(0)
    report = reportgen.evaluate("y_{}", ["p_{}", "new=q_{}"], data=frame)
    own = metrics.fbeta_score(frame.y_b, frame.q_b > 0.5, beta=2)
    assert report.check(f"f2>={own - 1e-9} [label=b]") and not report.check(
        f"f2>={own + 1e-9} [label=b]"
    )
    assert reportgen.load(SAVED / "format-1/binary.json").check("f2>0")


def test_a_what_if_can_take_it_as_its_goal(tmp_path):
    frame = sample(4)
    reportgen.evaluate(data=frame, score="score").save(tmp_path / "r.json", threshold="max:f2")
    built = reportgen.evaluate(data=frame, score="score", threshold="max:f2")
    moved = reportgen.load(tmp_path / "r.json").document.lead
    assert moved.metrics["f2"].value == built.document.lead.metrics["f2"].value
