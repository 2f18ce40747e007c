"""The query that an engine runs: rows to counts by class, group and narrow bin of score."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError, quoted
from reportgen.inputs.infer.ranges import ROUNDING, without_rounding_error
from reportgen.inputs.readers.typed import plain_cells
from reportgen.inputs.table.column import to_numpy
from reportgen.inputs.table.numbers import EXACT_UP_TO, TOO_LONG
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.decimals import round_grid

# Columns that the reduction adds.
ADDED = [f"reportgen_{name}" for name in ("rows", "lowest", "total", "squares")]
ROWS, LOWEST, TOTAL, SQUARES = ADDED

# Bins start this fine on a log scale, and are made finer while one holds too many of the rows.
BINS_PER_UNIT = 2048
FULLEST_BIN = 2.5e-4
MOST_BINS = 500_000
MOST_GROUPS = 5_000
TINY = 1e-300


@dataclass(frozen=True)
class Query:
    """`inner` gives each column's name in the frame.

    `keys` are grouped as they are. Each of `edges` falls between bins.
    """

    frame: Any
    inner: Mapping[str, str]
    keys: Sequence[str]
    scores: Sequence[str]
    weight: str | None
    count: str | None
    amount: str | None
    edges: Sequence[float]
    drop_missing: bool

    def survey(self) -> dict[str, Any]:
        """One pass for each score's range, and for keys with too many values to group by."""
        wanted = [nw.len().alias(ROWS)]
        wanted += [
            nw.col(self.inner[key]).n_unique().alias(f"key{at}") for at, key in enumerate(self.keys)
        ]
        for at, name in enumerate(self.scores):
            score = nw.when(self._number(name).is_finite()).then(self._number(name))
            size = nw.when(score != 0).then(score.abs().clip(TINY).log())
            wanted += [
                score.min().alias(f"min{at}"),
                score.max().alias(f"max{at}"),
                size.mean().alias(f"size{at}"),
            ]
        found: dict[str, Any] = _collect(self.frame.select(wanted)).to_pylist()[0]
        if not found[ROWS]:
            raise InputError("The data has no rows.")
        for at, key in enumerate(self.keys):
            if found[f"key{at}"] > MOST_GROUPS:
                raise InputError(
                    f"Column {quoted(key)} holds {found[f'key{at}']:,} different values, and an"
                    f" engine groups by at most {MOST_GROUPS:,}. Cut it into bands there first."
                )
        return found

    def reduce(self, model: int | None, survey: dict[str, Any]) -> Any:
        """An Arrow table with the frame's column names, in which a row sums up many."""
        if model is None:
            return self._grouped(None, [])
        name = self.scores[model]
        least, greatest, size = (survey[f"{what}{model}"] or 0.0 for what in ("min", "max", "size"))
        if max(-least, greatest) >= EXACT_UP_TO:
            self._refuse_merged(name)
        fineness = float(BINS_PER_UNIT)
        for _ in range(4):
            table = self._grouped(
                name, self._bins(name, least, greatest, float(np.exp(size)), fineness)
            )
            lowest, highest = (to_numpy(table[column], np.nan) for column in (LOWEST, name))
            known = np.isfinite(lowest) & np.isfinite(highest)
            if not known.any():
                break
            span, low, high = merge_spans(lowest[known], highest[known])
            rows = np.bincount(span, to_numpy(table[ROWS])[known])
            finer = min(
                rows[low < high].max(initial=0) / rows.sum() / FULLEST_BIN * 4, MOST_BINS / len(low)
            )
            if finer < 4:
                break
            fineness *= finer
        return table

    def _bins(
        self, name: str, least: float, greatest: float, size: float, fineness: float
    ) -> list[Any]:
        """Expressions that each change only as the score rises. Together they make a bin."""
        score = nw.when(self._number(name).is_finite()).then(self._number(name))
        # Rounding error and strays get bins of their own, to be told apart as a file's would be.
        ends = [end * top for top in (1, 100) for end in (-ROUNDING, 1, 1 + ROUNDING)]
        ends = [end for end in ends if least < end < greatest]
        settled = without_rounding_error(np.array([least, greatest]), 1, declared=False)
        if settled[0] >= 0 and settled[1] <= 1:
            least, greatest = 0, 1
            spread = score.clip(TINY).log() - (1 - score).clip(TINY).log()
        else:
            spread = (score.clip(0) / size + 1).log() - ((0 - score).clip(0) / size + 1).log()
        grid = round_grid(least, greatest, 1000)
        # A round value lies between bins, or alone in one, so that its counts can be stored.
        in_steps = score * float(f"{1 / (grid[1] - grid[0]) if len(grid) > 1 else 1:.3g}")
        single = self.frame.collect_schema()[self.inner[name]] == nw.Float32
        with np.errstate(over="ignore"):
            edges = [float(np.float32(edge)) if single else edge for edge in (*self.edges, *ends)]
        passed = [side.cast(nw.Int32) for edge in edges for side in (score > edge, score >= edge)]
        return [
            (spread * fineness).floor(),
            in_steps.floor() + in_steps.ceil(),
            sum(passed[1:], passed[0]),
        ]

    def _grouped(self, score: str | None, bins: list[Any]) -> Any:
        measures = {
            role: name for role in ("weight", "count", "amount") if (name := getattr(self, role))
        }
        weight, count = (
            self._number(measures[r]) if r in measures else nw.lit(1.0) for r in ("weight", "count")
        )
        # Rows with a bad or a zero value are grouped apart, to be reported as a file's would be.
        states = [_state(self._number(name), role) for role, name in measures.items()]
        terms = {"cases": count, "mass": weight * count, SQUARES: weight * weight * count}
        if "amount" in measures:
            terms["money"] = self._number(measures["amount"]) * weight * count
        extremes = {f"any_{role}": self._number(name) for role, name in measures.items()}
        if score:
            value = self._number(score)
            if self.drop_missing:
                finite = [self._number(each).is_finite().fill_null(False) for each in self.scores]
                value = nw.when(nw.all_horizontal(*finite, ignore_nulls=False)).then(value)
                states.append(value.is_null())
            terms[TOTAL] = value * count * weight
            extremes |= {LOWEST: value, "highest": value}
        parts = {f"part{at}": part for at, part in enumerate([*bins, *states])}
        keys = {f"key{at}": nw.col(self.inner[key]) for at, key in enumerate(self.keys)}
        sums = [nw.col(term).sum() for term in terms]
        ends = [nw.col(end).max() if end == "highest" else nw.col(end).min() for end in extremes]
        reduced = (
            self.frame.select(**keys, **parts, **terms, **extremes)
            .group_by(*keys, *parts)
            .agg(nw.len().alias(ROWS), *sums, *ends)
        )

        def good(role: str) -> Any:
            return nw.col(f"part{len(bins) + list(measures).index(role)}") == 0

        means = {
            "weight": nw.col("mass") / nw.col("cases"),
            "count": nw.col("cases"),
            "amount": nw.col("money") / nw.col("mass"),
        }
        columns = {key: nw.col(alias) for key, alias in zip(self.keys, keys, strict=True)}
        for role, name in measures.items():
            usable = good(role) if role == "count" else good(role) & (nw.col("mass") > 0)
            columns[name] = nw.when(usable).then(means[role]).otherwise(nw.col(f"any_{role}"))
        if score:
            columns |= {score: nw.col("highest"), LOWEST: nw.col(LOWEST), TOTAL: nw.col(TOTAL)}
        final = reduced.select(
            nw.col(ROWS).cast(nw.Int64),
            SQUARES,
            *(c.alias(f"out{at}") for at, c in enumerate(columns.values())),
        )
        table = _collect(final.head(limits.REDUCED_ROWS + 1))
        if table.num_rows > limits.REDUCED_ROWS:
            raise InputError(
                f"Even reduced to counts, the data has over {limits.REDUCED_ROWS:,} rows. Give"
                " fewer columns, or coarser ones, to by=."
            )
        cells = [plain_cells(table[field.name], field.metadata) for field in table.schema]
        table = pa.table(cells, table.column_names)
        # Engines return groups in any order, and a report should repeat.
        order = [f.name for f in table.schema if not pa.types.is_dictionary(f.type)][2:]
        table = table.sort_by([(name, "ascending") for name in order])
        return table.rename_columns([ROWS, SQUARES, *columns])

    def _number(self, name: str) -> Any:
        return nw.col(self.inner[name]).cast(nw.Float64)

    def _refuse_merged(self, name: str) -> None:
        """Past 2^53 a float can't hold every whole number, so different scores could tie."""
        column = nw.col(self.inner[name])
        distinct = self.frame.select(own=column.n_unique(), floats=self._number(name).n_unique())
        found = _collect(distinct).to_pylist()[0]
        if found["own"] > found["floats"]:
            raise InputError(
                f"Column {quoted(name)} holds scores that can't be told apart. {TOO_LONG}"
            )


