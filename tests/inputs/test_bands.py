"""--bands, and the bands and periods that a build takes from its baseline."""

import numpy as np
import pandas as pd
import pytest
from helpers import sample

import reportgen
from reportgen.text.bands import band_names, edges_of

ROWS = np.arange(600)
DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(ROWS, "D")


def built(values, **options):
    return reportgen.evaluate(data=sample(1, 600).assign(x=values), by="x", **options)


def names(report):
    return [each.segment["x"] for each in report.document.results if each.segment]


def after(old, values, tmp_path, **options):
    old.save(tmp_path / "old.json")
    return built(values, baseline=tmp_path / "old.json", no_worse="f1:0.9", **options)


def test_an_edge_belongs_to_the_band_above_it():
    report = built(ROWS % 6, bands="x=1,4.5")
    assert names(report) == ["under 1", "1 to under 4.5", "4.5 and over"]
    assert [each.rows for each in report.document.results[1:]] == [100, 400, 100]
    assert names(built(DAYS, bands={"x": "Year"})) == ["2024", "2025"]


def test_edges_are_read_back_from_their_names():
    edges = (-2.5e22, -3.0, 0.0, 1e-9, 0.1, 24000.0)
    assert edges_of([*band_names(edges), "(other)", "all"]) == edges


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ROWS * 1.0, ROWS * 1.1),
        (ROWS, ROWS // 60 * 60),
        (DAYS, DAYS[ROWS % 90]),
        (DAYS[ROWS % 100], DAYS[ROWS % 20]),
        (DAYS[ROWS % 20], DAYS[ROWS % 10]),
    ],
)
def test_a_build_cuts_as_its_baseline_did(tmp_path, old, new):
    before = built(old)
    assert set(names(after(before, new, tmp_path))) <= set(names(before))


def test_numbers_stay_apart_if_the_baseline_had_them_so(tmp_path):
    assert len(names(after(built(ROWS % 12), ROWS % 13, tmp_path))) == 13


def test_the_baseline_s_bands_yield_to_those_given_and_to_a_column_of_text(tmp_path):
    old = built(ROWS)
    assert names(after(old, ROWS, tmp_path, bands="x=99")) == ["under 99", "99 and over"]
    assert names(after(old, np.where(ROWS % 2, "a", "b"), tmp_path)) == ["a", "b"]


@pytest.mark.parametrize(
    ("values", "bands", "problem"),
    [
        (ROWS, "1,2", "give COL=E1,E2"),
        (ROWS, "x=1,two", "give COL=E1,E2"),
        (ROWS, "x=1,000", "rising order"),
        (ROWS, "w=1", 'needs by="w"'),
        (ROWS, "nothing=1", "there is no column"),
        (ROWS, ["x=1", "x=2"], "twice"),
        (ROWS, "x=month", "does not hold dates"),
        (DAYS, "x=1,2", "column"),
        ("north", "x=1", "north"),
    ],
)
def test_bands_that_do_not_fit_are_refused(values, bands, problem):
    with pytest.raises(reportgen.ReportgenError, match=problem):
        built(values, bands=bands)
