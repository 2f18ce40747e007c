"""The table of predictions, with its labels joined on, narrowed to the rows that count."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from reportgen.errors import InputError, listed, option, quoted
from reportgen.inputs.table.column import Categories, Column, take, to_numpy
from reportgen.inputs.table.filler_rows import empty_rows, totals_rows
from reportgen.inputs.table.filters import GroupMinimum, recorded, rows_holding
from reportgen.inputs.table.table import Table
from reportgen.settings.values import Condition
from reportgen.stats.arrays import Flags


class Field(NamedTuple):
    """A column of one of the tables, which need not have been read."""

    table: Table
    position: int

    @property
    def name(self) -> str:
        return self.table.names[self.position]

    def read(self) -> Column:
        """Its cells in the rows that are still in use."""
        return self.table.column(self.position)


class Dataset:
    """The predictions, the table of --truth if there is one, and a count of the rows left out."""

    def __init__(self, table: Table, truth: Table | None) -> None:
        self.table, self.truth = table, truth
        self.tables = [table] if truth is None else [table, truth]
        self.left_out: Counter[str] = Counter()
        # Each condition of --where as a report may record it.
        self.filters: dict[Condition, str] = {}

    def find(self, name: str, mention: str) -> Field:
        """A column of either table. `mention` is the option that an error names."""
        for table in self.tables:
            if (position := table.look_for(name)) is not None:
                return Field(table, position)
        return Field(self.table, self.table.find(name, mention))

    def load(self, texts: Iterable[Field], numbers: Iterable[Field]) -> None:
        """Read each table once, and take out its empty rows and totals."""
        texts, numbers = list(texts), list(numbers)
        for table in self.tables:
            own = [[f.position for f in fields if f.table is table] for fields in (texts, numbers)]
            # A totals row is named in the first column, needed or not.
            first = [0] if table.reader.editable and 0 not in own[1] else []
            table.load([*own[0], *first], own[1])
            for reason, find in (("empty", empty_rows), ("totals", totals_rows)):
                if table.size and table.reader.editable and (found := find(table)).any():
                    table.keep(~found)
                    if table is self.table:
                        self.left_out[reason] = int(found.sum())
            if not table.size:
                raise InputError(f"{table.name}: there are no rows below the header.")

    def drop(self, rows: Flags, reason: str, joined: bool = True) -> None:
        """Leave rows out, and count them. Before the join, the truth's rows are left alone."""
        if count := self.table.count(rows):
            self.left_out[reason] += count
            if rows.all():
                raise InputError(f"{self.table.name}: no row is left ({reason}: {count:,}).")
            for table in self.tables if joined else [self.table]:
                table.keep(~rows)

    def filter(
        self, conditions: list[Condition], minimum: GroupMinimum, joined: bool = True
    ) -> None:
        """Keep the rows that meet the conditions. Several values for a column are alternatives."""
        by_field: dict[Field, list[Condition]] = {}
        for condition in conditions:
            by_field.setdefault(self.find(condition.column, option("where")), []).append(condition)
        kept = np.ones(self.table.size, bool)
        for field, own in by_field.items():
            hits = rows_holding(field.read(), own)
            self.filters |= {each: recorded(each, hit, minimum) for each, hit in hits.items()}
            if wanted := [hit for each, hit in hits.items() if each.equal]:
                kept &= np.logical_or.reduce(wanted)
            for unwanted in (hit for each, hit in hits.items() if not each.equal):
                kept &= ~unwanted
        self.drop(~kept, "not chosen by --where", joined)

    def join(self, ids: Field, truth_ids: Field, filtered: bool, repeats: bool) -> None:
        """Put the truth's rows in the order of the predictions', one to one but for `repeats`."""
        own, other = _ids(ids, repeats), _ids(truth_ids, repeats=False)
        in_truth = to_numpy(pc.index_in(own.texts, other.texts), -1)
        matched = np.zeros(len(other.texts), bool)
        matched[in_truth[in_truth >= 0]] = True
        # Labels of rows that --where left out are expected to be left over.
        strays = [(ids, truth_ids, own, in_truth < 0), (truth_ids, ids, other, ~matched)]
        problems = [
            f"{np.count_nonzero(lost):,} of the ids in {here.table.name} are not in"
            f" {there.table.name}: {_examples(found, lost)}."
            for here, there, found, lost in strays[: 1 if filtered else 2]
            if lost.any()
        ]
        if problems:
            raise InputError(" ".join(problems) + " Ids must match one to one, as text.")
        row_of_id = np.empty(len(other.codes), np.intp)
        row_of_id[other.codes] = np.arange(len(other.codes))
        truth_ids.table.keep(row_of_id[in_truth[own.codes]])


def _ids(field: Field, repeats: bool) -> Categories:
    column = field.read()
    found = column.categories()
    column.refuse(found.codes < 0, ". Every row needs an id.")
    if not repeats and (repeated := found.sizes > 1).any():
        raise InputError(
            f"{field.table.name}: {repeated.sum():,} of the ids in column {quoted(field.name)} are"
            f" repeated: {_examples(found, repeated)}. Each must appear once."
        )
    return found


def _examples(ids: Categories, chosen: Flags) -> str:
    """Only five are converted, and the others are there to be counted."""
    places = np.flatnonzero(chosen)
    return listed([*take(ids.texts, places[:5]), *places[5:]], 5)
