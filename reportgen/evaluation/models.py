"""Every model on one source after another: the whole, the comparisons, and the parts."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from reportgen.document import BinaryResult, Comparison, Result, Segmentation
from reportgen.evaluation.comparisons import both_flag, compare, compare_class, compare_segment
from reportgen.evaluation.parts import Analyse, Map, Parts, Whole
from reportgen.evaluation.plan import Job
from reportgen.evaluation.segments import Division
from reportgen.evaluation.thresholds import Thresholds
from reportgen.inputs.predictions import Scores
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Value
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.stats.curves.shared import Anchors
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, OneLabel
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.multilabel import AreaMeans, Multilabel
from reportgen.tasks.task import DECISIONS, SCORES, Task

# Below this, threads would only queue for the interpreter.
ROWS_WORTH_A_THREAD = 25_000
FEW_MODELS = 5
# Of the segments that are too small for group sums, so many are paired by row, over all
# challengers. So are as many classes.
MOST_PAIRED_BY_ROW = 100


def mapper(pool: ThreadPoolExecutor | None, job: Job) -> Map:
    """`map`, on threads where those pay."""
    return pool.map if pool and job.tally.design.size >= ROWS_WORTH_A_THREAD else map


class Evaluator:
    """Gathers the figures of one task. The first source that it is given sets the thresholds."""

    def __init__(
        self,
        task: Task,
        thresholds: Thresholds,
        analyse: Analyse,
        settings: Settings,
        pool: ThreadPoolExecutor | None = None,
    ) -> None:
        self.task, self.thresholds, self.analyse = task, thresholds, analyse
        self.settings, self.pool = settings, pool
        self.rankings: dict[tuple[str, str | None], Ranking] = {}
        # What the primary source fixes for each model, and the analyses that were begun for that.
        self._anchors: dict[str, Anchors] = {}
        self._begun: dict[tuple[str, str | None], Binary] = {}
        self.results: list[Result] = []
        self.comparisons: list[Comparison] = []
        self.segmentations: list[Segmentation] = []

    def areas(self, tally: Tally, model: Scores, rule: FlagRule) -> AreaMeans:
        """The means over several labels, where no label has been ranked on these rows yet."""
        return Multilabel.areas(tally, model, rule)

    def anchor(self, jobs: list[Job]) -> None:
        """Find the thresholds that the primary source suggests, which every sweep is to hold."""
        for job in (each for each in jobs if each.is_primary and self.task is SCORES):

            def begin(model: Scores, job: Job = job) -> Anchors:
                analysis = self.analyse(job.tally, model, job.detail)
                assert isinstance(analysis, Binary)
                self._begun[model.name, job.split] = analysis
                return analysis.anchors

            names = [model.name for model in job.tally.models]
            found = self._by_model(begin, job)
            self._anchors.update(zip(names, found, strict=True))

    def _by_model(self, function: Callable[[Scores], Value], job: Job) -> list[Value]:
        """Three models share two cores at once, since one would otherwise idle during the third."""
        each, models = mapper(self.pool, job), job.tally.models
        if each is map or len(models) != 3:
            return list(each(function, models))
        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(function, models))

    def _anchors_of(self, name: str) -> Anchors:
        """The baseline is held against every model, and a few models against each other too."""
        is_met = name == next(iter(self._anchors)) or len(self._anchors) <= FEW_MODELS
        others = [each.suggested for each in self._anchors.values() if is_met]
        return self._anchors[name]._replace(others=np.concatenate([[], *others]))

    def source(self, job: Job) -> list[Whole]:
        """Add one source's figures, and give each model's analysis of it."""
        tally, split, each = job.tally, job.split, mapper(self.pool, job)
        parts = Parts(job, self.task, self.thresholds, self.analyse, each)

        def whole(model: Scores) -> Whole:
            begun = self._begun.pop((model.name, split), None)
            analysis = begun or self.analyse(tally, model, job.detail)
            if self._anchors and isinstance(analysis, Binary):
                analysis.anchors = self._anchors_of(model.name)
            result = self.thresholds.full_result(analysis, split)
            if tally.design.weight is not None or tally.design.cluster is not None:
                result.effective_rows = tally.design.effective_size
            if tally.design.cluster is not None and isinstance(result, BinaryResult):
                assert analysis.ranking
                positive, negative = analysis.ranking.units
                result.class_clusters = int(negative), int(positive)
            parts.pair_whole(analysis, result)
            self.results.append(result)
            if analysis.ranking and self.task is not DECISIONS:
                self.rankings[model.name, split] = analysis.ranking
            return analysis, result

        def compared(challenger: Whole) -> Comparison:
            new, result = challenger
            found = compare(new, baseline, self.thresholds, split)
            if result.sweep and not isinstance(new, OneLabel):
                assert isinstance(new, Binary) and isinstance(baseline, Binary)
                own = self.thresholds.chosen[baseline.model.name]
                found.overlap = both_flag(new, result, baseline, own)
            return found

        (baseline, _), *challengers = wholes = self._by_model(whole, job)
        self.comparisons += each(compared, challengers)
        for analysis, _ in wholes:
            if isinstance(analysis, Binary) and not analysis.is_one_of_many:
                analysis.trim()
        small: list[tuple[Result, Division, int]] = []
        for own in wholes:
            divided, folds = parts.of(own)
            for division, (results, segmentation) in zip(job.divisions, divided, strict=True):
                self.results += results
                self.segmentations.append(segmentation)
                if job.hashes and own[0] is not baseline:
                    found = enumerate(results)
                    small += [
                        (r, division, at) for at, r in found if not (r.group_sums or r.pooled)
                    ]
            self.results += folds
            if own[0].ranking and not isinstance(own[0], OneLabel):
                own[0].ranking.keep_counts_only()
        self._pair_segments(job, small)
        if job.hashes and isinstance(baseline, Multiclass):
            self._pair_classes(baseline, challengers)
        return wholes

    def _pair_segments(self, job: Job, small: list[tuple[Result, Division, int]]) -> None:
        """Hold the largest of these challengers' segments against the baseline's, row by row."""
        tally = job.tally
        for result, division, at in sorted(small, key=lambda x: -x[0].rows)[:MOST_PAIRED_BY_ROW]:
            models = [tally.models[0], *(m for m in tally.models if m.name == result.model)]
            part = Tally(tally.label, models, tally.design).take(
                np.flatnonzero(division.place == at)
            )
            old, new = (self.analyse(part, each, job.segment_detail) for each in part.models)
            keys = {*self.task.by_segment_changes, *(r.metric.key for r in self.settings.no_worse)}
            keys &= result.metrics.keys()
            result.against_first = compare_segment(new, old, self.thresholds, keys)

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
