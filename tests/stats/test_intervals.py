"""Intervals against their textbook formulas, and against numerical derivatives."""

import numpy as np
import pytest
import statsmodels.api as sm
from helpers import cells, linearised_error, sample
from scipy import special, stats
from simulations import coverage, populations
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

import reportgen


def ends(estimate):
    return estimate.low, estimate.high


@pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
def test_rates_have_wilson_intervals(level):
    rows = sample(0)
    metrics = reportgen.evaluate(data=rows, level=level).document.lead.metrics
    tp, _, fn, tn = cells(rows.label, rows.score > 0.5).values()
    for key, hits, trials in (
        ("recall", tp, tp + fn),
        ("npv", tn, tn + fn),
        ("accuracy", tp + tn, 300),
    ):
        assert ends(metrics[key]) == pytest.approx(
            proportion_confint(hits, trials, 1 - level, "wilson")
        )


@pytest.mark.parametrize("digits", [1, None])
def test_auc_has_delongs_standard_error(digits):
    """DeLong, DeLong and Clarke-Pearson (1988), from every pair of rows."""
    rows = sample(1, digits=digits)
    gaps = np.subtract.outer(*(rows.score[rows.label == each].to_numpy() for each in (1, 0)))
    wins = (gaps > 0) + (gaps == 0) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    found = reportgen.evaluate(data=rows).document.lead.metrics
    assert (found["roc_auc"].se, found["gini"].se) == pytest.approx(np.sqrt(variance) * np.r_[1, 2])


def test_a_perfect_auc_ends_where_hanley_and_mcneils_variance_says():
    label = np.repeat([1, 0], [15, 45])
    found = reportgen.evaluate(label, np.linspace(1, 0, 60)).document.lead.metrics["roc_auc"]
    t = found.low
    variance = t * (1 - t) * (1 + 29 * ((1 - t) / (2 - t) + t / (1 + t))) / (15 * 45)
    assert (found.value, found.high, found.se) == (1, 1, 0)
    assert 1 - t == pytest.approx(stats.norm.ppf(0.975) * variance**0.5)


@pytest.mark.parametrize("cluster", [None, "person"])
def test_weighted_and_clustered_errors_are_the_linearised_ones(cluster):
    rows = sample(2, rows=150, digits=2)
    unit = np.unique(rows[cluster], return_inverse=True)[1] if cluster else None
    design = populations.design_of(150, rows.w.to_numpy(), unit)
    model = populations.binary(rows.label.to_numpy(), rows.score.to_numpy(), design)

    def error(function):
        return linearised_error(
            lambda w: function(rows.label, rows.score, sample_weight=w), rows.w, unit
        )

    for statistic, function in (
        (model.curve.average_precision(), sk.average_precision_score),
        (model.probabilities.statistics["brier"], sk.brier_score_loss),
        (model.probabilities.statistics["brier_skill"], sk.r2_score),
        (model.probabilities.statistics["log_loss"], sk.log_loss),
    ):
        assert statistic.variance**0.5 == pytest.approx(error(function), rel=1e-6)
    # DeLong's variance corrects for each class's size, and the oracle for the whole sample's.
    metrics = reportgen.evaluate(data=rows, weight="w", cluster=cluster).document.lead.metrics
    assert metrics["roc_auc"].se == pytest.approx(error(sk.roc_auc_score), rel=0.02)


@pytest.mark.parametrize("design", populations.DESIGNS)
def test_with_many_rows_intervals_are_walds(design):
    """The allowances for small samples must fade, and leave the linearised error."""
    cell = populations.Cell(40_000, 0.8, design)
    label, (noise,), sampling = populations.draw(cell, cell.generator(0))
    model = populations.binary(label, cell.score(noise + cell.gap * label), sampling)
    ranking = {key: model.ranking_statistic(key) for key in ("roc_auc", "ks", "average_precision")}
    found = coverage.binary_figures(cell, model)
    for key, statistic in (ranking | model.probabilities.statistics).items():
        _, low, high = found[key]
        most = {"ks": 1.05, "average_precision": 1.05, "ece": 1.5}.get(key, 1.02)  # with a bias
        assert 0.98 < (high - low) / (3.92 * statistic.variance**0.5) < most, key


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cluster": "person"}])
def test_constant_scores_still_have_intervals(options):
    rows = sample(3, rows=60).assign(score=0.3)
    metrics = reportgen.evaluate(data=rows, **options).document.lead.metrics
    assert 0.3 < metrics["roc_auc"].low < 0.48 and 0.52 < metrics["roc_auc"].high < 0.7
    assert metrics["ks"].low == 0 and 0.1 < metrics["ks"].high < 0.4


