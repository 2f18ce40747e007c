"""Two saved reports, paired by their group sums."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from helpers import many_classes, sample
from simulations import saved_pairs

import reportgen
from reportgen.inputs.table.column import text_bytes, text_cells
from reportgen.releases.compare import compare
from reportgen.stats.differences import grouped_difference
from reportgen.stats.groups import Hashes, hash_texts

DATA = sample(1, rows=3000).assign(case=[f"c{k}" for k in range(3000)])
DATA["near"] = DATA.score**0.97 * 0.9 + 0.1 * DATA.other


def built(score="score", data=DATA, **options):
    return reportgen.evaluate("label", f"model={score}", data=data, **options)


def width(change):
    return change.high - change.low


def mixed(state):
    state = (state + 0x9E3779B97F4A7C15) % 2**64
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
    return state ^ state >> 31


def fnv(text):
    state = 0xCBF29CE484222325
    for byte in text.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return state


def test_the_hash_is_that_of_the_format():
    assert (mixed(0), fnv("a")) == (0xE220A8397B1DCDAF, 0xAF63DC4C8601EC8C)
    texts = ["a", "a longer é", "", "7"]
    found = hash_texts(*text_bytes(text_cells(["skipped", *texts]).chunk(0)[1:]))
    assert found.tolist() == [mixed(fnv(text)) % 2**16 for text in texts]
    assert Hashes.of_positions(40_000).values[[0, -1]].tolist() == [0xCDAF, mixed(39_999) % 2**16]


@pytest.mark.parametrize("key", [None, "case"])
def test_a_case_is_counted_in_the_group_of_its_hash(key):
    groups = np.array([mixed(fnv(c) if key else at) % 64 for at, c in enumerate(DATA.case)])
    stored = built(id=key).document.lead.group_sums.sums["tp"]
    caught = groups[(DATA.label == 1) & (DATA.score > 0.5)]
    assert (stored.step, stored.values) == (1, np.bincount(caught, minlength=64).tolist())


@pytest.mark.parametrize(
    "options",
    [{}, {"weight": "w"}, {"count": "n"}, {"cluster": "person"}, {"downsampled": 0.2}],
    ids=str,
)
def test_saved_reports_are_about_as_sharp_as_two_columns(options):
    both = reportgen.evaluate("label", ["score", "other"], data=DATA, **options)
    pair = compare(*(built(each, **options).document for each in ("score", "other"))).overall
    assert pair.pairing.shared == 1 and "on the same cases" in pair.pairing.text
    for key in ("recall", "precision", "mcc", "roc_auc", "gini", "brier", "average_precision"):
        exact = both.document.comparisons[0].metrics[key]
        assert pair.metrics[key].value == pytest.approx(exact.value)
        assert 0.75 < width(pair.metrics[key]) / width(exact) < 1.3, key


def test_many_classes_are_paired_in_any_order():
    label, scores = many_classes(1, 2000)
    names = np.array(list("abcd"))
    old = reportgen.evaluate(names[label], scores, classes=list(names))
    new = reportgen.evaluate(names[label], scores[:, ::-1], classes=list(names[::-1]))
    gate = new.check(no_worse=["accuracy:0.005", "f1_macro:0.01"], baseline=old)
    assert gate.passed and gate.pairing.shared == 1


def test_segments_and_an_archive_are_paired(cli):
    built(by="region").save("old.json")
    cli("archive old.json --release v1 --to archive")
    new = built("near", by="region")
    assert new.check(no_worse="roc_auc:0.015 [by=region]", baseline="archive").passed
    assert "paired by position" in cli("compare old.json old.json -o -").out


def test_a_payoff_is_paired_for_each_thousand_rows():
    payoff = "tp=5,fp=-1,fn=0,tn=0"
    old, new = built(payoff=payoff), built(payoff=payoff, threshold=0.47)
    assert compare(old.document, new.document).verdict.outcome == "better"


def test_shuffled_rows_need_an_id():
    shuffled = DATA.sample(frac=1, random_state=0)
    old, new = built(), built("near", shuffled)
    gate = new.check(no_worse="roc_auc:0.005", baseline=old)
    assert gate.outcome == "inconclusive" and "with an id" in gate.warnings[0]
    assert gate.pairing.text.endswith("since their cases do not match by position.")
    assert [each.code for each in compare(old.document, new.document).notices] == ["not_paired"]
    new = built("near", shuffled, id=shuffled.case)
    gate = new.check(no_worse="roc_auc:0.005", baseline=old)
    assert "one names its cases by position and the other by id" in gate.pairing.text
    gate = new.check(no_worse="roc_auc:0.005", baseline=built(id="case"))
    assert gate.passed and not gate.warnings


def test_other_rows_are_independent_and_an_overlap_counts_for_what_it_is():
    gate = built(data=sample(2, rows=3000)).check(no_worse="f1:0.5", baseline=built())
    assert (gate.pairing.by, gate.warnings) == (None, [])
    found = compare(built(id="case").document, built(data=DATA[:2100], id="case").document)
    assert 0.7 <= found.overall.pairing.shared <= 0.9 and "partly" in found.overall.pairing.text


def test_positions_that_follow_the_scores_pair_nothing():
    old, new = (built(each, DATA.sort_values(["label", each])) for each in ("score", "other"))
    gate = new.check(no_worse="recall:0.5", baseline=old)
    assert "sorted by score" in gate.pairing.text and "with an id" in gate.warnings[0]


def test_tables_of_counts_are_paired_only_if_the_counts_are_the_same():
    old, new = (built(data=DATA.assign(n=DATA.n + more), count="n") for more in (1000, 1001))
    assert compare(old.document, new.document).overall.pairing.by is None


def test_a_what_if_keeps_only_the_sums_that_hold_at_any_threshold(cli):
    built(by="region").save("r.json", threshold=0.4)
    moved = reportgen.load("r.json").document
    assert not any("tp" in each.group_sums.sums for each in moved.results)
    changes = compare(built(threshold=0.4).document, moved).overall.metrics
    assert width(changes["roc_auc"]) < 0.005 < 0.05 < width(changes["recall"])


def test_equal_decisions_get_tango_s_interval():
    change = grouped_difference(0, [0.0] * 64, 1 / 500, 1, 0.95)
    assert (change.high, change.p) == (pytest.approx(2.0**2 / 500, rel=0.01), 1)


def test_a_sample_of_a_large_table_gives_the_same_spread():
    data = sample(3, rows=120_000)
    data["points"] = -data.score.round(2).astype("float32")
    lead = built("points", data, lower_is_positive=True).document.lead
    auc, cleared = (lead.group_sums.sums[key] for key in ("roc_auc", "tn"))
    assert cleared.step == 2
    spread = auc.step * np.std(auc.values) * math.sqrt(64)
    assert spread == pytest.approx(lead.metrics["roc_auc"].se, rel=0.25)


def test_sums_single_out_no_row(cli):
    assert built(data=DATA[:200]).document.lead.group_sums is None
    few = built(data=DATA.assign(person=DATA.person % 60), cluster="person")
    assert few.document.lead.group_sums is None
    weights = pd.Series(np.random.default_rng(0).lognormal(6, 1, 3000).round(4))
    missed = built(weight=weights, threshold=0.1).document.lead.group_sums.sums["fn"]
    assert not weights.isin(np.multiply(missed.values, missed.step)).any()
    report = built(split="source", by="region")
    assert {r.split for r in report.document.results if r.group_sums} == {"holdout"}
    report.save("r.html", sections="summary")
    assert "group_sums" in reportgen.load("r.html").document.omitted
    assert not any(each.group_sums for each in reportgen.load("r.html").document.results)


@pytest.mark.parametrize(
    "damage",
    [
        lambda own: own["sums"].pop("classes"),
        lambda own: own["sums"].pop("fn"),
        lambda own: own["sums"]["roc_auc"]["values"].pop(),
        lambda own: [each["values"].pop() for each in own["sums"].values()],
        lambda own: [each["values"].clear() for each in own["sums"].values()],
        lambda own: own["sums"]["tp"]["values"].__setitem__(0, 0),
        lambda own: own["sums"]["roc_auc"].update(unit=0),
        lambda own: own["sums"]["roc_auc"].update(step=1e150),
        lambda own: own.update(by="cluster"),
    ],
)
def test_damaged_sums_are_refused(cli, tmp_path, damage):
    built().save(path := tmp_path / "r.json")
    saved = json.loads(path.read_text("utf-8"))
    damage(saved["results"][0]["group_sums"])
    path.write_text(json.dumps(saved), "utf-8")
    with pytest.raises(reportgen.InputError, match="damaged"):
        reportgen.load(path)


@pytest.mark.parametrize("name", ["100 positives", "Agreeing on 96% of 100 positives"])
def test_a_loss_as_large_as_the_margin_seldom_passes(name):
    passed, _ = saved_pairs.simulate(saved_pairs.CASES[name], 100, 300_000)
    assert np.mean(list(passed.values())) <= 0.04


@pytest.mark.parametrize("weights", [(1e-50, 1e50), (1e50, 1e-50), (1e-55, 1e-55)])
def test_sums_of_extreme_weights_load_and_pair(tmp_path, weights):
    built(weight=np.take(weights, DATA.label) * DATA.w).save(tmp_path / "r.json")
    report = reportgen.load(tmp_path / "r.json")
    assert report.check(no_worse="recall:0.02", baseline=tmp_path / "r.json").passed


def test_net_benefit_is_paired_only_at_the_same_odds():
    assert built("near").check(no_worse="net_benefit:0.01", baseline=built()).passed
    with pytest.raises(reportgen.SettingsError, match="the thresholds differ"):
        built(threshold=0.4).check(no_worse="net_benefit:0.01", baseline=built())
