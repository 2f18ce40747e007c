"""Differences between saved estimates, and verdicts that allow for many tests."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean

from reportgen.document import Difference, Estimate
from reportgen.stats.intervals.student import student_critical, student_p

# A change is taken to come from whole units, up to this many. Past that, the groups' spread shows.
WHOLE_UNITS = 25


def normal_critical(level: float, tests: int = 1) -> float:
    """With several tests, Bonferroni's value: all their intervals hold at once."""
    return NormalDist().inv_cdf(1 - (1 - level) / 2 / tests)


def unpaired_difference(new: Estimate, old: Estimate, level: float, tests: int = 1) -> Difference:
    """`new` minus `old` from their own intervals, by Newcombe's square-and-add method."""
    if new.value is None or old.value is None:
        return Difference(None, None, None, new.reason or old.reason, p=None)
    change = new.value - old.value
    if new.low is None or new.high is None or old.low is None or old.high is None:
        return Difference(change, None, None, p=None)
    critical = normal_critical(level)
    down = math.hypot(new.value - new.low, old.high - old.value) / critical
    up = math.hypot(new.high - new.value, old.value - old.low) / critical
    error = down if change > 0 else up
    p = math.erfc(abs(change) / error / math.sqrt(2)) if error else float(change == 0)
    reach = normal_critical(level, tests)
    return Difference(change, change - reach * down, change + reach * up, p=p)


def grouped_difference(
    change: float, by_group: Sequence[float], unit: float, widest: float, level: float
) -> Difference:
    """A change from what each group adds to it. One case or cluster can add up to `unit`.

    Where two models differ on few cases, the groups show too little spread, or none. So each end
    takes the variance that would hold there, as in Tango's interval. If m units differ, with a net
    gain of d, the likeliest number under a true gain of D is (m + sqrt(m² + 4 D (D - d))) / 2.
    """
    degrees, mean = len(by_group) - 1, fmean(by_group)
    seen = math.fsum((each - mean) ** 2 for each in by_group) * (degrees + 1) / degrees
    variance = max(seen, unit * min(abs(change), WHOLE_UNITS * unit))
    critical = student_critical(normal_critical(level), degrees)

    def reach(outwards: float) -> float:
        found = critical * math.sqrt(variance)
        if found + outwards < 0:
            return found
        found += critical**2 * unit
        for _ in range(20):  # each round at least halves the error
            grown = 2 * unit * math.sqrt(found * max(found + outwards, 0))
            found = critical * math.sqrt((variance + math.hypot(variance, grown)) / 2)
        return found

    low, high = max(change - reach(-change), -widest), min(change + reach(change), widest)
    p = student_p(abs(change) / math.sqrt(variance), degrees) if variance else 1.0
    return Difference(change, min(low, change), max(high, change), p=p)


def judge(family: Sequence[tuple[Difference, int]], level: float) -> None:
    """Set Holm's adjusted p, and the verdict, on differences paired with their directions."""
    tested = sorted((each for each in family if each[0].p is not None), key=lambda e: e[0].p or 0)
    adjusted = 0.0
    for rank, (difference, _) in enumerate(tested):
        adjusted = max(adjusted, min(1.0, (difference.p or 0) * (len(tested) - rank)))
        difference.p_adjusted = adjusted
    for difference, direction in family:
        if difference.value is None or not direction:
            continue
        if difference.p_adjusted is None or difference.p_adjusted >= 1 - level:
            difference.verdict = "unclear"
        else:
            difference.verdict = "better" if difference.value * direction > 0 else "worse"


def unpaired_ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """`top` over `bottom`, neither negative, by Donner and Zou's (2012) square-and-add method."""
    if top.value is None or not bottom.value:
        return Estimate(None, None, None, top.reason or "it is 0 in the reference group")
    ratio = top.value / bottom.value
    if top.low is None or top.high is None or bottom.low is None or bottom.high is None:
        return Estimate(ratio, None, None)
    least = _least_ratio(top.value, top.value - top.low, bottom.value, bottom.high - bottom.value)
    inverse = _least_ratio(bottom.value, bottom.value - bottom.low, top.value, top.high - top.value)
    return Estimate(ratio, least, 1 / inverse) if inverse else Estimate(ratio, None, None)


def _least_ratio(a: float, down: float, b: float, up: float) -> float:
    """Where the lower end of a - r b is 0: the smaller root r of (a - r b)² = down² + r² up².

    It is written with the root in the denominator, which holds also where b = up.
    """
    room = a * a - down * down
    return room / (a * b + math.sqrt(room * up * up + b * b * down * down)) if room > 0 else 0.0
