"""The gate's rules: --require and --no-worse."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reportgen.errors import SettingsError, option
from reportgen.metrics.catalogue import Metric, find_metric
from reportgen.settings.parsers import parse_number, text
from reportgen.settings.values import Parsed

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
SCOPES = {"model": "model", "source": "source", "split": "source", "by": "by"}
EVERY = "*"


@dataclass(frozen=True)
class GateRule(Parsed):
    """A requirement has a comparison. A no-worse rule has none, and its limit is the margin."""

    metric: Metric
    limit: float
    scope: dict[str, str]
    comparison: str = ""
    part: str = "value"

    def error(self, problem: str) -> SettingsError:
        """Why this rule can't be applied."""
        name = "require" if self.comparison else "no_worse"
        return SettingsError(f"{option(name, self.typed)}: {problem}")

    @property
    def title(self) -> str:
        return self.typed if self.comparison else f"no worse: {self.typed}"


def _scoped(typed: str) -> tuple[str, dict[str, str]]:
    if not (found := re.fullmatch(r"([^\[]*)\[(.*)\]\s*", typed)):
        return typed.strip(), {}
    scope = {}
    for part in re.split(r",\s*(?=\w+\s*=)", found[2]):
        key, equals, value = (each.strip() for each in part.partition("="))
        if not equals or key.lower() not in SCOPES:
            raise ValueError("in brackets give model=NAME, source=NAME or by=COLUMN")
        if SCOPES[key.lower()] in scope:
            raise ValueError(f"{key} is given twice. Write a rule for each, or {key}=*")
        scope[SCOPES[key.lower()]] = value
    return found[1].strip(), scope


def requirement(value: Any) -> GateRule:
    """METRIC[.low|.high]>=LIMIT, with a scope in brackets."""
    bare, scope = _scoped(text(value))
    if not (found := re.fullmatch(r"(?i)([^<>]+?)(?:\.(value|low|high))?\s*([<>]=?)(.+)", bare)):
        raise ValueError(
            "give a rule such as 'recall>=0.8' or 'roc_auc.low>=0.7', in quotes so that the shell"
            " leaves > alone"
        )
    metric, limit = find_metric(found[1]), parse_number(found[4])
    if limit > metric.bounds[1]:
        raise ValueError(f"{metric.key} is at most 1. For a percentage add the % sign")
    return GateRule(text(value), metric, limit, scope, found[3], (found[2] or "value").lower())


def no_worse(value: Any) -> GateRule:
    """METRIC[:MARGIN], with a scope in brackets."""
    bare, scope = _scoped(text(value))
    name, _, typed = bare.partition(":")
    metric, margin = find_metric(name.strip()), parse_number(typed or "0")
    if not metric.direction:
        raise ValueError(f"neither more nor less {metric.key} is worse. Use {option('require')}")
    if not 0 <= margin < metric.bounds[1] - metric.bounds[0]:
        raise ValueError(f"give the loss that you accept, such as {metric.key}:0.01")
    return GateRule(text(value), metric, margin, scope)
