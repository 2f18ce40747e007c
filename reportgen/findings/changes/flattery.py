"""A paired change, where a threshold was tuned on the very rows that it is judged on."""

import math
from collections.abc import Mapping
from statistics import NormalDist

from reportgen.document import Difference, Estimate, Result

# Beyond this, p is 0 as a float.
LEAST_P = 1e-300


def _flattery(each: Estimate) -> float:
    return 0 if each.value is None or each.expected is None else each.value - each.expected


def allow_for_tuning(changes: Mapping[str, Difference], old: Result, new: Result) -> None:
    """Stretch each interval to hold for the change to expect on new rows too, and p with it.

    Otherwise a tuned model would be called better than its equal at a fixed threshold.
    """
    for key, change in changes.items():
        net = _flattery(new.metrics[key]) - _flattery(old.metrics[key])
        if not net or change.value is None or change.expected is not None:
            continue
        change.expected = change.value - net
        if change.low is None or change.high is None or change.p is None:
            continue
        change.low, change.high = (
            min(change.low, change.low - net),
            max(change.high, change.high - net),
        )
        kept = min(change.expected / change.value, 1) if change.value else 0
        errors = -NormalDist().inv_cdf(max(change.p, LEAST_P) / 2)
        change.p = max(change.p, math.erfc(errors * max(kept, 0) / math.sqrt(2)))
