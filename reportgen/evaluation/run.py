"""The evaluation as a whole: every model on every source and segment."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from reportgen.document import (
    FORMAT,
    BinaryResult,
    Cells,
    Comparison,
    Evaluation,
    Notice,
    Presentation,
    Result,
    Segment,
    Segmentation,
)
from reportgen.document.presentation import recorded_settings, timestamp
from reportgen.errors import SettingsError, option
from reportgen.evaluation import sources
from reportgen.evaluation.comparisons import (
    both_flag,
    compare_binary,
    compare_class,
    compare_multiclass,
    compare_segment,
)
from reportgen.evaluation.plan import Job, plan
from reportgen.evaluation.segments import Division
from reportgen.evaluation.thresholds import Thresholds
from reportgen.findings.comparison import judge_by_metric, largest_gaps
from reportgen.findings.sources import ALL_FOLDS
from reportgen.findings.words import named
from reportgen.inputs.predictions import Description, Scores
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Ints, members
from reportgen.stats.curves.budget import Detail
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.stats.curves.shared import Anchors, segment_sweep
from reportgen.tally.entries import Tally
from reportgen.tasks.amounts import withhold_as
from reportgen.tasks.binary import Binary, Scoring
from reportgen.tasks.class_order import shuffled_classes
from reportgen.tasks.group_sums import add_group_sums, is_sorted
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.task import DECISIONS, MULTICLASS, SCORES, task_for
from reportgen.version import VERSION

# Below this, threads would only queue for the interpreter.
ROWS_WORTH_A_THREAD = 25_000
FEW_MODELS = 5
# Of the segments that are too small for group sums, so many are paired by row, over all
# challengers. So are as many classes.
MOST_PAIRED_BY_ROW = 100

Analysis = Binary | Multiclass
Whole = tuple[Analysis, Result]
# `map`, perhaps on threads.
Map = Callable[..., Any]


class Run:
    """After `evaluate`, `rankings` can still count exactly at any threshold."""

    def __init__(self, tallies: list[Tally], about: Description, settings: Settings) -> None:
        self.tallies, self.about, self.settings = tallies, about, settings
        self.task = task_for(about.classes, tallies[0].models[0].kind)
        for name in self.task.refused_options:
            if getattr(settings, name) is not None:
                raise SettingsError(
                    f"{option(name)} is for two classes. Add {option('positive')} and"
                    f" {option('one_vs_rest', True)}."
                )
        payoff = Cells(**settings.payoff) if settings.payoff else None
        self.scoring = Scoring(
            FlagRule(settings.inclusive, settings.lower_is_positive), payoff, settings.prevalence
        )
        scores = [model for tally in tallies for model in tally.models]
        self.thresholds = Thresholds(settings.threshold, scores, payoff is not None)
        self.rankings: dict[tuple[str, str | None], Ranking] = {}
        # What the primary source fixes for each model, and the analyses that were begun for that.
        self._anchors: dict[str, Anchors] = {}
        self._begun: dict[tuple[str, str | None], Analysis] = {}
        self.results: list[Result] = []
        self.comparisons: list[Comparison] = []
        self.segmentations: list[Segmentation] = []
        self.units = 0.0  # the primary source's independent rows or clusters

    def evaluate(self, presentation: Presentation) -> Evaluation:
        """The figures, and the notices that need the rows. The other findings are yet to come."""
        settings = self.settings
        sets, (named, *_) = zip(*map(sources.divide, self.tallies), strict=True)
        primary = sources.primary_source(named, settings.primary)
        tune_on = sources.named_source(settings.tune_on, "tune_on", named)
        by_class = self.task is MULTICLASS and self.tallies[0].models[0].values is not None
        jobs = plan(sets, primary, len(self.about.classes) * by_class, self.task, settings)
        with ThreadPoolExecutor(2) as pool:

            def each(job: Job) -> Map:
                return pool.map if job.tally.design.size >= ROWS_WORTH_A_THREAD else map

            try:
                for job in jobs if self.task is SCORES else ():
                    if job.split == primary:
                        self._anchor(job, each(job))
                # The source that sets the thresholds goes first.
                for job in sorted(jobs, key=lambda job: job.split != (tune_on or primary)):
                    self._source(job, each(job))
            finally:
                pool.shutdown(cancel_futures=True)
        for split in sets[0]:  # the challengers on one source are a family of tests
            judge_by_metric(
                (c.metrics for c in self.comparisons if c.split == split), settings.level
            )

        splits, names = list(sets[0]), list(self.thresholds.models)
        for found in (self.results, self.comparisons, self.segmentations):
            found.sort(key=lambda each: (splits.index(each.split), names.index(each.model)))
        self.results.sort(key=lambda each: each.segment is not None)
        evaluation = Evaluation(
            format=FORMAT,
            version=VERSION,
            created=timestamp(),
            data=self.about.provenance,
            settings=recorded_settings(settings, self.about.filters),
            presentation=presentation,
            classes=self.about.classes,
            models=list(self.thresholds.models.values()),
            lead_model=names[0],
            splits=splits,
            primary=primary,
            inclusive=settings.inclusive,
            lower_is_positive=settings.lower_is_positive,
            level=settings.level,
            min_group=settings.min_group,
            sampling=self.about.sampling,
            payoff=self.scoring.payoff,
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
            total, *parts = (evaluation.result(name, s) for s in (ALL_FOLDS, *named.folds))
            if isinstance(total, BinaryResult):
                withhold_as(total, parts)
        self.units = sets[0][primary].design.units
        return evaluation

    def _notices(self, primary: list[Tally]) -> list[Notice]:
        notices, models = list(self.about.notices), self.thresholds.models
        for notice in notices:
            if notice.code == "stray_scores" and notice.model:
                models[notice.model].stray_scores = True
        for tally in primary if self.task is MULTICLASS else ():
            for model in tally.models:
                whose = f"For {named(model.name)}, the" if len(models) > 1 else "The"
                notices += shuffled_classes(tally, model, self.about.classes, whose)
        return notices

    def _analysis(self, tally: Tally, model: Scores, detail: Detail) -> Analysis:
        if self.task is MULTICLASS:
            return Multiclass(tally, model, self.scoring, self.about.classes, detail)
        return Binary(tally, model, self.scoring, detail)

    def _anchor(self, primary: Job, each: Map) -> None:
        """Find the thresholds that the primary source suggests, which every sweep is to hold."""

        def begin(model: Scores) -> Anchors:
            analysis = Binary(primary.tally, model, self.scoring, primary.detail)
            self._begun[model.name, primary.split] = analysis
            return analysis.anchors

        names = [model.name for model in primary.tally.models]
        self._anchors.update(zip(names, each(begin, primary.tally.models), strict=True))

    def _anchors_of(self, name: str) -> Anchors:
        """The baseline is held against every model, and a few models against each other too."""
        is_met = name == next(iter(self._anchors)) or len(self._anchors) <= FEW_MODELS
        others = [each.suggested for each in self._anchors.values() if is_met]
        return self._anchors[name]._replace(others=np.concatenate([[], *others]))

    def _source(self, job: Job, each: Map) -> None:
        tally, split, chosen = job.tally, job.split, self.thresholds.chosen

        def whole(model: Scores) -> Whole:
            analysis = self._begun.pop((model.name, split), None)
            analysis = analysis or self._analysis(tally, model, job.detail)
            if self._anchors and isinstance(analysis, Binary):
                analysis.anchors = self._anchors_of(model.name)
            result = self.thresholds.full_result(analysis, split)
            if tally.design.weight is not None or tally.design.cluster is not None:
                result.effective_rows = tally.design.effective_size
            if tally.design.cluster is not None and isinstance(result, BinaryResult):
                negative, positive = map(tally.design.units_among, (~tally.label, tally.label))
                result.class_clusters = int(negative), int(positive)
            if job.hashes:
                add_group_sums(analysis, result, job.hashes, is_sorted(analysis, job.hashes))
            if len(tally.models) > 1 and isinstance(analysis, Binary) and analysis.ranks:
                analysis.ranking.find_order()  # here on threads, since the comparisons will need it
            self.results.append(result)
            if analysis.ranking and self.task is not DECISIONS:
                self.rankings[model.name, split] = analysis.ranking
            return analysis, result

        def compared(challenger: Whole) -> Comparison:
            new, result = challenger
            if isinstance(new, Multiclass):
                return compare_multiclass(new, baseline, split)
            found = compare_binary(new, baseline, chosen, split)
            if result.sweep:
                found.overlap = both_flag(new, result, baseline, chosen[baseline.model.name])
            return found

        (baseline, _), *challengers = wholes = list(each(whole, tally.models))
        self.comparisons += each(compared, challengers)
        small: list[tuple[Result, Division, int]] = []
        for division in job.divisions:
            for analysis, result in wholes:
                found = enumerate(self._segments(analysis, result, division, job, each))
                if job.hashes and analysis is not baseline:
                    small += [
                        (r, division, at) for at, r in found if not (r.group_sums or r.pooled)
                    ]
        self._pair_segments(job, small)
        if job.hashes and isinstance(baseline, Multiclass):
            self._pair_classes(baseline, challengers)

    def _pair_segments(self, job: Job, small: list[tuple[Result, Division, int]]) -> None:
        """Hold the largest of these challengers' segments against the baseline's, row by row."""
        tally, chosen = job.tally, self.thresholds.chosen
        for result, division, at in sorted(small, key=lambda x: -x[0].rows)[:MOST_PAIRED_BY_ROW]:
            models = [tally.models[0], *(m for m in tally.models if m.name == result.model)]
            part = Tally(tally.label, models, tally.design).take(
                np.flatnonzero(division.place == at)
            )
            old, new = (self._analysis(part, each, job.segment_detail) for each in part.models)
            keys = {*self.task.by_segment_changes, *(r.metric.key for r in self.settings.no_worse)}
            result.against_first = compare_segment(new, old, chosen, keys & result.metrics.keys())

    def _pair_classes(self, baseline: Multiclass, challengers: list[Whole]) -> None:
        small = [
            (own, new, number)
            for new, result in challengers
            for number, own in enumerate(result.per_class or ())
            if not own.group_sums and isinstance(new, Multiclass)
        ]
        small.sort(key=lambda each: -each[0].counts.tp - each[0].counts.fn)
        for own, new, number in small[:MOST_PAIRED_BY_ROW]:
            own.against_first = compare_class(new, baseline, number, self.task.by_class_changes)

    def _segments(
        self, whole: Analysis, of_whole: Result, division: Division, job: Job, each: Map
    ) -> list[Result]:
        # Dealing the whole's order out to the segments leaves each of them sorted. Plain rows of
        # one model have no order, and none is made: for a million rows that takes 90 ms, and
        # sorting every segment's bare scores 20-40 ms. Many classes have no one order to share.
        order = whole.ranking.order if isinstance(whole, Binary) else None
        column, ordered, place, segments, hidden = division
        detail, in_order = job.segment_detail, of_whole.group_sums and of_whole.group_sums.is_sorted
        name, split, threshold = of_whole.model, of_whole.split, of_whole.threshold
        tally = Tally(whole.tally.label, [whole.model], whole.tally.design, hashes=job.hashes)
        shared = (
            whole.shared(of_whole, detail) if isinstance(whole, Binary) and of_whole.sweep else None
        )

        def segment(named: tuple[Segment, int | None], entries: Ints) -> Result:
            part = tally.take(entries if order is None else order[entries])
            result: Result
            own: Analysis
            if isinstance(whole, Multiclass):
                own = self._analysis(part, part.models[0], detail)
                result = own.result(threshold, split)
            else:
                own = Binary(part, part.models[0], self.scoring, detail, order is not None)
                result = own.result(threshold, split, is_segment=True)
                if of_whole.calibration:
                    own.calibrate(result, job.calibrated)
                if shared is not None and of_whole.sweep:
                    result.sweep = segment_sweep(
                        own.ranking, shared, of_whole.sweep, whole.steps.are_limited
                    )
            if part.hashes and of_whole.group_sums and not named[1]:  # pools are never matched
                add_group_sums(own, result, part.hashes, bool(in_order), job.summed)
            result.segment, result.pooled = dict(named[0]), named[1]
            return result

        parts = members(place if order is None else place[order], len(segments) + 1)
        self.results += (results := list(each(segment, segments, parts)))
        left_over = tally.design.total_rows - sum(result.rows for result in results)
        gaps = largest_gaps(results, self.task.gaps, self.settings.level)
        self.segmentations += [Segmentation(name, split, column, ordered, gaps, left_over, hidden)]
        return results
