"""Other tools' output gives the right report, or a message that names what settles it."""

import gzip
import io
import json
import pickle
import tarfile
import zipfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import codes, many_classes, sample
from sklearn.metrics import log_loss
from test_inputs import ANSWER, CLEAN, CONFIDENCE, LABELS, SCORES, WORDS, is_clean

import reportgen

PETS = np.array(["cat", "dog", "owl"])
LABEL, CHANCES = many_classes(0, rows=90, classes=3)
BEST_FIRST = np.argsort(-CHANCES, axis=1)
SORTED = np.take_along_axis(CHANCES, BEST_FIRST, 1)
PAIRS = [
    [{"label": name, "score": score} for name, score in zip(*row, strict=True)]
    for row in zip(PETS[BEST_FIRST].tolist(), SORTED.tolist(), strict=True)
]


def saved(columns, ending):
    rows, path = pd.DataFrame(columns), f"saved.{ending}"
    if ending == "jsonl":
        Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows.to_dict("records")))
    else:
        getattr(rows, f"to_{ending}")(path, **({"index": False} if ending == "csv" else {}))
    return path


def is_right(report):
    metrics = report["results"][0]["metrics"]
    assert metrics["accuracy"]["value"] == pytest.approx(np.mean(CHANCES.argmax(1) == LABEL))
    assert metrics["log_loss"]["value"] == pytest.approx(log_loss(LABEL, CHANCES))
    return True


@pytest.mark.parametrize("ending", ["jsonl", "parquet", "csv", "feather"])
@pytest.mark.parametrize(
    "columns",
    [
        {"labels": PETS[BEST_FIRST].tolist(), "scores": SORTED.tolist()},
        {"top": PETS[BEST_FIRST].tolist(), "ids": BEST_FIRST.tolist(), "scores": SORTED.tolist()},
        {"names": [["owl", "cat", "dog"]] * 90, "scores": CHANCES[:, [2, 0, 1]].tolist()},
        {"scores": PAIRS},
        {"scores": [[row] for row in PAIRS]},
        {"scores": [[{"id": 7, **pair} for pair in row] for row in PAIRS]},
        {"scores": [{pair["label"]: pair["score"] for pair in row} for row in PAIRS]},
    ],
    ids=["two lists", "three lists", "one order", "pairs", "wrapped", "pairs with more", "by name"],
)
def test_scores_in_each_rows_own_order(built, columns, ending):
    assert is_right(built(saved({"truth": PETS[LABEL], **columns}, ending), "--label truth"))


def test_scores_in_their_own_order_from_memory():
    by_number = [
        dict(zip(o, s, strict=True))
        for o, s in zip(BEST_FIRST.tolist(), SORTED.tolist(), strict=True)
    ]
    mapped = pa.array([list(row.items()) for row in by_number], pa.map_(pa.int64(), pa.float64()))
    for arguments in (
        {"label": PETS[LABEL], "score": PAIRS},
        {"label": LABEL, "score": by_number},
        {"label": LABEL, "score": mapped},
        {"data": pl.DataFrame({"y": PETS[LABEL], "score": PAIRS, "g": "a"}), "where": "g=a"},
        {"data": pd.DataFrame({"y": LABEL, "order": list(BEST_FIRST), "score": list(SORTED)})},
    ):
        found = reportgen.evaluate(**arguments).metrics.value["log_loss"]
        assert found == pytest.approx(log_loss(LABEL, CHANCES))


def test_a_one_hot_label_is_no_order_of_classes(built):
    columns = {"y": LABELS, "hot": np.eye(2, dtype=int)[LABELS].tolist()}
    assert is_clean(built(saved(columns | {"scores": [[1 - s, s] for s in SCORES]}, "jsonl")))


