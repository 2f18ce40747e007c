"""Drawing the sample of rows that variances are taken from.

A row's cluster, else its case, else its number is hashed to a lot, and the row is drawn if that is
under its rate. Small classes, sources, segments and folds and heavy rows get higher rates. A
cluster comes whole if any of its rows is drawn. No rate depends on a score, so two reports on the
same cases draw the same rows, and their group sums pair.
"""

import math
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import pyarrow.compute as pc

from reportgen import limits
from reportgen.errors import InputError, option
from reportgen.inputs.table.column import take
from reportgen.stats.arrays import Floats, Ints
from reportgen.tally.engines.bins import Score, given_edges
from reportgen.tally.engines.cells import Cells, Sums
from reportgen.tally.engines.frames import as_text, collect, floats, with_lot

# With so many clusters, a standard error is known to within a few percent.
ENOUGH_CLUSTERS = 1000
# Of a sample that has many scores a row.
MOST_SCORES = 1 << 24
# Where whole clusters are too many rows, they are summed in bins: so many to a unit of log odds.
COARSE = (8, 2, 0.5)


class Drawn(NamedTuple):
    """The rows that count. `table` has their keys, and any "cluster" and "case"."""

    table: Any
    cell: Ints
    times: Floats
    sums: Sums
    scores: dict[str, list[Floats]]


