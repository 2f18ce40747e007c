"""Options with parts are parsed once, and keep their text."""

import pytest
from made import contest

import reportgen
from reportgen.errors import as_flag
from reportgen.metrics.goals import Goal
from reportgen.settings.options import parse_settings


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("35%", (None, 0.35, 35, None)),
        ("new=0,4", ("new", 0.4, 0.4, None)),
        ("recall>=0.9", (None, None, None, Goal.limiting("recall", 0.9))),
        ("C=1=fpr.high<=5%", ("C=1", None, None, Goal.limiting("fpr", 0.05).holding())),
        ("a>=b=max:f1", ("a>=b", None, None, Goal("f1"))),
    ],
)
def test_a_threshold_is_a_number_or_a_goal_perhaps_for_one_model(typed, parts):
    (found,) = parse_settings({"threshold": typed}).threshold
    assert (found.model, found.number, found.on_percent, found.goal) == parts
    assert found.typed == typed


def test_a_report_records_its_options_as_they_were_typed():
    typed = {"threshold": ("B=Recall >= 50%", "40%"), "where": ("g != y",), "downsampled": "0=50%"}
    rows = contest(100, a=(60, 10), b=(80, 10)).assign(g=["x", "y"] * 100)
    document = reportgen.evaluate(data=rows, score=["a", "b"], **typed).document
    assert typed.items() <= document.settings.items()
    assert [model.tuned_for for model in document.models] == [None, Goal.limiting("recall", 0.5)]


def test_an_error_shows_the_one_wrong_value_in_the_words_of_the_interface():
    with pytest.raises(reportgen.SettingsError) as refusal:
        parse_settings({"where": ["a=1", "b>2"]})
    assert str(refusal.value) == 'where="b>2": give COL=VALUE or COL!=VALUE.'
    assert refusal.value.spelt(as_flag) == "--where 'b>2': give COL=VALUE or COL!=VALUE."