def test_other_lists_of_numbers_are_no_order_of_classes(built):
    boxes = [[0, 1], [1, 0], [5, 1], [0, 7], [1, 0]] * 2
    columns = {"y": LABELS, "box": boxes, "scores": [[1 - s, s] for s in SCORES]}
    assert is_clean(built(saved(columns, "jsonl")))


def test_pairs_that_lack_a_class_or_repeat_one(built, refused):
    def file(pairs):
        return saved({"truth": PETS[LABEL], "scores": pairs}, "jsonl")

    assert "only some of the 3 classes" in refused(file([row[:2] for row in PAIRS]))
    assert "line 2" in (said := refused(file([PAIRS[0], PAIRS[1][:1] * 3, *PAIRS[2:]])))
    assert "names a class twice" in said
    assert built(file([None, *PAIRS[1:]]), "--drop-missing")["data"]["rows_used"] == 89
    best = built(file([row[:1] for row in PAIRS]))
    accuracy = best["results"][0]["metrics"]["accuracy"]["value"]
    assert accuracy == pytest.approx(np.mean(CHANCES.argmax(1) == LABEL))


def as_record(row):
    return {"type": 1, "size": None, "indices": None, "values": row}


def as_dense_vector(row):
    from pyspark.ml.linalg import Vectors

    return Vectors.dense(row)


@pytest.mark.parametrize(
    "vector", [as_record, pytest.param(as_dense_vector, marks=pytest.mark.spark)]
)
def test_the_order_of_a_spark_vector_is_never_guessed(vector):
    rows = pd.DataFrame({"label": PETS[::-1][LABEL], "probability": [*map(vector, CHANCES)]})
    with pytest.raises(reportgen.InputError, match="classes="):
        reportgen.evaluate(data=rows)
    found = reportgen.evaluate(data=rows, classes=list(PETS[::-1])).metrics.value["log_loss"]
    assert found == pytest.approx(log_loss(LABEL, CHANCES))
    # Spark would number the commoner "yes" 0.
    texts = [f"[{1 - score},{score}]" for score in SCORES]
    with pytest.raises(reportgen.InputError, match="classes="):
        reportgen.evaluate(np.array(["yes", "no"])[LABELS], data={"probability": texts})


@pytest.mark.parametrize(
    "columns",
    [
        {"label": PETS[CHANCES.argmax(1)], "score": CHANCES.max(1)},
        {"predicted": PETS[CHANCES.argmax(1)], "prediction": CHANCES.max(1).round(3)},
        {"score": CHANCES.max(1) * 100},
        {"label": PETS[CHANCES.argmax(1)], "score": [0.2, *CHANCES.max(1)[1:]]},
    ],
    ids=["Hugging Face", "Weka", "percent, with no answers", "a class that no row has"],
)
def test_a_confidence_is_no_probability_against_the_rest(refused, columns):
    file = saved({"truth": PETS[LABEL], **columns}, "csv")
    assert "--score-is" in refused(file, "--label truth --positive owl --one-vs-rest")


def test_one_classs_probability_beside_the_answers_is_read(built):
    columns = {"truth": PETS[LABEL], "pred": PETS[CHANCES.argmax(1)], "score": CHANCES[:, 2]}
    counts = built(saved(columns, "csv"), "--positive owl --one-vs-rest")["results"][0]["counts"]
    assert counts["tp"] == np.count_nonzero((CHANCES[:, 2] > 0.5) & (LABEL == 2))


def stacked(**columns):
    """The clean cases, once for each value given."""
    copies = pd.DataFrame(columns).to_dict("records")
    return pd.concat([CLEAN.assign(**copy, case=range(10), fold=list("AB") * 5) for copy in copies])


