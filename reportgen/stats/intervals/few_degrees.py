"""Student's t exactly, for few folds or clusters, where the approximation in `student` is loose."""


def exact_critical(level: float, degrees: float) -> float:
    """The t that leaves this share of the distribution between it and its negative."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.5 + level / 2))


def exact_p(errors: float, degrees: float) -> float:
    """The two-sided p of an estimate that lies this many standard errors from 0."""
    from scipy.special import stdtr

    return float(2 * stdtr(degrees, -abs(errors)))
