"""An option that a message names can be pasted into either interface."""

import shlex
from pathlib import Path

import pytest

from reportgen.errors import InputError, as_flag, option

AWKWARD = ["dog", "True", "DOG", "it's", 'a "b"', "a\\b", "$HOME `x` !=", "é 猫", "x" * 100, "-1"]


@pytest.mark.parametrize("value", AWKWARD)
def test_a_value_survives_both_spellings(value):
    error = InputError(option("positive", value))
    assert shlex.split(error.spelt(as_flag)) == ["--positive", value]
    assert eval(f"dict({error})") == {"positive": value}


@pytest.mark.parametrize(
    ("name", "value", "flag", "keyword"),
    [
        ("score_is", None, "--score-is", "score_is="),
        ("one_vs_rest", True, "--one-vs-rest", "one_vs_rest=True"),
        ("min_group", 3, "--min-group 3", "min_group=3"),
        ("where", ["a=1", "b!=2"], "--where a=1 --where 'b!=2'", 'where=["a=1", "b!=2"]'),
        ("positive", "-ve", "--positive=-ve", 'positive="-ve"'),
        ("notes", Path("a.md"), "--notes a.md", 'notes="a.md"'),
        ("title", "\x1b\ufdd1", r"--title '\x1b\ufdd1'", r'title="\u001b\ufdd1"'),
    ],
)
def test_each_kind_of_value(name, value, flag, keyword):
    error = InputError(option(name, value))
    assert (error.spelt(as_flag), str(error), error.options) == (flag, keyword, [name])


def test_options_side_by_side_are_a_list_of_arguments():
    error = InputError(option("positive", "a") + option("one_vs_rest", True))
    assert error.spelt(as_flag) == "--positive a --one-vs-rest"
    assert str(error) == 'positive="a", one_vs_rest=True'