@pytest.mark.parametrize(
    ("rows", "named", "choice"),
    [
        (stacked(**{".config": ["M1", "M2"]}), '".config"', ".config=M2"),
        (
            stacked(mtry=[2, 2, 5, 5], rule=["a", "b"] * 2, trees=9).rename(
                columns={"case": "rowIndex", "fold": "Resample"}
            ),
            '"mtry" and "rule"',
            "mtry=5 --where rule=a",
        ),
        (stacked(model=["tree", "line"]).rename(columns={"case": "id"}), '"model"', "model=line"),
    ],
    ids=["tidymodels", "caret", "long format"],
)
def test_tuning_candidates_are_not_pooled(built, refused, rows, named, choice):
    file = saved(rows, "csv")
    assert f"once for each value of {named}," in refused(file)
    assert is_clean(built(file, "--where", choice))
    if " and " not in named:
        assert [each["rows"] for each in built(file, "--split", named)["results"]] == [10, 10]


def test_each_fold_may_have_chosen_its_own_candidate(built):
    columns = {"id": list("AB") * 5, ".row": range(10), ".config": ["M1", "M2"] * 5}
    assert is_clean(built(saved(CLEAN.assign(**columns), "csv")))


def test_a_candidate_that_failed_on_a_few_cases(refused):
    rows = pd.concat([sample(0).assign(id=range(300), model=name) for name in "ab"])[:-7]
    assert 'each value of "model"' in refused(saved(rows, "csv"))


def test_candidates_in_an_engine():
    rows = stacked(**{".config": ["M1", "M2"]})
    with pytest.raises(reportgen.InputError, match=r'where=\["\.config=M1"\]'):
        reportgen.evaluate(data=duckdb.from_df(rows))
    assert (
        reportgen.evaluate(data=duckdb.from_df(rows), where=".config=M1").document.lead.rows == 10
    )


@pytest.mark.parametrize(
    "rows",
    [
        stacked(Resample=["Fold1.Rep1", "Fold1.Rep2"], mtry=2).rename(columns={"case": "rowIndex"}),
        stacked(id=["Repeat1", "Repeat2"], **{".config": "M1"}).rename(
            columns={"case": ".row", "fold": "id2"}
        ),
        stacked(month=[1, 2], model="phone").rename(columns={"case": "id"}),
        stacked(model=["coupe", "van"]).assign(id=range(20)),
    ],
    ids=["caret's repeats", "tidymodels' repeats", "visits", "models of car"],
)
def test_cases_that_recur_for_other_reasons_are_read(built, rows):
    assert built(saved(rows, "csv"))["results"][0]["rows"] == 20


GUESS = CHANCES.argmax(1)


@pytest.mark.parametrize(
    ("label", "predicted"),
    [
        (LABEL + 1, GUESS),
        (LABEL, GUESS + 1),
        (LABEL + 1, GUESS.clip(0, 1)),
        (LABELS, ANSWER * 2 - 1),
        (np.array(LABELS) + 1, ANSWER),
        (PETS[LABEL], np.array(["cat", "dog", "owls"])[GUESS]),
        (np.arange(1, 600, 2), np.arange(0, 599, 2).clip(1)),
    ],
)
def test_labels_and_answers_in_other_codes(label, predicted):
    with pytest.raises(reportgen.InputError, match=r"other codes.*classes="):
        reportgen.evaluate(label, predicted=predicted)
    every = sorted({*np.array(label).tolist(), *np.array(predicted).tolist()})
    assert len(
        reportgen.evaluate(label, predicted=predicted, classes=every).document.classes
    ) == len(every)


@pytest.mark.parametrize(
    ("label", "predicted"),
    [
        (PETS[LABEL], np.where(CHANCES.max(1) < 0.5, "unsure", PETS[GUESS])),
        (LABEL, np.where(CHANCES.max(1) < 0.5, -1, GUESS)),
        (LABEL, GUESS.clip(0, 1)),
        (LABEL - 1, GUESS - 1),
        (np.array([1, 2, 99])[LABEL], np.array([1, 2, 99])[GUESS]),
        (["cat", "dog", "owl"], ["cat", "dog", "bat"]),
        ([1] * 5, [0] * 5),
    ],
)
def test_classes_that_only_one_column_has_are_read(label, predicted):
    accuracy = reportgen.evaluate(label, predicted=predicted).metrics.value["accuracy"]
    assert accuracy == pytest.approx(np.mean(np.array(label) == predicted))


