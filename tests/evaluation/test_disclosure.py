"""No row's own score, weight or amount is stored, or follows from two stored counts."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import cells, many_classes, sample
from made import sourced
from scipy.special import logit

import reportgen


def numbers(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from numbers(each)
    elif isinstance(value, float):
        yield value


def saved(report, tmp_path):
    report.save(tmp_path / "r.json")
    return json.loads((tmp_path / "r.json").read_text("utf-8"))


def found_among(own, stored, within=1e-9):
    """How many of the rows' values are among the stored numbers."""
    stored = np.sort(np.abs(np.array(list(stored), float)))
    own = np.abs(np.ravel(own))
    return int(
        (
            np.searchsorted(stored, own * (1 + within))
            > np.searchsorted(stored, own * (1 - within))
        ).sum()
    )


@pytest.mark.parametrize("rows", [4, 25, 400, 5000])
@pytest.mark.parametrize(
    ("transform", "options"),
    [
        (lambda s: s, {}),
        (lambda s: s, {"threshold": "recall>=0.9", "weight": "w", "by": "region"}),
        (lambda s: s**12, {}),
        (lambda s: np.exp(30 * s), {"lower_is_positive": True}),
        (logit, {"score_is": "logit", "inclusive": True}),
    ],
)
def test_no_rows_score_is_stored(tmp_path, rows, transform, options):
    data = sample(rows, rows).assign(score=lambda r: transform(r.score))
    document = saved(reportgen.evaluate(data=data, **options), tmp_path)
    assert found_among(data.score, numbers(document), 1e-12) == 0


def test_nor_with_many_classes(tmp_path):
    label, scores = many_classes(0, rows=120)
    assert found_among(scores, numbers(saved(reportgen.evaluate(label, scores), tmp_path))) == 0


@pytest.mark.parametrize(("fewest", "is_listed"), [(10, True), (9, False)])
def test_grades_are_listed_only_if_many_rows_share_each(fewest, is_listed):
    rows = pd.DataFrame({"label": [0, 1, 0, 1], "score": [1, 2, 2, 3], "n": [50, 5, 5, fewest]})
    for data, count in ((rows, "n"), (rows.loc[rows.index.repeat(rows.n)], None)):
        sweep = reportgen.evaluate(data=data, count=count).document.lead.sweep
        assert sweep.scores == ([1, 2, 3] if is_listed else None)


def test_a_small_table_keeps_every_cut_and_round_threshold(tmp_path, recwarn):
    rows = sample(0, 300)
    reportgen.evaluate(data=rows).save(tmp_path / "r.json")
    report = reportgen.load(tmp_path / "r.json")
    assert set(report.sweep.tp + report.sweep.fp) == set(range(301))
    for threshold in np.arange(0, 1001, 7) / 1000:
        at = report.at(threshold)
        assert at[["tp", "fp", "fn", "tn"]].to_dict() == cells(rows.label, rows.score > threshold)
    assert set(np.arange(101) / 100) <= set(report.sweep.threshold) and not recwarn


def weighted(seed, rows):
    return sample(seed, rows).assign(w=np.random.default_rng(seed).lognormal(6, 1, rows))


