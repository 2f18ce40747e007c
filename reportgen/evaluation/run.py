"""The evaluation as a whole: every model on every source and segment."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from reportgen.document import (
    FORMAT,
    Cells,
    Comparison,
    Evaluation,
    Presentation,
    Result,
    Segmentation,
)
from reportgen.errors import SettingsError
from reportgen.evaluation import sources
from reportgen.evaluation.binary import Binary, Terms
from reportgen.evaluation.comparisons import compare_binary, compare_multiclass, judge_comparisons
from reportgen.evaluation.multiclass import Multiclass
from reportgen.evaluation.notices import gather_notices
from reportgen.evaluation.segments import Group, groups, segmentation
from reportgen.evaluation.thresholds import Thresholds
from reportgen.inputs.predictions import Grouping, Predictions, Rows, Scores
from reportgen.presentation import recorded_settings, timestamp
from reportgen.settings import Settings, flag
from reportgen.stats.arrays import members
from reportgen.stats.ranking import Ranking, Rule
from reportgen.version import VERSION

# Below this, threads would only queue for the interpreter.
ROWS_WORTH_A_THREAD = 50_000


class Run:
    """After `evaluate`, `rankings` can still count exactly at any threshold."""

    def __init__(self, predictions: Predictions, settings: Settings) -> None:
        self.predictions, self.settings = predictions, settings
        self.multiclass = len(predictions.classes) > 2
        for option in ("payoff", "amount", "prevalence", "tune_on") if self.multiclass else ():
            if getattr(settings, option) is not None:
                raise SettingsError(
                    f"{flag(option)} is for two classes. Add --positive and --one-vs-rest."
                )
        payoff = Cells(**settings.payoff) if settings.payoff else None
        self.terms = Terms(
            Rule(settings.inclusive, settings.lower_is_positive), payoff, settings.prevalence
        )
        scores = [model for rows in predictions.sets for model in rows.models]
        self.thresholds = Thresholds(settings.threshold, scores, payoff is not None)
        self.rankings: dict[tuple[str, str | None], Ranking] = {}
        self.results: list[Result] = []
        self.comparisons: list[Comparison] = []
        self.segmentations: list[Segmentation] = []

    def evaluate(self, presentation: Presentation) -> Evaluation:
        settings, sets = self.settings, [_by_source(rows) for rows in self.predictions.sets]
        sizes = {name: rows.design.cases for name, rows in sets[0].items()}
        primary = sources.named_source(
            settings.primary, "--primary", sizes
        ) or sources.primary_source(sizes)
        tune_on = sources.named_source(settings.tune_on, "--tune-on", sizes)
        large = self.predictions.sets[0].design.rows >= ROWS_WORTH_A_THREAD
        with ThreadPoolExecutor(2 if large else 1) as pool:
            try:
                for by_source in sets:
                    # The source that sets the thresholds goes first.
                    for split in sorted(by_source, key=lambda name: name != (tune_on or primary)):
                        self._source(by_source[split], split, pool.map)
            finally:
                pool.shutdown(cancel_futures=True)
        judge_comparisons(self.comparisons, settings.level)

        splits, names = list(sizes), list(self.thresholds.models)
        for found in (self.results, self.comparisons, self.segmentations):
            found.sort(key=lambda each: (splits.index(each.split), names.index(each.model)))
        self.results.sort(key=lambda each: each.segment is not None)
        evaluation = Evaluation(
            format=FORMAT,
            version=VERSION,
            created=timestamp(),
            data=self.predictions.provenance,
            settings=recorded_settings(settings),
            presentation=presentation,
            classes=self.predictions.classes,
            models=list(self.thresholds.models.values()),
            splits=splits,
            primary=primary,
            inclusive=settings.inclusive,
            lower_is_positive=settings.lower_is_positive,
            level=settings.level,
            min_group=settings.min_group,
            sampling=self.predictions.sampling,
            payoff=self.terms.payoff,
            prevalence=settings.prevalence,
            results=self.results,
            comparisons=self.comparisons,
            shifts=[],
            segmentations=self.segmentations,
            notices=[],
        )
        if reference := tune_on or sources.reference_source(sizes):
            evaluation.shifts = sources.shifts(evaluation, reference, self.rankings)
        units = sets[0][primary].design.units
        evaluation.notices = gather_notices(evaluation, self.predictions.notices, units)
        return evaluation

    def _analysis(self, rows: Rows, model: Scores) -> Binary | Multiclass:
        if self.multiclass:
            return Multiclass(rows, model, self.terms, self.predictions.classes)
        return Binary(rows, model, self.terms)

    def _source(self, rows: Rows, split: str | None, each: Callable[..., Any]) -> None:
        def whole(model: Scores) -> Binary | Multiclass:
            analysis = self._analysis(rows, model)
            result = self.thresholds.full_result(analysis, split)
            if rows.design.weight is not None or rows.design.cluster is not None:
                result.effective_rows = rows.design.effective_size
            self.results.append(result)
            if analysis.ranking and (self.multiclass or model.kind != "labels"):
                self.rankings[model.name, split] = analysis.ranking
            return analysis

        def compared(challenger: Binary | Multiclass) -> Comparison:
            if isinstance(challenger, Binary):
                return compare_binary(challenger, baseline, self.thresholds.chosen, split)
            return compare_multiclass(challenger, baseline, split)

        baseline, *challengers = each(whole, rows.models)
        comparisons = each(compared, challengers)
        for grouping in rows.segments:
            self._segments(rows, grouping, split, each)
        self.comparisons += comparisons

    def _segments(
        self, rows: Rows, grouping: Grouping, split: str | None, each: Callable[..., Any]
    ) -> None:
        undivided = Rows(rows.label, rows.models, rows.design)

        def segment(group: Group) -> list[Result]:
            part = undivided.take(group.rows)
            found = [
                self._analysis(part, m).result(self.thresholds.chosen[m.name], split)
                for m in part.models
            ]
            for result in found:
                result.segment, result.pooled = {grouping.column: group.name}, group.pooled
            return found

        by_group = each(segment, groups(grouping, rows.design, self.settings.min_group))
        for results in zip(*by_group, strict=True):
            self.results += results
            self.segmentations.append(segmentation(list(results), grouping, self.settings.level))


def _by_source(rows: Rows) -> dict[str | None, Rows]:
    if rows.split is None:
        return {None: rows}
    names = rows.split.names
    parts = dict(zip(names, members(rows.split.codes, len(names)), strict=True))
    return {name: rows.take(parts[name]) for name in sources.in_order(names)}