def _state(value: Any, role: str) -> Any:
    """0 for a value that can be summed, and another number for each kind that can't."""
    state = nw.when(value.is_finite().fill_null(False)).then(0).otherwise(1)
    if role != "amount":
        state = (
            state
            + nw.when(value < 0).then(2).otherwise(0)
            + nw.when(value == 0).then(4).otherwise(0)
        )
    if role == "count":
        state = state + nw.when(value % 1 > 0).then(8).otherwise(0)
    return state


@contextlib.contextmanager
def engine_errors() -> Iterator[None]:
    """A lazy frame fails only when it is run, and each engine has exceptions of its own."""
    try:
        yield
    except Exception as error:
        raise InputError(f"The engine could not read the data: {error}") from error


def _collect(frame: Any) -> Any:
    with engine_errors():
        return frame.collect(backend="pyarrow").to_native()


def merge_spans(lowest: Floats, highest: Floats) -> tuple[Ints, Floats, Floats]:
    """Join ranges that overlap. Gives each one's place among the joined, and their ends."""
    order = np.argsort(lowest)
    reach = np.maximum.accumulate(highest[order])
    starts = np.append(True, lowest[order][1:] > reach[:-1])
    place = np.empty(len(order), np.intp)
    place[order] = np.cumsum(starts) - 1
    return place, lowest[order][starts], reach[np.append(starts[1:], True)]