def test_a_perfect_model_could_still_make_mistakes():
    label = np.repeat([1, 0], [10, 30])
    report = reportgen.evaluate(label, label * 1.0, score_is="probability")
    error_rate = proportion_confint(0, 40, method="wilson")[1]
    assert ends(report.document.lead.metrics["brier"]) == pytest.approx((0, error_rate))
    assert ends(report.document.lead.metrics["ece"]) == pytest.approx((0, error_rate))


def test_a_top_bin_allows_for_negatives_that_were_sampled_away():
    """One negative in 100 was kept, so 30 positives with none among them prove little."""
    label, score = np.repeat([1, 1, 0], [30, 30, 600]), np.repeat([0.95, 0.05, 0.05], [30, 30, 600])
    bins = reportgen.evaluate(label, score, downsampled=0.01).document.lead.calibration.uniform
    assert bins.observed[-1] == 1 and 0.03 < bins.low[-1] < 30 / (30 + 300)


@pytest.mark.parametrize("span", [12, 55])
@pytest.mark.parametrize("kind", ["by row", "by class", "one row", "clustered", "many classes"])
@pytest.mark.slow
def test_weights_far_apart_give_sound_figures(kind, span):
    rng = np.random.default_rng(span)
    for _ in range(15):
        label = np.repeat([1, 0], [15, 45])
        scores = special.expit(rng.normal(label, size=(2, 60)))
        exponents = rng.uniform(-span, span, 60)
        if kind == "by class":
            exponents = rng.choice([-span, span]) * (2.0 * label - 1)
        elif kind == "one row":
            exponents = rng.choice([-span, span]) * (np.arange(60) == rng.integers(60))
        elif kind == "many classes":
            label, scores = np.arange(60) % 4, rng.dirichlet(np.ones(4), (2, 60))
        cluster = np.arange(60) % 20 if kind == "clustered" else None
        models = {"old": scores[0], "new": scores[1]}
        document = reportgen.evaluate(
            label, models, weight=10.0**exponents, cluster=cluster
        ).document
        for metrics in (document.lead.metrics, document.comparisons[0].metrics):
            for key, each in metrics.items():
                known = [end for end in (each.low, each.value, each.high) if end is not None]
                assert np.isfinite(known).all() and known == sorted(known), (key, each)


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"cluster": "person"}, {"count": "n"}])
@pytest.mark.parametrize("positives", [1, 2, 20])
@pytest.mark.parametrize("threshold", [-1, 0.5, 2])
def test_intervals_stay_sensible_at_the_edges(options, positives, threshold):
    rows = sample(3, rows=60).assign(
        label=lambda r: (r.score.rank(ascending=False) <= positives) * 1
    )
    metrics = reportgen.evaluate(data=rows, threshold=threshold, **options).document.lead.metrics
    for key, estimate in metrics.items():
        if estimate.value is not None:
            assert estimate.low <= estimate.value <= estimate.high, key
            assert estimate.low < estimate.high, key
    assert metrics["roc_auc"].value == 1 > metrics["roc_auc"].low
    assert metrics["recall"].low >= 0 and metrics["recall"].high <= 1


@pytest.mark.parametrize("design", populations.DESIGNS)
@pytest.mark.slow
def test_intervals_cover_about_as_often_as_they_claim(design):
    """A short run of the simulation whose long one is in docs/methods.md."""
    found = coverage.simulate(populations.Cell(40, 0.95, design), runs=200)
    most = stats.binom.ppf(0.999, 200, coverage.MOST_MISSES) / 200
    assert {k: each for k, each in found.items() if max(each["low"], each["high"]) > most} == {}
    assert np.mean([(each["low"], each["high"]) for each in found.values()]) < 0.03


@pytest.mark.parametrize(("size", "weight"), [(500, None), (500, "w"), (40_000, None)])
def test_calibration_matches_a_logistic_fit(size, weight):
    rows = sample(4, rows=size).assign(score=lambda r: r.score**1.7)
    metrics = reportgen.evaluate(data=rows, weight=weight).document.lead.metrics
    odds = special.logit(rows.score)
    options = {"family": sm.families.Binomial(), "var_weights": rows[weight] if weight else None}
    fits = {
        "calibration_slope": sm.GLM(rows.label, sm.add_constant(odds), **options),
        "calibration_intercept": sm.GLM(rows.label, np.ones(size), offset=odds, **options),
    }
    for key, model in fits.items():
        fit = model.fit(tol=1e-12)
        assert metrics[key].value == pytest.approx(fit.params.iloc[-1], abs=1e-6)
        if weight is None and key == "calibration_slope":
            assert ends(metrics[key]) == pytest.approx(tuple(fit.conf_int().iloc[-1]), abs=1e-4)


