"""What each kind of score says as a probability."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.stats.arrays import Floats


@dataclass(frozen=True)
class Scale:
    """The conversions between one kind of score and probabilities."""

    to_probability: Callable[[Any], Floats]
    from_probability: Callable[[Any], Floats]


def logit(probability: Any) -> Any:
    """The log odds of a probability."""
    return np.log(probability / (1 - probability))


def expit(log_odds: Any) -> Any:
    """The probability of log odds."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-np.asarray(log_odds, float)))


def _same(values: Any) -> Floats:
    return np.asarray(values, float)


SCALES = {
    "probability": Scale(_same, _same),
    "percent": Scale(lambda scores: _same(scores) / 100, lambda p: np.round(_same(p) * 100, 10)),
    "logit": Scale(expit, logit),
}
