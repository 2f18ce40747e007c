"""Several labels a row: each is evaluated as two classes, and then all of them together."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from reportgen.document import BinaryResult, Label, MultilabelResult
from reportgen.errors import SettingsError, listed, option
from reportgen.evaluation.models import Evaluator, mapper
from reportgen.evaluation.plan import Job
from reportgen.evaluation.thresholds import Thresholds, UnmetGoalError
from reportgen.inputs.predictions import Scores
from reportgen.settings.options import Settings
from reportgen.settings.per_model import by_label
from reportgen.stats.curves.budget import Detail
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import OneLabel, Scoring
from reportgen.tasks.multiclass import CLASS_BUDGET, SHARED_BUDGET
from reportgen.tasks.multilabel import AREAS, Area, AreaMeans, Cut, Multilabel, areas_of, one_label
from reportgen.tasks.task import DECISIONS, MULTILABEL, MULTILABEL_DECISIONS, SCORES
from reportgen.tasks.tuned import allow_over_labels

Place = tuple[str, str | None]


def evaluate_labels(
    jobs: list[Job],
    scores: list[Scores],
    names: Sequence[str],
    scoring: Scoring,
    settings: Settings,
    pool: ThreadPoolExecutor,
    evaluator: Callable[..., Evaluator] = Evaluator,
) -> tuple[Evaluator, list[Label]]:
    """The figures of the labels together and then of each, and how its thresholds were set."""
    models, ranks = [each.name for each in scores], scores[0].kind != "labels"
    given, reviews = (
        by_label(getattr(settings, name), models, names, name) for name in ("threshold", "review")
    )
    budget = int(np.clip(SHARED_BUDGET // len(names), *CLASS_BUDGET))

    def evaluate(at: int) -> tuple[Evaluator, dict[Place, dict[str, Area]]] | UnmetGoalError:
        name, areas = names[at], {}
        own = [replace(m, values=m.values[:, at]) for m in scores if m.values is not None]
        scored = scoring if reviews[name] else replace(scoring, review=None)
        found = evaluator(
            SCORES if ranks else DECISIONS,
            Thresholds(given[name], reviews[name], own, False, name),
            lambda tally, model, detail: OneLabel(tally, model, scored, detail),
            settings,
        )
        for job in jobs:
            part = job._replace(
                tally=one_label(job.tally, at),
                divisions=job.divisions if settings.divides_labels else [],
                detail=job.detail._replace(thresholds=min(budget, job.detail.thresholds)),
            )
            try:
                wholes = found.source(part)
            except UnmetGoalError as error:
                return error
            for analysis, result in wholes if ranks and job.tally.design.rows is None else ():
                assert isinstance(analysis, OneLabel)
                areas[result.model, job.split] = areas_of(analysis.curve)
        found.rankings.clear()
        return found, areas

    means = {(m, job.split): AreaMeans(job.tally.design) for job in jobs for m in models if ranks}
    labels: dict[str, Evaluator] = {}
    unmet: dict[str, UnmetGoalError] = {}
    for name, done in zip(names, mapper(pool, jobs[0])(evaluate, range(len(names))), strict=True):
        if isinstance(done, UnmetGoalError):
            unmet[name] = done
            continue
        labels[name] = done[0]
        for place, areas in done[1].items():
            means[place].add(areas)
    if unmet:
        raise _unmet(unmet)

    cuts = {
        model: [
            Cut(x.thresholds.chosen[model], x.thresholds.reviews.get(model))
            for x in labels.values()
        ]
        for model in models
    }
    wholes = {(m, id(job.tally)): means[m, job.split] for job in jobs for m in models if ranks}

    def analyse(tally: Tally, model: Scores, detail: Detail) -> Multilabel:
        areas = wholes.get((model.name, id(tally)))
        if ranks and not areas and any(map(detail.keeps, AREAS)):
            areas = together.areas(tally, model, scoring.rule)
        return Multilabel(tally, model, scoring.rule, cuts[model.name], areas, detail)

    task = MULTILABEL if ranks else MULTILABEL_DECISIONS
    together = evaluator(task, Thresholds((), (), scores, False), analyse, settings, pool)
    for job in jobs:
        # Segments are spared a ranking for every label, unless a rule is about that.
        ruled = {rule.metric.key for rule in settings.gate_rules if "by" in rule.scope}
        lean = job._replace(segment_detail=job.segment_detail._replace(metrics=ruled))
        for _, whole in together.source(lean):
            assert isinstance(whole, MultilabelResult)
            allow_over_labels(whole, [_result_like(whole, each) for each in labels.values()])
    for name, found in labels.items():
        for part in ("results", "comparisons", "segmentations"):
            for each in getattr(found, part):
                each.label = name
                getattr(together, part).append(each)
    return together, [Label(n, list(x.thresholds.models.values())) for n, x in labels.items()]


def _result_like(whole: MultilabelResult, label: Evaluator) -> BinaryResult:
    return next(
        each
        for each in label.results
        if isinstance(each, BinaryResult)
        and (each.model, each.split, each.is_whole) == (whole.model, whole.split, True)
    )


def _unmet(errors: dict[str, UnmetGoalError]) -> SettingsError:
    """All such labels at once, so that they need not be found one run at a time."""
    first, *others = errors
    also = f" The same goes for {listed(others)}." if others else ""
    return SettingsError(
        f"{errors[first].args[0]}{also} A label can have its own, as in"
        f" {option('threshold', f'{first}=0.5')}."
    )
