"""Cross-validation: the folds' figures, the test over folds, and what is said of them."""

import numpy as np
import pandas as pd
import pytest
from helpers import cells, codes, counts_of, labelled, many_classes, reloaded, sample
from made import ranked, said
from scipy import stats
from sklearn import metrics

import reportgen


def folded(frame, folds=5, name="fold"):
    return frame.assign(**{name: np.arange(len(frame)) % folds + 1})


def evaluate(frame, **options):
    return reportgen.evaluate(data=frame, **{"fold": "fold", "score": "score"} | options)


def aucs(frame, score, weight=None):
    return np.array([
        metrics.roc_auc_score(rows.label, rows[score], sample_weight=weight and rows[weight])
        for _, rows in frame.groupby("fold")
    ])  # fmt: skip


@pytest.mark.parametrize(("digits", "weight"), [(None, None), (1, "w")])
def test_each_fold_and_their_spread_agree_with_scikit_learn(digits, weight):
    frame = folded(sample(0, rows=600, digits=digits), 12)
    report, due = reloaded(evaluate(frame, weight=weight, amount="n")), aucs(frame, "score", weight)
    folds, auc = report.folds("score", None), report.lead.metrics["roc_auc"]
    assert [each.fold for each in folds] == [str(number) for number in range(1, 13)]
    assert [each.metrics["roc_auc"].value for each in folds] == pytest.approx(due)
    assert (auc.fold_mean, auc.fold_sd) == pytest.approx((due.mean(), due.std(ddof=1)))
    third = frame[frame.fold == 3]
    assert counts_of(folds[2]) == pytest.approx(
        cells(third.label, third.score > 0.5, weight and third.w)
    )


def repeated(once, times, seed=0):
    rng = np.random.default_rng(seed)
    folds = ([f"r{k}f{n}" for n in rng.permutation(len(once)) % 5] for k in range(times))
    return pd.concat([once.assign(id=once.index, fold=each) for each in folds], ignore_index=True)


def test_repeats_neither_add_certainty_nor_shrink_a_fold():
    once = sample(15, rows=500)
    both = {"score": ["score", "other"]}
    stacked = reportgen.evaluate(data=pd.concat([once] * 10), **both)
    assert stacked.verdict.outcome != "unclear", "as new cases, the repeats would decide it"
    report = reloaded(evaluate(repeated(once, 10), id="id", **both))
    assert report.verdict.outcome == "unclear"
    assert sum(counts_of(report.lead).values()) == pytest.approx(500)
    assert {sum(counts_of(each).values()) for each in report.folds("score", None)} == {100}


@pytest.mark.parametrize("times", [1, 3])
def test_the_corrected_resampled_t_test(times):
    frame = repeated(sample(1, rows=500), times)
    change = (
        evaluate(frame, id="id", score=["score", "other"])
        .document.comparisons[0]
        .metrics["roc_auc"]
    )
    each = aucs(frame, "other") - aucs(frame, "score")
    error, t = np.sqrt((1 / len(each) + 100 / 400) * each.var(ddof=1)), stats.t(len(each) - 1)
    own = change.over_folds
    assert (own.low, own.high) == pytest.approx(each.mean() + error * np.array(t.interval(0.95)))
    assert own.p == pytest.approx(2 * t.sf(abs(each.mean()) / error))
    assert change.low == min(own.low, change.over_cases.low)
    assert change.high == max(own.high, change.over_cases.high)


def lucky_fold():
    """The new model is far better in one fold, and level in the others."""
    frame = folded(ranked(0, rows=5000, old=1.0, new=3.0))
    return frame.assign(new=frame.new.where(frame.fold == 1, frame.old))


def test_a_model_is_better_only_where_both_tests_agree():
    both = {"score": ["old", "new"], "no_worse": "roc_auc"}
    assert reportgen.evaluate(data=lucky_fold(), **both).verdict.outcome == "better"
    report = evaluate(lucky_fold(), **both)
    assert (report.verdict.outcome, report.gate.outcome) == ("unclear", "inconclusive")
    assert evaluate(lucky_fold(), score=["old", "new"], lead="old").verdict.outcome == "unclear"
    steady = evaluate(folded(ranked(0, rows=5000, old=1.0, new=1.5)), **both)
    assert steady.verdict.outcome == "better" and steady.gate.passed


