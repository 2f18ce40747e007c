"""One model on one set of rows with several labels each, over all the labels together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from reportgen.document import Cells, Difference, Estimate, MultilabelResult, OverLabels, Result
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import METRICS
from reportgen.stats.arrays import Flags, Floats
from reportgen.stats.counts import Counts, cell_codes
from reportgen.stats.curves.budget import FULL, Detail
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.stats.design import Design, Statistic
from reportgen.stats.groups import Groups, Hashes
from reportgen.stats.intervals.influence import influence_estimate
from reportgen.stats.intervals.paired import PairedDecisions, statistic_difference
from reportgen.stats.ratios import ratio, with_unseen
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, Scoring, decision

# The mean over the labels, and the figure of one label that it is the mean of.
AREAS = {"average_precision_macro": "average_precision", "roc_auc_macro": "roc_auc"}


class Cut(NamedTuple):
    """One label's threshold, and that for review. Predicted labels have neither."""

    threshold: float | None
    review: float | None = None


class Area(NamedTuple):
    """One label's area, with each row's influence and what unseen rows could do to it.

    With few positives, average precision runs too high by up to its `excess`.
    """

    value: float
    influence: Floats
    unseen: tuple[float, float]
    excess: float


def one_label(tally: Tally, at: int) -> Tally:
    """The tally of two classes that is the label at this place."""
    models = [
        replace(each, values=np.ascontiguousarray(each.values[:, at]), predicted=None)
        for each in tally.models
        if each.values is not None
    ]
    return replace(tally, label=np.ascontiguousarray(tally.label[:, at]), models=models)


def areas_of(curve: Curve) -> dict[str, Area]:
    """Those that are defined for this label, under the keys of their means."""
    found = {mean: getattr(curve, key)() for mean, key in AREAS.items()}
    excess = {"average_precision_macro": curve.positives and curve.precision_excess}
    return {
        key: Area(each.value, each.influence(slice(None)), each.unseen, excess.get(key, 0))
        for key, each in found.items()
        if each
    }


