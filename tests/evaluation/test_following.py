"""What is stored so that intervals, segments, amounts and comparisons follow the threshold."""

import json

import duckdb
import msgspec
import numpy as np
import pytest
from helpers import cells, many_classes, sample
from scipy.special import logit

import reportgen
from reportgen.findings.comparison import unpaired
from reportgen.metrics.catalogue import AT_THRESHOLD, METRICS, PREVALENCE
from reportgen.render.sections.threshold_rows import candidates
from reportgen.render.sections.trimming import trimmed
from reportgen.render.view import View
from reportgen.saved.loading import from_bytes
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.stored import stored_table
from reportgen.stats.curves.sweep import locate
from reportgen.storage import to_json
from reportgen.text import formats

HUNDREDTHS = (np.arange(101) / 100).tolist()
DESIGNS = [
    {},
    {"count": "n"},
    {"weight": "stratum"},
    {"cluster": "person"},
    {"downsampled": 0.1, "count": "n"},
    {"weight": "stratum", "cluster": "person", "count": "n"},
]


def rows_of(size, **how):
    rng = np.random.default_rng(size)
    more = {"stratum": rng.choice([1.1, 2.7, 8.3], size), "own": rng.lognormal(5, 1, size)}
    return sample(0, size, **how).assign(**more)


def saved(*data, **options):
    return from_bytes(to_json(reportgen.evaluate(*data, **options).document), "saved")


def exact_place(sweep, threshold, document):
    at, exact = locate(sweep, threshold, FlagRule.of(document))
    assert exact, threshold
    return at


def assert_same_intervals(table, metrics):
    for metric in (*AT_THRESHOLD, PREVALENCE):
        due = metrics[metric.key]
        if due.low is not None:
            low, high = table.ends(metric.formula)
            ends = min(low, due.value), max(high, due.value)
            slack = 1e-3 * (due.high - due.low) / 2
            assert ends == pytest.approx((due.low, due.high), abs=slack), metric.key


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_a_sweep_alone_gives_the_intervals_of_a_build_at_its_threshold(design):
    options = {"data": rows_of(2400), "by": "region", **design}
    report = saved(**options)
    for threshold in (0.03, 0.3, 0.88):
        built = reportgen.evaluate(**options, threshold=threshold).document
        for result, due in zip(report.results, built.results, strict=True):
            at = exact_place(result.sweep, threshold, report)
            assert_same_intervals(stored_table(result.sweep, at, report), due.metrics)
    sweep = report.lead.sweep
    pairs = 10 if "cluster" in design else 4 if report.sampling.weighted else 0
    assert len(sweep.products or ()) == pairs
    assert bool(sweep.tp_cases) == bool(pairs and "count" in design)


def test_rounded_products_do_not_make_one_cluster_look_sure():
    report = saved(data=rows_of(2400), by="region", weight="stratum", cluster="region", min_group=1)
    for result in report.results:
        table = stored_table(result.sweep, result.sweep.threshold.index(0.5), report)
        for key in ("recall", "precision", "fpr"):
            due = result.metrics[key]
            assert table.ends(METRICS[key].formula) == pytest.approx((due.low, due.high), abs=1e-4)


def test_the_sweep_of_one_class_or_of_an_engine_gives_intervals_too():
    rows = rows_of(900)
    many = saved(*many_classes(0, rows=900), weight=rows.stratum, cluster=rows.person)
    counted = saved(data=duckdb.from_df(rows), weight="stratum")
    for report, result in ((many, many.lead.one_vs_rest[1]), (counted, counted.lead)):
        at = result.sweep.threshold.index(0.5)
        assert_same_intervals(stored_table(result.sweep, at, report), result.metrics)


def test_whole_counts_are_written_as_integers_and_stay_so():
    content = to_json(reportgen.evaluate(data=rows_of(300)).document)
    assert {type(each) for each in json.loads(content)["results"][0]["sweep"]["tp"]} == {int}
    assert to_json(from_bytes(content, "saved")) == content


