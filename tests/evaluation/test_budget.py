"""The more results a report has, the less each stores. What is stored stays exact."""

import base64
import gzip

import numpy as np
import pytest
from helpers import many_classes, sample

import reportgen
from reportgen import limits
from reportgen.evaluation import run
from reportgen.metrics.goals import OPTIMISABLE, TRADE_OFFS, Goal
from reportgen.render.writers import html
from reportgen.saved.loading import from_bytes
from reportgen.stats.counts import Counts
from reportgen.stats.curves import budget
from reportgen.stats.curves.optima import best_table
from reportgen.stats.curves.sweep import sweep_counts
from reportgen.storage import to_json

BEST = [Goal(key) for key in OPTIMISABLE if key != "payoff"]
OPTIONS = {"score": ["other", "score"], "split": "source", "by": "region", "amount": "n"}


def only(monkeypatch, *levels):
    monkeypatch.setattr(budget, "LEVELS", levels)


def missed_goals(result, label, scores, at):
    """The goals that some threshold meets better than any stored one."""
    hits = label[np.argsort(-scores)]
    tp, fp = (np.append([0], np.cumsum(each)) for each in (hits, ~hits))
    every, stored = Counts.flagging(tp, fp, tp[-1], fp[-1]), sweep_counts(result.sweep)

    def merit(goal, counts):
        best = best_table(goal, counts, {})
        return None if best is None else round(float(counts[best].value(goal.best)), 10)

    goals = BEST + [Goal.limiting(key, limit) for key in TRADE_OFFS for limit in at]
    return [str(goal) for goal in goals if merit(goal, stored) != merit(goal, every)]


def test_every_goal_is_exact_for_one_class_of_many():
    label, scores = many_classes(0, rows=6000, classes=120, strength=3)
    classes = reportgen.evaluate(label, scores).document.lead.one_vs_rest
    assert {each.sweep.answers for each in classes} == {"all"}
    for at in range(0, 120, 17):
        assert missed_goals(classes[at], label == at, scores[:, at], (0.0037, 0.333, 0.9)) == []


def test_a_large_class_meets_whole_percents_or_says_that_it_is_only_near(monkeypatch):
    label, scores = many_classes(0, rows=9000, classes=3)
    result = reportgen.evaluate(label, scores).document.lead.one_vs_rest[1]
    assert result.sweep.answers == "usual"
    assert missed_goals(result, label == 1, scores[:, 1], (0.07, 0.61, 0.93)) == []
    only(monkeypatch)
    assert reportgen.evaluate(label, scores).document.lead.one_vs_rest[1].sweep.answers == "near"


def test_the_primary_source_is_judged_alone_and_keeps_every_metric():
    assert budget.detail_for([4, 20], {"f1"}) == (budget.FULL, budget.FULL)
    assert budget.detail_for([20, 200], {"f1"}) == (budget.FULL, budget.SPARSE)
    primary, others = budget.detail_for([900, 9000], {"f1"})
    assert primary.keeps("mcc") and others.keeps("f1") and not others.keeps("mcc")


@pytest.mark.parametrize("levels", [[(budget.REDUCED, 9)], [(budget.SPARSE, 9)], []])
def test_less_detail_changes_no_figure(monkeypatch, levels):
    rows = sample(0, 3000)
    full = reportgen.evaluate(data=rows, **OPTIONS).document
    only(monkeypatch, *levels)
    lean = from_bytes(to_json(reportgen.evaluate(data=rows, **OPTIONS).document), "lean")
    assert len(to_json(lean)) < len(to_json(full)) * 0.6
    assert (lean.verdict, lean.shifts) == (full.verdict, full.shifts)
    pairs = zip(lean.results + lean.comparisons, full.results + full.comparisons, strict=True)
    for less, more in pairs:
        assert all(each == more.metrics[key] for key, each in less.metrics.items())
        lacking = more.metrics.keys() - less.metrics.keys()
        if less.split == lean.primary:
            assert not lacking
        elif levels:
            assert lacking == ({"ece"} if getattr(less, "segment", None) else set())
        else:
            assert len(lacking) > 1
    for result in (each for each in lean.results if not each.segment):
        assert set(np.arange(101) / 100) <= set(result.sweep.threshold)


def test_a_metric_that_a_rule_names_is_kept_and_a_later_rule_is_refused(monkeypatch):
    only(monkeypatch)
    rules = ["mcc>=0.1 [source=*, by=region]", "brier<=0.5 [source=*]"]
    report = reportgen.evaluate(data=sample(0, 1500), require=rules, **OPTIONS)
    assert len(report.document.gate.checks) == 8 and report.document.gate.passed
    with pytest.raises(reportgen.SettingsError, match="no kappa here"):
        report.check("kappa>=0.1 [source=*, by=region]")


def test_too_many_results_are_refused_before_any_is_evaluated(monkeypatch):
    monkeypatch.setattr(limits, "RESULTS", 15)
    monkeypatch.setattr(run, "Binary", None)
    monkeypatch.setattr(run, "Multiclass", None)
    with pytest.raises(reportgen.SettingsError, match="16 results, and the limit is 15"):
        reportgen.evaluate(data=sample(0), **OPTIONS)
    with pytest.raises(reportgen.SettingsError, match="21 results"):
        reportgen.evaluate(*many_classes(0, classes=20))


def test_a_large_report_is_packed_into_its_page_and_loads(monkeypatch):
    report = reportgen.evaluate(data=sample(0), title="</script>")
    assert '<script type="application/json" id="report-data">' in report.to_html()
    monkeypatch.setattr(html, "LARGEST_PLAIN_JSON", 1000)
    page = report.to_html()
    assert '<script type="application/gzip" id="report-data">' in page
    assert to_json(from_bytes(page.encode(), "page")) == to_json(report.document)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (base64.b64encode(gzip.compress(b" " * 5000)), "unpacks to over"),
        (base64.b64encode(gzip.compress(b"{}" * 99)[:-12]), "damaged"),
        (base64.b64encode(gzip.compress(b"{}")[:10] + b"\xff" * 20), "damaged"),
        (base64.b64encode(b"no gzip"), "damaged"),
        (b"abcde", "damaged"),
    ],
    ids=["large", "cut off", "garbled", "not gzip", "not base64"],
)
def test_a_packed_report_that_is_damaged_or_too_large_is_refused(monkeypatch, content, words):
    monkeypatch.setattr(limits, "REPORT_BYTES", 4000)
    page = b'<script type="application/gzip" id="report-data">%s</script>' % content
    with pytest.raises(reportgen.InputError, match=words):
        from_bytes(page, "page")
