"""The query that an engine runs: rows to counts by class, group and narrow bin of score."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError, option, quoted
from reportgen.inputs.infer.ranges import ROUNDING, without_rounding_error
from reportgen.inputs.readers.typed import plain_cells
from reportgen.inputs.table.column import to_numpy
from reportgen.inputs.table.missing import LARGEST
from reportgen.inputs.table.numbers import EXACT_UP_TO, TOO_LONG
from reportgen.stats.arrays import Floats
from reportgen.stats.curves.binned import merge_bins
from reportgen.stats.decimals import round_grid

# Bins start this fine on a log scale, and are made finer while one holds too many of the rows.
BINS_PER_UNIT = 2048
FULLEST_BIN = 2.5e-4
MOST_BINS = 500_000
MOST_GROUPS = 5_000
TINY = 1e-300


class Groups(NamedTuple):
    """What an engine hands back.

    `keys` is an Arrow table under the frame's own column names. Beside the values grouped by, it
    has a group's highest score and its least weight, count and amount. Those three are only there
    to be checked as a file's cells are, and rows with an unsound one are grouped apart.

    `sums` are of "rows", "cases", "weight", "square", "amount" and "score", the last two times
    the weight. With them comes the group's "lowest" score.
    """

    keys: Any
    sums: dict[str, Floats]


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
        wanted = [nw.len().alias("rows")]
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
        if not found["rows"]:
            raise InputError("The data has no rows.")
        for at, key in enumerate(self.keys):
            if found[f"key{at}"] > MOST_GROUPS:
                raise InputError(
                    f"Column {quoted(key)} holds {found[f'key{at}']:,} different values, and an"
                    f" engine groups by at most {MOST_GROUPS:,}. Cut it into bands there first."
                )
        return found

    def reduce(self, model: int | None, survey: dict[str, Any]) -> Groups:
        """The groups by the keys and by bins of one model's score, if there is a model."""
        if model is None:
            return self._grouped(None, [])
        name = self.scores[model]
        least, greatest, size = (survey[f"{what}{model}"] or 0.0 for what in ("min", "max", "size"))
        if max(-least, greatest) >= EXACT_UP_TO:
            self._refuse_merged(name)
        fineness = float(BINS_PER_UNIT)
        for _ in range(4):
            groups = self._grouped(
                name, self._bins(name, least, greatest, float(np.exp(size)), fineness)
            )
            lowest, highest = groups.sums["lowest"], to_numpy(groups.keys[name], np.nan)
            known = np.isfinite(lowest) & np.isfinite(highest)
            if not known.any():
                break
            place, (low, high) = merge_bins(lowest[known], highest[known])
            rows = np.bincount(place, groups.sums["rows"][known])
            finer = min(
                rows[low < high].max(initial=0) / rows.sum() / FULLEST_BIN * 4, MOST_BINS / len(low)
            )
            if finer < 4:
                break
            fineness *= finer
        return groups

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

    def _grouped(self, score: str | None, bins: list[Any]) -> Groups:
        measures = {
            role: name for role in ("weight", "count", "amount") if (name := getattr(self, role))
        }
        weight, count = (
            self._number(measures[r]) if r in measures else nw.lit(1.0) for r in ("weight", "count")
        )
        # Rows with a bad or a zero value are grouped apart, to be reported as a file's would be.
        states = [_state(self._number(name), role) for role, name in measures.items()]
        terms = {"cases": count, "weight": weight * count, "square": weight * weight * count}
        if self.amount:
            terms["amount"] = self._number(self.amount) * weight * count
        least = {f"least_{role}": self._number(name) for role, name in measures.items()}
        keys = {f"key{at}": nw.col(self.inner[key]) for at, key in enumerate(self.keys)}
        # For each of the frame's names, the column of the result that stands for it.
        shown = dict(zip([*self.keys, *measures.values()], [*keys, *least], strict=True))
        sums = {"rows": nw.len()}
        if score:
            value = self._number(score)
            if self.drop_missing:
                finite = [self._number(each).is_finite().fill_null(False) for each in self.scores]
                value = nw.when(nw.all_horizontal(*finite, ignore_nulls=False)).then(value)
                states.append(value.is_null())
            terms["score"], least["value"], shown[score] = value * count * weight, value, "highest"
            sums |= {"lowest": nw.col("value").min(), "highest": nw.col("value").max()}
        sums |= {term: nw.col(term).sum() for term in terms}
        parts = {f"part{at}": part for at, part in enumerate([*bins, *states])}
        reduced = (
            self.frame.select(**keys, **parts, **terms, **least)
            .group_by(*keys, *parts)
            .agg(*(nw.col(name).min() for name in least), **sums)
        )
        columns = list(dict.fromkeys([*shown.values(), *sums]))
        table = _collect(reduced.select(columns).head(limits.REDUCED_ROWS + 1))
        if table.num_rows > limits.REDUCED_ROWS:
            raise InputError(
                f"Even reduced to counts, the data has over {limits.REDUCED_ROWS:,} rows. Give"
                f" fewer columns, or coarser ones, to {option('by')}."
            )
        cells = [plain_cells(table[field.name], field.metadata) for field in table.schema]
        table = pa.table(cells, table.column_names)
        # Engines return groups in any order, and a report should repeat.
        order = [f.name for f in table.schema if not pa.types.is_dictionary(f.type)]
        table = table.sort_by([(name, "ascending") for name in order])
        return Groups(
            pa.table({name: table[alias] for name, alias in shown.items()}),
            {name: to_numpy(table[name].cast(pa.float64()), np.nan) for name in sums},
        )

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
    state = nw.when((value.abs() < LARGEST).fill_null(False)).then(0).otherwise(1)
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
