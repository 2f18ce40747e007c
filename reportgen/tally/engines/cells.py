"""The first scan: a cell for each combination of keys, understood as any table's rows are.

A cell is written out as a few lines, which hold the ends of its scores' range. The first has the
cell's sums, and the others have none. What reads a file then finds the classes, the kinds of score,
the segments and the bad values just as it would among the rows.
"""

from collections.abc import Collection
from typing import Any

import narwhals as nw
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.errors import InputError, SettingsError, option, quoted
from reportgen.inputs.assemble import assemble
from reportgen.inputs.infer.problem import ENOUGH_ROWS
from reportgen.inputs.infer.ranges import ROUNDING
from reportgen.inputs.infer.score_kinds import slack_of_a_sum
from reportgen.inputs.readers.reader import ListedReader
from reportgen.inputs.table.column import take, to_numpy
from reportgen.inputs.table.dataset import Dataset
from reportgen.inputs.table.missing import LARGEST
from reportgen.inputs.table.numbers import EXACT_UP_TO, TOO_LONG
from reportgen.inputs.table.table import Table
from reportgen.stats.arrays import Floats, Ints
from reportgen.tally.engines.columns import Columns, check_values
from reportgen.tally.engines.frames import as_text, collect, collect_groups, floats, total

Sums = dict[str, Floats]


