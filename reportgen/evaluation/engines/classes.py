"""Many classes or labels from an engine, which hands over each one's scores apart."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.document import BinaryResult
from reportgen.inputs.predictions import Scores
from reportgen.stats import multiclass
from reportgen.stats.arrays import cached
from reportgen.stats.curves.binned import BinnedRanking
from reportgen.stats.curves.budget import Detail
from reportgen.stats.curves.curve import Curve
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.stats.design import Spread, Statistic
from reportgen.stats.sampled import EngineDesign
from reportgen.tally.engines.answers import Answers
from reportgen.tally.engines.views import View, design_of
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, Scoring
from reportgen.tasks.multiclass import CLASS_BUDGET, SHARED_BUDGET, Multiclass
from reportgen.tasks.multilabel import AreaMeans, areas_of


def of_sample(statistic: Statistic | None, value: float, design: EngineDesign) -> Statistic:
    """An exact value with the sample's statistic, whose influence is as `EngineDesign` takes it.

    Where the sample lacks the rows for one, the value gets no interval.
    """
    assert design.sample
    if statistic is None or not design.sample.is_drawn:
        unknown = np.full(len(design.sample.entry), np.nan)
        return Statistic(value, Spread(np.nan), lambda _: unknown)
    whole = statistic.influence(slice(None))
    return replace(statistic, value=value, influence=lambda _: whole)


def ranking_of(tally: Tally, rule: FlagRule) -> Ranking:
    """That of a view's only column of scores."""
    model = tally.models[0]
    assert model.bins
    return BinnedRanking(model.bins, tally.label, model.values, tally.design, rule)


class SampledMeans(AreaMeans):
    """The means over labels, whose entries differ. Only the sample's rows are common to them."""

    def __init__(self, part: Tally, labels: Sequence[View], rule: FlagRule) -> None:
        self._of_part = design_of(part)
        super().__init__(self._of_part.of_sample)
        for view in labels:
            tally = view.within(part)[0]
            sample = design_of(tally).sample
            assert sample
            rows = sample.entry if sample.is_drawn else np.zeros(self.design.size, int)
            areas = areas_of(Curve(ranking_of(tally, rule)))
            self.add({k: own._replace(influence=own.influence[rows]) for k, own in areas.items()})

    def statistic(self, key: str) -> Statistic | None:
        found = super().statistic(key)
        return found and of_sample(found, found.value, self._of_part)


class ScoredClasses(NamedTuple):
    """One model's scores: the sample's, each class's in bins, and the answers' own."""

    drawn: Scores
    classes: list[View]
    confidence: Callable[[], View]


class EngineMulticlass(Multiclass):
    """Its tally holds answers. The figures of the scores come from sums, and their spread from the
    sample."""

    def __init__(
        self,
        tally: Tally,
        model: Answers,
        scoring: Scoring,
        classes: list[str],
        detail: Detail,
        scored: ScoredClasses | None,
    ) -> None:
        """Without `scored` it has only the figures of the answers."""
        super().__init__(tally, model, scoring, classes, detail)
        self._scored, design = scored, self.design
        for at, k in enumerate(k for k in multiclass.TOP if k < len(classes)):
            self.hits[key := f"top{k}_accuracy"] = model.misses <= at
            self.statistics[key] = multiclass.rate(self.hits[key], design, self.unit_weights)
        if self._drawn and (loss := self._drawn.statistics.get("log_loss")):
            exact = design.total(model.loss.__getitem__) / design.mass
            self.statistics["log_loss"] = of_sample(loss, exact, design_of(tally))

    @cached
    def _drawn(self) -> Multiclass | None:
        design = design_of(self.tally)
        if not (self._scored and design.sample):
            return None
        model = self._scored.drawn.take(design.sample.row.clip(0))
        tally = Tally(self.label[design.sample.entry], [model], design.of_sample)
        return Multiclass(tally, model, self.scoring, self.classes, self.detail)

    @cached
    def ranking(self) -> Ranking | None:
        assert self._scored
        return ranking_of(self._scored.confidence().within(self.tally)[0], self.scoring.rule)

    def _against_rest(self, split: str | None, explorable: bool) -> list[BinaryResult]:
        assert self._scored and self._drawn
        budget = int(np.clip(SHARED_BUDGET // len(self.classes), *CLASS_BUDGET))
        sizes, totals, results = self.confusion.sum(axis=1), np.zeros(2), []
        for number, view in enumerate(self._scored.classes):
            own = view.within(self.tally)[0]
            tally = Tally(own.label == number, own.models, own.design)
            binary = Binary(tally, own.models[0], self.scoring, self._detail(budget))
            means = multiclass.AucMeans(own.label, sizes, own.design)
            if means.present > 1:
                means.add(binary.curve, binary.curve.roc_auc())
            totals += means.totals / means.present
            if explorable:
                results.append(binary.explorable(self._start(binary.curve), split))
        self._drawn._against_rest(split, explorable=False)
        for key, total in zip(multiclass.AUC_MEANS, totals.tolist(), strict=True):
            found = of_sample(self._drawn.statistics[key], min(total, 1.0), design_of(self.tally))
            self.statistics[key] = found if np.count_nonzero(sizes) > 1 else None
        return results
