"""Which column has which role."""

import re
from dataclasses import dataclass

from reportgen import limits
from reportgen.errors import SettingsError, option, quoted
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column
from reportgen.inputs.table.dataset import Dataset, Field
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings
from reportgen.settings.values import Bands


@dataclass(frozen=True)
class ModelColumns:
    """A model's one column, or the pattern that names its column for each class."""

    name: str
    field: Field | None = None
    pattern: str | None = None


class Roles:
    """The columns that the options name, found before any is read."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data, self._label_name = data, next(iter(settings.label), "")

        def optional(key: str) -> Field | None:
            name = getattr(settings, key)
            return None if name is None else data.find(name, option(key))

        self.weight, self.count, self.amount = map(optional, ("weight", "count", "amount"))
        self.split, self.cluster, self.predicted = map(optional, ("split", "cluster", "predicted"))
        self.segments = list(dict.fromkeys(map(self._segment_columns, settings.by)))
        self.by = list(dict.fromkeys(field for fields in self.segments for field in fields))
        if len({"+".join(f.name for f in fields) for fields in self.segments}) < len(self.segments):
            raise SettingsError(f"Two columns for {option('by')} have the same name. Keep one.")
        self.bands = self._bands(settings.bands)
        self.conditions = settings.where
        self.ids = [Field(t, t.find(settings.id, option("id"))) for t in data.tables if settings.id]
        self.models = [self._model(text) for text in settings.score]
        if len({model.name for model in self.models}) < len(self.models):
            example = option("score", "NAME=COL")
            raise SettingsError(f"Two models have the same name. Give each its own: {example}.")
        self.label = self._label(next(iter(settings.label), None))
        if self.label in (self.predicted, *(model.field for model in self.models)):
            raise SettingsError(
                f"Column {quoted(self.label.name)} is given as the truth and as the prediction."
                f" Check {option('label')}."
            )
        for field in (*self.texts, *self.numbers):
            names.check_length(field.table.name, "column", [field.name])
        names.check_length(option("score"), "model", [model.name for model in self.models])

    def _bands(self, given: tuple[Bands, ...]) -> dict[Field, Bands]:
        """Those that were typed come first, and so override a baseline's."""
        found: dict[Field, Bands] = {}
        for each in given:
            if not each.typed:
                alike = (f for f in self.by if names.folded(f.name) == names.folded(each.column))
                found = dict.fromkeys(alike, each) | found
                continue
            field = self.data.find(each.column, option("bands"))
            if field not in self.by:
                raise SettingsError(f"{option('bands', each)} needs {option('by', field.name)}.")
            if field in found:
                raise SettingsError(f"{option('bands')}: {quoted(field.name)} is given twice.")
            found[field] = each
        return found

    def _segment_columns(self, text: str) -> tuple[Field, ...]:
        """COL, or A+B unless a column has that very name."""

        def is_there(name: str) -> bool:
            return any(table.look_for(name) is not None for table in self.data.tables)

        parted = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "+"]
        readings = [(text,), *(pair for pair in parted if all(map(str.strip, pair)))]
        # With none that fits, the error is about the one with most columns that are there.
        reading = max(readings, key=lambda own: sum(map(is_there, own)) / len(own))
        if not all(map(is_there, reading)) and all(map(is_there, text.split("+"))):
            raise SettingsError(f"{option('by', text)}: only two columns can be crossed.")
        return tuple(dict.fromkeys(self.data.find(name, option("by")) for name in reading))

    def _model(self, text: str) -> ModelColumns:
        """[NAME=]COL, where a column's name may hold "=" too, as KNIME's and CatBoost's do."""
        table = self.data.table
        parted = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text[:-1]) if sign == "="]
        name, column = next(
            (reading for reading in [("", text), *parted] if self._is_there(reading[1])),
            parted[0] if parted and not re.search(r"[(:]", parted[0][0]) else ("", text),
        )
        if "{}" in column and table.look_for(column) is None:
            own = column.replace("{}", "").strip(" _.-=:") or "model"
            return ModelColumns(name.strip() or own, pattern=column.strip())
        field = Field(table, table.find(column, option("score")))
        return ModelColumns(name.strip() or field.name, field)

    def _is_there(self, column: str) -> bool:
        table = self.data.table
        if table.look_for(column) is not None:
            return True
        fitting = (names.class_in(column.strip(), each, self._label_name) for each in table.names)
        return "{}" in column and any(fitting)

    def _label(self, name: str | None) -> Field:
        table = self.data.tables[-1]
        if name is not None:
            return Field(table, table.find(name, option("label")))
        taken = [self.predicted, self.weight, self.split, *self.by, *(m.field for m in self.models)]
        found = table.conventional(names.LABELS, _positions(taken, table))
        if len(found) != 1:
            candidates = [table.names[at] for at in found]
            raise table.unclear(f"the actual class, with {option('label')}", candidates)
        return Field(table, found[0])

    @property
    def _taken(self) -> set[int]:
        return _positions([*self.texts, *self.numbers], self.data.table)

    def conventional(self, usual: tuple[str, ...]) -> list[Field]:
        """The predictions' columns that have a usual name and no other role."""
        table = self.data.table
        return [Field(table, position) for position in table.conventional(usual, self._taken)]

    def sample_unused(self) -> dict[int, Column]:
        """The first rows of the predictions' columns that have no role, by position."""
        return self.data.table.sample(set(range(len(self.data.table.names))) - self._taken)

    @property
    def texts(self) -> list[Field]:
        """The columns to read as text."""
        filters = [self.data.find(each.column, option("where")) for each in self.conditions]
        named = [self.label, self.predicted, self.split, self.cluster, *self.by, *self.ids]
        return [*filter(None, named), *filters]

    @property
    def numbers(self) -> list[Field]:
        """The columns to read as numbers."""
        named = [self.weight, self.count, self.amount, *(model.field for model in self.models)]
        return list(filter(None, named))

    def class_columns(self, pattern: str) -> dict[str, Field]:
        """The columns that fit a pattern, by the class that each names."""
        table, taken = self.data.table, self._taken
        classes = enumerate(names.class_in(pattern, name, self.label.name) for name in table.names)
        return {name: Field(table, at) for at, name in classes if name and at not in taken}


def _positions(fields: list[Field | None], table: Table) -> set[int]:
    return {field.position for field in fields if field and field.table is table}


def check_combination(settings: Settings) -> None:
    """Refuse options that do not go together, before any data is read."""
    if settings.truth is not None and settings.id is None:
        raise SettingsError(f"{option('truth')} needs {option('id')}, which joins the two files.")
    if settings.show and not settings.examples:
        raise SettingsError(f"{option('show')} is for examples: add {option('examples', 10)}.")
    score, predicted = option("score"), option("predicted")
    if settings.score_is == "confidence" and len(settings.score) > 1:
        confidence = option("score_is", "confidence")
        raise SettingsError(f"{confidence} takes one {score}, with its {predicted}.")
    if settings.predicted and len(settings.score) > 1:
        raise SettingsError(f"{predicted} goes with one model. Leave it out to compare several.")
    for what, count, most in (
        ("models", len(settings.score), limits.MODELS),
        (f"columns for {option('by')}", len(settings.by), limits.SEGMENT_COLUMNS),
        (f"columns for {option('show')}", len(settings.show), limits.SHOWN_COLUMNS),
        (f"rows for {option('examples')}", settings.examples or 0, limits.EXAMPLES),
    ):
        if count > most:
            raise SettingsError(f"There are {count} {what}, and the limit is {most}.")