def every_stored_count(result, comparisons):
    """Each class's weight above every cut that any table has."""
    tp, fp = list(result.sweep.tp), list(result.sweep.fp)
    tp += np.cumsum(result.deciles.positives).tolist()
    fp += np.cumsum(result.deciles.negatives).tolist()
    calibration = result.calibration
    for bins in filter(None, (calibration.quantile, calibration.uniform, calibration.upper)):
        positives = np.multiply(bins.weight, bins.observed)[::-1]
        tp += positives.cumsum().tolist()
        fp += (bins.weight[::-1] - positives).cumsum().tolist()
    equal = [each.equal_flagged for each in comparisons if each.model == result.model]
    for each in (each for each in (*result.safe, *equal) if each.counts):
        tp.append(each.counts.tp)
        fp.append(each.counts.fp)
    return tp, fp


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [150, 1500, 6000])
@pytest.mark.parametrize("options", [{}, {"score_is": "logit", "threshold": "recall>=0.7"}])
def test_no_rows_weight_follows_by_subtraction(seed, size, options):
    rows = weighted(seed, size)
    if options:
        rows[["score", "other"]] = logit(rows[["score", "other"]])
    report = reportgen.evaluate(data=rows, score=["other", "score"], weight="w", **options)
    result, sweep = report.document.lead, report.document.lead.sweep
    for counts in (sweep.tp_rows, sweep.fp_rows):
        assert not np.isin(np.abs(np.diff(counts)), [1, 2]).any()

    assert result.threshold in sweep.threshold and len(set(sweep.fp)) > min(size / 12, 200)
    for threshold, *counts in list(zip(sweep.threshold, sweep.tp, sweep.fp, strict=True))[::9]:
        due = cells(rows.label, rows.score > threshold, rows.w)
        assert counts == pytest.approx([due["tp"], due["fp"]])
    tp, fp = every_stored_count(result, report.document.comparisons)
    curve = result.decision_curve
    for risk, benefit in zip(curve.probability, curve.net_benefit, strict=True):
        due = cells(rows.label, rows.score > (logit(risk) if options else risk), rows.w)
        assert benefit == pytest.approx((due["tp"] - due["fp"] * risk / (1 - risk)) / rows.w.sum())
        tp.append(due["tp"])
        fp.append(due["fp"])
    assert len(curve.probability) > 5
    steps = [np.diff(np.unique(each)) for each in (tp, fp)]
    bars = [result.histogram.positives, result.histogram.negatives]
    assert found_among(rows.w, np.concatenate([*steps, *bars])) == 0
    assert np.sum(bars) == pytest.approx(rows.w.sum())


def test_nor_from_an_engines_bins_or_a_classs_own_sweep():
    rows = weighted(0, 3000)
    reduced = reportgen.evaluate(data=pl.from_pandas(rows).lazy(), weight="w").document.lead
    many = reportgen.evaluate(*many_classes(0, rows=3000), weight=rows.w).document.lead
    for sweep in (reduced.sweep, many.confidence, *(each.sweep for each in many.one_vs_rest)):
        assert found_among(rows.w, np.diff([sweep.tp, sweep.fp]).ravel()) == 0


def test_a_large_weighted_table_keeps_its_round_thresholds_and_suggestions():
    rows = weighted(0, 100_000)
    report = reportgen.evaluate(data=rows, weight="w")
    assert set(np.arange(2, 90) / 100) <= set(report.sweep.threshold)
    best = reportgen.evaluate(data=rows, weight="w", threshold="max:f1").document.lead
    assert report.sweep.f1.max() == pytest.approx(best.metrics["f1"].value, rel=1e-12)


@pytest.mark.parametrize("options", [{"downsampled": 0.1}, {"weight": "n"}, {"amount": "w"}])
def test_shared_weights_and_amounts_cost_the_sweep_nothing(options):
    sweep = reportgen.evaluate(data=weighted(0, 300), **options).sweep
    assert len(set(zip(sweep.tp, sweep.fp, strict=True))) == 301


def test_the_page_says_when_a_goal_is_only_the_best_stored(visit):
    page = visit(reportgen.evaluate(data=weighted(0, 300), weight="w"), charts=False)
    page.select_option("#goal", "max:f1")
    assert page.inner_text("#status") == "This is the best of the stored thresholds."
    assert "best of the thresholds that the report stores" in page.inner_text("#thresholds-section")


@pytest.mark.parametrize("seed", range(6))
def test_a_safe_threshold_among_those_stored_still_passes_its_rule(seed):
    options = {"data": weighted(seed, 600), "weight": "w"}
    lead = reportgen.evaluate(**options, threshold="recall>=0.7").document.lead
    for safe in (each for each in lead.safe if each.threshold is not None):
        assert reportgen.evaluate(**options, threshold=safe.threshold).check(str(safe.goal))
        assert safe.counts is None or safe.threshold in lead.sweep.threshold


