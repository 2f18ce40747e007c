"""Folds, and the cases that a cross-validation scores more than once."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import sample
from sklearn.model_selection import KFold

import reportgen
from reportgen.pipeline import prepare

CASES = sample(0)[["label", "score"]][:60].assign(case=range(60))


def tallied(data=None, **options):
    settings, read, _ = prepare(data, options)
    (tally,), about = read(settings)
    return tally, about


def refusal(data=None, **options):
    with pytest.raises(reportgen.ReportgenError) as caught:
        tallied(data, **options)
    return str(caught.value)


def repeated(times=3):
    deal = np.random.default_rng(0).permutation
    copies = [CASES.assign(turn=turn + 1, part=deal(60) % 4 + 1) for turn in range(times)]
    return pd.concat(copies, ignore_index=True)


def fold_of_each_row(tally):
    grouping = tally.folds.grouping
    return [[*grouping.names, None][code] for code in grouping.codes]


REPEATED = repeated()
NAMED = REPEATED.assign(part=lambda r: "Fold" + r.part.astype(str) + ".Rep" + r.turn.astype(str))
NAMED = NAMED.drop(columns="turn")


@pytest.mark.parametrize("spelling", [int, float, "{}.0".format, " {} ".format])
def test_names_are_whole_numbers_in_their_order(spelling):
    numbers = (11 - np.arange(60) % 12).tolist()
    tally, about = tallied(CASES.assign(k=list(map(spelling, numbers))), fold="k")
    assert tally.folds.grouping.names == list(map(str, range(12)))
    assert fold_of_each_row(tally) == list(map(str, numbers))
    assert (about.sampling.folds, about.sampling.repeats) == ("k", 1)
    assert tally.folds.repeats is None and tally.design.simple and tally.design.count is None


def test_a_repeat_after_a_point_is_kept():
    rows = REPEATED.assign(k=REPEATED.part.astype(str) + "." + (REPEATED.turn - 1).astype(str))
    assert tallied(rows, fold="k", id="case")[0].folds.grouping.names[:2] == ["1.0", "1.1"]


def test_each_case_counts_once():
    rows = REPEATED[5:].assign(w=lambda r: 1 + r.case % 3)
    tally, about = tallied(rows, fold=["turn", "part"], id="case", weight="w")
    times = rows.groupby("case").case.transform("size")
    assert np.array_equal(tally.folds.repeats, times)
    assert np.allclose(tally.design.count, 1 / times)
    assert np.allclose(tally.design.weight, rows.w / times)
    assert pd.crosstab(rows.case, tally.design.cluster).astype(bool).sum().eq(1).all()
    assert tally.design.units == 60
    assert fold_of_each_row(tally) == [f"{r.turn}, {r.part}" for r in rows.itertuples()]
    assert about.sampling.repeats == 3 and "up to 3 times" in about.sampling.weighting
    plain = tallied(REPEATED, fold=["turn", "part"], id="case")[1].sampling
    assert plain.clustered and not plain.weighted


def test_arrays_in_python():
    r = REPEATED
    for fold in ([r.turn.values, r.part.values], r[["turn", "part"]], NAMED.part.tolist()):
        tally, _ = tallied(label=r.label.values, score=r.score.values, fold=fold, id=r.case.values)
        assert len(tally.folds.grouping.names) == 12 and tally.design.units == 60


def test_the_splits_of_scikit_learn():
    splits = list(KFold(3, shuffle=True, random_state=0).split(CASES))
    codes = tallied(CASES, fold=iter(splits))[0].folds.grouping.codes
    assert all((codes[test] == at).all() for at, (_, test) in enumerate(splits))
    assert "exactly once" in refusal(CASES, fold=splits * 2)


def test_a_cluster_wins_if_it_holds_each_case_whole():
    rows = NAMED.assign(ward=NAMED.case // 6, odd=np.arange(180) % 7)
    tally, _ = tallied(rows, fold="part", id="case", cluster="ward")
    assert tally.design.units == 10 and np.isclose(tally.design.cases, 60)
    assert "another cluster" in refusal(rows, fold="part", id="case", cluster="odd")


def test_caret_needs_no_option():
    truth = np.where(NAMED.label, "yes", "no")
    columns = {"pred": truth, "obs": truth, "no": 1 - NAMED.score, "yes": NAMED.score}
    rows = pd.DataFrame({**columns, "rowIndex": NAMED.case + 1, "mtry": 2, "Resample": NAMED.part})
    tally, about = tallied(rows)
    assert (about.sampling.folds, about.sampling.repeats) == ("Resample", 3)
    assert np.array_equal(tally.models[0].values, NAMED.score)
    assert np.array_equal(tally.label, NAMED.label)


def tidymodels(rows, **ids):
    truth = np.where(rows.label, "yes", "no")
    scores = {".pred_class": truth, ".pred_no": 1 - rows.score, ".pred_yes": rows.score}
    return pd.DataFrame({**scores, **ids, ".row": rows.case + 1, "churn": truth, ".config": "M1"})


def test_tidymodels_needs_no_option():
    r = REPEATED
    rows = tidymodels(r, id="Repeat" + r.turn.astype(str), id2="Fold" + r.part.astype(str))
    tally, about = tallied(rows)
    assert tally.folds.grouping.names[1] == "Repeat1, Fold2" and about.sampling.repeats == 3
    assert np.array_equal(tally.label, r.label)
    assert tallied(rows, where="id=Repeat2")[1].sampling.repeats == 1
    assert "names the repeat" in refusal(rows, fold="id2")


@pytest.mark.parametrize("name", ["train/test split", [f"Resample{k}" for k in range(60)]])
def test_tidymodels_without_useful_folds_is_a_plain_table(name):
    tally, _ = tallied(tidymodels(CASES, id=name))
    assert tally.folds is None and tally.design.simple


@pytest.mark.parametrize(
    ("rows", "options", "advice"),
    [
        (NAMED.drop(columns="case"), {"fold": "part"}, 'id="COL"'),
        (NAMED.drop(columns="case").rename(columns={"part": "fold"}), {}, 'fold=["fold"]'),
        (REPEATED, {"fold": ["turn", "part"]}, 'id="COL"'),
        (REPEATED.assign(k=REPEATED.turn + REPEATED.part / 10), {"fold": "k"}, 'id="COL"'),
        (REPEATED.rename(columns={"turn": "rep"}), {"fold": "part"}, 'fold=["rep", "part"]'),
        (REPEATED.rename(columns={"case": "id"}), {"fold": "part"}, 'id="id"'),
        (REPEATED.rename(columns={"case": "row_id", "part": "fold"}), {}, 'id="row_id"'),
    ],
)
def test_repeats_without_an_id_are_refused(rows, options, advice):
    message = refusal(rows, **options)
    assert "too narrow" in message and advice in message


def test_ids_that_are_no_repeats_need_nothing():
    rows = sample(0).assign(fold=np.arange(300) % 5)
    within_each_fold, visits = np.arange(300) // 5, np.arange(300) % 35
    for ids in (within_each_fold, visits, np.arange(300)):
        assert tallied(rows.assign(id=ids), fold="fold")[0].design.simple


def test_repeated_ids_without_folds_are_tied_together():
    tally, about = tallied(REPEATED, id="case")
    assert tally.design.units == 60 and tally.design.cases == 180 and about.sampling.clustered
    assert [notice.code for notice in about.notices] == ["repeated_ids"]
    months = REPEATED.assign(month=REPEATED.turn.map({1: "May", 2: "June", 3: "July"}))
    tally, about = tallied(months, id="case", split="month")
    assert tally.design.simple and not about.notices
    assert tallied(NAMED, id="case", split="part")[0].design.units == 60


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (NAMED.assign(label=[*NAMED.label[:-1], 1 - NAMED.label[179]]), {}, "another label"),
        (REPEATED, {}, "a second time in fold"),
        (CASES.assign(part=1), {}, "fewer than two folds"),
        (CASES.assign(part=["train", "test"] * 30), {}, "split="),
        (CASES.assign(part=range(60)), {}, "leave-one-out, drop fold="),
        (pd.concat([CASES] * 40).assign(part=np.arange(2400) // 2), {}, "limit is 1,000"),
        (CASES.assign(part=[None, 1, 2] * 20), {}, "has no fold"),
        (CASES.assign(part=[None, 1, 2] * 20, s=list("ab") * 30), {"split": "s"}, "has no fold"),
    ],
)
def test_unsound_folds(rows, options, cause):
    assert cause in refusal(rows, fold="part", id="case", **options)


def test_rows_without_a_fold_can_be_dropped():
    rows = CASES.assign(part=[None, 1, 2] * 20)
    tally, about = tallied(rows, fold="part", drop_missing=True)
    assert about.provenance.left_out == {"no fold": 20}
    assert fold_of_each_row(tally)[:2] == list("12")


@pytest.mark.parametrize("mark", [None, "NA", "-1", "holdout", "0"])
def test_a_holdout_has_no_folds(mark):
    rows = pd.concat([NAMED.assign(s="cv"), CASES[:20].assign(s="holdout", part=mark)])
    tally, _ = tallied(rows, fold="part", id="case", split="s")
    assert fold_of_each_row(tally) == [*NAMED.part, *[None] * 20]
    assert np.allclose(np.bincount(tally.source.codes, tally.design.count), [60, 20])


@pytest.mark.parametrize(("rest", "options"), [("Holdout", {}), ("Rest", {"split": "Partition"})])
def test_datarobots_partitions(rest, options):
    rows = CASES.assign(Partition=["0.0", "1.0", "2.0", rest] * 15)
    tally, _ = tallied(rows, fold="Partition", **options)
    assert fold_of_each_row(tally)[:4] == ["0", "1", "2", None]
    assert tally.source.names == ["cross-validation", rest]
    assert tally.source.codes[:4].tolist() == [0, 0, 0, 1]


def test_labels_are_joined_to_every_repeat(tmp_path):
    CASES[["case", "label"]][::-1].to_csv(truth := tmp_path / "truth.csv", index=False)
    tally, _ = tallied(NAMED.drop(columns="label"), fold="part", id="case", truth=truth)
    assert np.array_equal(tally.label, NAMED.label)


def test_a_filter_names_no_case_however_often_it_is_scored():
    rows = repeated(12).assign(ward=lambda r: np.where(r.case < 10, "a", "b"))
    options = {"fold": ["turn", "part"], "id": "case", "where": ["case!=7", "ward=a"]}
    assert tallied(rows, **options)[1].filters == ["case!=(withheld)", "ward=a"]


def test_folds_in_an_engine():
    tally, _ = tallied(duckdb.from_df(sample(0).assign(k=np.arange(300) % 3)), fold="k")
    assert np.bincount(tally.folds.grouping.codes, tally.design.count).tolist() == [100] * 3


def test_the_search_leaves_out_the_folds():
    rows = NAMED.assign(region=list("ab") * 90)
    others = tallied(rows, fold="part", id="case", search="*")[1].other_columns
    assert [each.column for each in others.searched] == ["region"] and not others.skipped
