"""At another threshold, the page says what a report that is built at that threshold says."""

import duckdb
import numpy as np
import pytest
from browsing import HEIGHT, PAYOFF, WIDTH, assert_reads_as, enter, number, pick, texts, written
from helpers import SAVED, cells, sample
from scipy.special import logit

import reportgen
from reportgen.metrics.catalogue import METRICS
from reportgen.text import formats

FOLLOWING = ["explorer", "curves", "metrics", "segments", "sources", "calibration", "value"]


@pytest.fixture(scope="module")
def rows():
    """In the west the scores run low, so that the segments have a finding."""
    found = sample(0, rows=6000)
    found.loc[found.region == "west", "score"] *= 0.7
    return found.assign(amount=np.random.default_rng(0).lognormal(4, 1, 6000).round(2))


DESIGNS = {
    "plain": ({}, {}),
    "weights": ({"weight": "n", "level": 0.9}, {}),
    "clusters": ({"cluster": "person"}, {}),
    "both, and counts": ({"weight": "n", "cluster": "person", "count": "k"}, {"k": 2}),
    "counts": ({"count": "n"}, {}),
    "downsampled": ({"downsampled": 0.1}, {}),
    "lower is positive": ({"lower_is_positive": True}, {"score": lambda r: 1 - r.score}),
    "inclusive": ({"inclusive": True}, {"score": lambda r: r.score.round(2)}),
    "no positives in a segment": (
        {"weight": "n", "cluster": "person"},
        {"label": lambda r: r.label * (r.region != "north")},
    ),
    "no negatives": ({"weight": "n"}, {"label": 1}),
}


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.slow
def test_every_figure_and_interval_is_that_of_a_build_at_the_threshold(visit, rows, name):
    design, changes = DESIGNS[name]
    options = {"by": "region", "split": "source", "payoff": PAYOFF, "prevalence": 0.05} | design
    options["data"] = rows.assign(**changes)
    page = visit(reportgen.evaluate(**options), charts=False)
    for at in (0.2, 0.8, 0, 1):
        enter(page, "#threshold", at)
        due = written(reportgen.evaluate(**options, threshold=at).document)
        assert_reads_as(page, due, [key for key in FOLLOWING if f'"{key}-section"' in due], 0.005)


def test_the_box_on_the_roc_curve_follows_under_weights(visit, rows):
    options = {"data": rows, "weight": "n", "sections": "curves"}
    page = visit(reportgen.evaluate(**options), "#threshold=0.3")
    due = reportgen.evaluate(**options, threshold=0.3).document.lead.metrics
    box = page.eval_on_selector(
        '[data-chart="roc"] path[opacity="0.16"]', "e => [e.getBBox().width, e.getBBox().height]"
    )
    fpr, recall = (due[key].high - due[key].low for key in ("fpr", "recall"))
    assert box == pytest.approx([WIDTH * fpr, HEIGHT * recall], rel=0.01)


def test_segments_name_a_near_threshold_and_are_true_of_it(visit, rows):
    report = reportgen.evaluate(data=rows, by="region")
    page = visit(report, charts=False)
    stored = set(report.document.segments("score", None, "region")[0].sweep.threshold)
    wanted = min(each for each in set(report.sweep.threshold) - stored if each > 0.303)
    enter(page, "#threshold", wanted)
    said = page.inner_text("#segments-section [data-sentence=counted]")
    near = float(said.removeprefix("These are counted at ").partition(",")[0])
    assert near != wanted and near == pytest.approx(wanted, abs=0.01)
    west = rows[(rows.region == "west") & (rows.label == 1)]
    shown = texts(page, "metric", '[data-segment="region=west"]')
    assert shown["recall"] == formats.percent((west.score > near).mean())


def test_a_small_segment_at_another_threshold_is_named_and_never_blamed(visit):
    """Its scores lie in one narrow band, so that it flags all of it or none."""
    found = sample(1, rows=4000, rate=0.5).assign(region="large")
    found.loc[:3, ["region", "label", "score"]] = "small", 1, 0.55
    found.loc[4:29, ["region", "label", "score"]] = "small", 1, 0.9
    found.loc[30:59, ["region", "label", "score"]] = "small", 0, 0.02
    page = visit(reportgen.evaluate(data=found, by="region"), charts=False)
    small, named = found[found.region == "small"], 0
    for at in (0.1, 0.6, 0.7, 0.8, 0.95):
        enter(page, "#threshold", at)
        near = page.inner_text('.pictured [data-segment="region=small"] [data-sentence=near]')
        counts = cells(small.label, small.score > float(near.removeprefix("at ") or at))
        shown = texts(page, "metric", '[data-segment="region=small"]')
        assert shown["recall"] == formats.percent(counts["tp"] / 30)
        for sentence in page.locator("[data-sentence=weakest], [data-sentence^=gaps]").all():
            said = sentence.text_content()
            assert ("counted at another threshold" in said) == bool(near)
            assert not (near and "“small”" in said)
        named += bool(near)
    assert named


