"""The gate's rules: --require and --no-worse."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from reportgen.errors import SettingsError, option
from reportgen.metrics.catalogue import METRICS, Metric, find_metric
from reportgen.settings.parsers import parse_number, text
from reportgen.settings.values import Parsed

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
SCOPES = {"model": "model", "source": "source", "split": "source", "by": "by", "label": "label"}
EVERY = "*"
# The usual names for having no gap between groups, with the metrics that each is about.
PARITIES = {
    "(demographic|statistical)parity": ("flagged_rate",),
    "equalopportunity": ("recall",),
    "equali[sz]edodds": ("recall", "fpr"),
}
REQUIREMENT = re.compile(
    r"(?P<name>[^<>]+?)(?:[._](?P<relative>gap|difference|ratio))?(?:\.(?P<part>value|low|high))?"
    r"\s*(?P<comparison>[<>]=?)(?P<limit>.+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class GateRule(Parsed):
    """A requirement has a comparison. A no-worse rule has none, and its limit is the margin."""

    metric: Metric
    limit: float
    scope: dict[str, str]
    comparison: str = ""
    part: str = "value"
    # "gap" or "ratio", for a rule on each group against the reference group.
    relative: str | None = None
    # What else a usual name, such as equalised odds, stands for.
    also: tuple["GateRule", ...] = ()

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
            raise ValueError("in brackets give model=NAME, source=NAME, label=NAME or by=COLUMN")
        if SCOPES[key.lower()] in scope:
            raise ValueError(f"{key} is given twice. Write a rule for each, or {key}=*")
        scope[SCOPES[key.lower()]] = value
    return found[1].strip(), scope


def requirement(value: Any) -> GateRule:
    """METRIC[.gap|.ratio][.low|.high]>=LIMIT, with a scope in brackets."""
    bare, scope = _scoped(text(value))
    if not (found := REQUIREMENT.fullmatch(bare)):
        raise ValueError(
            "give a rule such as 'recall>=0.8' or 'roc_auc.low>=0.7', in quotes so that the shell"
            " leaves > alone"
        )
    name, relative = found["name"], (found["relative"] or "").lower().replace("difference", "gap")
    letters = re.sub(r"[\s_-]", "", name.lower())
    if keys := next((own for usual, own in PARITIES.items() if re.fullmatch(usual, letters)), None):
        (metric, *also), relative = (METRICS[key] for key in keys), relative or "gap"
    elif relative and bare[found.end("name")] == "_":  # as in accuracy_ratio, which is Gini
        metric, also, relative = find_metric(bare[: found.end("relative")]), [], ""
    else:
        metric, also = find_metric(name), []
    limit, comparison = parse_number(found["limit"]), found["comparison"]
    if relative != "ratio" and limit > metric.bounds[1]:
        raise ValueError(f"{metric.key} is at most 1. For a percentage add the % sign")
    if relative == "gap" and (limit < 0 or ">" in comparison):
        raise ValueError(
            "a rule reads the size of a gap, whichever way it points. Give the most that you"
            f" accept, as in '{name}.gap<=0.05', or the least ratio, as in '{name}.ratio>=0.8'"
        )
    if relative == "ratio" and metric.bounds[0] < 0:
        raise ValueError(f"{metric.key} can be negative, so a ratio says nothing. Use its gap")
    scope = {"by": EVERY} | scope if relative else scope
    part = (found["part"] or "value").lower()
    rule = GateRule(text(value), metric, limit, scope, comparison, part)
    rules = [replace(rule, metric=each, relative=relative or None) for each in (metric, *also)]
    if keys and relative == "ratio" and limit > 0:
        rules += map(_mirrored, rules[:])
    return replace(rules[0], also=tuple(rules[1:]))


def _mirrored(rule: GateRule) -> GateRule:
    """The same limit on the reference's rate over the group's, since parity has no direction."""
    comparison = rule.comparison.translate(str.maketrans("<>", "><"))
    part = {"low": "high", "high": "low"}.get(rule.part, rule.part)
    return replace(rule, limit=1 / rule.limit, comparison=comparison, part=part)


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
