"""A review band, against counting the rows and against trying every threshold."""

import numpy as np
import pytest
from helpers import cells, counts_of, linearised_error, reloaded, sample, values_of
from scipy.stats import binomtest

import reportgen
from reportgen import SettingsError

GAINS = {"tp": 10, "fp": -6, "fn": -20, "tn": 1, "review": -2}


def evaluate(frame, **options):
    return reportgen.evaluate(
        data=frame, **{"score": "score", "threshold": 0.7, "review": 0.2} | options
    )


def gains(frame, high, low, score="score"):
    """Each row's, where the reviewer is right."""
    is_flagged, label = frame[score] > high, frame.label == 1
    right, in_band = np.where(label, GAINS["tp"], GAINS["tn"]), (frame[score] > low) & ~is_flagged
    left = np.where(label, GAINS["fn"], GAINS["tn"])
    flagged = np.where(label, GAINS["tp"], GAINS["fp"])
    return np.select([is_flagged, in_band], [flagged, right + GAINS["review"]], left)


@pytest.mark.parametrize("seed", range(6))
def test_the_band_is_counted_in_the_whole_and_in_each_part(seed):
    frame = sample(seed, digits=1 if seed % 2 else None).assign(fold=lambda f: f.index % 3)
    options = [{}, {"count": "n"}, {"weight": "w", "cluster": "person"}][seed // 2]
    frame["weight"] = frame[options.get("weight", options.get("count"))] if options else 1.0
    report = reloaded(evaluate(frame, payoff=GAINS, by="region", fold="fold", **options))
    parts = [frame, *(rows for by in ("region", "fold") for _, rows in frame.groupby(by))]
    for result, rows in zip(report.results, parts, strict=True):
        band = cells(rows.label, (rows.score > 0.2) & (rows.score <= 0.7), rows.weight)
        passed = cells(rows.label, rows.score > 0.2, rows.weight)
        assert counts_of(result) == pytest.approx(cells(rows.label, rows.score > 0.7, rows.weight))
        assert (result.review.positives, result.review.negatives) == pytest.approx(
            (band["tp"], band["fp"])
        )
        found = values_of(result)
        assert found["review_rate"] == pytest.approx((band["tp"] + band["fp"]) / rows.weight.sum())
        assert found["recall_with_review"] == pytest.approx(
            passed["tp"] / (passed["tp"] + passed["fn"])
        )
        assert found["payoff"] == pytest.approx(gains(rows, 0.7, 0.2) @ rows.weight)
    assert 0.2 in report.lead.sweep.threshold or report.lead.sweep.scores


def test_its_intervals():
    frame = sample(0, rows=1500)
    plain = evaluate(frame).document.lead.metrics["review_rate"]
    due = binomtest(int(frame.score.between(0.2, 0.7).sum()), 1500).proportion_ci(method="wilson")
    assert (plain.low, plain.high) == pytest.approx(tuple(due))
    payoff = evaluate(frame, payoff=GAINS, weight="w", cluster="person").document.lead.metrics[
        "payoff"
    ]
    each = gains(frame, 0.7, 0.2)
    error = linearised_error(lambda w: np.average(each, weights=w), frame.w, frame.person)
    assert (payoff.high - payoff.low) / 2 == pytest.approx(1.96 * error * frame.w.sum(), rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_goals_count_the_reviewed_as_caught(seed):
    frame = sample(seed, rows=600, digits=2 if seed % 2 else None)
    cuts, positives = np.sort(np.append(frame.score.unique(), [0])), frame.score[frame.label == 1]

    def chosen(goal):
        return evaluate(frame, review=goal).document.lead

    caught = chosen("recall>=0.95").metrics["recall_with_review"]
    assert caught.value == min(x for x in ((positives > cut).mean() for cut in cuts) if x >= 0.95)
    assert caught.expected is not None
    fitting = [cut for cut in cuts if ((frame.score > cut) & (frame.score <= 0.7)).mean() <= 0.2]
    budget = chosen("review_rate<=0.2").metrics
    assert budget["review_rate"].value <= 0.2
    assert budget["recall_with_review"].value == (positives > min(fitting)).mean()
    assert 0.15 < chosen("review_rate.high<=0.2").metrics["review_rate"].high <= 0.2
    assert chosen("recall.low>=0.9").metrics["recall_with_review"].low >= 0.9


def test_both_thresholds_can_be_chosen_for_the_payoff():
    frame = sample(1, rows=400, digits=2)
    cuts = np.arange(0, 100) / 100 + 0.005
    best = max(gains(frame, high, low).sum() for high in cuts[::-1][:70] for low in cuts[:30])
    found = evaluate(frame, payoff=GAINS, threshold="max:payoff", review="max:payoff")
    payoff = found.document.lead.metrics["payoff"]
    assert payoff.value == pytest.approx(best) and payoff.low < payoff.expected < payoff.value


def test_a_goal_that_the_flags_meet_alone_leaves_nothing_to_review():
    for goal in ("recall>=0.3", "review_rate<=0"):
        lead = reloaded(evaluate(sample(0), threshold=0.2, review=goal)).lead
        assert (lead.review.threshold, lead.metrics["review_rate"].value) == (0.2, 0)


def test_a_goal_is_met_on_the_tuning_source():
    frame = sample(2, rows=900)
    report = evaluate(frame, review="recall>=0.9", split="source", tune_on="validation").document
    tuned, held = (report.result("score", name) for name in ("validation", "holdout"))
    assert held.review.threshold == tuned.review.threshold
    assert 0.9 <= tuned.metrics["recall_with_review"].value < 0.91
    assert held.metrics["recall_with_review"].expected is None


def test_with_lower_scores_positive_the_band_lies_above():
    frame = sample(3).assign(points=lambda f: 1000 - 1000 * f.score)
    how = {"score": "points", "lower_is_positive": True, "threshold": 300}
    assert values_of(evaluate(frame, review=800, **how).document.lead)["review_rate"] == (
        frame.score.between(0.2, 0.7).mean()
    )
    with pytest.raises(SettingsError, match=r"is below the threshold .* must be above"):
        evaluate(frame, review=200, **how)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"review": 0.8}, 'review="0.8" is above the threshold of "score", 0.7'),
        ({"threshold": 0.1, "review": "precision>=0.6"}, "leads to 0.* is above the threshold"),
        ({"review": "review_rate.high<=0.001"}, "too small to be sure of so few reviews"),
        ({"threshold": "review_rate<=0.1"}, "this is a goal for review="),
        ({"review": None, "payoff": GAINS}, "prices a review, but nothing is reviewed"),
        ({"review": 20}, "Did you mean 0.2"),
        ({"score": ["score", "other"], "review": "other=0.2"}, 'but not for "score"'),
        (
            {"score": None, "predicted": np.arange(300) % 2, "threshold": None},
            "review= needs scores",
        ),
        (
            {"label": "region", "predicted": ["north"] * 300, "score": None, "threshold": None},
            "two classes",
        ),
    ],
)
def test_what_makes_no_band_is_refused(options, message):
    with pytest.raises(SettingsError, match=message):
        evaluate(sample(0), **options)


