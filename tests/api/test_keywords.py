"""The keywords are the settings' options, written out, typed and documented."""

import inspect
import re
import typing
from pathlib import Path

import pytest
from helpers import ROOT, sample

import reportgen
from reportgen.settings.options import GATE, LOOK, OPTIONS, WORDS

Report = reportgen.Report


def of_groups(*groups):
    return {name for name, option in OPTIONS.items() if option.group in groups}


def keywords(function):
    return {name for name in inspect.signature(function).parameters if name != "self"}


@pytest.mark.parametrize(
    ("function", "wanted"),
    [
        (reportgen.evaluate, {*OPTIONS, "data", "config"}),
        (Report.check, of_groups(GATE)),
        (Report.save, {*of_groups(WORDS, LOOK), "paths", "threshold"}),
        (reportgen.compare, {*of_groups(WORDS, LOOK), "old", "new"}),
    ],
)
def test_they_are_the_options_with_one_type_everywhere(function, wanted):
    assert keywords(function) == wanted
    own, first = (inspect.signature(each).parameters for each in (function, reportgen.evaluate))
    for name in wanted & OPTIONS.keys():
        assert (own[name].annotation, own[name].default) == (first[name].annotation, None)


@pytest.mark.parametrize("function", [reportgen.evaluate, Report.check, reportgen.archive])
def test_the_docstring_explains_each(function):
    explained = re.findall(r"(?m)^    ([a-z_]+): \S", inspect.getdoc(function))
    assert explained == [name for name in inspect.signature(function).parameters if name != "self"]


def test_the_types_list_the_choices_that_the_parsers_take():
    hints = typing.get_type_hints(reportgen.evaluate)
    for name, option in OPTIONS.items():
        first = typing.get_args(hints[name])[:1]
        assert (first == (bool,)) == (option.metavar is None), name
        if option.parse.__qualname__.startswith("choice."):
            allowed = inspect.getclosurevars(option.parse).nonlocals["allowed"]
            assert typing.get_args(first[0]) == allowed, name


def test_each_public_name_is_documented_and_in_the_script_that_mypy_checks():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    script = (ROOT / "tests/api/users_script.py").read_text("utf-8")
    members = [
        (name, getattr(owner, name))
        for owner in (reportgen, Report, reportgen.Comparison)
        for name in dir(owner)
        if not name.startswith("_")
    ]
    for name, member in members:
        assert member.__doc__ and re.search(rf"[`.]{name}\b", page), name
        assert re.search(rf"\.{name}\b", script), name


def test_a_slip_is_refused_with_the_nearest_keyword():
    report = reportgen.evaluate(data=sample(0))
    for call, meant in (
        (lambda: reportgen.evaluate(dat=sample(0)), "data"),
        (lambda: report.check(no_wrose="f1"), "no_worse"),
        (lambda: report.save("r.md", papr="a4"), "paper"),
        (lambda: report.chart("trend", colum="age"), "column"),
        (lambda: reportgen.compare(report, report, titel="a"), "title"),
        (lambda: reportgen.archive(report, "kept", relase="v1"), "release"),
    ):
        with pytest.raises(reportgen.SettingsError, match=f'Did you mean "{meant}"'):
            call()
    with pytest.raises(reportgen.SettingsError, match="Only the trend chart"):
        report.chart("roc", metric="recall")


def test_a_keyword_overrides_the_file_even_when_it_is_false(tmp_path):
    Path(config := tmp_path / "c.toml").write_text("inclusive = true\nthreshold = 0.3")
    kept, changed = (
        reportgen.evaluate(data=sample(0), config=config, **given).document
        for given in ({}, {"inclusive": False, "threshold": 0})
    )
    assert (kept.inclusive, kept.lead.threshold) == (True, 0.3)
    assert (changed.inclusive, changed.lead.threshold) == (False, 0)


def test_a_baseline_needs_a_rule_in_any_form():
    report = reportgen.evaluate(data=sample(0))
    for baseline in (report, "v1.json"):
        with pytest.raises(reportgen.SettingsError, match=r'baseline= needs a rule.*no_worse="'):
            report.check("recall>0", baseline=baseline)
