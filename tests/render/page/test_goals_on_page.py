"""The page's goals: that they are Python's, and that they stay in force."""

import re

import numpy as np
import pytest
from browsing import PAYOFF, aim, assert_shows, enter, pick, texts, threshold
from helpers import cells, many_classes, sample

import reportgen
from reportgen.text import formats


def test_goals_on_the_page_are_pythons(visit):
    rows = sample(0, rows=8000)
    report = reportgen.evaluate(data=rows, payoff=PAYOFF)
    page = visit(report, charts=False)
    bests = ("f1", "informedness", "accuracy", "payoff")
    goals = [(f"max:{key}", None, f"max:{key}", PAYOFF) for key in bests]
    goals += [
        ("limit:recall", 87, "recall>=0.87", None),
        ("limit:precision", 70, "precision>=0.7", None),
        ("limit:flagged_rate", 3, "flagged_rate<=0.03", None),
        ("cost:", 7, "max:payoff", {"fp": -1, "fn": -7}),
        ("cost:", 0.37, "max:payoff", {"fp": -1, "fn": -0.37}),
    ]
    for option, value, goal, payoff in goals:
        aim(page, option, value)
        best = reportgen.evaluate(data=rows, threshold=goal, payoff=payoff).document.lead.threshold
        assert_shows(page, report.at(best))
        # A ratio of costs leaves the gains alone.
        assert texts(page, "metric")["payoff"] == formats.count(report.at(best).payoff)
    assert page.inner_text("#goal :checked") == "A miss costs"
    assert page.inner_text("#goal-unit") == "false alarms"
    assert {c: float(page.input_value(f"[data-gain={c}]")) for c in PAYOFF} == PAYOFF
    aim(page, "limit:recall", 101)
    assert "No threshold meets that" in page.inner_text("#status")


@pytest.mark.parametrize(
    "options",
    [{}, {"weight": "n"}, {"cluster": "person", "lower_is_positive": True}, {"count": "n"}],
    ids=str,
)
def test_limits_that_hold_on_the_page_are_pythons(visit, options):
    rows = sample(3, rows=3000)
    rows["score"] = 1 - rows.score if "lower_is_positive" in options else rows.score
    page = visit(reportgen.evaluate(data=rows, **options), charts=False)
    limits = {"recall.low": 87, "precision.low": 61, "flagged_rate.high": 7, "fpr.high": 3}
    offered = page.eval_on_selector_all("#goal optgroup *", "all => all.map(each => each.value)")
    assert len(offered) == 2 * len(limits)
    for name, percent in limits.items():
        for typed in (name.partition(".")[0], name):
            aim(page, f"limit:{typed}", percent)
            goal = f"{typed}{'>=' if name.endswith('low') else '<='}{percent}%"
            report = reportgen.evaluate(data=rows, threshold=goal, **options)
            assert_shows(page, report.at(report.document.lead.threshold))
            if typed != name:
                said = re.search(r"Safe on new data: ([\d.]+), with \d", page.inner_text("#status"))
                safe = report.document.lead.safe[0].threshold
                assert report.at(float(said[1])).flagged_rate == report.at(safe).flagged_rate


def test_the_page_says_how_many_cases_a_safe_limit_would_take(visit):
    page = visit(reportgen.evaluate(np.arange(60) >= 40, np.arange(60) / 60), charts=False)
    page.select_option("#goal", "limit:recall")
    enter(page, "#goal-value", 95)
    before = threshold(page)
    page.select_option("#goal", "limit:recall.low")
    assert page.input_value("#goal-value") == "95" and threshold(page) == before
    assert "takes 73 positives, not 20" in page.inner_text("#status")


def most_flagged(scores, share):
    """Whether each row is among the highest scores that make up at most this share."""
    return scores > np.sort(scores)[::-1][int(share * len(scores))]


def test_a_goal_stays_in_force_over_models_and_sources(visit):
    rows = sample(4, rows=4000).assign(other=lambda each: each.other**3)
    page = visit(
        reportgen.evaluate(data=rows, score=["score", "other"], split="source"), charts=False
    )
    aim(page, "limit:flagged_rate", 10)
    for source in ("validation", "holdout"):
        own = rows[rows.source == source]
        caught = {m: own.label[most_flagged(own[m].values, 0.1)].sum() for m in ("score", "other")}
        for model in caught:
            pick(page, model=model, source=source)
            assert page.input_value("#goal") == "limit:flagged_rate"
            assert texts(page, "count")["tp"] == formats.count(caught[model])
            assert (own[model] > threshold(page)).mean() <= 0.1
        recalls = page.locator(".leaderboard [data-value=recall]").all_text_contents()
        assert recalls == [formats.percent(each / own.label.sum()) for each in caught.values()]
    enter(page, "#threshold", 0.3)
    assert page.input_value("#goal") == ""


def test_a_model_that_cannot_meet_the_goal_is_named(visit):
    rows = sample(4, rows=1000)
    models = {"blunt": (rows.score > 0.2) * 0.8, "sharp": rows.score}
    page = visit(reportgen.evaluate(rows.label, models), charts=False)
    aim(page, "limit:precision", 75)
    assert "Not met by “blunt”." in page.inner_text("#status")
    aim(page, "limit:precision", 35)
    assert "Not met" not in page.inner_text("#status")


def test_a_goal_is_exact_for_each_class_of_many(visit):
    label, scores = many_classes(0, rows=4000, classes=40, strength=3)
    page = visit(reportgen.evaluate(label, scores), charts=False)
    aim(page, "limit:recall", 90)
    for chosen in (3, 17, 39):
        pick(page, **{"class": str(chosen)})
        hits = (label == chosen)[np.argsort(-scores[:, chosen])].cumsum()
        best = (hits / np.arange(1, 4001))[hits >= 0.9 * hits[-1]].max()
        assert texts(page, "metric")["precision"] == formats.percent(best)
        due = cells(label == chosen, scores[:, chosen] > threshold(page))
        assert texts(page, "count") == {cell: formats.count(size) for cell, size in due.items()}