def test_labels_and_score_columns_in_other_codes(refused):
    columns = {"label": np.array(LABELS) + 1, "p0": 1 - CLEAN.score, "p1": SCORES}
    assert "other codes" in refused(saved(columns, "csv"), "--positive 1 --one-vs-rest")


@pytest.mark.parametrize("mark", [-100, -1, 255, -999])
def test_a_mark_for_rows_to_ignore(built, refused, mark):
    file = saved({"label": [*LABEL, mark, mark], "pred": [*GUESS, 0, 1]}, "csv")
    said = refused(file)
    assert "line 92" in said and f"--where 'label!={mark}'" in said
    assert built(file, f"--where label!={mark}")["classes"] == ["0", "1", "2"]
    assert len(built(file, f"--classes 0,1,2,{mark}")["classes"]) == 4


def test_an_ignored_row_is_no_class_of_a_matrix_and_no_negative():
    label = np.where(LABEL == 2, -100, LABEL)
    for options in (
        {"score": CHANCES},
        {"score": CHANCES[:, 1], "positive": 1, "one_vs_rest": True},
    ):
        with pytest.raises(reportgen.InputError, match="rows to ignore"):
            reportgen.evaluate(label, **options)


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize(
    "rows",
    [
        CLEAN,
        CLEAN.assign(label=WORDS, id=list("abcdefghij")),
        pd.DataFrame({"label": WORDS, "pred": WORDS}),
    ],
    ids=["numbers", "words and ids", "only words"],
)
def test_a_file_with_no_header(built, refused, rows, delimiter):
    Path("bare.txt").write_text(rows.to_csv(header=False, index=False, sep=delimiter))
    for options in ("", "--label {} --score {}".format(*rows.iloc[0])):
        assert "no header" in refused("bare.txt", options)
    assert built("bare.txt --columns", ",".join(rows))["data"]["rows_used"] == 10
    assert "--columns names 4" in refused("bare.txt --columns label,score,a,b")


def test_no_header_in_a_workbook_json_or_parts(built, refused):
    CLEAN.to_excel("bare.xlsx", header=False, index=False, startrow=2)
    CLEAN.to_json("bare.json", orient="values")
    Path("bare.jsonl").write_text("".join(f"[{y}, {s}]\n" for y, s in CLEAN.to_numpy()))
    Path("parts").mkdir()
    CLEAN[:9].to_csv("parts/0.csv", header=False, index=False)
    CLEAN[9:].to_csv("parts/1.csv", header=False, index=False)
    for empty in ("2.csv", "_SUCCESS"):
        Path("parts", empty).touch()
    for file in ("bare.xlsx", "bare.json", "bare.jsonl", "parts", "'parts/*'"):
        assert "--columns label,score" in refused(file)
        assert is_clean(built(file, "--columns label,score"))
    Path("bad.csv").write_text("\n1,0.5\n0,0.1\n0,high\n")
    assert "line 4" in refused("bad.csv --columns label,score")
    Path("titled.csv").write_text("Export 2024\n1,0.5\n0,0.1\n")
    assert "line 1: it has 1 values" in refused("titled.csv --columns label,score")


def test_headers_that_look_like_data_and_names_that_are_not_needed(built, refused):
    CLEAN.set_axis([0, 1], axis=1).to_csv("numbered.csv", index=False)
    assert is_clean(built("numbered.csv --label 0 --score 1"))
    assert is_clean(built(saved({"y": LABELS, "0": 1 - CLEAN.score, "1": SCORES}, "csv")))
    assert "--label" in refused(saved({"pet": WORDS, "0": 1 - CLEAN.score, "1": SCORES}, "csv"))
    letters = np.array(["n", "y"])
    assert built(saved({"y": letters[LABELS], "g": letters[ANSWER]}, "csv"), "--predicted g")
    assert "looks like a header" in refused(saved(CLEAN, "csv"), "--columns a,b")
    assert "leave out --columns" in refused(saved(CLEAN, "parquet"), "--columns a,b")