def test_so_it_is_between_saved_reports_and_in_a_what_if(tmp_path):
    frame = lucky_fold()
    old, new = (evaluate(frame, score=name, payoff="tp=5,fp=-1") for name in ("old", "new"))
    assert reportgen.compare(old, new).verdict.outcome == "unclear"
    assert new.check(no_worse="roc_auc", baseline=old).outcome == "inconclusive"
    other_folds = evaluate(folded(frame, 4), score="old")
    change = reportgen.compare(other_folds, new).document.overall.metrics["roc_auc"]
    assert change.over_cases.low > 0 > change.over_folds.low
    evaluate(frame, score=["old", "new"]).save(tmp_path / "r.json", threshold=0.4)
    moved = reportgen.load(tmp_path / "r.json").document
    built = evaluate(frame, score=["old", "new"], threshold=0.4).document
    assert moved.lead.metrics["recall"].fold_sd == built.lead.metrics["recall"].fold_sd
    for key in ("recall", "roc_auc"):
        assert moved.comparisons[0].metrics[key] == built.comparisons[0].metrics[key]


def test_folds_that_can_not_test_a_change_let_nothing_pass():
    frame = ranked(0, rows=2000, old=1.0, new=2.0)
    report = evaluate(frame.assign(fold=frame.label), score=["old", "new"], no_worse="roc_auc:0.1")
    assert (report.verdict.outcome, report.gate.outcome) == ("unclear", "inconclusive")


def test_equal_models_agree_in_every_fold():
    frame = folded(sample(0)).assign(other=lambda f: f.score)
    change = (
        evaluate(frame, score=["score", "other"], threshold=0.99).document.comparisons[0].metrics
    )
    assert (change["recall"].p, change["recall"].over_folds.high) == (1, 0)
    assert change["precision"].value is None


def test_a_holdout_beside_the_folds_takes_their_threshold():
    frame = folded(sample(2, rows=900))
    frame = frame.assign(
        source=frame.source.replace("validation", "cv"),
        fold=frame.fold.where(frame.source != "holdout"),
    )
    report = reloaded(
        evaluate(
            frame, split="source", tune_on="cv", threshold="recall>=0.8", score=["score", "other"]
        )
    )
    crossed, held = (report.result("score", name) for name in ("cv", "holdout"))
    assert held.threshold == crossed.threshold and report.primary == "holdout"
    assert (len(report.folds("score", "cv")), report.folds("score", "holdout")) == (5, [])
    tests = [
        report.comparison("other", name).metrics["roc_auc"].over_folds for name in ("cv", "holdout")
    ]
    assert tests[0] and not tests[1] and held.metrics["roc_auc"].fold_mean is None


def test_many_classes_and_several_labels_have_folds_too():
    label, scores = many_classes(0)
    folds = np.arange(len(label)) % 4
    accuracy = reloaded(reportgen.evaluate(label, scores, fold=folds)).lead.metrics["accuracy"]
    each = pd.Series(scores.argmax(axis=1) == label).groupby(folds).mean()
    assert (accuracy.fold_mean, accuracy.fold_sd) == pytest.approx((each.mean(), each.std()))
    frame = folded(labelled(0, rows=900), 3)
    report = reloaded(evaluate(frame, label="y_{}", score=["old=p_{}", "new=q_{}"]))
    areas = [
        metrics.average_precision_score(f.filter(like="y_"), f.filter(like="q_"))
        for _, f in frame.groupby("fold")
    ]
    assert report.lead.metrics["average_precision_macro"].fold_mean == pytest.approx(np.mean(areas))
    assert report.comparison("new", None).metrics["average_precision_macro"].over_folds.p
    assert report.of_label("a").comparison("new", None).metrics["recall"].over_folds.p


@pytest.mark.parametrize(
    ("odd", "gap", "ending"),
    [([3], 0.2, "other folds."), ([2], 4, "other folds."), ([1, 4], 0.1, "”.")],
)
def test_a_fold_that_stands_out_is_named(odd, gap, ending):
    frame = folded(ranked(0, rows=6000, score=1.6, other=gap), 10)
    report = evaluate(frame.assign(score=frame.score.mask(frame.fold.isin(odd), frame.other)))
    (notice,) = (each for each in report.notices if each.code == "fold_stands_out")
    assert int(notice.fold) in odd and notice.text.endswith(ending)
    assert notice.text.startswith(f"The model stands out in fold “{notice.fold}”: there a positive")
    assert all(f"“{each}”" in notice.text for each in odd)


def test_even_folds_get_no_notice():
    found = [codes(evaluate(folded(ranked(seed, rows=600, score=1.5)))) for seed in range(30)]
    assert sum("fold_stands_out" in each or "folds_unalike" in each for each in found) <= 2


def test_folds_on_different_scales_understate_the_model():
    frame = folded(ranked(0, score=1.5, other=(1.5, 3)))
    frame["score"] = frame.score.mask(frame.fold < 3, frame.other)
    (text,) = said(evaluate(frame), "folds_unalike")
    assert f"{aucs(frame, 'score').mean():.3f} within a fold" in text and "understate" in text
