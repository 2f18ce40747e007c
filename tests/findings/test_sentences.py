"""The summary's and the sections' sentences, word for word."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from made import answered, compared, contest, decided, grouped, sourced

import reportgen
from reportgen.document import Cells, Drift, Estimate, Safe
from reportgen.findings.words import Words
from reportgen.metrics.catalogue import METRICS
from reportgen.render.text import section_sentences as tell
from reportgen.render.text import sentences as say
from reportgen.render.text.threshold_sentences import safe_threshold
from reportgen.render.view import View


def view(rows, **options):
    document = reportgen.evaluate(data=rows, **options).document
    return View(document, document.lead)


def ill(*cells, **options):
    return view(decided(*cells), positive_name="ill", unit="people", **options)


@pytest.mark.parametrize(
    ("cells", "options", "text"),
    [
        ((8, 3, 2, 7), {},
         "Of 20 people, 10 were ill. The model flagged 11 and was right about 8. It missed 2."),
        ((0, 0, 1, 9), {}, "Of 10 people, 1 was ill. The model flagged none. It missed 1."),
        ((0, 3, 0, 7), {},
         "Of 10 people, none were ill. The model flagged 3 and was right about none."),
        ((8, 3, 0, 7), {"downsampled": "0=0.1", "score": ["a=score", "b=score"]},
         "Of an estimated 108 people, 8 were ill. “b” flagged 38 and was right about 8. It missed"
         " none."),
    ],
)  # fmt: skip
def test_the_outcome(cells, options, text):
    assert say.outcome(ill(*cells, **options)) == text


def test_the_outcome_of_many_classes():
    many = view(answered([[9, 1, 0], [0, 9, 2], [0, 0, 9]]))
    assert say.outcome(many) == (
        "Of 30 cases in 3 classes, the model named the right class for 27. It was wrong about 3."
    )
    headline = [key for key in many.task.headline if key in many.result.metrics]
    assert headline == ["accuracy", "balanced_accuracy", "f1_macro", "mcc"]


NO_ONE = "Flagging no one would miss all"


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ((300, 100, 100, 500),
         f"{NO_ONE} 400 and be right 60.0% of the time. The model is right more often: 80.0%."),
        ((100, 300, 300, 300),
         f"{NO_ONE} 400 and be right 60.0% of the time. The model is right less often: 40.0%."),
        ((512, 506, 123, 459),
         f"{NO_ONE} 635 and be right 60.3% of the time. The model's 60.7% is not clearly"
         " different."),
        ((100, 100, 300, 500),
         f"{NO_ONE} 400 and be right 60.0% of the time, as often as the model."),
        ((500, 100, 100, 300),
         f"{NO_ONE} 600. Flagging everyone would be right 60.0% of the time. The model is right"
         " more often: 80.0%."),
        ((500, 295, 100, 105),
         f"{NO_ONE} 600. Flagging everyone would be right 60.0% of the time. The model's 60.5% is"
         " not clearly different."),
        ((0, 50, 0, 50),
         "Flagging no one would be right 100% of the time. The model is right less often: 50.0%."),
        ((80, 120, 20, 780), f"{NO_ONE} 100. Picking 200 at random would catch about 20."),
        ((4, 1, 6, 989), f"{NO_ONE} 10. Picking 5 at random would catch none, most likely."),
        ((0, 0, 10, 990), f"{NO_ONE} 10 and be right 99.0% of the time, as often as the model."),
    ],
)  # fmt: skip
def test_against_having_no_model(cells, text):
    assert say.against_nothing(ill(*cells)) == text


@pytest.mark.parametrize(
    ("table", "weight", "ending"),
    [
        ([[10, 10, 0], [0, 50, 10], [0, 0, 20]], None, ". The model is right more often: 80.0%."),
        ([[0, 20, 0], [0, 30, 30], [0, 20, 0]], None, ". The model is right less often: 30.0%."),
        ([[12, 8, 0], [0, 50, 10], [0, 20, 0]], None,
         ". The model's 62.0% is not clearly different."),
        ([[12, 8, 0], [0, 50, 10], [0, 20, 0]], "w",
         ". The model's 62.0% is not clearly different."),
        ([[0, 20, 0], [0, 60, 0], [0, 20, 0]], None, ", as often as the model."),
    ],
)  # fmt: skip
def test_against_always_giving_one_answer(table, weight, ending):
    text = say.against_nothing(view(answered(table, w=1000), weight=weight))
    assert text == f"Always answering “b” would be right 60.0% of the time{ending}"


FLAGGED = "A row is flagged when its score is"


@pytest.mark.parametrize(
    ("options", "brief", "text"),
    [
        ({}, False, f"{FLAGGED} above 0.5, the default threshold. No row sits exactly on it."),
        ({}, True, f"{FLAGGED} above 0.5, the default threshold."),
        ({"threshold": 0.8}, True,
         f"{FLAGGED} above 0.8, the threshold that was set. 1 row sits exactly on it and is not"
         " flagged."),
        ({"threshold": 0.2, "inclusive": True, "lower_is_positive": True}, False,
         f"{FLAGGED} at or below 0.2, the threshold that was set. 9 rows sit exactly on it and are"
         " flagged."),
        ({"threshold": "max:mcc"}, False,
         f"{FLAGGED} above 0.5, a threshold chosen on this data for the best Matthews correlation."
         " No row sits exactly on it."),
        ({"threshold": "max:mcc"}, True, f"{FLAGGED} above 0.5, a threshold chosen on this data."),
        ({"threshold": "recall>=0.5"}, True,
         f"{FLAGGED} above 0.5, a threshold chosen on this data for the best precision with recall"
         " at least 50%."),
        ({"predicted": [1] + [0] * 9}, False,
         "The data holds decisions and no scores, so there is no threshold to move."),
    ],
)  # fmt: skip
def test_the_rule_for_flagging(options, brief, text):
    assert say.threshold_rule(ill(1, 0, 1, 8, **options), brief) == text


@pytest.mark.parametrize(
    ("goal", "held_out", "ending"),
    [
        ("recall>=0.8", (7, 1, 3, 9), "at least 80%. Here recall is 70.0%, which misses the 80%."),
        ("recall>=0.8", (8, 1, 2, 9), "at least 80%."),
        ("recall>=0.8", (0, 1, 0, 9), "at least 80%."),
        ("fpr<=0.2", (9, 3, 1, 7), "20%. Here false positive rate is 30.0%, which misses the 20%."),
        ("fpr<=0.2", (9, 2, 1, 8), "at most 20%."),
    ],
)
def test_a_limit_that_is_missed_on_other_data(goal, held_out, ending):
    rows = sourced({"valid": (9, 1, 1, 9), "test": held_out})
    text = say.threshold_rule(view(rows, split="split", tune_on="valid", threshold=goal), True)
    assert "chosen on the “valid” data" in text and text.endswith(ending)


def test_the_rule_for_many_classes():
    label = np.arange(9) % 3
    scored = reportgen.evaluate(label, np.eye(3)[label]).document
    assert say.threshold_rule(View(scored, scored.lead)).startswith("The answer is the class with")
    assert say.threshold_rule(view(answered(np.eye(3, dtype=int)))) == ""


CHANCE = "(which may be chance)"


@pytest.mark.parametrize(
    ("new", "options", "text"),
    [
        ((800, 250), {}, "It catches 100 more positives and raises 50 more false alarms."),
        ((600, 150), {}, "It catches 100 fewer positives and raises 50 fewer false alarms."),
        ((701, 150), {}, f"It catches 1 more positive {CHANCE} and raises 50 fewer false alarms."),
        ((700, 200), {},
         "It catches as many positives and raises as many false alarms. If both flagged 900,"
         " it would catch as many positives."),
        ((800, 100), {"threshold": {"new": 0.6}},
         "At their own thresholds, 0.6 against 0.5, it catches 100 more positives and raises 100"
         " fewer false alarms. If both flagged 900, it would catch 100 more positives."),
        ((712, 203), {"downsampled": "0=0.3"},
         f"It catches 12 more positives and raises 10 more false alarms {CHANCE}."),
        ((699, 201), {},
         f"It catches 1 fewer positive {CHANCE} and raises 1 more false alarm {CHANCE}. If both"
         f" flagged 900, it would catch 1 fewer positive {CHANCE}."),
        ((800, 100), {"lead": "old"},
         "It catches 100 fewer positives and raises 100 more false alarms."),
    ],
)  # fmt: skip
def test_what_the_lead_decides_differently(new, options, text):
    document = compared(old=(700, 200), new=new, options=options).document
    assert say.decision_change(document, document.lead) == text


def test_an_engines_models_are_paired_too():
    rows = pl.from_pandas(contest(old=(700, 200), new=(900, 205))).lazy()
    document = reportgen.evaluate(data=rows, score=["old", "new"]).document
    assert say.decision_change(document, document.lead) == (
        "It catches 200 more positives and raises 5 more false alarms."
    )


@pytest.mark.parametrize(
    ("lead", "text"),
    [
        ("new", "It puts right 4 that “old” gets wrong, and gets wrong none that it gets right."),
        ("old", "It puts right none that “new” gets wrong, and gets wrong 4 that it gets right."),
    ],
)
def test_what_the_lead_answers_differently(lead, text):
    label = np.arange(30) % 3
    scores = {"old": np.eye(3)[np.r_[1, 0, 0, 1, label[4:]]], "new": np.eye(3)[label]}
    document = reportgen.evaluate(label, scores, lead=lead).document
    assert say.decision_change(document, document.lead) == text
    assert list(say.verdicts(document, None)) == ["new"]


def test_one_model_changes_nothing():
    alone = ill(5, 5, 5, 5)
    assert say.decision_change(alone.evaluation, alone.result) == ""
    assert say.worth(alone.evaluation, alone.result) == ""


@pytest.mark.parametrize(
    ("score", "options", "text"),
    [
        (["new"], {"payoff": "tp=2,fp=-1"}, "Its decisions are worth 1,500."),
        (["old", "new"], {"payoff": "tp=2,fp=-1"}, ""),
        (["new"], {"amount": "sum"}, "By “sum”, it catches 80.0%."),
        (["old", "new"], {"amount": "sum"}, "By “sum”, it catches 80.0%, against 70.0% for “old”."),
        (["new"], {"amount": "nil"}, ""),
    ],
)
def test_what_the_decisions_are_worth(score, options, text):
    found = view(
        contest(old=(700, 200), new=(800, 100)).assign(sum=5, nil=0), score=score, **options
    )
    assert say.worth(found.evaluation, found.result) == text


AVERAGES = "the model predicts 50.0% on average, and 50.0% were ill."


@pytest.mark.parametrize(
    ("intercept", "slope", "text"),
    [
        ((-0.3, -0.1), (0.9, 1.1), f"The risks run high: {AVERAGES}"),
        ((0.1, 0.3), (0.9, 1.1), f"The risks run low: {AVERAGES}"),
        ((-0.1, 0.1), (None, None), f"The risks run neither clearly high nor low: {AVERAGES}"),
        ((0.1, 0.3), (0.7, 0.9), f"The risks run low: {AVERAGES} They are also too extreme."),
        ((0.1, 0.3), (1.1, 1.3), f"The risks run low: {AVERAGES} They also vary too little."),
        ((-0.1, 0.1), (0.7, 0.9),
         f"The risks run neither clearly high nor low: {AVERAGES} They are too extreme: high risks"
         " should be lower, and low ones higher."),
        ((-0.1, 0.1), (1.1, 1.3),
         f"The risks run neither clearly high nor low: {AVERAGES} They vary too little: high risks"
         " should be higher, and low ones lower."),
        ((None, None), (1.1, 1.3), f"Whether the risks run high or low can't be told: {AVERAGES}"),
    ],
)  # fmt: skip
def test_calibration(intercept, slope, text):
    found = ill(80, 20, 20, 80)
    for key, ends in (("calibration_intercept", intercept), ("calibration_slope", slope)):
        found.result.metrics[key] = Estimate(0.0, *ends)
    assert tell.calibration(found) == text


def test_calibration_from_the_rows():
    text = tell.calibration(ill(400, 600, 50, 950))
    assert text.startswith("The risks run high: the model predicts 50.0% on average, and 22.5%")
    assert text.endswith(" Near 80.0% the true rate is 40.0%.")
    assert tell.calibration(ill(950, 50, 600, 400)).startswith("The risks run low")


@pytest.mark.parametrize(
    ("cells", "options", "text"),
    [
        ((8, 2, 2, 88), {},
         "The 10.0% of people with the highest scores hold 80.0% of the positives."),
        ((2, 88, 8, 2), {"lower_is_positive": True},
         "The 10.0% of people with the lowest scores hold 80.0% of the positives."),
        ((0, 50, 0, 50), {},
         "The scores do not divide the rows into bands that catch more or less."),
        ((50, 50, 0, 0), {},
         "The scores do not divide the rows into bands that catch more or less."),
    ],
)  # fmt: skip
def test_gains(cells, options, text):
    assert tell.gains(ill(*cells, **options)) == text


@pytest.mark.parametrize(
    ("others", "text"),
    [
        ({"a": (700, 300, 300, 700)}, "No source differs from “valid” in ROC AUC"),
        ({"a": (500, 500, 500, 500), "b": (900, 100, 100, 900), "c": (400, 500, 600, 500)},
         "Against “valid”, ROC AUC is worse on “a” and “c”, and better on “b”,"),
    ],
)  # fmt: skip
def test_sources(others, text):
    found = view(sourced({"valid": (700, 300, 300, 700), **others}), split="split")
    said = tell.sources(METRICS["roc_auc"], found.evaluation.shifts)
    assert said == f"{text} by more than chance explains."


TELLING = "than the baseline at telling the classes apart: its ROC AUC is"


@pytest.mark.parametrize("engine", [lambda rows: rows, lambda rows: pl.from_pandas(rows).lazy()])
@pytest.mark.parametrize(
    ("new", "text"),
    [
        ((900, 100), f"is better {TELLING} 0.900, against 0.750."),
        ((500, 300), f"is worse {TELLING} 0.600, against 0.750."),
        ((702, 200), f"is not clearly better or worse {TELLING} 0.751, against 0.750."),
    ],
)
def test_the_models_finding(engine, new, text):
    rows = engine(contest(old=(700, 200), new=new))
    assert tell.ranking(view(rows, score=["old", "new"])) == f"“new” {text}"


def test_models_are_not_ranked_on_one_class():
    rows = contest(old=(700, 200), new=(900, 100)).query("label == 1")
    assert tell.ranking(view(rows, score=["old", "new"])) == (
        "“new” can't be compared with the baseline on this data."
    )


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ((95, 105, 5, 795),
         "To catch 95.0% of those that were ill, it would have to flag 20.0% of all people."),
        ((80, 120, 20, 780),
         "To catch 100% of those that were ill, it would have to flag 100% of all people."),
        ((0, 5, 0, 5),
         "With no positives to catch, a threshold only sets the number of false alarms."),
    ],
)  # fmt: skip
def test_what_catching_most_would_take(cells, text):
    assert tell.trade_off(ill(*cells)) == text


def test_the_segments_finding():
    usual = (85, 10, 15, 90)
    assert tell.weakest(view(grouped(a=usual, b=usual), by="g")) == (
        "No segment is served worse than the others by more than chance explains."
    )
    text = tell.weakest(view(grouped(a=usual, b=(20, 50, 80, 50)), by="g"))
    assert text.startswith("The model misses more") and "elsewhere. The model raises" in text


def test_a_what_if_does_not_vouch_for_segments_that_it_has_dropped():
    document = reportgen.evaluate(data=grouped(a=(9, 1, 1, 9), b=(9, 1, 1, 9)), by="g").document
    document.segmentations[0].dropped = 1
    assert tell.weakest(View(document, document.lead)).endswith("a weak one may have gone unseen.")


def test_the_change_between_releases():
    assert say.release_change(ill(7, 2, 3, 8), ill(9, 1, 1, 9), "v2") == (
        "“v2” catches 90.0% of those that were ill (70.0% before), and also flags 10.0% of the"
        " others (20.0% before)."
    )
    old, new = (view(answered(np.eye(3, dtype=int) * right + 1)) for right in (1, 7))
    assert say.release_change(old, new, "v2") == (
        "“v2” names the right class 80.0% of the time (50.0% before)."
    )


def test_confidence():
    options = {"score": "sure", "predicted": "predicted", "score_is": "confidence"}
    sure, unsure = answered(np.diag([30, 30, 20]), sure=0.9), answered([[0, 20], [0, 0]], sure=0.5)
    assert tell.confident_answers(view(pd.concat([sure, unsure]), **options)) == (
        "The model's most confident 80.0% of answers are right 100% of the time, against 80.0% for"
        " all."
    )
    assert tell.confident_answers(view(sure, **options)) == "The model's confidence hardly varies."


@pytest.mark.parametrize(
    ("alarm", "moved", "words"),
    [(True, "down", "moved down"), (True, None, "shifted"), (False, None, "not clearly shifted")],
)
def test_drift(alarm, moved, words):
    assert say.drift(Drift(0.25, 10, alarm, moved)).startswith(
        f"The scores have {words}: the population stability index is 0.250, over 10 bins"
    )


def test_settings():
    found = ill(5, 5, 5, 5, payoff="tp=1.5", inclusive=True, threshold=0.3, min_group=5)
    assert say.settings(found.evaluation) == (
        "threshold: 0.3; inclusive: on; min_group: 5; payoff: tp=1.5,fp=0,fn=0,tn=0"
    )
    assert say.setting(None) == say.setting(False) == "\N{EN DASH}"


AIM = "recall at least 80% on new people"
JUST_MET = f"A limit that is only just met often fails later. To keep {AIM}, use 0.3, which costs"


@pytest.mark.parametrize(
    ("goal", "safe", "text"),
    [
        ("recall>=0.8", (0.3, Cells(90, 25, 10, 75)), f"{JUST_MET} 15 more false alarms."),
        ("recall>=0.8", (0.3, Cells(84, 10, 16, 90)), f"{JUST_MET} 1 more miss."),
        ("recall>=0.8", (0.5, Cells(85, 10, 15, 90)), f"It has enough to spare to keep {AIM}."),
        ("recall>=0.8", (0.3, None), f"To keep {AIM}, use 0.3."),
        ("recall>=0.8", (None, None, 1, 16),
         f"No threshold is sure to keep {AIM}: that would take at least 16 people that were ill,"
         " and there is 1."),
        ("flagged_rate<=0.5", (None, None, 200, 900),
         "No threshold is sure to keep share flagged at most 50% on new people: that would take at"
         " least 900 people, and there are 200."),
        ("recall>=0.8", (), f"No threshold is sure to keep {AIM}."),
        ("recall>=0.8", None, ""),
        ("recall.low>=0.7", (0.3, None), ""),
        ("max:f1", None, ""),
    ],
)  # fmt: skip
def test_the_safe_threshold(goal, safe, text):
    found = ill(85, 10, 15, 90, threshold=goal)
    found.result.safe = None if safe is None else [Safe(found.result.safe[0].goal, *safe)]
    assert safe_threshold(found) == text


def test_a_summary_of_many_classes_needs_no_table(tmp_path):
    report = reportgen.evaluate(data=answered([[9, 1, 0], [0, 9, 2], [0, 0, 9]]))
    report.save(tmp_path / "r.html", sections="summary")
    cut = reportgen.load(tmp_path / "r.html").document
    assert cut.lead.confusion is None
    for sentence in (say.outcome, say.against_nothing):
        assert sentence(View(cut, cut.lead)) == sentence(
            View(report.document, report.document.lead)
        )


@pytest.mark.parametrize(
    ("labels", "options", "negative"),
    [
        (["7", "8", "9"], {"one_vs_rest": True}, "label ≠ 7"),
        (["cat", "dog", "owl"], {"one_vs_rest": True, "positive": "cat"}, "not cat"),
        (["7", "8", "9"], {"one_vs_rest": True, "positive_name": "ill"}, "not ill"),
        (["7", "not sure", "7"], {}, "label = not sure"),
    ],
)
def test_the_rest_is_known_from_the_data_and_not_by_its_name(labels, options, negative):
    report = reportgen.evaluate(labels, [0.9, 0.2, 0.6], **{"positive": "7"} | options)
    assert Words.of(report.document).negative == negative


@pytest.mark.parametrize(("name", "called"), [("cat", "cat"), ("3", "label 3"), ("y", "y")])
def test_one_class_of_many_is_called_by_its_column_if_it_is_bare(name, called):
    words = Words.of(reportgen.evaluate([0, 1], [0.2, 0.8]).document, name)
    assert (words.positive, words.negative) == (called, "another class")


def test_models_that_were_saved_without_a_paired_test_count_as_independent():
    """As an engine's were in format 1."""
    document = compared(old=(700, 200), new=(900, 205)).document
    document.comparisons = []
    found = tell.differences(View(document, document.lead))
    assert (found["recall"].verdict, found["fpr"].verdict) == ("better", "unclear")
