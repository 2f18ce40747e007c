"""An option that a message names can be pasted into either interface."""

import ast
import re
import shlex
from pathlib import Path

import pytest
from helpers import ROOT

from reportgen.errors import InputError, as_flag, option, suggestion
from reportgen.settings.options import OPTIONS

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


def test_no_error_or_warning_outside_the_command_line_spells_a_flag():
    flag = re.compile("|".join([r"(?<!\S)-o ", *(rf"{as_flag(name)}\b" for name in OPTIONS)]))
    found = [
        (path.name, part.value)
        for path in (ROOT / "reportgen").rglob("*.py")
        if path.parent.name != "cli"
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call) and re.search("Error$|Warning$|warn$", ast.unparse(call.func))
        for part in ast.walk(call)
        if isinstance(part, ast.Constant) and flag.search(str(part.value))
    ]
    assert found == []


def test_a_suggestion_never_repeats_what_was_typed():
    assert suggestion("Label", ["label", "level"]) == ' Did you mean "label"?'
    assert suggestion("label", ["label", "labels"]) == ""
    assert suggestion("x" * 70 + "a", ["x" * 70 + "b"]) == ""
