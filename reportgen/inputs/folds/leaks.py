"""Cases or clusters that a model met in training, as the table's own columns show."""

from collections.abc import Iterator

import numpy as np

from reportgen.document import Notice
from reportgen.findings.sources import Sources
from reportgen.findings.words import named
from reportgen.inputs.folds.partition import differs, pairs, source_codes
from reportgen.inputs.predictions import Grouping
from reportgen.stats.arrays import Floats, Ints

# Fewer ids could agree in their labels by chance, where each source numbers its rows from 0.
FEWEST_SHARED = 20


def across_folds(
    cluster: Ints | None, source: Grouping | None, folds: Grouping | None, times: Floats | None
) -> Iterator[Notice]:
    """Clusters that lie in more folds than there are repeats. `cluster` is that of --cluster."""
    if cluster is None or folds is None:
        return
    rows = np.flatnonzero(folds.codes >= 0)
    own = pairs(source_codes(source, len(cluster))[rows], cluster[rows])
    first_rows = np.unique(pairs(own, folds.codes[rows]), return_index=True)[1]
    in_folds = np.bincount(own[first_rows])
    if spread := np.count_nonzero(in_folds > (1 if times is None else times.max())):
        yield Notice(
            "cases_shared",
            f"{spread:,} of the {np.count_nonzero(in_folds):,} clusters are split over"
            " several folds, so the model was trained on a part of what it is tested on. It will"
            " do worse on new clusters.",
        )


def across_sources(
    ids: Ints | None, label: np.ndarray, source: Grouping | None, folds: Grouping | None
) -> Iterator[Notice]:
    """Held-out cases that are also among the folds, or in the training data."""
    if ids is None or source is None:
        return
    known = Sources(source.column, dict.fromkeys(source.names, 1))
    is_fitted = np.take([known.is_training(name) for name in source.names], source.codes)
    is_fitted |= folds.codes >= 0 if folds else False
    is_shared = np.isin(ids, ids[is_fitted]) & np.isin(ids, ids[~is_fitted])
    twice = is_shared & ~is_fitted
    if np.count_nonzero(twice) < FEWEST_SHARED or differs(label[is_shared], ids[is_shared]).any():
        return
    at = np.bincount(source.codes[twice]).argmax()
    own = source.codes == at
    yield Notice(
        "cases_shared",
        f"{np.count_nonzero(twice & own):,} of the {np.count_nonzero(own):,} rows of"
        f" {named(source.names[at])} have the id and the label of a row that was trained on. The"
        " model will do worse on new cases.",
        split=source.names[at],
    )
