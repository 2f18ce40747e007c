"""A paired change, where a threshold was tuned on the very rows that it is judged on."""

import math
from collections.abc import Mapping
from statistics import NormalDist

from reportgen.document import Difference, Estimate, Result
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.differences import normal_critical

# Beyond this, p is 0 as a float.
LEAST_P = 1e-300
# Against a fixed threshold, a tuned one is the luckiest of many, and cross-validation on the same
# rows shares some of that luck. It counts as the best of so many tests. Set by simulation.
LOOKS = 10


def _flattery(each: Estimate) -> float:
    return 0 if each.value is None or each.expected is None else each.value - each.expected


def allow_for_tuning(
    changes: Mapping[str, Difference], old: Result, new: Result, level: float
) -> None:
    """Stretch each interval to hold for the change to expect on new rows too, and p with it.

    Otherwise a tuned model would be called better than its equal at a fixed threshold.
    """
    for key, change in changes.items():
        now, before = new.metrics[key], old.metrics[key]
        net = _flattery(now) - _flattery(before)
        if not net or change.value is None or change.expected is not None:
            continue
        change.expected = change.value - net
        if change.low is None or change.high is None or change.p is None:
            continue
        # 1 if only the new side was tuned and more is better, or the reverse of both.
        favoured = ((now.expected is not None) - (before.expected is not None)) * METRICS[
            key
        ].direction
        wider = normal_critical(level, LOOKS) / normal_critical(level)
        down, up = change.value - change.low, change.high - change.value
        change.low = change.value - max(down + net, down * (wider if favoured > 0 else 1))
        change.high = change.value + max(up - net, up * (wider if favoured < 0 else 1))
        own, errors = change.p, -NormalDist().inv_cdf(max(change.p, LEAST_P) / 2)
        # The shifted end meets 0 where the expected change would, under the old reach.
        kept = min(max(change.expected / change.value, 0), 1) if change.value else 0
        picked = min(own * LOOKS, 1) if favoured * change.value > 0 else own
        change.p = max(picked, math.erfc(errors * kept / math.sqrt(2)))
