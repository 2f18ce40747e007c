"""Tables that hold the same cases once for each of several models, as tuning leaves them."""

import re

import numpy as np

from reportgen.errors import InputError, listed, option
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.table import names
from reportgen.inputs.table.column import as_text
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.table import Table
from reportgen.stats.arrays import Ints

# tidymodels' name for a candidate. Where cases have no numbers, it is sign enough.
CONFIG = ".config"
# Ids recur for good reasons, such as visits, so beside those a column must be named for models.
CANDIDATES = (
    r"(model|config|candidate|learner|classifier|estimator|algorithm|wflow|trial)(_(id|name))?"
    r"|params?(_.+)?"
)
# A case comes once in each repeat of a cross-validation, and those are no candidates.
RESAMPLES = r"resample|id\d*|iteration|(.+_)?(fold|rep|repeat|repetition)s?(_.+)?"
# A candidate may have failed on a few cases.
NEARLY_ALL = 0.9


def refuse_stacked_candidates(roles: Roles) -> None:
    """Stop at such a table: pooled, it describes no model, with intervals far too narrow."""
    table = roles.data.table
    free = [at for at in range(len(table.names)) if Field(table, at) != roles.split]
    folded = dict(enumerate(map(names.folded, table.names)))

    def named(pattern: str) -> list[int]:
        return [at for at in free if re.fullmatch(pattern, folded[at])]

    def codes(position: int) -> Ints:
        return _codes(Field(table, position))

    def source() -> Ints:
        return np.zeros(table.size, np.int64) if roles.split is None else _codes(roles.split)

    configs = named(re.escape(CONFIG))
    # Candidates that --split keeps apart are not pooled.
    configs = [at for at in configs if _joint(source(), codes(at)).max() > _joint(source()).max()]
    folds = [each.position for each in roles.folds if each.table is table]
    # Beside a resampled case's number any column may tell candidates apart, since caret names each
    # after a parameter.
    if cases := named("|".join(map(re.escape, names.RESAMPLING))):
        resamples = [*named(RESAMPLES), *folds]
        used = {each.position for each in (*roles.truths, *roles.numbers) if each.table is table}
        suspects = [at for at in free if at not in {*cases, *resamples, *used}]
    elif configs:
        raise _stacked(table, configs)
    elif (cases := named(names.IDS)) and (
        # Reading the ids is slow, and needless unless each model has about as many rows.
        suspects := [at for at in named(CANDIDATES) if _is_balanced(codes(at))]
    ):
        resamples = [at for at in (*named(RESAMPLES), *folds) if at != cases[0]]
    else:
        return
    table.load([cases[0], *resamples])
    resample = _joint(source(), *map(codes, resamples))
    case = _joint(resample, codes(cases[0]))
    if case.max() + 1 == table.size:
        return  # as where each fold of a nested cross-validation has chosen its own candidate
    if configs:
        raise _stacked(table, configs)
    table.load(suspects)
    if found := [at for at in suspects if _repeats_cases(codes(at), resample, case)]:
        raise _stacked(table, found)


def _is_balanced(codes: Ints) -> bool:
    sizes = np.bincount(codes)[1:]
    return bool(len(sizes) > 1 and sizes.min() >= NEARLY_ALL * sizes.max())


def _repeats_cases(values: Ints, resample: Ints, case: Ints) -> bool:
    """Whether a column has several values in a resample, and each comes with its cases."""
    cell = _joint(resample, values)
    if cell.max() == resample.max():
        return False
    # For each row, how many different cases its cell has, and how many its resample.
    in_cell, in_resample = (
        np.bincount(group[np.unique(_joint(group, case), return_index=True)[1]])[group]
        for group in (cell, resample)
    )
    return bool((in_cell >= NEARLY_ALL * in_resample).all() and in_resample.max() > 1)


def _codes(field: Field) -> Ints:
    column = field.read()
    if column.is_nested:
        return np.zeros(len(column.cells), np.int64)
    return column.categories().codes.astype(np.int64) + 1


def _joint(*columns: Ints) -> Ints:
    """A number from 0 for each combination of codes."""
    found = np.zeros(len(columns[0]), np.int64)
    for codes in columns:
        found = np.unique(found * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    return found


def _stacked(table: Table, positions: list[int]) -> InputError:
    columns = [table.column(at) for at in positions[:4]]
    values = columns[0].categories().texts[:2].to_pylist()
    choice = option("where", [f"{c.name}={as_text(c.cells[:1])[0].as_py() or ''}" for c in columns])
    return InputError(
        f"{table.name}: the same cases come once for each value of"
        f" {listed(each.name for each in columns)}, such as {listed(values)}. Together they"
        f" describe no one model. Choose one, as in {choice}, or keep them apart with"
        f" {option('split')}."
    )
