"""Reading each model's scores as numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from reportgen.errors import InputError, listed, option, quoted
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.labels import Problem
from reportgen.inputs.infer.named_scores import order_by_class_list, read_pairs
from reportgen.inputs.infer.ranges import ROUNDING, extent, without_rounding_error
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.infer.vectors import is_vector, read_vectors
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column, as_text, is_list, matches, take
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.missing import Narrowing
from reportgen.inputs.table.numbers import EXACT_UP_TO, TOO_LONG, read_numbers
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats
from reportgen.text import numerals
from reportgen.text.spelling import loose, plain


@dataclass
class ScoreColumns:
    """A model's scores: one column, or with `classes` a matrix with a column for each."""

    name: str
    values: Floats
    columns: list[Column]
    classes: list[str] | None
    origin: str
    # Whether the column's name or place says which class it is for.
    for_one_class: bool = False

    @property
    def is_named_confidence(self) -> bool:
        """Whether the column has a name that tools give to the predicted class's score."""
        return names.folded(self.columns[0].name.rpartition(".")[2]) in names.CONFIDENCES

    @cached_property
    def certainty(self) -> int:
        """The score of a certain answer, if these are confidences: 1, or 100 percent."""
        head = self.values[:1000]
        return 100 if np.count_nonzero(head > 1 + ROUNDING) > head.size / 2 else 1

    def within_range(self, settings: Settings) -> "ScoreColumns":
        """Without any rounding error past the ends of a probability."""
        kind = settings.score_is
        if kind == "logit":
            return self
        is_confidence = kind == "confidence" or (kind is None and self.is_named_confidence)
        top = 100 if kind == "percent" else self.certainty if is_confidence else 1
        values = without_rounding_error(self.values, top, declared=kind not in (None, "rank"))
        return self if values is self.values else replace(self, values=values)

    def narrowed(self, narrow: Narrowing, settings: Settings) -> Floats:
        """The scores that are left. A dropped row may have held the one far outside 0..1."""
        kept: Floats = narrow(self.values)
        if kept is self.values:
            return self.values
        return replace(self, values=kept).within_range(settings).values

    def may_be_confidence(self, settings: Settings) -> bool:
        """By its name, or since the likelier of two classes is never under a half."""
        undeclared = settings.score_is in (None, "percent") and not settings.lower_is_positive
        if not undeclared or self.classes is not None or self.for_one_class:
            return False
        floor = 0 if self.is_named_confidence else self.certainty / 2
        return bool(
            np.fmin.reduce(self.values) >= floor and np.fmax.reduce(self.values) <= self.certainty
        )

    def for_problem(self, problem: Problem, settings: Settings) -> "ScoreColumns":
        """Narrowed to the positive class's score, or with the columns in the classes' order."""
        if self.classes is None:
            return self
        wanted = problem.classes.names[1:] if problem.binary else problem.classes.names
        places = Classes(self.classes).positions(wanted)
        if (places < 0).any():
            raise InputError(
                f"{self.columns[0].table_name}: model {quoted(self.name)} has no score for the"
                f" class {quoted(wanted[places.argmin()])}, only for {listed(self.classes)}."
                f" Check the labels, or leave that class out with {option('where')}."
            )
        columns = [self.columns[at] for at in places] if len(self.columns) > 1 else self.columns
        if not problem.binary:
            in_order = np.array_equal(places, np.arange(len(self.classes)))
            values = self.values if in_order else self.values[:, places]
            return ScoreColumns(self.name, values, columns, wanted, self.origin)
        values, origin = self.values[:, places[0]], f"column {quoted(columns[0].name)}"
        if len(self.columns) < len(self.classes):
            origin = f"the value for {quoted(wanted[0])} (number {places[0] + 1}) in {origin}"
        if self._are_logits(settings):
            # Under a softmax, the log odds of class k are z_k - log(sum of exp(z_j), j != k).
            with np.errstate(invalid="ignore"):
                values = values - np.logaddexp.reduce(np.delete(self.values, places, 1), axis=1)
            origin += ", less that of the rest"
        return ScoreColumns(self.name, np.ascontiguousarray(values), columns, None, origin, True)

    def _are_logits(self, settings: Settings) -> bool:
        """A network's logits for the classes mean something only against each other."""
        if settings.score_is or self.values.shape[1] != 2:
            return settings.score_is == "logit" and self.values.shape[1] > 1
        if not ((self.values < 0) | (self.values > 1)).any():
            return False
        sums = self.values.sum(axis=1)
        if np.count_nonzero(np.abs(sums - 1) < 0.02) > len(sums) / 2:
            return False  # probabilities, with some strays
        return not np.allclose(sums[np.isfinite(sums)], np.nanmedian(sums), rtol=0.02)


