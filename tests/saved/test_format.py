"""The saved report: its schema, old files, damage, and bytes that repeat."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import msgspec
import numpy as np
import pytest
from helpers import EXAMPLES, ROOT, SAVED

import reportgen
from reportgen.document import Evaluation
from reportgen.render.text import sentences

SCHEMA = ROOT / "docs/report.schema.json"
KINDS = ["binary", "compared", "multiclass"]
ENDINGS = ("html", "json", "md", "pdf")


def lost(old, new, path=""):
    """The places where `new` lacks or has changed something of `old`. It may hold more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from lost(old[key], new.get(key, "absent"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from lost(*pair, f"{path}[{at}]")
    elif old != new:
        yield path


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_text()) == msgspec.json.schema(Evaluation), "run make schema"


@pytest.mark.parametrize(
    "name", ["infection", "doctor_visits", "digits", "votes", "health_services", "biopsies"]
)
def test_reports_fit_the_schema(example, name, tmp_path):
    example(name).save(tmp_path / "r.json")
    document = json.loads((tmp_path / "r.json").read_text("utf-8"), parse_constant=pytest.fail)
    jsonschema.validate(document, json.loads(SCHEMA.read_text()))
    assert document["format"] == 2


@pytest.mark.parametrize(
    "path", sorted(SAVED.glob("format-*/*.json")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_reports_saved_in_any_format_open_whole(cli, path):
    assert cli("export", path, "-o r.html -o r.json -o r.md").code == 0
    saved = json.loads(path.read_text("utf-8"))
    del saved["format"]
    assert list(lost(saved, json.loads(Path("r.json").read_text("utf-8")))) == []
    assert cli(f"check r.html --require {'subset_' * ('label' in path.stem)}accuracy>0.3").code == 0


def test_a_report_from_before_a_metric_existed_still_opens(cli):
    document = json.loads((SAVED / "format-1/binary.json").read_text("utf-8"))
    for key in ("specificity", "kappa", "gini", "ece"):
        del document["results"][0]["metrics"][key]
    Path("old.json").write_text(json.dumps(document))
    assert cli("export old.json -o r.html -o r.md").code == 0


@pytest.mark.parametrize("number", [1, 2])
def test_an_archive_saved_in_any_format_verifies_and_grows(cli, number):
    shutil.unpack_archive(SAVED / f"format-{number}/archive.zip", "kept")
    assert cli("verify kept").out == "2 releases, all intact.\n"
    assert cli("check kept/v1/report.html --baseline kept --no-worse recall:0.5").code == 0
    assert cli("archive kept/v1/report.html --release v3 --to kept").code == 0
    assert cli("verify kept").out == "3 releases, all intact.\n"


@pytest.mark.slow
def test_bytes_repeat_and_an_export_equals_the_build(pango, tmp_path):
    def run(seed, *arguments):
        outputs = [word for ending in ENDINGS for word in ("-o", f"{seed}.{ending}")]
        environment = os.environ | {"SOURCE_DATE_EPOCH": "1700000000", "PYTHONHASHSEED": seed}
        subprocess.run(
            [sys.executable, "-m", "reportgen", *arguments, *outputs],
            cwd=tmp_path,
            env=environment,
            check=True,
        )
        return {ending: (tmp_path / f"{seed}.{ending}").read_bytes() for ending in ENDINGS}

    first = run("1", "build", "--config", EXAMPLES / "doctor_visits.toml")
    assert b"2023-11-14" in first["md"]
    for other in (
        run("2", "build", "--config", EXAMPLES / "doctor_visits.toml"),
        run("3", "export", "1.html"),
    ):
        assert [ending for ending in ENDINGS if other[ending] != first[ending]] == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text.replace('"format":1', '"format":3'), "format 3.*Upgrade"),
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"rows":', '"rows":"many","x":'), "damaged"),
        (lambda text: "label,score\n1,0.5", "not a saved report"),
        (lambda text: '{"hello": 1}', "damaged"),
        (lambda text: text.replace('"format":1', '"format":0'), "damaged"),
    ],
)
def test_a_newer_or_damaged_report_gets_a_clear_message(tmp_path, change, words):
    (tmp_path / "r.json").write_text(
        change((SAVED / "format-1/binary.json").read_text("utf-8")), "utf-8"
    )
    with pytest.raises(reportgen.InputError, match=words):
        reportgen.load(tmp_path / "r.json")


