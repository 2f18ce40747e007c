"""Users' text stays text in every output, and other cells of a row reach none."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import many_classes, sample
from markdown_it import MarkdownIt
from pypdf import PdfReader

import reportgen

HOSTILE = [
    "<img src=x onerror=alert(1)><i class=hit>",
    "</script><script>alert(1)</script><!--chart 0-->",
    "{{ 7 * 7 }} {% raw %} ${7 * 7} `x` \\ '\"",
    "constructor",
    "=HYPERLINK(1) | [a](http://localhost/) @team #12 www.example.com **b**",
    "bell\x07 nul\x00 escape\x1b[31m line\nbreak \u202eend",
]


def report_with(text, folder):
    rows = sample(0, rows=120)
    rows["label"] = np.where(rows.label, text, "__proto__")
    rows["region"] = rows.region.replace("north", text)
    rows["source"] = rows.source.replace("holdout", text)
    rows = rows.rename(columns={"label": f"L {text}", "region": f"R {text}", "w": f"W {text}"})
    (folder / "notes.md").write_text(text.replace("[a]", "a"), "utf-8")
    return reportgen.evaluate(
        f"L {text}", {"toString": rows.score, text: rows.other}, data=rows, positive=text,
        by=f"R {text}", split="source", primary=text, weight=f"W {text}", amount=f"W {text}",
        title=text, release=text, unit=text, meta={"key": text}, notes=folder / "notes.md",
        require="recall>=0.99 [by=*]",
    )  # fmt: skip


def readable(text):
    return text.split("\x07")[0]


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.slow
def test_in_html(visit, tmp_path, cli, text):
    report_with(text, tmp_path).save("two.html")
    label, scores = many_classes(0, classes=3)
    names = [text, "__proto__", "b"]
    reportgen.evaluate(np.array(names, object)[label], scores, classes=names).save("many.html")
    assert cli("compare two.html two.html -o changes.html").code == 0
    for name in ("two.html", "many.html", "changes.html"):
        page = visit(tmp_path / name)
        for picker in page.locator(".controls [data-pick]").all():
            picker.select_option(index=0)
            picker.select_option(index=1)
        assert page.locator(".hit, img, main a[href^=http], main script").count() == 0
        assert readable(text) in page.inner_text("main")
    assert reportgen.load("two.html").document.classes[1] == text


@pytest.mark.parametrize("text", HOSTILE)
def test_in_markdown_junit_and_the_terminal(tmp_path, cli, text):
    report = report_with(text, tmp_path)
    report.save("r.json", "r.xml")
    checked = cli("check r.json --require 'recall>=0.99 [by=*]' -o -")
    assert "\x1b" not in checked.err and "\x07" not in checked.err
    for markdown in (report.to_markdown(), checked.out, cli("compare r.json r.json -o -").out):
        tokens = MarkdownIt().enable("table").parse(markdown)
        inline = [child for token in tokens for child in token.children or ()]
        assert {child.type for child in inline} <= {"text", "strong_open", "strong_close"}
        assert all(
            t.content.startswith(("<details><summary>", "</details>"))
            for t in tokens
            if t.type == "html_block"
        )
        plain = "".join(child.content for child in inline)
        assert readable(text) in plain.replace("\u2060", "")
        assert not any(live in plain for live in ("@team", "#12", "http://", "www."))
    assert readable(text) in ElementTree.parse("r.xml").find("*/testcase").get("name")


@pytest.mark.parametrize("texts", [HOSTILE[:3], HOSTILE[3:]])  # together, too long for a name
@pytest.mark.slow
def test_in_pdf(pango, tmp_path, texts):
    report_with(" ".join(texts), tmp_path).save(tmp_path / "r.pdf")
    reader = PdfReader(tmp_path / "r.pdf")
    text = "".join("".join(page.extract_text() for page in reader.pages).split())
    assert all("".join(readable(each).split()) in text for each in texts)
    assert "Netbenefit" in text and not any(page.annotations for page in reader.pages)


def test_private_cells_and_local_paths_reach_no_output(pango, cli, tmp_path):
    rows = sample(0).assign(id=lambda r: "Secret" + r.index.astype(str), email="secret@example.com")
    rows["person"] = "SecretPerson" + rows.person.astype(str)
    rows.drop(columns="label").to_csv(tmp_path / "scores.csv")
    rows[["id", "label"]].to_csv(tmp_path / "truth.csv")
    outputs = [f"-o r.{ending}" for ending in ("html", "json", "md", "pdf")]
    options = [
        "--truth",
        tmp_path / "truth.csv",
        "--id id --cluster person --by id --templates",
        tmp_path,
    ]
    assert cli("build", tmp_path / "scores.csv", *options, *outputs).code == 0
    texts = [Path(f"r.{ending}").read_text("utf-8") for ending in ("html", "json", "md")]
    for text in [*texts, *(page.extract_text() for page in PdfReader("r.pdf").pages)]:
        assert "secret" not in text.lower() and tmp_path.name not in text


def test_nothing_in_a_loaded_report_is_run(visit, cli, example):
    example("doctor_visits").save("r.json")
    document = json.loads(Path("r.json").read_text("utf-8"))
    for result in document["results"]:
        result["metrics"]["alert(1)"] = {
            "value": None,
            "low": None,
            "high": None,
            "reason": HOSTILE[0],
        }
        if "age" in (result["segment"] or {}):
            result["segment"]["age"] += HOSTILE[5] + HOSTILE[0]
    document["notices"][0]["text"] = document["version"] = document["data"]["sha256"] = HOSTILE[1]
    document["settings"] = {"amount": HOSTILE[0], "min_group": HOSTILE[0], HOSTILE[0]: [HOSTILE[2]]}
    Path("r.json").write_text(json.dumps(document))
    assert cli("export r.json -o r.html").code == 0
    assert visit(Path("r.html").resolve()).locator(".hit, img").count() == 0
    for field, value in (
        ("accent", "red}</style><script>"),
        ("logo", "http://localhost/x.png"),
        ("paper", "a4}"),
    ):
        Path("r.json").write_text(json.dumps(document | {"presentation": {field: value}}))
        assert "damaged" in cli("export r.json -o r.html").err