@pytest.mark.parametrize(
    "marker", ["_delta_log/0.json", ".hoodie/0.commit", "metadata/v1.metadata.json"]
)
def test_no_part_of_a_versioned_table_is_read_with_its_old_files(built, refused, marker):
    for file in (marker, "day=1/old.parquet", "day=1/new.parquet"):
        Path("lake/t", file).parent.mkdir(parents=True, exist_ok=True)
        CLEAN.to_parquet(Path("lake/t", file))
    for typed in ("lake", "lake/t", "lake/t/day=1", "'lake/t/*/*.parquet'", "'**/new.*'"):
        assert "superseded rows" in refused(typed)
    assert is_clean(built("lake/t/day=1/new.parquet"))


@pytest.mark.parametrize("ending", ["csv", "parquet", "jsonl", "feather"])
def test_scores_are_not_passed_over_without_a_word(built, refused, ending):
    def notices(columns, options=""):
        report = built(saved({"label": LABEL, "pred": GUESS, **columns}, ending), options)
        return [each["text"] for each in report["notices"] if each["code"] == "scores_unused"]

    for name, values in {"logits": np.log(CHANCES).tolist(), "modelScore": CHANCES.max(1)}.items():
        assert f"“{name}”" in notices({name: values}, "--predicted pred")[0]
        assert f'"{name}" may hold' in refused(f"saved.{ending}")
    assert "“xgb”" in notices({"xgb": CHANCES[:, 0]})[0]
    assert (
        notices({"credit_score": 600 + LABEL, "income": 20.5 + LABEL, "predicted_at": "noon"}) == []
    )


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"prediction": ANSWER, "positive_probability": SCORES}, ""),
        ({"prediction": ANSWER, "class_0": 1 - CLEAN.score, "class_1": SCORES}, ""),
        (
            {
                "positive_probability": 1 - CLEAN.score,
                "class_0": 1 - CLEAN.score,
                "class_1": SCORES,
            },
            "",
        ),
        ({"score": SCORES, "class_0": 1 - CLEAN.label, "class_1": LABELS}, ""),
        ({"Probability:Class=1": SCORES}, ""),
        ({"p=0": 1 - CLEAN.score, "p=1": SCORES}, "--score p={}"),
        ({"p=0": 1 - CLEAN.score, "p=1": SCORES}, "--score new=p={}"),
        ({"0": 1 - CLEAN.score, "1": SCORES}, "--score new={}"),
    ],
)
def test_more_tools_names_and_signs_in_patterns(built, columns, options):
    report = built(saved({"label": LABELS, **columns}, "csv"), options)
    assert is_clean(report) and (report["models"][0]["name"] == "new") == ("new" in options)


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_nested_fields_are_named_with_dots(built, refused, ending):
    columns = {
        "gold": [{"y": y, "meta": {"at": "2024-01-31T23:30:00-05:00"}} for y in LABELS],
        "out": [
            {"p": {"0": 1 - s, "1": s}, "label": a, "confidence": c}
            for s, a, c in zip(SCORES, ANSWER.tolist(), CONFIDENCE, strict=True)
        ],
    }
    file = saved(columns, ending)
    assert '"gold.y"' in refused(file) and '"gold.y"' in refused(file, "--label gold")
    for options in ("out.p.1", "out.p.{}", "out.p", "out.confidence --predicted out.label"):
        report = built(file, "--label gold.y --by gold.meta.at --score", options)
        assert is_clean(report) and report["results"][1]["segment"] == {
            "gold.meta.at": "2024-01-31"
        }
    assert 'Did you mean "out.p"' in refused(file, "--label gold.y --score out.q")


