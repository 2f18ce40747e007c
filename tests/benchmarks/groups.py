"""The search and crossed groups, in one process beside the libraries that are made for them."""

import numpy as np
import pandas as pd
from harness import REPORTGEN, heading, line, predictions, race, timed

import reportgen


def with_columns(rows):
    """Twenty columns of 2 to 8 categories, and a slice in which the scores are noise."""
    rng, frame = np.random.default_rng(1), predictions(rows).to_pandas()
    columns = pd.DataFrame(
        {f"c{k}": rng.integers((2, 3, 5, 8)[k % 4], size=rows) for k in range(20)}
    )
    is_weak = (columns.c1 == 0) & (columns.c3 == 2)
    return frame.assign(score=frame.score.mask(is_weak, rng.random(rows))).join(columns)


def run(folder, *_):
    from fairlearn.metrics import (
        MetricFrame,
        false_positive_rate,
        selection_rate,
        true_positive_rate,
    )
    from sliceline import is_numba_available
    from sliceline.slicefinder import Slicefinder

    assert is_numba_available(), "sliceline is timed at its best, which takes Numba"

    heading("Job", "Rows", "reportgen", "Against", "Its time", "Ratio")

    def versus(job, frame, options, other, call):
        ours = timed(lambda: reportgen.evaluate(data=frame, **options))
        theirs = timed(call)  # a median, which leaves out a first run's compiling
        line(
            job,
            f"{len(frame):,}",
            f"{ours:.2f} s",
            other,
            f"{theirs:.2f} s",
            f"{theirs / ours:.0f}x",
        )

    frame = with_columns(10**5)
    errors = ((frame.score > 0.5) != frame.label).to_numpy(float)
    finder, columns = Slicefinder(alpha=0.99, k=5, max_l=2, min_sup=10), frame.filter(regex=r"^c\d")
    versus(
        "Search of 20 columns",
        frame,
        {"search": "*"},
        "sliceline",
        lambda: finder.fit(columns, errors),
    )

    rates = {"flagged": selection_rate, "recall": true_positive_rate, "fpr": false_positive_rate}
    for frame in map(with_columns, (10**5, 10**6)):

        def fairlearn(frame=frame):
            groups = frame[["c2", "c0"]]
            flagged = frame.score > 0.5
            return MetricFrame(
                metrics=rates, y_true=frame.label, y_pred=flagged, sensitive_features=groups
            ).by_group

        versus("Ten crossed groups", frame, {"by": "c2+c0"}, "Fairlearn", fairlearn)

    frame.to_csv(path := folder / "columns.csv", index=False)
    (cost,) = race([*REPORTGEN, "build", path, "--search", "*", "-o", folder / "out.html"], runs=3)
    peak = f"{cost.seconds:.2f} s, {cost.megabytes:,.0f} MB"
    line("Search of 20 columns, CSV to HTML", f"{len(frame):,}", peak, "", "", "")
