"""A saved report at another threshold reads as one that was built there, or says what it lacks."""

import json
from pathlib import Path

import duckdb
import msgspec
import numpy as np
import pytest
from helpers import SAVED, codes, many_classes, sample
from scipy.special import logit

import reportgen
from reportgen.metrics.catalogue import METRICS
from reportgen.releases.restate.report import restate
from reportgen.saved.loading import from_bytes
from reportgen.settings.options import parse_settings
from reportgen.storage import to_json

TWO = {"score": ["other", "score"]}
EVERYTHING = {"by": "region", "amount": "price", "payoff": "tp=9,fp=-2", "prevalence": 0.05}
# What is stored around a threshold, or only a build can know.
UNCOMPARED = {
    "created", "what_if", "made_at", "sweep", "histogram", "overlap", "equal_flagged",
    "rows_on_threshold",
}  # fmt: skip


def rows_of(size, **how):
    rng = np.random.default_rng(size)
    more = {"stratum": rng.choice([1.1, 2.7, 8.3], size), "price": rng.choice([-2, 5, 20], size)}
    rows = sample(0, size, **how).assign(**more)
    # The model is weak in the west, so that a notice has a segment to name.
    rows.loc[(rows.region == "west") & (rows.label == 1) & (rows.index % 2 == 0), "score"] = 0.1
    return rows


def moved(report, threshold):
    """Restated, saved and loaded again."""
    given = parse_settings({"threshold": threshold}).threshold
    return reportgen.Report(from_bytes(to_json(restate(report.document, given)), "what-if"))


def flat(value, skipped, path=""):
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in skipped:
                yield from flat(each, skipped, f"{path}/{key}")
    else:
        yield path, value


def assert_reads_as(found, built, *skipped, slack=1e-9):
    ours, due = (json.loads(to_json(each.document)) for each in (found, built))
    assert ours["notices"].pop(0)["code"] == "restated"
    ours, due = (dict(flat(each, UNCOMPARED | set(skipped))) for each in (ours, due))
    assert ours.keys() == due.keys()
    due = {
        k: pytest.approx(v, rel=slack, abs=slack) if type(v) is float else v for k, v in due.items()
    }
    assert {key: (ours[key], due[key]) for key in due if ours[key] != due[key]} == {}


def pair(threshold, rows=None, /, **options):
    """A what-if, and the build that it should read as."""
    options["data"] = rows_of(3600) if rows is None else rows
    built = reportgen.evaluate(**options | {"threshold": threshold})
    return moved(reportgen.evaluate(**options), threshold), built


@pytest.mark.parametrize(
    "options",
    [
        TWO | EVERYTHING | {"split": "source"},
        TWO | EVERYTHING | {"count": "n"},
        {"score": "score", "predicted": "answer"},
        TWO | EVERYTHING | {"lower_is_positive": True, "inclusive": True},
        {"score": ["other", "score", "third"], "lead": "other", "by": "region"},
        {"score": ["other", "score", "third"], "threshold": "recall>=0.77", "split": "source"},
    ],
    ids=["sources", "counted", "predicted", "lower", "lead", "tuned before"],
)
def test_plain_rows_read_as_a_build(options):
    rows = rows_of(3600).assign(third=lambda r: r.score**2, answer=lambda r: (r.score > 0.3) * 1)
    # Models with thresholds of their own store no overlap at a shared one.
    skipped = ["comparisons", "verdict"] if "threshold" in options else []
    assert_reads_as(*pair(0.3, rows, **options), *skipped)


@pytest.mark.parametrize("rule", [{}, {"inclusive": True}, {"lower_is_positive": True}], ids=str)
@pytest.mark.parametrize("threshold", [0.3, 0.337, -1])
def test_grades_are_exact_anywhere(rule, threshold):
    rows = rows_of(3600).assign(score=lambda r: r.score.clip(0.1, 0.8).round(1))
    rows["other"] = rows.other.clip(0.1, 0.8).round(1)
    found, built = pair(threshold, rows, **TWO, **EVERYTHING, **rule)
    # A build names the end of its sweep by its own threshold, also where that end is the safe one.
    assert_reads_as(found, built, *["safe"] * (threshold < 0))
    assert found.document.lead.rows_on_threshold == built.document.lead.rows_on_threshold
    assert all(threshold in each.sweep.threshold for each in found.document.results)


