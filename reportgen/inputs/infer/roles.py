"""Which column plays which part."""

import re
from dataclasses import dataclass

from reportgen import limits
from reportgen.errors import InputError, SettingsError, as_flag, listed, quoted
from reportgen.inputs.table import names
from reportgen.inputs.table.dataset import Dataset, Field
from reportgen.settings.options import Settings


@dataclass(frozen=True)
class ModelColumns:
    """A model's one column, or the pattern that names its column for each class."""

    name: str
    field: Field | None = None
    pattern: str | None = None


class Roles:
    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.data, self._label_name = data, settings.label or ""

        def optional(option: str) -> Field | None:
            name = getattr(settings, option)
            return None if name is None else data.find(name, as_flag(option))

        self.weight, self.count, self.amount = map(optional, ("weight", "count", "amount"))
        self.split, self.cluster, self.predicted = map(optional, ("split", "cluster", "predicted"))
        self.by = list(dict.fromkeys(data.find(name, "--by") for name in settings.by))
        self.conditions = settings.where
        self.ids = [Field(t, t.find(settings.id, "--id")) for t in data.tables if settings.id]
        self.models = [self._model(text) for text in settings.score]
        if len({model.name for model in self.models}) < len(self.models):
            raise SettingsError(
                "Two models have the same name. Give each its own: --score NAME=COL."
            )
        self.label = self._label(settings.label)
        if self.label in (self.predicted, *(model.field for model in self.models)):
            raise SettingsError(
                f"Column {quoted(self.label.name)} is given as the truth and as the prediction."
                " Check --label."
            )
        for field in (*self.texts, *self.numbers):
            names.check_length(field.table.name, "column", [field.name])
        names.check_length("--score", "model", [model.name for model in self.models])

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
        field = Field(table, table.find(column, "--score"))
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
            return Field(table, table.find(name, "--label"))
        taken = [self.predicted, self.weight, self.split, *self.by, *(m.field for m in self.models)]
        found = table.conventional(
            names.LABELS, [f.position for f in taken if f and f.table is table]
        )
        if len(found) == 1:
            return Field(table, found[0])
        raise InputError(
            f"{table.name}: say which column holds the actual class, with --label. "
            + (
                f"{listed(table.names[at] for at in found)} each could."
                if found
                else table.overview
            )
        )

    def conventional(self, usual: tuple[str, ...]) -> list[Field]:
        """The predictions' columns that have a usual name and no other part."""
        table = self.data.table
        taken = [f.position for f in (*self.texts, *self.numbers) if f.table is table]
        return [Field(table, position) for position in table.conventional(usual, taken)]

    @property
    def texts(self) -> list[Field]:
        filters = [self.data.find(each.column, "--where") for each in self.conditions]
        named = [
            self.label,
            self.predicted,
            self.split,
            self.cluster,
            *self.by,
            *self.ids,
            *filters,
        ]
        return [field for field in named if field]

    @property
    def numbers(self) -> list[Field]:
        named = [self.weight, self.count, self.amount, *(model.field for model in self.models)]
        return [field for field in named if field]

    def class_columns(self, pattern: str) -> dict[str, Field]:
        """The columns that fit a pattern, by the class that each names."""
        table, taken = self.data.table, {*self.texts, *self.numbers}
        found = {}
        for position, name in enumerate(table.names):
            spelled = names.class_in(pattern, name, self.label.name)
            if spelled and Field(table, position) not in taken:
                found[spelled] = Field(table, position)
        return found


def check_combination(settings: Settings) -> None:
    if (settings.truth is None) != (settings.id is None):
        raise SettingsError("--truth FILE and --id COL go together: give both.")
    if settings.score_is == "confidence" and len(settings.score) > 1:
        raise SettingsError("--score-is confidence takes one --score, with its --predicted.")
    if settings.predicted and len(settings.score) > 1:
        raise SettingsError("--predicted goes with one model. Leave it out to compare several.")
    for what, count, most in (
        ("models", len(settings.score), limits.MODELS),
        ("columns for --by", len(settings.by), limits.SEGMENT_COLUMNS),
    ):
        if count > most:
            raise SettingsError(f"There are {count} {what}, and the limit is {most}.")
