"""The evaluation as a whole: every model on every source, segment, fold and label."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from reportgen.document import (
    FORMAT,
    BinaryResult,
    Cells,
    Evaluation,
    Label,
    Presentation,
)
from reportgen.document.presentation import recorded_settings, timestamp
from reportgen.errors import SettingsError, option
from reportgen.evaluation import sources
from reportgen.evaluation.labels import evaluate_labels
from reportgen.evaluation.models import Evaluator
from reportgen.evaluation.plan import Job, plan
from reportgen.evaluation.thresholds import Thresholds
from reportgen.findings.comparison import judge_models
from reportgen.findings.folds.spread import note_folds
from reportgen.findings.sources import ALL_FOLDS
from reportgen.findings.words import named
from reportgen.inputs.predictions import Description, Scores
from reportgen.metrics.catalogue import f_beta
from reportgen.settings.options import Settings
from reportgen.settings.parsers import CELLS
from reportgen.stats.curves.budget import Detail
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.tally.entries import Tally
from reportgen.tasks.amounts import withhold_as
from reportgen.tasks.binary import Binary, Scoring
from reportgen.tasks.class_order import shuffled_classes
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.task import MULTICLASS, task_for
from reportgen.version import VERSION


class Run:
    """After `evaluate`, `rankings` can still count exactly at any threshold."""

    def __init__(self, tallies: list[Tally], about: Description, settings: Settings) -> None:
        self.tallies, self.about, self.settings = tallies, about, settings
        self.task = task_for(about.classes, tallies[0].models[0].kind, bool(about.labels))
        for name in (each for each in self.task.refused_options if getattr(settings, each)):
            raise SettingsError(
                f"{option(name)} is for one label at a time. Give {option('label')} only that one."
                if about.labels
                else f"{option(name)} is for two classes. Add {option('positive')} and"
                f" {option('one_vs_rest', True)}."
            )
        gains = settings.payoff or {}
        self.scoring = Scoring(
            FlagRule(settings.inclusive, settings.lower_is_positive),
            Cells(*(gains[cell] for cell in CELLS)) if gains else None,
            settings.prevalence,
            gains.get("review", 0) if settings.review else None,
            tuple(filter(None, map(f_beta, dict.fromkeys(settings.named_metrics)))),
        )
        self.rankings: dict[tuple[str, str | None], Ranking] = {}
        self.views = getattr(tallies[0], "views", None)  # an engine's
        self.units = 0.0  # the primary source's independent rows or clusters

    def evaluate(self, presentation: Presentation) -> Evaluation:
        """The figures, and the notices that need the rows. The other findings are yet to come."""
        settings = self.settings
        by_source, named = sources.divide(self.tallies[0])
        primary = sources.primary_source(named, settings.primary)
        tune_on = sources.named_source(settings.tune_on, "tune_on", named)
        by_class = self.task is MULTICLASS and self.tallies[0].models[0].values is not None
        targets = len(self.about.labels) or len(self.about.classes) * by_class
        jobs = plan(by_source, primary, targets, self.task, settings)
        # The source that sets the thresholds goes first.
        jobs.sort(key=lambda job: job.split != (tune_on or primary))
        scores = [model.extremes() for model in self.tallies[0].models]
        if not self.about.other_columns:
            self.tallies.clear()  # each source has a copy of its rows
        with ThreadPoolExecutor(1 if self.views else 2) as pool:
            try:
                found, labels = self._figures(jobs, scores, pool)
            finally:
                pool.shutdown(cancel_futures=True)
        self.rankings = found.rankings

        splits, names = list(by_source), list(found.thresholds.models)
        for part in (found.results, found.comparisons, found.segmentations):
            part.sort(key=lambda each: (splits.index(each.split), names.index(each.model)))
            part.sort(key=lambda each: each.label is not None)
        found.results.sort(key=lambda each: not each.is_whole)
        evaluation = Evaluation(
            format=FORMAT,
            version=VERSION,
            created=timestamp(),
            data=self.about.provenance,
            settings=recorded_settings(settings, self.about.filters),
            presentation=presentation,
            classes=self.about.classes,
            labels=labels,
            models=list(found.thresholds.models.values()),
            lead_model=names[0],
            splits=splits,
            primary=primary,
            inclusive=settings.inclusive,
            lower_is_positive=settings.lower_is_positive,
            level=settings.level,
            min_group=settings.min_group,
            sampling=self.about.sampling,
            payoff=self.scoring.payoff,
            review_payoff=self.scoring.review or 0.0,
            prevalence=settings.prevalence,
            results=found.results,
            comparisons=found.comparisons,
            shifts=[],
            segmentations=found.segmentations,
            notices=list(self.about.notices),
        )
        self._add_notices(evaluation, found, by_source[primary])
        note_folds(evaluation)
        judge_models(evaluation)
        if reference := tune_on or named.reference:
            evaluation.shifts = sources.shifts(evaluation, reference, self.rankings)
        for name in names if ALL_FOLDS in splits else ():
            total, *parts = (evaluation.result(name, s) for s in (ALL_FOLDS, *named.folds))
            if isinstance(total, BinaryResult):
                withhold_as(total, parts)
        self.units = by_source[primary].design.units
        return evaluation

    def _figures(
        self, jobs: list[Job], scores: list[Scores], pool: ThreadPoolExecutor
    ) -> tuple[Evaluator, list[Label]]:
        settings, scoring = self.settings, self.scoring
        evaluator: Callable[..., Evaluator] = Evaluator
        if self.views:
            from reportgen.evaluation.engines.evaluator import Engine  # which loads Narwhals

            evaluator = Engine(self.views, jobs, scoring)
        if labels := self.about.labels:
            return evaluate_labels(jobs, scores, labels, scoring, settings, pool, evaluator)

        def analyse(tally: Tally, model: Scores, detail: Detail) -> Binary | Multiclass:
            if self.task is MULTICLASS:
                return Multiclass(tally, model, scoring, self.about.classes, detail)
            return Binary(tally, model, scoring, detail)

        has_payoff = scoring.payoff is not None
        thresholds = Thresholds(settings.threshold, settings.review, scores, has_payoff)
        found = evaluator(self.task, thresholds, analyse, settings, pool)
        found.anchor(jobs)
        for job in jobs:
            found.source(job)
        return found, []

    def _add_notices(self, evaluation: Evaluation, found: Any, primary: Tally) -> None:
        for notice in evaluation.notices:
            if notice.code == "stray_scores" and notice.model:
                evaluation.model(notice.model).stray_scores = True
        if self.views:
            from reportgen.evaluation.engines.notices import engine_notices

            evaluation.notices += engine_notices(evaluation, self.views)
        if self.task is not MULTICLASS:
            return
        for tally in found.answers(primary) if self.views else [primary]:
            for model in tally.models:
                whose = f"For {named(model.name)}, the" if len(evaluation.models) > 1 else "The"
                evaluation.notices += shuffled_classes(tally, model, self.about.classes, whose)