@pytest.mark.parametrize("design", [{}, {"weight": "n", "cluster": "person"}], ids=str)
def test_amounts_follow(visit, rows, design):
    options = {"data": rows, "amount": "amount", **design}
    report = reportgen.evaluate(**options)
    page = visit(report, charts=False)
    for at in (0.1, 0.34, 0.8):
        enter(page, "#threshold", at)
        due = written(reportgen.evaluate(**options, threshold=at).document)
        assert_reads_as(page, due, ["value"], 0.005)

    stored = report.document.lead.amounts.sweep.threshold
    enter(page, "#threshold", min(t for t in set(report.sweep.threshold) - {*stored} if t > 0.303))
    near = float(page.inner_text(".value .finding").rpartition(", at ")[2].rstrip("."))
    assert f"counted at {near}," in page.inner_text(".amounts")
    sums = cells(rows.label, rows.score > near, rows.amount * (rows.n if design else 1))
    caught = sums["tp"] / (sums["tp"] + sums["fn"])
    assert texts(page, "metric")["amount_caught"] == formats.percent(caught)


def test_amounts_that_are_withheld_stay_so(visit):
    found = sample(0, rows=400).assign(amount=np.arange(400) + 1000.5)
    found.loc[found.label == 0, "score"] = 0.2
    found.loc[1, "score"] = 0.95
    page = visit(reportgen.evaluate(data=found, amount="amount"), charts=False)
    for at in (0.5, 0.3, 0.1):
        enter(page, "#threshold", at)
        assert page.locator(".amounts td").all_text_contents()[2:] == [formats.DASH] * 2
        assert page.is_visible("[data-when=withheld]")


@pytest.mark.parametrize(
    ("kind", "scale", "at", "risk"),
    [
        ("probability", lambda score: score, 0.2, 0.2),
        ("percent", lambda score: 100 * score, 20, 0.2),
        ("logit", logit, -1, 1 / (1 + np.e)),
    ],
)
def test_net_benefit_follows_on_each_scale(visit, rows, kind, scale, at, risk):
    page = visit(reportgen.evaluate(rows.label, scale(rows.score), score_is=kind), charts=False)
    enter(page, "#threshold", at)
    counts = cells(rows.label, scale(rows.score) > at)
    due = (counts["tp"] - counts["fp"] * risk / (1 - risk)) / len(rows)
    assert texts(page, "metric")["net_benefit"] == formats.show(due, "per100")


def test_edited_gains_reach_every_payoff(visit, rows):
    options = {"data": rows, "score": ["other", "score"], "by": "region", "split": "source"}
    page = visit(reportgen.evaluate(**options, payoff=PAYOFF), charts=False)
    gains = {"tp": 30, "fp": -7.5, "fn": -1, "tn": 0.5}
    for cell, gain in gains.items():
        enter(page, f"[data-gain={cell}]", gain)
    built = reportgen.evaluate(**options, payoff=gains)
    due = written(built.document)
    read = """html => [...(html ? new DOMParser().parseFromString(html, "text/html") : document)
      .querySelectorAll("[data-metric=payoff], [data-value=payoff], [data-change=payoff]")]
      .map(each => each.textContent)"""
    assert len(page.evaluate(read, None)) > 30
    assert page.evaluate(read, None) == page.evaluate(read, due)
    assert_reads_as(page, due, ["segments", "sources", "thresholds"], 0.005)


def changes(page):
    """Each metric's change, the ends of its interval and its verdict, in the units shown."""
    parts = (texts(page, name) for name in ("change", "change-range", "verdict"))
    values, spans, verdicts = ({k: t.replace(" pts", "") for k, t in p.items()} for p in parts)
    return {
        key: (values[key], *map(number, span.split(" to ")), verdicts[key])
        for key, span in spans.items()
        if span
    }


