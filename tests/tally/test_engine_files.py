"""Files that an engine reads give the report that they give in memory, or a clear refusal."""

import gzip
import importlib.util
import json
import tempfile

import numpy as np
import pytest
from helpers import counts_of, sample

import reportgen
from reportgen import limits
from reportgen.cli.main import main
from reportgen.tally import memory

ROWS = sample(0, rows=400, digits=2).assign(region=lambda r: r.region.replace("west", 'Zü, "r"'))
OPTIONS = {"score": "score", "by": "region", "weight": "w"}
ENGINES = ["duckdb", pytest.param("spark", marks=pytest.mark.spark)]


@pytest.fixture(params=ENGINES)
def engine(request, tmp_path, monkeypatch):
    if request.param == "spark":
        request.getfixturevalue("spark")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield request.param
    assert not list(scratch.glob("reportgen-*"))


def check(path, engine, **options):
    found, exact = (
        reportgen.evaluate(data=path, engine=each, **OPTIONS | options).document
        for each in (engine, None)
    )
    assert found.data == exact.data and found.data.sha256
    assert found.settings == exact.settings | {"engine": engine}
    for own, wanted in zip(found.results, exact.results, strict=True):
        assert (own.split, own.segment) == (wanted.split, wanted.segment)
        assert counts_of(own) == pytest.approx(counts_of(wanted))


def test_a_name_is_neither_sql_nor_a_pattern(engine, tmp_path):
    ROWS.to_parquet(path := tmp_path / "_it's [a]*; --.parquet")
    ROWS.head(50).to_parquet(tmp_path / "_it's a; --.parquet")
    check(path, engine)


def test_a_folder_with_keys_and_columns_in_any_order(engine, tmp_path):
    for at, (source, part) in enumerate(ROWS.groupby("source")):
        (folder := tmp_path / "table" / f"source={source}").mkdir(parents=True)
        part = part.drop(columns="source")
        part[part.columns[:: 1 - 2 * at]].to_parquet(folder / "part.parquet")
    check(tmp_path / "table", engine, split="source")


def test_semicolons_decimal_commas_and_another_encoding(engine, tmp_path):
    rows = ROWS.assign(score=ROWS.score.where(ROWS.index != 7))
    rows.to_csv(path := tmp_path / "a.csv", sep=";", decimal=",", encoding="cp1252", na_rep="NA")
    check(path, engine, encoding="cp1252", drop_missing=True)


LAYOUTS = {
    "packed tabs": (lambda: gzip.compress(ROWS.to_csv(sep="\t", index=False).encode()), {}),
    "a title and a mark": (lambda: ("\ufeffExport\n\n" + ROWS.to_csv(index=False)).encode(), {}),
    "utf-16": (lambda: ROWS.to_csv(index=False).encode("utf-16"), {"encoding": "utf-16"}),
    "no header": (lambda: ROWS.to_csv(index=False, header=False).encode(), {"columns": [*ROWS]}),
    "lines in a cell": (lambda: ROWS.assign(t="a\nb").to_csv(lineterminator="\r\n").encode(), {}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts(layout, tmp_path):
    content, options = LAYOUTS[layout]
    (path := tmp_path / "table").write_bytes(content())
    check(path, "duckdb", **options)


PLAIN = ROWS[["label", "score"]].to_csv(index=False)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (PLAIN + "1,83%\n", 'column "score" holds "83%"'),
        (PLAIN.replace(",", ";").replace(".", ",") + "1;1.234\n", 'holds "1.234"'),
        (PLAIN + "1,0.5,7\n", "could not read"),
        (PLAIN + "1", "could not read"),
    ],
    ids=["percent", "thousands", "a long row", "cut off"],
)
def test_what_an_engine_would_misread_is_refused(engine, tmp_path, content, words):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.evaluate("label", "score", data=path, engine=engine)


def test_other_formats_and_encodings_are_refused(tmp_path):
    ROWS.to_feather(tmp_path / "a.feather")
    ROWS.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    ROWS.to_csv(tmp_path / "a.csv", encoding="cp1252")
    for name, options, words in (
        ("a.feather", {}, "only Parquet and CSV"),
        ("a.jsonl", {}, "only Parquet and CSV"),
        ("a.csv", {}, "not a table in UTF-8"),
    ):
        with pytest.raises(reportgen.InputError, match=words):
            reportgen.evaluate(data=tmp_path / name, engine="duckdb", **options)
    with pytest.raises(reportgen.SettingsError, match="is for files"):
        reportgen.evaluate(data=ROWS, engine="duckdb")


def test_a_missing_engine_says_how_to_install_it(tmp_path, monkeypatch):
    ROWS.to_csv(path := tmp_path / "a.csv")
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(reportgen.SettingsError, match=r"checkout, run: pip install '\.\[spark\]'"):
        reportgen.evaluate(data=path, engine="spark")


def test_the_command_line_and_toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("a.csv", index=False)
    (tmp_path / "a.toml").write_text('engine = "duckdb"')
    for given in (["--engine", "duckdb"], ["--config", "a.toml"]):
        assert main(["build", "a.csv", *given, "-o", "a.json"]) == 0
        assert json.loads((tmp_path / "a.json").read_text())["settings"]["engine"] == "duckdb"


def test_saved_reports_pair_by_their_ids(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLED_ROWS", 8000)
    rows = sample(1, rows=20_000).assign(id=np.arange(20_000))
    rows.to_parquet(tmp_path / "old.parquet")
    rows.sample(frac=1, random_state=0).to_csv(tmp_path / "new.csv", index=False)
    for name, score in (("old.parquet", "score"), ("new.csv", "other")):
        report = reportgen.evaluate("label", score, data=tmp_path / name, engine="duckdb", id="id")
        report.save(tmp_path / f"{score}.json")
    found = reportgen.compare(tmp_path / "score.json", tmp_path / "other.json")
    assert "paired by id, on the same cases" in found.to_html()
    own = found.metrics.loc["roc_auc"]
    both = reportgen.evaluate("label", ["score", "other"], data=rows).document
    exact = both.comparisons[0].metrics["roc_auc"]
    assert own.high - own.low == pytest.approx(exact.high - exact.low, rel=0.25)


@pytest.mark.parametrize("name", ["a.parquet", "a.csv"])
def test_a_table_that_cannot_fit_is_refused_at_once(tmp_path, monkeypatch, name):
    rows, path = sample(2, rows=80_000)[["label", "score", "other"]], tmp_path / name
    rows.to_parquet(path) if name == "a.parquet" else rows.to_csv(path, index=False)
    # The scores take eight bytes a row, as many again sorted, and the labels one.
    monkeypatch.setattr(memory, "available_bytes", lambda: 17 * len(rows))
    assert reportgen.evaluate("label", "score", data=path).document.lead.rows == len(rows)
    monkeypatch.setattr(memory, "available_bytes", lambda: 10 * len(rows))
    with pytest.raises(reportgen.InputError, match=r"rows or more need over.*engine=.duckdb"):
        reportgen.evaluate("label", "score", data=path)
