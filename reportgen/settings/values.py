"""Options whose text has parts. Each is taken apart here, and keeps its text as it was typed."""

import math
import re
from dataclasses import dataclass
from typing import Any

from reportgen.errors import option
from reportgen.metrics.catalogue import METRICS, REVIEW_RATE, find_metric
from reportgen.metrics.goals import OPTIMISABLE, TRADE_OFFS, Goal, is_optimisable
from reportgen.settings.parsers import number_or_nan, text
from reportgen.text.bands import PERIODS


@dataclass(frozen=True)
class Parsed:
    """`typed` is for messages, and for the settings that a report records."""

    typed: str

    def __str__(self) -> str:
        return self.typed


@dataclass(frozen=True)
class Condition(Parsed):
    """--where: keep the rows in which `column` holds `value` or, unless `equal`, does not."""

    column: str
    equal: bool
    value: str


@dataclass(frozen=True)
class Downsampling(Parsed):
    """--downsampled: the share of a class that was kept. Without a name it is the largest."""

    name: str
    rate: float


@dataclass(frozen=True)
class Fact(Parsed):
    """--meta."""

    key: str
    value: str


@dataclass(frozen=True)
class Threshold(Parsed):
    """A number or a goal, for the model or label that is named or, with no name, for the others."""

    model: str | None = None
    number: float | None = None
    # The number on scores that are percentages, where 35% is 35.
    on_percent: float | None = None
    goal: Goal | None = None


@dataclass(frozen=True)
class Bands(Parsed):
    """--bands: where a column's numbers are cut, or the period that its dates fall into.

    With neither, each number is a segment. Those that were taken from a baseline report have no
    `typed` text, and apply only as far as the column suits them.
    """

    column: str
    edges: tuple[float, ...] = ()
    period: str | None = None


def bands(value: Any) -> Bands:
    """COL=E1,E2 or COL=PERIOD."""
    column, _, rest = (each.strip() for each in text(value).rpartition("="))
    if column and rest.lower() in PERIODS:
        return Bands(text(value), column, period=rest.lower())
    edges = tuple(map(number_or_nan, rest.split(",")))
    if not column or any(map(math.isnan, edges)):
        raise ValueError(
            f"give COL=E1,E2 as in age=18,65, or for dates COL= and one of {', '.join(PERIODS)}"
        )
    if list(edges) != sorted(set(edges)):
        raise ValueError("give the edges in rising order, with no commas inside a number")
    return Bands(text(value), column, edges)


def condition(value: Any) -> Condition:
    """COL=VALUE or COL!=VALUE."""
    found = re.fullmatch(r"(.+?)\s*(!=|==?)(.*)", text(value), re.DOTALL)
    if not found or found[1][-1] in "<>":
        raise ValueError("give COL=VALUE or COL!=VALUE")
    return Condition(found[0], found[1], found[2] != "!=", found[3].strip())


def downsampling(value: Any) -> Downsampling:
    """[CLASS=]RATE."""
    name, _, typed = text(value).rpartition("=")
    if not 1e-12 < (rate := number_or_nan(typed)) <= 1:
        raise ValueError("give the share kept, such as 0.1 or 10%")
    return Downsampling(text(value), name, rate)


def fact(value: Any) -> Fact:
    """KEY=VALUE."""
    key, equals, rest = text(value).partition("=")
    if not equals:
        raise ValueError("give KEY=VALUE")
    return Fact(text(value), key.strip(), rest.strip())


def threshold(value: Any) -> Threshold:
    """As `review`, but with no limit on the reviews."""
    found = review(value)
    if found.goal and found.goal.limited is REVIEW_RATE:
        raise ValueError(f"this is a goal for {option('review')}")
    return found


def review(value: Any) -> Threshold:
    """[NAME=]T. A name may hold "=", so it ends at the last that is not of >= or <=."""
    *names, rest = re.split("(?<![<>])=", typed := text(value))
    model = "=".join(names) if names else None
    if math.isnan(number := number_or_nan(rest)):
        return Threshold(typed, model, goal=parse_goal(rest))
    return Threshold(typed, model, number, number_or_nan(rest.strip().removesuffix("%")))


def parse_goal(typed: str) -> Goal:
    """max:METRIC, min:METRIC, or a limit such as recall.low>=0.9."""
    if found := re.fullmatch(r"(?i)\s*(max|min)\s*:(.+)", typed):
        if not is_optimisable(key := find_metric(found[2].strip()).key):
            raise ValueError(
                f"a threshold can be chosen for {', '.join(OPTIMISABLE)} or any F-beta"
            )
        if str(goal := Goal(key))[:3] != found[1].lower():
            raise ValueError(f"this asks for the worst threshold. Did you mean {goal}?")
        return goal
    if found := re.fullmatch(r"(?i)(.+?)(?:\.(value|low|high))?\s*(>=|<=)(.+)", typed):
        # A goal for review counts the reviewed as caught anyway.
        metric = find_metric(found[1].strip().removesuffix("_with_review"))
        if not 0 <= (limit := number_or_nan(found[4])) <= 1:
            raise ValueError("give a limit from 0 to 1, such as 0.9 or 90%")
        best = (TRADE_OFFS | {REVIEW_RATE.key: "recall"}).get(metric.key)
        if best and (metric.direction > 0) == (found[3] == ">="):
            goal, end = Goal(best, metric.key, limit), (found[2] or "value").lower()
            if end not in ("value", goal.holding().end):
                raise ValueError(
                    "this limits the hopeful end of the interval, which promises nothing."
                    f" Did you mean '{goal.holding()}'?"
                )
            return goal if end == "value" else goal.holding()
    limits = (f"{key}{'>=' if METRICS[key].direction > 0 else '<='}X" for key in TRADE_OFFS)
    raise ValueError(
        f"give a number, max:METRIC, or one of {', '.join(limits)}, or for review review_rate<=X."
        " To make a limit hold on new rows, put it on the interval's end, as in 'recall.low>=0.9'"
    )
