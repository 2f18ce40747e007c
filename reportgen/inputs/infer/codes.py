"""Codes that only look like more classes: a mark for rows to ignore, or another numbering."""

import re

import numpy as np

from reportgen.errors import InputError, listed, option
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.labels import LabelColumn
from reportgen.stats.arrays import Floats, Ints

# PyTorch's and Hugging Face's mark, which is never a class.
IGNORE_INDEX = -100
# Marks of surveys and of image masks, which may be classes.
SENTINEL = re.compile(r"-1|-9+|99+|255|65535")
# Fewer rows of a class can all get one wrong answer by chance.
ENOUGH_ROWS = 3


def _whole_numbers(names: list[str]) -> list[int] | None:
    are_whole = all(re.fullmatch(r"-?\d{1,15}", name) for name in names)
    return list(map(int, names)) if are_whole else None


def refuse_ignore_marks(label: LabelColumn, observed: Classes, predicted: list[str] | None) -> None:
    """Stop at a label such as -100 or 255. `predicted` has the model's classes, once known."""
    numbers = _whole_numbers(observed.names) or []
    for at, number in enumerate(numbers):
        name = observed.names[at]
        may_be_mark = predicted is not None and SENTINEL.fullmatch(name)
        if number != IGNORE_INDEX and not may_be_mark:
            continue
        others = [each for each in numbers if each != number]
        if len(others) < 2 or min(others) < 0:
            continue
        if number == -1:  # beside 0 and 1 it may be a class, unless the model never predicts it
            is_apart = bool(predicted) and min(others) == 0
        else:
            is_apart = number < 0 or number > 2 * max(others) + 10
        if is_apart and (number == IGNORE_INDEX or Classes(predicted or []).position(name) < 0):
            raise label.column.error(
                label.first_row(observed, at),
                ", which looks like a mark for rows to ignore. Leave them out with"
                f" {label.exclusion(name)} or, if it is a class, name all the classes with"
                f" {option('classes')}.",
            )


def refuse_other_codes(
    label: LabelColumn, predicted: LabelColumn, observed: Classes, count: Floats | None
) -> None:
    """Stops where answers that no label has seem to stand for labels that no answer has."""
    answered = observed.respelt(predicted.spellings)
    every = Classes.among([*observed.names, *answered], predicted.column.table_name)
    size = len(every.names)
    if size <= max(2, len(observed.names)):
        return
    actual, answer = label.places(every), predicted.places(every)
    known = (actual >= 0) & (answer >= 0)
    cells = actual[known].astype(np.intp) * size + answer[known]
    table = np.bincount(cells, None if count is None else count[known], size**2).reshape(size, size)
    is_label, is_answer = table.any(axis=1), table.any(axis=0)
    # Rows are classes that are never the answer, and columns answers that are never true.
    lost = table[is_label & ~is_answer][:, is_answer & ~is_label]
    totals = table[is_label & ~is_answer].sum(axis=1, keepdims=True)
    is_renamed = ((lost > totals / 2) & (lost >= ENOUGH_ROWS)).any()
    numbers = _whole_numbers(every.names)
    if is_renamed or (numbers and _is_renumbered(np.array(numbers), table)):
        answers = listed(Classes(predicted.spellings).sorted().names)
        raise _other_codes(f"{predicted.column.where} holds {answers}", observed)


def _other_codes(start: str, observed: Classes) -> InputError:
    return InputError(
        f"{start}, but the labels are {listed(observed.sorted().names)}. They seem to be the same"
        " classes in other codes: write both in one. If they really differ, name them all with"
        f" {option('classes')}."
    )


def refuse_other_numbering(where: str, scored: list[str], observed: Classes) -> None:
    """For a model with a score for each class, such as p0 to p2 beside the labels 1 to 3."""
    own, labels = _whole_numbers(scored) or [], _whole_numbers(observed.names) or []
    steps = {a - b for a, b in zip(sorted(own), sorted(labels), strict=False)}
    if len(own) == len(labels) > 1 and (steps in ({1}, {-1}) or (len(own) == 2 and steps != {0})):
        start = f"{where}: the scores are for the classes {listed(sorted(own))}"
        raise _other_codes(start, observed)


def _is_renumbered(numbers: Ints, table: np.ndarray) -> bool:
    """`table` counts the rows by label and answer, both in the order of `numbers`."""
    labels, answers = np.sort(numbers[table.any(axis=1)]), np.sort(numbers[table.any(axis=0)])
    if len(labels) == len(answers) > 1 and (len(labels) == 2 or np.ptp(labels - answers) == 0):
        return True  # 0 and 1 against -1 and 1, or 1 to 3 against 0 to 2
    # Where some class is rare or never the answer, counting from 0 and from 1 shows in the hits.
    steps = numbers[:, None] - numbers
    hits = max(table[steps == 1].sum(), table[steps == -1].sum())
    return bool(hits >= ENOUGH_ROWS and hits > max(2 * np.trace(table), table.sum() / 3))
