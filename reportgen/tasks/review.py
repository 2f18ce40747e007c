"""A review band: the rows past a second threshold that are not flagged, and go to a person."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.document import BinaryResult, Difference, Estimate, Review
from reportgen.document.variables import gain_variables
from reportgen.metrics.catalogue import METRICS, PAYOFF_WITH_REVIEW, UNBOUNDED
from reportgen.metrics.formula import calculate
from reportgen.stats.arrays import Flags
from reportgen.stats.design import Design, Statistic
from reportgen.stats.intervals.influence import influence_estimate
from reportgen.stats.intervals.paired import PairedDecisions, statistic_difference
from reportgen.stats.ratios import ratio
from reportgen.tasks.binary import Binary, Scoring, decision


@dataclass(frozen=True)
class Band:
    """`passed` marks the rows that are flagged or reviewed."""

    label: Flags
    flagged: Flags
    passed: Flags
    design: Design
    scoring: Scoring

    @classmethod
    def of(cls, analysis: Binary, threshold: float | None, review: float) -> "Band":
        """A model's, between these two thresholds."""
        tally, flags = analysis.tally, map(analysis.flags, (threshold, review))
        return cls(tally.label, next(flags), next(flags), tally.design, analysis.scoring)

    @cached_property
    def _rates(self) -> dict[str, tuple[str, Flags]]:
        """Each rate here is an ordinary one of other flags."""
        return {
            "review_rate": ("flagged_rate", self.passed & ~self.flagged),
            "recall_with_review": ("recall", self.passed),
        }

    def estimate(self, key: str) -> Estimate:
        """One of the two rates."""
        usual, flags = self._rates[key]
        return decision(self.label, flags, self.design, [METRICS[usual]], None).metrics[usual]

    def add_to(self, result: BinaryResult, threshold: float) -> None:
        """Give a result the band's counts and metrics."""
        sums = self.design.sums(self._rates["review_rate"][1] * (1 + self.label), 3)
        result.review = Review(threshold, positives=float(sums[2]), negatives=float(sums[1]))
        result.metrics |= {key: self.estimate(key) for key in self._rates}
        if payoff := self._payoff:
            result.metrics["payoff"] = influence_estimate(payoff, UNBOUNDED, self.design.normal)

    @cached_property
    def _payoff(self) -> Statistic | None:
        """The total, as the mean of what all the rows would gain if each were like this one."""
        if self.scoring.payoff is None:
            return None
        # One row in each of the six cells: a negative allowed, reviewed, flagged; then a positive.
        tp, fp, passed_tp, passed_fp, positive = np.array(
            [[0, 0, 0, 0, 0, 1], [0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1], [0, 1, 1, 0, 0, 0],
             [0, 0, 0, 1, 1, 1]]
        )  # fmt: skip
        cells = {"tp": tp, "fp": fp, "fn": positive - tp, "tn": 1 - positive - fp}
        known = cells | gain_variables(self.scoring.payoff, self.scoring.review or 0)
        known |= {"review_tp": passed_tp, "review_fp": passed_fp}
        gains = calculate(PAYOFF_WITH_REVIEW.formula, known) * self.design.mass
        codes = self.label * np.uint8(3) + self.passed + self.flagged
        weights = np.repeat(self.design.unit_weights(self.label, 2), 3)
        return self.design.mean(lambda rows: gains[codes[rows]], zip(gains, weights, strict=True))

    def statistics(self) -> dict[str, Statistic | None]:
        """Each metric with its rows' influence, from which group sums are made."""
        reviewed, everyone = self._rates["review_rate"][1], np.ones(self.design.size, bool)
        return {
            "review_rate": ratio(reviewed, everyone, self.design),
            "recall_with_review": ratio(self.passed & self.label, self.label, self.design),
            "payoff": self._payoff,
        }

    def minus(self, old: "Band", keys: Container[str]) -> dict[str, Difference]:
        """The paired changes from another model's band on the same rows."""
        found = {}
        for key, (usual, flags) in self._rates.items():
            paired = PairedDecisions(self.label, flags, old._rates[key][1], self.design)
            found[key] = paired.differences([METRICS[usual]], {})[usual]
        if self._payoff:
            found["payoff"] = statistic_difference(
                self._payoff, old._payoff, PAYOFF_WITH_REVIEW, self.design
            )
        return {key: each for key, each in found.items() if key in keys}