def read_scores(
    model: ModelColumns, roles: Roles, observed: Classes, settings: Settings, in_python: bool
) -> ScoreColumns:
    """One model's scores, from a column, a column of vectors or a column for each class."""
    percent = settings.score_is == "percent"
    if model.field is None:
        assert model.pattern
        fields = class_fields(model.pattern, roles, observed, settings)
        roles.data.table.load(numbers=[each.position for each in fields.values()])
        columns = [each.read() for each in fields.values()]
        values = np.stack([read_numbers(column, percent) for column in columns]).T
        origin = f"the columns {listed((column.name for column in columns), 4)}"
        return ScoreColumns(model.name, values, columns, list(fields), origin)
    column = model.field.read()
    origin = f"column {quoted(column.name)}"
    classes = None
    if pairs := read_pairs(column, observed):
        values, classes = pairs
    elif not is_vector(column):
        _refuse_merged(model.field, values := read_numbers(column, percent))
    elif (values := read_vectors(column)).shape[1] == 1:
        values = values[:, 0]
    elif ordered := order_by_class_list(column, values, roles, observed):
        (values, classes), list_name = ordered
        origin += f", for the classes in column {quoted(list_name)}"
    else:
        classes = model.field.table.reader.vector_classes.get(column.name) or vector_classes(
            column, values.shape[1], roles, observed, settings, in_python
        )
    return ScoreColumns(model.name, values, [column], classes, origin)


def _refuse_merged(field: Field, values: Floats) -> None:
    """Past 2^53 a float can't hold every whole number, so different scores could become a tie."""
    if max(map(abs, extent(values))) < EXACT_UP_TO:
        return
    large = np.flatnonzero(np.abs(values) >= EXACT_UP_TO)
    column = field.table.reread_as_text(field.position)
    texts = as_text(take(column.cells, large))
    whole = np.flatnonzero(matches(texts, numerals.WHOLE))
    first_of: dict[float, int] = {}
    for at, text in zip(large[whole].tolist(), take(texts, whole).to_pylist(), strict=True):
        if (first := first_of.setdefault(float(text), int(text))) != int(text):
            raise column.error(at, f", which can't be told from {first}. {TOO_LONG}")


def class_fields(
    pattern: str, roles: Roles, observed: Classes, settings: Settings
) -> dict[str, Field]:
    """The columns that a pattern stands for, by their classes."""
    fields, table = roles.class_columns(pattern), roles.data.table
    # A bare {} fits every column, so only known classes count.
    if pattern == "{}" or settings.classes:
        known = Classes([*settings.classes, *observed.names]).positions(list(fields)) >= 0
        fields = dict(compress(fields.items(), known))
    if not fields:
        raise InputError(
            f"{table.name}: no column fits {option('score', pattern)}, such as"
            f" {quoted(pattern.replace('{}', observed.names[0]))}. {table.overview}"
        )
    for each in fields.values():
        table.look_for(each.name)  # refuses a repeated name
    return fields


def vector_classes(
    column: Column, width: int, roles: Roles, observed: Classes, settings: Settings, in_python: bool
) -> list[str]:
    """The classes of a vector that does not name them, where only one order is likely."""
    if len(settings.classes) == width:
        return list(settings.classes)
    numbered, found = [str(number) for number in range(width)], set(map(loose, observed.names))
    # Spark's vectors, which come as records or as text, put the commonest class first. Where that
    # is "yes", its order is the opposite of everyone else's.
    is_array = is_list(column.cells.type)
    if not settings.classes and (is_array or plain(observed.names[0]) not in ("yes", "y", "t")):
        # scikit-learn sorts its classes, so as text "10" comes before "2". A file does not say
        # which tool's order it has.
        if len(observed.names) == width and ((in_python and is_array) or found == {"-1", "1"}):
            return observed.sorted(as_numbers=roles.label.read().is_numeric or not in_python).names
        # Without a 0, the classes may as well be numbered from 1.
        if found <= set(numbered) and ("0" in found or width == 2):
            return numbered
    raise InputError(
        f"{column.where} has {width} scores a row, and the labels are"
        f" {listed(observed.sorted().names)}. Name the class of each score, in order, with"
        f" {option('classes')}."
    )
