"""Lazy frames give the counts that the rows in memory give."""

import numpy as np
import polars as pl
import pytest
from helpers import cells, codes, counts_of, sample

import reportgen
from reportgen.tally.engines import frames, views


@pytest.fixture(autouse=True)
def no_table_is_small(monkeypatch):
    monkeypatch.setattr("reportgen.tally.engines.counting._if_small", lambda _: None)


# Spark is slow, and these tests ask nothing of it that others do not.
without_spark = pytest.mark.parametrize("lazy", ["polars", "duckdb"], indirect=True)

SCORES = {
    "probabilities": lambda s: s,
    "ties on round edges": lambda s: s.round(3).where(s.index % 2 == 0, s),
    "float32": lambda s: s.round(3).where(s.index % 2 == 0, s).astype("float32"),
    "tiny": lambda s: s**9 / 1000,
    "margins": lambda s: np.log(s / (1 - s)) * 50,
    "narrow, far from 0": lambda s: 1e6 + s,
}


@without_spark
@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("inclusive", [False, True])
def test_stored_counts_are_exact_and_areas_within_their_bounds(lazy, kind, inclusive):
    rows = sample(0, rows=30_000, rate=0.05).assign(score=lambda r: SCORES[kind](r.score))
    options = {"threshold": float(str(rows.score[10])), "inclusive": inclusive}
    reduced = reportgen.evaluate("label", "score", data=lazy(rows), **options)
    whole = reportgen.evaluate(data=rows, **options)
    found, exact = reduced.document.lead, whole.document.lead
    assert (found.counts, found.rows) == (exact.counts, exact.rows)
    assert found.metrics["f1"] == exact.metrics["f1"]
    assert len(found.sweep.threshold) > 300
    label, scores = rows.label.to_numpy(bool), rows.score.to_numpy()
    for threshold, tp, fp in zip(
        found.sweep.threshold, found.sweep.tp, found.sweep.fp, strict=True
    ):
        flagged = scores >= threshold if inclusive else scores > threshold
        assert (np.count_nonzero(flagged & label), np.count_nonzero(flagged & ~label)) == (tp, fp)
    for key, bound in found.error_bounds.items():
        assert abs(found.metrics[key].value - exact.metrics[key].value) <= bound + 1e-12, key
    assert found.error_bounds["roc_auc"] < 1e-4
    assert ("binned" in codes(reduced)) == any(found.error_bounds.values())


@without_spark
def test_weights_sources_segments_and_models(lazy):
    rows = sample(1, rows=20_000).assign(
        label=lambda r: np.where(r.label, "Yes", "no"), age=lambda r: r.person % 80
    )
    options = {
        "score": ["score", "other"], "weight": "w", "count": "n", "amount": "person",
        "split": "source", "by": ["region", "age"], "downsampled": 0.5, "threshold": 0.123,
        "where": "region!=west",
    }  # fmt: skip
    reduced, whole = (reportgen.evaluate(data=each, **options) for each in (lazy(rows), rows))
    assert reduced.document.data == whole.document.data
    for found, exact in zip(reduced.document.results, whole.document.results, strict=True):
        assert (found.model, found.split, found.segment, found.rows) == (
            exact.model,
            exact.split,
            exact.segment,
            exact.rows,
        )
        assert counts_of(found) == pytest.approx(counts_of(exact))
        assert found.metrics["recall"].low == pytest.approx(exact.metrics["recall"].low)
        assert found.metrics["roc_auc"].low == pytest.approx(exact.metrics["roc_auc"].low, abs=1e-4)
    assert reduced.document.lead.amounts.cells.tp == pytest.approx(
        whole.document.lead.amounts.cells.tp
    )
    assert reduced.metrics.value["log_loss"].tolist() == pytest.approx(
        whole.metrics.value["log_loss"].tolist()
    )
    for found, exact in zip(reduced.document.comparisons, whole.document.comparisons, strict=True):
        assert found.changes.p == pytest.approx(exact.changes.p)
    assert "not paired" not in reduced.to_html()


