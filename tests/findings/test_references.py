"""Groups against a reference group: the figures, the rules on them, and their calibration."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import SAVED, cells, counts_of, sample
from made import answered, decided, grouped, outcomes, said
from statsmodels.stats.proportion import confint_proportions_2indep

import reportgen
from reportgen.document import Estimate
from reportgen.render.sections import reference_rows
from reportgen.render.text import section_sentences as tell
from reportgen.render.view import View
from reportgen.stats.differences import unpaired_ratio

# Recall 80%, 60% and 85%; false positive rate 10%, 20% and 10%; flagged 38%, 36% and 40%.
TABLES = {"big": (320, 60, 80, 540), "low": (120, 60, 80, 240), "high": (170, 30, 30, 270)}


def by_group(tables=TABLES, **options):
    return reportgen.evaluate(data=grouped(**tables), by="g", **options)


def figures(report, metric):
    return report.segments.loc[[metric]].set_index("segment")


def test_gaps_and_ratios_have_the_intervals_of_statsmodels():
    found = figures(by_group(), "recall")
    assert np.isnan(found.gap["big"]) and found.gap_interval["big"] is None
    for name in ("low", "high"):
        counts = TABLES[name][0], 200, 320, 400
        assert found.gap[name] == pytest.approx(counts[0] / 200 - 0.8)
        assert found.ratio[name] == pytest.approx(counts[0] / 200 / 0.8)
        newcombe = confint_proportions_2indep(*counts, method="newcomb")
        assert found.gap_interval[name] == pytest.approx(newcombe)
        score = confint_proportions_2indep(*counts, method="score", compare="ratio")
        assert found.ratio_interval[name] == pytest.approx(score, rel=0.005)
    assert "gap" not in by_group().metrics


def test_a_ratio_of_rare_rates_covers_the_truth():
    rng, missed = np.random.default_rng(0), 0
    wilson = {k: figures(by_group({"a": (k, 1, 200 - k, 9)}), "recall").iloc[0] for k in range(21)}
    for top, bottom in rng.binomial(200, [0.015, 0.03], (4000, 2)):
        found = unpaired_ratio(
            *(Estimate(*wilson[k][["value", "low", "high"]]) for k in (top, bottom))
        )
        missed += found.low is not None and not found.low <= 0.5 <= found.high
    assert missed / 4000 < 0.06
    assert unpaired_ratio(Estimate(0.5, None, None), Estimate(0.25, 0.1, 0.4)).value == 2


@pytest.mark.parametrize(
    ("rule", "found"),
    [
        (
            "recall.gap<=0.1",
            [("fail", "recall is 20.0 pts lower"), ("pass", "recall is 5.0 pts higher")],
        ),
        (
            "recall.gap<=0.04 [by=g]",
            [("fail", "recall is 20.0 pts lower"), ("fail", "recall is 5.0 pts higher")],
        ),
        (
            "equal_opportunity<=20%",
            [("pass", "recall is 0.2 lower"), ("pass", "recall is 5.0 pts higher")],
        ),
        (
            "recall.ratio>=0.8",
            [("fail", "recall is 0.75 times as high"), ("pass", "recall is 1.06 times as high")],
        ),
        (
            "recall.gap.high<=0.25",
            [
                ("fail", "at the high end, recall is 27.8 pts lower"),
                ("pass", "at the high end, recall is 11.0 pts higher"),
            ],
        ),
    ],
)
def test_a_rule_holds_each_group_against_the_reference(rule, found):
    checks = by_group().check(rule).checks
    assert [(check.outcome, check.found) for check in checks] == found
    assert checks[0].subject == "score, g = low against big"


@pytest.mark.parametrize(
    ("rule", "failed"),
    [
        ("Equalised odds<=0.15", {"recall"}),
        ("equalized_odds_difference<=0.06", {"recall", "fpr"}),
        ("equalised_odds<=0.25", set()),
        ("demographic_parity<=0.01", {"flagged_rate"}),
        ("demographic-parity.ratio>=0.8", set()),
        ("statistical_parity_ratio>=0.96", {"flagged_rate"}),
        ("equalised_odds.ratio>=0.6", {"fpr"}),
        ("fpr.ratio>=0.6", set()),
        ("accuracy_ratio>=0.99", {"gini"}),
        ("roc_auc.gap<=0.1", {"roc_auc"}),
    ],
)
def test_the_usual_names_are_rules(rule, failed):
    assert {c.metric for c in by_group().check(rule).checks if c.outcome == "fail"} == failed


@pytest.mark.parametrize(
    ("tables", "rule"),
    [
        ({"only": (50, 5, 5, 50)}, "recall.gap<=0.5"),
        ({"big": (0, 50, 0, 500), "b": (1, 5, 50, 50), "c": (50, 5, 1, 50)}, "recall.gap<=0.5"),
        ({"big": (50, 5, 5, 500), "b": (0, 5, 0, 50)}, "recall.ratio>=0.5"),
    ],
)
def test_a_rule_with_nothing_to_hold_against_does_not_pass(tables, rule):
    assert by_group(tables).check(rule).outcome == "inconclusive"


def test_a_reference_whose_rate_is_0_or_that_a_source_lacks_does_not_pass():
    gate = by_group({"big": (50, 0, 5, 500), "b": (50, 30, 5, 50)}).check("fpr.ratio<=2")
    assert [(c.outcome, c.found) for c in gate.checks] == [
        ("fail", "undefined: it is 0 in the reference group")
    ]
    rows = pd.concat(
        [
            grouped(**TABLES).assign(s="test"),
            grouped(low=TABLES["low"], high=TABLES["high"]).assign(s="x"),
        ]
    )
    report = reportgen.evaluate(data=rows, by="g", split="s")
    assert report.check("recall.gap<=0.9 [source=x]").outcome == "inconclusive"
    low = report.document.segments("score", "x")[1]
    assert reference_rows.texts(report.document, low, "recall")["gap"] == "\N{EN DASH}"


def test_a_gap_that_is_undefined_fails():
    gate = by_group({"big": (0, 0, 50, 500), "b": (5, 5, 5, 50)}).check("precision.gap<=0.5")
    assert [(c.outcome, c.found) for c in gate.checks] == [
        ("fail", "undefined: in big nothing is flagged")
    ]


def test_a_rule_on_a_gap_does_not_decide_which_model_is_better():
    rows = sample(0, 3000)
    options = {"data": rows, "score": ["other", "score"], "by": "region"}
    assert reportgen.evaluate(**options, require="fpr.gap<=0.5").verdict.metric == "roc_auc"


def test_the_reference_can_be_named_and_is_the_same_on_every_source():
    assert figures(by_group(reference="G=LOW"), "recall").gap["big"] == pytest.approx(0.2)
    swapped = grouped(big=TABLES["low"], low=TABLES["big"]).assign(s="x")
    rows = pd.concat([grouped(**TABLES).assign(s="test"), swapped])
    found = reportgen.evaluate(data=rows, by="g", split="s").document.segmentations
    assert [each.reference for each in found] == [{"g": "big"}] * 2


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(1)
    columns = {
        "sex": rng.choice(["m", "f", None], 4000, p=[0.6, 0.3, 0.1]),
        "age": rng.integers(0, 50, 4000),
    }
    return sample(0, 4000).assign(**columns)


@pytest.mark.parametrize("engine", [lambda rows: rows, lambda rows: pl.from_pandas(rows).lazy()])
def test_crossed_groups_have_the_counts_of_their_rows(people, engine, tmp_path):
    made = reportgen.evaluate(data=engine(people), score="score", by=["sex", "Age + sex"])
    made.save(tmp_path / "r.json")
    report = reportgen.load(tmp_path / "r.json").document
    assert report.segment_columns == ["sex", "age+sex"]
    crossed = report.segments("score", None, "age+sex")
    assert [each.segment["sex"] for each in crossed] == ["f", "m", None] * 5
    assert crossed[0].segment == {"age": "under 10", "sex": "f"}
    for result, sex in ((crossed[0], people.sex == "f"), (crossed[2], people.sex.isna())):
        part = people[(people.age < 10) & sex]
        assert counts_of(result) == cells(part.label, part.score > 0.5)
    assert len(report.segments("score", None, "sex")) == 3


def test_a_column_with_that_very_name_wins_and_small_crossings_are_pooled(people):
    named = reportgen.evaluate(
        data=people.assign(**{"age+sex": "one"}), score="score", by="age+sex"
    )
    assert [each.segment for each in named.document.segments("score", None)] == [{"age+sex": "one"}]
    report = reportgen.evaluate(data=people, score="score", by="age+sex", min_group=150)
    pool = report.document.segments("score", None)[-1]
    assert (pool.segment, pool.pooled) == ({"age": "(other)", "sex": "(other)"}, 5)
    gate = report.check("recall>0 [by=age+sex]")
    assert ("pass", "score, age+sex = small groups together") in outcomes(gate)


@pytest.mark.parametrize(
    ("given", "reference"),
    [
        (["sex=f", "age=under 10"], {"age": "under 10", "sex": "f"}),
        ("age+sex=40 and over+f", {"age": "40 and over", "sex": "f"}),
    ],
)
def test_a_crossed_reference(people, given, reference):
    report = reportgen.evaluate(data=people, score="score", by="age+sex", reference=given)
    assert report.document.segmentations[0].reference == reference


def test_crossed_bands_follow_the_baseline_and_a_loss_is_named(people, tmp_path):
    reportgen.evaluate(data=people, score="score", by="age+sex").save(old := tmp_path / "old.json")
    hurt = (people.age < 10) & (people.sex == "m")
    older = people.assign(age=people.age.where(people.age < 40, 90), score=people.score * ~hurt)
    options = {"by": "age+sex", "baseline": old, "no_worse": "recall:0.1 [by=age+sex]"}
    gate = reportgen.evaluate(data=older, score="score", **options).gate
    failed = [check.segment for check in gate.checks if check.outcome == "fail"]
    assert failed == [{"age": "under 10", "sex": "m"}] and gate.unjudged == []


def test_a_weak_crossed_group_is_named_by_both_its_values():
    usual = grouped(a=(450, 50, 50, 450), b=(450, 50, 50, 450)).assign(sex="m")
    rows = pd.concat([usual, grouped(a=(450, 50, 50, 450), b=(100, 50, 400, 450)).assign(sex="f")])
    report = reportgen.evaluate(data=rows, by="g+sex")
    assert "misses more where g is “b” and sex is “f”" in said(report, "weakest_segment")[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "age+sexx"}, 'no column "sexx".*Did you mean "sex"'),
        ({"by": "age+sex+region"}, "only two columns can be crossed"),
        ({"by": "sex", "reference": "region=north"}, "no segment column"),
        ({"by": "sex", "reference": "sex=x"}, 'The groups are "f" and "m"'),
        ({"by": "sex", "reference": ["sex=f", "sex=m"]}, "has one already"),
        ({"by": ["sex", "age+sex"], "reference": "sex=f", "min_group": 400}, "no group of"),
        ({"by": "sex", "require": "fpr.gap>=-0.1"}, "reads the size of a gap"),
        ({"by": "sex", "require": "mcc.ratio>=0.8"}, "a ratio says nothing"),
        ({"require": "fpr.gap<=0.1"}, "no segment column"),
    ],
)
def test_what_cannot_be_meant_is_refused(people, options, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        reportgen.evaluate(data=people, score="score", **options)


def test_many_classes_old_reports_and_what_ifs_have_gaps_too(tmp_path):
    right = np.eye(3, dtype=int)
    rows = pd.concat([answered(right * 27 + 1, g="a"), answered(right * 5 + 5, g="b")])
    assert figures(reportgen.evaluate(data=rows, by="g"), "accuracy").gap["b"] == pytest.approx(
        0.5 - 28 / 30
    )
    old = reportgen.load(SAVED / "format-1/compared.json").document
    assert old.segmentations and all(each.reference for each in old.segmentations)
    by_group().save(tmp_path / "r.json", threshold=0.1)
    assert figures(reportgen.load(tmp_path / "r.json"), "recall").gap["low"] == 0


def risks(seed=0, rows=16_000, **offsets):
    """Risks that are too low by each group's offset."""
    rng = np.random.default_rng(seed)
    risk, group = rng.uniform(0.2, 0.8, rows), rng.choice(list(offsets), rows)
    label = rng.random(rows) < risk + pd.Series(group).map(offsets)
    return pd.DataFrame({"label": label * 1, "score": risk, "g": group})