@pytest.mark.parametrize("digits", [None, 1, 3])
@pytest.mark.parametrize("rule", [{}, {"inclusive": True}, {"lower_is_positive": True}], ids=str)
def test_segments_and_sources_are_exact_at_hundredths_and_suggested_thresholds(digits, rule):
    rows = rows_of(9000, digits=digits)
    options = {"score": ["other", "score"], "split": "source", "by": "region", "threshold": 0.437}
    report = saved(data=rows, payoff="tp=9,fp=-1", **options, **rule)
    view = View(report, report.lead)
    suggested = [row.threshold for row in candidates(view)] + [report.lead.ks_threshold]
    suggested += [each.threshold for each in report.lead.safe if each.threshold is not None]
    for result in report.results:
        own = rows[rows.source == result.split]
        own = own[own.region == result.segment["region"]] if result.segment else own
        follows_lead = result.model == report.lead_model or not result.segment
        for threshold in HUNDREDTHS[::3] + suggested * follows_lead:
            at = exact_place(result.sweep, threshold, report)
            due = cells(own.label, FlagRule.of(report).flags(own[result.model].values, threshold))
            assert (result.sweep.tp[at], result.sweep.fp[at]) == (due["tp"], due["fp"])


def test_other_scales_share_the_primary_sources_grid():
    rows = rows_of(9000).assign(score=lambda r: logit(r.score) * np.where(r.source > "i", 90, 30))
    report = saved(data=rows, split="source", by="region", primary="holdout")
    for result in report.results:
        for threshold in range(-100, 60, 5):
            exact_place(result.sweep, threshold, report)


@pytest.mark.parametrize("digits", [None, 1])
def test_a_small_segments_steps_hold_five_rows_or_none(digits):
    report = saved(data=rows_of(400, digits=digits), by="region")
    for sweep in (each.sweep for each in report.results[1:]):
        steps = np.abs(np.diff(np.add(sweep.tp, sweep.fp)))
        assert steps[steps > 0].min() >= 5 and np.count_nonzero(steps) > 5


def test_a_segments_steps_give_no_rows_weight():
    report = saved(data=rows_of(3000), by="region", weight="own")
    for sweep in (each.sweep for each in report.results[1:]):
        assert not np.isin(np.abs(np.diff([sweep.tp_rows, sweep.fp_rows])), [1, 2]).any()
        assert len(sweep.threshold) > 20 and set(sweep.threshold) <= set(
            report.lead.sweep.threshold
        )


@pytest.mark.parametrize("design", DESIGNS[::2], ids=str)
def test_amounts_follow_and_no_step_is_one_or_two_rows(design):
    rows = rows_of(3000).assign(own=lambda r: r.own * (r.person % 4 > 0))
    sweep = saved(data=rows, amount="own", **design).lead.amounts.sweep
    assert len(sweep.threshold) > 40 and sweep.tp[-1] == sweep.fp[-1] == 0
    held = [cells(rows.label, rows.score > each, rows.own > 0) for each in sweep.threshold]
    assert not np.isin(np.diff([[c["fn"], c["tn"]] for c in held], axis=0), [1, 2]).any()
    for at in (0, 7, 30):
        built = saved(data=rows, amount="own", threshold=sweep.threshold[at], **design).lead
        caught = built.metrics["amount_caught"]
        due = built.amounts.cells.tp, built.amounts.cells.fp, caught.low, caught.high
        assert (sweep.tp[at], sweep.fp[at], sweep.low[at], sweep.high[at]) == pytest.approx(due)


def test_a_class_whose_amounts_are_withheld_has_no_column():
    rows = rows_of(300, strength=9)
    rows.loc[0, "score"] = 0.001
    lead = saved(data=rows, amount="own").lead
    assert lead.amounts.sweep.tp is None and set(lead.amounts.sweep.low) == {None}
    assert lead.amounts.sweep.fp and lead.metrics["amount_caught"].value is None


def test_all_the_folds_store_no_amount_that_one_fold_withholds():
    rows = rows_of(3000).assign(fold=lambda r: "Fold" + (r.index % 3).astype(str))
    total, *folds = (r.amounts.sweep for r in saved(data=rows, amount="own", split="fold").results)
    holders = [sum(each in fold.threshold for fold in folds) for each in total.threshold[1:-1]]
    assert set(holders) <= {0, 3} and holders.count(3) > 5


@pytest.mark.parametrize(
    ("scale", "kind"), [(np.array, "probability"), (logit, "logit"), (lambda p: p * 100, "percent")]
)
def test_net_benefit_reads_the_threshold_as_a_probability(scale, kind):
    rows = rows_of(1000)
    options = {"score_is": kind, "threshold": float(scale(0.2)), "amount": "own"}
    report = reportgen.evaluate(data=rows.assign(score=scale(rows.score)), **options)
    found = from_bytes(to_json(report.document), "saved").lead.metrics["net_benefit"]
    due = cells(rows.label, rows.score > 0.2)
    assert found.low < found.value == pytest.approx((due["tp"] - due["fp"] / 4) / 1000)
    assert formats.show(found.value, "per100") == f"{found.value * 100:.2f}"
    assert report.check(["net_benefit.low>=0.1", "amount_caught>=0.5"])
    assert not report.check("net_benefit>=0.5") and not report.check("amount_caught>=0.99")


