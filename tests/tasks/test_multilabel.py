"""Several labels a row, against scikit-learn and against nudging each row's weight."""

import numpy as np
import pytest
from helpers import cells, counts_of, labelled, linearised_error, matrix, reloaded, values_of
from sklearn import metrics

import reportgen
from reportgen import SettingsError


def evaluate(frame, **options):
    return reportgen.evaluate(data=frame, **{"label": "y_{}", "score": "p_{}"} | options)


def oracle(truth, scores, weight, thresholds=0.5):
    flagged, how = scores > thresholds, {"sample_weight": weight}
    clean = ~truth.any(axis=1)
    return {
        "f1_micro": metrics.f1_score(truth, flagged, average="micro", **how),
        "f1_macro": metrics.f1_score(truth, flagged, average="macro", zero_division=np.nan, **how),
        "recall_micro": metrics.recall_score(truth, flagged, average="micro", **how),
        "precision_micro": metrics.precision_score(truth, flagged, average="micro", **how),
        "subset_accuracy": metrics.accuracy_score(truth, flagged, **how),
        "hamming_loss": metrics.hamming_loss(truth, flagged, **how),
        "any_false_alarm": np.average(flagged[clean].any(axis=1), weights=weight[clean]),
        "average_precision_macro": metrics.average_precision_score(truth, scores, **how),
        "roc_auc_macro": metrics.roc_auc_score(truth, scores, **how),
    }


