"""The GitHub Action: its steps against a stand-in for gh, and its files against their linters."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from action_runner import ACTION, ARTIFACT_URL, BOT, COMMIT, Runner
from conftest import lacking
from helpers import EXAMPLES, ROOT

from reportgen.render.writers.markdown import MOST_BYTES

PAGE = (ROOT / "docs/pull-requests.md").read_text("utf-8")
FILES = ["report.html", "report.json", "report.md"]


def block(language):
    return re.search(f"(?s)```{language}\n(.*?)```", PAGE)[1]


def needed(program):
    return shutil.which(program) or lacking(f"{program} is not on PATH")


def writing(text, code=0):
    """In place of reportgen, which takes a second. Its seventh argument is the Markdown's path."""
    return f'printf "%s\\n" "{text}" > "$7"; exit {code}'


@pytest.fixture
def runner(tmp_path, monkeypatch):
    needed("jq")
    (tmp_path / "checkout").mkdir()
    monkeypatch.chdir(tmp_path / "checkout")
    return Runner(tmp_path)


@pytest.mark.slow
def test_one_comment_follows_the_gate_from_commit_to_commit(runner):
    shutil.copytree(EXAMPLES, "examples")
    Path("reportgen.toml").write_text(block("toml"))
    job = runner.run()
    (comment,) = runner.comments
    assert (job.code, job.outputs["outcome"]) == (0, "pass"), job.log
    assert job.artifacts == {"model-report": FILES} and "::error" not in job.log
    assert comment["body"].endswith(job.summary) and "Passed. Checks: 3 passed" in job.summary
    assert f"[The full report]({ARTIFACT_URL})" in job.summary and COMMIT in job.summary

    # Inputs that a shell would act on, or a parser take for flags, are only names.
    name = "-a b;$(touch x)`touch y`'\""
    shutil.copy(Path(job.outputs["folder"], "report.json"), f"{name}.json")
    shutil.move("examples/doctor_visits.csv", f"{name}.csv")
    Path(f"{name}.toml").write_text(block("toml").replace("precision>=0.4", "precision>=0.9"))
    job = runner.run(config=f"{name}.toml", data=f"{name}.csv", baseline=f"{name}.json")
    (comment,) = runner.comments
    assert (job.code, job.outputs["outcome"]) == (1, "fail"), job.log
    assert "Failed. Checks: 1 failed" in comment["body"] and "baseline report" in comment["body"]
    assert job.artifacts == {"model-report": FILES} and not {"x", "y"} & {*os.listdir()}

    job = runner.run()
    (comment,) = runner.comments
    assert (job.code, job.outputs["outcome"], job.artifacts) == (2, "error", {})
    assert "no such file" in job.log and "doctor_visits" not in comment["body"]
    assert "were refused" in comment["body"] and "full report" not in comment["body"]


@pytest.mark.parametrize(
    ("program", "code", "outcome", "said"),
    [
        (writing("Undecided", 3), 3, "inconclusive", "Undecided"),
        ("exit 4", 4, "error", "could not run"),
        (writing("Passed", 4), 4, "error", "could not run"),
        ("exit 1", 4, "error", "could not run"),
        ("exit 0", 4, "error", "could not run"),
        ("kill -9 $$", 4, "error", "could not run"),
        ("exec ./not-installed", 4, "error", "could not run"),
    ],
)
@pytest.mark.slow
def test_every_ending_replaces_an_earlier_pass(runner, program, code, outcome, said):
    runner.run(writing("Passed"))
    job = runner.run(program)
    (comment,) = runner.comments
    assert (job.code, job.outputs["outcome"]) == (code, outcome) and "::error" in job.log
    assert said in job.summary and said in comment["body"] and "Passed" not in comment["body"]


def test_the_comment_is_known_by_its_marker_and_its_author(runner):
    runner.run(writing("First"))
    ours = runner.comments[0]["body"]
    others = [("mallory", ours), (BOT, f"> {ours}"), *[(BOT, "Coverage is up")] * 120]
    before = [
        {"id": at, "user": {"login": login}, "body": body}
        for at, (login, body) in enumerate([*others, (BOT, ours)])
    ]
    runner.set_hub(comments=before)
    runner.run(writing("Second"))
    assert runner.comments[:-1] == before[:-1] and "Second" in runner.comments[-1]["body"]

    for _ in range(2):
        runner.run(writing("Other model"), name="other --> <b>")
        runner.run(writing("Own token"), token="own-token")
    *_, second, other, own = runner.comments
    assert len(runner.comments) == len(before) + 2 and "Second" in second["body"]
    assert "<b>" not in other["body"] and own["user"]["login"] == "ada"


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize(
    ("how", "refused", "said"),
    [
        ({"head": "stranger/models"}, [], "::notice"),
        ({}, ["POST"], "pull-requests: write"),
        ({}, ["GET"], "pull-requests: write"),
        ({"token": ""}, [], "::warning"),
        ({"head": None}, [], None),
        ({"comment": "false"}, [], None),
    ],
)
def test_without_a_comment_all_else_is_the_same(runner, code, how, refused, said):
    runner.set_hub(refused=refused)
    job = runner.run(writing("The review", code), **how)
    assert (job.code, runner.comments, [*job.artifacts]) == (code, [], ["model-report"])
    assert job.summary.startswith("The review")
    assert said in job.log if said else not re.search("::(notice|warning)", job.log)


def test_a_slip_in_the_comment_input_is_refused(runner):
    job = runner.run(writing("Passed"), comment="no")
    assert (job.code, runner.comments) == (2, []) and "true or false" in job.log


def test_the_longest_review_fits_a_comment(runner):
    runner.run(writing("x" * MOST_BYTES), name="n" * 1000)
    assert MOST_BYTES < len(runner.comments[0]["body"].encode()) < 65_536 - 500


def test_the_runner_obeys_nothing_that_the_log_quotes(runner):
    lines = runner.run(f"echo '::error::a cell' >&2; {writing('Passed')}").log.splitlines()
    resume = lines[0].removeprefix("::stop-commands::")
    assert lines[1:] == ["::error::a cell", f"::{resume}::"] and len(resume) == 32


def test_no_value_is_pasted_into_a_script():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


def test_every_input_and_output_is_documented():
    documented = re.findall(r"(?m)^\| `([\w-]+)` \|", PAGE)
    assert documented == [*ACTION["inputs"], *ACTION["outputs"]]


def test_the_linters_find_nothing(tmp_path):
    """actionlint reads only an action's inputs, so its steps are given to it as a workflow too."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: each["value"] for name, each in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    (workflows := tmp_path / ".github/workflows").mkdir(parents=True)
    (workflows / "steps.yml").write_text(yaml.safe_dump(steps))
    (workflows / "docs.yml").write_text(block("yaml").replace("OWNER/reportgen@COMMIT", "./"))
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    for command in (
        [needed("actionlint")],
        [needed("shellcheck"), ROOT / ".ci/run", *(ROOT / "action").glob("*.sh")],
    ):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stdout + done.stderr) == (0, "")
