"""The actual and predicted classes of the rows, and the columns that score those classes."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, listed, option, quoted
from reportgen.inputs.infer.classes import Classes, distinct_labels, missing_marks, two_classes
from reportgen.inputs.table.column import Column
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Ints
from reportgen.text.spelling import are_truth_values


@dataclass(frozen=True)
class Problem:
    """`every` lists all the classes; `classes` are those reported on, perhaps [rest, positive]."""

    every: Classes
    classes: Classes
    against_rest: bool

    @property
    def binary(self) -> bool:
        return len(self.classes.names) == 2

    def in_words(self, column: str, is_one_hot: bool) -> str:
        """The line that says how the label's column was understood."""
        start, names = f"Actual class: column {quoted(column)}", self.classes.names
        start += ", read as one-hot" * is_one_hot
        if not self.binary:
            return f"{start}, with {len(names):,} classes"
        negative = "all others" if self.against_rest else quoted(names[0])
        return f"{start}; {quoted(names[1])} is positive, {negative} negative"


class LabelColumn:
    """A column of classes, before it is known which classes there are."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.found, self.texts = distinct_labels(column)
        self.unknown: set[str] = set()

    @property
    def spellings(self) -> list[str]:
        """Commonest first."""
        sized = sorted(zip(-self.found.sizes, self.texts, strict=True))
        return [text for _, text in sized if text not in self.unknown]

    def places(self, classes: Classes) -> Ints:
        """Each row's place among any classes, or -1."""
        positions = classes.positions(self.texts)
        positions[[text in self.unknown for text in self.texts]] = -1
        return self.found.spread(positions, -1)

    def first_row(self, classes: Classes, place: int) -> int:
        """The first row of the class at this place."""
        return self.found.first_row(int((classes.positions(self.texts) == place).argmax()))

    def codes(self, problem: Problem) -> Ints:
        """Each row's place in the problem's classes, or -1 where it is missing."""
        positions = problem.classes.positions(self.texts)
        if problem.against_rest:
            # Matched among all the classes, where a and A may be two.
            places = problem.every.positions(self.texts)
            positive = problem.every.position(problem.classes.names[1])
            positions = np.where(places < 0, -1, places == positive)
        unknown = np.array([text in self.unknown for text in self.texts], bool)
        if (strange := (positions < 0) & ~unknown).any():
            raise self.column.error(
                self.found.first_row(int(strange.argmax())),
                f", which is not one of the classes {listed(problem.every.names)}.",
            )
        positions[unknown] = -1
        smallest = np.min_scalar_type(-len(problem.classes.names))
        return self.found.spread(positions.astype(smallest), -1)

    def exclusion(self, name: str) -> str:
        """For a message: the option that leaves out the rows of a class."""
        return option("where", f"{self.column.name}!={name}")


def observed_classes(
    label: LabelColumn, predicted: LabelColumn | None, mentioned: list[str], many: bool = False
) -> Classes:
    """The classes among the labels. Also notes, in both columns, which texts mean "unknown".

    `mentioned` are classes that options or columns name. `many` allows more than two classes.
    """
    label.unknown = missing_marks(label.texts, mentioned)
    if predicted and many and not are_truth_values(set(label.texts) - label.unknown):
        label.unknown -= set(predicted.texts)  # what a model predicts is a class
    if predicted:
        predicted.unknown = missing_marks([*predicted.texts, *label.texts], label.spellings)
    if not label.spellings:
        raise InputError(f"{label.column.where} holds no labels.")
    return Classes.among(label.spellings, label.column.where)


def define_problem(
    label: LabelColumn, observed: Classes, scored: list[str] | None, settings: Settings
) -> Problem:
    """Two classes or many. `scored` lists the models' classes, or is None for a single score."""
    every = observed
    if scored is not None:
        # The labels' spelling names a class, and the models' order places it.
        known = zip(observed.respelt(scored), observed.positions(scored), strict=True)
        spelled = [observed.names[at] if at >= 0 else name for name, at in known]
        every = Classes.among([*spelled, *observed.names], label.column.table_name)
    if len(every.names) > 2 and not settings.one_vs_rest:
        if scored is not None and settings.positive is None:
            return Problem(every, every, against_rest=False)
        positive, one_vs_rest = option("positive"), option("one_vs_rest", True)
        if len(observed.names) <= 2:
            raise InputError(
                f"{label.column.table_name}: the model has the classes {listed(every.names)}."
                f" Add {one_vs_rest}, or leave out {positive} to report on them all."
            )
        many = (
            f" For many classes, give a score column for each, as in {option('score', 'prob_{}')},"
            f" or {option('predicted')}. For two, name {positive}."
        )
        # The observed classes are in order of size, so the odd one out is the third.
        raise label.column.error(
            label.first_row(observed, 2),
            f", a third class beside {listed(observed.names[:2])}."
            f"{many if settings.positive is None else ''} Add {one_vs_rest} to count all but the"
            " positive class as negative, or leave such rows out with"
            f" {label.exclusion(observed.names[2])}.",
        )
    classes = two_classes(every, label.column, settings.positive, settings.one_vs_rest)
    return Problem(every, classes, against_rest=len(every.names) > 2)
