"""What the commands print last, --open, and the hint after a slip."""

import os
import subprocess
import sys
import webbrowser
from pathlib import Path

import pytest
from helpers import DATA, cells, many_classes, sample
from label_matrices import labelled

import reportgen

ROWS = sample(0)


def table_in(text):
    """The rows under the headings, each as its numbers and its name."""
    lines = [line for line in text.splitlines() if "“" in line and line.lstrip()[0].isdigit()]
    parts = (line.partition("“") for line in lines)
    return [([float(n.replace(",", "")) for n in a.split()], b + c) for a, b, c in parts]


def counts(rows, column, threshold):
    found = cells(rows.label, rows[column] > threshold)
    return [found[key] for key in ("tp", "fn", "fp", "tn")]


def test_a_build_ends_with_the_verdict_the_counts_and_the_top_findings(cli):
    ROWS.to_csv("r.csv")
    options = "--score score --score other --split source --threshold other=0.4 --by region"
    done = cli("build r.csv", options, "-o r.json")
    report, own = reportgen.load("r.json"), ROWS[ROWS.source == "holdout"]
    assert done.out == "r.json\n"
    ending = done.err[done.err.index("verdict:") :].splitlines()
    assert ending[:2] == [
        f"verdict: {report.verdict.text}",
        "  caught  missed  false alarms  cleared",
    ]
    assert table_in(done.err) == [
        (counts(own, "score", 0.5), "“score” on “holdout”, flagged above 0.5"),
        (counts(own, "other", 0.4), "“other” on “holdout”, flagged above 0.4"),
    ]
    assert ending[4:7] == [f"notice: {each.text}" for each in report.notices[:3]]


def test_one_model_many_classes_and_two_releases(cli):
    ROWS.to_csv("r.csv")
    err = cli("build r.csv --release a -o a.json").err
    assert f"result: Of 300 cases, {ROWS.label.sum()} had" in err
    assert table_in(err) == [(counts(ROWS, "score", 0.5), "“score”, flagged above 0.5")]
    cli("build r.csv --release b --threshold 0.3 -o b.json")
    found = [numbers for numbers, _ in table_in(cli("compare a.json b.json -o c.md").err)]
    assert found == [counts(ROWS, "score", each) for each in (0.5, 0.3)]

    label, scores = many_classes(0, rows=300)
    ROWS.assign(label=label, guess=scores.argmax(axis=1))[["label", "guess"]].to_csv("m.csv")
    right = (scores.argmax(axis=1) == label).sum()
    err = cli("build m.csv --predicted guess -o m.json").err
    assert "  right  wrong\n" in err and table_in(err)[0][0] == [right, 300 - right]


def test_only_doubts_go_past_the_top_three(cli, example):
    example("doctor_visits").save("visits.json")
    err = cli("export visits.json --threshold 0.2 -o r.md").err
    assert err.count("notice:") == 5 and err.endswith("more, in the report.\n")

    ROWS.assign(a=1 - ROWS.score, b=1 - ROWS.other, source="train").to_csv("r.csv")
    err = cli("build r.csv --score a --score b --split source --threshold 1 -o r.json").err
    assert err.count("notice:") > 4 and "more, in" not in "".join(err.splitlines()[:-1])


def test_standard_output_holds_only_the_markdown_and_names_are_harmless(cli):
    name = "a\x1b[2J\r\nverdict: fine\u202e"
    ROWS.rename(columns={"other": name}).to_parquet("r.parquet")
    done = cli("build r.parquet --score score --score", Path(name), "--require f1>0 -o - -o r.md")
    assert done.code == 0 and done.out == Path("r.md").read_text("utf-8")
    assert not set("\x1b\r\u202e") & set(done.err) and done.err.count("\nverdict:") == 1


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr(webbrowser, "open", lambda address: not addresses.append(address))
    return addresses


def test_open_shows_the_page_whatever_the_gate_says(cli, opened):
    build = ("build", DATA / "tie.csv", "--sections summary")
    assert cli(*build, "-o r.json").code == 0 and opened == []
    assert cli(*build, "--require recall>=1 -o r.md -o 'a #1.html' --open").code == 1
    assert cli("export r.json -o b.html --open").code == 0
    assert cli("compare r.json r.json --open").code == 0
    names = ["a #1.html", "b.html", "output/changes.html"]
    assert opened == [Path(name).resolve().as_uri() for name in names]


def test_open_needs_a_page_but_no_browser(cli, refused, monkeypatch):
    assert "--open needs a page" in refused(DATA / "tie.csv", "--open")
    monkeypatch.setattr(webbrowser, "open", lambda _: False)
    done = cli("build", DATA / "tie.csv", "--sections summary -o r.html --open")
    assert done.code == 0 and done.err.endswith("there is no browser here to open r.html.\n")


def test_what_a_browser_prints_stays_out_of_the_markdown(cli):
    command = [sys.executable, "-m", "reportgen", "build", DATA / "tie.csv", "--open"]
    command += ["--sections", "summary", "-o", "r.html", "-o", "r.md", "-o", "-"]
    environment = os.environ | {"BROWSER": "echo Opening %s"}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert done.stdout == Path("r.md").read_bytes() and b"Opening file:" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("export r.json --titel=a", 'Did you mean "--title"? See reportgen export --help.'),
        ("archive r.json --to a --replaec", 'Did you mean "--replace"?'),
        ("build r.csv --ouput r.html", 'Did you mean "--output"?'),
        ("export r.json --label y", "y. --label is an option of reportgen build. See"),
        ("check r.json --threshold 0.3", "0.3. --threshold is an option of reportgen build. See"),
        ("check r.json --labl y", "--labl y. See reportgen check --help."),
        ("verify a b", "arguments: b. See reportgen verify --help."),
    ],
)
def test_a_hint_fits_the_command_that_was_typed(cli, arguments, hint):
    done = cli(arguments)
    assert done.code == 2 and hint in done.err


def test_a_review_band_and_a_baseline_report_are_in_the_counts(cli):
    ROWS.to_csv("r.csv")
    cli("build r.csv --release v1 -o v1.json")
    options = "--threshold 0.7 --review 0.3 --baseline v1.json --no-worse roc_auc:0.1"
    err = cli("build r.csv", options, "-o r.json").err
    flagged, passed = counts(ROWS, "score", 0.7), counts(ROWS, "score", 0.3)
    now = [flagged[0], passed[1], flagged[2], passed[3], ROWS.score.between(0.3, 0.7).sum()]
    assert table_in(err) == [
        ([*counts(ROWS, "score", 0.5), 0], "“v1”"),
        (now, "“score”, flagged above 0.7, reviewed above 0.3"),
    ]


def test_several_labels_are_added_up(cli):
    truth, scores = labelled(0, labels=2)
    ROWS[[]].assign(a=truth[:, 0], b=truth[:, 1], p_a=scores[:, 0], p_b=scores[:, 1]).to_csv(
        "r.csv"
    )
    err = cli("build r.csv --label a --label b --score 'p_{}' --review 0.3 -o r.json").err
    found = cells(truth.ravel(), scores.ravel() > 0.5)
    ((numbers, name),) = table_in(err)
    assert numbers == [found[key] for key in ("tp", "fn", "fp", "tn")]
    assert "labels caught" in err and name.endswith("with reviewed labels as not flagged")
