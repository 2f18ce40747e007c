"""The tallies that an engine makes: one model in fine bins, or several in coarse ones."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

import narwhals as nw
import numpy as np

from reportgen.inputs.predictions import Scores
from reportgen.stats.arrays import Floats, Ints, cached
from reportgen.stats.curves.binned import ScoreBins, merge_bins
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.design import Design
from reportgen.stats.groups import Hashes
from reportgen.stats.sampled import EngineDesign, Holders, Sample
from reportgen.tally.engines.bins import Score, given_edges
from reportgen.tally.engines.cells import Cells, Sums
from reportgen.tally.engines.frames import as_text, collect_groups, floats
from reportgen.tally.engines.sampling import Drawn
from reportgen.tally.entries import Tally

# Bins start this fine on a log scale, and are made finer while one holds too many of the rows.
BINS_PER_UNIT = 2048
FULLEST_BIN = 2.5e-4
MOST_BINS, FEWEST_BINS = 500_000, 500
# Scores mostly span fewer units of that scale.
SPAN = 20
# The entries of all models, classes and labels together. Past it, the bins are wider.
ENTRIES = 1_500_000
# Bins in which a goal may be met are split until they hold so few rows, and then come by score.
EXACT_ROWS, PIECES = 200_000, 20_000


@dataclass(frozen=True)
class Groups:
    """A query's result: each group's cell and sums, and the range and mean of each value in it."""

    cell: Ints
    sums: Sums
    lowest: list[Floats]
    highest: list[Floats]
    mean: list[Floats]

    def replaced(self, kept: Any, others: "Groups") -> "Groups":
        """Those that are `kept`, and then the others."""
        sums = {name: np.append(own[kept], others.sums[name]) for name, own in self.sums.items()}
        lowest, highest, mean = (
            [
                np.append(a[kept], b)
                for a, b in zip(getattr(self, x), getattr(others, x), strict=True)
            ]
            for x in ("lowest", "highest", "mean")
        )
        return Groups(np.append(self.cell[kept], others.cell), sums, lowest, highest, mean)

    def binned(self, at: int, precision: Any) -> tuple[Floats, ScoreBins]:
        """One value in bins that do not overlap, in which all groups have their common mean."""
        place, (low, high) = merge_bins(self.lowest[at], self.highest[at])
        weight = self.sums["weight"]
        means = np.bincount(place, self.mean[at] * weight) / np.bincount(place, weight)
        bins = ScoreBins(low.astype(precision), high.astype(precision))
        return means.clip(low, high).astype(precision)[place], bins


class View:
    """A tally of all the rows that count."""

    def __init__(self, tally: Tally, cells: int) -> None:
        self.tally, self._holders = tally, Holders(design_of(tally).cell, cells)

    def within(self, part: Tally) -> tuple[Tally, Ints]:
        """The entries in the cells of another tally, and for each a place there with its cell."""
        cells, first = np.unique(design_of(part).cell, return_index=True)
        entries, among = self._holders.of(cells)
        is_all = len(entries) == self.tally.design.size
        return self.tally if is_all else self.tally.take(entries), first[among]


def design_of(tally: Tally) -> EngineDesign:
    """That of a tally which an engine made."""
    assert isinstance(tally.design, EngineDesign)
    return tally.design


@dataclass
class Views:
    """A `target` is the number of a class or label, and None with two classes.

    `sample` has the `drawn` rows' weights. The engine is needed until `closing` is closed.
    """

    cells: Cells
    scores: dict[str, list[Score]]
    drawn: Drawn | None
    sample: Sample | None
    paired_by: Any
    closing: ExitStack = field(default_factory=ExitStack)
    _fine: dict[tuple[str, int | None], Groups] = field(default_factory=dict)

    @property
    def is_clustered(self) -> bool:
        return self.cells.rows.description.sampling.clustered

    @cached
    def _edges(self) -> list[float]:
        return given_edges(self.cells.columns.settings)

    def keys(self, label: int | None = None, segments: bool = True) -> list[str]:
        """Those to group by: perhaps of several labels only one, and perhaps no segments."""
        columns = self.cells.columns
        spared = [] if segments else list(columns.segments)
        if label is not None and self.cells.rows.description.labels:
            others = [each for at, each in enumerate(columns.truths) if at != label]
            spared += [each for each in others if each not in columns.dividing]
        return [k for k in self.cells.keys if k not in map(columns.source.inner.get, spared)]

    def _frame(self, keys: Collection[str]) -> Any:
        """A label that is not grouped by must still keep out the rows in which it is missing."""
        cells, frame = self.cells, self.cells.frame
        spared = [key for key in cells.keys if key not in keys]
        for key in spared if len(cells.kept) < cells.table.num_rows else ():
            if len(kept := set((texts := cells.texts(key))[cells.kept])) < len(set(texts)):
                frame = frame.filter(as_text(key).is_in(sorted(kept)))
        return frame

    def groups(
        self, keys: list[str], values: Sequence[Any], bins: Iterable[Any], frame: Any = None
    ) -> Groups:
        """Group by the keys and the bins. `frame` narrows that of the cells, or adds columns."""
        cells = self.cells
        weight = next((nw.col(term) for term in ("weight", "cases") if term in cells.sums), None)
        added: dict[str, Any] = {}
        sums = dict(cells.sums)
        for at, value in enumerate(values):
            added |= {
                f"value{at}": value,
                f"total{at}": value if weight is None else value * weight,
            }
            own = nw.col(f"value{at}")
            sums |= {f"low{at}": own.min(), f"high{at}": own.max()}
            sums[f"sum{at}"] = nw.col(f"total{at}").sum()
        by = {key: nw.col(key) for key in keys} | {f"bin{at}": b for at, b in enumerate(bins)}
        frame = self._frame(keys) if frame is None else frame
        table = collect_groups(frame.with_columns(**added), by, sums)
        cell = cells.find(table, keys)
        kept = slice(None) if cell.min(initial=0) >= 0 else cell >= 0
        found = {name: each[kept] for name, each in cells.sums_of(table).items()}
        lowest, highest, totals = (
            [floats(table[f"{what}{at}"])[kept] for at in range(len(values))]
            for what in ("low", "high", "sum")
        )
        means: list[Floats] = [each / found["weight"] for each in totals]
        return Groups(cell[kept], cells.scaled(found, cell[kept]), lowest, highest, means)

    def fine_groups(
        self, score: Score, keys: list[str], beside: Sequence[Any] = (), frame: Any = None
    ) -> Groups:
        """By narrow bins of a score, which is the first value, and by each value `beside` it."""
        cells, most = self.cells, MOST_BINS
        share = ENTRIES / max(1, len(cells.columns.score_columns))
        if cells.line_sums["rows"].sum() > share:
            kinds = len(np.unique(cells.find(cells.table, keys)))
            most = int(np.clip(share / kinds, FEWEST_BINS, MOST_BINS))
        fineness, steps = min(BINS_PER_UNIT, most / SPAN), 1000 if most > 4000 else 100
        for _ in range(4):
            bins = [*score.bins(fineness, steps, self._edges), *beside]
            groups = self.groups(keys, [score.values, *beside], bins, frame)
            place, (low, high) = merge_bins(groups.lowest[0], groups.highest[0])
            rows = np.bincount(place, groups.sums["rows"])
            fullest = rows[low < high].max(initial=0) / rows.sum()
            if (finer := min(fullest / FULLEST_BIN * 4, most / len(low))) < 4:
                break
            fineness *= finer
        return groups

    def score_groups(self, model: str, target: int | None) -> Groups:
        """One column of scores in narrow bins."""
        if (model, target) not in self._fine:
            score = self.scores[model][target or 0]
            self._fine[model, target] = self.fine_groups(score, self.keys(target))
        return self._fine[model, target]

    def split(self, model: str, target: int | None, ranges: ScoreBins, is_last: bool) -> None:
        """Count these ranges of whole bins again, in finer ones or score by score."""
        score, groups = self.scores[model][target or 0], self.score_groups(model, target)
        place = np.searchsorted(ranges.highest, groups.lowest[0])
        inside = groups.lowest[0] >= np.append(ranges.lowest, [np.inf])[place]
        rows, keys = groups.sums["rows"][inside], self.keys(target)
        pairs = zip(*(each.astype(float).tolist() for each in ranges), strict=True)
        within = nw.any_horizontal(*(score.values.is_between(*p) for p in pairs), ignore_nulls=True)
        bins = [score.values]
        # Only where nearly every threshold ties with the best can so many be left at last.
        if rows.sum() > EXACT_ROWS * (10 if is_last else 1):
            pieces = max(PIECES / len(np.unique(groups.cell[inside])), 100)
            width = float((ranges.highest.astype(float) - ranges.lowest).sum()) / pieces
            finer = ((score.values - float(ranges.lowest[0])) / width).floor()
            bins = [finer, *score.bins(1, 1000, self._edges)[1:]]
        again = self.groups(keys, [score.values], bins, self._frame(keys).filter(within))
        self._fine[model, target] = groups.replaced(~inside, again)

    def fine(self, model: Scores, target: int | None) -> View:
        """One model's scores, or those for one class or label, in narrow bins."""
        if not self.scores[model.name]:
            return self.of_decisions([model], target)
        return self._scored(
            self.score_groups(model.name, target), self.keys(target), [model], target
        )

    def joint(
        self,
        models: Sequence[Scores],
        target: int | None,
        cuts: Sequence[Sequence[Collection[float]]],
        rule: FlagRule,
        segments: bool = True,
    ) -> View:
        """By what each model decides at its `cuts`, which it has for each of its columns."""
        if not self.scores[models[0].name]:
            return self.of_decisions(models, target)
        scores = [each for model in models for each in self._columns(model, target)]
        thresholds = (each for own in cuts for each in own)
        zones = [score.zone(own, rule) for score, own in zip(scores, thresholds, strict=True)]
        keys = self.keys(target, segments)
        return self._scored(
            self.groups(keys, [s.values for s in scores], zones), keys, models, target
        )

    def _columns(self, model: Scores, target: int | None, source: Any = None) -> list[Any]:
        own: list[Any] = (source or self.scores)[model.name]
        return own if target is None else [own[target]]

    def _scored(
        self, groups: Groups, keys: list[str], models: Sequence[Scores], target: int | None
    ) -> View:
        own: list[Ints] = []
        found, drawn = [], []
        for model in models:
            scores = self._columns(model, target)
            binned = [groups.binned(len(own) + at, s.precision) for at, s in enumerate(scores)]
            own += [bins.of(values) for values, bins in binned]
            if self.drawn:
                rows = self._columns(model, target, self.drawn.scores)
                drawn += [bins.of(values) for values, (_, bins) in zip(rows, binned, strict=True)]
            if len(binned) == 1:
                found.append(Scores(model.name, model.kind, binned[0][0], bins=binned[0][1]))
            else:
                found.append(Scores(model.name, model.kind, np.stack([v for v, _ in binned]).T))
        return self.view(groups, found, self.locate(groups.cell, keys, own, drawn), target)

    def of_decisions(self, models: Sequence[Scores], target: int | None) -> View:
        """Predicted classes are keys, so the cells hold all that there is to know."""
        cell, rows = np.arange(len(self.cells.kept)), self.cells.rows
        sums = self.cells.scaled({k: v[cell] for k, v in self.cells.line_sums.items()}, cell)
        found = []
        for model in (m.take(cell) for m in rows.models if m.name in [x.name for x in models]):
            values = (
                model.values if target is None or model.values is None else model.values[:, target]
            )
            bins = ScoreBins(np.arange(2.0), np.arange(2.0))
            found.append(replace(model, values=values, bins=bins))
        entry = self.drawn.cell if self.drawn else None
        return self.view(Groups(cell, sums, [], [], []), found, entry, target)

    def locate(
        self, cell: Ints, keys: list[str], own: Sequence[Any], drawn: Sequence[Any]
    ) -> Ints | None:
        """Each drawn row's entry: that with its cell and numbers, or else the next in its cell."""
        if self.drawn is None:
            return None
        first = self.cells.find(self.cells.table, keys)[self.cells.kept]
        codes = np.append(cell, wanted := first[self.drawn.cell]).astype(np.int64)
        for numbers in map(np.append, own, drawn):
            if codes.max() >= 1 << 40:
                codes = np.unique(codes, return_inverse=True)[1]
            codes = codes * (int(numbers.max()) + 1) + numbers
        order = np.argsort(codes[: len(cell)], kind="stable")
        at = np.searchsorted(codes[order], codes[len(cell) :]).clip(max=len(cell) - 1)
        found: Ints = order[at - (cell[order[at]] != wanted)]
        return found

    def view(
        self,
        groups: Groups,
        models: Sequence[Scores],
        entry: Ints | None,
        target: int | None = None,
    ) -> View:
        """`entry` is what `locate` gave. One of several labels becomes two classes."""
        rows, cell = self.cells.rows, groups.cell
        label = rows.label[:, target] if rows.label.ndim > 1 and target is not None else rows.label
        cluster = np.zeros(len(cell), np.int8) if self.is_clustered else None
        tally = Tally(
            label[cell],
            list(models),
            self._design(groups.sums, cell, cluster, entry),
            groups.sums.get("amount"),
            hashes=self._hashes(len(cell)),
            folds=rows.folds and rows.folds.take(cell),
        )
        return View(tally, len(rows.label))

    def _hashes(self, size: int) -> Hashes | None:
        """They only say what was hashed. The sample has the values."""
        return Hashes(self.paired_by, np.zeros(size, np.uint16)) if self.paired_by else None

    def _design(self, sums: Sums, cell: Ints, cluster: Any, entry: Ints | None) -> Design:
        about = self.cells.rows.description
        sample = None if self.sample is None or entry is None else replace(self.sample, entry=entry)
        return EngineDesign(
            len(cell), self.cells.columns.settings.level, sums["weight"], sums["square"],
            sums["cases"], cluster, about.sampling.weighted, sums["rows"], cell=cell, sample=sample,
        )  # fmt: skip

    def of_keys(self) -> "EngineTally":
        """The cells' lines, by which the report is divided. Their scores only show the range."""
        rows, cell = self.cells.rows, np.arange(len(self.cells.rows.label))
        sums = self.cells.scaled(self.cells.line_sums, cell)
        cluster = self.cells.units if self.is_clustered else None
        design = self._design(sums, cell, cluster, self.drawn.cell if self.drawn else None)
        coordinates = rows.source, rows.segments, self._hashes(len(cell)), rows.folds
        return EngineTally(rows.label, rows.models, design, None, None, *coordinates, views=self)


@dataclass(frozen=True, kw_only=True)
class EngineTally(Tally):
    """The keys alone. Any part of it says which rows a view is to be narrowed to."""

    views: Views
