"""From a lazy frame to a tally."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.document import Notice
from reportgen.inputs.folds.repeats import Repeats, find_repeats
from reportgen.inputs.infer.discovery import unused_score_notices
from reportgen.inputs.infer.ranges import stray_notice
from reportgen.inputs.readers.frames import NAME
from reportgen.inputs.readers.reader import ListedReader
from reportgen.inputs.table.column import Categories, categories, text_bytes
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Ints
from reportgen.stats.design import Design, renumbered
from reportgen.stats.groups import hash_texts
from reportgen.stats.sampled import Sample
from reportgen.tally.engines.bins import scores_of
from reportgen.tally.engines.cells import Cells
from reportgen.tally.engines.columns import Columns, Source, find_columns, refuse_unsupported
from reportgen.tally.engines.frames import aliased, collect, engine_errors
from reportgen.tally.engines.sampling import draw, draw_cases
from reportgen.tally.engines.views import Views
from reportgen.tally.entries import Tallied
from reportgen.tally.rows import tally_rows


def tally_frame(data: Any, settings: Settings) -> Tallied:
    """Have a lazy frame's own engine count it."""
    refuse_unsupported(settings)
    with engine_errors():
        source = Source(NAME, *aliased(data, settings))
    return tally_source(source, settings)


def tally_source(source: Source, settings: Settings) -> Tallied:
    """The tally of the keys, which can have the engine make any other."""
    columns = find_columns(source, settings)
    tallies, about = (columns.needs_rows and _if_small(columns)) or _by_engine(columns)
    if not columns.scores and len(columns.truths) == 1:
        # Only the columns that are used have been looked at.
        others = [each for each in about.notices if each.code != "scores_unused"]
        about.notices[:] = others + unused_score_notices(columns.roles)
    return tallies, about


def _by_engine(columns: Columns) -> Tallied:
    views, repeats = _count(Cells(columns))
    if repeats.times is not None:
        views, repeats = _count(Cells(columns, repeated=True))
    about = views.cells.rows.description
    about.notices.extend(Notice(n.code, f"In a sample, {n.text}") for n in repeats.notices)
    _count_strays(views)
    return [views.of_keys()], about


def _if_small(columns: Columns) -> Tallied | None:
    """A table that is no larger than a sample of it would be is evaluated in memory."""
    source, names = columns.source, columns.used
    first = source.frame.select(source.inner[name] for name in names).head(limits.SAMPLED_ROWS + 1)
    if (table := collect(first)).num_rows > limits.SAMPLED_ROWS or not table.num_rows:
        return None
    reader = ListedReader(source.name, names, table.column, lambda _: source.name)
    reader.decimal = source.decimal
    return tally_rows(reader, columns.settings)


def _count(cells: Cells) -> tuple[Views, Repeats]:
    columns, rows = cells.columns, cells.rows
    scores = {model.name: scores_of(cells, model) for model in rows.models}
    if not columns.needs_rows:
        return Views(cells, scores, None, None, None), Repeats(None)
    drawn = draw(cells, scores)
    named, repeats = _named(drawn.table), Repeats(None)
    if columns.case and (rows.folds or not columns.cluster):
        cases = (drawn.table, drawn.cell) if "case" in named else draw_cases(cells)
        repeats = _repeats(cells, *cases)
    if columns.cluster:
        repeats = replace(repeats, cluster=named["cluster"].codes)
    hashes, sums = np.zeros(len(drawn.cell), np.uint16), drawn.sums
    if unit := next(iter(named.values()), None):
        hashes = unit.spread(hash_texts(*text_bytes(unit.texts)), 0)
    cluster = None if repeats.cluster is None else renumbered(repeats.cluster)
    sampling = rows.description.sampling
    sampling.clustered = cluster is not None
    count = sums["cases"] if cluster is not None or "count" in columns.measures else None
    own = Design(
        len(hashes), columns.settings.level, sums["weight"], sums["square"], count, cluster,
        sampling.weighted,
    )  # fmt: skip
    sample = Sample(drawn.cell, np.arange(len(hashes)), drawn.times, hashes, own)
    paired_by = "cluster" if columns.cluster else "id" if columns.case else None
    return Views(cells, scores, drawn, sample, paired_by), repeats


def _named(drawn: Any) -> dict[str, Categories]:
    return {k: categories(drawn[k]) for k in ("cluster", "case") if k in drawn.column_names}


def _repeats(cells: Cells, drawn: Any, cell: Ints) -> Repeats:
    """The sample holds all the rows of its cases, so it shows whether those come again."""
    columns, rows, name = cells.columns, cells.rows, cells.columns.source.name
    codes = {role: each.codes for role, each in _named(drawn).items()}
    names, own = [getattr(columns, role) for role in codes], drawn.select(list(codes))
    table, roles = (
        Table(ListedReader(name, names, own.column, lambda _: name)),
        copy.copy(columns.roles),
    )
    for at, role in enumerate(codes):
        setattr(roles, role, Field(table, at))
    source = rows.source.take(cell) if rows.source else None
    folds = rows.folds.grouping.take(cell) if rows.folds else None
    return find_repeats(roles, codes["case"], codes.get("cluster"), rows.label[cell], source, folds)


def _count_strays(views: Views) -> None:
    """The cells show only that some scores lie outside 0..1, and the bins how many."""
    rows = views.cells.rows
    notices = rows.description.notices
    notices[:] = [each for each in notices if each.code != "stray_scores"]
    for model in rows.models if views.cells.columns.settings.score_is is None else ():
        if model.kind == "rank":
            count = len(views.scores[model.name])
            found = [
                views.score_groups(model.name, at if count > 1 else None) for at in range(count)
            ]
            values = np.concatenate(
                [np.where(g.lowest[0] < 0, *g.lowest, *g.highest) for g in found]
            )
            cases = np.concatenate([each.sums["cases"] for each in found])
            notices += filter(None, [stray_notice(model.name, values, cases)])
