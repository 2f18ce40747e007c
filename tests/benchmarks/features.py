"""Every feature at two sizes, ten times apart, from the command line and from Python."""

import re
from functools import partial
from itertools import chain

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
from harness import (
    REPORTGEN,
    heading,
    line,
    many_classes,
    plain_file,
    predictions,
    race,
    saved,
    several_labels,
    timed,
)

import reportgen
from reportgen.errors import as_flag


def mixed(rows, models=1):
    return predictions(rows, models, extras=True, seed=1)


def replaced(name, change):
    def make(rows):
        table = predictions(rows, seed=2)
        return table.set_column(
            table.column_names.index(name), name, [change(table[name].to_numpy())]
        )

    return make


def wide(rows):
    noise = np.random.default_rng(0).random(rows).round(4)
    return pa.table({**{f"x{n}": noise for n in range(198)}, **predictions(rows).to_pydict()})


def with_ids(column, step):
    def make(rows):
        ids = pa.array(np.char.add("case-", np.arange(rows).astype(str)))
        return predictions(rows).select([column]).append_column("id", ids)[::step]

    return make


def dated(rows):
    days = np.datetime64("2025-01-01") + np.random.default_rng(0).integers(0, 700, rows)
    return predictions(rows, 2).append_column("day", pa.array(days))


def in_folds(rows):
    return predictions(rows, 2).append_column("fold", pa.array(np.arange(rows) % 10))


def labelled(labels):
    """The table, and the options that name its columns."""
    names = [f"tag{at}" for at in range(labels)]

    def make(rows):
        truth, scores = several_labels(rows, labels)
        return pa.table([*truth.T.astype("int8"), *scores.T], [*names, *(f"p_{n}" for n in names)])

    return make, "parquet", {"label": names, "score": "p_{}"}


# Name: the larger number of rows, the table, the file's ending and the options.
CASES = {
    "Plain": (10**6, predictions, "csv", {}),
    "Weights": (10**6, mixed, "csv", {"weight": "w"}),
    "Weights and clusters": (10**6, mixed, "csv", {"weight": "w", "cluster": "person"}),
    "Heavy ties": (10**6, replaced("score", lambda s: s.round(2)), "csv", {}),
    "Text labels": (
        10**6,
        replaced("label", lambda y: np.where(y, "fraud", "ok")),
        "csv",
        {"positive": "fraud"},
    ),
    "Percent signs": (
        10**6,
        replaced("score", lambda s: np.char.add((s * 100).round(4).astype(str), "%")),
        "csv",
        {},
    ),
    "A goal, payoff and amounts": (
        10**6,
        mixed,
        "csv",
        {"threshold": "recall>=0.9", "payoff": "tp=9,fp=-1", "amount": "w"},
    ),
    "200 columns": (500_000, wide, "csv", {}),
    "10 models": (
        10**6,
        lambda rows: predictions(rows, 10),
        "csv",
        {"score": ["score", *(f"score{n}" for n in range(1, 10))]},
    ),
    "500 segment values": (10**6, mixed, "csv", {"by": ["shop"]}),
    "Bands and periods": (10**6, dated, "csv", {"by": ["score1", "day"]}),
    "Crossed columns": (10**6, mixed, "csv", {"by": ["site+sex"]}),
    "A search, and examples": (
        10**6,
        mixed,
        "csv",
        {"search": "*", "examples": 20, "show": "site"},
    ),
    "Folds": (10**6, in_folds, "csv", {"fold": "fold", "score": ["score", "score1"]}),
    "A review band": (
        10**6,
        mixed,
        "csv",
        {"review": "recall>=0.9", "payoff": "tp=9,fp=-3,review=-1", "by": ["site"]},
    ),
    "50 labels": (200_000, *labelled(50)),
    "2,000 labels": (5000, *labelled(2000)),
    "10 classes": (10**6, lambda rows: many_classes(rows, 10), "parquet", {}),
    "100 classes": (100_000, lambda rows: many_classes(rows, 100), "parquet", {}),
    "1,000 classes": (50_000, lambda rows: many_classes(rows, 1000), "parquet", {}),
    "Labels joined by id": (10**6, with_ids("score", 1), "csv", {"id": "id"}),
    "JSON Lines": (10**6, mixed, "jsonl", {}),
    "xlsx": (200_000, predictions, "xlsx", {}),
}


def costs(folder, stem, rows, make, ending, options):
    """Seconds for the command, to HTML, and for `evaluate`, to the report object."""
    data = saved(folder / f"{stem}-{rows}.{ending}", lambda: make(rows))
    if "id" in options:
        truth = saved(folder / f"truth-{rows}.csv", lambda: with_ids("label", -1)(rows))
        options = options | {"truth": truth}
    pairs = [
        (as_flag(key), each) for key, value in options.items() for each in np.atleast_1d(value)
    ]
    command = [*REPORTGEN, "build", data, *chain(*pairs), "-o", folder / "out.html"]
    (cost,) = race(command, runs=3, warm_up=False)
    return cost.seconds, timed(lambda: reportgen.evaluate(data=data, **options))


def feature(title, folder):
    most, *case = CASES[title]
    small, large = (costs(folder, key_of(title), rows, *case) for rows in (most // 10, most))
    line(title, f"{most:,}", *(f"{each:.2f} s" for each in chain(*zip(small, large, strict=True))))


def compare(folder):
    reports = [folder / f"{rows}.json" for rows in (10**5, 10**6)]
    for path in reports:
        reportgen.evaluate(data=mixed(int(path.stem)), by="site").save(path)
    commands = ([*REPORTGEN, "compare", path, path, "-o", folder / "out.html"] for path in reports)
    times = (f"{cost.seconds:.2f} s" for cost in race(*commands, runs=3))
    line("`compare`", "1,000,000", *times, "", "")


def engine(title, scan, folder):
    files = [str(plain_file(folder, rows, "parquet")) for rows in (10**6, 10**7)]
    times = [timed(partial(reportgen.evaluate, data=scan(file))) for file in files]
    line(title, "10,000,000", "", "", *(f"{seconds:.2f} s" for seconds in times))


def key_of(title):
    """A row's name on the command line: "A review band" is review-band."""
    return re.sub("^a-", "", title.lower().replace(",", "").replace(" ", "-"))


ROWS = {
    **{key_of(title): partial(feature, title) for title in CASES},
    "compare": compare,
    "duckdb": partial(engine, "DuckDB", duckdb.read_parquet),
    "polars": partial(engine, "Polars, lazy", pl.scan_parquet),
}


def run(folder, _, names):
    heading("Feature", "Rows", "CLI, a tenth", "CLI", "Python, a tenth", "Python")
    for name in names or ROWS:
        ROWS[name](folder)
