"""The gate's rules as typed, and the results that each applies to."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from reportgen.document import Estimate, Evaluation, Part, Result
from reportgen.errors import SettingsError, listed, quoted, suggestion
from reportgen.findings.matching import judged_source
from reportgen.metrics.catalogue import PAYOFF, Metric, find_metric
from reportgen.settings.parsers import parse_number

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
SCOPES = {"model": "model", "source": "source", "split": "source", "by": "by"}
PARTS: dict[str, Part] = {"model": "models", "source": "sources", "by": "segments"}
EVERY = "*"


@dataclass(frozen=True)
class GateRule:
    """A requirement has a comparison. A no-worse rule has none, and its limit is the margin."""

    text: str
    option: str
    metric: Metric
    limit: float
    comparison: str = ""
    part: str = "value"
    scope: dict[str, str] = field(default_factory=dict)

    def error(self, problem: str) -> SettingsError:
        return SettingsError(f"{self.option} {quoted(self.text)}: {problem}")

    def _named(
        self, key: str, evaluation: Evaluation, known: list[str], default: list[str]
    ) -> list[str]:
        typed = self.scope.get(key)
        if typed is None:
            return default
        found = [name for name in known if name == typed]
        if not found:
            evaluation.need(PARTS[key])
        found = found or [
            name for name in known if typed == EVERY or name.casefold() == typed.casefold()
        ]
        if not found:
            what = "segment column" if key == "by" else key
            raise self.error(
                f"the report has no {what} {quoted(typed)}.{suggestion(typed, known)}"
                f" It has {listed(known) or 'none'}."
            )
        return found

    def wholes(self, evaluation: Evaluation) -> list[Result]:
        """The models and sources that the rule is about.

        By default the primary source, and the model that --lead named, else every model but a
        baseline that others challenge.
        """
        names = [model.name for model in evaluation.models]
        if not (evaluation.lead_given or "model" in self.scope):
            evaluation.need("models")
        usual = [evaluation.lead_model] if evaluation.lead_given else names[1:] or names
        sources = self._named(
            "source", evaluation, [s for s in evaluation.splits if s is not None], []
        )
        splits: list[str | None] = [*sources] or [judged_source(evaluation)]
        if self.metric is PAYOFF:
            evaluation.need("payoff")
        models = self._named("model", evaluation, names, usual)
        return [evaluation.result(model, split) for model in models for split in splits]

    def columns(self, evaluation: Evaluation) -> list[str]:
        """The columns whose segments it is about, in place of the whole."""
        return self._named("by", evaluation, evaluation.segment_columns, [])

    def estimate(self, result: Result) -> Estimate:
        if self.metric.key not in result.metrics:
            raise self.error(
                f"the report has no {self.metric.key} here. It has {', '.join(result.metrics)}."
            )
        return result.metrics[self.metric.key]

    @property
    def title(self) -> str:
        return self.text if self.comparison else f"no worse: {self.text}"


def _scoped(text: str, option: str) -> tuple[str, dict[str, str]]:
    if not (found := re.fullmatch(r"([^\[]*)\[(.*)\]\s*", text)):
        return text.strip(), {}
    scope = {}
    for part in re.split(r",\s*(?=\w+\s*=)", found[2]):
        key, equals, value = (each.strip() for each in part.partition("="))
        if not equals or key.lower() not in SCOPES:
            raise SettingsError(
                f"{option} {quoted(text)}: in brackets give model=NAME, source=NAME or by=COLUMN."
            )
        if SCOPES[key.lower()] in scope:
            raise SettingsError(
                f"{option} {quoted(text)}: {key} is given twice. Write a rule for each, or {key}=*."
            )
        scope[SCOPES[key.lower()]] = value
    return found[1].strip(), scope


def _number(typed: str, where: str) -> float:
    try:
        return parse_number(typed)
    except ValueError:
        raise SettingsError(f"{where}: {quoted(typed.strip())} is not a number.") from None


def parse_requirement(text: str) -> GateRule:
    where = f"--require {quoted(text)}"
    bare, scope = _scoped(text, "--require")
    if not (found := re.fullmatch(r"(?i)([^<>]+?)(?:\.(value|low|high))?\s*([<>]=?)(.+)", bare)):
        raise SettingsError(
            f"{where}: give a rule such as 'recall>=0.8' or 'roc_auc.low>=0.7', in quotes so that"
            " the shell leaves > alone."
        )
    metric, limit = find_metric(found[1], where), _number(found[4], where)
    if limit > metric.bounds[1]:
        raise SettingsError(f"{where}: {metric.key} is at most 1. For a percentage add the % sign.")
    return GateRule(
        text, "--require", metric, limit, found[3], (found[2] or "value").lower(), scope
    )


def parse_no_worse(text: str) -> GateRule:
    where = f"--no-worse {quoted(text)}"
    bare, scope = _scoped(text, "--no-worse")
    name, _, typed = bare.partition(":")
    metric, margin = find_metric(name.strip(), where), _number(typed or "0", where)
    if not metric.direction:
        raise SettingsError(f"{where}: neither more nor less {metric.key} is worse. Use --require.")
    if not 0 <= margin < metric.bounds[1] - metric.bounds[0]:
        raise SettingsError(f"{where}: give the loss that you accept, such as {metric.key}:0.01.")
    return GateRule(text, "--no-worse", metric, margin, scope=scope)
