"""Each model on its own fine bins, and each pair of models on their joint decisions."""

from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from reportgen.document import Result
from reportgen.evaluation.comparisons import Analysis, compare, compare_segment, flagging
from reportgen.evaluation.engines.classes import EngineMulticlass, SampledMeans, ScoredClasses
from reportgen.evaluation.engines.goals import settle
from reportgen.evaluation.engines.pairs import over_all_thresholds
from reportgen.evaluation.models import MOST_PAIRED_BY_ROW, Evaluator
from reportgen.evaluation.parts import Analyse, Whole
from reportgen.evaluation.plan import Job
from reportgen.evaluation.thresholds import Thresholds
from reportgen.inputs.predictions import Scores
from reportgen.settings.options import Settings
from reportgen.stats.curves.budget import Detail
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.shared import overlap
from reportgen.tally.engines.answers import Answers, answers_of, confidence_of, drawn_scores
from reportgen.tally.engines.views import View, Views, design_of
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, OneLabel, Scoring
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.multilabel import AreaMeans
from reportgen.tasks.task import DECISIONS, MULTICLASS, SCORES, Task


class Engine:
    """Makes a run's evaluators, and holds what those of several labels share."""

    def __init__(self, views: Views, jobs: list[Job], scoring: Scoring) -> None:
        self.views, self.jobs, self.scoring = views, jobs, scoring
        self.labels: dict[int, EngineEvaluator] = {}

    def __call__(
        self, task: Task, thresholds: Thresholds, analyse: Analyse, settings: Settings, *_: Any
    ) -> "EngineEvaluator":
        """It gets no threads, since an engine runs one query at a time, on threads of its own."""
        kind = OfTwoClasses if task in (SCORES, DECISIONS) else OfLabels
        return (OfClasses if task is MULTICLASS else kind)(
            self, task, thresholds, analyse, settings
        )


class EngineEvaluator(Evaluator):
    """Its jobs hold only keys. Models are compared after the last, when all cuts are known."""

    def __init__(self, engine: Engine, *evaluator: Any) -> None:
        super().__init__(*evaluator)
        self.engine, self.views = engine, engine.views
        self.own: dict[str, View] = {}
        self.done: list[tuple[Job, list[Whole]]] = []
        self._segments: list[tuple[Result, Job, Any]] = []

    def view(self, model: Scores, job: Job) -> View:
        """One model's tally. `job` is the first, which sets the thresholds."""
        raise NotImplementedError

    def joint(self, at: int, for_segments: bool) -> View:
        """The tally of the baseline and the model at this place."""
        raise NotImplementedError

    def _job_of(self, model: Scores, job: Job) -> Job:
        if model.name not in self.own:
            self.own[model.name] = self.view(model, job)
        tally, places = self.own[model.name].within(job.tally)
        return job._replace(
            tally=tally,
            divisions=[each._replace(place=each.place[places]) for each in job.divisions],
            folds=job.folds and job.folds.take(places),
            hashes=job.hashes and tally.hashes,
        )

    def anchor(self, jobs: list[Job]) -> None:
        wanted = [job for job in jobs if job is jobs[0] or job.is_primary]
        super().anchor([self._job_of(model, job) for job in wanted for model in job.tally.models])

    def source(self, job: Job) -> list[Whole]:
        wholes: list[Whole] = []
        for model in job.tally.models:
            start = len(self.results)
            wholes += super().source(self._job_of(model, job))
            if job.is_primary and wholes[1:]:
                places = ((each, at) for each in job.divisions for at in range(len(each.segments)))
                results = (each for each in self.results[start:] if each.segment)
                self._segments += [(r, job, p) for r, p in zip(results, places, strict=True)]
        self.done.append((job, wholes))
        if len(self.done) == len(self.engine.jobs):
            largest = sorted(self._segments, key=lambda each: -each[0].rows)
            self._segments = [each for each in largest if not each[0].pooled][:MOST_PAIRED_BY_ROW]
            for at in range(1, len(wholes)):
                self._compare(at)
        return wholes

    def _both(self, view: View, part: Tally, detail: Detail) -> list[Analysis]:
        tally = view.within(part)[0]
        return [self.analyse(tally, each, detail) for each in tally.models]

    def _compare(self, at: int) -> None:
        view = self.joint(at, for_segments=False)
        for job, wholes in self.done:
            old, new = self._both(view, job.tally, job.detail)
            found = compare(new, old, self.thresholds, job.split)
            found.metrics |= over_all_thresholds(wholes[at][0], wholes[0][0], list(found.metrics))
            self.comparisons.append(found)
            self._complete(job, (wholes[0], wholes[at]), old, new)
        names = [wholes[place][1].model for place in (0, at)]
        segments = [each for each in self._segments if each[0].model == names[1]]
        view = self.joint(at, for_segments=True) if segments else view
        for result, job, (division, place) in segments:
            part = job.tally.take(np.flatnonzero(division.place == place))
            keys = {*self.task.by_segment_changes, *(r.metric.key for r in self.settings.no_worse)}
            keys &= result.metrics.keys()
            old, new = self._both(view, part, job.segment_detail)
            changes = compare_segment(new, old, self.thresholds, keys)
            old, new = (self._both(self.own[name], part, job.segment_detail)[0] for name in names)
            sample = design_of(part).sample
            if sample and sample.is_drawn:  # or else there is nothing to pair them by
                changes |= over_all_thresholds(new, old, list(changes))
                result.against_first = {key: changes[key] for key in changes if key in keys}

    def _complete(self, job: Job, wholes: Sequence[Whole], old: Analysis, new: Analysis) -> None:
        """Add to the last comparison what only this kind of task has."""

    def answers(self, part: Tally) -> list[Tally]:
        """Each model's own tally of these cells."""
        return [each.within(part)[0] for each in self.own.values()]

    def _pair_of(self, at: int) -> list[Scores]:
        models = self.done[0][0].tally.models
        return [models[0], models[at]]

    def cuts(self, name: str) -> list[float]:
        """A model's threshold and that for review."""
        own, review = self.thresholds.chosen[name], self.thresholds.reviews.get(name)
        return [0.5 if own is None else own, *([] if review is None else [review])]

    def rule(self, model: Scores) -> FlagRule:
        """Predicted classes are flagged in one way only."""
        return FlagRule() if model.kind == "labels" else self.engine.scoring.rule


