"""Runs the steps of action.yml as GitHub's runner would, with stand-ins for what is GitHub's."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from helpers import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")
BOT, COMMIT = "github-actions[bot]", "c0ffee" * 6 + "0123"
ARTIFACT_URL = "https://github.invalid/acme/models/actions/runs/5/artifacts/9"


@dataclass
class Job:
    """`code` is that of the first step that failed."""

    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    artifacts: dict = field(default_factory=dict)


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


class Runner:
    """Runs jobs in the current folder, for pull request 7 of acme/models."""

    def __init__(self, folder):
        self.folder, self.hub = folder, folder / "hub.json"
        self.python = shlex.quote(sys.executable)
        gh = shlex.quote(str(ROOT / "tests/action/fake_gh.py"))
        write_program(folder / "bin/gh", f'exec {self.python} -S {gh} "$@"')
        self.set_hub(comments=[], refused=[], tokens={"job-token": BOT, "own-token": "ada"})

    def set_hub(self, **changes):
        state = json.loads(self.hub.read_text()) if self.hub.exists() else {}
        self.hub.write_text(json.dumps(state | changes))

    @property
    def comments(self):
        return json.loads(self.hub.read_text())["comments"]

    def run(self, program=None, head="acme/models", install=False, **inputs):
        """Unless it is to `install`, reportgen is this checkout's, or else the shell `program`."""
        job, temp = Job(), Path(tempfile.mkdtemp(" temp", dir=self.folder))
        context = {"github.token": "job-token"}
        if head:
            event = {"number": "7", "head.repo.full_name": head, "head.sha": COMMIT}
            context |= {f"github.event.pull_request.{key}": value for key, value in event.items()}

        def filled(value):
            return EXPRESSION.sub(lambda found: context.get(found[1], ""), str(value))

        for name, declared in ACTION["inputs"].items():
            context[f"inputs.{name}"] = inputs.pop(name, filled(declared["default"]))
        assert not inputs
        for step in ACTION["runs"]["steps"]:
            if not self._is_run(step, job, context):
                continue
            given = {key: filled(value) for key, value in step.get("with", {}).items()}
            if step.get("uses", "").startswith("actions/setup-python@"):
                outputs = {"python-path": sys.executable}
            elif step.get("uses", "").startswith("actions/upload-artifact@"):
                job.artifacts[given["name"]] = sorted(os.listdir(given["path"]))
                outputs = {"artifact-url": ARTIFACT_URL}
            elif step.get("id") == "install" and not install:
                script = program or f'exec {self.python} -m reportgen "$@"'
                write_program(temp / "reportgen-venv/bin/reportgen", script)
                outputs = {}
            else:
                own = {key: filled(value) for key, value in step["env"].items()}
                outputs = self._shell(step["run"], own, temp, job)
            context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        job.summary = (temp / "summary").read_text("utf-8")
        job.outputs = {name: filled(each["value"]) for name, each in ACTION["outputs"].items()}
        return job

    def _is_run(self, step, job, context):
        if "if" not in step:
            return job.code == 0
        form = r"\$\{\{ !cancelled\(\)(?: && (\S+) != '(\w+)')? \}\}"
        name, value = re.fullmatch(form, step["if"]).groups()
        return not name or context.get(name) != value

    def _shell(self, script, own, temp, job):
        (output := temp / "output").write_text("")
        environment = {
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HUB": str(self.hub),
            "RUNNER_TEMP": str(temp),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_SERVER_URL": "https://github.invalid",
            "GITHUB_REPOSITORY": "acme/models",
            "GITHUB_RUN_ID": "5",
            "GITHUB_SHA": "f" * 40,
        }
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
            env=os.environ | environment | own,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        job.code, job.log = job.code or done.returncode, job.log + done.stdout
        return dict(line.split("=", 1) for line in output.read_text().splitlines())