@pytest.mark.parametrize(
    "design",
    [{"weight": "stratum"}, {"cluster": "person"}, {"downsampled": 0.2, "cluster": "person"}],
    ids=str,
)
def test_weights_and_clusters_read_as_a_build_but_for_the_paired_test(design):
    found, built = pair(0.3, **TWO, **EVERYTHING, **design)
    assert_reads_as(found, built, "comparisons", "p", "p_adjusted", slack=1e-3)
    (ours,), (due,) = found.document.comparisons, built.document.comparisons
    assert ours.metrics.keys() == due.metrics.keys()
    for key in ("recall", "fpr", "precision", "f1", "payoff", "roc_auc"):
        own, other = ours.metrics[key], due.metrics[key]
        assert own.value == pytest.approx(other.value)
        assert 0.9 < (own.high - own.low) / (other.high - other.low) < 1.3, key
    if design == {"cluster": "person"}:
        assert ours.changes == msgspec.structs.replace(due.changes, p=None)
    else:
        assert ours.changes is None
    assert "Newcombe" in found.to_html() and "McNemar" not in found.to_markdown()


@pytest.mark.parametrize(
    ("scale", "kind", "threshold"), [(logit, "logit", -1), (lambda p: p * 100, "percent", "30%")]
)
def test_other_scales(scale, kind, threshold):
    rows = rows_of(3600).assign(score=lambda r: scale(r.score))
    assert_reads_as(*pair(threshold, rows, score_is=kind, by="region"))


def test_what_an_engine_counted():
    assert_reads_as(*pair(0.3, duckdb.from_df(rows_of(3600)), **TWO, by="region"))


@pytest.mark.parametrize(
    "goal", ["max:f1", "max:payoff", "recall>=0.83", "precision.low>=0.5", "flagged_rate<=0.1"]
)
@pytest.mark.parametrize("rule", [{}, {"lower_is_positive": True}], ids=str)
def test_a_goal_is_met_and_allowed_for_as_in_a_build(goal, rule):
    rows = rows_of(500).assign(score=lambda r: 1 - r.score if rule else r.score)
    found, built = pair(goal, rows, payoff="tp=9,fp=-2", prevalence=0.05, **rule)
    assert_reads_as(found, built, "cases", "cases_needed")
    assert "chosen_on_this_data" in codes(found)
    assert found.document.lead.metrics["recall"].expected is not None


def test_a_goal_among_clusters_still_allows_for_its_tuning():
    found, built = pair("max:f1", rows_of(600), cluster="person")
    ours, due = (each.document.lead.metrics["f1"] for each in (found, built))
    assert ours.value == due.value > ours.expected
    assert (ours.expected, ours.low) == pytest.approx((due.expected, due.low), abs=0.015)


def test_a_goal_is_met_on_the_source_that_was_tuned_on():
    options = {"split": "source", "tune_on": "validation", "threshold": "max:f1"}
    found, built = pair("recall>=0.8", rows_of(700), **options)
    assert_reads_as(found, built)
    again = moved(moved(found, 0.3), "recall>=0.8")
    assert_reads_as(again, built)
    assert again.document.models[0].made_at == found.document.models[0].made_at


def test_a_goal_that_other_sources_cannot_follow_says_so():
    found, built = pair("max:mcc", rows_of(30_000), split="source", tune_on="validation")
    ours, due = (r.document.result("score", "validation").metrics["mcc"] for r in (found, built))
    assert due.value - 0.005 < ours.value <= due.value
    assert "among the stored thresholds only" in found.notices[0].text


def test_a_model_that_is_not_named_keeps_its_threshold_and_its_warning():
    rows, own = rows_of(900), ["other=max:f1", "score=0.4"]
    report = reportgen.evaluate(data=rows, **TWO, threshold=own, lead="other")
    found = moved(report, "score=0.3")
    built = reportgen.evaluate(data=rows, **TWO, threshold=[own[0], "score=0.3"], lead="other")
    assert_reads_as(found, built)
    assert "chosen_on_this_data" in codes(found)
    assert "for “other” and 0.4 for “score”" in found.notices[0].text
    assert (
        found.document.comparisons[0].equal_flagged == built.document.comparisons[0].equal_flagged
    )
    assert moved(report, "other=0.3").document.comparisons[0].equal_flagged is None


def test_off_the_stored_pairs_the_interval_is_wider_and_no_change_is_counted():
    found, built = pair(["other=0.45", "score=0.3"], **TWO, threshold=0.5)
    (ours,), (due,) = found.document.comparisons, built.document.comparisons
    assert ours.changes is None
    for key in ("recall", "fpr", "f1"):
        own, other = ours.metrics[key], due.metrics[key]
        assert own.value == pytest.approx(other.value) and own.verdict == other.verdict
        assert 1 < (own.high - own.low) / (other.high - other.low) < 1.6