class OfTwoClasses(EngineEvaluator):
    """Also for one of several labels."""

    def __init__(self, engine: Engine, *evaluator: Any) -> None:
        super().__init__(engine, *evaluator)
        label, labels = self.thresholds.label, self.views.cells.rows.description.labels
        self.target = None if label is None else labels.index(label)
        if self.target is not None:
            engine.labels[self.target] = self

    def view(self, model: Scores, job: Job) -> View:
        latest: list[View] = []

        def analyse() -> Binary:
            latest[:] = [self.views.fine(model, self.target)]
            (analysis,) = self._both(latest[0], job.tally, job.detail)
            assert isinstance(analysis, Binary)
            return analysis

        def split(*ranges: Any) -> None:
            latest.clear()
            self.views.split(model.name, self.target, *ranges)

        settle(self.thresholds, analyse, split)
        return latest[0] if latest else self.views.fine(model, self.target)

    def joint(self, at: int, for_segments: bool) -> View:
        models = self._pair_of(at)
        old, new = cuts = [self.cuts(model.name) for model in models]
        for _, wholes in () if for_segments else self.done:
            baseline, (model, result) = wholes[0][0], wholes[at]
            assert isinstance(baseline, Binary) and isinstance(model, Binary)
            flagged = baseline.ranking.counts(baseline.ranking.cuts(old[:1])).value("flagged")
            new.append(flagging(model, float(flagged[0])))
            if result.sweep and not isinstance(model, OneLabel):
                new += (shared := model.shared(result, model.detail).tolist())
                old += shared if old[0] == new[0] else []
        by_column = [[each] for each in cuts]
        return self.views.joint(models, self.target, by_column, self.rule(models[0]), for_segments)

    def _complete(self, job: Job, wholes: Sequence[Whole], old: Analysis, new: Analysis) -> None:
        model, result = wholes[1]
        if result.sweep and not isinstance(model, OneLabel):
            assert isinstance(model, Binary) and old.ranking and new.ranking
            own, shared = wholes[0][1].threshold, model.shared(result, model.detail)
            fixed = None if own == result.threshold else own
            found = overlap(new.ranking, old.ranking, shared, fixed, model.steps.are_limited)
            self.comparisons[-1].overlap = found


class OfClasses(EngineEvaluator):
    """More than two classes."""

    def __init__(self, engine: Engine, *evaluator: Any) -> None:
        super().__init__(engine, *evaluator)
        self._scored: dict[str, ScoredClasses] = {}
        self._pairs: dict[int, View] = {}
        self._of_decisions, self.analyse = self.analyse, self._analyse

    def _analyse(self, tally: Tally, model: Scores, detail: Detail) -> Analysis:
        if not isinstance(model, Answers):
            return self._of_decisions(tally, model, detail)
        scored = self._scored[model.name] if len(tally.models) == 1 else None
        classes = self.views.cells.rows.description.classes
        return EngineMulticlass(tally, model, self.engine.scoring, classes, detail, scored)

    def view(self, model: Scores, job: Job) -> View:
        views = self.views
        if not (scores := views.scores[model.name]):
            return views.of_decisions([model], None)
        classes = [views.fine(model, at) for at in range(len(scores))]
        confidence = cache(partial(confidence_of, views, model))
        self._scored[model.name] = ScoredClasses(drawn_scores(views, model), classes, confidence)
        return answers_of(views, [model])

    def joint(self, at: int, for_segments: bool) -> View:
        if at not in self._pairs:
            self._pairs = {at: answers_of(self.views, self._pair_of(at))}
        return self._pairs[at]

    def _complete(self, job: Job, wholes: Sequence[Whole], old: Analysis, new: Analysis) -> None:
        if job.is_primary:
            assert isinstance(old, Multiclass)
            self._pair_classes(old, [(new, wholes[1][1])])


class OfLabels(EngineEvaluator):
    """Several labels together, by the pattern of a row's labels and flags."""

    def _by_flags(self, models: Sequence[Scores], segments: bool) -> View:
        labels = [self.engine.labels[at] for at in range(len(self.engine.labels))]
        cuts: list[list[Collection[float]]] = [[x.cuts(m.name) for x in labels] for m in models]
        return self.views.joint(models, None, cuts, self.rule(models[0]), segments)

    def view(self, model: Scores, job: Job) -> View:
        return self._by_flags([model], segments=True)

    def joint(self, at: int, for_segments: bool) -> View:
        return self._by_flags(self._pair_of(at), for_segments)

    def areas(self, tally: Tally, model: Scores, rule: FlagRule) -> AreaMeans:
        if len(tally.models) > 1:  # joint decisions, which say nothing of areas
            return AreaMeans(tally.design)
        return SampledMeans(tally, [x.own[model.name] for x in self.engine.labels.values()], rule)
