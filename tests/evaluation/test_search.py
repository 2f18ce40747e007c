"""--search finds the slices that were planted, with the figures that pandas gives, and no other."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from made import said
from scipy import stats
from simulations import slices as simulation

import reportgen
from reportgen.stats.rates import Rate, p_between


def cases(seed=0, rows=12_000):
    rng = np.random.default_rng(seed)
    columns = {
        "region": rng.choice(["north", "south", "east", "west"], rows),
        "device": rng.choice(["phone", "laptop", None], rows),
        "age": rng.integers(20, 70, rows),
        "plan": rng.choice(list("abcde"), rows),
    }
    return pd.DataFrame({"label": (rng.random(rows) < 0.3) * 1, **columns})


def scored(rows, error_rate, seed=1):
    """Scores that are wrong at 0.5 with this chance."""
    wrong = np.random.default_rng(seed).random(len(rows)) < error_rate
    return np.where(wrong == (rows.label == 1), 0.2, 0.8)


def found(rows, **options):
    return reportgen.evaluate(data=rows, **{"search": "*", **options}).document.search


@pytest.mark.parametrize("weight", [None, "w"])
def test_a_slice_has_the_figures_of_its_rows(weight):
    rows = cases()
    inside = (rows.region == "east") & (rows.plan == "b")
    rows["score"] = scored(rows, np.where(inside & (rows.label == 1), 0.7, 0.1))
    w = np.random.default_rng(2).uniform(1, 3, len(rows)) if weight else np.ones(len(rows))
    report = reportgen.evaluate(data=rows, search="*", weight=w if weight else None)
    (one,) = report.document.search.slices
    assert (one.segment, one.metric) == ({"region": "east", "plan": "b"}, "recall")
    flagged, positive = rows.score > 0.5, rows.label == 1

    def mean(values, among):
        return pytest.approx(np.average(values[among], weights=w[among]))

    assert one.rate.value == mean(flagged, inside & positive) and one.rows == inside.sum()
    assert one.elsewhere == mean(flagged, ~inside & positive)
    assert one.share_of_errors == mean(inside, flagged != positive)
    assert one.share_of_all == mean(inside, rows.label >= 0)
    assert one.rate.low < 0.3 < one.rate.high < one.elsewhere
    assert report.slices.loc["recall", "value"] == one.rate.value
    assert [n.segment for n in report.notices if n.code == "weak_slice"] == [one.segment]


@pytest.mark.parametrize(
    ("condition", "segment"),
    [
        ("region == 'west'", {"region": "west"}),
        ("age < 40", {"age": "under 40"}),
        ("age >= 50", {"age": "50 and over"}),
        ("age >= 30 and age < 60 and plan == 'a'", {"age": "30 to under 60", "plan": "a"}),
        ("device.isna() and region == 'south'", {"region": "south", "device": None}),
    ],
)
def test_a_slice_has_the_conditions_that_were_planted_and_no_more(condition, segment):
    rows = cases()
    rows["score"] = scored(rows, np.where(rows.eval(condition), 0.5, 0.1))
    assert [each.segment for each in found(rows).slices] == [segment]


def test_periods_are_joined_into_a_range():
    rows = cases()[["label"]]
    rows["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(rows)) % 240, "D")
    rows["score"] = scored(rows, np.where(rows.day.dt.month.isin([3, 4]), 0.5, 0.1))
    assert [each.segment for each in found(rows).slices] == [{"day": "2024-03 to 2024-04"}]


def test_there_are_at_most_five_and_the_worst_comes_first():
    rows = cases(rows=40_000)[["label"]].assign(shop=lambda r: [f"s{k % 40}" for k in r.index])
    rates = {f"s{k}": 0.9 - k / 10 for k in range(7)}
    rows["score"] = scored(rows, rows.shop.map(rates).fillna(0.05))
    assert [each.segment["shop"] for each in found(rows).slices] == list(rates)[:5]


def test_a_slice_that_got_worse_is_found_though_it_is_still_good():
    rows = cases(rows=30_000)
    inside = rows.plan == "c"
    rows["old"] = scored(rows, np.where(inside, 0.01, 0.3))
    rows["new"] = np.where(inside, scored(rows, 0.15), rows.old)
    report = reportgen.evaluate(data=rows, score=["old", "new"], lead="new", search="*")
    (one,) = report.document.search.slices
    assert one.segment == {"plan": "c"} and one.worse
    assert abs(one.baseline_rate - one.rate.value) == pytest.approx(0.14, abs=0.02)
    assert "than “old” where plan is “c”" in said(report, "weak_slice")[0]


def test_a_model_that_is_worse_everywhere_or_was_always_weak_is_not_worse_in_a_slice():
    rows = cases()
    everywhere = rows.assign(old=scored(rows, 0.1), new=scored(rows, 0.2, seed=5))
    assert found(everywhere, score=["old", "new"], lead="new").slices == []
    rate = np.where(rows.plan == "c", 0.5, 0.1)
    always = rows.assign(old=scored(rows, rate), new=scored(rows, rate, seed=5))
    (one,) = found(always, score=["old", "new"], lead="new").slices
    assert one.segment == {"plan": "c"} and not one.worse


def test_many_classes_and_only_the_primary_source():
    rows = cases().assign(label=lambda r: r.index % 3, split=lambda r: ["train", "test"] * 6000)
    weak = np.where(rows.split == "test", rows.region == "north", rows.plan == "a")
    wrong = np.random.default_rng(3).random(len(rows)) < np.where(weak, 0.5, 0.1)
    (one,) = found(rows.assign(predicted=(rows.label + wrong) % 3), split="split").slices
    assert (one.segment, one.metric) == ({"region": "north"}, "accuracy")


def test_counted_rows_give_what_the_rows_do():
    rows = cases().drop(columns="device")
    rows["score"] = scored(rows, np.where(rows.age < 30, 0.4, 0.1))
    (plain,), (counted,) = (
        found(rows).slices,
        found(rows.value_counts().reset_index(), count="count").slices,
    )
    assert counted.segment == plain.segment
    assert (counted.rate.low, counted.share_of_errors) == pytest.approx(
        (plain.rate.low, plain.share_of_errors), rel=1e-3
    )


def test_columns_that_would_mislead_are_skipped_by_name(cli):
    rows = cases(rows=2000)
    rows = rows.assign(
        score=scored(rows, 0.2), ticket=[f"T{k}" for k in rows.index], line=rows.index + 7,
        user_id=rows.index * 977, note=[f"call {k} back" for k in rows.index], one="same",
        old_prob=lambda r: r.score / 2, credit_score=300 + rows.age * 7, store_id=rows.index % 40,
    )  # fmt: skip
    rows.to_csv("r.csv", index=False)
    assert cli("build r.csv --score score --search '*' -o r.json -o r.md").code == 0
    search = reportgen.load("r.json").document.search
    assert search.columns == ["region", "device", "age", "plan", "credit_score", "store_id"]
    assert search.skipped == {
        **dict.fromkeys(["ticket", "line", "user_id", "note"], "ids or free text"),
        "one": "a single value",
        "old_prob": "a model's output",
    }
    assert search.slices == []


def test_no_slice_names_a_few_rows_or_one_cluster():
    rows = cases().assign(person=lambda r: r.index // 40)
    rows["job"] = np.where(rows.index < 9, "rare", np.where(rows.person == 5, "alone", "usual"))
    rows["score"] = scored(rows, np.where(rows.job == "usual", 0.01, 1))
    assert found(rows, cluster="person", search="job").slices == []
    assert [each.segment for each in found(rows, search="job").slices] == [{"job": "alone"}]


@pytest.mark.parametrize("design", simulation.DESIGNS)
@pytest.mark.slow
def test_on_clean_data_it_seldom_finds_anything(design):
    assert simulation.share_found(design, damage=0, runs=40, rows=2000) <= 0.1


def test_far_in_the_tail_its_test_is_no_bolder_than_fishers():
    for rest in (0.01, 0.1, 0.5, 0.9):
        for size in (10, 30, 200):
            for errors in range(int(size * rest) + 1, size + 1):
                table = [[errors, size - errors], [round(5000 * rest), round(5000 * (1 - rest))]]
                if 1e-9 < (exact := stats.fisher_exact(table, "greater").pvalue) < 1e-4:
                    assert p_between(Rate(errors / size, size), Rate(rest, 5000)) > exact


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search": "label"}, "is the label or the model's own output"),
        ({"search": "region,score"}, "is the label or the model's own output"),
        ({"search": "regoin"}, 'Did you mean "region"'),
        ({"search": "*", "lazy": True}, "search= does not work with an engine"),
    ],
)
def test_a_search_that_cannot_be_made_is_refused(options, message):
    rows = cases(rows=100).assign(score=0.3, device="x")
    data = pl.from_pandas(rows).lazy() if options.pop("lazy", False) else rows
    with pytest.raises(reportgen.ReportgenError, match=message):
        reportgen.evaluate(data=data, **options)
