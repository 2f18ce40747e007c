"""The ways that only very many rows take give what the plain ways do."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from simulations import subsample
from simulations.populations import binary, design_of

import reportgen
from reportgen.evaluation import segments
from reportgen.stats import arrays
from reportgen.stats.curves import ranking
from reportgen.stats.design import MANY_ROWS, Design
from reportgen.tally import in_place

ROWS = MANY_ROWS + 10_000
SCORES = {
    "distinct": lambda rng, n: rng.random(n),
    "both signs and zeros": lambda rng, n: rng.normal(size=n).round(1) * rng.choice([-1, 1], n),
    "alike but for the last bits": lambda rng, n: np.append(1 + rng.random(n - 1) * 1e-12, [-1e50]),
    "single": lambda rng, n: rng.random(n, np.float32),
    "constant": lambda rng, n: np.full(n, 0.25),
}


@pytest.mark.parametrize("kind", SCORES)
@pytest.mark.parametrize("size", [7, 3000, 140_000])
def test_the_order_is_that_of_a_stable_sort(kind, size):
    values = SCORES[kind](np.random.default_rng(0), size)
    order, found = arrays.ascending(values)
    assert np.array_equal(order, np.argsort(values, kind="stable"))
    assert np.array_equal(found, np.sort(values))
    wanted = found[::3]
    assert np.array_equal(arrays.search_ascending(found, wanted), np.searchsorted(found, wanted))


@pytest.mark.parametrize("size", [1, 2, 255, 256, 300])
def test_members_are_each_codes_positions(size):
    codes = np.random.default_rng(0).integers(size, size=ROWS)
    found = arrays.members(codes, size)
    assert [len(each) for each in found] == np.bincount(codes).tolist()
    assert np.array_equal(np.concatenate(found), np.argsort(codes, kind="stable"))


def test_two_threads_gather_and_sort_a_long_array(monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 4)
    monkeypatch.setattr(arrays, "TWO_THREADS", 100)
    values = np.random.default_rng(0).integers(50, size=1001).astype(float)
    expected, index = np.sort(values), np.arange(1000, -1, -1)
    assert np.array_equal(arrays.gathered(values, index), values[::-1])
    arrays.sort_in_place(values)
    assert np.array_equal(values, expected)


@pytest.mark.parametrize("kind", subsample.KINDS)
def test_a_sample_of_clusters_gives_the_same_values_and_nearly_the_same_widths(kind):
    data = subsample.sample(np.random.default_rng(0), ROWS, *subsample.KINDS[kind])
    assert binary(*data).ranking.sample.design.size < ROWS / 2
    (value, low, high), (exact, least, most) = subsample.both_ways(*data)
    assert value == pytest.approx(exact, rel=1e-12)
    assert high - low == pytest.approx(most - least, rel=0.06)


def test_a_few_mistakes_by_one_cluster_are_never_left_out_of_the_sample():
    rng = np.random.default_rng(0)
    label, cluster = rng.random(ROWS) < 0.3, rng.integers(1, ROWS // 2, ROWS)
    scores = np.where(label, 0.6, 0.1) + rng.random(ROWS) * 0.3
    label[:20], scores[:20], cluster[:20] = False, 0.95, 0
    (_, _, high), (_, _, most) = subsample.both_ways(label, scores, design_of(ROWS, None, cluster))
    fpr = subsample.KEYS.index("fpr")
    assert high[fpr] == pytest.approx(most[fpr], rel=0.01)
    assert high[fpr] > 60 / np.count_nonzero(~label)  # far beyond that of 20 separate mistakes


def test_plain_rows_have_the_same_intervals_for_probabilities(monkeypatch):
    rng = np.random.default_rng(0)
    scores = rng.beta(1, 5, ROWS)
    data = rng.random(ROWS) < scores**1.1, scores, design_of(ROWS, None)
    found = binary(*data).probabilities.estimates()
    monkeypatch.setattr(ranking, "MANY_ROWS", np.inf)
    for key, exact in binary(*data).probabilities.estimates().items():
        near = pytest.approx([exact.low, exact.high], abs=(exact.high - exact.low) * 1e-3)
        assert (found[key].value, [found[key].low, found[key].high]) == (exact.value, near)


def test_clusters_add_up_alike_in_any_order_and_with_numbers_skipped():
    rng = np.random.default_rng(0)
    cluster, weight, values = rng.integers(ROWS // 5, size=ROWS), *rng.random((2, ROWS))
    label, sums = values < 0.2, np.bincount(cluster, weight * (values - 0.5))
    units, order = len(np.unique(cluster)), np.argsort(cluster)

    def sums_of(rows, step):
        design = Design(
            ROWS, 0.95, weight[rows], weight[rows] ** 2, None, cluster[rows] * step, True
        )
        influence = (values[rows] - 0.5).__getitem__
        moments = design.moments(label[rows] + 2 * (weight[rows] > 0.5), 4)
        return [
            design.variance(influence),
            design.units,
            design.auc_variance(influence, label[rows]),
            *vars(design.spread(influence)).values(),
            *design.unit_weights(label[rows], 2),
            *moments.products.ravel(),
            *moments.units,
        ]

    found = sums_of(order, 3)
    assert found == pytest.approx(sums_of(slice(None), 1), rel=1e-9)
    assert found[:2] == pytest.approx([sums @ sums * units / (units - 1), units])


@pytest.mark.parametrize("options", [{}, {"lower_is_positive": True, "score_is": "rank"}])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_file_that_is_sorted_in_place_gives_the_same_report(
    tmp_path, monkeypatch, options, is_sorted
):
    rng = np.random.default_rng(0)
    scores = rng.beta(1, 5, 70_000).round(5)
    scores = np.sort(scores) if is_sorted else scores
    table = pa.table({"label": rng.random(len(scores)) < scores, "score": scores})
    parquet.write_table(table, path := tmp_path / "scores.parquet", row_group_size=30_000)
    expected = reportgen.evaluate(data=path, **options)
    monkeypatch.setattr(in_place, "FEWEST_ROWS", 0)
    found = reportgen.evaluate(data=path, **options)
    assert found._rankings["score", None].presorted
    assert found.to_dict() == pytest.approx(expected.to_dict(), rel=1e-9)
    ours, theirs = (each.document.results[0] for each in (found, expected))
    assert (ours.sweep, ours.group_sums) == (theirs.sweep, theirs.group_sums)
    assert ours.group_sums.is_sorted == is_sorted


def test_a_users_own_array_is_never_sorted(monkeypatch):
    monkeypatch.setattr(in_place, "FEWEST_ROWS", 0)
    scores = np.random.default_rng(0).random(500)
    before = scores.copy()
    reportgen.evaluate(scores > 0.6, scores)
    assert np.array_equal(scores, before)


def test_row_groups_with_and_without_blanks_are_read_alike(tmp_path):
    scores = [0.1, 0.9, 0.3, None, 0.8, 0.2]
    table = pa.table({"label": [0, 1, 0, 1, 1, 0], "score": scores})
    parquet.write_table(table, path := tmp_path / "scores.parquet", row_group_size=2)
    with pytest.raises(reportgen.InputError, match='"score" has no value'):
        reportgen.evaluate(data=path)
    assert reportgen.evaluate(data=path, drop_missing=True).to_dict()["roc_auc"] == 1


def test_ten_repeated_cases_are_a_group_of_ten():
    count = np.full(100, 1 / 5)
    assert count[:50].cumsum()[-1] < 10
    grouping = segments.Grouping("site", np.repeat([0, 1], 50), ["a", "b"])
    found = segments.divide(grouping, Design(100, 0.95, count, count, count), 10)
    assert found.segments == [({"site": "a"}, None), ({"site": "b"}, None)]