def test_models_are_paired_on_their_bands():
    frame = sample(4, rows=1000).assign(
        other=lambda f: f.score.mask(f.score.between(0.2, 0.22), 0.1)
    )
    report = reloaded(evaluate(frame, score=["score", "other"], payoff=GAINS, by="region"))
    change = report.comparison("other", None).metrics
    each = gains(frame, 0.7, 0.2, "other") - gains(frame, 0.7, 0.2)
    assert change["payoff"].value == pytest.approx(each.sum())
    assert change["payoff"].high - change["payoff"].low < 6 * each.std() * np.sqrt(1000)
    assert change["review_rate"].value == pytest.approx(-frame.score.between(0.2, 0.22).mean())
    assert change["review_rate"].verdict == "better" and change["recall"].value == 0


def test_a_what_if_is_what_a_build_would_give(tmp_path):
    frame, how = (
        sample(5, rows=4000),
        {"payoff": GAINS, "by": "region", "score": ["score", "other"]},
    )
    evaluate(frame, **how).save(tmp_path / "moved.json", threshold=0.5)
    moved, built = (
        reportgen.load(tmp_path / "moved.json").document,
        evaluate(frame, threshold=0.5, **how),
    )
    for ours, due in zip(moved.results, built.document.results, strict=True):
        assert ours.review == due.review
        for key in ("payoff", "review_rate", "recall_with_review"):
            one, other = ([(x := r.metrics[key]).value, x.low, x.high] for r in (ours, due))
            assert one == pytest.approx(other), key
    with pytest.raises(SettingsError, match="wrong side of the review threshold"):
        built.save(tmp_path / "x.json", threshold=0.1)
    with pytest.raises(SettingsError, match="a review band under weights"):
        evaluate(frame, weight="w").save(tmp_path / "x.json", threshold=0.5)


def test_a_reviewed_positive_is_no_mistake():
    frame = sample(6, rows=600)
    missed, alarms = evaluate(frame, examples=200).document.examples.lists
    assert missed.total == ((frame.score <= 0.2) & (frame.label == 1)).sum()
    assert alarms.total == ((frame.score > 0.7) & (frame.label == 0)).sum()