@pytest.mark.parametrize("design", [{}, {"weight": "n"}, {"cluster": "person"}], ids=str)
@pytest.mark.parametrize("opposed", [False, True])
@pytest.mark.slow
def test_a_model_against_its_baseline_is_near_pythons_paired_interval(visit, rows, design, opposed):
    """Opposed models each catch what the other misses, which widens a change's interval."""
    other = np.where(rows.label, 1 - rows.score, rows.other) if opposed else rows.other
    options = {"data": rows.assign(other=other), "score": ["other", "score"], **design}
    page, said = visit(reportgen.evaluate(**options, payoff=PAYOFF), charts=False), set()
    for at in (0.2, 0.4, 0.6):
        enter(page, "#threshold", at)
        built = reportgen.evaluate(**options, payoff=PAYOFF, threshold=at)
        shown, due = changes(page), built.document.comparisons[0].metrics
        for key in ("recall", "fpr", "precision", "f1", "accuracy", "mcc", "payoff", "roc_auc"):
            (value, *ends, verdict), own, style = shown[key], due[key], METRICS[key].style
            assert value == formats.change(own.value, style).replace(" pts", "")
            unit = 100 if style == "percent" else 1
            within = (own.high - own.low) * 0.1 + 0.0005
            assert np.divide(ends, unit) == pytest.approx([own.low, own.high], abs=within), key
            assert verdict in (own.verdict, "too close to call")
            said.add(verdict)
    assert said >= {"better", "worse"}


def test_an_engines_models_are_compared_no_more_boldly_than_in_a_build(visit, rows):
    options = {"data": duckdb.from_df(rows), "score": ["other", "score"]}
    page = visit(reportgen.evaluate(**options), charts=False)
    enter(page, "#threshold", 0.3)
    shown = changes(page)
    due = changes(visit(reportgen.evaluate(**options, threshold=0.3), charts=False, scripts=False))
    assert shown.keys() == due.keys() >= {"recall", "f1", "roc_auc"}
    for key, (value, low, high, verdict) in due.items():
        assert shown[key][0] == value and shown[key][3] in (verdict, "too close to call")
        assert shown[key][2] - shown[key][1] >= 0.95 * (high - low), key


def test_the_leaderboard_follows_only_models_that_share_the_threshold(visit, rows):
    models = {"a": rows.other, "b": rows.score, "points": rows.other * 500}
    report = reportgen.evaluate(rows.label, models, lead="b")
    page, own = visit(report, charts=False), report.document.result("points", None).threshold
    enter(page, "#threshold", 0.3)
    for place, (name, at) in enumerate({"a": 0.3, "b": 0.3, "points": own}.items()):
        row = f'.leaderboard [data-of="model:{place}"]'
        assert page.inner_text(f"{row} td") == formats.exact(at)
        assert texts(page, "value", row)["recall"] == formats.percent(report.at(at, name).recall)
    pick(page, model="points")
    assert page.input_value("#threshold") == formats.exact(own)


def test_a_report_of_format_1_says_what_it_cannot_move(visit):
    report = reportgen.load(SAVED / "format-1/binary.json")
    page, own = visit(report, charts=False), report.document.lead.threshold
    amounts = page.locator(".amounts td").all_text_contents()
    page.press("#slider", "Home")
    assert page.locator(".amounts td").all_text_contents() == amounts
    assert f"These are counted at {own}," in page.inner_text(".amounts")
    assert page.inner_text(".value .finding").endswith(f", at {own}.")
    # It has weights, and not the sums of squares that an interval would take.
    assert texts(page, "metric")["recall"] == "100%" and texts(page, "interval")["recall"] == ""


def test_segments_with_no_sweep_stay_and_say_so(visit):
    report = reportgen.evaluate(data=sample(0), by="region")
    for segment in report.document.segments("score", None, "region"):
        segment.sweep = None  # as in format 1
    page = visit(report, charts=False)
    before = page.locator("#segments-section td").all_text_contents()
    enter(page, "#threshold", 0.2)
    assert page.locator("#segments-section td").all_text_contents() == before
    assert "These are counted at 0.5," in page.inner_text("#segments-section")


def test_the_decision_curve_is_the_same_in_a_page_with_no_threshold_to_move(visit, rows):
    def drawn(**look):
        page = visit(reportgen.evaluate(data=rows, score="score", **look))
        chart = page.locator("[data-chart=decision_curve]")
        chart.hover()
        return chart.locator("path").evaluate_all("all => all.map(e => e.getAttribute('d'))")

    assert drawn(sections="calibration") == drawn(sections="calibration,thresholds")