@pytest.mark.parametrize(
    ("kind", "path", "value", "words"),
    [
        ("binary", "results.0.metrics.recall.value", 7, "recall can't be 7"),
        ("binary", "results.0.metrics.roc_auc.value", 0.01, "outside its own interval"),
        ("binary", "results.0.metrics.roc_auc.high", 1.2, "interval is impossible"),
        ("binary", "results.0.metrics.roc_auc.low", None, "lacks an end"),
        ("binary", "results.0.counts.fn", 0, "recall does not follow from the counts"),
        ("binary", "results.0.counts.fp", -50, "a count is impossible"),
        ("binary", "results.0.sweep.tp.5", 1e9, "a sweep is impossible"),
        ("binary", "primary", "test", "its lead is not among the results"),
        ("compared", "comparisons.0.metrics.recall.value", 3, "recall can't be 3"),
        ("compared", "comparisons.0.baseline", "gone", "models that it does not have"),
        ("compared", "gate.checks.0.outcome", "fail", "hides a failed check"),
        ("compared", "models.0.goal", "max:luck", "goal is not one"),
        ("multiclass", "results.0.confusion.0.0", 9000, "accuracy does not follow"),
    ],
)
@pytest.mark.parametrize("is_migrated", [False, True])
def test_impossible_figures_are_refused_at_load(cli, kind, path, value, words, is_migrated):
    saved = SAVED / "format-1" / f"{kind}.json"
    if is_migrated:
        reportgen.load(saved).save(saved := Path("new.json"))
    holder = document = json.loads(saved.read_text("utf-8"))
    *way, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in way:
        holder = holder[key]
    holder[last] = value
    Path("r.json").write_text(json.dumps(document))
    done = cli("check r.json --require accuracy>0")
    assert done.code == 2 and "damaged" in done.err and words in done.err


def test_a_report_in_format_1_gains_what_follows_from_its_figures(cli):
    document = json.loads((SAVED / "format-1/compared.json").read_text("utf-8"))
    report = reportgen.load(SAVED / "format-1/compared.json")
    assert (report.document.first_format, report.document.lead.model) == (1, "other")
    assert list(report.verdict.metrics) == ["f1", "roc_auc"]
    assert report.check("recall>0 [by=region]")

    # It named 40 groups at most, and pooled the rest however large.
    segment = next(
        r
        for r in document["results"]
        if r["segment"] and r["model"] == "other" and r["split"] == "holdout"
    )
    document["results"] += [segment | {"segment": {"region": f"r{k}"}} for k in range(37)]
    document["results"].append(segment | {"segment": {"region": "(other)"}, "pooled": 9})
    document["comparisons"][1]["metrics"]["f1"] |= {
        "value": -0.2,
        "low": -0.3,
        "high": -0.1,
        "p": 0,
    }
    Path("r.json").write_text(json.dumps(document))
    report = reportgen.load("r.json")
    assert report.check("recall>0 [by=region]").outcome == "inconclusive"
    assert report.gate.explanation.endswith("because no rule limits its loss in F1.")


def test_a_report_in_format_1_that_training_data_led_says_so(tmp_path):
    text = (SAVED / "format-1/compared.json").read_text("utf-8")
    (tmp_path / "r.json").write_text(text.replace("holdout", "Training set"), "utf-8")
    assert reportgen.load(tmp_path / "r.json").notices[0].code == "training_data"


def test_a_fault_of_ours_is_neither_a_failed_check_nor_a_damaged_report(cli, monkeypatch):
    monkeypatch.setattr(sentences, "outcome", lambda _: 1 / 0)
    Path("ours").mkdir()
    for options in ("", "--templates ours"):
        done = cli("export", SAVED / "format-1/binary.json", options, "-o r.md")
        assert done.code == 4 and "a fault in reportgen" in done.err and "damaged" not in done.err


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_no_damage_gives_a_traceback(cli, kind):
    text, rng = (SAVED / "format-1" / f"{kind}.json").read_text("utf-8"), np.random.default_rng(0)
    for _ in range(25):
        holder = document = json.loads(text)
        while True:
            key = (
                list(holder)[rng.integers(len(holder))]
                if isinstance(holder, dict)
                else rng.integers(len(holder))
            )
            if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.85):
                break
            holder = holder[key]
        if rng.random() < 0.5:
            del holder[key]
        else:
            holder[key] = [None, 0, "x", []][rng.integers(4)]
        Path("r.json").write_text(json.dumps(document))
        with contextlib.suppress(reportgen.ReportgenError):
            assert reportgen.load("r.json").to_html().startswith("<!doctype html>")
        assert cli("export r.json -o r.md").code in (0, 2)
        assert cli("compare r.json r.json -o c.md").code in (0, 2)
        assert cli("check r.json --require accuracy>0").code in (0, 1, 2)
