"""After a pick, the script shows what Python writes for a report that is led by that view."""

import itertools

import duckdb
import numpy as np
import pytest
from browsing import PAYOFF, assert_reads_as, enter, pick, texts, written
from helpers import SAVED, many_classes, sample

import reportgen

HTML = "<i class=hit>{own}&amp;</i> $& '\""


def rows():
    """The sources differ in size and in their segments, so that rows come and go."""
    found = sample(5, rows=3000)
    found["third"] = found.score.round(1)
    found.loc[(found.source == "validation") & (found.index % 4 == 0), "region"] = "east"
    found.loc[:150, "source"] = "trial"
    found.loc[found.region == "west", "score"] /= 2
    return found.assign(age=found.index % 70, shop=[f"s{k % 45}" for k in found.index])


def three_models(**more):
    options = {"score": ["score", "other", "third"], "split": "source", "by": ["region", "age"]}
    return reportgen.evaluate(data=rows(), payoff=PAYOFF, **options | more)


def with_many_classes(**more):
    (label, one), (_, other) = many_classes(0, 900, 3), many_classes(0, 900, 3, strength=1)
    found, names = sample(0, rows=900), ["a", HTML, "c"]
    options = {"split": found.source, "by": found.region, "classes": names}
    models = {"old": other, "new": one}
    return reportgen.evaluate(np.array(names)[label], models, **options | more)


def with_html():
    found = rows().replace({"region": {"west": HTML}, "source": {"trial": HTML}})
    found = found.rename(columns={"region": f"by {HTML}"})
    models = {"plain": found.other, HTML: found.score}
    return reportgen.evaluate("label", models, data=found, split="source", by=f"by {HTML}")


REPORTS = {
    "weights and clusters": lambda: three_models(
        weight="n", cluster="person", amount="w", prevalence=0.1, threshold="recall>=0.8"
    ),
    "many segments": lambda: three_models(score=["score", "other"], by="shop"),
    "decisions only": lambda: reportgen.evaluate(
        data=rows().assign(guess=lambda r: r.score > 0.4),
        predicted="guess", split="source", by="region", payoff=PAYOFF,
    ),
    "an engine's": lambda: reportgen.evaluate(
        data=duckdb.from_df(rows()), score=["score", "other"], split="source", by="region"
    ),
    "a rank beside a risk": lambda: reportgen.evaluate(
        data=rows().assign(other=lambda r: r.other * 900), score=["other", "score"], lead="other"
    ),
    "many classes": with_many_classes,
    "HTML in names": with_html,
    "some sections": lambda: three_models(
        score=["score", "other"], sections="value,segments,notes,models,sources"
    ),
    "format 1": lambda: reportgen.load(SAVED / "format-1/binary.json"),
    "format 1, many classes": lambda: reportgen.load(SAVED / "format-1/multiclass.json"),
}  # fmt: skip


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.slow
def test_each_view_is_the_one_that_python_writes(visit, name):
    report = REPORTS[name]()
    page, document = visit(report, charts=False), report.document
    assert_reads_as(page, written(document))
    choices = {
        "model": [model.name for model in document.models],
        "source": document.splits,
        "class": document.classes[:3] if document.lead.one_vs_rest else [None],
    }
    for view in itertools.product(*choices.values()):
        chosen = zip(choices.items(), view, strict=True)
        pick(page, **{what: each for (what, names), each in chosen if len(names) > 1})
        assert_reads_as(page, written(document, *view))
    assert page.locator(".hit").count() == 0


def test_the_one_table_that_no_pick_moves_says_what_it_is_about(visit):
    report = three_models()
    page, lead = visit(report, charts=False), report.document.lead
    before = page.text_content(".unmoved")
    pick(page, model="score", source="trial")
    assert page.text_content(".unmoved") == before
    assert page.inner_text(".unmoved summary") == (
        f"Changes by segment for “{lead.model}” on “{lead.split}”, at the report's thresholds"
    )


def test_a_number_survives_a_trip_to_a_source_that_does_not_store_it(visit):
    report = reportgen.evaluate(data=sample(0, rows=20_000), split="source")
    here, there = (set(each.threshold) for _, each in report.sweep.groupby("split"))
    wanted = min(each for each in here - there if each > 0.3)
    page = visit(report, charts=False)
    enter(page, "#threshold", wanted)
    before = texts(page, "count")
    pick(page, source="validation")
    assert f"Moved from {wanted} to {page.input_value('#threshold')}" in page.inner_text("#status")
    pick(page, source="holdout")
    assert page.input_value("#threshold") == str(wanted) and texts(page, "count") == before
    assert page.inner_text("#status") == ""
