"""The evaluation as a whole: every model on every source and segment."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from reportgen.document import (
    FORMAT,
    BinaryResult,
    Cells,
    Comparison,
    Evaluation,
    Notice,
    Presentation,
    Result,
    Segmentation,
)
from reportgen.document.presentation import recorded_settings, timestamp
from reportgen.errors import SettingsError, option
from reportgen.evaluation import sources
from reportgen.evaluation.comparisons import compare_binary, compare_multiclass, judge_comparisons
from reportgen.evaluation.segments import Group, groups, largest_gaps
from reportgen.evaluation.thresholds import Thresholds
from reportgen.findings.sources import ALL_FOLDS
from reportgen.findings.words import named
from reportgen.inputs.predictions import Grouping, Predictions, Rows, Scores
from reportgen.settings.options import Settings
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.tasks.amounts import withhold_as
from reportgen.tasks.binary import Binary, Context
from reportgen.tasks.class_order import shuffled_classes
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.task import MULTICLASS, task_for
from reportgen.version import VERSION

# Below this, threads would only queue for the interpreter.
ROWS_WORTH_A_THREAD = 50_000


class Run:
    """After `evaluate`, `rankings` can still count exactly at any threshold."""

    def __init__(self, predictions: Predictions, settings: Settings) -> None:
        self.predictions, self.settings = predictions, settings
        self.task = task_for(predictions.classes, predictions.sets[0].models[0].kind)
        self.multiclass = self.task is MULTICLASS
        for name in self.task.refused_options:
            if getattr(settings, name) is not None:
                raise SettingsError(
                    f"{option(name)} is for two classes. Add {option('positive')} and"
                    f" {option('one_vs_rest', True)}."
                )
        payoff = Cells(**settings.payoff) if settings.payoff else None
        self.context = Context(
            FlagRule(settings.inclusive, settings.lower_is_positive), payoff, settings.prevalence
        )
        scores = [model for rows in predictions.sets for model in rows.models]
        self.thresholds = Thresholds(settings.threshold, scores, payoff is not None)
        self.rankings: dict[tuple[str, str | None], Ranking] = {}
        self.results: list[Result] = []
        self.comparisons: list[Comparison] = []
        self.segmentations: list[Segmentation] = []
        self.units = 0.0  # the primary source's independent rows or clusters

    def evaluate(self, presentation: Presentation) -> Evaluation:
        """The figures, and the notices that need the rows. The other findings are yet to come."""
        settings = self.settings
        sets, (named, *_) = zip(*map(sources.divide, self.predictions.sets), strict=True)
        primary = sources.primary_source(named, settings.primary)
        tune_on = sources.named_source(settings.tune_on, "--tune-on", named)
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

        splits, names = list(sets[0]), list(self.thresholds.models)
        for found in (self.results, self.comparisons, self.segmentations):
            found.sort(key=lambda each: (splits.index(each.split), names.index(each.model)))
        self.results.sort(key=lambda each: each.segment is not None)
        evaluation = Evaluation(
            format=FORMAT,
            version=VERSION,
            created=timestamp(),
            data=self.predictions.provenance,
            settings=recorded_settings(settings, self.predictions.filters),
            presentation=presentation,
            classes=self.predictions.classes,
            models=list(self.thresholds.models.values()),
            lead_model=names[0],
            splits=splits,
            primary=primary,
            inclusive=settings.inclusive,
            lower_is_positive=settings.lower_is_positive,
            level=settings.level,
            min_group=settings.min_group,
            sampling=self.predictions.sampling,
            payoff=self.context.payoff,
            prevalence=settings.prevalence,
            results=self.results,
            comparisons=self.comparisons,
            shifts=[],
            segmentations=self.segmentations,
            notices=self._notices([each[primary] for each in sets]),
        )
        if reference := tune_on or named.reference:
            evaluation.shifts = sources.shifts(evaluation, reference, self.rankings)
        for name in names if ALL_FOLDS in splits else ():
            total, *parts = (evaluation.result(name, s).amounts for s in (ALL_FOLDS, *named.folds))
            if total:
                withhold_as(total, [part for part in parts if part])
        self.units = sets[0][primary].design.units
        return evaluation

    def _notices(self, primary: list[Rows]) -> list[Notice]:
        notices, models = list(self.predictions.notices), self.thresholds.models
        for notice in notices:
            if notice.code == "stray_scores" and notice.model:
                models[notice.model].stray_scores = True
        for rows in primary if self.multiclass else ():
            for model in rows.models:
                whose = f"For {named(model.name)}, the" if len(models) > 1 else "The"
                notices += shuffled_classes(rows, model, self.predictions.classes, whose)
        return notices

    def _analysis(self, rows: Rows, model: Scores) -> Binary | Multiclass:
        if self.multiclass:
            return Multiclass(rows, model, self.context, self.predictions.classes)
        return Binary(rows, model, self.context)

    def _source(self, rows: Rows, split: str | None, each: Callable[..., Any]) -> None:
        def whole(model: Scores) -> Binary | Multiclass:
            analysis = self._analysis(rows, model)
            result = self.thresholds.full_result(analysis, split)
            if rows.design.weight is not None or rows.design.cluster is not None:
                result.effective_rows = rows.design.effective_size
            if rows.design.cluster is not None and isinstance(result, BinaryResult):
                negative, positive = map(rows.design.units_among, (~rows.label, rows.label))
                result.class_clusters = int(negative), int(positive)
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

        stored, hidden = groups(grouping, rows.design, self.settings.min_group)
        by_group = list(each(segment, stored))
        for at, model in enumerate(rows.models):
            results = [found[at] for found in by_group]
            left_over = rows.design.source_rows - sum(result.rows for result in results)
            gaps = largest_gaps(results, self.task.gaps, self.settings.level)
            self.results += results
            self.segmentations.append(
                Segmentation(
                    model.name, split, grouping.column, grouping.ordered, gaps, left_over, hidden
                )
            )