class AreaMeans:
    """Gathers the means a label at a time, so that no label's curve needs to be kept."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self._values: dict[str, list[tuple[float, ...]]] = {key: [] for key in AREAS}
        self._influences = {key: np.zeros(design.size) for key in AREAS}

    def add(self, areas: dict[str, Area]) -> None:
        """Take in one label."""
        for key, area in areas.items():
            self._values[key].append((area.value, *area.unseen, area.excess))
            self._influences[key] += area.influence

    def excess(self, key: str) -> float:
        """How much too high the mean can run. Unlike its noise, this does not average out."""
        return float(np.mean([own[-1] for own in self._values[key]]))

    def statistic(self, key: str) -> Statistic | None:
        """The mean over the labels for which the area is defined."""
        if not (own := self._values[key]):
            return None
        values, down, up, _ = np.array(own).T
        influence = (self._influences[key] / len(own)).__getitem__
        unseen = float(down.max()) / len(own), float(up.max()) / len(own)
        return Statistic(float(values.mean()), self.design.spread(influence), influence, unseen)


class Multilabel:
    """A row's labels are summed before any variance is taken, so they count as one cluster."""

    ranking = None

    def __init__(
        self,
        tally: Tally,
        model: Scores,
        rule: FlagRule,
        cuts: Sequence[Cut],
        areas: AreaMeans | None,
        detail: Detail = FULL,
    ) -> None:
        self.tally, self.model, self.detail, self.design = tally, model, detail, tally.design
        design, size = self.design, len(cuts)
        # For each row, how many of its labels are caught, wrongly flagged and missed.
        caught, alarms, missed = np.zeros((3, design.size), np.int16)
        passed, f1_influence = np.zeros(design.size, bool), np.zeros(design.size)
        tables, f1 = [], []
        for at, cut in enumerate(cuts):
            assert model.values is not None
            truth, scores = (np.ascontiguousarray(x[:, at]) for x in (tally.label, model.values))
            flagged = scores > 0.5 if cut.threshold is None else rule.flags(scores, cut.threshold)
            if cut.review is not None:
                passed |= rule.flags(scores, cut.review)
            codes = cell_codes(truth, flagged)
            for own, cell in ((caught, 0), (alarms, 1), (missed, 2)):
                own += codes == cell
            tables.append(table := Counts(*design.sums(codes, 4)))
            if trials := 2 * table.tp + table.fp + table.fn:
                f1.append(value := 2 * table.tp / trials)
                f1_influence += (np.array([2 - 2 * value, -value, -value, 0]) / trials).take(codes)
        self._tables, self._rule, self._areas = tables, rule, areas
        self.cells = Cells(*np.sum([each.in_order() for each in tables], axis=0).tolist())
        self.has_label, trips = caught + missed > 0, caught + alarms > 0
        wrong, everyone = alarms + missed, np.ones(design.size, bool)
        # Each of these is an ordinary rate of a table of whole rows.
        self.rates: dict[str, tuple[str, Flags]] = {
            "subset_accuracy": ("flagged_rate", wrong == 0),
            "any_false_alarm": ("fpr", trips),
        }
        if any(cut.review is not None for cut in cuts):
            self.rates["review_rate"] = "flagged_rate", passed & ~trips
        self.statistics = {
            "f1_micro": ratio(2 * caught, 2 * caught + wrong, design),
            "f1_macro": _macro_f1(f1, f1_influence, 2 * caught + wrong, design),
            "recall_micro": ratio(caught, caught + missed, design),
            "precision_micro": ratio(caught, caught + alarms, design),
            "hamming_loss": ratio(wrong, np.full(design.size, size), design),
            **{key: areas.statistic(key) for key in AREAS if areas},
        }
        for key, (usual, flags) in self.rates.items():
            among = ~self.has_label if usual == "fpr" else everyone
            self.statistics[key] = ratio(flags & among, among, design)

    @staticmethod
    def areas(tally: Tally, model: Scores, rule: FlagRule) -> AreaMeans:
        """The means, for rows whose labels are not ranked for any other purpose."""
        assert model.values is not None
        means = AreaMeans(tally.design)
        for truth, scores in zip(tally.label.T, model.values.T, strict=True):
            means.add(areas_of(Curve(Ranking(truth, scores, tally.design, rule))))
        return means

    def result(self, threshold: float | None, split: str | None) -> MultilabelResult:
        """The counts and metrics. The labels have their own thresholds, so it records none."""
        design = self.design
        exact, trips = (self.rates[key][1] for key in ("subset_accuracy", "any_false_alarm"))
        sums = (
            design.total(x.__getitem__) for x in (exact, ~self.has_label, trips & ~self.has_label)
        )
        return MultilabelResult(
            model=self.model.name,
            split=split,
            segment=None,
            rows=design.total_rows,
            threshold=None,
            metrics={key: self._estimate(key) for key in self.statistics},
            over_labels=OverLabels(self.cells, design.mass, *sums),
        )

    def _estimate(self, key: str) -> Estimate:
        metric = METRICS[key]
        if (statistic := self.statistics[key]) is None:
            return Estimate(None, None, None, metric.undefined)
        if key not in self.rates:
            found = influence_estimate(statistic, metric.bounds, self.design.normal)
            if self._areas and key in AREAS and found.low:
                found.low = max(found.low - self._areas.excess(key), 0)
            return found
        usual, flags = self.rates[key]
        return decision(self.has_label, flags, self.design, [METRICS[usual]], None).metrics[usual]

    @cached_property
    def even_label(self) -> Binary:
        """The label that is nearest to half the rows, which tells cases apart best."""
        assert self.model.values is not None
        rates = [float(each.value("prevalence")) for each in self._tables]
        at = min(range(len(rates)), key=lambda at: (abs(rates[at] - 0.5), rates[at]))
        tally = one_label(Tally(self.tally.label, [self.model], self.design), at)
        return Binary(tally, tally.models[0], Scoring(self._rule))

    def add_group_sums(self, result: Result, hashes: Hashes, in_order: bool) -> None:
        """Give a result the sums that pair it with another report's."""
        classes = self.even_label.tally.label.view(np.uint8)
        groups = Groups(hashes, classes, 2, self.design, self.detail.groups)
        result.group_sums = found = groups.of_classes(np.arange(2))
        for key, statistic in self.statistics.items() if found else ():
            if found and statistic:
                found.is_sorted = in_order
                groups.add(found, key, statistic)

    def minus(self, old: "Multilabel") -> dict[str, Difference]:
        """The paired changes from another model on the same rows."""
        found = {}
        for key, new in self.statistics.items():
            if key in self.rates and new:
                usual, flags = self.rates[key]
                paired = PairedDecisions(self.has_label, flags, old.rates[key][1], self.design)
                found[key] = paired.differences([METRICS[usual]], {})[usual]
            else:
                found[key] = statistic_difference(
                    new, old.statistics[key], METRICS[key], self.design
                )
        return found


def _macro_f1(
    values: list[float], influence: Floats, trials: Any, design: Design
) -> Statistic | None:
    """Over the labels that occur or are flagged. F1 is undefined for any other."""
    if not values:
        return None
    units = design.effective(trials.__getitem__)
    return with_unseen(float(np.mean(values)), (influence / len(values)).__getitem__, units, design)
