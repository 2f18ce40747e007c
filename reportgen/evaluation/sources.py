"""Data sources: their rows, and how the others differ from a reference."""

from collections.abc import Mapping

import numpy as np

from reportgen.document import Drift, Evaluation, Shift
from reportgen.errors import SettingsError, listed, option, quoted, suggestion
from reportgen.evaluation.segments import part_of
from reportgen.findings.comparison import judge_by_metric, unpaired
from reportgen.findings.sources import ALL_FOLDS, Sources
from reportgen.stats.arrays import members
from reportgen.stats.curves.ranking import Ranking
from reportgen.stats.drift import score_drift
from reportgen.tally.entries import Tally
from reportgen.tasks.task import task_of
from reportgen.text.names import find_name


def divide(tally: Tally) -> tuple[dict[str | None, Tally], Sources]:
    """Each source's rows, in order. Folds are also taken together, so that none stands for all."""
    if tally.source is None:
        return {None: part_of(tally, None)}, Sources("", {})
    names, count = tally.source.names, tally.design.count
    parts = dict(zip(names, members(tally.source.codes, len(names)), strict=True))

    sizes: dict[str | None, float] = {
        name: len(part) if count is None else count[part].sum() for name, part in parts.items()
    }
    sources = Sources(tally.source.column, sizes)
    # Pooled repeats would count each case several times, unless clusters tie those together.
    if sources.folds and not (sources.folds_repeat and tally.design.cluster is None):
        parts[ALL_FOLDS] = np.sort(np.concatenate([parts[name] for name in sources.folds]))
        sizes[ALL_FOLDS] = sum(sizes[name] for name in sources.folds)
        sources = Sources(tally.source.column, sizes)
    return {name: part_of(tally, parts[name]) for name in sources.in_order()}, sources


def primary_source(sources: Sources, typed: str | None) -> str | None:
    """The source that the summary is about."""
    if typed is None and sources.primary in sources.folds:
        raise SettingsError(
            f"{option('split')}: {listed(sources.folds, 3)} are folds that hold each case more than"
            f" once, and one can't stand for all. Name the case's own id with {option('cluster')}"
            f" to take them together, or keep one repeat with {option('where')}."
        )
    return named_source(typed, "primary", sources) or sources.primary


def named_source(typed: str | None, name: str, sources: Sources) -> str | None:
    """The source that was typed for the option `name`, as the data spells it."""
    if typed is None:
        return None
    names = sources.in_order()
    if not names:
        raise SettingsError(
            f"{option(name)} names a data source, so it needs {option('split', 'COL')}."
        )
    if (found := find_name(typed, names)) is None:
        raise SettingsError(
            f"{option(name)}: there is no source {quoted(typed)}.{suggestion(typed, names)}"
            f" The sources are {listed(names)}."
        )
    return found


def shifts(
    evaluation: Evaluation, reference: str, rankings: Mapping[tuple[str, str | None], Ranking]
) -> list[Shift]:
    """Each model on each other source, against the reference."""
    found, keys, level = [], task_of(evaluation).shifted, evaluation.level
    for name in (model.name for model in evaluation.models):
        for split in (each for each in evaluation.splits if each is not None and each != reference):
            old, new = (evaluation.result(name, source) for source in (reference, split))
            before, after = (rankings.get((name, source)) for source in (reference, split))
            drift = _drift(before, after, level) if before and after else None
            metrics = unpaired(old, new, level, keys).metrics
            found.append(Shift(name, split, reference, metrics, drift))
    judge_by_metric((shift.metrics for shift in found), level)
    return found


def _drift(reference: Ranking, other: Ranking, level: float) -> Drift | None:
    """The bins are the reference's deciles."""
    inner = reference.thresholds(reference.deciles)[1:-1]
    edges = np.concatenate([[-np.inf], np.sort(inner), [np.inf]])
    old, new = (r.counts(r.cuts(edges)).value("flagged") for r in (reference, other))
    return score_drift(
        old, new, (reference.design.effective_size, other.design.effective_size), level
    )