def test_models_that_flag_different_rows_are_not_taken_as_independent():
    rows = rows_of(2000).assign(other=lambda r: 1 - r.score)
    found, built = pair(0.4, rows, **TWO, weight="stratum")
    own, other = (each.document.comparisons[0].metrics["recall"] for each in (found, built))
    assert (own.low, own.high) == pytest.approx((other.low, other.high), abs=0.01)


def test_its_own_threshold_changes_nothing():
    report = reportgen.evaluate(data=rows_of(300), threshold="max:f1", require="recall>=0.1")
    for threshold in ("max:f1", report.document.lead.threshold):
        assert to_json(moved(report, threshold).document) == to_json(report.document)


def test_the_gate_goes_and_its_metrics_still_decide_the_verdict():
    rules = {"require": "recall>=0.99", **TWO}
    found, built = pair(0.3, rows_of(900), **rules)
    assert found.gate is None and found.verdict == built.verdict
    assert found.verdict.metric == "recall"
    for each in (found, moved(found, 0.2)):
        assert each.notices[0].text == (
            "This is a what-if. The report was made at threshold 0.5, where its release gate"
            " failed. No gate has judged the figures here."
        )
    assert "what-if" in found.check("recall>=0.1").warnings[0]


def test_a_verdict_against_another_report_goes(tmp_path):
    reportgen.evaluate(data=rows_of(300)).save(old := tmp_path / "old.json")
    report = reportgen.evaluate(data=rows_of(400), baseline=old, no_worse="recall")
    assert report.verdict and moved(report, 0.3).verdict is None


def test_a_segment_without_counts_is_left_over_and_no_rule_passes_on_it():
    rows = rows_of(3000)
    rows.loc[:39, "region"] = "isle"
    with pytest.warns(reportgen.ReportgenWarning, match="leaves out 1 segment,"):
        found, built = pair(0.37, rows, by="region")
    document = found.document
    assert [each.segment["region"] for each in document.results[1:]] == ["north", "south", "west"]
    assert {each.threshold for each in document.results} == {0.37}
    assert (document.segmentations[0].left_over, document.segmentations[0].dropped) == (40, 1)
    assert "leaves out 1 of the 4 segments" in moved(found, 0.3).notices[0].text
    assert built.check("recall>=0.01 [by=region]")
    assert found.check("recall>=0.01 [by=region]").outcome == "inconclusive"


def test_amounts_that_are_not_stored_are_not_those_of_another_threshold():
    report = reportgen.evaluate(data=rows_of(3000), amount="w", by="region")
    odd = next(each for each in report.document.lead.sweep.threshold if 0.303 < each < 0.307)
    with pytest.warns(reportgen.ReportgenWarning, match="All are stored at 0.3 and 0.31"):
        found = moved(report, odd)
    lead = found.document.lead
    assert set(msgspec.structs.astuple(lead.amounts.cells)) == {None}
    assert lead.metrics["amount_caught"].value is None and not found.check("amount_caught>=0")
    assert "amount that is caught at this threshold is not stored" in found.notices[0].text
    assert "3 of the 3 segments" in found.notices[0].text
    assert "No segment is served worse" not in found.to_html()
    assert moved(found, 0.3).document.lead.amounts.caught.value > 0.5


def test_a_threshold_that_is_not_stored_names_the_nearest_that_are():
    report = reportgen.evaluate(data=rows_of(30_000), **TWO, split="source")
    with pytest.raises(reportgen.SettingsError, match="nearest that it has are") as caught:
        moved(report, 0.123456)
    below, above = str(caught.value).split(" are ")[1].split(". ")[0].split(" and ")
    assert 0.12 <= float(below) < 0.123456 < float(above) <= 0.13
    for each in (below, above):
        assert moved(report, each).document.lead.threshold == float(each)


@pytest.mark.parametrize(
    ("threshold", "words"),
    [
        ("nobody=0.3", "the models are"),
        ([0.3, 0.4], "given twice"),
        (35, "Did you mean 0.35"),
        ("max:payoff", "needs payoff"),
        ("precision.low>=0.999", "No threshold that the report stores meets"),
        ("soon", "give a number"),
    ],
)
def test_a_bad_threshold_is_refused_as_in_a_build(threshold, words):
    with pytest.raises(reportgen.SettingsError, match=words):
        moved(reportgen.evaluate(data=rows_of(100)), threshold)


