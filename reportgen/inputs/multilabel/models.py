"""Each model's scores or decisions, with a column for each label in the labels' order."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, listed, option, quoted
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.named_scores import order_by_class_list, read_pairs
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.infer.score_columns import ScoreColumns
from reportgen.inputs.infer.vectors import is_vector, read_vectors
from reportgen.inputs.multilabel import sets
from reportgen.inputs.multilabel.matching import places_among, with_unseen
from reportgen.inputs.multilabel.sets import LabelSets, by_label
from reportgen.inputs.table.column import Column, is_list
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.numbers import read_numbers
from reportgen.settings.options import Settings


class Outputs:
    """Reads the models' columns. The truth, --classes or the first model settles `labels`."""

    def __init__(self, roles: Roles, settings: Settings, truth: LabelSets, in_python: bool) -> None:
        self._roles, self._settings, self._truth, self._in_python = (
            roles,
            settings,
            truth,
            in_python,
        )
        self._labels = self._given()
        self._listed: dict[Field, LabelSets | None] = {}

    @property
    def labels(self) -> list[str]:
        """The labels' names, in the order of every matrix."""
        return self._labels or self._truth.names or _numbered(self._truth.present.shape[1])

    def _given(self) -> list[str] | None:
        truth, classes = self._truth, list(self._settings.classes)
        if truth.are_lists:
            return classes or None
        if not classes or (truth.names and (places_among(truth.names, classes) >= 0).all()):
            return truth.names
        if self._roles.labels or len(classes) != truth.present.shape[1]:
            raise InputError(
                f"{truth.columns[0].table_name}: {option('classes')} names {listed(classes)}, but"
                f" the truth has {truth.present.shape[1]:,} labels"
                f"{f': {listed(truth.names)}' if truth.names else ''}."
            )
        return classes

    def scores(self, model: ModelColumns) -> ScoreColumns:
        """From a column for each label, or one of vectors or of scores by name."""
        if model.field is None:
            assert model.pattern
            columns = list(self._columns(model.pattern, "score").values())
            percent = self._settings.score_is == "percent"
            values = np.stack([read_numbers(column, percent) for column in columns]).T
            return ScoreColumns(model.name, values, columns, self.labels, in_words(columns))
        column, likely = model.field.read(), Classes(self.labels)
        if lists := self._lists(model.field):
            flags = self._decided(lists).present.astype(float)
            flags[lists.lacking[0][1]] = np.nan
            return ScoreColumns(model.name, flags, [column], self.labels, in_words([column]))
        if found := read_pairs(column, likely):
            values, own = found
        elif is_vector(column):
            values = read_vectors(column)
            ordered = order_by_class_list(column, values, self._roles, likely)
            values, own = ordered[0] if ordered else (values, self._order(model.field, values))
        else:
            raise InputError(
                f"{column.where} has one score a row, and several labels need one each. Give their"
                f" columns as a pattern, such as {option('score', 'p_{}')}."
            )
        places = self._places(own, f"{column.where} has no score")
        values = by_label(values)
        values = values if places == list(range(len(own))) else values.T[places].T
        return ScoreColumns(model.name, values, [column], self.labels, in_words([column]))

    def decisions(self) -> LabelSets | None:
        """What --predicted names, if anything."""
        roles, positive = self._roles, self._settings.positive
        if roles.predicted_pattern:
            return sets.from_columns(self._columns(roles.predicted_pattern, "predicted"), positive)
        if roles.predicted is None:
            return None
        column = roles.predicted.read()
        found = sets.from_one_column(roles.predicted, positive, lambda _: Classes(self.labels))
        found = found or sets.from_single_labels(column)
        if not found.are_lists:
            own = found.names or self._order(roles.predicted, found.present)
            places = self._places(own, f"{column.where} has no decision")
            return replace(found, present=found.present.T[places].T)
        return self._decided(found)

    def _lists(self, field: Field) -> LabelSets | None:
        """For a model whose cells name the labels that it gives."""
        if field not in self._listed:
            column = field.read()
            first = column.derived(column.cells[:1000])
            # Lists of floats are scores, and lists of records are passed over.
            kind = first.cells.type
            is_text = is_list(kind) and not pa.types.is_floating(kind.value_type)
            found = None
            if is_text or first.starts_like(r"""^\[\s*['"]|^[^\d\[({+.-]"""):
                found = sets.from_one_column(field, None, lambda _: Classes(self.labels))
            self._listed[field] = found if found and found.are_lists else None
        return self._listed[field]

    def _decided(self, found: LabelSets) -> LabelSets:
        """Predicted lists. Unless something else names the labels, the lists do."""
        truth = self._truth.names or []
        if self._labels is None and self._truth.are_lists:
            others = (self._lists(model.field) for model in self._roles.models if model.field)
            given = [name for each in (found, *others) if each for name in each.names or ()]
            where = found.columns[0].where
            if truth and given and (places_among(given, truth) < 0).all():
                raise InputError(
                    f"{where} holds {listed(dict.fromkeys(given))}, but the labels are"
                    f" {listed(truth)}. Spell them alike in both."
                )
            self._labels = Classes.among([*truth, *given], where).sorted().names
        return self.in_order(found, "is none of the labels")

    def in_order(self, found: LabelSets, problem: str) -> LabelSets:
        """Lists with a column for each of the labels. Any other label in them has the `problem`."""
        if not found.are_lists:
            return found
        own = found.names or []
        places = places_among(own, self.labels)
        if (places < 0).any():
            raise found.columns[0].error(
                int(found.present[:, places.argmin()].argmax()),
                f", but {quoted(own[places.argmin()])} {problem} {listed(self.labels)}.",
            )
        present = np.zeros((len(found.present), len(self.labels)), bool, order="F")
        for at, place in enumerate(places):
            present[:, place] |= found.present[:, at]
        return replace(found, present=present)

    def _columns(self, pattern: str, key: str) -> dict[str, Column]:
        table, fields = self._roles.data.table, self._roles.class_columns(pattern)
        if self._labels is None and self._truth.are_lists and pattern == "{}":
            fields = with_unseen(self._roles, fields, self.labels)
        if not fields:
            raise InputError(
                f"{table.name}: no column fits {option(key, pattern)}. {table.overview}"
            )
        own, lacks = list(fields.values()), f"{table.name}: {option(key, pattern)} fits no column"
        places = self._places(list(fields), lacks, as_they_are=True)
        for at in places:
            table.look_for(own[at].name)  # refuses a repeated name
        positions = [own[at].position for at in places]
        table.load(**{"numbers" if key == "score" else "texts": positions})
        return {label: own[at].read() for label, at in zip(self.labels, places, strict=True)}

    def _order(self, field: Field, values: np.ndarray) -> list[str]:
        """The labels of a vector's values, where only one order is likely."""
        width, truth, classes = values.shape[1], self._truth, list(self._settings.classes)
        if own := field.table.reader.vector_classes.get(field.name):
            if len(own) == truth.present.shape[1] and not (truth.are_lists or truth.names):
                self._labels = self._labels or own
                return own if (places_among(self.labels, own) >= 0).all() else self.labels
            return own
        if len(classes) == width:
            return classes
        if not truth.are_lists and len(self.labels) == width:
            return self.labels
        if truth.are_lists and not classes:
            if set(self.labels) <= set(_numbered(width)) and "0" in self.labels:
                return _numbered(width)
            # As scikit-learn's MultiLabelBinarizer sorts them.
            if self._in_python and len(self.labels) == width:
                cells = truth.columns[0].cells
                is_number = is_list(cells.type) and pa.types.is_integer(cells.type.value_type)
                return Classes(self.labels).sorted(is_number).names
        raise InputError(
            f"{field.read().where} has {width:,} values a row, and the labels are"
            f" {listed(self.labels)}. Name the label of each value, in order, with"
            f" {option('classes')}."
        )

    def _places(self, own: list[str], start: str, as_they_are: bool = False) -> list[int]:
        """Where each label is among a model's own. Lists take their labels from the first."""
        places = places_among(self.labels, own, as_they_are)
        if self._labels is None and self._truth.are_lists:
            # The truth's spelling names a label.
            spelt = dict(zip(places.tolist(), self.labels, strict=True))
            self._labels = [spelt.get(at, name) for at, name in enumerate(own)]
            return list(range(len(own)))
        if (places < 0).any() or len(set(places)) < len(places):
            sizes = np.bincount(places + 1)[places + 1]
            lacking = self.labels[int(((places < 0) | (sizes > 1)).argmax())]
            unnamed = not (self._labels or self._truth.names)
            advice = f" Name the labels, in order, with {option('classes')}." if unnamed else ""
            raise InputError(
                f"{start} for the label {quoted(lacking)}, only for {listed(own)}.{advice}"
            )
        return [int(at) for at in places]


def in_words(columns: list[Column]) -> str:
    """For the lines that say how the table was understood."""
    return f"{'the columns' if columns[1:] else 'column'} {listed((c.name for c in columns), 4)}"


def _numbered(size: int) -> list[str]:
    return list(map(str, range(size)))
