"""Goals are met exactly, over every distinct score."""

import numpy as np
import pytest
from helpers import cells, codes, counts_of, sample

import reportgen
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.goals import OPTIMISABLE, TRADE_OFFS, Goal
from reportgen.stats.counts import Counts
from reportgen.stats.curves.sweep import sweep_counts
from reportgen.stats.decimals import shortest_between

PAYOFF = {"tp": 9, "fp": -1, "fn": -2, "tn": 0}
GAINS = {f"gain_{cell}": gain for cell, gain in PAYOFF.items()}


def every_cut(rows, weight=None):
    """The counts of flagging none, and down to each distinct score."""
    weighed = rows.assign(all=1.0 if weight is None else rows[weight])
    weighed["hit"] = weighed["all"] * weighed.label
    sums = weighed.groupby("score")[["hit", "all"]].sum()[::-1].cumsum()
    tp, flagged = (np.append([0], sums[column]) for column in ("hit", "all"))
    return Counts.flagging(tp, flagged - tp, tp[-1], (flagged - tp)[-1])


@pytest.mark.parametrize("seed", range(12))
def test_each_metric_is_maximised_exactly(seed):
    size = [12, 200, 9000][seed % 3]
    rows = sample(
        seed, rows=size, digits=[None, 2][seed % 2], strength=[1.2, 0.1, -1][seed % 4 % 3]
    )
    rows["score"] = rows.score if seed % 4 < 2 else 1 - rows.score
    every = every_cut(rows)
    for metric in map(METRICS.get, OPTIMISABLE):
        merit = every.value(metric.formula, GAINS) * metric.direction
        if not np.isnan(merit).all():
            lead = reportgen.evaluate(
                data=rows, threshold=str(Goal(metric.key)), payoff=PAYOFF
            ).document.lead
            found = lead.metrics[metric.key].value * metric.direction
            assert found == pytest.approx(np.nanmax(merit), rel=1e-9, abs=1e-12), metric.key
            for flagged in (rows.score > lead.threshold, rows.score >= lead.threshold):
                assert cells(rows.label, flagged) == counts_of(lead)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(
    "goal", ["recall>=0.9", "precision>=0.6", "flagged_rate<=0.02", "specificity>=0.95", "npv>=0.9"]
)
def test_a_limit_is_met_with_the_best_of_its_partner(goal, weight):
    rows = sample(5, rows=4000)
    key, limit = goal.replace("<", ">").split(">=")
    every = every_cut(rows, weight)
    held = every.value(key)
    allowed = held >= float(limit) if ">" in goal else held <= float(limit)
    report = reportgen.evaluate(data=rows, threshold=goal, weight=weight)
    best = np.nanmax(every.value(TRADE_OFFS[key])[allowed])
    assert report.metrics.value[TRADE_OFFS[key]] == pytest.approx(best)
    assert report.check(goal).passed


def test_the_stored_sweep_holds_the_answer_to_every_goal_on_the_page():
    rows = sample(6, rows=60_000, rate=0.1)
    every, stored = every_cut(rows), sweep_counts(reportgen.evaluate(data=rows).document.lead.sweep)
    assert len(stored.tp) < len(every.tp) / 20
    for cost in np.geomspace(0.003, 300, 60):
        worth = [(-counts.fp * cost - counts.fn).max() for counts in (every, stored)]
        assert worth[0] == pytest.approx(worth[1], rel=1e-12)
    for key, sign in (("recall", 1), ("precision", 1), ("flagged_rate", -1)):
        for percent in range(1, 101):
            best = [
                np.nanmax(
                    c.value(TRADE_OFFS[key])[sign * c.value(key) >= sign * percent / 100],
                    initial=-1,
                )
                for c in (every, stored)
            ]
            assert best[0] == best[1], (key, percent)


def test_a_goal_that_cannot_be_met_says_how_near_it_gets():
    with pytest.raises(reportgen.SettingsError, match=r"nearest that precision gets is 50\.0%"):
        reportgen.evaluate([0, 1, 0], [0.9, 0.8, 0.1], threshold="precision>=0.8")


def test_a_goal_is_tuned_on_one_source_and_applied_to_all():
    rows = sample(7, rows=2000)
    tuned = reportgen.evaluate(data=rows, split="source", tune_on="Validation", threshold="max:f1")
    alone = reportgen.evaluate(data=rows[rows.source == "validation"], threshold="max:f1")
    assert {r.threshold for r in tuned.document.results} == {alone.document.lead.threshold}
    assert tuned.document.primary == "holdout"
    assert "chosen_on_this_data" not in codes(tuned)
    assert "chosen on the “validation” data for the best F1" in tuned.to_markdown()


def test_each_model_can_have_its_own_threshold():
    report = reportgen.evaluate(
        score=["score", "other"], data=sample(0), threshold=["recall>=0.5", "other=0.25"]
    )
    first, second = report.document.results
    assert first.metrics["recall"].value >= 0.5 and second.threshold == 0.25


@pytest.mark.parametrize(
    ("below", "above", "shortest"),
    [(0.99991, 0.99996, 0.99993), (0.2, 0.9, 0.6), (98, 99, 98.5), (-3, 40, 0), (512, 790, 700)],
)
def test_a_chosen_threshold_is_the_shortest_decimal_between(below, above, shortest):
    found = shortest_between(np.array([below]), np.array([above]), np.array([np.nan]))[0]
    assert below < found < above
    assert len(repr(float(found))) == len(repr(float(shortest)))


@pytest.mark.parametrize("inclusive", [False, True])
def test_adjacent_floats_are_still_told_apart(inclusive):
    scores = [0.3, np.nextafter(0.3, 1)]
    report = reportgen.evaluate([0, 1], scores, threshold="max:f1", inclusive=inclusive)
    assert counts_of(report.document.lead) == {"tp": 1, "fp": 0, "fn": 0, "tn": 1}


def test_float32_scores_are_compared_in_float32():
    scores = np.array([0.1, 0.7], "float32")
    lead = reportgen.evaluate([0, 1], scores, threshold=0.1).document.lead
    assert (lead.counts.fp, lead.rows_on_threshold) == (0, 1)
