"""A plain install works away from the checkout. Run by make test-install, since it downloads."""

import re
import shutil
import subprocess
import sys
import venv

import pytest
from action_runner import Runner
from helpers import EXAMPLES, ROOT

# Each with the code of mypy's error.
SLIPS = {
    "reportgen.evaluate([1], [0.5], treshold=0.5)": "call-arg",
    "reportgen.evaluate([1], [0.5], score_is='logits')": "arg-type",
    "reportgen.evalute([1], [0.5])": "attr-defined",
    "reportgen.load('a').check(no_wrose='f1')": "call-arg",
    "reportgen.load('a').save('b', papr='a4')": "call-arg",
    "reportgen.load('a').chart('trend', colum='age')": "call-arg",
    "reportgen.compare('a', 'b', titel='c')": "call-arg",
    "reportgen.archive('a', 'b', relase='c')": "call-arg",
}


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_makes_the_demo(tmp_path, source):
    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
        (target,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env/bin"
    run(programs / "pip", "install", "--no-compile", target)
    run(programs / "reportgen", "demo")
    assert "Of 1,600 patients" in (tmp_path / "output/readmission.html").read_text("utf-8")
    script = (
        "import reportgen; chart = reportgen.load('output/infection.html').chart('roc');"
        "print(chart.layer[0].mark.type, reportgen.__file__)"
    )
    assert run(programs / "python", "-c", script).startswith(f"rule {tmp_path}")
    if source == "wheel":
        check_types(tmp_path, programs / "python")


def check_types(folder, python):
    """A user's script runs and passes mypy, and each slip in another is found."""
    shutil.copy(ROOT / "tests/api/users_script.py", folder)
    subprocess.run([python, "users_script.py"], cwd=folder, check=True)
    (folder / "slips.py").write_text("\n".join(["import reportgen", *SLIPS]))
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python]
    done = subprocess.run(
        [*mypy, "users_script.py", "slips.py"], cwd=folder, capture_output=True, text=True
    )
    found = re.findall(r"(?m)^(\S+):(\d+): error: .*\[(.*)\]$", done.stdout)
    wanted = [("slips.py", str(at), code) for at, code in enumerate(SLIPS.values(), 2)]
    assert found == wanted, done.stdout + done.stderr


@pytest.mark.install
def test_the_action_installs_its_own_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = Runner(tmp_path)
    job = runner.run(install=True, config=str(EXAMPLES / "readmission.toml"))
    assert job.code == 0, job.log
    assert "Of 1,600 patients" in runner.comments[0]["body"]
