"""Tables with exact counts, so that a test can state the conclusion that they must lead to."""

import numpy as np
import pandas as pd

import reportgen

HIGH, LOW = 0.8, 0.2


def decided(tp, fp, fn, tn, **columns):
    """Rows with this confusion table at 0.5."""
    cells = np.repeat([[1, HIGH], [0, HIGH], [1, LOW], [0, LOW]], [tp, fp, fn, tn], axis=0)
    return pd.DataFrame({"label": cells[:, 0].astype(int), "score": cells[:, 1], **columns})


def grouped(column="g", **tables):
    """A table for each value of the column."""
    parts = (decided(*cells, **{column: name}) for name, cells in tables.items())
    return pd.concat(parts, ignore_index=True)


def sourced(tables, column="split"):
    return pd.concat([decided(*c, **{column: n}) for n, c in tables.items()], ignore_index=True)


def contest(size=1000, **models):
    """Each model is (caught, false alarms) among `size` of each class. One that flags more of a
    class flags all that another does."""
    place = np.tile(np.arange(size), 2)
    label = np.repeat([1, 0], size)
    flagged = {name: place < np.where(label, *counts) for name, counts in models.items()}
    return pd.DataFrame({"label": label} | {n: np.where(f, HIGH, LOW) for n, f in flagged.items()})


def compared(size=1000, options=None, **models):
    return reportgen.evaluate(data=contest(size, **models), score=list(models), **options or {})


def ranked(seed, rows=3000, rate=0.3, **gaps):
    """Models whose classes lie so many deviations apart. A pair is that and a shift of all."""
    rng = np.random.default_rng(seed)
    label, noise = (rng.random(rows) < rate).astype(int), rng.normal(size=rows)
    pairs = {name: gap if isinstance(gap, tuple) else (gap, 0) for name, gap in gaps.items()}
    odds = {name: noise + gap * (label - 0.5) + shift for name, (gap, shift) in pairs.items()}
    return pd.DataFrame({"label": label} | {n: 1 / (1 + np.exp(-1.5 * x)) for n, x in odds.items()})


def answered(table, names="abc", **columns):
    """Rows with this confusion table of many classes."""
    actual, predicted = (
        np.repeat(at.ravel(), np.ravel(table)) for at in np.indices(np.shape(table))
    )
    names = np.array(list(names))
    return pd.DataFrame({"label": names[actual], "predicted": names[predicted], **columns})


def said(report, code):
    return [notice.text for notice in report.notices if notice.code == code]


GOOD, FAIR, POOR = (900, 100, 100, 900), (700, 100, 300, 900), (300, 100, 700, 900)


def by_group(**tables):
    return reportgen.evaluate(data=grouped(**tables), by="g")


def outcomes(gate):
    return [(check.outcome, check.subject) for check in gate.checks]
