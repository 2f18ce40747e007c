"""Each library's tables and arrays give the same report."""

import narwhals as nw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import counts_of

import reportgen

COLUMNS = {"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.7, 0.1]}
COUNTS = {"tp": 2, "fp": 1, "fn": 0, "tn": 1}


def counts(*arrays, **options):
    return counts_of(reportgen.evaluate(*arrays, **options).document.lead)


@pytest.mark.parametrize("wrap", [lambda table: table, nw.from_native])
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_tables(make, wrap):
    assert counts(data=wrap(make(COLUMNS))) == COUNTS


@pytest.mark.parametrize(
    "make",
    [
        pd.Index,
        pd.array,
        pd.Categorical,
        pl.Series,
        pa.array,
        lambda values: pd.Series(values, [0.5, 3.5, 999.0, 1.5]),
        lambda values: nw.from_native(pl.Series(values), series_only=True),
    ],
)
def test_arrays(make):
    assert counts(make(COLUMNS["label"]), make(COLUMNS["score"])) == COUNTS


def test_a_repeated_name_in_an_arrow_table_matters_only_if_it_is_needed():
    labels = COLUMNS["label"]
    table = pa.table([labels, [1, 1, 1, 0], labels, labels], ["label", "predicted", "x", "x"])
    assert counts(data=table) == COUNTS
    with pytest.raises(reportgen.InputError, match='2 columns are named "x"'):
        counts(data=table, by="x")