def test_nested_fields_of_mixed_types(built):
    cells = [
        {"y": y, "p": score, "note": note}
        for y, score, note in zip(LABELS, SCORES, [1, "a"] * 5, strict=True)
    ]
    assert is_clean(built(saved({"row": cells}, "jsonl"), "--label row.y --score row.p"))


def test_npz(built, refused):
    np.savez_compressed(
        "two.npz", y_true=np.array(LABELS, ">i4"), y_prob=SCORES, loss=np.ones(3), seed=1
    )
    assert is_clean(built("two.npz"))
    np.savez(
        "many.npz",
        label=PETS[LABEL],
        probabilities=CHANCES[:, ::-1],
        classes=PETS[::-1],
        images=np.ones((90, 2, 2)),
    )
    assert is_right(built("many.npz"))
    assert "shape (90, 2, 2)" in refused("many.npz --score images")


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_nothing_is_ever_unpickled(built, refused):
    np.savez("s.npz", label=LABELS, pred=ANSWER, note=np.array([Trap()] * 10))
    assert built("s.npz")["data"]["rows_used"] == 10
    assert "Python objects" in refused("s.npz --by note")
    Path("s.pkl").write_bytes(pickle.dumps(Trap()))
    assert "pickle" in refused("s.pkl") and not Path("ran").exists()


def test_an_array_that_claims_more_than_it_holds(refused):
    np.save(whole := io.BytesIO(), np.ones(10))
    with zipfile.ZipFile("s.npz", "w") as archive:
        archive.writestr(
            "label.npy", whole.getvalue().replace(b"(10,), }         ", b"(90000000000,), }")
        )
    assert "cut off" in refused("s.npz")


def test_formats_that_are_not_read_are_named(refused):
    Path("s.arff").write_text("% A comment\n\n@RELATION s\n@attribute label {0,1}\n@data\n1\n")
    Path("s.rds").write_bytes(gzip.compress(b"X\n\0\0\0\3\0\4\3\1"))
    Path("s.RData").write_bytes(gzip.compress(b"RDX3\nX\n\0\0\0\3"))
    np.save("s.npy", SCORES)
    for version in (114, 118):
        CLEAN.to_stata(f"{version}.dta", version=version)
    with tarfile.open("s.tgz", "w:gz") as tar, zipfile.ZipFile("s.zip", "w") as archive:
        for name in ("s.arff", "s.npy"):
            tar.add(name)
            archive.write(name)
    for file, words in {
        "s.arff": "ARFF", "s.rds": "R data", "s.RData": "R data", "s.npy": "numpy.savez",
        "114.dta": "Stata", "118.dta": "Stata", "s.tgz": "tar archive", "s.zip": "holds 2 files",
    }.items():  # fmt: skip
        assert words in refused(file)


@pytest.mark.parametrize("title", ["", "Model score report\n"])
def test_a_comma_file_is_not_split_on_spaces(refused, title):
    rows = pd.DataFrame(
        {"my income": "over 50K now", "Scored Labels": "a", "Scored Probabilities": SCORES}
    )
    Path("s.csv").write_text(title + rows.to_csv(index=False))
    assert '"my income", "Scored Labels" and "Scored Probabilities"' in refused("s.csv")


def test_a_long_list_of_columns_starts_with_the_likely_ones(refused):
    names = [*(f"f{n}" for n in range(30)), "outcome_12m", "pHat", *(f"g{n}" for n in range(30))]
    said = refused(saved(dict.fromkeys(names, SCORES), "csv"))
    assert 'are "outcome_12m", "pHat", "f0"' in said and '"g29"' in said and "50 more" in said


def test_a_plain_report_has_none_of_these_notices():
    assert not {"scores_unused", "stray_scores"} & set(codes(reportgen.evaluate(data=sample(0))))
