"""One model on one set of rows with more than two classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.document import BinaryResult, Decision, Estimate, MulticlassResult, Sweep
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.goals import Goal
from reportgen.stats import multiclass
from reportgen.stats.arrays import BLOCK, ahead, cached
from reportgen.stats.counts import Counts
from reportgen.stats.curves.budget import FULL, Detail
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.disclosure import FEWEST_IN_A_SUM, Steps
from reportgen.stats.curves.holding import Limits
from reportgen.stats.curves.optima import best_corner
from reportgen.stats.curves.ranking import Ranking
from reportgen.stats.curves.sweep import make_sweep, round_thresholds
from reportgen.stats.decimals import as_counts
from reportgen.stats.design import Moments, Statistic
from reportgen.stats.intervals.estimates import estimate, threshold_estimates, wilson
from reportgen.stats.intervals.influence import influence_estimate
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, Scoring, decision
from reportgen.tasks.task import MULTICLASS

PER_CLASS = tuple(METRICS[key] for key in MULTICLASS.per_class)
# The thresholds stored for all the classes' explorers together, and the bounds for one class.
SHARED_BUDGET, CLASS_BUDGET = 5000, (30, 1500)
CONFIDENCE_BUDGET = 400
# With more classes a segment gets no confusion table and no AUC.
MOST_CLASSES_IN_SEGMENTS = 30
# How much of one class's allowance for unseen units a mean of AUCs takes. Set by simulation.
UNSEEN_SHARE = 0.58


class Multiclass:
    """The results of one model on one tally."""

    def __init__(
        self,
        tally: Tally,
        model: Scores,
        scoring: Scoring,
        classes: list[str],
        detail: Detail = FULL,
    ) -> None:
        assert model.predicted is not None
        self.tally, self.model, self.scoring, self.classes = tally, model, scoring, classes
        self.detail = detail
        self.label, self.design = tally.label, tally.design
        self.predicted = model.predicted.astype(np.intp)
        self.right = self.label == self.predicted
        size = len(classes)
        self.confusion = self.design.sums(self.label * size + self.predicted, size**2).reshape(
            size, size
        )
        # The rows that count as right, for each figure that is a share of the rows.
        self.hits = {"accuracy": self.right}
        self.unit_weights = self.design.unit_weights(self.label, size)
        design, weights = self.design, self.unit_weights
        self.statistics = {
            "accuracy": multiclass.rate(self.right, design, weights),
            **multiclass.table_statistics(
                self.confusion, self.label, self.predicted, design, weights
            ),
        }
        if model.values is not None:
            of_actual = model.values[np.arange(design.size), self.label]
            for key, hits in multiclass.top_hits(self.label, model.values, of_actual).items():
                self.hits[key], self.statistics[key] = hits, multiclass.rate(hits, design, weights)
            # The log loss of so few rows would be their scores.
            if model.kind == "probability" and design.cases >= FEWEST_IN_A_SUM:
                self.statistics["log_loss"] = multiclass.log_loss(
                    model.values, of_actual, design, weights
                )

    @cached
    def ranking(self) -> Ranking | None:
        """Right answers against wrong ones, by the model's confidence."""
        if self.model.confidence is None:
            return None
        return Ranking(self.right, self.model.confidence, self.design, self.scoring.rule)

    def result(self, threshold: float | None, split: str | None) -> MulticlassResult:
        """The metrics and perhaps the table, which is all that a segment gets."""
        small = len(self.classes) <= MOST_CLASSES_IN_SEGMENTS
        if small:
            self._against_rest(split, explorable=False)
        return self._result(threshold, split, with_table=small)

    def full(self, threshold: float | None, split: str | None) -> MulticlassResult:
        """Everything, for a whole source."""
        one_vs_rest = self._against_rest(split, explorable=True)
        result = self._result(threshold, split, with_table=True)
        result.one_vs_rest = one_vs_rest or None
        result.per_class = self._per_class()
        result.confidence = self._confidence(threshold)
        return result

    def _result(
        self, threshold: float | None, split: str | None, with_table: bool
    ) -> MulticlassResult:
        return MulticlassResult(
            model=self.model.name,
            split=split,
            segment=None,
            rows=self.design.total_rows,
            threshold=threshold,
            metrics={key: self._estimate(key, each) for key, each in self.statistics.items()},
            classes=self.classes,
            confusion=as_counts(self.confusion) if with_table else None,
        )

    def _estimate(self, key: str, statistic: Statistic | None) -> Estimate:
        metric, design = METRICS[key], self.design
        if statistic is None:
            return Estimate(None, None, None, "the truth or the predictions are all of one class")
        # Sums of weights leave dust, and much more if they are far apart.
        value = 1.0 if abs(statistic.value - 1) < 1e-13 else statistic.value
        value = min(max(value, metric.bounds[0]), metric.bounds[1])
        if key in self.hits and design.simple:
            return estimate(value, wilson(value, design.cases, design.normal), "")
        down, up = (
            x * (UNSEEN_SHARE if key in multiclass.AUC_MEANS else 1) for x in statistic.unseen
        )
        statistic = replace(statistic, value=value, unseen=(down, up))
        return influence_estimate(statistic, metric.bounds, design.normal)

    def _against_rest(self, split: str | None, explorable: bool) -> list[BinaryResult]:
        """Add the AUC means to the statistics, and give each class's own result if asked."""
        values = self.model.values
        if values is None:
            return []
        means = multiclass.AucMeans(self.label, self.confusion.sum(axis=1), self.design)
        budget = int(np.clip(SHARED_BUDGET // len(self.classes), *CLASS_BUDGET))
        detail, results = self._detail(budget), []

        def ranked(number: int) -> Binary:
            own = Scores(self.model.name, self.model.kind, np.ascontiguousarray(values[:, number]))
            tally = Tally(self.label == number, [own], self.design)
            binary = Binary(tally, own, self.scoring, detail)
            binary.ranking.find_order()
            means.add(binary.curve, binary.curve.roc_auc())
            return binary

        count = len(self.classes)
        is_long = explorable and self.design.size >= BLOCK
        for binary in ahead(ranked, count) if is_long else map(ranked, range(count)):
            if explorable:
                results.append(binary.explorable(self._start(binary.curve), split))
        self.statistics |= means.statistics()
        return results

    def _detail(self, thresholds: int) -> Detail:
        return self.detail._replace(thresholds=min(thresholds, self.detail.thresholds))

    def _start(self, curve: Curve) -> float:
        """Where a class's explorer opens."""
        if self.model.kind == "probability":
            return 0.5
        corner = best_corner(Goal("informedness"), curve, {})
        return curve.threshold(corner or 0)

    def _per_class(self) -> list[Decision]:
        design, size = self.design, len(self.classes)
        if design.cluster is not None:
            pairs = ((self.label == number, self.predicted == number) for number in range(size))
            return [decision(*pair, design, PER_CLASS, None) for pair in pairs]
        # Independent rows need no pass for each class: three tables have it all.
        counts, codes = _class_counts(self.confusion), self.label * size + self.predicted
        squares, cases = (
            _class_counts(np.bincount(codes, each, size**2).reshape(size, size))
            for each in (design.square, design.count)
        )
        found = []
        for number in range(size):
            spread = Moments.of_cases(squares[number].in_order(), cases[number].in_order())
            metrics = threshold_estimates(PER_CLASS, counts[number], spread, design, {})
            found.append(Decision(counts[number].cells(), metrics))
        return found

    def _confidence(self, threshold: float | None) -> Sweep | None:
        if self.ranking is None:
            return None
        limits, detail = Limits(Curve(self.ranking)), self._detail(CONFIDENCE_BUDGET)
        grid = round_thresholds(*self.ranking.range, 100)
        return make_sweep(limits, Steps(self.ranking), threshold, detail, common=grid)


def _class_counts(table: NDArray[Any]) -> Counts:
    table = table.astype(float)
    return multiclass.class_counts(np.diag(table), table.sum(axis=1), table.sum(axis=0))
