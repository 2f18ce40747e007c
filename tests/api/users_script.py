"""Uses each public name as a user would. test_install.py runs it, and mypy --strict on it."""

import warnings
from pathlib import Path
from typing import assert_type

import numpy as np

import reportgen

rng = np.random.default_rng(0)
labels = rng.integers(2, size=400)
weak, strong = (1 / (1 + np.exp(-rng.normal(size * (labels - 0.5)))) for size in (1, 3))

old = reportgen.evaluate(labels, weak, threshold=np.float32(0.5), release="v1")
new = reportgen.evaluate(
    labels.tolist(),
    {"weak": weak, "strong": strong},
    positive=1,
    threshold={"weak": 0.4, "strong": "max:f1"},
    by={"age": rng.integers(90, size=400)},
    bands={"age": "18,40,65"},
    payoff={"tp": 90, "fp": -10},
    meta={"Epoch": 3},
    require=["recall>=0.5"],
    score_is="probability",
)
assert_type(new, reportgen.Report)
assert_type(new.to_dict(intervals=True), dict[str, float])
assert_type(new.verdict, reportgen.OverallVerdict | None)
assert_type(new.notices, list[reportgen.Notice])
assert_type(new.gate, reportgen.Gate | None)
print(new.metrics, new.segments, new.comparisons, new.classes, new.slices, new.examples, new.sweep)
print(new.folds, new.labels, new.at(0.6, review=0.2))
print(new.at(0.3, model="weak"), new.confusion(), new.document.title, reportgen.__version__)
print(len(new.to_html() + new.to_markdown()), new.chart("trend", column="age", metric="recall"))
assert assert_type(new.check(no_worse="roc_auc", baseline=old), reportgen.Gate).outcome == "pass"
new.save("new.json", Path("new.md"), paper="letter", sections=["summary", "all"])

changes = assert_type(reportgen.compare(old, reportgen.load("new.json")), reportgen.Comparison)
print(changes.metrics, changes.segments, changes.classes, changes.verdict.text, changes.notices)
print(len(changes.to_html() + changes.to_markdown()), changes.labels, changes.document.old)
changes.save("changes.md")

warnings.simplefilter("ignore", reportgen.ReportgenWarning)
try:
    assert_type(reportgen.archive(old, "kept", release="v1", replace=True), Path)
except (reportgen.InputError, reportgen.SettingsError, reportgen.PdfUnavailableError) as error:
    raise SystemExit(assert_type(error.options, list[str])) from error
assert assert_type(reportgen.verify("kept"), reportgen.Verification).faults == []
assert issubclass(reportgen.OutputError, reportgen.ReportgenError)
