"""Logistic regression on one variable, over blocks of rows."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from reportgen.stats.arrays import Floats, dot
from reportgen.stats.scales import expit

# Blocks of rows as (log odds, outcome, weight).
Batches = Callable[[], Iterable[tuple[Floats, Any, Any]]]


def fit_line(batches: Batches, start: Floats, free: int) -> tuple[Floats, Floats] | None:
    """Maximise the logistic likelihood over the first `free` of intercept and slope.

    Gives the line and the inverse of the information, or None if it does not settle.
    """

    def derivatives(line: Floats) -> tuple[Floats, Floats]:
        sums = np.zeros(5)
        for x, outcome, weight in batches():
            fitted = expit(line[0] + line[1] * x)
            residual, spread = outcome - fitted, fitted * (1 - fitted)
            if weight is not None:
                residual, spread = residual * weight, spread * weight
            sums[[0, 2]] += residual.sum(), spread.sum()
            if free == 2:
                sums[[1, 3, 4]] += dot(residual, x), dot(spread, x), dot(spread * x, x)
        return sums[:free], np.array([sums[2:4], sums[3:5]])[:free, :free]

    line, reach = start.copy(), 2.0
    gradient, information = derivatives(line)
    for _ in range(200):
        if not np.linalg.det(information) > 0:
            return None
        inverse = np.linalg.inv(information)
        step = inverse @ gradient
        size = np.abs(step).max()
        step *= min(1.0, reach / size) if size else 1.0
        moved = line + np.append(step, [0.0])[:2]
        # Newton's error after a step is about the step's square.
        if size < 1e-4:
            return moved, inverse
        new_gradient, new_information = derivatives(moved)
        if new_gradient @ step < -0.5 * (gradient @ step):
            reach = min(reach, size) / 2
        else:
            line, gradient, information, reach = moved, new_gradient, new_information, reach * 2
    return None
