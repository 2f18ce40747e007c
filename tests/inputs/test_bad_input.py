"""Each fault gets one message that says where, what and what to do; and harms nothing."""

import gzip
import io
import os
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, sample

import reportgen
from reportgen import limits
from reportgen.cli import progress

GOOD = "label,score\n1,0.9\n0,0.2\n"


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (GOOD, "--score scor", ['no column "scor"', 'Did you mean "score"?']),
        (GOOD, "--positive 2", ['no class "2"', '"0" and "1"']),
        ("label,score\ncat,1\ndog,0\n", "", ['"cat" and "dog"', "--positive dog"]),
        ("a,b\n1,0.5\n", "", ["--label", '"a" and "b"']),
        ("label,score,prob\n1,0.5,0.5\n", "", ["--score", '"score" and "prob"']),
        (
            'Title\n\nlabel,score,note\n1,0.9,"a\nb"\n\n0,high,c\n',
            "",
            ["line 7", '"score"', '"high"'],
        ),
        (GOOD + "1,\n", "", ["line 4", "score", "--drop-missing"]),
        (GOOD + "1,-inf\n", "", ["line 4", '"-inf"', "--drop-missing"]),
        (GOOD + "NA,0.3\n", "", ["line 4", "label", "--drop-missing"]),
        (GOOD * 1 + "1,0.1\n0,0.4\n2,0.3\n", "", ["line 6", '"2"', "--one-vs-rest"]),
        (GOOD + "1", "", ["line 4", "cut off"]),
        (GOOD + "1,0,35\n", "", ["line 4", "quotes"]),
        ('label,score,note\n1,0.9,"open, and\n0,0.2,x\n', "", ["line 2", "does not close"]),
        ("label;score\n1;0,9\n0;0.25\n1;0,7\n", "", ["line 3", "decimal mark"]),
        ("label,score\n1,90%\n0,20\n", "", ["line 3", "--score-is percent"]),
        ("label,score\n1,120\n0,20\n", "--score-is percent", ["line 2", "0..100"]),
        ("label,score,w\n1,0.9,1\n0,0.2,-3\n", "--weight w", ["line 3", '"-3"']),
        ("label,score,w\n1,0.9,0\n0,0.2,0\n", "--weight w", ['"w"', "above 0"]),
        ("label,score,w\n1,0.9,1.5\n0,0.2,1\n", "--count w", ['"1.5"', "--weight"]),
        ("label,score,score\n1,0.9,0.1\n", "", ['2 columns are named "score"']),
        ("label,score\n", "", ["no rows"]),
        ("", "", ["empty"]),
        ("Dear all,\nthe model is fine.\n", "", ["--label"]),
        (
            "label,score\n" + "".join(f"{n}.5,0.1\n" for n in range(40)),
            "",
            ["continuous", "classifiers"],
        ),
        ('{"label": 1, "score": 0.5}\n{"label": 0, "sco', "", ["line 2", "JSON"]),
        (GOOD, "--where label=7", ['never holds "7"']),
    ],
)
def test_bad_files(refused, text, options, words):
    Path("bad.csv").write_text(text)
    message = refused("bad.csv", options)
    assert message.startswith("error: bad.csv") and message.count("\n") == 1
    assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--threshold half", "give a number, max:METRIC"),
        ("--threshold nan", "give a number, max:METRIC"),
        ("--threshold 50", "Did you mean 0.5?"),
        ("--threshold max:recal", 'Did you mean "recall"?'),
        ("--threshold max:fpr", "min:fpr"),
        ("--threshold max:payoff", "needs --payoff"),
        ("--threshold recall>=90", "from 0 to 1"),
        ("--threshold new=0.5", 'the models are "score"'),
        ("--level 95", "--level"),
        ("--payoff tp=1,tx=2", "--payoff"),
        ("--downsampled 10", "share kept"),
        ("--tune-on validation", "needs --split"),
        ("--label label --score label", "the truth and as the prediction"),
        ("--truth other.csv", "--id"),
        ("--accent red;x", "--accent"),
        ("--encoding rot13", "--encoding"),
        ("--treshold 0.5", 'Did you mean "--threshold"?'),
        ("--notes none.md", "none.md"),
        ("--config none.toml", "none.toml"),
        ("--score score " * 51, "limit is 50"),
    ],
)
def test_bad_options(refused, options, words):
    Path("good.csv").write_text(GOOD)
    assert words in refused("good.csv", options)


@pytest.mark.parametrize("name", ["scores.parquet", "scores.xlsx", "scores.tsv.gz", "scores.jsonl"])
def test_a_file_cut_off_or_corrupt_anywhere_is_refused_or_read(cli, name):
    whole, rng = (DATA / name).read_bytes(), np.random.default_rng(0)
    for place in rng.integers(1, len(whole) - 12, 25):
        Path(name).write_bytes(whole[:place])
        assert cli("build", name, "-o r.json").code == 2 or name.endswith("jsonl")
        Path(name).write_bytes(whole[:place] + rng.bytes(3) + whole[place + 3 :])
        assert cli("build", name, "-o r.json").code in (0, 2)


