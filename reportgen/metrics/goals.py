"""Goals for a threshold, as typed and in words: the best of a metric, perhaps within a limit."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.errors import SettingsError, quoted
from reportgen.metrics.catalogue import AT_THRESHOLD, METRICS, PAYOFF, Metric, find_metric
from reportgen.settings.parsers import parse_number
from reportgen.text import formats

# A limit on the first is met with the best of the second.
TRADE_OFFS = {
    "recall": "precision",
    "precision": "recall",
    "flagged_rate": "recall",
    "specificity": "recall",
    "fpr": "recall",
    "fnr": "precision",
    "npv": "specificity",
}
# Each of these is 1 minus the other, and so are the ends of their intervals.
MIRRORS = {"fnr": "recall", "specificity": "fpr"}
# The cases that a sample needs more of, to be surer of each of those rates.
NEEDED = {
    **dict.fromkeys(("recall", "fnr", "precision"), "positives"),
    **dict.fromkeys(("specificity", "fpr", "npv"), "negatives"),
    "flagged_rate": "cases",
}
# The goals that every report tries, beside its own.
MAXIMISED = ("f1", "informedness", "accuracy")
USUAL_LIMITS = {"recall": 0.9, "precision": 0.8, "flagged_rate": 0.05}
OPTIMISABLE = [metric for metric in (*AT_THRESHOLD, PAYOFF) if metric.direction]


@dataclass(frozen=True)
class Goal:
    """With an `end`, the limit is on that end of the interval, which `holding.Limits` meets."""

    objective: Metric
    limited: Metric | None = None
    limit: float = 0.0
    end: Literal["low", "high"] | None = None

    @classmethod
    def limiting(cls, key: str, limit: float = 0.0) -> "Goal":
        return cls(METRICS[TRADE_OFFS[key]], METRICS[key], limit)

    def holding(self) -> "Goal":
        """The same limit, on the end of the interval that makes it hold on new rows."""
        return replace(self, end="low" if self.at_least else "high")

    def met_by(self, value: float | None) -> bool:
        return value is not None and value * self.sign >= self.limit * self.sign

    @property
    def sign(self) -> int:
        return 1 if self.at_least else -1

    @property
    def at_least(self) -> bool:
        return self.limited is not None and self.limited.direction > 0

    def __str__(self) -> str:
        if self.limited is None:
            return f"{'max' if self.objective.direction > 0 else 'min'}:{self.objective.key}"
        name = f"{self.limited.key}.{self.end}" if self.end else self.limited.key
        return f"{name}{'>=' if self.at_least else '<='}{formats.exact(self.limit)}"

    @property
    def in_words(self) -> str:
        best = f"the best {self.objective.in_text}"
        if self.limited is None:
            return best
        return f"{best} with {self.limited.in_text} {'safely ' if self.end else ''}{self.bound}"

    @property
    def bound(self) -> str:
        """The limit in words: at least 90%."""
        return f"{'at least' if self.at_least else 'at most'} {formats.exact_percent(self.limit)}"


def parse_goal(text: str) -> Goal:
    where = f"--threshold {quoted(text)}"
    if found := re.fullmatch(r"(?i)\s*(max|min)\s*:(.+)", text):
        metric = find_metric(found[2].strip(), where)
        if metric not in OPTIMISABLE:
            keys = ", ".join(each.key for each in OPTIMISABLE)
            raise SettingsError(f"{where}: a threshold can be chosen for {keys}.")
        goal = Goal(metric)
        if str(goal)[:3] != found[1].lower():
            raise SettingsError(f"{where} asks for the worst threshold. Did you mean {goal}?")
        return goal
    if found := re.fullmatch(r"(?i)(.+?)(?:\.(value|low|high))?\s*(>=|<=)(.+)", text):
        metric = find_metric(found[1].strip(), where)
        try:
            limit = parse_number(found[4])
        except ValueError:
            limit = -1
        if not 0 <= limit <= 1:
            raise SettingsError(f"{where}: give a limit from 0 to 1, such as 0.9 or 90%.")
        if metric.key in TRADE_OFFS and (metric.direction > 0) == (found[3] == ">="):
            goal, end = Goal.limiting(metric.key, limit), (found[2] or "value").lower()
            if end not in ("value", goal.holding().end):
                raise SettingsError(
                    f"{where} limits the hopeful end of the interval, which promises nothing."
                    f" Did you mean '{goal.holding()}'?"
                )
            return goal if end == "value" else goal.holding()
    limits = ", ".join(
        f"{key}{'>=' if METRICS[key].direction > 0 else '<='}X" for key in TRADE_OFFS
    )
    raise SettingsError(
        f"{where}: give a number, max:METRIC, or one of {limits}."
        " To make a limit hold on new rows, put it on the interval's end, as in 'recall.low>=0.9'."
    )
