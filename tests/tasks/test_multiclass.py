import numpy as np
import pandas as pd
import pytest
from helpers import codes, linearised_error, many_classes, values_of
from simulations import populations
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.inputs.predictions import Scores
from reportgen.tally.entries import Tally
from reportgen.tasks.multiclass import Multiclass


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_scikit_learn(seed):
    label, scores = many_classes(seed, classes=3 + seed)
    weight = np.random.default_rng(seed).uniform(0.5, 4, len(label)) if seed % 2 else None
    report = reportgen.evaluate(label, scores, weight=weight)
    at = {"y_true": label, "y_pred": scores.argmax(axis=1), "sample_weight": weight}
    expected = {
        "accuracy": sk.accuracy_score(**at),
        "balanced_accuracy": sk.balanced_accuracy_score(**at),
        "f1_macro": sk.f1_score(**at, average="macro"),
        "f1_weighted": sk.f1_score(**at, average="weighted"),
        "precision_macro": sk.precision_score(**at, average="macro"),
        "mcc": sk.matthews_corrcoef(**at),
        "kappa": sk.cohen_kappa_score(label, at["y_pred"], sample_weight=weight),
        "log_loss": sk.log_loss(label, scores, sample_weight=weight),
        "top2_accuracy": sk.top_k_accuracy_score(label, scores, k=2, sample_weight=weight),
        "roc_auc_ovr": sk.roc_auc_score(label, scores, multi_class="ovr", sample_weight=weight),
    }
    if weight is None:
        expected["roc_auc_ovo"] = sk.roc_auc_score(label, scores, multi_class="ovo")
    found = values_of(report.document.lead)
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-10)
    assert report.confusion().to_numpy() == pytest.approx(sk.confusion_matrix(**at))
    assert report.classes.value["f1"].tolist() == pytest.approx(sk.f1_score(**at, average=None))


def test_errors_are_the_linearised_ones():
    label, scores = many_classes(0, rows=90)
    cluster, weight = np.arange(90) // 3, np.random.default_rng(0).uniform(0.5, 4, 90)

    def pairwise(w):
        pairs = [(i, np.isin(label, [i, j])) for i in range(4) for j in range(4) if i != j]
        return np.mean(
            [sk.roc_auc_score(label[r] == i, scores[r, i], sample_weight=w[r]) for i, r in pairs]
        )

    oracles = {
        "f1_macro": lambda w: sk.f1_score(
            label, scores.argmax(1), average="macro", sample_weight=w
        ),
        "roc_auc_ovr": lambda w: sk.roc_auc_score(
            label, scores, multi_class="ovr", sample_weight=w
        ),
        "roc_auc_ovo": pairwise,
    }
    model = Scores("model", "probability", scores, scores.argmax(axis=1))
    rows = Tally(label, [model], populations.design_of(90, weight, cluster))
    analysis = Multiclass(rows, model, populations.TERMS, list("abcd"))
    metrics = analysis.result(None, None).metrics
    for key, oracle in oracles.items():
        error = linearised_error(oracle, weight, cluster)
        assert metrics[key].value == pytest.approx(oracle(weight))
        assert analysis.statistics[key].variance ** 0.5 == pytest.approx(error, rel=1e-5)
        assert 3.92 * error < metrics[key].high - metrics[key].low < 5.5 * error


def test_accuracy_allows_for_mistakes_among_the_rows_that_were_sampled_away():
    label = np.repeat([0, 1, 2], [40, 20, 20])
    predicted = np.where(np.arange(80) >= 76, 1, label)
    found = reportgen.evaluate(label, predicted=predicted, downsampled=0.01).metrics.loc["accuracy"]
    # Nearly all the weight is on 40 rows, of which none is wrong.
    assert found.low == pytest.approx(proportion_confint(40, 40, method="wilson")[0], abs=0.003)


def test_a_class_that_is_never_predicted():
    truth, guess = ["cat", "cat", "dog", "bird", "dog"], ["cat", "dog", "dog", "cat", "dog"]
    report = reportgen.evaluate(truth, predicted=guess)
    assert report.metrics.value["f1_macro"] == pytest.approx(
        sk.f1_score(truth, guess, average="macro")
    )
    assert report.classes.loc["precision"].set_index("class").value.isna().to_dict() == {
        "bird": True,
        "cat": False,
        "dog": False,
    }
    assert "never_predicted" in codes(report)
    assert report.metrics.low.notna().all()


