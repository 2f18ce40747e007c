"""What a restated report says of itself."""

import pytest
from helpers import sample

import reportgen

TWO = {"data": sample(1, 1500), "score": ["other", "score"]}


def restated(report, threshold):
    report.save("r.json", threshold=threshold)
    return reportgen.load("r.json")


def test_it_names_the_old_thresholds_and_the_gate_that_it_lost(cli):
    report = reportgen.evaluate(**TWO, threshold=["other=0.4", "score=0.6"], require="recall>0.99")
    moved = restated(report, 0.3)
    assert moved.notices[0].text == (
        "This is a what-if. The report was made at threshold 0.6 for “score” and 0.4 for “other”,"
        " where its release gate failed. No gate has judged the figures here."
    )
    assert "what-if" in moved.check("recall>0").warnings[0]
    with pytest.raises(reportgen.InputError, match="can't be the baseline"):
        report.check(no_worse="recall", baseline=moved)


@pytest.mark.filterwarnings("ignore:The what-if leaves out")
def test_it_says_what_is_not_stored_at_its_threshold(cli):
    report = reportgen.evaluate(**TWO, by="region", amount="w")
    old, new = (each.sweep.threshold[333] for each in report.document.results[:2])
    text = restated(report, f"other={old}").notices[0].text
    assert text.endswith("Other models or sources lack some segments at this threshold.")
    text = restated(report, f"score={new}").notices[0].text
    assert "It leaves out 3 of the 3 segments" in text and text.endswith("is not stored.")


def test_it_says_if_a_goal_was_met_only_nearly(cli):
    report = reportgen.evaluate(data=sample(1, 1500), score="score", weight="w")
    assert "among the stored thresholds only" in restated(report, "recall>=0.777").notices[0].text
