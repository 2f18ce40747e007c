"""Which column has which role."""

import re
from dataclasses import dataclass

from reportgen import limits
from reportgen.errors import SettingsError, option, quoted
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column, as_text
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
        self.split, self.cluster = map(optional, ("split", "cluster"))
        self.folds = list(dict.fromkeys(data.find(name, option("fold")) for name in settings.fold))
        # With several labels a row, the decisions may have a column for each.
        self.predicted_pattern = self._pattern(settings.predicted, data.table)
        self.predicted = None if self.predicted_pattern else optional("predicted")
        self.segments = list(dict.fromkeys(map(self._segment_columns, settings.by)))
        self.by = list(dict.fromkeys(field for fields in self.segments for field in fields))
        if len({"+".join(f.name for f in fields) for fields in self.segments}) < len(self.segments):
            raise SettingsError(f"Two columns for {option('by')} have the same name. Keep one.")
        self.bands = self._bands(settings.bands)
        self.conditions = settings.where
        self.ids = [Field(t, t.find(settings.id, option("id"))) for t in data.tables if settings.id]
        # The column that names a case: that of --id, or one in which a tool has numbered them.
        self.case = next(iter(self.ids), None)
        if self.case in self.folds:
            raise SettingsError(f"{option('id')} names the case, so it can't be the fold too.")
        self.models = [self._model(text) for text in settings.score]
        if len({model.name for model in self.models}) < len(self.models):
            example = option("score", "NAME=COL")
            raise SettingsError(f"Two models have the same name. Give each its own: {example}.")
        # Where each of several labels has a column, those by the label's name.
        self.labels = self._labels(settings.label)
        self.truths = list(self.labels.values()) or [self._label(next(iter(settings.label), None))]
        self.label, self.is_one_hot = self.truths[0], False
        for field in {self.predicted, *(model.field for model in self.models)} & {*self.truths}:
            assert field
            raise SettingsError(
                f"Column {quoted(field.name)} is given as the truth and as the prediction."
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
        if pattern := self._pattern(column, table):
            own = column.replace("{}", "").strip(" _.-=:") or "model"
            return ModelColumns(name.strip() or own, pattern=pattern)
        field = Field(table, table.find(column, option("score")))
        return ModelColumns(name.strip() or field.name, field)

    def _is_there(self, column: str) -> bool:
        table = self.data.table
        if table.look_for(column) is not None:
            return True
        fitting = (names.class_in(column.strip(), each, self._label_name) for each in table.names)
        return "{}" in column and any(fitting)

    @staticmethod
    def _pattern(text: str | None, table: Table) -> str | None:
        if text and "{}" in text and table.look_for(text) is None:
            return names.respelt(text.strip(), table.names)
        return None

    @property
    def _beside_the_truth(self) -> list[Field | None]:
        named = [self.predicted, self.weight, self.count, self.amount, self.split, self.cluster]
        return [*named, *self.by, *self.folds, *self.ids, *(model.field for model in self.models)]

    def _labels(self, given: tuple[str, ...]) -> dict[str, Field]:
        table, found = self.data.tables[-1], {}
        patterns = [self._pattern(text, table) for text in given]
        if len(given) < 2 and not any(patterns):
            return {}
        for text, pattern in zip(given, patterns, strict=True):
            own = self._fitting(pattern) if pattern else [("", table.find(text, option("label")))]
            for name, at in own:
                table.look_for(table.names[at])  # refuses a repeated name
                if (name := name or table.names[at]) in found:
                    raise SettingsError(f"{option('label')}: {quoted(name)} is given twice.")
                found[name] = Field(table, at)
        if len(found) < 2:
            raise SettingsError(
                f"{table.name}: {option('label', given[0])} stands for several labels, but fits"
                f" {'one column' if found else 'no column'}. {table.overview}"
            )
        names.check_labels(table.name, list(found))
        return found

    def _fitting(self, pattern: str) -> list[tuple[str, int]]:
        """The labels' names and columns. y_{} also fits y_pred_a and y_a_score, which are none."""
        table = self.data.tables[-1]
        taken = _positions(self._beside_the_truth, table)
        outputs = [*filter(None, (self.predicted_pattern, *(m.pattern for m in self.models)))]
        fitting = {
            name: at
            for at, column in enumerate(table.names)
            if at not in taken and (name := names.class_in(pattern, column, ""))
        }
        if pattern == "{}":  # which fits every column, so only those that are scored count
            scored = self.data.table.names
            known = {names.class_in(own, each, "") for own in outputs for each in scored}
            return [(name, at) for name, at in fitting.items() if name in known]

        def is_output(name: str, column: str) -> bool:
            named = (names.class_in(own, column, "") for own in outputs)
            stems = [] if outputs else names.without_a_score_word(name)
            return any(each in fitting and each != name for each in (*named, *stems))

        return [(name, at) for name, at in fitting.items() if not is_output(name, table.names[at])]

    def _label(self, name: str | None) -> Field:
        table = self.data.tables[-1]
        if name is not None:
            return Field(table, table.find(name, option("label")))
        taken = [self.predicted, self.weight, self.split, *self.by, *(m.field for m in self.models)]
        found = table.conventional(names.LABELS, _positions(taken, table)) or _outcomes(table)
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

    def unused(self, pattern: str) -> list[Field]:
        """As `conventional`, for the folded names that match a regular expression."""
        table, taken = self.data.table, self._taken
        free = ((at, name) for at, name in enumerate(table.names) if at not in taken)
        return [Field(table, at) for at, name in free if re.fullmatch(pattern, names.folded(name))]

    def sample_unused(self) -> dict[int, Column]:
        """The first rows of the predictions' columns that have no role, by position."""
        return self.data.table.sample(set(range(len(self.data.table.names))) - self._taken)

    @property
    def texts(self) -> list[Field]:
        """The columns to read as text."""
        filters = [self.data.find(each.column, option("where")) for each in self.conditions]
        named = [*self.truths, self.predicted, self.split, self.cluster, *self.by, *self.ids]
        return [*filter(None, (*named, self.case)), *self.folds, *filters]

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


def _outcomes(table: Table) -> list[int]:
    """caret calls the truth "obs". tidymodels keeps its name, and has a .pred_ for each class."""
    if table.conventional(["rowindex"]):
        return table.conventional(["obs"])
    if not table.conventional([".row"]):
        return []
    classes = {names.class_in(".pred_{}", name, "") for name in table.names}
    others = (at for at, name in enumerate(table.names) if not name.startswith("."))
    samples = {at: each for at, each in table.sample(others).items() if not each.is_nested}
    return [at for at, each in samples.items() if {*as_text(each.cells).to_pylist()} <= classes]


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
        ("labels", len(settings.label), limits.LABELS),
        ("models", len(settings.score), limits.MODELS),
        (f"columns for {option('by')}", len(settings.by), limits.SEGMENT_COLUMNS),
        (f"columns for {option('show')}", len(settings.show), limits.SHOWN_COLUMNS),
        (f"rows for {option('examples')}", settings.examples or 0, limits.EXAMPLES),
    ):
        if count > most:
            raise SettingsError(f"There are {count:,} {what}, and the limit is {most:,}.")
