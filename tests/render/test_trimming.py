"""A section that is left out takes its data and its findings out of the page and the PDF."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import many_classes, sample
from made import grouped
from pypdf import PdfReader

import reportgen
from reportgen.render.sections.registry import SECTIONS

KEYS = {section.key for section in SECTIONS}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """Each part has a word of its own, by which it can be found in a file."""
    notes = tmp_path_factory.mktemp("notes") / "n.md"
    notes.write_text("Zwolle")
    rows = pd.concat([sample(0, 900), sample(1, 300, strength=0.1).assign(region="Zeeland")])
    rows = rows.assign(
        source=rows.source.replace("validation", "Drenthe"), third=rows.score**3 * rows.other
    )
    return reportgen.evaluate(
        data=rows, score=["old=other", "new=score", "Utrecht=third"], lead="new", split="source",
        by="region", amount="w", payoff="tp=2,fp=-1", prevalence=0.01, threshold="recall>=0.7",
        notes=notes, meta={"Owner": "Gouda"}, require="accuracy>0 [model=*, source=*, by=*]",
    )  # fmt: skip


@pytest.fixture(scope="module")
def many():
    label, scores = many_classes(0, rows=300)
    models = {"old": scores[::-1], "new": scores}
    return reportgen.evaluate(label, models, by={"g": np.arange(300) % 2})


WORDS = {
    "segments": ["Zeeland"],
    "sources": ["Drenthe", '"psi"'],
    "models": ["Utrecht"],
    "notes": ["Zwolle"],
    "about": ["Gouda"],
    "calibration": ['"mean_predicted"', '"treat_all"'],
    "gains": ['"deciles":{'],
    "value": ['"restated":{"precision":{"value"', '"cells":{'],
}


@pytest.mark.parametrize("section", WORDS)
def test_a_section_takes_its_data_along(full, tmp_path, section):
    left_out = {section, "results"} | ({"about"} if section in ("models", "sources") else set())
    full.save(tmp_path / "r.html", tmp_path / "r.json", sections=list(KEYS - left_out))
    page, record = ((tmp_path / name).read_text("utf-8") for name in ("r.html", "r.json"))
    for key, words in WORDS.items():
        assert [word in page for word in words] == [key not in left_out] * len(words), key
        assert all(word in record for word in words)


def test_a_summary_alone_holds_nothing_else(full, many, tmp_path, pango):
    for report, absent in (
        (full, sum(WORDS.values(), ['"sweep":{'])),
        (many, ['"confusion"', '"per_class"']),
    ):
        report.save(tmp_path / "r.pdf", tmp_path / "r.html", sections="summary")
        reader = PdfReader(tmp_path / "r.pdf")
        attached = reader.attachments["report.json"][0].decode()
        text = attached + reader.pages[0].extract_text() + (tmp_path / "r.html").read_text("utf-8")
        assert [word for word in absent if word in text] == []
        assert json.loads(attached)["verdict"]["text"] == report.verdict.text
        assert not re.search(r"\[(-?[\d.e-]+,){2}", attached), "it holds a column of numbers"


@pytest.mark.parametrize("section", sorted(KEYS))
@pytest.mark.slow
def test_any_section_alone_can_be_opened_and_exported_again(full, many, tmp_path, visit, section):
    for number, report in enumerate((full, many)):
        report.save(path := tmp_path / f"{number}.html", sections=section)
        loaded = reportgen.load(path)
        assert loaded.to_html() == path.read_text("utf-8")
        markdown = loaded.to_markdown()
        assert "Accuracy" in markdown and ("Zeeland" not in markdown or section == "segments")
        page = visit(path)
        if page.locator("#slider").count():
            page.press("#slider", "ArrowRight")


def test_a_command_that_needs_a_missing_part_says_so(full, many, cli):
    full.save("cut.html", "whole.json", sections="summary")
    many.save("many.html", sections="summary")
    for arguments, part in (
        ("check cut.html --require 'recall>0 [by=region]'", "segments"),
        ("check cut.html --require 'recall>0 [source=*]'", "sources"),
        ("check cut.html --require 'recall>0 [model=*]'", "models"),
        ("check cut.html --require recall>0 --lead Utrecht", "models"),
        ("check whole.json --baseline cut.html --no-worse 'recall [by=region]'", "segments"),
        ("check whole.json --baseline cut.html --no-worse 'recall [model=Utrecht]'", "models"),
        ("check whole.json --baseline cut.html --no-worse 'recall [source=Drenthe]'", "sources"),
        ("export cut.html --sections summary,calibration -o r.pdf", "calibration"),
        ("compare many.html many.html -o c.md", "classes"),
    ):
        done = cli(arguments)
        assert done.code == 2 and f"left out its {part}. Use its .json" in done.err, arguments
    assert cli("check cut.html --require recall>0").code == 0
    for arguments in (
        "export cut.html -o r.json",
        "compare cut.html whole.json -o c.html",
        "archive cut.html --release v1 --to kept",
    ):
        done = cli(arguments)
        assert done.code == 0 and "lacks the models, sources, segments" in done.err, arguments
    cut = reportgen.load("cut.html")
    for use in (
        lambda: cut.segments,
        lambda: cut.sweep,
        lambda: cut.at(0.3),
        lambda: cut.chart("roc"),
    ):
        with pytest.raises(reportgen.InputError, match="whole record"):
            use()


def test_a_rule_on_every_challenger_is_not_passed_on_those_that_are_left(cli):
    rows = sample(0).assign(bad=0.0)
    reportgen.evaluate(data=rows, score=["other", "score", "bad"], sections="summary").save(
        "r.html"
    )
    assert cli("check r.html --require recall>0.1").code == 2


def test_the_gate_keeps_its_count_and_names_only_the_failures_at_the_top(cli):
    tables = {f"Fails{k}": (k, 1, 20, 20) for k in range(5)} | {"Passes": (20, 1, 0, 20)}
    rows = grouped(**tables, Nopos=(0, 5, 0, 20))
    report = reportgen.evaluate(data=rows, by="g", require="recall>=0.9 [by=g]")
    with warnings.catch_warnings(action="error"):
        report.save("r.html", sections="summary")
    page = Path("r.html").read_text("utf-8")
    assert "Checks: 5 failed, 1 passed; 25 rows not judged" in page
    assert [name for name in [*tables, "Nopos"] if name in page] == ["Fails0", "Fails1", "Fails2"]


@pytest.fixture(scope="module")
def labelled():
    rng = np.random.default_rng(0)
    truth = (rng.random((600, 3)) < [0.3, 0.2, 0]).astype(int)
    old, new = (1 / (1 + np.exp(-rng.normal(size=(600, 3)) - gap * truth + 1)) for gap in (1, 3))
    return reportgen.evaluate(
        truth, {"old": old, "new": new}, classes=["Arnhem", "Breda", "Cuijk"],
        fold=np.array(["Delft", "Edam", "Franeker"])[np.arange(600) % 3],
        require="fpr<=1 [label=*]",
    )  # fmt: skip


@pytest.mark.parametrize(
    ("left_out", "words"),
    [
        ({"folds"}, ["Delft", "Edam", '"fold_sd"', '"over_folds"']),
        ({"labels", "explorer", "curves", "metrics"}, ["Arnhem", "Breda", "Cuijk", '"sweep":{']),
        ({"explorer", "curves", "metrics"}, ['"histogram":{']),
    ],
)
def test_folds_and_labels_go_with_their_sections(labelled, tmp_path, visit, left_out, words):
    labelled.save(tmp_path / "r.html", tmp_path / "r.json", sections=[*KEYS - left_out - {"about"}])
    page, record = ((tmp_path / name).read_text("utf-8") for name in ("r.html", "r.json"))
    assert [word for word in words if word in page or word not in record] == []
    assert "got all 3 labels right" in visit(tmp_path / "r.html").inner_text("#summary-section")
    assert reportgen.load(tmp_path / "r.html").document.verdict == labelled.document.verdict
