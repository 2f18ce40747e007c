"""Each notice: when it is given, its very words, and its rank."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import codes, many_classes
from made import answered, compared, contest, decided, grouped, ranked, said, sourced
from pypdf import PdfReader
from scipy import stats
from statsmodels.stats.multitest import multipletests

import reportgen
from reportgen.document import Difference, Estimate
from reportgen.findings.tuning import on_new_rows
from reportgen.findings.words import Words
from reportgen.stats.differences import judge, unpaired_difference
from reportgen.stats.drift import score_drift
from reportgen.stats.rates import Rate, as_rate, p_against_value, p_between

OUTSCORES = "a positive outscores a negative"
OTHER_SAMPLE = "too few to conclude much: another sample could give very different figures."


@pytest.mark.parametrize(
    ("cells", "options", "code", "text"),
    [
        ((995, 5, 5, 995), {}, "perfect_separation",
         f"The scores separate the classes almost perfectly: {OUTSCORES} 99.5% of the time. Check"
         " that the answer has not leaked into the model's inputs."),
        ((985, 15, 15, 985), {}, "perfect_separation", None),
        ((300, 700, 700, 300), {}, "reversed",
         f"The scores rank worse than chance: {OUTSCORES} 30.0% of the time. They may be reversed,"
         " or belong to the other class."),
        ((4, 6, 6, 4), {}, "reversed",
         f"The scores are not clearly better than chance: {OUTSCORES} 40.0% of the time. They may"
         " be reversed, or belong to the other class."),
        ((700, 300, 300, 700), {"lower_is_positive": True}, "reversed",
         "The scores rank worse than chance: a positive scores lower than a negative 30.0% of the"
         " time. They may be reversed, or belong to the other class."),
        ((4700, 5300, 5300, 4700), {}, "near_chance", None),
        ((540, 460, 460, 540), {}, "near_chance",
         f"The scores are little or no better than chance: {OUTSCORES} 54.0% of the time."),
        ((12, 13, 13, 12), {}, "near_chance",
         f"The scores are not clearly better than chance: {OUTSCORES} 48.0% of the time."),
        ((560, 440, 440, 560), {}, "near_chance", None),
        ((50, 9, 9, 50), {"threshold": 0.9}, "nothing_flagged",
         "The threshold 0.9 flags nothing, so it does not suit these scores."),
        ((50, 9, 9, 50), {"threshold": 0.1}, "everything_flagged",
         "The threshold 0.1 flags everything, so it does not suit these scores."),
        ((50, 0, 9, 0), {"positive_name": "ill"}, "one_class",
         "Only one class is present: ill. Figures that need both are undefined."),
        ((0, 9, 0, 50), {"positive_name": "ill"}, "one_class",
         "Only one class is present: not ill. Figures that need both are undefined."),
        ((20, 9, 9, 50), {"positive_name": "ill"}, "few_cases",
         f"Only 29 rows were ill, {OTHER_SAMPLE}"),
        ((50, 0, 9, 1), {"positive_name": "ill", "downsampled": "0=0.01"}, "few_cases",
         f"Only 1 row was not ill, {OTHER_SAMPLE}"),
        ((21, 9, 9, 50), {}, "few_cases", None),
        ((10, 9, 9, 72), {"positive_name": "ill"}, "imbalance",
         "Accuracy misleads here: always predicting not ill is already right 81.0% of the time."
         " Go by what is caught and missed."),
        ((72, 9, 9, 10), {"positive_name": "ill"}, "imbalance",
         "Accuracy misleads here: always predicting ill is already right 81.0% of the time. Go by"
         " what is caught and missed."),
        ((12, 9, 9, 70), {}, "imbalance", None),
        ((50, 9, 9, 50), {"predicted": [1] * 118, "score": "score"}, "predictions_differ",
         "The predicted classes in the data flag 118 and do not follow this report's threshold."
         " The table of thresholds shows them too."),
        ((50, 9, 9, 50), {"predicted": [1] * 59 + [0] * 59, "score": "score"},
         "predictions_differ", None),
    ],
)  # fmt: skip
def test_notices_on_two_classes(cells, options, code, text):
    assert said(reportgen.evaluate(data=decided(*cells), **options), code) == [text] * bool(text)


@pytest.mark.parametrize(
    ("positive", "negative", "text"),
    [
        (8, 200, f"The rows that had label = 1 come from only 8 clusters, {OTHER_SAMPLE}"),
        (200, 29, f"The rows that had label = 0 come from only 29 clusters, {OTHER_SAMPLE}"),
        (8, 21, "The data has only 29 clusters, too few to conclude much."),
        (30, 30, None),
    ],
)
def test_few_clusters_of_either_class_are_noticed(positive, negative, text):
    rows = decided(200, 100, 100, 200)
    cluster = np.where(rows.label, rows.index % positive, -1 - rows.index % negative)
    assert said(reportgen.evaluate(data=rows, cluster=cluster), "few_cases") == [text] * bool(text)


@pytest.mark.parametrize(
    ("table", "code", "text"),
    [
        ([[9, 0, 0], [0, 9, 0], [9, 0, 0]], "never_predicted",
         "The model never predicts “c”. Precision is undefined there, and counts as 0 in"
         " averages."),
        ([[9, 1, 0], [0, 9, 0], [0, 0, 0]], "never_predicted", None),
        ([[9, 0, 5], [0, 9, 0], [5, 0, 5]], "never_predicted", None),
        ([[9, 0, 5], [0, 9, 0], [5, 0, 5]], "absent_class", None),
        ([[9, 0, 1], [0, 9, 0], [0, 0, 0]], "absent_class",
         "No row is actually “c”, so recall and ranking are undefined there."),
        ([[9, 0, 0], [0, 9, 0], [0, 0, 9]], "perfect_separation",
         "Every answer is right. Check that the truth has not leaked into the model's inputs."),
        ([[9, 0, 0], [0, 9, 0], [0, 2, 9]], "few_cases",
         "The data has only 29 rows, too few to conclude much."),
        ([[5, 80, 5], [80, 5, 5], [5, 5, 80]], "classes_shuffled",
         "The predicted classes seem to be mixed up for 2 classes: “b” fits the actual “a”. In the"
         " best order, 88.9% of the rows would be right, not 33.3%."),
        ([[5, 80, 5], [5, 80, 5], [5, 5, 80]], "classes_shuffled", None),
        ([[900, 5, 5], [80, 5, 5], [80, 5, 5]], "classes_shuffled", None),
        ([[0, 2, 0], [2, 0, 0], [0, 0, 80]], "classes_shuffled", None),
    ],
)  # fmt: skip
def test_notices_on_many_classes(table, code, text):
    report = reportgen.evaluate(data=answered(table), classes=list("abc"))
    assert said(report, code) == [text] * bool(text)


@pytest.mark.parametrize(("classes", "rows"), [(3, 300), (20, 2000), (200, 1500)])
def test_shuffled_columns_are_noticed_and_guessing_is_not_taken_for_it(classes, rows):
    label, scores = many_classes(0, rows, classes, strength=4)
    turned = np.roll(scores, 1, axis=1)
    report = reportgen.evaluate(label, {"right": scores, "turned": turned})
    assert [n.model for n in report.notices if n.code == "classes_shuffled"] == ["turned"]
    assert report.notices[0].text.startswith("For “turned”, the columns of scores seem")
    assert said(reportgen.evaluate(label, turned, predicted=label), "classes_shuffled")
    assert not said(reportgen.evaluate(*many_classes(1, rows, classes, 0)), "classes_shuffled")


USUAL = (850, 100, 150, 900)


@pytest.mark.parametrize(
    ("tables", "found"),
    [
        ({"a": USUAL, "b": (845, 103, 155, 897)}, []),
        # The larger group has the least p, and the tiny one the least recall.
        ({"a": (8500, 1000, 1500, 9000), "large": (7400, 1000, 2600, 9000),
          "small": (48, 12, 72, 108), "tiny": (1, 0, 3, 9)}, [("small", "recall")]),
        ({"a": USUAL, "b": USUAL, "loud": (850, 420, 150, 580)}, [("loud", "fpr")]),
        ({"a": USUAL, "shy": (700, 100, 300, 900), "loud": (850, 420, 150, 580)},
         [("loud", "fpr"), ("shy", "recall")]),
        ({"a": USUAL, "shy": (300, 100, 700, 900), "loud": (850, 220, 150, 780)},
         [("shy", "recall"), ("loud", "fpr")]),
        ({"a": USUAL, "both": (300, 300, 700, 700)}, [("both", "recall"), ("both", "fpr")]),
        ({"a": (970, 50, 30, 950), "few": (0, 1, 9, 20)}, [("few", "recall")]),
        ({"a": (500, 50, 500, 950), "few": (0, 1, 5, 20)}, []),
        ({"a": USUAL, "b": (810, 135, 190, 865)}, [("b", "roc_auc")]),
        ({"a": USUAL, "calm": (0, 5, 0, 45)}, []),
    ],
)  # fmt: skip
def test_the_weakest_is_the_worst_served_beyond_noise(tables, found):
    report = reportgen.evaluate(data=grouped(**tables), by="g")
    named = [(n.segment["g"], n.metric) for n in report.notices if n.code == "weakest_segment"]
    assert named == found


@pytest.mark.parametrize(
    ("others", "text"),
    [
        ({"b": (300, 100, 700, 900)},
         "The model misses more where g is “b”: there it catches 30.0% of the positives, against"
         " 85.0% elsewhere."),
        ({"b": (850, 420, 150, 580)},
         "The model raises more false alarms where g is “b”: there it flags 42.0% of the"
         " negatives, against 10.0% elsewhere."),
        ({"b": (810, 135, 190, 865)},
         f"The model ranks less well where g is “b”: there {OUTSCORES} 83.8% of the time, against"
         " 87.5% elsewhere."),
        ({"x": (0, 0, 9, 0), "y": (0, 0, 9, 0)},
         "The model misses more in the small groups of g, taken together: there it catches 0% of"
         " the positives, against 85.0% elsewhere."),
    ],
)  # fmt: skip
def test_the_weakest_segment_in_words(others, text):
    report = reportgen.evaluate(data=grouped(a=USUAL, **others), by="g")
    assert said(report, "weakest_segment") == [text]


def test_the_weakest_segment_of_many_classes():
    parts = [answered(np.eye(3, dtype=int) * right + 5, g=g) for g, right in (("a", 85), ("b", 15))]
    assert said(reportgen.evaluate(data=pd.concat(parts), by="g"), "weakest_segment") == [
        "The model errs more where g is “b”: there it is right 66.7% of the time, against 90.0%"
        " elsewhere."
    ]


def test_the_search_allows_for_every_segment_and_model():
    """On its own the gap has p = 0.004."""
    tables = {"a": (8500, 0, 1500, 0), "b": (74, 0, 26, 0)}
    rows = grouped(**tables)
    assert said(reportgen.evaluate(data=rows, by="g"), "weakest_segment")
    crowd = grouped(**tables, **{f"s{k}": (17, 0, 3, 0) for k in range(20)})
    assert not said(reportgen.evaluate(data=crowd, by="g"), "weakest_segment")
    models = [f"m{k}=score" for k in range(10)]
    assert not said(reportgen.evaluate(data=rows, score=models, by="g"), "weakest_segment")


def test_copies_of_rows_in_a_cluster_or_heavy_weights_prove_nothing():
    rows = grouped(a=(17, 2, 3, 18), b=(13, 2, 7, 18)).assign(w=100.0)
    copies = rows.loc[rows.index.repeat(100)].reset_index(names="case")
    assert said(reportgen.evaluate(data=copies, by="g"), "weakest_segment")
    assert not said(reportgen.evaluate(data=copies, by="g", cluster="case"), "weakest_segment")
    assert not said(reportgen.evaluate(data=rows, by="g", weight="w"), "weakest_segment")


def test_a_segment_past_the_forty_largest_is_named_and_shown(visit):
    rows = grouped(**{f"s{k}": (58, 3, 2, 57) for k in range(60)}, dead=(0, 1, 20, 20))
    page = visit(reportgen.evaluate(data=rows, score=["a=score", "b=score"], by="g"))
    for model in ("1", "0"):
        page.select_option(".controls [data-pick=model]", model)
        assert "misses more where g is “dead”" in page.inner_text("#segments-section .finding")
    pictured = [name.strip() for name in page.locator(".pictured th").all_text_contents()]
    assert "dead" in pictured and "s59" not in pictured
    listed = [
        name.strip() for name in page.locator(".by-segment:not(.gaps) tbody th").all_text_contents()
    ]
    assert sorted(listed) == sorted(set(rows.g))


def test_a_rate_is_recovered_from_wilsons_interval_and_tested_like_fisher():
    for hits, trials in ((0, 9), (3, 10), (10, 10), (480, 500)):
        ends = stats.binomtest(hits, trials).proportion_ci(method="wilson")
        rate = as_rate(Estimate(hits / trials, *ends), 0.95)
        assert rate == pytest.approx((hits / trials, trials))
    assert as_rate(Estimate(0.5, None, None), 0.95) is None
    for own, others in (((3, 20), (500, 1000)), ((7, 10), (970, 1000)), ((60, 100), (80, 100))):
        exact = 2 * stats.fisher_exact([[k, n - k] for k, n in (own, others)], "less").pvalue
        found = p_between(*(Rate(k / n, n) for k, n in (own, others)))
        assert exact / 2 < found < exact * 3
    assert p_against_value(Rate(0.35, 100), 0.5) == pytest.approx(
        stats.binomtest(35, 100).pvalue, rel=0.05
    )


def banded(*bands):
    """Each band is a score, its rows and its positives."""
    parts = [pd.DataFrame({"score": s, "label": np.arange(n) < k}) for s, n, k in bands]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(
    ("bands", "worst"),
    [
        ([(0.25, 2000, 240), (0.45, 2000, 1200), (0.75, 2000, 1460)], ("45.0%", "60.0%")),
        ([(0.25, 2000, 200), (0.45, 2000, 1100), (0.75, 2000, 1600)], ("25.0%", "10.0%")),
        ([(0.25, 2000, 510), (0.75, 2000, 1480)], None),
        ([(0.25, 20, 2), (0.75, 20, 18)], None),
        ([(0.25, 200_000, 53_000), (0.75, 200_000, 147_000)], None),
        ([(0.002, 200_000, 1200), (0.5, 100, 50)], ("0.20%", "0.60%")),
        ([(0.0, 2000, 1), (0.5, 100, 50)], None),
        ([(0.998, 200_000, 198_800), (0.3, 100, 30)], ("99.8%", "99.4%")),
        # On its own the first band has p = 0.03.
        ([(0.25, 100, 13), *((k / 10 + 0.05, 100, 10 * k + 5) for k in range(3, 9))], None),
    ],
)
def test_probabilities_that_are_off_in_places(bands, worst):
    report = reportgen.evaluate(data=banded(*bands), positive_name="ill", unit="people")
    text = "The scores can't be taken as risks at face value: of the people scored near {}, {}"
    text += " were ill."
    assert said(report, "miscalibrated") == ([text.format(*worst)] if worst else [])


def test_a_band_without_an_interval_is_not_judged():
    from reportgen.findings.miscalibration import worst_band

    calibration = reportgen.evaluate(data=banded((0.9, 900, 90))).document.lead.calibration
    assert worst_band(calibration, 0.95) == pytest.approx((0.9, 0.1))
    for bins in (calibration.quantile, calibration.uniform):
        bins.low = bins.high = [None]
    assert worst_band(calibration, 0.95) is None


@pytest.mark.parametrize(
    ("options", "what"),
    [
        ({}, f"{OUTSCORES} 60.0% of the time, against 87.5%."),
        ({"predicted": "flag"}, "it recognises 60.0% of the average class, against 87.5%."),
    ],
)
def test_a_worse_source(options, what):
    rows = sourced({"validation": USUAL, "test": (600, 400, 400, 600), "train": (990, 9, 9, 990)})
    report = reportgen.evaluate(data=rows.assign(flag=rows.score > 0.5), split="split", **options)
    assert said(report, "source_worse") == [
        f"The model does worse on “test” than on “validation”, by more than chance explains: {what}"
    ]


def test_a_source_of_one_class_is_named():
    report = reportgen.evaluate(data=sourced({"a": USUAL, "b": (5, 0, 5, 0)}), split="split")
    assert said(report, "one_class")[0].startswith("Only one class is present in “b”: label = 1.")


@pytest.mark.parametrize("options", [{}, {"lower_is_positive": True}])
@pytest.mark.parametrize(
    ("shift", "spread", "words"),
    [(1, 1, "up"), (-1, 1, "down"), (0, 3, "towards both ends"), (0, 0.3, "towards the middle")],
)
def test_drift_says_which_way_the_scores_moved(cli, options, shift, spread, words):
    rng = np.random.default_rng(0)
    old = pd.DataFrame({"label": rng.random(2000) < 0.4, "score": rng.normal(size=2000)})
    new = old.assign(score=old.score * spread + shift)
    old, new = (rows.assign(score=stats.logistic.cdf(rows.score).round(2)) for rows in (old, new))
    rows = pd.concat([old.assign(s="validation"), new.assign(s="test")])
    (text,) = said(reportgen.evaluate(data=rows, split="s", **options), "score_drift")
    assert text.startswith(f"The scores have moved {words} from “validation” to “test”: the")
    for name, each in (("old", old), ("new", new)):
        reportgen.evaluate(data=each, **options).save(f"{name}.json")
    assert f"have moved {words} from “old” to “new”" in cli("compare old.json new.json -o c.md").err


def test_drift_within_noise_has_no_direction():
    found = score_drift(np.array([0.0, 5, 10]), np.array([0.0, 2, 10]), (10, 10), 0.95)
    assert found.psi > 0.1 and (found.alarm, found.moved) == (False, None)


def test_an_engines_bins_are_noticed():
    rows = pl.from_pandas(ranked(0, rows=60_000, score=2)).lazy()
    assert said(reportgen.evaluate(data=rows), "binned")[0].startswith("The scores were grouped")


def test_holms_correction_is_not_bonferronis():
    p = [0.001, 0.015, 0.02, 0.6]
    family = [(Difference(-1.0, None, None, p=each), 1) for each in p]
    judge(family, 0.95)
    assert [d.p_adjusted for d, _ in family] == pytest.approx(multipletests(p, method="holm")[1])
    assert [d.verdict for d, _ in family] == ["worse", "worse", "worse", "unclear"]


def test_the_largest_gap_allows_for_having_been_picked():
    ends = {"top": (85, 10, 15, 90), "low": (70, 10, 30, 90)}
    middle = {f"s{k}": (78, 10, 22, 90) for k in range(8)}
    alone, picked = (
        reportgen.evaluate(data=grouped(**tables), by="g").document.segmentations[0].gaps[1]
        for tables in (ends, ends | middle)
    )
    assert (picked.metric, picked.highest, picked.lowest) == ("recall", "top", "low")
    assert picked.difference.low < 0 < alone.difference.low
    assert picked.difference.p_adjusted == pytest.approx(alone.difference.p * 45)


def test_the_leads_notices_come_before_those_of_other_models():
    rows = contest(old=(300, 700), new=(850, 100), other=(0, 0))
    rows["g"] = np.where(rows.index % 1000 < 800, "a", "b")
    report = reportgen.evaluate(data=rows, score=["old", "new", "other"], by="g")
    order = [(notice.model, notice.code) for notice in report.notices]
    assert order[:2] == [("old", "reversed"), ("new", "weakest_segment")]
    assert order.index(("new", "miscalibrated")) < order.index(("other", "near_chance"))
    texts = [notice.text for notice in report.notices]
    assert texts[0].startswith("The scores of “old” rank worse")
    assert texts[1].startswith("“new” misses more")
    assert (
        "For “other”, the threshold 0.5 flags nothing, so it does not suit these scores." in texts
    )
    assert codes(compared(a=(800, 200), b=(800, 200))) == []


def test_every_format_leads_with_the_same_findings(cli, visit, pango):
    rows = contest(old=(300, 700), new=(850, 100))
    rows.assign(g=np.where(rows.index % 1000 < 800, "a", "b")).to_csv("r.csv")
    done = cli("build r.csv --score old --score new --by g -o r.html -o r.pdf -o -")
    report = reportgen.load("r.html")
    findings = [report.verdict.text, *(notice.text for notice in report.notices)]
    summary = visit(Path("r.html").resolve()).inner_text(".summary")
    first_page = " ".join(PdfReader("r.pdf").pages[0].extract_text().split())
    for text in (summary, first_page, done.out.partition("<details")[0]):
        places = [text.find(each) for each in findings]
        assert -1 < places[0] < places[1] < places[2] < places[3] and set(places[4:]) == {-1}
    said = re.findall(r"(?m)^(?:verdict|notice): (.*)", done.err)
    assert said == [*findings[:4], f"and {len(findings) - 4} more, in the report."]


def weakest(rows, **options):
    report = reportgen.evaluate(data=rows, **{"by": "g"} | options)
    return [(n.segment, n.metric) for n in report.notices if n.code == "weakest_segment"]


def test_a_segment_that_is_served_better_is_not_named():
    usual = {f"s{k}": (17, 2, 3, 18) for k in range(50)}
    assert weakest(grouped(**usual, star=(150, 0, 0, 150))) == []


@pytest.mark.parametrize("metric", ["recall", "fpr"])
def test_harm_is_ranked_by_the_near_end_of_the_interval(metric):
    """The small group has the lower rate, but the large one is surely further behind."""
    rates = {"a": (9000, 1000), "large": (450, 550), "small": (7, 13)}
    tables = {
        name: (right, 0, wrong, 0) if metric == "recall" else (0, wrong, 0, right)
        for name, (right, wrong) in rates.items()
    }
    assert weakest(grouped(**tables)) == [({"g": "large"}, metric)]


def test_a_segment_is_held_against_its_own_column_and_source():
    rows = grouped(a=(90, 10, 10, 90), c=(80, 90, 20, 810), b=(30, 60, 70, 40)).assign(
        h="all", s="test"
    )
    other = grouped(a=(10, 90, 90, 10), b=USUAL).assign(h="all", s="valid")
    report = reportgen.evaluate(data=pd.concat([rows, other]), by=["h", "g"], split="s")
    alarms, missed = said(report, "weakest_segment")
    assert missed.endswith("“b”: there it catches 30.0% of the positives, against 85.0% elsewhere.")
    assert alarms.endswith("“b”: there it flags 60.0% of the negatives, against 10.0% elsewhere.")


@pytest.mark.parametrize(("new", "old"), [((90, 100), (70, 100)), ((3, 20), (45, 100))])
def test_an_unpaired_p_is_where_the_interval_reaches_zero(new, old):
    ends = [stats.binomtest(*each).proportion_ci(method="wilson") for each in (new, old)]
    pair = [Estimate(k / n, *own) for (k, n), own in zip((new, old), ends, strict=True)]
    change = unpaired_difference(*pair, 0.95)
    nearer = min(change.low, change.high, key=abs)
    error = abs(change.value - nearer) / stats.norm.ppf(0.975)
    assert change.p == pytest.approx(2 * stats.norm.sf(abs(change.value) / error))
    assert unpaired_difference(pair[0], Estimate(0.5, None, None), 0.95).low is None
    assert unpaired_difference(pair[0], Estimate(None, None, None, "why"), 0.95).reason == "why"


@pytest.mark.parametrize(
    ("recall", "precision", "ending"),
    [
        ((0.8, 0.7), (0.6, 0.05),
         ", which flatters it. On new ones, expect it to catch about 70% of those that were ill,"
         " and about 5.0% of its flags to be right."),
        ((0.99, 0.98), (None, None),
         ", which flatters it. On new ones, expect it to catch about 98.0% of those that were"
         " ill."),
        ((0.8, 0.798), (0.6, 0.7),
         ", but that hardly flatters the figures: expect much the same on new ones."),
        ((0.8, None), (0.6, None), ", so expect it to do a little worse on new ones."),
    ],
)  # fmt: skip
def test_what_to_expect_of_a_tuned_threshold(recall, precision, ending):
    report = reportgen.evaluate(data=decided(*USUAL), threshold="max:f1", positive_name="ill")
    assert len(said(report, "chosen_on_this_data")) == 1
    lead = report.document.lead
    for key, (value, expected) in (("recall", recall), ("precision", precision)):
        lead.metrics[key] = Estimate(value, None, None, expected=expected)
    text = on_new_rows(lead, Words.of(report.document))
    assert text == f"The threshold was tuned on these cases{ending}"