class Cells:
    """`rows` is what `assemble` makes of the lines. A cell is known by its place among those.

    `frame` has the terms to be summed, and the columns in `keys`. With `repeated`, the rows are
    also told apart by how often their case comes.
    """

    def __init__(self, columns: Columns, repeated: bool = False) -> None:
        self.columns, inner = columns, columns.source.inner
        self.keys = [inner[name] for name in columns.keys]
        self.frame = self._with_terms(repeated)
        self.keys += ["state", *["times"] * repeated]
        self.table = table = self._grouped()
        if not table.num_rows:
            raise InputError(f"{columns.source.name}: there are no rows.")
        self._values = {key: pc.unique(table[key]) for key in self.keys}
        for name in columns.keys:
            check_values(columns.source, name, len(self._values[inner[name]]))
        self._assemble(repeated)
        if len(self._values["state"]) == 1:
            self.keys.remove("state")  # which spares later scans the columns that it is made from

    def _with_terms(self, repeated: bool) -> Any:
        columns, inner = self.columns, self.columns.source.inner
        given = {role: columns.number(name) for role, name in columns.measures.items()}
        weight, count = (given.get(role, nw.lit(1.0)) for role in ("weight", "count"))
        terms = {"cases": count} if "count" in given else {}
        if "weight" in given:
            terms |= {"weight": weight * count, "square": weight * weight * count}
        if "amount" in given:
            terms["amount"] = given["amount"] * weight * count
        self.sums = {"rows": nw.len(), **{term: nw.col(term).sum() for term in terms}}
        # Rows with a bad or a zero value are grouped apart, to be reported as a file's would be.
        states = [_state(value, role) for role, value in given.items()]
        states += [
            self._is_blank(name).cast(nw.Int64) for name in (columns.cluster, columns.case) if name
        ]
        if scores := [_is_usable(columns.number(name)) for name in columns.score_columns]:
            states.append(nw.all_horizontal(*scores, ignore_nulls=False).cast(nw.Int64))
        terms["state"] = nw.sum_horizontal(nw.lit(0), *(s * 16**at for at, s in enumerate(states)))
        frame = columns.source.frame.with_columns(**terms)
        if repeated:
            case = [inner[name] for name in (columns.case, columns.split) if name]
            frame = frame.with_columns(times=nw.len().over(*case))
        return frame

    def _is_blank(self, name: str) -> Any:
        alias = self.columns.source.inner[name]
        kind, cells = self.columns.source.frame.collect_schema()[alias], nw.col(alias)
        if kind.is_float():
            return cells.is_nan().fill_null(True)
        if kind.is_numeric():
            return cells.is_null()
        return cells.cast(nw.String).str.strip_chars().fill_null("") == ""

    @property
    def _top(self) -> int:
        return 100 if self.columns.settings.score_is == "percent" else 1

    def _are_shares(self, own: Collection[str]) -> bool:
        """Whether a model has a score for each class, which may have to add up."""
        return len(own) > 1 and len(self.columns.truths) == 1

    def _grouped(self) -> Any:
        columns, inner, top = self.columns, self.columns.source.inner, self._top
        keys = {key: nw.col(key) for key in self.keys}
        sums, added = dict(self.sums), {}
        for role, name in columns.measures.items():
            added[f"own_{role}"] = columns.number(name)
            sums[f"least_{role}"] = nw.col(f"own_{role}").min()
        for at, name in enumerate(columns.score_columns):
            score = nw.when(_is_usable(columns.number(name))).then(columns.number(name))
            added[f"score{at}"] = score
            added[f"inside{at}"] = nw.when((score > 0) & (score < 1)).then(score)
            own = nw.col(f"score{at}")
            sums |= {f"low{at}": own.min(), f"high{at}": own.max(), f"mean{at}": own.mean()}
            sums |= {f"known{at}": own.count(), f"within{at}": nw.col(f"inside{at}").min()}
        for at, shares in enumerate(filter(self._are_shares, columns.scores.values())):
            excess = total(list(map(columns.number, shares.values()))) / top - 1
            slack = slack_of_a_sum(len(shares))
            keys[f"off{at}"] = (excess > slack).cast(nw.Int8) - (excess < -slack).cast(nw.Int8)
        for role in ("cluster", "case"):
            if name := getattr(columns, role):
                cells = nw.col(inner[name])
                is_number = self.frame.collect_schema()[inner[name]].is_numeric()
                cells = cells if is_number else cells.cast(nw.String)
                added[f"own_{role}"] = nw.when(~self._is_blank(name)).then(cells)
                own = nw.col(f"own_{role}")
                sums |= {f"first_{role}": own.min(), f"last_{role}": own.max()}
        frame = self.frame.with_columns(**added) if added else self.frame
        return collect_groups(frame, keys, sums, **{f"{k}_text": as_text(k) for k in self.keys})

    def sums_of(self, groups: Any) -> Sums:
        """The sums in the result of a query, with those that equal another filled in."""
        found = {name: floats(groups[name]) for name in self.sums}
        found.setdefault("cases", found["rows"])
        return {"weight": found["cases"], "square": found["cases"]} | found

    def _assemble(self, repeated: bool) -> None:
        columns, table, source = self.columns, self.table, self.columns.source
        sums, size = self.sums_of(table), table.num_rows
        # Some checks speak up only from so many rows.
        copies = 3 * (1 + int(min(ENOUGH_ROWS, sums["rows"].sum())) // (3 * size))
        cell, line = np.tile(np.arange(size), copies), np.repeat(np.arange(copies), size)
        lines = {name: take(table[source.inner[name]], cell) for name in columns.keys}
        for role, name in columns.measures.items():
            lines.setdefault(name, take(table[f"least_{role}"], cell))
        for own in columns.scores.values():
            for name in own.values():
                lines[name] = self._score_lines(name, self._are_shares(own), copies)
        if columns.case:
            # Repeats are sought in the sample. Here each line is a case of its own.
            is_blank = to_numpy(table["first_case"].is_null())[cell]
            lines.setdefault(columns.case, pa.array(np.arange(len(cell)), mask=is_blank))
        if columns.cluster:
            ends = pa.chunked_array([*table["first_cluster"].chunks, *table["last_cluster"].chunks])
            lines[columns.cluster] = take(ends, cell + size * (line > 0))
        sums = {name: np.where(line == 0, each[cell], 0) for name, each in sums.items()}
        sums["times"] = floats(table["times"])[cell] if repeated else np.ones(len(cell))
        reader = ListedReader(
            source.name, list(lines), [*lines.values()].__getitem__, lambda _: source.name
        )
        read = Table(reader, source.decimal, sums)
        self.rows = assemble(Dataset(read, None), columns.settings, source.name, not source.is_file)
        if self._were_logits():
            raise SettingsError(
                f"{source.name}: a score for each of two classes that is no probability does not"
                f" work with an engine. Give their difference to {option('score')}."
            )
        kept = read.positions
        self.line_sums = {name: each[kept] for name, each in sums.items()}
        # The lines that hold sums come first, so these are also the first of those that are kept.
        self.kept: Ints = kept[kept < size]
        self.units = None
        if unit := (columns.cluster and "cluster") or (columns.case and "case"):
            ends = [table[f"{end}_{unit}"] for end in ("first", "last")]
            both = pa.chunked_array([chunk for each in ends for chunk in each.chunks], ends[0].type)
            codes = to_numpy(pc.index_in(both, pc.unique(both)))
            self.units = codes[(cell + size * (line > 0))[kept]]

    def _were_logits(self) -> bool:
        models = zip(self.rows.models, self.columns.scores.values(), strict=False)
        is_binary = self.rows.label.dtype == bool and not self.columns.settings.score_is
        return is_binary and any(
            m.kind == "rank" and self._are_shares(own) and len(own) == 2 for m, own in models
        )

    def _score_lines(self, name: str, are_shares: bool, copies: int) -> Any:
        at, table, top = self.columns.score_columns.index(name), self.table, self._top
        low, high, mean, within, known = (
            floats(table[f"{each}{at}"]) for each in ("low", "high", "mean", "within", "known")
        )
        if np.fmax.reduce(np.abs([*low, *high, 0])) >= EXACT_UP_TO:
            self._refuse_merged(name)
        if are_shares:
            # Means add up as the rows do. Only a score that is no probability needs to be shown.
            mean = mean.clip(low, high)
            found = [
                mean,
                np.where(low < -ROUNDING * top, low, mean),
                np.where(high > (1 + ROUNDING) * top, high, mean),
            ]
        else:
            found = [low, high, np.where(np.isnan(within), low, within)]
        values = np.where(known < floats(table["rows"]), np.nan, found)
        single = self.frame.collect_schema()[self.columns.source.inner[name]] == nw.Float32
        return np.tile(values.ravel(), copies // 3).astype(np.float32 if single else float)

    def _refuse_merged(self, name: str) -> None:
        """Past 2^53 a float can't hold every whole number, so different scores could tie."""
        own, cast = nw.col(self.columns.source.inner[name]), self.columns.number(name)
        found = collect(self.frame.select(own=own.n_unique(), cast=cast.n_unique())).to_pylist()[0]
        if found["own"] > found["cast"]:
            raise InputError(
                f"Column {quoted(name)} holds scores that can't be told apart. {TOO_LONG}"
            )

    def range_of(self, names: Collection[str]) -> tuple[float, float]:
        """The least and the greatest of these scores in the rows that count."""
        places = list(map(self.columns.score_columns.index, names))
        low, high = (
            [floats(self.table[f"{end}{at}"])[self.kept] for at in places]
            for end in ("low", "high")
        )
        return float(np.nanmin(low)), float(np.nanmax(high))

    def find(self, groups: Any, keys: list[str]) -> Ints:
        """For each row of a query's result, the first cell with its `keys`, or -1 if left out."""
        own = np.zeros(len(self.kept) + groups.num_rows, np.int64)
        for key in keys:
            values = self._values[key]
            known = to_numpy(pc.index_in(self.table[key], values))[self.kept]
            codes = np.append(known, to_numpy(pc.index_in(groups[key], values), len(values)))
            own = own * (len(values) + 1) + codes
            if own.max() >= 1 << 40:
                own = np.unique(own, return_inverse=True)[1]
        known, first = np.unique(own[: len(self.kept)], return_index=True)
        wanted = own[len(self.kept) :]
        at = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        return np.where(known[at] == wanted, first[at], -1)

    def texts(self, key: str) -> Any:
        """Each of `table`'s cells' value of a key, as `as_text` gives it in the engine."""
        return np.array(self.table[f"{key}_text"].to_pylist(), object)

    def scaled(self, sums: Sums, cell: Ints) -> Sums:
        """Sums of rows in these cells, with each case counted once and downsampling undone."""
        rows, times = self.rows, self.line_sums["times"][cell]
        factor = 1 if rows.class_factors is None else np.take(rows.class_factors, rows.label[cell])
        if rows.class_factors is None and times.max() == 1:
            return sums
        factors = {"cases": 1, "weight": factor, "square": factor**2, "amount": factor}
        return sums | {k: sums[k] * f / times for k, f in factors.items() if k in sums}


def _is_usable(value: Any) -> Any:
    return (value.abs() < LARGEST).fill_null(False)


def _state(value: Any, role: str) -> Any:
    """0 for a value that can be summed, and another number under 16 for each kind that can't."""
    kinds = [~_is_usable(value)]
    kinds += [] if role == "amount" else [value < 0, value == 0]
    kinds += [value % 1 > 0] if role == "count" else []
    return nw.sum_horizontal(
        *(k.fill_null(False).cast(nw.Int64) * 2**at for at, k in enumerate(kinds))
    )
