"""Student's t for any degrees of freedom, by Wallace's (1959) transformation to the normal.

The two functions are exact inverses, so an interval and its p always agree. At the 95% level the
critical value is within 0.3% of the true one from 5 degrees, and too large below that.

SciPy's would do, but every report needs these, and importing `scipy.special` makes a plain HTML
build 8-10% slower.
"""

import math


def student_critical(normal: float, degrees: float) -> float:
    """The t that is as rare as this many standard deviations of the normal."""
    if math.isinf(degrees):
        return normal
    exponent = (normal * (8 * degrees + 3) / (8 * degrees + 1)) ** 2 / degrees
    return math.sqrt(degrees * math.expm1(exponent))


def student_p(errors: float, degrees: float) -> float:
    """The two-sided p of an estimate that lies this many standard errors from 0."""
    if not math.isinf(degrees):
        shrink = (8 * degrees + 1) / (8 * degrees + 3)
        errors = shrink * math.sqrt(degrees * math.log1p(errors * errors / degrees))
    return math.erfc(abs(errors) / math.sqrt(2))