def test_a_class_against_the_rest_is_the_two_class_report():
    label, scores = many_classes(1)
    whole = reportgen.evaluate(label, scores)
    alone = reportgen.evaluate(label, scores, positive=2, one_vs_rest=True)
    assert whole.at(0.3, positive=2).equals(alone.at(0.3))
    assert (
        whole.document.lead.one_vs_rest[2].metrics["roc_auc"]
        == alone.document.lead.metrics["roc_auc"]
    )


def test_confidence_trades_answers_for_accuracy():
    label, scores = many_classes(2)
    sweep = reportgen.evaluate(label, scores, threshold=0.6).document.lead.confidence
    answered, at = scores.max(axis=1) > 0.6, sweep.threshold.index(0.6)
    right = (scores.argmax(axis=1) == label)[answered]
    assert (sweep.tp[at], sweep.fp[at]) == (right.sum(), (~right).sum())


def test_columns_are_matched_to_classes_by_name(built, refused):
    label, scores = many_classes(3, classes=3)
    names = np.array(["owl", "ant", "Bee"])
    table = pd.DataFrame(scores, columns=[f"prob_{name.lower()}" for name in names]).assign(
        label=names[label]
    )
    table.to_csv("many.csv", index=False)
    for options in ("", "--score 'prob_{}'"):
        (result,) = built("many.csv", options)["results"]
        assert result["classes"] == list(names)
        assert result["confusion"] == sk.confusion_matrix(label, scores.argmax(axis=1)).tolist()
    table.drop(columns="prob_bee").to_csv("short.csv", index=False)
    assert 'no score for the class "Bee"' in refused("short.csv --score 'prob_{}'")
    # A class that no row has must not be overlooked.
    table[table.label != "Bee"].to_csv("two.csv", index=False)
    assert len(built("two.csv")["classes"]) == 3


def test_a_matrix_follows_scikit_learns_order_of_classes():
    label, scores = many_classes(4, classes=12)
    numbers = np.arange(12)
    for names in (np.sort(numbers.astype(str)), numbers + 1, pd.Categorical(numbers + 1)):
        report = reportgen.evaluate(names[label], scores)
        assert report.metrics.value["accuracy"] == (scores.argmax(axis=1) == label).mean()


def test_none_and_na_among_words_are_classes():
    regions = reportgen.evaluate(["NA", "EU", "AS"], predicted=["NA", "EU", "EU"])
    assert regions.document.classes == ["AS", "EU", "NA"]
    report = reportgen.evaluate(["None", "Mild", "Severe"], predicted=["None", "None", "Severe"])
    assert report.document.classes == ["Mild", "None", "Severe"]


def test_letters_that_differ_in_case_are_two_classes():
    assert (
        reportgen.evaluate(list("aAbc"), predicted=list("aabc")).metrics.value["accuracy"] == 0.75
    )


def test_sources_segments_and_models_work_with_many_classes():
    label, sharp = many_classes(5, rows=900, strength=3)
    blunt = many_classes(6, rows=900)[1]
    group = np.tile(["a", "b", "c"], 300)
    report = reportgen.evaluate(
        label, {"old": blunt, "new": sharp}, by=group, split=["test", "val"] * 450
    )
    assert report.comparisons.loc["accuracy"].verdict.tolist() == ["better", "better"]
    rows = (group == "b") & (np.arange(900) % 2 == 0)
    found = report.segments.loc["accuracy"].query(
        "model == 'new' and split == 'test' and segment == 'b'"
    )
    assert found.value.item() == (sharp.argmax(axis=1) == label)[rows].mean()
    assert "is better than the baseline" in report.to_html()


def test_a_thousand_classes_show_the_worst_and_fold_the_rest():
    label = np.arange(5000) % 1000
    page = reportgen.evaluate(label, predicted=np.where(label < 4, label + 1, label)).to_html()
    assert "other 989 share the last row and column" in " ".join(page.split())
    assert "“0” is taken for “1”" in page
