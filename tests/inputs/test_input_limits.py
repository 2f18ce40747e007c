"""Input past a limit is refused early, and what is recorded of the input singles out no row."""

import gzip
import json
import lzma
import subprocess
import sys
import tracemalloc
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import sample
from test_inputs import CLEAN, TEXT, is_clean, zipped

import reportgen
from reportgen import limits
from reportgen.inputs.readers import packing
from reportgen.pipeline import prepare

PACKERS = [bytes, gzip.compress, lambda content: lzma.compress(content, preset=0), zipped]
LINES = CLEAN.to_json(orient="records", lines=True)
LONG = "x" * (limits.NAME_CHARACTERS + 1)


def read(data, **options):
    settings, read, _ = prepare(data, options)
    return read(settings)


@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize(
    ("name", "start", "line"),
    [
        ("s.csv", TEXT + "1,", 12),
        ("s.csv", "", 1),
        ("s", LINES + '{"a": "', 11),
        ("s.jsonl", '{"a": "', 1),
    ],
)
def test_an_endless_line_is_never_held(tmp_path, monkeypatch, pack, name, start, line):
    monkeypatch.setattr(limits, "LINE_BYTES", 1 << 20)
    packed = pack(start.encode() + b"x" * (24 << 20))
    (tmp_path / name).write_bytes(packed)
    tracemalloc.start()
    with pytest.raises(reportgen.InputError, match=f"line {line}: it is over 1 MB"):
        read(tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (16 << 20) + 2 * len(packed) * (pack is zipped)


@pytest.mark.parametrize("ending", ["\n", "\r", "\r\n"])
def test_a_cell_may_be_a_whole_document(built, ending):
    rows = CLEAN.assign(note=["a", "x" * (9 << 20), *"bcdefghi"])
    Path("s.csv").write_bytes(rows.to_csv(index=False, lineterminator=ending).encode())
    assert is_clean(built("s.csv"))


@pytest.mark.parametrize("pack", PACKERS[1:])
def test_limits_on_what_is_unpacked(built, refused, monkeypatch, pack):
    monkeypatch.setattr(packing, "HELD_UNMEASURED", 10)
    Path("lines").write_bytes(pack(LINES.encode()))
    Path("document").write_bytes(pack(CLEAN.to_json().encode()))
    Path("columns").write_bytes(pack(CLEAN.to_parquet()))
    Path("wide").write_bytes(pack(TEXT.encode("utf-16")))
    others = ("lines", "columns", "wide --encoding utf-16")
    assert all(is_clean(built(each)) for each in ("document", *others))
    monkeypatch.setattr(limits, "JSON_BYTES", 100)
    assert "limit for a JSON document" in refused("document") and is_clean(built("lines"))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    assert all("unpacks to over" in refused(each) for each in others)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on open files")
@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_more_parts_than_open_files(tmp_path, ending):
    import resource

    (tmp_path / "parts").mkdir()
    getattr(CLEAN, f"to_{ending}")(tmp_path / "one")
    for number in range(150):
        (tmp_path / f"parts/{number}").write_bytes((tmp_path / "one").read_bytes())
    subprocess.run(
        [sys.executable, "-m", "reportgen", "build", "parts", "-o", "r.json"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )
    assert reportgen.load(tmp_path / "r.json").document.lead.rows == 1500


def test_what_windows_leaves_in_a_folder_is_no_part(built):
    Path("parts").mkdir()
    for name in ("Thumbs.db", "desktop.ini", "~$scores.xlsx"):
        Path("parts", name).write_bytes(b"\xff\xfe")
    CLEAN.to_excel("parts/scores.xlsx")
    assert is_clean(built("parts")) and is_clean(built("'parts/*.xlsx'"))


@pytest.mark.parametrize(
    ("what", "options"),
    [
        ("column", {"by": LONG}),
        ("model", {"score": {LONG: "score"}}),
        ("class", {"label": "text", "positive": "y"}),
        ("source", {"split": "text"}),
        ("segment", {"by": "text"}),
    ],
)
def test_a_name_that_would_be_shown_has_a_limit(what, options):
    rows = sample(0).assign(text=[LONG, "y"] * 150, **{LONG: 1})
    with pytest.raises(reportgen.InputError, match=f"the {what} .* 201 characters, and the limit"):
        reportgen.evaluate(data=rows, **options)


def test_long_text_that_is_never_shown_is_read():
    rows = sample(0).assign(note=[f"{at // 20}{LONG}" for at in range(300)], **{LONG: 1})
    rows["text"] = [f"{at}{LONG}" if at % 2 else "short" for at in range(300)]
    report = reportgen.evaluate(data=rows, by=["text", "note"], cluster="note")
    assert "x" * 50 not in report.to_markdown()


PEOPLE = sample(0).assign(
    id=lambda r: "ID" + r.index.astype(str), ward=["a"] * 9 + ["b"] * 10 + ["c"] * 281
)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize(
    ("options", "recorded"),
    [
        (
            {"where": ["region=north", "id!=ID7", "id != nobody"]},
            ["region=north", "id!=(withheld)", "id!=(withheld)"],
        ),
        ({"where": ["ward=a", "ward=b"]}, ["ward=(withheld)", "ward=b"]),
        ({"where": ["ward!=a", "ward!=b"], "min_group": 1}, ["ward!=(withheld)", "ward!=b"]),
        ({"where": "ward!=b", "min_group": 11}, ["ward!=(withheld)"]),
        ({"where": "ward!=a", "count": "n"}, ["ward!=a"]),
        ({"where": "ward!="}, ["ward!="]),
    ],
)
def test_a_filter_is_recorded_only_with_a_value_that_many_share(lazy, options, recorded):
    assert read(duckdb.from_df(PEOPLE) if lazy else PEOPLE, **options)[1].filters == recorded


def test_a_filter_on_one_clusters_rows_is_withheld(tmp_path):
    rows = PEOPLE.assign(person=np.arange(300) // 50)
    where = ["person!=2", "ward!=b", "region!=west"]
    expected = ["person!=(withheld)", "ward!=(withheld)", "region!=west"]
    assert read(rows, where=where, cluster="person")[1].filters == expected
    rows[["id", "label", "person", "region"]].to_csv(tmp_path / "truth.csv")
    joined = {"truth": tmp_path / "truth.csv", "id": "id", "cluster": "person"}
    assert read(rows[["id", "score", "ward"]], where=where, **joined)[1].filters == expected


@pytest.mark.parametrize("seed", range(12))
def test_no_bands_edge_is_a_value_that_few_rows_hold(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([40, 90, 600]))
    for values in (
        rng.integers(52_000, 52_000 + size, size),
        rng.lognormal(3, 1, size).round(1),
        1 + np.arange(size) * np.finfo(float).eps,
        rng.normal(size=size).astype("float32"),
    ):
        grouping = read(sample(0, rows=size).assign(v=values), by="v")[0][0].segments[0]
        edges = [float(name.split()[0]) for name in grouping.names[1:]]
        holders = [np.count_nonzero(values == edge) for edge in edges]
        assert all(count == 0 or count >= 10 for count in holders)
        assert grouping.codes.tolist() == [sum(value >= edge for edge in edges) for value in values]


def test_no_rare_day_or_number_is_saved(built):
    days = ["2024-03-01"] * 150 + ["2024-03-02"] * 148 + ["1987-06-15", "2031-11-23"]
    sample(0).assign(day=pd.to_datetime(days), grade=[1, 2] * 149 + [70707] * 2).to_csv("s.csv")
    saved = json.dumps(built("s.csv --by day --by grade"))
    assert "2024-03-02" in saved
    assert not any(rare in saved for rare in ("1987-06", "2031-11", '"70707'))