def draw(cells: Cells, scores: dict[str, list[Score]]) -> Drawn:
    """`scores` are each model's."""
    columns, inner = cells.columns, cells.columns.source.inner
    values = {
        f"value{model}_{at}": each
        for model, own in enumerate(scores.values())
        for at, each in enumerate(own)
    }
    most = min(limits.SAMPLED_ROWS, MOST_SCORES // max(len(values), 1))
    named = {role: inner[name] for role in ("cluster", "case") if (name := getattr(columns, role))}
    unit = next(iter(named.values()), None)
    boost, rate = _boost(cells, most)
    frame = with_lot(cells.frame, unit).with_columns(boost=boost)
    keys = [*named, *cells.keys, "rate"]

    def chosen(rate: float) -> Any:
        return _at_rate(frame, unit, rate).with_columns(
            rows=nw.lit(1.0),
            **{role: nw.col(alias) for role, alias in named.items()},
            **{name: each.values for name, each in values.items()},
        )

    def fetched(rate: float) -> Any:
        """None if whole clusters make them far too many."""
        found = collect(chosen(rate).select(*keys, *cells.sums, *values).head(4 * most + 1))
        return found if found.num_rows <= 4 * most else None

    table = fetched(rate)
    if unit and (table is None or (rate < 1 and len(pc.unique(table[0])) < ENOUGH_CLUSTERS)):
        rate, size = _for_clusters(frame, unit, rate, most, floats(cells.table["rows"]).sum())
        table = fetched(rate) if size <= 4 * most else None
    if table is None:
        table = _summed(chosen(rate), [*named][:1] + keys[len(named) :], cells, values, 8 * most)
    table = table.sort_by([(name, "ascending") for name in table.column_names])
    table, cell = _counting(table, cells)
    columns_of = iter(values)
    found = {
        model: [floats(table[next(columns_of)]).astype(each.precision) for each in own]
        for model, own in scores.items()
    }
    return Drawn(
        table, cell, 1 / floats(table["rate"]), cells.scaled(cells.sums_of(table), cell), found
    )


def draw_cases(cells: Cells) -> tuple[Any, Ints]:
    """All the rows of some cases, with their cells, where the sample holds only clusters' sums."""
    columns, share = cells.columns, limits.SAMPLED_ROWS / floats(cells.table["rows"]).sum()
    named = {role: columns.source.inner[getattr(columns, role)] for role in ("cluster", "case")}
    frame = with_lot(cells.frame, named["case"]).filter(nw.col("lot") < float(share))
    found = frame.select(*cells.keys, **{role: nw.col(alias) for role, alias in named.items()})
    return _counting(collect(found), cells)


def _counting(table: Any, cells: Cells) -> tuple[Any, Ints]:
    """The rows that are not left out, and their cells."""
    cell = cells.find(table, cells.keys)
    return take(table, np.flatnonzero(cell >= 0)), cell[cell >= 0]


def _power_of_two(values: Any) -> Any:
    """Rates move in such steps, so that a few more rows seldom change them."""
    return 2.0 ** np.floor(np.log2(values))


def _boost(cells: Cells, most: int) -> tuple[Any, float]:
    """Each row's factor on the rate, and the rate at which about `most` rows are drawn."""
    columns, inner = cells.columns, cells.columns.source.inner
    sums = cells.sums_of(cells.table)
    rows, counted = sums["rows"], np.zeros(cells.table.num_rows)
    counted[cells.kept] = rows[cells.kept]

    def of_key(name: str) -> tuple[Any, Floats]:
        """A value with fewer rows than the mean is raised to it. One that is left out gets 0."""
        texts, codes = np.unique(cells.texts(inner[name]), return_inverse=True)
        sizes = np.bincount(codes, counted)
        factors = _power_of_two((sizes[sizes > 0].mean() / sizes.clip(1)).clip(1)) * (sizes > 0)
        found = nw.lit(1.0)
        for factor in np.unique(factors[factors != 1]).tolist():
            is_one = as_text(inner[name]).is_in(texts[factors == factor].tolist())
            found = nw.when(is_one).then(factor).otherwise(found)
        return found, factors[codes]

    sides = [*columns.segments, *columns.folds]
    others = [name for name in columns.keys if name not in (*columns.truths, *sides)]
    boost, by_cell = nw.lit(1.0), np.ones(len(rows))
    for names in filter(None, (columns.truths, sides, *([each] for each in others))):
        expressions, factors = zip(*map(of_key, names), strict=True)
        boost = boost * nw.max_horizontal(nw.lit(0.0), *expressions)
        by_cell *= np.max(factors, axis=0)
    if heavy := next((term for term in ("weight", "cases") if term in cells.sums), None):
        mean = float(_power_of_two(sums[heavy][cells.kept].sum() / counted.sum()))
        boost = boost * (nw.col(heavy) / mean).clip(1.0)
        by_cell *= np.fmax(sums[heavy] / rows / mean, 1).clip(max=rows.sum())
    rate = 1.0
    while (rows * np.minimum(by_cell * rate, 1)).sum() > most:
        rate /= 2
    return boost, rate


def _at_rate(frame: Any, unit: str | None, rate: float) -> Any:
    """The rows that are drawn, with the chance of that as "rate"."""
    chosen = frame.with_columns(rate=(nw.col("boost") * rate).clip(upper_bound=1.0))
    chosen = chosen.filter(nw.col("lot") < nw.col("rate"))
    if unit is None:
        return chosen
    # A lot stands for its unit. Grouped by a sorted column, DuckDB scans once for each range of it.
    return frame.join(chosen.group_by("lot").agg(nw.col("rate").max()), on="lot")


def _for_clusters(
    frame: Any, unit: str, rate: float, most: int, total: float
) -> tuple[float, float]:
    """The rate that gives about `most` rows, but enough clusters; and how many rows that is."""
    for attempt in range(5):
        sizes = _at_rate(frame, unit, rate).group_by("lot").agg(rows=nw.len())
        found = collect(sizes.select(units=nw.len(), rows=nw.col("rows").sum().cast(nw.Float64)))
        units, rows = (each[0].as_py() or 0 for each in found.columns)
        factor = max(min(most / max(rows, 1), 1), ENOUGH_CLUSTERS / max(units, 1))
        if 0.5 < factor < 1.5 or attempt == 4 or (factor > 1 and (rate >= 1 or rows == total)):
            break
        rate = min(rate * 2.0 ** round(math.log2(factor)), 1)
    return rate, rows


def _summed(frame: Any, keys: list[str], cells: Cells, values: dict[str, Score], most: int) -> Any:
    """Large clusters, each by its cells and coarse bins. A bin has its rows' mean scores."""
    edges = given_edges(cells.columns.settings)
    sums = {**cells.sums, **{name: nw.col(name).mean() for name in values}}
    for fineness in COARSE:
        parts = (part for each in values.values() for part in each.bins(fineness, 10, edges)[::2])
        bins = {f"bin{at}": part for at, part in enumerate(parts)}
        reduced = (frame.with_columns(**bins) if bins else frame).group_by(*keys, *bins).agg(**sums)
        if (table := collect(reduced.select(*keys, *sums).head(most + 1))).num_rows <= most:
            return table
    raise InputError(
        f"The clusters of {option('cluster')} are so large and varied that an engine can't hand"
        f" over enough of them. Give fewer columns to {option('score')} or {option('by')}."
    )
