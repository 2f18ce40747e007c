"""Files as people and tools save them give the clean file's result."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import DATA, cells, codes, counts_of, sample
from pyarrow import parquet

import reportgen

LABELS = [1, 0, 1, 1, 0, 0, 1, 0, 0, 0]
SCORES = [0.83, 0.12, 0.47, 0.91, 0.66, 0.05, 0.58, 0.31, 0.22, 0.49]
CLEAN = pd.DataFrame({"label": LABELS, "score": SCORES})
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
WORDS = np.array(["no", "yes"])[LABELS]
ANSWER = (CLEAN.score > 0.5).astype(int)
CONFIDENCE = np.maximum(CLEAN.score, 1 - CLEAN.score).round(2)


def is_clean(report):
    result = report["results"][0]
    assert result["counts"] == {"tp": 3, "fp": 1, "fn": 1, "tn": 5}
    assert result["metrics"]["roc_auc"]["value"] == pytest.approx(0.875)
    assert result["metrics"]["average_precision"]["value"] == pytest.approx(41 / 48)
    return True


@pytest.mark.parametrize(
    "arguments",
    [
        "r_csv2.csv", "excel.csv", "titled.csv", "pandas_index.csv",
        "mixed_case.csv", "percent.csv",
        "scores.tsv.gz", "scores.jsonl", "scores.parquet", "scores.xlsx", "spark.csv", "totals.csv",
        "h2o.csv --label churn", "tidymodels.csv --label truth", "missing.csv --drop-missing",
        "pycaret.csv --label churn",
        "pycaret.csv --label churn --predicted prediction_label --score-is confidence",
        "points.csv --label bad --score points --lower-is-positive --threshold 600",
    ],
)  # fmt: skip
def test_one_file_of_each_kind(built, arguments):
    name, _, options = arguments.partition(" ")
    assert is_clean(built(DATA / name, options))


def with_ids(text):
    header, *lines = text.splitlines()
    return "\n".join([f"id,{header}", *(f"r{at},{line}" for at, line in enumerate(lines))]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(",", "|"),
        TEXT.replace(",", " "),
        TEXT.replace(",", " , "),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", ",\n"),
        TEXT.replace("\n", "\n  \n"),
        TEXT.replace("1,", "TRUE,", 2),
        "sep=;\n" + TEXT.replace(",", ";").replace(".", ","),
        'Report,"March, 2024"\nScore,model 2\nRows,10\n\n' + TEXT,
        'A 5" title,,\n,,\n' + with_ids(TEXT),
        with_ids(TEXT) + "Total,1,4.64\n",
        with_ids(TEXT) + "North Total,1,0.9\nGrand Total,4,4.64\n,,\n",
        with_ids(TEXT).replace("r3", '"two\nlines"'),
        CLEAN.assign(score=CLEAN.score.astype(str).str.replace(".", ",")).to_csv(index=False),
        CLEAN.assign(score=(CLEAN.score * 100).round().astype(str) + " %").to_csv(index=False),
        CLEAN.set_axis(range(1, 11)).to_csv(index_label=False, sep="\t"),
        with_ids(TEXT).replace(",", "\t").replace("r1", '"Great film').replace("r5", 'he said no"'),
        with_ids(TEXT) + "All,1,4.64\n",
        with_ids(TEXT)
        .replace("r2", "Subtotal colectomy")
        .replace("r3", "Hip total")
        .replace("r4", "Total"),
        "# label,score\n"
        + "".join(f"{y:.18e},{s:.18e}\n" for y, s in zip(LABELS, SCORES, strict=True)),
    ],
)
def test_text_as_people_save_it(built, text):
    Path("saved.csv").write_bytes(text.encode())
    assert is_clean(built("saved.csv"))


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("scores.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, lzma.compress, zipped, lambda c: pa.compress(c, "zstd", True)],
)
def test_compressed_files_and_standard_input(built, monkeypatch, pack):
    Path("packed").write_bytes(pack(TEXT.encode()))
    assert is_clean(built("packed"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(TEXT.encode()))))
    assert is_clean(built("-"))


@pytest.mark.parametrize(
    "orient", ["records", "columns", "split", "table", "index", "list", "mixed"]
)
def test_json_shapes(built, orient):
    texts = {
        "list": lambda: json.dumps(CLEAN.to_dict("list")),
        "mixed": lambda: CLEAN.to_json(orient="records", lines=True).replace("0.83", '"0.83"'),
    }
    Path("s.json").write_text(texts.get(orient, lambda: CLEAN.to_json(orient=orient))())
    assert is_clean(built("s.json"))


def test_feather_folders_and_globs(built):
    CLEAN.to_feather("s.feather")
    assert is_clean(built("s.feather"))
    CLEAN.to_parquet("by_label", partition_cols=["label"])
    Path("by_label/_SUCCESS").touch()
    assert is_clean(built("by_label"))
    CLEAN[:4].to_csv("part1.csv", index=False)
    CLEAN[4:][["score", "label"]].to_csv("part2.csv", index=False)
    assert is_clean(built("'part*.csv'"))


def test_encodings_and_sheets(built, refused):
    Path("wide.csv").write_text("Zürich\n" + TEXT, "utf-16")
    assert "--encoding" in refused("wide.csv")
    assert is_clean(built("wide.csv --encoding utf-16"))
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"About": ["Scores"]}).to_excel(book, sheet_name="Read me")
        CLEAN.to_excel(book, sheet_name="March", startrow=3, startcol=2)
        CLEAN.assign(score=0.1).to_excel(book, sheet_name="April")
    assert '"March" and "April"' in refused("book.xlsx")
    assert is_clean(built("book.xlsx --sheet march"))


def test_grouped_thousands_are_read_only_where_the_file_is_clear(built, refused):
    Path("clear.csv").write_text("label;score;n\n1;0,8;1.200\n0;0,1;30\n")
    assert built("clear.csv --count n")["results"][0]["counts"]["tp"] == 1200
    Path("unclear.csv").write_text("label;score;n\n1;8;1.200\n0;1;30\n")
    assert '"1.200", which can be read two ways' in refused("unclear.csv --weight n")
    assert built("unclear.csv --weight n --decimal point")["results"][0]["counts"]["tp"] == 1.2
    Path("money.csv").write_text("label,score,sum\n" + '1,0.8,"$1,200.50"\n1,0.1,(30)\n' * 3)
    assert built("money.csv --amount sum")["results"][0]["amounts"]["cells"] == {
        "tp": 3601.5,
        "fp": 0,
        "fn": -90,
        "tn": 0,
    }


@pytest.mark.parametrize(
    "columns",
    [
        {"y_no_PREDICTION": 1 - CLEAN.score, "y_yes_PREDICTION": SCORES},
        {"P (y=no)": 1 - CLEAN.score, "P (y=yes)": SCORES, "Prediction (y)": WORDS},
        {"predict": WORDS, "no": 1 - CLEAN.score, "yes": SCORES},
        {"label": np.array(["LABEL_0", "LABEL_1"])[ANSWER], "score": CONFIDENCE},
        {"pred": ANSWER, "confidence": CONFIDENCE * 100},
        {
            "prediction_label": CLEAN.score > 0.3,
            "prediction_score": CLEAN.score.where(CLEAN.score > 0.3, 1 - CLEAN.score),
        },
        {"prediction_label": ANSWER, "prediction_score": SCORES},
    ],
    ids=["DataRobot", "KNIME", "H2O", "Hugging Face", "percent", "PyCaret at 0.3", "no confidence"],
)
def test_tools_own_column_names(built, columns):
    pd.DataFrame({"y": WORDS, **columns}).to_csv("tool.csv", index=False)
    assert is_clean(built("tool.csv --label y"))


def test_weka_and_sparks_vectors(built):
    names = np.array(["1:no", "2:yes"])
    weka = {
        "inst#": range(10),
        "actual": names[LABELS],
        "predicted": names[ANSWER],
        "prediction": CONFIDENCE,
    }
    pd.DataFrame(weka).to_csv("weka.csv", index=False)
    assert is_clean(built("weka.csv"))

    vectors = [{"type": 1, "size": None, "indices": None, "values": [1 - s, s]} for s in SCORES]
    vectors[5] = {"type": 0, "size": 2, "indices": [0], "values": [1.0]}
    vectors[3] = {"type": 0, "size": 2, "indices": [1], "values": [1.0]}
    parquet.write_table(pa.table({"label": LABELS, "probability": vectors}), "spark.parquet")
    assert is_clean(built("spark.parquet"))
    texts = [f"[{1 - s},{s}]" for s in SCORES]
    texts[5], texts[3] = "(2,[0],[1.0])", "(2,[1],[1.0])"
    pd.DataFrame({"label": LABELS, "probability": texts}).to_csv("spark.csv", index=False)
    assert is_clean(built("spark.csv"))


def test_a_possible_confidence_is_asked_about():
    rows = sample(0)
    with pytest.raises(reportgen.InputError, match='score_is="confidence"'):
        reportgen.evaluate(rows.label, np.maximum(rows.score, 1 - rows.score))
    high = 0.5 + rows.score / 2
    assert reportgen.evaluate(rows.label, high, score_is="probability").document.lead.counts.tn == 0
    assert (
        codes(reportgen.evaluate(rows.label, 0.9 + rows.score / 10))[0] == "label_may_be_prediction"
    )


def test_a_networks_two_logits_are_read_against_each_other():
    offset = np.random.default_rng(0).normal(0, 5, 10)
    logits = np.c_[offset, offset + np.log(CLEAN.score / (1 - CLEAN.score))]
    expected = reportgen.evaluate(data=CLEAN).metrics.value
    assert reportgen.evaluate(LABELS, logits).metrics.value["roc_auc"] == expected["roc_auc"]
    declared = reportgen.evaluate(LABELS, logits, score_is="logit").metrics.value
    assert declared.to_dict() == pytest.approx(expected.to_dict())


def test_each_models_frame_has_its_own_order_of_classes():
    one = pd.DataFrame({1: SCORES, 0: 1 - CLEAN.score})
    report = reportgen.evaluate(LABELS, {"a": one, "b": one[[0, 1]]})
    assert report.metrics.value["roc_auc"].tolist() == [0.875, 0.875]


def test_letters_are_truth_values_only_in_their_pairs():
    beats = pd.DataFrame({"label": list("NNFFV"), "score": [0.1, 0.2, 0.9, 0.8, 0.3]})
    lead = reportgen.evaluate(data=beats, positive="F", one_vs_rest=True).document.lead
    assert counts_of(lead) == {"tp": 2, "fp": 0, "fn": 0, "tn": 3}
    countries = CLEAN.assign(country=["NO", "NO", "F", "F", "N"] * 2)
    assert reportgen.evaluate(data=countries, where="country=F").document.lead.rows == 4
    assert reportgen.evaluate(np.array(["n", "Y"])[LABELS], SCORES).document.lead.counts.tp == 3


def test_dates_and_merged_cells_filter_as_they_read(built):
    dated = CLEAN.assign(day=pd.to_datetime(["2024-01-31"] * 6 + ["2024-02-01"] * 4))
    assert reportgen.evaluate(data=dated, where="day!=2024-01-31").document.lead.rows == 4
    CLEAN.assign(day="2024-01-31T23:30:00-05:00").to_json("s.jsonl", orient="records", lines=True)
    assert built("s.jsonl --by day")["results"][1]["segment"] == {"day": "2024-01-31"}
    CLEAN.assign(group=list("aaaaaabbbb")).set_index("group", append=True).swaplevel().to_excel(
        "merged.xlsx"
    )
    assert built("merged.xlsx --where group=a")["results"][0]["rows"] == 6


def test_predicted_classes_alone_and_beside_a_score():
    alone = reportgen.evaluate(WORDS, predicted=ANSWER)
    assert counts_of(alone.document.lead) == cells(LABELS, ANSWER)
    assert (alone.document.lead.threshold, "roc_auc" in alone.metrics.index) == (None, False)
    assert "data-chart" not in alone.to_html().partition("<body>")[2].partition("<script")[0]
    assert reportgen.evaluate(
        data=CLEAN.assign(guess=1), predicted="guess"
    ).confusion().sum().tolist() == [0, 10]
    beside = reportgen.evaluate(LABELS, SCORES, predicted=CLEAN.score > 0.4)
    assert counts_of(beside.document.lead.as_predicted) == cells(LABELS, CLEAN.score > 0.4)
    assert "predictions_differ" in codes(beside)


def test_labels_from_a_second_file(built, refused):
    join = "--id id --label target --score target --truth"
    report = built(DATA / "submission.csv", join, DATA / "solution.csv")
    assert is_clean(report) and report["settings"]["truth"] == "solution.csv"
    truth = (DATA / "solution.csv").read_text()
    Path("unmatched.csv").write_text(truth.replace("009", "9"))
    message = refused(DATA / "submission.csv", join, "unmatched.csv")
    assert "1 of the ids" in message and '"009"' in message and '"9"' in message
    Path("twice.csv").write_text(truth + "003,1\n")
    assert 'repeated: "003"' in refused(DATA / "submission.csv", join, "twice.csv")


def test_every_row_left_out_is_counted_by_reason(built):
    extra = "1,,a,1\n,0.5,a,1\nNA,0.5,a,1\n1,inf,a,1\n7,0.5,a,0\n1,0.5,b,1\n1,0.5,a,\n,,,\n"
    Path("mixed.csv").write_text(CLEAN.assign(part="A", w=1).to_csv(index=False) + extra)
    report = built("mixed.csv --weight w --where part=a --drop-missing")
    assert is_clean(report)
    assert (report["data"]["rows_read"], report["data"]["rows_used"]) == (18, 10)
    assert report["data"]["left_out"] == {
        "empty": 1,
        "not chosen by --where": 1,
        "no usable weight": 1,
        "weight 0": 1,
        "no label": 2,
        "no usable score": 2,
    }


def test_one_against_the_rest_and_na_as_text(built):
    report = built(DATA / "third_label.csv", "--positive yes --one-vs-rest")
    assert report["results"][0]["counts"] == {"tp": 1, "fp": 0, "fn": 0, "tn": 2}
    found = [result["segment"] for result in built(DATA / "regions.csv", "--by region")["results"]]
    assert {"region": "NA"} in found and {"region": "None"} in found


def test_a_run_says_how_it_read_the_file(cli):
    done = cli("build", DATA / "pycaret.csv", "--label churn -o r.json")
    assert done.out == "r.json\n"
    assert "pycaret.csv: 10 rows read, 10 used" in done.err
    assert '"1" is positive' in done.err and "converted to that of the positive class" in done.err


@pytest.mark.parametrize(
    "arguments",
    [
        lambda: ((LABELS, SCORES), {}),
        lambda: ((np.array(LABELS, bool), np.array(SCORES, "float32")[:, None]), {}),
        lambda: ((WORDS, np.c_[1 - CLEAN.score, SCORES]), {}),
        lambda: (
            (np.where(LABELS, "fraud", "ok"), np.c_[SCORES, 1 - CLEAN.score]),
            {"positive": "fraud"},
        ),
        lambda: ((WORDS, pd.DataFrame({"yes": SCORES, "no": 1 - CLEAN.score})), {}),
        lambda: ((pd.Series(LABELS, dtype="Int8"), pd.Series(SCORES, dtype="Float64")), {}),
        lambda: (
            (
                pd.Categorical(WORDS, ["maybe", "yes", "no"]),
                pa.chunked_array([SCORES[:3], SCORES[3:]]),
            ),
            {},
        ),
        lambda: ((pl.Series(WORDS, dtype=pl.Categorical), pl.Series(SCORES)), {}),
        lambda: ((["1", 0, 1.0, True, "no", 0, 1, 0, 0, 0], tuple(SCORES)), {}),
        lambda: (("label", SCORES), {"data": CLEAN.assign(junk=[object()] * 10)}),
        lambda: ((), {"data": pl.DataFrame({"label": WORDS, "score": SCORES})}),
        lambda: ((), {"data": pa.table({"label": LABELS, "score": SCORES})}),
        lambda: ((), {"data": CLEAN.to_dict("list")}),
        lambda: ((), {"data": CLEAN.to_dict("records")}),
        lambda: ((), {"data": DATA / "scores.parquet"}),
    ],
)
def test_pythons_tables_and_arrays(arguments, tmp_path):
    positional, keywords = arguments()
    reportgen.evaluate(*positional, **keywords).save(tmp_path / "r.json")
    assert is_clean(json.loads((tmp_path / "r.json").read_text("utf-8")))


def test_the_callers_arrays_are_left_as_they_were():
    scores = np.array(SCORES)
    report = reportgen.evaluate(LABELS, scores, lower_is_positive=True)
    assert scores.tolist() == SCORES
    before = report.at(0.3)
    scores[:] = 0
    assert report.at(0.3).equals(before)