@pytest.mark.parametrize(
    ("missed", "alarms", "is_own", "withheld"),
    [
        ([9.5], [], True, {"tp", "fn"}),
        ([9.5, 7.25], [1.5, 2.5, 3.5], True, {"tp", "fn"}),
        ([9.5, 0, 0, 0], [], True, {"tp", "fn"}),
        ([9.5, 7.25, 3.5], [1.5], True, {"fp", "tn"}),
        ([9.5, 7.25, 3.5], [], True, set()),
        ([20], [20], False, set()),
    ],
)
def test_no_rows_amount_is_a_cell_or_follows_from_one(tmp_path, missed, alarms, is_own, withheld):
    others = np.random.default_rng(0).lognormal(5, 1, 40) if is_own else np.full(40, 20)
    label = [1] * (20 + len(missed)) + [0] * (20 + len(alarms))
    score = [0.9] * 20 + [0.1] * (len(missed) + 20) + [0.9] * len(alarms)
    amount = [*others[:20], *missed, *others[20:], *alarms]
    report = reportgen.evaluate(label, score, amount=amount)
    found = saved(report, tmp_path)["results"][0]["amounts"]
    assert {cell for cell, value in found["cells"].items() if value is None} == withheld
    assert (set(numbers(found["caught"])) == set()) == ("tp" in withheld)
    page = reportgen.load(tmp_path / "r.json").to_html()
    table = page.partition('aria-label="Amounts"')[2].partition("</table>")[0]
    assert table.count("\N{EN DASH}") == len(withheld)
    assert ('<span data-when="withheld">' in page) == bool(withheld)


@pytest.mark.parametrize(
    ("small", "stored", "left_over"),
    [
        (["x"], {}, 1),
        (["x", None], {}, 2),
        (["x"] * 5 + [None] * 5, {"(other)": 10}, 0),
        (["x"] * 3 + [None] * 10, {None: 10}, 3),
    ],
)
def test_no_segment_is_under_the_least_size(small, stored, left_over):
    report = reportgen.evaluate(data=sample(0, 50 + len(small)), by={"g": ["a"] * 50 + small})
    results = report.document.results[1:]
    assert {each.segment["g"]: each.rows for each in results} == {"a": 50} | stored
    assert report.document.segmentations[0].left_over == left_over
    assert ("in groups too small to show" in report.to_html()) == bool(left_over)


def test_all_the_folds_together_do_not_give_one_folds_amount_back():
    missed = {"Fold1": 1, "Fold2": 4, "Fold3": 4}
    rows = sourced({name: (9, 9, count, 9) for name, count in missed.items()})
    report = reportgen.evaluate(data=rows, split="split", amount=np.arange(len(rows)) + 1.5)
    found = {each.split: each.amounts for each in report.document.results}
    assert [name for name, each in found.items() if each.cells.fn is None] == ["all folds", "Fold1"]
    assert found["all folds"].caught.value is None and found["all folds"].cells.fp


@pytest.mark.parametrize("size", [1, 2])
def test_a_source_of_one_or_two_rows_has_no_mean_score(tmp_path, size):
    split = ["val"] * size + ["test"] * (100 - size)
    label, scores = many_classes(0, rows=100)
    for report in (
        reportgen.evaluate(data=sample(0, 100), score=["score", "other"], split=split),
        reportgen.evaluate(label, scores, split=split),
    ):
        tiny = report.document.result(report.document.lead.model, "val")
        assert tiny.calibration is None and not {"brier", "log_loss", "ece"} & tiny.metrics.keys()
        report.save(tmp_path / "r.html")
        assert reportgen.load(tmp_path / "r.html").document.splits == ["val", "test"]


def test_a_report_with_no_cut_left_for_its_decision_curve_loads(tmp_path):
    options = {"weight": [1.1, 2.3, 0.7, 1.9], "threshold": 0.9995}
    reportgen.evaluate([1, 1, 0, 0], [1, 0.001, 0.999, 0], **options).save(tmp_path / "r.json")
    assert reportgen.load(tmp_path / "r.json").document.lead.decision_curve.probability == []
