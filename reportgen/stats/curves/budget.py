"""How much each result stores beside its figures: the more results, the less."""

from typing import NamedTuple

from reportgen.metrics.catalogue import PROBABILITY


class Detail(NamedTuple):
    """What one result may store."""

    # About how many thresholds a whole's sweep spreads over the scores.
    thresholds: int
    # How many corners of the curve it may hold, so that goals are met exactly.
    corners: int
    # The steps of the round grid on which segments, amounts and comparisons are counted.
    steps: int
    # The significant digits of what is only drawn. None keeps all.
    digits: int | None
    # The only metrics of a segment or a comparison. None keeps all.
    metrics: set[str] | None = None
    # The most groups whose sums pair it with another result.
    groups: int = 64

    def keeps(self, key: str) -> bool:
        """Whether a segment or a comparison has this metric."""
        return self.metrics is None or key in self.metrics

    @property
    def has_calibration(self) -> bool:
        """Whether probabilities are judged as such, which takes half of a small result's time."""
        return any(self.keeps(metric.key) for metric in PROBABILITY)


FULL = Detail(2000, 1000, 100, None)
REDUCED = Detail(40, 300, 20, 5, groups=32)
SPARSE = Detail(30, 100, 20, 4, groups=16)
LEAST = Detail(0, 0, 10, 3)
# Each level, and how many whole results may share it.
LEVELS = ((FULL, 20), (REDUCED, 100), (SPARSE, 500))
# This many segments, or classes against the rest, count as one whole result.
PARTS_OF_A_WHOLE = 10
# About how many corners it takes to answer every limit at each whole percent.
CORNERS_FOR_PERCENTS = 300


def detail_for(counts: list[float], needed: set[str]) -> tuple[Detail, Detail]:
    """The detail on the primary source and on the others.

    `counts` are of the whole results on the primary source, and in all. So the primary source is
    judged as if it were the only one. It keeps every metric, and the others at least the `needed`.
    """
    primary, others = (
        next((detail for detail, most in LEVELS if count <= most), None) for count in counts
    )
    return primary or SPARSE, others or LEAST._replace(metrics=needed)