def test_net_benefit_needs_a_probability():
    rows = rows_of(300)
    assert "net_benefit" not in saved(data=rows, score_is="rank").lead.metrics
    assert saved(data=rows, threshold=1).lead.metrics["net_benefit"].value is None
    tuned = saved(data=rows, threshold="max:f1", amount="own").lead.metrics
    assert tuned["net_benefit"].expected and tuned["amount_caught"].expected


def test_net_benefits_at_two_thresholds_are_not_compared(tmp_path):
    old, new = (reportgen.evaluate(data=rows_of(300), threshold=each) for each in (0.5, 0.1))
    old.save(tmp_path / "old.json")
    assert "net_benefit" not in unpaired(old.document.lead, new.document.lead, 0.95).metrics
    assert old.check(no_worse="net_benefit:0.2", baseline=tmp_path / "old.json")
    with pytest.raises(reportgen.SettingsError, match="thresholds differ"):
        new.check(no_worse="net_benefit", baseline=tmp_path / "old.json")


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("weight", [None, "stratum", "own"])
@pytest.mark.parametrize("threshold", [0.3, ["other=0.4", "score=0.3"]])
def test_overlap_counts_what_both_models_flag(lower, weight, threshold):
    rows = rows_of(1500, digits=3)
    options = {"weight": weight, "threshold": threshold, "lower_is_positive": lower}
    report = saved(data=rows, score=["other", "score"], **options)
    found, flags = report.comparisons[0].overlap, FlagRule.of(report).flags
    assert found.baseline_threshold == (
        found.threshold if threshold == 0.3 else [0.4] * len(found.tp)
    )
    assert 0.3 in found.threshold and len(found.tp) > 30
    for new, old, *both in zip(*msgspec.structs.astuple(found), strict=True):
        flagged = flags(rows.score.values, new) & flags(rows.other.values, old)
        due = cells(rows.label, flagged, weight and rows[weight])
        due = np.array([due["tp"], due["fp"]])
        if weight == "own":
            mean = rows.groupby("label").own.mean()[[1, 0]].to_numpy()
            due = np.floor(due / mean + 1e-9) * mean
        assert both == pytest.approx(due)


def test_each_goes_with_its_section():
    options = {"data": rows_of(600), "score": ["other", "score"], "amount": "own", "by": "region"}

    def left(sections):
        copy = trimmed(reportgen.evaluate(**options, sections=sections).document, paper=False)
        copy = from_bytes(to_json(copy), "saved")
        parts = {
            "overlap": any(each.overlap for each in copy.comparisons),
            "amounts": copy.lead.amounts and copy.lead.amounts.sweep,
            "caught": "amount_caught" in copy.lead.metrics,
            "segments": any(each.segment and each.sweep for each in copy.results),
        }
        return {name for name, part in parts.items() if part}

    assert left("explorer") == left("segments") == set()
    assert left("summary,explorer") == {"caught"}
    assert left("explorer,segments") == {"segments"}
    assert left("models") == {"overlap"} and left("value") == {"amounts", "caught"}


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda r: r["results"][0]["sweep"]["products"].pop("tp_fn"), "what its intervals need"),
        (lambda r: r["results"][0]["sweep"].pop("units"), "what its intervals need"),
        (lambda r: r["results"][0]["sweep"]["products"]["tp_tp"].pop(), "differ in length"),
        (lambda r: r["results"][-1]["sweep"]["threshold"].reverse(), "out of order"),
        (lambda r: r["results"][0]["sweep"]["tp"].__setitem__(0, 10**400), "damaged"),
        (lambda r: r["results"][0]["amounts"]["sweep"]["low"].__setitem__(0, 7), "impossible"),
        (lambda r: r["comparisons"][0]["overlap"]["tp"].__setitem__(0, 9999), "overlap"),
        (lambda r: r["results"][0].update(threshold=0.4), "net_benefit does not follow"),
    ],
)
def test_damage_to_them_is_refused(damage, words):
    options = {"score": ["other", "score"], "amount": "own", "by": "region", "cluster": "person"}
    document = json.loads(to_json(reportgen.evaluate(data=rows_of(200), **options).document))
    damage(document)
    with pytest.raises(reportgen.InputError, match=words):
        from_bytes(json.dumps(document).encode(), "saved")