def test_things_that_are_no_table(refused):
    Path("scores.csv").write_text(GOOD)
    assert 'no such file. Did you mean "scores.csv"?' in refused("score.csv")
    Path("empty").mkdir()
    assert "no data files" in refused("empty")
    Path("empty/_delta_log").mkdir()
    assert "Delta table" in refused("empty")
    Path("picture.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + np.random.default_rng(0).bytes(500))
    assert "not a table" in refused("picture.csv")
    Path("cut.csv.gz").write_bytes(gzip.compress(GOOD.encode() * 100)[:-12])
    assert "cut off" in refused("cut.csv.gz")
    with zipfile.ZipFile("folder.zip", "w") as archive:
        archive.mkdir("scores")
    assert "holds no files" in refused("folder.zip")


def test_each_interface_is_advised_in_its_own_words(refused):
    Path("pets.csv").write_text("label,score\ncat,0.1\ndog,0.9\n")
    assert "e.g. --positive dog." in refused("pets.csv")
    with pytest.raises(reportgen.InputError, match=r'e\.g\. positive="dog"\.'):
        reportgen.evaluate(data="pets.csv")


@pytest.mark.parametrize("name", ["True", "it's $5", "-ve", "x" * 90])
def test_the_advice_works_as_it_is_given(built, refused, name):
    Path("odd.csv").write_text(f"label,score\n!,0.1\n{name},0.9\n")
    advice = refused("odd.csv").rpartition("e.g. ")[2].removesuffix(".\n")
    assert built("odd.csv", advice)["results"][0]["counts"]["tp"] == 1


def test_limits(refused, monkeypatch):
    sample(0).to_csv("s.csv")
    assert "limit for --split is 50" in refused("s.csv --split person")
    pd.DataFrame({"label": [f"c{n}" for n in range(2500)], "predicted": "c1"}).to_csv("k.csv")
    assert "limit is 2,000 classes" in refused("k.csv")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    assert "unpacks to" in refused(DATA / "scores.xlsx")


def test_outputs_are_all_or_nothing_and_never_the_input(cli):
    Path("data.json").write_text('[{"label": 1, "score": 0.9}]')
    Path("link.json").symlink_to("data.json")
    Path("kept.md").write_text("kept")
    Path("folder.json").mkdir()
    for target in ("data.json", "link.json", "folder.json", "kept.md/r.json", "report.docx"):
        done = cli("build data.json -o kept.md -o", target)
        assert (done.code, target in done.err) == (2, True)
    assert Path("kept.md").read_text() == "kept" and "label" in Path("data.json").read_text()
    assert sorted(os.listdir()) == ["data.json", "folder.json", "kept.md", "link.json"]


def test_the_default_output_is_named_after_the_data(cli):
    assert cli("build", DATA / "scores.tsv.gz").out == f"{Path('output/scores.html')}\n"
    assert reportgen.load("output/scores.html").document.lead.rows == 10


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe and SIGINT")
def test_ctrl_c_leaves_nothing_behind(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [sys.executable, "-m", "reportgen", "build", "pipe"]

    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits ignoring them

    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=heed_interrupts
    ) as job:
        with (tmp_path / "pipe").open("w"):  # opens once the job is reading
            job.send_signal(signal.SIGINT)
        assert (job.stderr.read(), job.wait()) == (b"Interrupted.\n", 130)
    assert os.listdir(tmp_path) == ["pipe"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: reportgen.evaluate([1, 0], [0.5]), "score has 1 rows, but label has 2"),
        (lambda: reportgen.evaluate([], []), "no rows"),
        (lambda: reportgen.evaluate([], [], by=[]), "no rows"),
        (lambda: reportgen.evaluate("label", "score"), "data="),
        (lambda: reportgen.evaluate([1, 0], [0.5, None]), "position 1.*drop_missing=True"),
        (lambda: reportgen.evaluate([1, np.nan], [0.5, 0.2]), "position 1.*no label"),
        (lambda: reportgen.evaluate([1, 0], [0.5, 0.2], treshold=1), 'Did you mean "threshold"'),
        (
            lambda: reportgen.evaluate(pd.Series([1, 0], [7, 8]), pd.Series([0.9, 0.1], [8, 7])),
            "indexes",
        ),
        (lambda: reportgen.evaluate(np.ones((2, 2)), [0.5, 0.2]), "has one score a row"),
        (lambda: reportgen.evaluate(["a", "b"], np.ones((2, 3)) / 3), "classes="),
        (lambda: reportgen.evaluate([1, 2], np.ones((2, 3)) / 3), "classes="),
        (lambda: reportgen.evaluate([1, 0], np.array(0.5)), "a value for each row"),
        (lambda: reportgen.evaluate([1, 0, 1], predicted=[0.9, 0.0, 0.9]), "with score="),
        (lambda: reportgen.evaluate(list("NF"), [0.1, 0.9]), "Say which is positive"),
        (lambda: reportgen.evaluate(data=42), "Give a path"),
        (lambda: reportgen.evaluate([1, 0], [0.5, 0.2]).chart("pie"), "The charts are"),
    ],
)
def test_python_raises_one_family_of_errors(call, words):
    with pytest.raises(reportgen.ReportgenError, match=words):
        call()


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_in_a_terminal(monkeypatch, is_terminal):
    screen, drawn = io.StringIO(), threading.Event()
    screen.isatty = lambda: is_terminal
    screen.flush = lambda: "Reading" in screen.getvalue() and drawn.set()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress(2) as step:
        step("Reading")
        assert drawn.wait(10 if is_terminal else 0.3) == is_terminal
    assert bool(screen.getvalue()) == is_terminal
