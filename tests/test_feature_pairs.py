"""Any two features either work together, through every command, or are refused by name."""

import contextlib
import itertools
import warnings

import numpy as np
import pytest
from browsing import without_charts
from crossing import EXCLUSIVE, FEATURES, make
from helpers import SAVED, counts_of, reloaded

import reportgen
from reportgen.tasks.task import task_of

PAIRS = [each for each in itertools.combinations(FEATURES, 2) if set(each) not in EXCLUSIVE]
# Each feature with those that it is refused beside.
REFUSED = {
    "classes": ("lower is positive", "review", "goal", "payoff", "amounts"),
    "labels": ("downsampled", "payoff", "amounts", "search"),
    "decisions": ("review", "goal"),
    "engine": ("search",),
}


def is_refused(features):
    return any(one in features and set(others) & set(features) for one, others in REFUSED.items())


def check_counts(case, report, model):
    for name in [each.name for each in report.labels] or [None]:
        result = (report.of_label(name) if name else report).lead
        if not result.confusion:
            due = case.counted(model, result, f"_{name}" if name else "")
            assert counts_of(result) == pytest.approx(due)
            continue
        if "decisions" not in case.features:
            case.frame[model] = case.frame[case.columns(model)].to_numpy().argmax(axis=1)
        assert np.allclose(result.confusion, case.counted(model, result))
        case.frame = case.frame.drop(columns=[] if "decisions" in case.features else model)


def check_conclusions(case, folder):
    """The poor model is called worse in every way, and the good one no worse than itself."""
    good, poor = case.evaluate("good"), case.evaluate("poor")
    check_counts(case, reloaded(poor), "poor")
    main = task_of(good.document).main
    rule = f"{main}:0.02"
    assert poor.check(no_worse=rule, baseline=good).outcome == "fail"
    assert good.check(no_worse=rule, baseline=poor).passed
    assert reportgen.compare(good, poor).verdict.outcome == "worse"
    same = reportgen.compare(good, good)
    assert same.verdict.outcome == "unclear" and same.notices == []
    if "decisions" not in case.features:
        both = case.evaluate("good", "poor", no_worse=rule)
        assert (reloaded(both).verdict.outcome, both.gate.outcome) == ("worse", "fail")
    try:
        with warnings.catch_warnings(action="ignore", category=reportgen.ReportgenWarning):
            good.save(
                folder / "moved.json",
                threshold=0.4 if "lower is positive" in case.features else 0.6,
            )
    except reportgen.SettingsError as error:
        assert "threshold" in error.options
    else:
        check_counts(case, reportgen.load(folder / "moved.json").document, "good")
    return good, poor


@pytest.mark.parametrize("pair", PAIRS, ids=" + ".join)
@pytest.mark.slow
def test_two_features_work_together_or_are_refused_by_name(pair, tmp_path):
    case = make(pair)
    if not is_refused(pair):
        check_conclusions(case, tmp_path)
        return
    with pytest.raises(reportgen.ReportgenError) as refusal:
        case.evaluate("good")
    assert set(refusal.value.options) & {name for each in pair for name in FEATURES[each]}


def crowds():
    """Sets of as many features as will go together, until every pair that works is in one."""
    rng, left = np.random.default_rng(0), {each for each in PAIRS if not is_refused(each)}
    while left:
        chosen = list(min(left))
        for name in rng.permutation([each for each in FEATURES if each not in chosen]).tolist():
            if not (is_refused(more := [*chosen, name]) or any(x <= set(more) for x in EXCLUSIVE)):
                chosen = more
        left = {each for each in left if not set(each) <= set(chosen)}
        yield sorted(chosen)


@pytest.mark.parametrize("features", list(crowds()), ids=" + ".join)
@pytest.mark.slow
def test_many_at_once_reach_every_format_and_the_archive(features, tmp_path):
    good, poor = check_conclusions(make(features, seed=1), tmp_path)
    with without_charts():
        poor.save(tmp_path / "r.html", tmp_path / "r.md")
        changes = reportgen.compare(good, tmp_path / "r.html")
        assert changes.verdict.outcome == "worse" and "worse" in changes.to_markdown()
        for name, report in (("v1", good), ("v2", poor)):
            reportgen.archive(report, tmp_path / "kept", release=name)
    assert reportgen.verify(tmp_path / "kept")
    assert "is worse than" in (tmp_path / "kept/index.html").read_text("utf-8")


@pytest.mark.parametrize("feature", FEATURES)
def test_each_meets_a_report_of_format_1(feature):
    new = make([feature]).evaluate("poor")
    old = reportgen.load(
        SAVED / f"format-1/{'multiclass' if feature == 'classes' else 'binary'}.json"
    )
    with pytest.raises(reportgen.InputError) if feature == "labels" else contextlib.nullcontext():
        assert reportgen.compare(old, new).verdict.outcome in ("worse", "unclear")