@pytest.mark.parametrize("seed", range(8))
def test_figures_agree_with_scikit_learn_under_weights_and_ties(seed):
    frame = labelled(seed, digits=1 if seed % 2 else None)
    options = [{}, {"weight": "w"}, {"count": "n"}, {"weight": "w", "cluster": "person"}][seed // 2]
    weight = frame[options.get("weight", options.get("count"))] if options else np.ones(len(frame))
    truth, scores, weight = matrix(frame, "y"), matrix(frame, "p"), np.asarray(weight, float)
    report = reloaded(evaluate(frame, threshold=[0.45, "c=0.75"], by="region", **options))
    cuts = [0.45, 0.45, 0.75]
    assert values_of(report.lead) == pytest.approx(oracle(truth, scores, weight, cuts))
    for at, name in enumerate("abc"):
        own = report.of_label(name).lead
        assert counts_of(own) == pytest.approx(
            cells(truth[:, at], scores[:, at] > cuts[at], weight)
        )
        area = metrics.average_precision_score(truth[:, at], scores[:, at], sample_weight=weight)
        assert own.metrics["average_precision"].value == pytest.approx(area)
    north, rows = report.segments(report.lead_model, None)[0], frame.region == "north"
    due = oracle(truth[rows], scores[rows], weight[rows], cuts)
    assert values_of(north) == pytest.approx({key: due[key] for key in north.metrics})


def test_lower_scores_can_be_the_positive_ones():
    frame = labelled(0, digits=1)
    turned = frame.assign(**{name: 10 - 10 * frame[name] for name in ("p_a", "p_b", "p_c")}).round()
    mirrored = evaluate(turned, lower_is_positive=True, inclusive=True, threshold=5).document.lead
    assert values_of(mirrored) == pytest.approx(
        values_of(evaluate(frame, threshold=0.45).document.lead)
    )


@pytest.mark.parametrize("options", [{}, {"weight": "w", "cluster": "person"}])
def test_intervals_take_a_rows_labels_as_one_cluster(options):
    frame = labelled(1, rows=900, rates=(0.4, 0.3, 0.3), shared=0.9).assign(
        person=lambda f: f.index // 6
    )
    truth, flagged = matrix(frame, "y") > 0, matrix(frame, "p") > 0.5
    lead, weight = evaluate(frame, **options).document.lead, frame.w if options else np.ones(900)

    def f1(w, axis):
        hits, wrong = (np.sum(w[:, None] * x, axis) for x in (truth & flagged, truth != flagged))
        return np.mean(2 * hits / (2 * hits + wrong))

    for key, figure in {
        "f1_micro": lambda w: f1(w, None),
        "f1_macro": lambda w: f1(w, 0),
        "hamming_loss": lambda w: np.average((truth != flagged).mean(axis=1), weights=w),
    }.items():
        error = linearised_error(figure, weight, frame.person if options else None)
        own = lead.metrics[key]
        assert (own.high - own.low) / 2 == pytest.approx(1.96 * error, rel=0.08), key


def test_copies_of_a_label_add_no_certainty():
    frame = labelled(2, rows=1500, rates=(0.3, 0.3))
    copies = evaluate(frame.assign(y_b=frame.y_a, p_b=frame.p_a)).document
    alone = copies.of_label("a").lead.metrics
    for key, own in (("f1_micro", "f1"), ("f1_macro", "f1"), ("roc_auc_macro", "roc_auc")):
        together = copies.lead.metrics[key]
        assert together.high - together.low == pytest.approx(
            alone[own].high - alone[own].low, rel=0.1
        )


def test_a_label_that_never_occurs_is_left_out_of_what_it_makes_undefined():
    frame = labelled(3)
    without = values_of(evaluate(frame).document.lead)
    unflagged = values_of(reloaded(evaluate(frame.assign(y_d=0, p_d=frame.p_a / 4))).lead)
    assert unflagged == pytest.approx(without | {"hamming_loss": without["hamming_loss"] * 3 / 4})
    flagged = values_of(evaluate(frame.assign(y_d=0, p_d=frame.p_a)).document.lead)
    assert flagged["f1_macro"] == pytest.approx(without["f1_macro"] * 3 / 4)
    assert flagged["roc_auc_macro"] == without["roc_auc_macro"]


def test_each_label_meets_its_own_goal():
    frame = labelled(4, rows=1500)
    report = evaluate(frame, threshold=["max:f1", "b=recall>=0.9", "C=0.7"]).document
    precision, recall, _ = metrics.precision_recall_curve(frame.y_a, frame.p_a)
    a, b, c = (report.of_label(name).lead for name in "abc")
    assert a.metrics["f1"].value == pytest.approx(
        (2 / (1 / precision + 1 / recall.clip(1e-9))).max()
    )
    assert 0.9 <= b.metrics["recall"].value < 0.92 and c.threshold == 0.7
    assert [label.models[0].goal for label in report.labels] == ["max:f1", "recall>=0.9", None]


def test_tuning_each_label_flatters_them_all_and_is_allowed_for():
    rates, seen, fresh, expected = (0.05,) * 12, [], [], []
    for seed in range(5):
        report = evaluate(labelled(seed, 300, rates), threshold="max:f1").document
        cuts = [report.of_label(label.name).lead.threshold for label in report.labels]
        new = labelled(100 + seed, 20_000, rates)
        own = report.lead.metrics["f1_macro"]
        fresh.append(metrics.f1_score(matrix(new, "y"), matrix(new, "p") > cuts, average="macro"))
        seen.append(own.value), expected.append(own.expected)
        assert own.low < fresh[-1] < own.high
    assert np.mean(seen) - np.mean(fresh) > 0.05 > abs(np.mean(expected) - np.mean(fresh))


def test_a_threshold_is_for_a_label_a_model_or_both():
    frame, both = labelled(5), {"score": ["old=p_{}", "new=q_{}"]}

    def cuts(*given):
        report = evaluate(frame, threshold=given, **both).document
        return [
            [report.of_label(x).result(m, None).threshold for x in "abc"] for m in ("old", "new")
        ]

    assert cuts(0.4, "b=0.3", "new/c=0.2") == [[0.4, 0.3, 0.4], [0.4, 0.3, 0.2]]
    assert cuts("new=0.6", "b=0.3", "new/b=0.1") == [[0.5, 0.3, 0.5], [0.6, 0.1, 0.6]]
    for given, message in (
        (["new=0.6", "b=0.3"], 'both apply to "new" on "b". Add threshold="new/b=T"'),
        (["bb=0.3"], 'no label or model "bb". Did you mean "b"?'),
        (["b=0.3", "B=0.4"], "are for the same"),
    ):
        with pytest.raises(SettingsError, match=message):
            cuts(*given)


def test_all_the_labels_that_miss_a_goal_are_named_at_once():
    frame = labelled(6).assign(p_b=0.4, p_c=0.4)
    with pytest.raises(SettingsError, match=r'label "b": the nearest.* same goes for "c".*"b=0.5"'):
        evaluate(frame, threshold="precision>=0.6")


def test_two_models_are_paired_by_row():
    frame = labelled(7, rows=1200)
    frame[["q_a", "q_b", "q_c"]] = matrix(frame, "p")
    frame.loc[frame.index[frame.y_a == 1][:40], "q_a"] = 0.01
    report = reloaded(evaluate(frame, score=["old=p_{}", "new=q_{}"]))
    old, new = (report.result(name, None).metrics["recall_micro"] for name in ("old", "new"))
    change = report.comparison("new", None).metrics["recall_micro"]
    assert change.value == pytest.approx(new.value - old.value) and change.verdict == "worse"
    assert old.low < new.high, "independent samples would not tell them apart"
    verdicts = [report.of_label(x).comparison("new", None).metrics["recall"].verdict for x in "abc"]
    assert verdicts == ["worse", "unclear", "unclear"]


def test_predicted_labels_need_no_scores():
    frame = labelled(8)
    truth, flagged = matrix(frame, "y"), (matrix(frame, "p") > 0.5).astype(int)
    found = values_of(reloaded(reportgen.evaluate(truth, flagged)).lead)
    due = oracle(truth, flagged, np.ones(len(truth)))
    assert found == pytest.approx({key: due[key] for key in found}) and len(found) == 7


def test_a_row_is_reviewed_if_any_label_is_and_none_is_flagged():
    frame = labelled(9)
    report, scores = (
        reloaded(evaluate(frame, threshold=0.8, review=[0.5, "c=0.7"])),
        matrix(frame, "p"),
    )
    due = (scores > [0.5, 0.5, 0.7]).any(axis=1) & ~(scores > 0.8).any(axis=1)
    assert report.lead.metrics["review_rate"].value == pytest.approx(due.mean())
    assert report.of_label("c").lead.review.threshold == 0.7


@pytest.mark.parametrize(
    "option", [{"payoff": "tp=1"}, {"amount": "w"}, {"search": "*"}, {"examples": 3}]
)
def test_what_is_for_one_label_is_refused_by_name(option):
    with pytest.raises(SettingsError, match=f"{next(iter(option))}= is for one label at a time"):
        evaluate(labelled(0), **option)


def test_it_is_not_restated(tmp_path):
    with pytest.raises(SettingsError, match="restate a report on several labels"):
        evaluate(labelled(0)).save(tmp_path / "r.json", threshold=0.3)
