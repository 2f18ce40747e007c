"""The targets for speed and memory, each beside a plain script or an earlier release."""

import functools
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import harness
from harness import HERE, REPORTGEN, heading, line, once, plain_file, race, saved, timed

import reportgen

RELEASED = "b1c59f0"
WIDE = [
    *(f"--score=m{model}" for model in range(3)),
    *(f"--by=g{column}" for column in range(5)),
    "--split=split",
]


def installed_from_git(folder):
    """The interpreter of an environment that has the earlier release, which is made once."""
    python = folder / RELEASED / "bin" / "python"
    if not python.with_name("reportgen").exists():
        with tempfile.TemporaryDirectory() as scratch:
            packed, source = Path(scratch, "source.tar"), Path(scratch, "source")
            subprocess.run(
                ["git", "archive", "-o", packed, RELEASED], cwd=HERE.parents[1], check=True
            )
            with tarfile.open(packed) as archive:
                archive.extractall(source, filter="data")
            subprocess.run([sys.executable, "-m", "venv", folder / RELEASED], check=True)
            subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", source], check=True)
    return python


class Targets:
    """A method for each row. `released` is the interpreter of the earlier release, if given."""

    def __init__(self, folder, peers, released):
        self.folder, self.peers, self._python = folder, peers, released
        self.page = folder / "out.html"

    @functools.cached_property
    def programs(self):
        """This one and the earlier release, each run once so that its bytecode is there."""
        # In isolation, or it would import this checkout.
        released = [self._python or installed_from_git(self.folder), "-I", "-m", "reportgen"]
        for program in (REPORTGEN, released):
            once([*program, "build", plain_file(self.folder, 10**4), "-o", self.page])
        return REPORTGEN, released

    def _builds(self, data, *options):
        return [[*each, "build", data, *options, "-o", self.page] for each in self.programs]

    def _against_released(self, job, data, options, times, megabytes=None):
        ours, theirs = race(*self._builds(data, *options), runs=3, warm_up=False)
        ratio = theirs.seconds / ours.seconds
        target = f"{times}x" + (f", under {megabytes:,} MB" if megabytes else "")
        is_met = ratio >= times and (not megabytes or ours.megabytes < megabytes)
        row(job, ours, RELEASED, theirs, ratio, target, is_met)

    def plain(self, rows, times, runs):
        data = plain_file(self.folder, rows)
        # Only the plain scripts finish the largest file in reasonable time and memory.
        peers = {k: v for k, v in self.peers.items() if rows < 10**7 or "script" in k.lower()}
        others = [[*peer, data, self.folder / "peer.html"] for peer in peers.values()]
        ours, *theirs = race(*self._builds(data), *others, runs=runs, warm_up=rows < 10**7)
        for name, cost in zip([RELEASED, *peers], theirs, strict=True):
            ratio, job = cost.seconds / ours.seconds, f"CSV to HTML, {rows:,} rows"
            target = (f"{times}x", ratio >= times) if "script" in name.lower() else ()
            row(job, ours, name, cost, ratio, *target)

    def _wide_file(self):
        return saved(self.folder / "wide.parquet", lambda: harness.three_models(10**7))

    def wide(self):
        job = "3 models, 2 sources, 5 segment columns, 10M rows"
        self._against_released(job, self._wide_file(), WIDE, 2)

    def clusters(self):
        job, options = "The same with weights and clusters", [*WIDE, "--weight=w", "--cluster=user"]
        self._against_released(job, self._wide_file(), options, 3, 2000)

    def largest(self):
        data = plain_file(self.folder, 10**8, "parquet")
        self._against_released("100M rows of Parquet", data, [], 1, 2000)

    def classes(self):
        data = saved(self.folder / "classes.parquet", lambda: harness.many_classes(50_000, 1000))
        self._against_released("1,000 classes, 50,000 rows", data, [], 3)

    def pdf(self):
        build = [*REPORTGEN, "build", plain_file(self.folder, 10**4), "-o"]
        pdf, html = race([*build, self.page.with_suffix(".pdf")], [*build, self.page], runs=9)
        ratio = html.seconds / pdf.seconds
        row("The default PDF, 10,000 rows", pdf, "its HTML", html, ratio, "0.5x", ratio >= 0.5)

    def labels(self):
        from sklearn import metrics

        truth, scores = harness.several_labels(200_000, 50)

        def point_values():
            metrics.classification_report(truth, scores > 0.5, zero_division=0)
            metrics.roc_auc_score(truth, scores)
            metrics.average_precision_score(truth, scores)

        calls = lambda: reportgen.evaluate(truth, scores), point_values
        ours, theirs = (timed(call, runs=5) for call in calls)
        job, ratio = "`evaluate` of 50 labels, 200,000 rows", theirs / ours
        row(job, f"{ours:.2f} s", "scikit-learn", f"{theirs:.2f} s", ratio, "2x", ratio >= 2)


def row(job, ours, other, theirs, ratio, target="", is_met=None):
    verdict = {True: "met", False: "**missed**", None: ""}[is_met]
    line(job, str(ours), other, str(theirs), f"{ratio:.2f}x", target, verdict)


ROWS = {
    "10k": lambda targets: targets.plain(10**4, 2.5, runs=9),
    "1m": lambda targets: targets.plain(10**6, 4, runs=5),
    "10m": lambda targets: targets.plain(10**7, 14, runs=3),
    "wide": Targets.wide,
    "clusters": Targets.clusters,
    "100m": Targets.largest,
    "classes": Targets.classes,
    "pdf": Targets.pdf,
    "labels": Targets.labels,
}


def run(folder, options, names):
    heading("Job", "reportgen", "Against", "Its cost", "As fast", "Target", "")
    targets = Targets(folder, options.peers, options.released)
    for name in names or ROWS:
        ROWS[name](targets)
