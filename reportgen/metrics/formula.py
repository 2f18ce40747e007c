"""Arithmetic over the four counts, as text: evaluated here, or handed to JavaScript and Vega."""

import ast
import functools
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from reportgen.metrics.catalogue import METRICS

Function = Callable[[Mapping[str, Any]], Any]

SHORTHAND = {
    "n": "tp + fp + fn + tn",
    "flagged": "tp + fp",
    "positives": "tp + fn",
    "negatives": "fp + tn",
    "reviewed_positives": "max(review_tp - tp, 0)",
    "reviewed_negatives": "max(review_fp - fp, 0)",
    **{key: metric.formula for key, metric in METRICS.items() if metric.formula},
}
OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
NAME = re.compile(r"\b(?!(?:sqrt|max)\b)[a-z_][a-z_0-9]*\b")


@functools.cache
def expanded(formula: str) -> str:
    """The formula with every shorthand written out. It is valid Python, JavaScript and Vega."""
    formula = re.sub(r"[-+](?=[-+])", r"\g<0> ", formula)  # to JavaScript, -- is one operator
    return substituted(formula, lambda name: name in SHORTHAND and expanded(SHORTHAND[name]))


def substituted(formula: str, replacement: Callable[[str], str | bool | None]) -> str:
    """The formula with each name that has a replacement swapped for it, in brackets."""
    return NAME.sub(lambda name: f"({new})" if (new := replacement(name[0])) else name[0], formula)


@functools.cache
def _function(formula: str) -> Function:
    return _built(ast.parse(formula, mode="eval").body)


def _built(node: ast.expr) -> Function:
    """A syntax tree as nested functions, so that it is walked once and not on every use."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            apply, first, second = OPERATORS[type(op)], _built(left), _built(right)
            return lambda variables: apply(first(variables), second(variables))
        case ast.Name(name):
            return _function(SHORTHAND[name]) if name in SHORTHAND else operator.itemgetter(name)
        case ast.Constant(int() | float() as value):
            return lambda _: value
        case ast.Call(ast.Name("sqrt"), [argument]):
            inner = _built(argument)
            return lambda variables: inner(variables) ** 0.5
        case ast.Call(ast.Name("max"), [argument, ast.Constant(0)]):
            inner = _built(argument)
            return lambda variables: (found := inner(variables)) * (found > 0) + 0.0
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            factor, signed = -1 if isinstance(sign, ast.USub) else 1, _built(operand)
            return lambda variables: factor * signed(variables)
    raise ValueError(f"{ast.unparse(node)} is not arithmetic")


def calculate_one(formula: str, variables: Mapping[str, float]) -> float | None:
    """The value for one table, or None where it is undefined. This needs no NumPy."""
    try:
        return float(_function(formula)(variables))
    except ZeroDivisionError:
        return None


def calculate(formula: str, variables: Mapping[str, Any]) -> Any:
    """The formula's value, of any shape, with NaN wherever it is undefined."""
    import numpy as np

    # NumPy's numbers divide by zero without raising.
    numbers = {
        name: np.float64(v) if type(v) in (int, float) else v for name, v in variables.items()
    }
    with np.errstate(all="ignore"):
        value = _function(formula)(numbers)
    if isinstance(value, float):
        return np.float64(math.nan if math.isinf(value) else value)
    return np.where(np.isinf(value), np.nan, value)


@functools.cache
def rate_parts(formula: str) -> tuple[str, str] | None:
    """(successes, trials) where the formula is one sum of cells over another."""
    found = re.fullmatch(r"([a-z+ ()]+) / ([a-z+ ()]+)", formula)
    is_rate = found and set(NAME.findall(formula)) <= {"tp", "fp", "fn", "tn", "n"}
    return (found[1], found[2]) if found and is_rate else None
