"""Each recipe of the docs runs as it stands, against the real library."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLES, ROOT
from sklearn import metrics
from sklearn.model_selection import cross_val_score

import reportgen

PAGE = (ROOT / "docs/recipes.md").read_text("utf-8")
RECIPES = {
    part.partition(":")[0]: "\n".join(re.findall(r"(?s)```python\n(.*?)```", part))
    for part in PAGE.split("\n## ")[1:]
}


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "examples")


def run(name):
    exec(RECIPES[name], names := {})
    return names


def test_no_recipe_is_without_its_test():
    assert [*RECIPES] == ["scikit-learn", "PyTorch", "MLflow", "pytest"]


def test_cross_validation_agrees_with_scikit_learns_own():
    names = run("scikit-learn")
    found = names["report"].metrics.loc["roc_auc"].set_index("model")
    for name, model in names["models"].items():
        each = cross_val_score(model, names["X"], names["y"], cv=names["splits"], scoring="roc_auc")
        pooled = metrics.roc_auc_score(names["y"], names["scores"][name][:, 1])
        wanted = [pooled, each.mean(), each.std(ddof=1)]
        assert [*found.loc[name, ["value", "fold_mean", "fold_sd"]]] == pytest.approx(wanted)


@pytest.mark.recipes
def test_a_pytorch_loop_passes_its_tensors_as_they_are():
    names = run("PyTorch")
    torch, logits = names["torch"], names["logits"]
    assert all(batch.requires_grad and batch.dtype == torch.bfloat16 for batch in logits)
    labels, whole = torch.cat(names["labels"]), torch.cat(logits)
    wanted = {
        "accuracy": (whole.argmax(1) == labels).double().mean().item(),
        "log_loss": torch.nn.functional.cross_entropy(whole.double(), labels).item(),
    }
    assert wanted["accuracy"] > 0.8
    for report in (
        reportgen.load("digits.html"),
        reportgen.evaluate(labels, whole, score_is="logit"),
    ):
        assert {key: report.to_dict()[key] for key in wanted} == pytest.approx(wanted, rel=1e-5)


@pytest.mark.recipes
def test_mlflow_keeps_the_figures_and_the_report(monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    names = run("MLflow")
    stored = names["mlflow"].get_run(names["run"].info.run_id)
    rows = np.genfromtxt("examples/doctor_visits.csv", delimiter=",", names=True, dtype=None)
    rows = rows[rows["split"] == "holdout"]
    for model in ("logistic", "boosting"):
        wanted = metrics.roc_auc_score(rows["heavy_use"], rows[model])
        assert stored.data.metrics[f"{model}/roc_auc"] == pytest.approx(wanted)
    assert stored.data.tags["verdict"] == "better" and Path("mlflow.db").exists()
    assert reportgen.load(names["earlier"]).to_dict(intervals=True) == stored.data.metrics


def test_a_test_of_the_model_passes_and_says_why_it_fails():
    Path("test_model.py").write_text(RECIPES["pytest"])
    Path("test_stricter.py").write_text(RECIPES["pytest"].replace("recall>=0.4", "recall>=0.9"))
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--tb=short"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    assert "1 failed, 5 passed" in printed and "FAILED test_stricter.py" in printed
    assert "fail: recall>=0.9 (boosting on holdout): 49.0%" in printed