def test_a_tuned_threshold_is_exact_on_every_source(lazy):
    rows = sample(2, rows=40_000).assign(score=lambda r: 900 - 600 * r.score)
    options = {
        "split": "source",
        "tune_on": "validation",
        "threshold": "recall>=0.9",
        "lower_is_positive": True,
    }
    for result in reportgen.evaluate(data=lazy(rows), **options).document.results:
        own = rows[rows.source == result.split]
        assert counts_of(result) == cells(own.label, own.score < result.threshold)


@without_spark
def test_rows_are_not_collected_and_few_scores_need_no_bins(lazy, monkeypatch):
    sizes, plain = [], frames.plain_cells
    monkeypatch.setattr(
        frames, "plain_cells", lambda cells, _: sizes.append(len(cells)) or plain(cells)
    )
    rows = sample(3, rows=50_000, digits=2)
    reduced = reportgen.evaluate(data=lazy(rows))
    assert max(sizes) <= 202 and "binned" not in codes(reduced)
    assert reduced.document.lead.sweep == reportgen.evaluate(data=rows).document.lead.sweep


def test_bad_values_are_counted_as_for_files(lazy):
    rows = sample(4, rows=500).astype({"label": "Int64"})
    rows.loc[5:9, "score"], rows.loc[10:11, "score"], rows.loc[20:22, "label"] = (
        np.nan,
        np.inf,
        None,
    )
    rows.loc[30:33, "w"], rows.loc[40, "w"], rows.loc[50, "other"] = 0, np.nan, np.nan
    with pytest.raises(reportgen.InputError, match=r"like 2 more.*drop_missing=True"):
        reportgen.evaluate(data=lazy(rows))
    options = {"score": ["score", "other"], "weight": "w", "drop_missing": True}
    reduced, whole = (
        reportgen.evaluate(data=each, **options).document for each in (lazy(rows), rows)
    )
    assert reduced.data == whole.data and reduced.data.rows_used == 484
    with pytest.raises(reportgen.InputError, match='"-2"'):
        reportgen.evaluate(
            data=lazy(sample(4).assign(w=[-2.0] + [5.0] * 299, score=0.5)), weight="w"
        )


def test_an_engines_failure_is_an_input_error(tmp_path):
    with pytest.raises(reportgen.InputError, match="engine could not read"):
        reportgen.evaluate(data=pl.scan_csv(tmp_path / "none.csv"))


@without_spark
def test_predicted_classes_work_and_what_needs_rows_is_refused(lazy):
    rows = sample(5).assign(guess=lambda r: r.region.shift(fill_value="west"))
    reduced, whole = (
        reportgen.evaluate("region", predicted="guess", data=each) for each in (lazy(rows), rows)
    )
    assert reduced.confusion().equals(whole.confusion())
    for options, words in (
        ({"search": "region"}, "search.*does not work with an engine"),
        ({"examples": 5}, "examples.*does not work with an engine"),
        ({"score": "region"}, "not a number"),
        ({"score": "prob_{}"}, "no column fits"),
    ):
        with pytest.raises(reportgen.ReportgenError, match=words):
            reportgen.evaluate(data=lazy(rows), **options)


def test_dots_and_signs_in_names_and_nested_fields(lazy):
    rows = sample(6, digits=2)
    named = rows.rename(columns={"label": "y.true", "score": "P (y=1)", "region": "the `site`.x"})
    named["out"] = [{"p": {"yes": score}} for score in rows.other]
    options = {
        "score": ["P (y=1)", "out.p.yes"],
        "by": "the `site`.x",
        "where": "the `site`.x!=west",
    }
    reduced = reportgen.evaluate("y.true", data=lazy(named), **options)
    whole = reportgen.evaluate(
        data=rows, score=["score", "other"], by="region", where="region!=west"
    )
    assert [r.counts for r in reduced.document.results] == [
        r.counts for r in whole.document.results
    ]


def test_rounding_error_leaves_probabilities(lazy):
    rows = sample(7)
    rows.loc[:1, "score"] = 1.00001, -1e-17
    lead = reportgen.evaluate(data=lazy(rows)).document.lead
    assert lead.metrics["brier"].value == pytest.approx(
        np.mean((rows.score.clip(0, 1) - rows.label) ** 2)
    )


