"""Seeded files, and whole processes timed in turn."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

HERE = Path(__file__).parent
REPORTGEN = [sys.executable, "-m", "reportgen"]


def predictions(rows, models=1, extras=False, seed=0):
    """10% positives and distinct, calibrated scores; with `extras`, a column for every option."""
    rng = np.random.default_rng(seed)
    label = rng.random(rows) < 0.1
    columns = {"label": label.view("int8")}
    for model in range(models):
        log_odds = 1.5 * rng.standard_normal(rows) + 2.25 * label - 1.125 - np.log(9)
        columns[f"score{model or ''}"] = 1 / (1 + np.exp(-log_odds))
    if extras:
        for name, values in (
            ("source", ["validation", "holdout"]),
            ("site", [f"site {n}" for n in range(6)]),
            ("sex", ["female", "male"]),
            ("band", list("abcde")),
            ("shop", [f"shop {n}" for n in range(500)]),
        ):
            columns[name] = pa.array(values).take(rng.integers(0, len(values), rows))
        columns["w"] = rng.uniform(0.5, 4, rows).round(2)
        columns["person"] = rng.integers(0, rows // 3, rows)
    return pa.table(columns)


def many_classes(rows, classes):
    rng = np.random.default_rng(0)
    label = rng.integers(0, classes, rows)
    scores = np.exp(
        rng.standard_normal((classes, rows)) + 4 * (np.arange(classes)[:, None] == label)
    )
    scores = (scores / scores.sum(axis=0)).round(6)
    return pa.table({"label": label, **{f"prob_{n}": column for n, column in enumerate(scores)}})


def three_models(rows):
    """Alike models on two sources, with five segment columns, weights, and four rows a user."""
    rng = np.random.default_rng(0)
    label = rng.random(rows) < 0.1
    signal, columns = rng.normal(1.5 * label), {"label": label.view("int8")}
    for model, noise in enumerate((0.2, 0.3, 0.4)):
        columns[f"m{model}"] = 1 / (1 + np.exp(3.3 - 1.5 * rng.normal(signal, noise)))
    values = {f"g{at}": [f"v{n}" for n in range(k)] for at, k in enumerate((2, 5, 8, 12, 30))}
    for name, texts in {"split": ["validation", "test"], **values}.items():
        codes = rng.integers(len(texts), size=rows, dtype="int8")
        columns[name] = pa.DictionaryArray.from_arrays(codes, texts)
    return pa.table(
        columns | {"w": rng.lognormal(0, 0.5, rows), "user": rng.integers(rows // 4, size=rows)}
    )


def several_labels(rows, labels):
    """Truth and calibrated scores as matrices. Labels hold from 30% of the rows down to 0.5%."""
    rng, rates = np.random.default_rng(0), np.geomspace(0.3, 0.005, labels)
    truth = rng.random((rows, labels)) < rates
    evidence = 1.5 * rng.standard_normal(truth.shape) + 2.25 * truth - 1.125
    return truth.astype(int), 1 / (1 + np.exp(-evidence) * (1 - rates) / rates)


def saved(path, make):
    if not path.exists():
        table = make()
        if path.suffix == ".xlsx":
            table.to_pandas().to_excel(path, index=False)
        elif path.suffix == ".jsonl":
            table.to_pandas().to_json(path, orient="records", lines=True)
        elif path.suffix == ".parquet":
            parquet.write_table(table, path)
        else:
            csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
    return path


def plain_file(folder, rows, ending="csv"):
    return saved(folder / f"{rows}.{ending}", lambda: predictions(rows))


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


# A small parent, since a child's peak memory starts from that of the process that forks it.
MEASURE = (
    "import os, subprocess, sys, time; start = time.perf_counter();"
    "job = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "_, status, used = os.wait4(job.pid, 0);"
    "print(time.perf_counter() - start, used.ru_maxrss / 1024); sys.exit(status != 0)"
)


def once(command):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(
        [sys.executable, "-c", MEASURE, *map(str, command)],
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def race(*commands, runs=5, warm_up=True):
    """The median cost of each. They take turns, so that drift in the machine hits all alike."""
    costs = [[once(command) for command in commands] for _ in range(runs + warm_up)][warm_up:]
    return [
        Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*costs, strict=True)
    ]


def timed(call, runs=3):
    def one():
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return statistics.median(one() for _ in range(runs))


def heading(*names):
    print("\n| " + " | ".join(names) + " |\n| --- |" + " ---: |" * (len(names) - 1))


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)
