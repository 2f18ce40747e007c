"""Which source leads."""

import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from helpers import codes, counts_of
from made import decided, said, sourced

import reportgen
from reportgen.findings.sources import Sources

TRAINING = [
    "train", "TRAIN", "tRaIn", "Training", "train_set", "X_train", "xtrain", "trainData",
    "01-train", "trainval", "trn", "fit", "Learn", "in-sample", "INS", "analysis", "dev",
    "train2023", "Development", "entraînement", "обучение", "训练集", "학습",
]  # fmt: skip
OTHERS = [
    "eval",
    "oot",
    "week 40",
    "constraint",
    "latest",
    "not_train",
    "post-training",
    "train_oof",
]


@pytest.mark.parametrize("training", TRAINING)
def test_training_data_never_leads(training):
    for other in [*OTHERS, "validation", "test_set", "Testing"]:
        assert Sources("split", {training: 9000, other: 10}).primary == other


@pytest.mark.parametrize(
    "other",
    [
        "test_build_42",
        "analysis holdout",
        "held out from training",
        "test (trained on v2)",
        "build 7",
    ],
)
def test_a_word_about_training_does_not_make_a_source_training_data(other):
    assert Sources("split", {"train": 9000, other: 10}).primary == other


@pytest.mark.parametrize(
    ("column", "sizes", "primary", "reference"),
    [
        ("s", {"train": 9, "dev": 1}, "dev", "dev"),
        ("s", {"train": 9, "dev": 5, "oot": 1}, "oot", "dev"),
        ("s", {"train 1": 2, "train 2": 1}, "train 1", "train 1"),
        ("s", {"test a": 9, "test b": 1}, "test a", "test a"),
        ("s", {"validation": 9, "test_set": 2, "Hold-out": 1}, "Hold-out", "validation"),
        ("s", {"cv": 9, "valid": 2, "xTest": 1}, "xTest", "valid"),
        ("s", {"test": 9, "holdout": 1}, "holdout", "test"),
        ("s", {"north": 1, "south": 2, "test": 9}, "test", "south"),
        ("s", {"north": 1, "south": 2}, "south", "south"),
        ("is_train", {"True": 9, "False": 1}, "False", "True"),
        ("dev", {"yes": 9, "no": 1}, "no", "yes"),
        ("is_test", {"0": 9, "1": 1}, "1", "0"),
        ("validation", {"0": 9, "1": 1}, "1", "1"),
        ("train_test", {"a": 9, "b": 1}, "a", "a"),
        ("region", {"0": 9, "1": 1}, "0", "0"),
        ("s", {None: 9}, None, None),
    ],
)
def test_the_primary_and_the_reference_source(column, sizes, primary, reference):
    sources = Sources(column, sizes)
    assert (sources.primary, sources.reference) == (primary, reference)


@pytest.mark.parametrize(
    ("column", "sizes", "folds"),
    [
        ("s", {"Fold01": 9, "Fold02": 1, "holdout": 5}, ["Fold01", "Fold02"]),
        ("s", {"cv_1": 9, "cv_2": 1}, ["cv_1", "cv_2"]),
        ("s", {"fold1_train": 9, "fold1_test": 1, "fold2_test": 1}, ["fold1_test", "fold2_test"]),
        (
            "s",
            {"fold_a": 9, "foldB": 1, "Fold III": 1, "folder": 1},
            ["fold_a", "foldB", "Fold III"],
        ),
        ("s", {"val_0": 9, "val_1": 5, "val_2": 1, "test": 1}, ["val_0", "val_1", "val_2"]),
        ("split", {"site 1": 9, "site 2": 9, "site 3": 9}, []),
        ("cv", {"A": 9, "B": 1}, ["A", "B"]),
        ("foldid", {"1": 9, "2": 1}, ["1", "2"]),
        ("scaffold", {"A": 9, "B": 1}, []),
        ("kfold", {"A": 9, "B": 1, "test": 1}, ["A", "B"]),
        ("Partition", {"0.0": 9, "1.0": 5, "2.0": 1, "Holdout": 9}, ["0.0", "1.0", "2.0"]),
        ("part", {"1": 100, "2": 100, "3": 109}, ["1", "2", "3"]),
        ("month", {"1": 100, "2": 100, "3": 111}, []),
        ("split", {"2": 9, "3": 9, "4": 9}, []),
        ("split", {"0": 9, "1": 9}, []),
        ("fold", {"1": 9, "test": 1}, []),
    ],
)
def test_which_sources_are_folds(column, sizes, folds):
    assert Sources(column, sizes).folds == folds


