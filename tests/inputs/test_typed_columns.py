"""A typed column means what the same column means as text."""

import datetime
import decimal
import subprocess
import sys
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import sample
from pyarrow import parquet

import reportgen

ROWS = sample(0, rows=120)[["label", "score"]]
MONTHS = pd.period_range("2026-01", periods=3, freq="M").repeat(40)
DAYS = MONTHS.to_timestamp() + pd.Timedelta(days=4)


def segments(report):
    return {next(iter(r.segment.values())): r.rows for r in report.document.results if r.segment}


def by(values, name="g", **options):
    return segments(reportgen.evaluate(data=ROWS.assign(**{name: values}), by=name, **options))


@pytest.mark.parametrize("start", [10**10, 4_000_123_456_789, 900_000_000_000_000])
def test_long_ids_in_a_workbook(built, start):
    rows = ROWS.assign(id=start + np.arange(120))
    rows[["id", "score"]].to_csv("s.csv", index=False)
    rows[["id", "label"]].to_excel("truth.xlsx", index=False)
    assert built("s.csv --truth truth.xlsx --id id")["data"]["rows_used"] == 120
    rows.astype({"id": object}).replace(start + 1, "none").to_excel("mixed.xlsx", index=False)
    assert built(f"mixed.xlsx --where id!={start}")["data"]["rows_used"] == 119


@pytest.mark.parametrize("lazy", [False, True])
def test_decimals_and_uuids(tmp_path, lazy):
    def decimals(values):
        return pa.array([decimal.Decimal(f"{v:.9f}") for v in values], pa.decimal128(38, 10))

    people = [uuid.UUID(int=2**127 + at % 2) for at in range(120)]
    columns = {
        "label": decimals(ROWS.label),
        "score": decimals(ROWS.score),
        "rate": decimals([0, 0.25, 100] * 40),
        "person": pa.array([each.bytes for each in people], pa.uuid()),
        "hash": pa.array([b"\xff\x00", b"\xfe\x01"] * 60),
    }
    parquet.write_table(pa.table(columns), path := tmp_path / "s.parquet")
    data = duckdb.read_parquet(str(path)) if lazy else path
    report = reportgen.evaluate(data=data, by=["rate", "person", "hash"])
    assert report.document.lead.counts == reportgen.evaluate(data=ROWS).document.lead.counts
    assert list(segments(report)) == ["0", "0.25", "100", *map(str, people[:2]), "fe01", "ff00"]


@pytest.mark.parametrize("ending", ["parquet", "feather"])
def test_pandas_own_types_in_a_file(tmp_path, ending):
    rows = ROWS.assign(month=MONTHS, band=pd.IntervalIndex.from_breaks([0, 5, 9]).repeat(60))
    getattr(rows, f"to_{ending}")(path := tmp_path / f"s.{ending}")
    expected = ["2026-01", "2026-02", "2026-03", "(0, 5]", "(5, 9]"]
    assert list(segments(reportgen.evaluate(data=path, by=["month", "band"]))) == expected
    # Arrow knows these types only in a process where pandas has used them.
    command = [
        sys.executable,
        "-m",
        "reportgen",
        "build",
        path,
        "--by=month",
        "--by=band",
        "-o=r.json",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert list(segments(reportgen.load(tmp_path / "r.json"))) == expected


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("g", DAYS.as_unit("ms").astype(int)),
        ("createdAt", DAYS.as_unit("s").astype(int) + 3600),
        ("event_time", DAYS.as_unit("ns").astype(int) + 5),
        ("Order Date", (DAYS - pd.Timestamp("1899-12-30")).days + 0.25),
    ],
)
def test_dates_that_are_stored_as_numbers(built, name, numbers):
    expected = dict.fromkeys(["2026-01-05", "2026-02-05", "2026-03-05"], 40)
    assert by(numbers, name) == by(numbers.astype(str), name) == expected
    ROWS.assign(**{name: numbers}).to_csv("s.csv")
    for value in ("2026-02-05", numbers[0]):
        assert built(f"s.csv --where '{name}={value}'")["data"]["rows_used"] == 40


@pytest.mark.parametrize(
    ("name", "number"),
    [("income", 45000), ("time", 45000), ("day", 12345), ("account", 1767225601)],
)
def test_other_large_numbers_are_no_dates(name, number):
    assert by([number, number + 1] * 60, name) == {str(number): 60, str(number + 1): 60}


def test_a_workbooks_days_with_and_without_a_time(built):
    days = [datetime.date(2026, 1, 5), datetime.datetime(2026, 1, 6, 9, 30)] * 60
    ROWS.assign(day=days).to_excel("s.xlsx")
    found = [each["segment"] for each in built("s.xlsx --by day")["results"][1:]]
    assert found == [{"day": "2026-01-05"}, {"day": "2026-01-06"}]


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["a", "b", "no", "yes"])])
@pytest.mark.parametrize("lazy", [False, True])
def test_polars_text(kind, lazy):
    rows = ROWS.assign(
        label=np.where(ROWS.label, "yes", "no"), g=["a", "b"] * 60, h=["a"] * 80 + [None] * 40
    )
    frame = pl.from_pandas(rows).cast(dict.fromkeys(["label", "g", "h"], kind))
    report = reportgen.evaluate(data=frame.lazy() if lazy else frame, by="g", where="h=a")
    assert segments(report) == {"a": 40, "b": 40}


@pytest.mark.parametrize(
    "spellings", [("Straße", "STRASSE"), ("οδός", "ΟΔΌΣ"), ("İzmir ", "İZMIR."), ("ﬁn", "FIN")]
)
def test_by_and_where_agree_on_what_is_one_value(spellings):
    values = [spellings[0], *spellings, "other"] * 30
    assert by(values)[spellings[0].strip()] == 90
    for each in spellings:
        assert by(values, where=f"g={each}") == {spellings[0].strip(): 90}


@pytest.mark.parametrize("way", ["csv", "parquet", "jsonl", "list", "duckdb", "polars"])
def test_whole_scores_past_a_floats_digits_never_merge(tmp_path, way):
    def evaluate(step):
        rows = pd.DataFrame({"label": [0, 1] * 2, "score": 2**60 + step * np.arange(4)})
        rows.to_csv(tmp_path / "csv")
        rows.to_parquet(tmp_path / "parquet")
        rows.to_json(tmp_path / "jsonl", orient="records", lines=True)
        made = {
            "list": rows.to_dict("list"),
            "duckdb": duckdb.from_df(rows),
            "polars": pl.from_pandas(rows).lazy(),
        }
        return reportgen.evaluate(data=made.get(way, tmp_path / way))

    with pytest.raises(reportgen.InputError, match=r"can't be told.*2\^53"):
        evaluate(1)
    assert evaluate(10**15).metrics.value["roc_auc"] == 0.75
