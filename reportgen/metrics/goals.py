"""Goals for a threshold, as text and in words: the best of a metric, perhaps within a limit."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.metrics.catalogue import AT_THRESHOLD, METRICS, PAYOFF, REVIEW_RATE, Metric, f_beta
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
OPTIMISABLE = [metric.key for metric in (*AT_THRESHOLD, PAYOFF) if metric.direction]


def is_optimisable(key: str) -> bool:
    """Whether a threshold can be chosen for the best of this metric."""
    return key in OPTIMISABLE or f_beta(key) is not None


@dataclass(frozen=True)
class Goal:
    """The best of the metric `best`, perhaps with the metric `rate` kept within a limit.

    With an `end`, the limit is on that end of the interval, which `holding.Limits` meets. A report
    saves a goal as it is, which is why it holds the metrics' keys.
    """

    best: str
    rate: str | None = None
    limit: float = 0.0
    end: Literal["low", "high"] | None = None

    def __post_init__(self) -> None:
        is_limit = self.rate in (None, REVIEW_RATE.key, *TRADE_OFFS)
        if not (is_optimisable(self.best) and is_limit):
            raise ValueError("a goal is not one")

    @classmethod
    def limiting(cls, key: str, limit: float = 0.0) -> "Goal":
        """A limit on this rate, met with the best of what it trades against."""
        return cls(TRADE_OFFS[key], key, limit)

    @property
    def objective(self) -> Metric:
        return METRICS[self.best]

    @property
    def limited(self) -> Metric | None:
        return METRICS[self.rate] if self.rate else None

    def holding(self) -> "Goal":
        """The same limit, on the end of the interval that makes it hold on new rows."""
        return replace(self, end="low" if self.at_least else "high")

    def met_by(self, value: float | None) -> bool:
        """Whether this value of the limited metric is within the limit."""
        return value is not None and value * self.sign >= self.limit * self.sign

    @property
    def sign(self) -> int:
        return 1 if self.at_least else -1

    @property
    def at_least(self) -> bool:
        return self.limited is not None and self.limited.direction > 0

    def __str__(self) -> str:
        if self.limited is None:
            return f"{'max' if self.objective.direction > 0 else 'min'}:{self.best}"
        name = f"{self.rate}.{self.end}" if self.end else self.rate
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


def suggested_goals(has_payoff: bool) -> list[Goal]:
    """The goals whose thresholds every report suggests."""
    best = [*MAXIMISED, "payoff"] if has_payoff else MAXIMISED
    return [*map(Goal, best), *(Goal.limiting(*usual) for usual in USUAL_LIMITS.items())]
