"""Scalar root-finding.

SciPy has this, but every report needs it, and importing even `scipy.special` makes a plain HTML
build 8-10% slower.
"""

from collections.abc import Callable


def root(function: Callable[[float], float], start: float, end: float) -> float:
    """Where a function that is negative at `start` reaches 0, or `end` if it is negative there too.

    This is regula falsi with the Anderson-Björck rule, which takes about ten evaluations.
    """
    kept, at_kept, last, at_last = start, function(start), end, function(end)
    if not at_kept < 0 < at_last:
        return end if at_kept < 0 else start
    for _ in range(100):
        guess = last - at_last * (last - kept) / (at_last - at_kept)
        at_guess = function(guess)
        if not abs(at_guess) > 0 or abs(guess - last) <= 1e-11 * abs(guess - start):
            break
        if (at_guess > 0) == (at_last > 0):
            # Lighten the end that stays, or it would stay for ever.
            fall = 1 - at_guess / at_last
            at_kept *= fall if fall > 0.05 else 0.5
        else:
            kept, at_kept = last, at_last
        last, at_last = guess, at_guess
    return guess