def test_reports_that_cannot_be_restated_are_refused_by_name(tmp_path):
    rows = rows_of(200)
    reportgen.evaluate(data=rows, sections="summary").save(short := tmp_path / "short.html")
    for report, words in (
        (reportgen.evaluate(*many_classes(0)), "many classes"),
        (reportgen.evaluate(rows.label, predicted=rows.score > 0.5), "predicted classes"),
        (reportgen.load(short), "left out its sweep"),
        (reportgen.load(SAVED / "format-1/binary.json"), "format 1 with weights or clusters"),
    ):
        with pytest.raises(reportgen.ReportgenError, match=words):
            report.save(tmp_path / "no.json", threshold=0.3)
    assert not (tmp_path / "no.json").exists()


def test_format_1_goes_as_far_as_its_data():
    old = json.loads((SAVED / "format-1/compared.json").read_bytes())
    old["sampling"]["clustered"] = False
    report = reportgen.Report(from_bytes(json.dumps(old).encode(), "old"))
    with pytest.warns(reportgen.ReportgenWarning, match="Build it again"):
        found = moved(report, 0.3)
    assert found.document.lead.counts.tp == report.at(0.3, model=found.document.lead_model)["tp"]
    assert not any(each.segment for each in found.document.results)
    assert "joint score region" in found.to_html()


def test_saving_leaves_the_report_as_it_is(tmp_path):
    report = reportgen.evaluate(data=rows_of(600), **TWO, **EVERYTHING)
    before = to_json(report.document)
    report.save(tmp_path / "a.json", tmp_path / "a.md", threshold={"score": 0.3})
    assert to_json(report.document) == before
    assert reportgen.load(tmp_path / "a.json").document.lead.threshold == 0.3
    assert "This is a what-if" in (tmp_path / "a.md").read_text("utf-8")


def test_a_copy_without_the_summary_still_says_what_it_is(tmp_path):
    page = tmp_path / "a.html"
    reportgen.evaluate(data=rows_of(200)).save(page, threshold=0.3, sections="explorer")
    assert "This is a what-if" in page.read_text("utf-8").partition("<main>")[2].split("<script")[0]


def test_the_command_line(cli):
    rows_of(600).to_csv("rows.csv", index=False)
    Path("own.toml").write_text("threshold = 0.2", "utf-8")
    assert cli("build rows.csv --require 'recall>=0.99' -o built.json").code == 1
    done = cli("export built.json --threshold 0.3 -o what-if.json")
    assert done.code == 0 and done.err.startswith("notice: This is a what-if.")
    assert cli("check what-if.json --require 'recall>=0.5'").code == 0
    assert "is a what-if" in cli("compare built.json what-if.json -o -").out
    for command in (
        "archive what-if.json --release v1 --to archive",
        "check built.json --baseline what-if.json --no-worse recall",
    ):
        done = cli(command)
        assert done.code == 2 and "is a what-if" in done.err
    assert not Path("archive").exists()
    assert cli("export built.json --config own.toml -o same.json").code == 0
    assert Path("same.json").read_bytes() == Path("built.json").read_bytes()


def test_a_what_if_that_keeps_a_gate_or_hides_itself_is_damaged():
    report = reportgen.evaluate(data=rows_of(200), require="recall>=0")
    content = json.loads(to_json(moved(report, 0.3).document))
    for damage in ({"gate": msgspec.to_builtins(report.gate)}, {"what_if": None}):
        with pytest.raises(reportgen.InputError, match="damaged"):
            from_bytes(json.dumps(content | damage).encode(), "what-if")


def test_the_page_of_a_what_if_opens_there_and_agrees_with_the_page_that_was_moved(visit):
    report = reportgen.evaluate(data=rows_of(3600), **TWO, **EVERYTHING, weight="stratum")
    found = moved(report, 0.3)
    before, after = visit(report), visit(found)
    before.fill("#threshold", "0.3")
    before.press("#threshold", "Enter")
    assert after.input_value("#threshold") == "0.3"
    shown = [page.locator("[data-change-range]").all_text_contents() for page in (before, after)]
    assert shown[0] == shown[1] and len(shown[0]) > len(METRICS) / 3


@pytest.mark.filterwarnings("ignore::reportgen.ReportgenWarning")
def test_the_page_of_a_what_if_that_has_lost_its_segments_still_moves(visit):
    report = reportgen.evaluate(data=rows_of(3000), **TWO, amount="w", by="region")
    page = visit(moved(report, "recall>=0.61"))
    page.fill("#threshold", "0.3")
    page.press("#threshold", "Enter")
    assert "a weak one may have gone unseen" in page.inner_text("#segments-section")
