"""Models, sources and segments against each other."""

import numpy as np
import pandas as pd
import pytest
from helpers import cells, codes, counts_of, linearised_error, sample
from msgspec.structs import astuple
from scipy import stats
from simulations import false_alarms
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

import reportgen

TWO = ["score", "other"]


def test_auc_difference_has_delongs_paired_test():
    rows = sample(0, digits=2)
    wins = []
    for name in TWO:
        gaps = np.subtract.outer(*(rows[name][rows.label == each].to_numpy() for each in (1, 0)))
        wins.append((gaps > 0) + (gaps == 0) / 2)
    change = wins[1] - wins[0]
    error = sum(change.mean(axis).var(ddof=1) / change.shape[1 - axis] for axis in (0, 1)) ** 0.5
    metrics = reportgen.evaluate(score=TWO, data=rows).document.comparisons[0].metrics
    found, (low, high) = metrics["roc_auc"], stats.norm.interval(0.95, change.mean(), error)
    assert (found.se, metrics["gini"].se) == pytest.approx((error, 2 * error))
    assert found.p == pytest.approx(2 * stats.norm.sf(abs(change.mean()) / error))
    assert low - error / 4 < found.low <= low and high <= found.high < high + error / 4


@pytest.mark.slow
def test_paired_errors_with_weights_and_clusters_are_the_linearised_ones():
    """With this many rows, the allowances for small samples have all but faded."""
    rows = sample(1, rows=12_000).assign(person=lambda r: r.person % 100)
    found = reportgen.evaluate(score=TWO, data=rows, weight="w", cluster="person").comparisons
    label, flags = rows.label.to_numpy(), rows[TWO] > 0.5
    for key, function, scores in (
        ("brier", lambda p, w: np.average((p - label) ** 2, weights=w), rows[TWO]),
        ("f1", lambda f, w: 2 * w @ (f * label) / (w @ (f + label)), flags),
        ("precision", lambda f, w: w @ (f * label) / (w @ f), flags),
    ):

        def change(weight, function=function, scores=scores):
            old, new = (function(scores[name].to_numpy(), weight) for name in TWO)
            return new - old

        assert found.value[key] == pytest.approx(change(rows.w.to_numpy()))
        error = (found.high[key] - found.low[key]) / 2 / stats.t.ppf(0.975, 99)
        assert error == pytest.approx(linearised_error(change, rows.w, rows.person), rel=0.05), key


@pytest.mark.parametrize("size", [60, 900, 50_000])
def test_changed_decisions_and_mcnemars_test(size):
    rows = sample(2, rows=size)
    (found,) = reportgen.evaluate(score=TWO, data=rows).document.comparisons
    positive, (old, new) = rows.label == 1, (rows[name] > 0.5 for name in TWO)
    assert found.changes.newly_caught == (positive & new & ~old).sum()
    assert found.changes.newly_missed == (positive & old & ~new).sum()
    assert found.changes.alarms_added == (~positive & new & ~old).sum()
    assert found.changes.alarms_removed == (~positive & old & ~new).sum()
    assert found.changes.p == pytest.approx(
        mcnemar(pd.crosstab(old == positive, new == positive)).pvalue
    )
    equal = rows.other > found.equal_flagged.threshold
    assert equal.sum() == old.sum()
    assert counts_of(found.equal_flagged) == cells(positive, equal)


@pytest.mark.parametrize("cluster", [None, "person"])
def test_downsampled_negatives_do_not_blur_what_concerns_the_positives(cluster):
    rows = sample(1, rows=2000)
    options = {"score": TWO, "data": rows, "cluster": cluster, "payoff": "tp=1"}
    plain, thinned = (reportgen.evaluate(**options, downsampled=rate) for rate in (1, 0.01))
    ends = ["low", "high"]
    assert thinned.comparisons.loc["recall", ends].tolist() == pytest.approx(
        plain.comparisons.loc["recall", ends].tolist()
    )
    widths = [(r.metrics.high - r.metrics.low)["informedness"].iloc[0] for r in (plain, thinned)]
    assert widths[1] == pytest.approx(widths[0], rel=0.01)


def test_verdicts_follow_direction_and_holms_correction():
    rows = sample(3, rows=3000)
    noise = np.random.default_rng(0).random(len(rows))
    models = {
        "base": (rows.score + noise) / 2,
        "sharp": rows.score,
        "blunt": noise,
        "same": (rows.score + noise) / 2,
    }
    report = reportgen.evaluate(rows.label, models)
    for key in ("roc_auc", "brier"):
        table = report.comparisons.loc[key]
        assert table.verdict.tolist() == ["better", "worse", "unclear"]
        assert table.p_adjusted.tolist() == pytest.approx(multipletests(table.p, method="holm")[1])
    said = "“sharp”, which leads the 3 challengers here, is better than the baseline"
    assert said in report.to_markdown()


@pytest.mark.slow
def test_equal_things_are_seldom_called_different():
    """A short run of the simulation whose long one is in docs/methods.md."""
    shares = false_alarms.simulate(runs=60)
    assert max(shares.values()) <= 0.15, shares
    assert np.mean(list(shares.values())) <= 0.06


