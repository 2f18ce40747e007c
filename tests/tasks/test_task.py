"""A task's lists fit its results, and a report finds its results however its lists change."""

import dataclasses
import json

import pytest
from helpers import many_classes
from made import GOOD, compared, decided
from msgspec.structs import replace

import reportgen
from reportgen.tasks.task import DECISIONS, MULTICLASS, SCORES, task_of

REPORTS = {
    SCORES: lambda: reportgen.evaluate(data=decided(*GOOD)),
    DECISIONS: lambda: reportgen.evaluate([0, 1, 1, 0], predicted=[0, 1, 0, 0]),
    MULTICLASS: lambda: reportgen.evaluate(*many_classes(0)),
}


@pytest.mark.parametrize("task", REPORTS, ids=lambda task: task.main)
def test_a_result_has_the_metrics_that_its_task_lists(task, tmp_path):
    report = REPORTS[task]()
    lead = report.document.lead
    assert task_of(report.document) is task and type(lead) is task.result_type
    others = ("key_metrics", "per_class", "by_class_changes", "refused_options", "leaderboard")
    for name, keys in dataclasses.asdict(task).items():
        if isinstance(keys, tuple) and name not in others:
            assert set(keys) <= lead.metrics.keys(), name

    # Any result can be asked for any part, but saves only its own.
    report.save(tmp_path / "r.json")
    saved = json.loads((tmp_path / "r.json").read_text("utf-8"))["results"][0]
    absent = "counts" if task is MULTICLASS else "confusion"
    assert getattr(lead, absent) is None and absent not in saved
    assert saved["task"] == ("multiclass" if task is MULTICLASS else "binary")


def test_look_ups_follow_a_list_that_is_replaced_or_grows():
    document = compared(100, a=(60, 10), b=(80, 10)).document
    assert document.comparison("b", None) and document.segments("a", None) == []
    assert replace(document, comparisons=[]).comparison("b", None) is None
    document.results.append(segment := replace(document.result("a", None), segment={"g": "x"}))
    assert document.segments("a", None, "g") == [segment]
    document.results = [replace(each, rows=7) for each in document.results]
    assert document.result("b", None).rows == 7
