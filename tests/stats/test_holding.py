"""Goals on an interval's end, and the safe threshold beside a plain limit."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import sample
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.inputs.predictions import Scores
from reportgen.metrics.goals import TRADE_OFFS, Goal
from reportgen.render.text.threshold_sentences import safe_threshold
from reportgen.render.view import View
from reportgen.settings.values import parse_goal
from reportgen.stats.curves import holding
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.design import Design, renumbered
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, Scoring

DESIGNS = [
    {},
    {"count": "n"},
    {"weight": "w"},
    {"downsampled": "0=0.05"},
    {"cluster": "person"},
    {"weight": "w", "count": "n", "cluster": "person"},
]


def analysis(rows, weighted=False, clustered=False):
    weight = rows.w.to_numpy() ** 2 if weighted else None
    cluster = renumbered(rows.person.to_numpy()) if clustered else None
    square = weight**2 if weighted else None
    design = Design(len(rows), 0.95, weight, square, None, cluster, weighted)
    model = Scores("model", "rank", rows.score.to_numpy())
    return Binary(Tally(rows.label.to_numpy() == 1, [model], design), model, Scoring(FlagRule()))


def sentence(report):
    return safe_threshold(View(report.document, report.document.lead))


@pytest.mark.parametrize("options", DESIGNS)
@pytest.mark.parametrize("key", TRADE_OFFS)
@pytest.mark.slow
def test_a_goal_that_holds_passes_the_rule_of_the_same_text(key, options):
    rng, met = np.random.default_rng([len(key), *map(len, options)]), 0
    for seed in range(4):
        rows = sample(seed, rows=[40, 400][seed % 2], digits=[None, 1, 2][rng.integers(3)])
        lower, inclusive = map(bool, rng.integers(2, size=2))
        rows["score"] = (1 - rows.score if lower else rows.score).astype(rng.choice(["f4", "f8"]))
        given = {"data": rows, "lower_is_positive": lower, "inclusive": inclusive, **options}
        # An end that some threshold has exactly is the hardest limit to agree on.
        goal = Goal.limiting(key).holding()
        there = reportgen.evaluate(**given, threshold=float(rows.score.median()))
        limit = getattr(there.document.lead.metrics[key], goal.end)
        text = str(Goal.limiting(key, limit).holding())
        try:
            report = reportgen.evaluate(**given, threshold=text)
        except reportgen.SettingsError as error:
            assert "No threshold meets" in str(error)
            continue
        met += 1
        assert report.check(text).passed, text
        assert report.document.models[0].goal == text
    assert met >= 3


@pytest.mark.parametrize(("weighted", "clustered"), [(False, False), (True, False), (True, True)])
def test_it_is_the_best_threshold_that_passes_the_rule(weighted, clustered):
    rows = sample(4, rows=250, digits=2)
    binary = analysis(rows, weighted, clustered)
    every = [binary.result(cut, None).metrics for cut in [-1, *np.unique(rows.score)]]
    for key, partner in TRADE_OFFS.items():
        for limit in np.arange(1, 20) / 20:
            goal = Goal.limiting(key, limit).holding()
            passing = [m[partner].value for m in every if goal.met_by(getattr(m[key], goal.end))]
            best = max((value for value in passing if value is not None), default=None)
            corner = binary.best_corner(goal)
            found = None if corner is None else binary.curve.counts(corner).value(partner)
            assert found == pytest.approx(best), str(goal)


@pytest.mark.parametrize(("weighted", "clustered"), [(False, False), (True, False), (False, True)])
def test_the_search_of_a_long_curve_finds_what_trying_every_corner_does(
    weighted, clustered, monkeypatch
):
    rows = sample(5, rows=20_000)
    every = analysis(rows, weighted, clustered).limits.whole_percents()
    monkeypatch.setattr(holding, "FEW", 200)
    searched = analysis(rows, weighted, clustered).limits.whole_percents()
    # With weights or clusters, a corner that others beat in both rates is now and then the safer.
    assert len(np.setxor1d(every, searched)) <= (len(every) / 50 if weighted or clustered else 0)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("goal", ["recall.low>=0.9", "precision.low>=0.6", "fpr.high<=0.05"])
def test_an_engine_meets_it_too(goal, weight):
    rows = sample(6, rows=30_000)[["label", "score", "w"]]
    options = {"label": "label", "score": "score", "threshold": goal, "weight": weight}
    binned = reportgen.evaluate(data=duckdb.from_df(rows), **options)
    assert binned.check(goal).passed
    exact = reportgen.evaluate(data=rows, **options).metrics
    for column in ("value", "expected"):
        assert binned.metrics[column]["f1"] == pytest.approx(exact[column]["f1"], abs=0.003)


def test_it_is_spelt_as_a_rule_is():
    assert str(parse_goal("Sensitivity.LOW >= 90%")) == "recall.low>=0.9"
    assert parse_goal("recall.value>=0.9") == parse_goal("recall>=0.9")
    for wrong, meant in (
        ("recall.high>=0.9", "recall.low>=0.9"),
        ("fpr.low<=5%", "fpr.high<=0.05"),
    ):
        with pytest.raises(reportgen.SettingsError, match=f"Did you mean '{meant}'"):
            reportgen.evaluate([0, 1], [0.2, 0.8], threshold=wrong)


def separated(positives, negatives):
    label = np.arange(positives + negatives) >= negatives
    return pd.DataFrame({"label": label * 1, "score": np.linspace(0.01, 0.99, len(label))})


@pytest.mark.parametrize(
    ("goal", "needed", "rows"),
    [
        ("recall.low>=0.9", "35 positives", lambda n: separated(n, 100)),
        ("fnr.high<=0.05", "73 positives", lambda n: separated(n, 100)),
        ("fpr.high<=0.01", "381 negatives", lambda n: separated(100, n)),
        ("precision.low>=0.9", "35 positives", lambda n: separated(n, 100)),
        ("npv.low>=0.95", "73 negatives", lambda n: separated(100, n)),
        ("flagged_rate.high<=0.1", "35 cases", lambda n: separated(5, n - 5)),
    ],
)
def test_too_small_a_sample_is_told_how_many_cases_it_takes(goal, needed, rows):
    enough = int(needed.split()[0])
    for size in (20, enough - 1):
        with pytest.raises(reportgen.SettingsError, match=f"at least {needed}, and it has {size}"):
            reportgen.evaluate(data=rows(size), threshold=goal)
    assert reportgen.evaluate(data=rows(enough), threshold=goal).check(goal).passed


@pytest.mark.parametrize(
    ("rows", "goal", "reason"),
    [
        (separated(50, 50), "recall.low>=1", "no sample is large enough"),
        (separated(50, 50).assign(score=0.3), "precision.low>=0.8", "nearest that precision gets"),
        (separated(0, 50), "recall.low>=0.5", "undefined at every threshold"),
    ],
)
def test_more_cases_are_not_promised_where_they_cannot_help(rows, goal, reason):
    with pytest.raises(reportgen.SettingsError, match=reason):
        reportgen.evaluate(data=rows, threshold=goal)


def test_a_plain_limit_comes_with_the_safe_threshold_and_its_cost():
    rows = sample(7, rows=5000)
    report = reportgen.evaluate(data=rows, threshold="recall>=0.925", unit="patients")
    held = reportgen.evaluate(data=rows, threshold="recall.low>=0.925")
    plain, safe = report.document.lead, held.document.lead
    assert (plain.safe[0].threshold, plain.safe[0].counts) == (safe.threshold, safe.counts)
    assert proportion_confint(safe.counts.tp, rows.label.sum(), method="wilson")[0] >= 0.925
    assert safe.threshold in plain.sweep.threshold
    assert sentence(report).endswith(
        f"To keep recall at least 92.5% on new patients, use {safe.threshold}, which costs"
        f" {safe.counts.fp - plain.counts.fp:.0f} more false alarms."
    )
    assert f'data-of="at:{safe.threshold}"' in report.to_html()
    assert sentence(held) == sentence(reportgen.evaluate(data=rows, threshold="max:f1")) == ""
    assert "more misses." in sentence(reportgen.evaluate(data=rows, threshold="fpr<=0.1"))
    options = {"split": "source", "tune_on": "validation", "threshold": "recall>=0.9"}
    assert sentence(reportgen.evaluate(data=rows, **options)).endswith("the “validation” data.")


def test_a_plain_limit_on_few_cases_says_how_many_would_make_it_safe():
    report = reportgen.evaluate(
        data=separated(20, 80), threshold="recall>=0.9", positive_name="ill"
    )
    needed = "that would take at least 35 cases that were ill, and there are 20."
    assert sentence(report).endswith(needed) and needed in report.to_html()