@pytest.mark.parametrize("digits", [2, None])
def test_calibration_bins_match_scikit_learn(digits):
    rows = sample(5, rows=997, digits=digits)
    lead = reportgen.evaluate(data=rows).document.lead
    for strategy in ("quantile", "uniform"):
        observed, predicted = calibration_curve(
            rows.label, rows.score, n_bins=10, strategy=strategy
        )
        bins = getattr(lead.calibration, strategy)
        assert (bins.observed, bins.predicted) == (
            pytest.approx(observed),
            pytest.approx(predicted),
        )
    gaps = np.average(np.abs(observed - predicted), weights=bins.weight)
    assert lead.metrics["ece"].value == pytest.approx(gaps)
    assert lead.metrics["brier_skill"].value == pytest.approx(sk.r2_score(rows.label, rows.score))


def test_scores_of_0_and_1_are_clipped_and_counted():
    rows = sample(6, digits=1)
    lead = reportgen.evaluate(data=rows).document.lead
    assert lead.calibration.clipped == rows.score.isin([0, 1]).sum() > 0
    assert lead.rows == len(rows)
    assert lead.metrics["log_loss"].value == pytest.approx(sk.log_loss(rows.label, rows.score))
    assert lead.metrics["calibration_slope"].value is not None


def test_percent_and_logit_scores_give_the_probabilitys_figures():
    rows = sample(7)
    expected = reportgen.evaluate(data=rows).metrics.value
    for kind, scores, threshold in (
        ("percent", rows.score * 100, 50),
        ("logit", special.logit(rows.score), 0),
    ):
        report = reportgen.evaluate(rows.label, scores, score_is=kind)
        assert report.document.lead.threshold == threshold
        assert report.metrics.value.to_dict() == pytest.approx(expected.to_dict())
    assert reportgen.evaluate(data=rows, score_is="rank").document.lead.calibration is None


def test_value_figures_follow_their_definitions():
    rows = sample(8, rows=1000, digits=2)
    payoff = {"tp": 90, "fp": -10, "fn": -25, "tn": 1}
    lead = reportgen.evaluate(
        data=rows, weight="w", amount="person", payoff=payoff, prevalence=0.01
    ).document.lead
    table = cells(rows.label, rows.score > 0.5, rows.w)
    assert lead.metrics["payoff"].value == pytest.approx(sum(table[c] * payoff[c] for c in table))
    money = cells(rows.label, rows.score > 0.5, rows.w * rows.person)
    assert lead.amounts.cells.fn == pytest.approx(money["fn"])
    assert lead.amounts.caught.value == pytest.approx(money["tp"] / (money["tp"] + money["fn"]))

    # Reweighting the classes to the new base rate must give the restated figures.
    rate = np.average(rows.label, weights=rows.w)
    rare = rows.w * np.where(rows.label, 0.01 / rate, 0.99 / (1 - rate))
    reweighted = reportgen.evaluate(data=rows, weight=rare).metrics.value
    assert {k: e.value for k, e in lead.restated.items()} == pytest.approx(
        reweighted[list(lead.restated)].to_dict()
    )

    curve = lead.decision_curve
    at = cells(rows.label, rows.score > 0.2, rows.w)
    benefit = (at["tp"] - at["fp"] * 0.2 / 0.8) / rows.w.sum()
    assert curve.net_benefit[curve.probability.index(0.2)] == pytest.approx(benefit)


def test_deciles_keep_ties_together():
    rows = sample(9, rows=1000, digits=1)
    deciles = reportgen.evaluate(data=rows).document.lead.deciles
    assert len(deciles.threshold) < 10
    sizes = np.add(deciles.positives, deciles.negatives).cumsum()
    assert [(rows.score > bound).sum() for bound in deciles.threshold] == sizes.tolist()
    distinct = reportgen.evaluate(data=sample(9, rows=1000)).document.lead.deciles
    assert np.add(distinct.positives, distinct.negatives).tolist() == [100] * 10