def test_a_worse_and_shifted_holdout_is_noticed():
    good, poor = sample(4, rows=3000), sample(5, rows=3000, strength=0.5)
    rows = pd.concat([good.assign(source="validation"), poor.assign(source="holdout")])
    report = reportgen.evaluate(data=rows, split="source")
    assert {"source_worse", "score_drift"} <= set(codes(report))
    edges = [0, *np.quantile(good.score, np.arange(1, 10) / 10), 1]
    old, new = ((np.histogram(each.score, edges)[0] + 0.5) / 3005 for each in (good, poor))
    assert report.document.shifts[0].drift.psi == pytest.approx(
        ((new - old) * np.log(new / old)).sum(), rel=0.01
    )


def segments(report):
    return {next(iter(r.segment.values())): r for r in report.document.results if r.segment}


def test_each_segment_equals_a_report_on_its_rows():
    rows = sample(6, rows=900)
    options = {"weight": "w", "cluster": "person", "threshold": 0.3}
    for name, result in segments(reportgen.evaluate(data=rows, by="region", **options)).items():
        alone = reportgen.evaluate(data=rows[rows.region == name], **options).document.lead
        assert result.counts == alone.counts
        for key, found in result.metrics.items():
            expected = alone.metrics[key]
            assert astuple(found)[:3] == pytest.approx(astuple(expected)[:3], rel=1e-12)


def test_small_groups_are_pooled_and_blanks_stand_alone():
    rows = sample(7, rows=400)
    rows["name"] = [f"Secret{at}" for at in range(400)]
    rows.loc[:99, "name"], rows.loc[100:111, "name"] = "Known", None
    report = reportgen.evaluate(data=rows, by="name")
    assert {name: r.rows for name, r in segments(report).items()} == {
        "Known": 100,
        "(other)": 288,
        None: 12,
    }
    assert "Secret" not in report.to_html()
    many = reportgen.evaluate(
        data=sample(7, rows=6000).assign(shop=lambda r: "s" + (r.index % 300).astype(str)),
        by="shop",
    )
    assert len(segments(many)) == 300
    assert sum(each.rows for each in segments(many).values()) == 6000


def test_a_group_that_is_one_cluster_is_not_named():
    rows = sample(7, rows=200).assign(name=lambda r: "Person " + (r.index // 20).astype(str))
    assert list(segments(reportgen.evaluate(data=rows, by="name", cluster="name"))) == ["(other)"]


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["1.1", "1.10", "2.0", "2"], ["1.1", "1.10", "2"]),
        (["2.3.1", "2.4.0"], ["2.3.1", "2.4.0"]),
        (
            ["1234567890123456788", "1234567890123456789"],
            ["1234567890123456788", "1234567890123456789"],
        ),
        (pd.period_range("2024-01", periods=2, freq="M"), ["2024-01", "2024-02"]),
        (pd.cut([1, 9], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
    ],
)
def test_few_values_keep_their_names(values, names):
    by = pd.Series(values).repeat(80 // len(values)).reset_index(drop=True)
    assert list(segments(reportgen.evaluate(data=sample(7, rows=80), by=by))) == names


def test_spellings_of_a_segment_are_one():
    rows = sample(8, rows=60).assign(
        region=["North", "North", " north", "NORTH.", "Zürich", "Zu\u0308rich"] * 10
    )
    assert sorted(
        r.rows for r in segments(reportgen.evaluate(data=rows, by="region")).values()
    ) == [20, 40]


def test_numbers_are_banded_at_the_edges_that_the_names_give():
    rows = sample(9, rows=2000)
    found = segments(reportgen.evaluate(data=rows, by="w"))
    edges = [float(name.split()[-1]) for name in list(found)[:-1]]
    assert [r.rows for r in found.values()] == np.bincount(
        np.searchsorted(edges, rows.w, "right")
    ).tolist()
    assert all(350 < each.rows < 450 for each in found.values())


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%b %d, %Y", "%Y%m%d", None]
)
def test_dates_become_periods_however_they_are_spelled(spelling):
    days = pd.Series(pd.date_range("2024-01-01", periods=366))
    rows = sample(10, rows=366).assign(day=days.dt.strftime(spelling) if spelling else days)
    found = segments(reportgen.evaluate(data=rows, by="day"))
    assert {name: r.rows for name, r in found.items()} == days.dt.strftime(
        "%Y-%m"
    ).value_counts().to_dict()


def test_an_ambiguous_date_order_is_asked_about():
    rows = sample(11, rows=40).assign(day=["01/02/2024", "03/02/2024"] * 20)
    with pytest.raises(reportgen.InputError, match=r"01/02/2024.*date_order="):
        reportgen.evaluate(data=rows, by="day")
    assert list(segments(reportgen.evaluate(data=rows, by="day", date_order="mdy"))) == [
        "2024-01-02",
        "2024-03-02",
    ]


def test_a_weak_segment_is_named():
    rows = pd.concat(
        [sample(12, rows=2000), sample(13, rows=500, strength=0.2).assign(region="east")]
    )
    report = reportgen.evaluate(data=rows, by="region")
    assert "region is “east”" in next(n.text for n in report.notices if n.code == "weakest_segment")
    gap = next(each for each in report.document.segmentations[0].gaps if each.metric == "recall")
    assert gap.lowest == "east" and gap.difference.low > 0
