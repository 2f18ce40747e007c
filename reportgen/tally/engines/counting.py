"""From a lazy frame to a tally."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen import limits
from reportgen.inputs.folds.repeats import Repeats, find_repeats
from reportgen.inputs.infer.ranges import stray_notice
from reportgen.inputs.readers.frames import NAME
from reportgen.inputs.readers.reader import ListedReader
from reportgen.inputs.table.column import categories, text_bytes
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings
from reportgen.stats.design import Design, renumbered
from reportgen.stats.groups import hash_texts
from reportgen.stats.sampled import Sample
from reportgen.tally.engines.bins import scores_of
from reportgen.tally.engines.cells import Cells
from reportgen.tally.engines.columns import Columns, Source, find_columns, refuse_unsupported
from reportgen.tally.engines.frames import aliased, collect, engine_errors
from reportgen.tally.engines.sampling import Drawn, draw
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
    if columns.needs_rows and (small := _if_small(columns)):
        return small
    views, repeats = _count(Cells(columns))
    if repeats.times is not None:
        views, repeats = _count(Cells(columns, repeated=True))
    about = views.cells.rows.description
    about.notices.extend(replace(n, text=f"In a sample, {n.text}") for n in repeats.notices)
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
    named = {
        k: categories(drawn.table[k]) for k in ("cluster", "case") if k in drawn.table.schema.names
    }
    codes = {role: each.codes for role, each in named.items()}
    repeats = Repeats(codes.get("cluster"))
    if "case" in named and (rows.folds or "cluster" not in named):
        repeats = _repeats(cells, drawn, codes)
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


def _repeats(cells: Cells, drawn: Drawn, codes: dict[str, Any]) -> Repeats:
    """The sample holds all the rows of its cases, so it shows whether those come again."""
    columns, rows, name = cells.columns, cells.rows, cells.columns.source.name
    names = [getattr(columns, role) for role in codes]
    table = Table(
        ListedReader(name, names, lambda at: drawn.table[list(codes)[at]], lambda _: name)
    )
    roles = copy.copy(columns.roles)
    for at, role in enumerate(codes):
        setattr(roles, role, Field(table, at))
    source = rows.source.take(drawn.cell) if rows.source else None
    folds = rows.folds.grouping.take(drawn.cell) if rows.folds else None
    label = rows.label[drawn.cell]
    return find_repeats(roles, codes["case"], codes.get("cluster"), label, source, folds)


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
