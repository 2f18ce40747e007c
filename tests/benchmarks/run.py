"""The benchmarks behind docs/performance.md. Each prints a Markdown table."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import features
import groups
import numpy as np
import page
import targets
from harness import HERE, REPORTGEN, heading, line, plain_file, predictions, race, saved, timed

import reportgen


def pairs(folder, *_):
    """Jobs whose targets are relative to another job."""
    heading("Job", "Time", "Against", "Its time", "Ratio")

    def versus(job, command, other, other_command, **options):
        ours, theirs = race(command, other_command, **options)
        line(
            job,
            f"{ours.seconds:.2f} s",
            other,
            f"{theirs.seconds:.2f} s",
            f"{ours.seconds / theirs.seconds:.2f}",
        )

    html, pdf, report = (folder / f"out.{ending}" for ending in ("html", "pdf", "json"))
    small, large = (
        [*REPORTGEN, "build", plain_file(folder, rows), "-o", html] for rows in (10**4, 10**6)
    )
    versus("HTML and PDF, 10k rows", [*small, "-o", pdf], "HTML alone", small)
    versus("HTML and PDF, 1M rows", [*large, "-o", pdf], "HTML alone", large)
    versus("JSON, 10k rows", [*small[:-1], report], "HTML", small)
    versus("`check`", [*REPORTGEN, "check", report, "--require", "f1>0"], "HTML, 10k rows", small)
    versus("`--help`", [*REPORTGEN, "--help"], "HTML, 10k rows", small)
    european = folder / "european.csv"
    european.write_bytes(
        plain_file(folder, 10**6).read_bytes().translate(bytes.maketrans(b",.", b";,"))
    )
    versus(
        "Semicolons and decimal commas, 1M rows",
        [*REPORTGEN, "build", european, "-o", html],
        "the clean file",
        large,
    )

    full = saved(
        folder / "full.csv",
        lambda: predictions(10**6, 2, True).drop_columns(["shop", "w", "person"]),
    )
    options = "--score score --score score1 --split source --by site --by sex --by band"
    loop = [
        sys.executable,
        HERE / "baseline.py",
        full,
        html,
        "score",
        "score1",
        "--",
        "site",
        "sex",
        "band",
    ]
    for name, command in {"a scikit-learn loop": loop, "a lean loop": [*loop, "--lean"]}.items():
        versus(
            "2 models, 2 sources, 3 segment columns, 1M rows",
            [*REPORTGEN, "build", full, *options.split(), "-o", html],
            name,
            command,
        )

    def adding(name):
        return [
            *REPORTGEN,
            "archive",
            report,
            "--release",
            "new",
            "--replace",
            "--to",
            folder / name,
        ]

    race(adding("long"), runs=1, warm_up=False)
    manifest = (folder / "long/new/release.json").read_text()
    for number in range(500):
        shutil.copytree(
            folder / "long/new", place := folder / f"long/v{number}", dirs_exist_ok=True
        )
        (place / "release.json").write_text(
            manifest.replace('"new","number":1', f'"v{number}","number":{number + 2}')
        )
    versus("`archive` beside 500 releases", adding("long"), "beside none", adding("short"), runs=3)


def in_process(*_):
    import rapidstats.metrics
    from sklearn import metrics

    from reportgen.stats.curves.curve import Curve
    from reportgen.stats.curves.disclosure import Steps
    from reportgen.stats.curves.holding import Limits
    from reportgen.stats.curves.ranking import FlagRule, Ranking
    from reportgen.stats.curves.sweep import make_sweep
    from reportgen.stats.design import Design

    label, score = (column.to_numpy() for column in predictions(10**7).columns)
    label = label.astype(bool)

    def sweep():
        curve = Curve(Ranking(label, score, Design(len(label), 0.95), FlagRule()))
        make_sweep(Limits(curve), Steps(curve.ranking), 0.5)
        return curve.roc_auc().value, curve.average_precision().value

    def peer(auc, precision):
        return lambda: (auc(label, score), precision(label, score))

    calls = {
        "reportgen: sweep, ROC AUC and average precision, with variances": sweep,
        "reportgen: `evaluate`, the whole default report": lambda: reportgen.evaluate(label, score),
        "scikit-learn: the two areas": peer(metrics.roc_auc_score, metrics.average_precision_score),
        "rapidstats: the two areas": peer(
            rapidstats.metrics.roc_auc, rapidstats.metrics.average_precision
        ),
    }
    assert np.allclose(sweep(), calls["rapidstats: the two areas"]())
    heading("10M rows in memory", "Time", "Ratio")
    times = {name: timed(call) for name, call in calls.items()}
    for name, seconds in times.items():
        line(name, f"{seconds:.2f} s", f"{seconds / min(times.values()):.1f}")


PARTS = {
    "targets": targets.run,
    "pairs": pairs,
    "memory": in_process,
    "features": features.run,
    "groups": groups.run,
    "page": page.run,
}

# The parts whose rows can be asked for one by one.
ROWS = {"targets": targets.ROWS, "features": features.ROWS}


def chosen(text):
    """PART, or PART:ROW,ROW."""
    part, _, rows = text.partition(":")
    names = rows.split(",") if rows else []
    if part not in PARTS or not set(names) <= set(ROWS.get(part, ())):
        raise argparse.ArgumentTypeError(f"there is no {text!r}. See --help")
    return part, names


def peer(text):
    name, _, command = text.partition("=")
    return name, command.split()


if __name__ == "__main__":
    rows = ". ".join(f"The rows of {part}: {', '.join(names)}" for part, names in ROWS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=rows)
    add = parser.add_argument
    add("parts", nargs="*", type=chosen, metavar="PART[:ROW,...]", help=f"of {', '.join(PARTS)}")
    add(
        "--peer",
        action="append",
        default=[],
        type=peer,
        metavar="NAME=COMMAND",
        help="run as COMMAND INPUT OUTPUT",
    )
    add(
        "--released",
        type=Path,
        metavar="PYTHON",
        help=f"has {targets.RELEASED} installed; by default it is built from git",
    )
    add("--data", type=Path, help="keep the generated files, about 4 GB, here")
    options = parser.parse_args()
    options.peers = dict(
        [("Baseline script", [sys.executable, HERE / "baseline.py"]), *options.peer]
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.data or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        for part, names in options.parts or map(chosen, PARTS):
            PARTS[part](folder, options, names)