FOLDS = {1: (95, 5, 5, 96), 2: (60, 40, 40, 60), 3: (50, 40, 50, 60)}


@pytest.mark.parametrize("lazy", [False, True])
def test_folds_are_taken_together(lazy):
    rows = sourced(FOLDS, "fold")
    data = pl.from_pandas(rows).lazy() if lazy else rows
    report = reportgen.evaluate(data=data, split="fold", require="recall>=0.9")
    assert report.document.splits == ["all folds", "1", "2", "3"]
    assert counts_of(report.document.lead) == {"tp": 205, "fp": 85, "fn": 95, "tn": 216}
    assert not report.gate and report.check("recall>=0.9 [source=1]")


def test_a_holdout_leads_the_folds_and_is_held_against_them():
    rows = sourced({**{f"fold {k}": v for k, v in FOLDS.items()}, "holdout": (9, 1, 1, 9)})
    document = reportgen.evaluate(data=rows, split="split").document
    assert (document.primary, document.shifts[0].reference) == ("holdout", "all folds")


def test_repeated_folds_need_the_cases_id():
    parts = [decided(*FOLDS[k], split=f"Fold{k}.Rep{r}") for k in FOLDS for r in (1, 2)]
    rows = pd.concat(parts).assign(case=lambda r: r.split.str[4] + r.index.astype(str))
    with pytest.raises(reportgen.SettingsError, match=r"more than once.*cluster="):
        reportgen.evaluate(data=rows, split="split")
    assert reportgen.evaluate(data=rows, split="split", cluster="case").document.lead.rows == 1202


def test_a_choice_of_training_data_or_one_fold_is_followed_and_said():
    rows = sourced({"train": FOLDS[1], "test": FOLDS[2]})
    chosen = reportgen.evaluate(data=rows, split="split", primary="train")
    assert chosen.check("recall>=0.9") and said(chosen, "training_data") == [
        "These figures are for “train”, which seems to be the data that the model was fitted on."
        " It will do worse on new data."
    ]
    assert "training_data" not in codes(reportgen.evaluate(data=rows, split="split"))
    one = reportgen.evaluate(data=sourced(FOLDS, "fold"), split="fold", primary=1)
    assert said(one, "one_fold") == ["These figures are for “1” alone, one of 3 folds."]


def test_a_saved_default_of_training_data_or_one_fold_is_not_gated_on(cli):
    """Reports in format 1 were led by their largest source."""

    def as_if_by_default(rows, column, primary):
        reportgen.evaluate(data=rows, split=column, primary=primary).save("r.json")
        saved = json.loads(Path("r.json").read_text("utf-8"))
        del saved["settings"]["primary"]
        Path("r.json").write_text(json.dumps(saved))
        return cli("check r.json --require recall>=0.9")

    done = as_if_by_default(sourced({"train": FOLDS[1], "oot": FOLDS[2]}), "split", "train")
    assert done.code == 1 and "score on oot" in done.out
    repeats = sourced({f"Fold{k}.Rep1": v for k, v in FOLDS.items()})
    done = as_if_by_default(repeats, "split", "Fold1.Rep1")
    assert done.code == 2 and "one can't stand for all" in done.err


def test_a_saved_report_knows_its_sources_by_their_column():
    rows = sourced({True: FOLDS[1], False: FOLDS[2]}, "is_train")
    assert reportgen.evaluate(data=rows, split="is_train").document.lead.rows == 200
    assert said(reportgen.evaluate(data=rows, split="is_train", primary=True), "training_data")