def off(report):
    return [n.segment["g"] for n in report.notices if n.code == "miscalibrated" and n.segment]


@pytest.mark.parametrize(
    ("offsets", "named"),
    [
        ({"a": 0, "b": 0, "c": 0}, []),
        ({"a": -0.08, "b": 0.15, "c": -0.07, "d": 0}, ["b", "a"]),
        ({"a": -0.1, "b": -0.1, "c": -0.1}, []),
        ({"a": -0.05, "b": -0.05, "c": -0.19}, ["c"]),
    ],
)
def test_a_group_is_named_if_its_risks_are_further_off_than_the_wholes(offsets, named):
    assert off(reportgen.evaluate(data=risks(**offsets), by="g")) == named


def test_a_groups_calibration_has_the_figures_of_its_rows(tmp_path):
    rows = risks(f=-0.1, m=0.1)
    report = reportgen.evaluate(data=rows, by="g", require="brier<=0.9 [by=g]")
    own, part = report.document.segments("score", None)[0], rows[rows.g == "f"]
    bins = (part.label - part.score).groupby(np.ceil(part.score * 10)).sum()
    assert own.metrics["ece"].value == pytest.approx(bins.abs().sum() / len(part))
    assert own.metrics["brier"].value == pytest.approx(((part.label - part.score) ** 2).mean())
    text = (
        f"The risks run high where g is “f”: there the model predicts {part.score.mean():.1%} on"
        f" average, and {part.label.mean():.1%} had label = 1."
    )
    assert text in said(report, "miscalibrated")
    assert text in tell.calibration(View(report.document, report.document.lead))
    report.save(tmp_path / "r.html", sections="summary,calibration")
    assert "where g is" not in (tmp_path / "r.html").read_text("utf-8")


def test_a_segment_of_two_rows_has_no_calibration():
    rows = pd.concat([decided(20, 5, 5, 20, g="a"), decided(1, 0, 0, 1, g="b")])
    tiny = reportgen.evaluate(data=rows, by="g", min_group=1).document.segments("score", None)[1]
    assert tiny.mean_predicted is None and tiny.metrics["ece"].value is None


def test_calibrated_groups_are_seldom_named():
    groups = dict.fromkeys("abcdefghij", 0)
    runs = (reportgen.evaluate(data=risks(seed, 600, **groups), by="g") for seed in range(40))
    assert sum(bool(off(report)) for report in runs) <= 2