@without_spark
def test_one_column_may_be_both_summed_and_grouped_by(lazy):
    rows = sample(8, rows=2000, digits=1)
    options = {"weight": "w", "amount": "w", "count": "n", "by": "n", "downsampled": 0.25}
    reduced, whole = (
        reportgen.evaluate(data=each, **options).document for each in (lazy(rows), rows)
    )
    assert reduced.lead.amounts.caught.value == pytest.approx(whole.lead.amounts.caught.value)
    for found, exact in zip(reduced.results, whole.results, strict=True):
        assert found.segment == exact.segment
        assert counts_of(found) == pytest.approx(counts_of(exact))
    with pytest.raises(reportgen.InputError, match="no usable weight"):
        reportgen.evaluate(data=lazy(rows.assign(w=[1e70] + [1.0] * 1999)), weight="w")


GOALS = (
    "max:f1", "max:mcc", "max:accuracy", "recall>=0.9", "precision>=0.7", "fpr<=0.013",
    "flagged_rate<=0.02", "npv>=0.97", "recall.low>=0.8", "precision.low>=0.6",
)  # fmt: skip


@pytest.mark.parametrize(("seed", "goal"), list(enumerate(GOALS)))
def test_goals_are_met_as_in_memory_however_wide_the_bins(seed, goal, monkeypatch):
    for name, value in {"BINS_PER_UNIT": 1, "FULLEST_BIN": 1, "EXACT_ROWS": 50}.items():
        monkeypatch.setattr(views, name, value)
    rows = sample(seed, rows=6000, rate=0.2).assign(score=lambda r: r.score.astype("float32"))
    options = {"threshold": goal, "inclusive": seed % 2 == 0, "weight": "w" if seed % 3 else None}
    if seed % 4 == 1:
        rows, options["lower_is_positive"] = rows.assign(score=-1 / (1 - rows.score)), True
    found, exact = (
        reportgen.evaluate("label", "score", data=each, **options).document.lead
        for each in (pl.from_pandas(rows).lazy(), rows)
    )
    assert found.threshold == exact.threshold
    assert counts_of(found) == pytest.approx(counts_of(exact))


def test_a_column_of_vectors_and_missing_labels(lazy):
    rows = sample(9, rows=900, digits=1)
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], len(rows)).round(2)
    rows = rows.assign(kind=rows.person % 3, shares=list(shares), a=rows.label, p_a=rows.score)
    rows = rows.assign(b=np.where(rows.n == 1, "NA", rows.n > 2), p_b=rows.other)
    for options in (
        {"label": "kind", "score": "shares"},
        {"label": ["a", "b"], "drop_missing": True, "by": "region"},
    ):
        found, exact = (reportgen.evaluate(data=x, **options) for x in (lazy(rows), rows))
        assert found.to_dict() == pytest.approx(exact.to_dict())


def test_a_small_table_is_evaluated_in_memory_if_it_needs_a_sample(lazy, monkeypatch):
    monkeypatch.undo()
    rows, options = sample(10), {"score": ["score", "other"], "cluster": "person"}
    found, exact = (reportgen.evaluate(data=x, **options).document for x in (lazy(rows), rows))
    assert (found.results, found.comparisons) == (exact.results, exact.comparisons)


def test_models_that_differ_on_rows_which_were_not_drawn_get_no_verdict(monkeypatch):
    monkeypatch.setattr("reportgen.limits.SAMPLED_ROWS", 500)
    rows = sample(11, rows=50_000, digits=2)
    changed = rows.index % 1000 == 0
    rows["other"] = rows.score.where(~changed, rows.other)
    report = reportgen.evaluate(data=pl.from_pandas(rows).lazy(), score=["score", "other"])
    assert report.document.comparisons[0].metrics["roc_auc"].verdict == "unclear"


def test_a_payoff_within_a_budget_for_reviews_is_nearly_the_best():
    rows = sample(12, rows=20_000)
    options = {
        "threshold": "max:payoff",
        "review": "review_rate<=0.1",
        "payoff": "tp=3,fp=-2,review=-0.2",
    }
    found, exact = (
        reportgen.evaluate("label", "score", data=each, **options).to_dict()
        for each in (pl.from_pandas(rows).lazy(), rows)
    )
    assert found["review_rate"] <= 0.1
    assert found["payoff"] == pytest.approx(exact["payoff"], rel=2e-3)
