"""Paired differences on small samples: Tango's interval, and what a gate may conclude."""

import numpy as np
import pytest
from helpers import SAVED, many_classes, sample
from scipy import optimize, stats
from simulations import margins, populations

import reportgen
from reportgen.stats.intervals.roots import root
from reportgen.stats.intervals.student import student_critical, student_p

DESIGNS = [{}, {"weight": "w"}, {"cluster": "person"}, {"weight": "w", "cluster": "person"}]


def differences(*arguments, **options):
    return reportgen.evaluate(*arguments, **options).document.comparisons[0].metrics


def tango(gained, lost, size, level):
    """Tango (1998), with the closed form of the restricted estimate."""

    def statistic(delta):
        b = -gained - lost + (2 * size - gained + lost) * delta
        losing = (np.sqrt(b * b + 8 * size * lost * delta * (1 - delta)) - b) / (4 * size)
        return (gained - lost - size * delta) / np.sqrt(size * (2 * losing + delta * (1 - delta)))

    z, seen = stats.norm.ppf(0.5 + level / 2), (gained - lost) / size
    return (
        optimize.brentq(lambda delta: statistic(delta) - z, -1 + 1e-9, seen - 1e-9),
        optimize.brentq(lambda delta: statistic(delta) + z, seen + 1e-9, 1 - 1e-9),
    )


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(
    ("gained", "lost", "size"), [(0, 0, 30), (0, 1, 50), (5, 0, 12), (3, 9, 40), (400, 330, 9000)]
)
def test_rates_have_tangos_interval_and_mcnemars_p(gained, lost, size, level):
    same = size - gained - lost
    counts = [gained, lost, same - same // 3, same // 3, 7, 20]
    label, old, new = np.repeat(
        [[1, 1, 1, 1, 0, 0], [0, 1, 1, 0, 1, 0], [1, 0, 1, 0, 0, 0]], counts, 1
    )
    found = differences(label, {"old": old * 1.0, "new": new * 1.0}, level=level)
    for key, table in (
        ("recall", (gained, lost, size)),
        ("accuracy", (gained + 7, lost, size + 27)),
    ):
        assert (found[key].low, found[key].high) == pytest.approx(tango(*table, level), abs=1e-7)
    assert found["recall"].p == pytest.approx(
        stats.chi2.sf((gained - lost) ** 2 / max(gained + lost, 1), 1)
    )


def test_accuracy_with_many_classes_has_tangos_interval():
    (label, old), new = many_classes(0, rows=80), many_classes(0, rows=80, strength=2)[1]
    was, now = (scores.argmax(axis=1) == label for scores in (old, new))
    found = differences(label, {"old": old, "new": new})["accuracy"]
    expected = tango((now & ~was).sum(), (was & ~now).sum(), 80, 0.95)
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("options", DESIGNS)
@pytest.mark.parametrize("classes", [2, 4])
def test_models_that_agree_on_every_row_could_still_differ(options, classes):
    rows = sample(1, rows=60)
    label, scores = (rows.label, rows.score) if classes == 2 else many_classes(1, rows=60)
    options = {name: rows[column] for name, column in options.items()}
    options |= {"payoff": "tp=5,fp=-1"} if classes == 2 else {}
    for key, found in differences(label, {"old": scores, "new": scores}, **options).items():
        assert (found.value, found.p) == (0, 1), key
        assert found.low < -0.005 and found.high > 0.005, key


@pytest.mark.parametrize("options", DESIGNS)
@pytest.mark.parametrize(("key", "other_class"), [("recall", 0), ("fpr", 1)])
def test_the_other_class_plays_no_part_in_a_rate(options, key, other_class):
    rows = sample(2, rows=120)
    found = []
    for scores in (rows.score, rows.other, 1 - rows.score):
        changed = rows.assign(other=rows.other.where(rows.label != other_class, scores))
        found.append(differences(score=["score", "other"], data=changed, **options)[key])
    for each in found[1:]:
        assert each.verdict == found[0].verdict
        assert (each.low, each.high, each.p) == pytest.approx(
            (found[0].low, found[0].high, found[0].p)
        )


@pytest.mark.parametrize("options", DESIGNS)
@pytest.mark.slow
def test_p_verdict_and_interval_agree(options):
    verdicts = set()
    for seed in range(40):
        rows = sample(seed, rows=20 + 3 * seed, digits=1 + seed % 3)
        rows["other"] = sample(seed, rows=len(rows), strength=0.4 + seed % 4).other
        found = differences(score=["score", "other"], data=rows, payoff="tp=5,fp=-1", **options)
        for key, each in found.items():
            if each.p is not None:
                assert each.low <= each.value <= each.high, (seed, key)
                assert (each.p < 0.05) == (each.low > 0 or each.high < 0), (seed, key, each)
                assert each.verdict in (None, "unclear") or each.p < 0.05
                verdicts.add(each.verdict)
    assert verdicts >= {"better", "worse", "unclear"}


def test_swapping_the_models_mirrors_every_difference():
    rows = sample(3, rows=90)
    options = {"data": rows, "weight": "w", "payoff": "tp=5,fp=-1"}
    forth, back = (
        differences(score=s, **options) for s in (["score", "other"], ["other", "score"])
    )
    for key, each in forth.items():
        mirrored = -back[key].high, -back[key].low, back[key].p
        assert (each.low, each.high, each.p) == pytest.approx(mirrored, rel=1e-6), key


@pytest.mark.slow
def test_the_gate_seldom_passes_a_model_that_is_worse_by_the_margin_and_keeps_its_power():
    """Short runs of the simulation whose long one is in docs/methods.md."""
    rng = np.random.default_rng(0)
    assert margins.recall_passes(rng, 100, 0.02, 0, runs=60) <= 0.07
    assert margins.auc_passes(rng, 50, 0.89, runs=60) <= 0.07
    assert margins.recall_passes(rng, 2000, 0.02, 0.02, runs=20) >= 0.9
    assert margins.auc_passes(rng, 2000, 0.9, runs=20) >= 0.9


@pytest.mark.parametrize("design", populations.DESIGNS)
@pytest.mark.slow
def test_paired_intervals_cover_where_models_often_agree(design):
    cell, challenger = populations.Cell(20, 0.95, design), margins.CHALLENGERS["overlooks"]
    keys = [*margins.binary_truth(0.95, design, challenger)]
    found = margins.simulate(cell, challenger, 60, keys)
    assert {key: each for key, each in found.items() if max(each["low"], each["high"]) > 0.07} == {}


@pytest.mark.parametrize("degrees", [1, 3, 5, 12, 400])
def test_students_t_is_close_and_never_far_too_small(degrees):
    found, exact = student_critical(stats.norm.ppf(0.975), degrees), stats.t.ppf(0.975, degrees)
    assert 0.997 < found / exact < (1.003 if degrees >= 5 else 1.4)
    assert student_p(found, degrees) == pytest.approx(0.05)


def test_root_finding_is_exact_and_takes_few_steps():
    steps = []

    def cubic(x):
        steps.append(x)
        return x**3 - 2

    assert root(cubic, 0, 3) == pytest.approx(2 ** (1 / 3), rel=1e-10)
    assert len(steps) < 18
    assert (root(cubic, 0, 1), root(cubic, 2, 3)) == (1, 2)


@pytest.mark.parametrize("name", ["compared", "multiclass"])
def test_the_methods_paragraph_names_what_gave_the_numbers(name):
    label, scores = many_classes(0, classes=4 if name == "multiclass" else 2)
    scores = scores if name == "multiclass" else scores[:, 1]
    fresh = reportgen.evaluate(label, {"old": scores, "new": scores}).to_html()
    migrated = reportgen.load(SAVED / f"format-1/{name}.json").to_html()
    assert "Tango" in fresh and "logit or log scale" not in fresh
    assert "Tango" not in migrated and "logit or log scale" in migrated
