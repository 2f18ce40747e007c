"""A reader's columns, found by name and loaded once, over the rows that are still in play."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.inputs.readers.files import reading
from reportgen.inputs.readers.reader import SAMPLE_ROWS, Reader
from reportgen.inputs.readers.typed import plain_cells, struct_fields
from reportgen.inputs.table.column import Column, take
from reportgen.inputs.table.names import folded, suggests_a_role
from reportgen.stats.arrays import Flags, Floats, Ints

LISTED_COLUMNS = 12


class Table:
    """Columns are known by position. `loaded` holds their cells, rows left out included."""

    def __init__(
        self, reader: Reader, decimal: str | None = None, sums: Mapping[str, Floats] | None = None
    ) -> None:
        """With `sums`, each line is a group of rows, and the reader holds the groups' keys."""
        self._sums = sums
        self.reader, self.name = reader, reader.name
        self.names: list[str] = []
        self._positions: dict[str, list[int]] = {}
        for name in reader.columns:
            self._name_next(name)
        self._expanded: set[int] = set()
        self._decimal = decimal or reader.decimal
        self.loaded: dict[int, Any] = {}
        self.rows_read = 0
        self._rows: Ints | None = None

    def _name_next(self, name: str) -> None:
        self._positions.setdefault(folded(name), []).append(len(self.names))
        self.names.append(name.strip())

    def _add_fields(self, name: str) -> None:
        """Make columns of the nested fields that a name with dots leads through."""
        for dot in (at for at, letter in enumerate(name) if letter == "."):
            for position in set(self._positions.get(folded(name[:dot]), ())) - self._expanded:
                self._expanded.add(position)
                # The whole column is read only if it has fields, since "x.1" may be a mere typo.
                if all(c.is_nested for c in self.sample([position]).values()):
                    self.load([position])
                    for field, cells in struct_fields(self.loaded[position]).items():
                        self.loaded[len(self.names)] = plain_cells(cells)
                        self._name_next(f"{self.names[position]}.{field}")

    def sample(self, positions: Iterable[int]) -> dict[int, Column]:
        """The first rows of columns that may never be needed, whether or not those are in play."""
        wanted = set(positions)
        found = {at: self.loaded[at][:SAMPLE_ROWS] for at in wanted & self.loaded.keys()}
        if unread := sorted(wanted - found.keys()):
            with reading(self.name):
                found |= self.reader.sample(unread)
        return {
            at: Column(self.names[at], found[at], self.name, self.reader.place, self._decimal)
            for at in sorted(found)
            if len(found[at])
        }

    @property
    def size(self) -> int:
        return self.rows_read if self._rows is None else len(self._rows)

    @property
    def positions(self) -> Ints:
        """Where the rows in play are among those that were read."""
        return np.arange(self.rows_read) if self._rows is None else self._rows

    def summed(self, name: str) -> Floats | None:
        """One of the sums of the groups in play, such as "rows". None in a table of rows."""
        if self._sums is None:
            return None
        return self._sums[name] if self._rows is None else self._sums[name][self._rows]

    def count(self, rows: Flags | None = None) -> int:
        """How many of the user's rows these are; by default, all in play."""
        if (each := self.summed("rows")) is not None:
            return int((each if rows is None else each[rows]).sum())
        return self.size if rows is None else int(np.count_nonzero(rows))

    def look_for(self, name: str) -> int | None:
        """A column's position, by its exact or else its folded name. Two that fit are an error."""
        if folded(name) not in self._positions:
            self._add_fields(name)
        alike = self._positions.get(folded(name), [])
        found = [at for at in alike if self.names[at] == name.strip()] or alike
        if len(found) > 1:
            raise InputError(
                f"{self.name}: {len(found)} columns are named {quoted(name)}. Rename all but one."
            )
        return found[0] if found else None

    def find(self, name: str, mention: str) -> int:
        """As `look_for`, with an error that names the option in `mention` if there is none."""
        if (found := self.look_for(name)) is None:
            raise InputError(
                f"{self.name}: there is no column {quoted(name)} for {mention}."
                f"{suggestion(name, self.names)} {self.overview}"
            )
        return found

    def conventional(self, names: Iterable[str], taken: Iterable[int] = ()) -> list[int]:
        """The positions of the columns that have one of these folded names and are not taken."""
        found = sorted({at for name in names for at in self._positions.get(name, ())} - set(taken))
        for position in found:
            self.look_for(self.names[position])  # refuses a repeated name
        return found

    def unclear(self, question: str, candidates: list[Any]) -> InputError:
        """The error for a role that no column, or more than one, seems to have."""
        hint = f"{listed(candidates)} each could." if candidates else self.overview
        return InputError(f"{self.name}: say which column holds {question}. {hint}")

    @property
    def overview(self) -> str:
        """A sentence for an error, which lists the likeliest columns."""
        if len(self.names) == 1:
            return f"Its only column is {quoted(self.names[0])}; is it a table with a header?"
        shown = [name for name in self.names if name]
        if len(shown) > LISTED_COLUMNS:
            # Features come first, as a rule, and the model's scores are added at the end.
            shown = [*shown[:2], *shown[-3:], *shown[2:-3]]
            shown.sort(key=lambda name: not suggests_a_role(name))
        nested = self.sample(range(min(len(self.names), LISTED_COLUMNS))).values()
        hint = next((column.field_hint for column in nested if column.field_hint), "")
        return f"The columns are {listed(shown, LISTED_COLUMNS)}.{hint}"

    def load(self, texts: Iterable[int] = (), numbers: Iterable[int] = ()) -> None:
        """Read columns in one pass over the reader."""
        as_text = set(texts)
        if wanted := {at for at in (*as_text, *numbers) if at not in self.loaded}:
            with reading(self.name):
                self.loaded |= self.reader.read(sorted(wanted), wanted - as_text)
            self.rows_read = len(self.loaded[min(wanted)])

    def column(self, position: int) -> Column:
        """A column over the rows that are still in use, read now if need be."""
        self.load([position])
        name, cells = self.names[position] or f"number {position + 1}", self.loaded[position]
        whole = Column(name, cells, self.name, self.reader.place, self._decimal)
        return whole if self._rows is None else whole.derived(take(cells, self._rows), self._rows)

    def reread_as_text(self, position: int) -> Column:
        """For a column of a text file that was parsed as numbers."""
        if position < len(self.reader.columns):
            self.loaded.pop(position, None)
        return self.column(position)

    def put(self, position: int, cells: Any) -> None:
        """Set a column's cells in the rows that are in play."""
        if self._rows is not None:
            places = np.zeros(self.rows_read, np.intp)
            places[self._rows] = np.arange(len(self._rows))
            cells = take(cells, places)
        self.loaded[position] = cells

    def add(self, name: str, cells: Any) -> int:
        """As `put`, for a new column. Gives its position."""
        self._name_next(name)
        self.put(len(self.names) - 1, cells)
        return len(self.names) - 1

    def keep(self, rows: Flags | Ints) -> None:
        """Narrow to these rows, or with positions reorder them."""
        self._rows = self.positions[rows]
