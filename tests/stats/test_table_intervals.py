"""Intervals at the threshold, against exact methods, numerical derivatives and simulation."""

import numpy as np
import pytest
from helpers import cells, linearised_error, sample
from scipy import stats
from simulations import hard_tables
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import reportgen
from reportgen.metrics.catalogue import AT_THRESHOLD
from reportgen.stats.counts import Counts
from reportgen.stats.intervals.tables import DIRECTIONS


def metrics_of(tp, fp, fn, tn, **options):
    label, score = np.repeat([[1, 0, 1, 0], [0.8, 0.8, 0.2, 0.2]], [tp, fp, fn, tn], axis=1)
    if callable(options.get("weight")):
        options["weight"] = options["weight"](label)
    return reportgen.evaluate(label.astype(int), score, **options).document.lead.metrics


@pytest.mark.parametrize("cluster", [None, "person"])
def test_on_many_rows_every_interval_is_the_linearised_one(cluster):
    rows = sample(2, rows=60_000).assign(person=lambda r: r.score.rank().astype(int) % 3000)
    rows["w"] *= 1 + 2 * rows.score
    metrics = reportgen.evaluate(data=rows, weight="w", cluster=cluster).document.lead.metrics
    codes = 2 * (rows.score <= 0.5) + (rows.label == 0)
    table = np.array(list(cells(rows.label, rows.score > 0.5, rows.w).values()))
    for metric in AT_THRESHOLD:
        up, down = (Counts(*(table[:, None] + h * np.eye(4))).value(metric.key) for h in (1, -1))
        pull = rows.w * ((up - down) / 2)[codes]
        error = np.linalg.norm(pull.groupby(rows[cluster]).sum() if cluster else pull)
        found = metrics[metric.key]
        assert (found.high - found.low) / 2 == pytest.approx(1.96 * error, rel=0.015), metric.key


def test_on_few_clusters_an_interval_is_a_little_wider_than_the_linearised_one():
    rows = sample(2, rows=150, digits=2)
    found = reportgen.evaluate(data=rows, weight="w", cluster="person").document.lead.metrics
    caught = (rows.score > 0.5)[rows.label == 1]
    error = linearised_error(
        lambda w: np.average(caught, weights=w[rows.label == 1]), rows.w, rows.person
    )
    assert 1 < (found["recall"].high - found["recall"].low) / (2 * 1.96 * error) < 1.15


@pytest.mark.parametrize("fp", [0, 1, 3, 30])
def test_precision_under_class_weights_is_near_the_exact_interval_on_the_rows(fp):
    by_option = metrics_of(100, fp, 100, 5000, downsampled=0.01)
    assert by_option == metrics_of(100, fp, 100, 5000, weight=lambda label: 100 - 99 * label)
    exact = np.array(proportion_confint(100, 100 + fp, method="beta"))
    exact /= exact + 100 * (1 - exact)
    found = by_option["precision"]
    assert (found.low, found.high) == pytest.approx(exact, rel=0.08)


def test_informedness_is_near_the_score_interval_of_a_difference():
    found = metrics_of(17, 9, 3, 71)["informedness"]
    score = confint_proportions_2indep(17, 20, 9, 80, method="score")
    assert (found.low, found.high) == pytest.approx(score, abs=0.02)


def test_no_direction_is_far_from_those_tried():
    any_way = stats.uniform_direction(3).rvs(5000, random_state=0)
    assert (any_way @ DIRECTIONS).max(axis=1).min() > 0.995


@pytest.mark.parametrize("name", list(hard_tables.SAMPLES)[1::3])
def test_each_end_holds_in_hard_samples(name):
    found = hard_tables.simulate(name, runs=400)
    assert {key: misses for key, misses in found.items() if max(misses) > 0.05} == {}


@pytest.mark.parametrize("seed", range(8))
def test_any_small_table_has_intervals_within_each_metrics_range(seed):
    rng = np.random.default_rng(seed)
    for _ in range(12):
        table = rng.choice([0, 1, 2, 9], 4) + np.array([0, 0, 1, 1])[rng.permutation(4)]
        rows = table.sum()
        options = {"weight": 10 ** rng.uniform(-seed, seed, rows)} if seed else {}
        if seed % 2:
            options["cluster"] = rng.integers(0, rng.integers(1, 5), rows)
        found = metrics_of(*table, **options)
        for metric in AT_THRESHOLD:
            if (each := found[metric.key]).value is not None:
                floor, ceiling = metric.bounds
                assert floor - 1e-9 <= each.low < each.high <= ceiling + 1e-9, (metric.key, table)


def test_the_amount_caught_has_the_interval_of_recall_weighted_by_it():
    rows = sample(3).assign(money=lambda r: r.w * r.n)
    caught = reportgen.evaluate(data=rows, amount="n", weight="w").document.lead.amounts.caught
    recall = reportgen.evaluate(data=rows, weight="money").document.lead.metrics["recall"]
    assert (caught.low, caught.high) == pytest.approx((recall.low, recall.high))


@pytest.mark.parametrize("weight", [None, lambda label: 3 - 2 * label])
@pytest.mark.parametrize("empty", ["fp", "fn"])
def test_an_empty_cell_gives_nearly_the_interval_of_one_case(empty, weight):
    table = {"tp": 154, "fp": 40, "fn": 29, "tn": 1614}
    none, one = (metrics_of(**table | {empty: cases}, weight=weight) for cases in (0, 1))
    for key in ("f1", "mcc", "balanced_accuracy", "kappa", "informedness", "markedness"):
        assert (none[key].low, none[key].high) == pytest.approx(
            (one[key].low, one[key].high), abs=0.04
        ), key
