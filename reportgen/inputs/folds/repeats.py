"""Cases that come more than once. Each counts once, and their rows add no certainty."""

import re
from dataclasses import dataclass, field

import numpy as np

from reportgen.document import Notice
from reportgen.errors import InputError, listed, option, quoted
from reportgen.findings.sources import Sources
from reportgen.findings.words import named
from reportgen.inputs.folds.partition import differs, pairs, source_codes
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.predictions import Grouping
from reportgen.inputs.table import names
from reportgen.inputs.table.dataset import Field
from reportgen.stats.arrays import Floats, Ints
from reportgen.text import formats

FOLD_COLUMNS = r"(k|cv|test|outer)?_?folds?(_?(id|idx|index|no|num|number))?|resample"
REPEAT_COLUMNS = r"(cv_)?(rep|repeat|repetition)s?(_?(id|idx|index|no|num|number))?"


@dataclass(frozen=True)
class Repeats:
    """The cluster that ties a case's rows together and, with folds, how many rows that is."""

    cluster: Ints | None
    times: Floats | None = None
    notices: list[Notice] = field(default_factory=list)


def find_repeats(
    roles: Roles,
    ids: Ints | None,
    cluster: Ints | None,
    label: np.ndarray,
    source: Grouping | None,
    folds: Grouping | None,
) -> Repeats:
    """`ids` has the codes of the column that names the cases, and `cluster` those of --cluster."""
    if ids is None or roles.case is None:
        if folds or not (roles.cluster or roles.folds):
            _refuse_unnamed(roles, label, source, folds)
        return Repeats(cluster)
    if (times := roles.case.table.summed("times")) is not None and times.max() > 1:
        return Repeats(ids if cluster is None else cluster, times)  # an engine has counted them
    if np.bincount(ids).max() == 1:
        return Repeats(cluster)
    case = pairs(_pooled(source, len(ids)), ids)
    sizes = np.bincount(case)
    if sizes.max() == 1:
        return Repeats(cluster)
    if folds is None:
        notices = [_tied(roles.case.name, sizes)] if cluster is None else []
        return Repeats(case if cluster is None else cluster, None, notices)

    column = roles.case.read()
    column.refuse(
        differs(label, case),
        " again, with another label. An id must name one case, the same in every repeat. For rows"
        f" that only belong together, such as one person's, use {option('cluster')}.",
    )
    twice = differs(np.arange(len(case)), pairs(case, folds.codes)) & (folds.codes >= 0)
    if twice.any():
        row = int(twice.argmax())
        raise column.error(
            row,
            f" a second time in fold {quoted(folds.names[folds.codes[row]])}. If another column"
            f" names the repeat, give that to {option('fold')} too. If the rows are of several"
            f" models, choose one with {option('where')}. For rows that only belong together, use"
            f" {option('cluster')}.",
        )
    if roles.cluster and cluster is not None:
        roles.cluster.read().refuse(
            differs(cluster, case),
            f", but an earlier row with the same {quoted(column.name)} is in another cluster."
            f" {option('cluster')} must keep all the repeats of a case together.",
        )
    return Repeats(case if cluster is None else cluster, sizes[case].astype(float))


def _pooled(source: Grouping | None, size: int) -> Ints:
    """Each row's source, where sources that are folds are one, since they are taken together."""
    codes = source_codes(source, size)
    if source is None:
        return codes
    sizes = np.bincount(codes)[1:].tolist()
    folds = Sources(source.column, dict(zip(source.names, sizes, strict=False))).folds
    return np.where(np.array([False, *(name in folds for name in source.names)])[codes], 0, codes)


def _tied(column: str, sizes: Ints) -> Notice:
    repeated = int(np.count_nonzero(sizes > 1))
    text = (
        f"{formats.count(repeated)} of the {formats.count(len(sizes))} ids in column"
        f" {named(column)} {'is' if repeated == 1 else 'are'} on more than one row. Every row is"
        " counted, but the intervals take an id's rows as one cluster. If they are repeats of a"
        " cross-validation, name its folds, and each case will count once."
    )
    return Notice("repeated_ids", text)


def _refuse_unnamed(
    roles: Roles, label: np.ndarray, source: Grouping | None, folds: Grouping | None
) -> None:
    """Stop at signs of a repeated cross-validation in a table whose cases have no names."""
    table = roles.data.table
    given = roles.folds if folds else roles.unused(FOLD_COLUMNS)
    if not given or not (groupings := [folds] if folds else _groupings(given[:1])):
        return
    in_source = source_codes(source, table.size)
    # Sources without folds, such as a holdout, are no part of it.
    rows = np.flatnonzero((first := groupings[0]).codes >= 0)
    if len(first.names) < 2:
        return
    first, label, in_source = first.take(rows), label[rows], in_source[rows]
    repeats = [
        each.column
        for each in _groupings(roles.unused(REPEAT_COLUMNS))
        if _are_equal_parts(each.codes[rows])
    ]
    ids = [
        each.column
        for each in ([] if roles.cluster else _groupings(roles.unused(names.IDS)))
        if _repeats_cases(each.codes[rows], in_source, label, first.codes, folds is not None)
    ]
    is_crossed = folds and sum(len(each.names) > 1 for each in _groupings(given)) > 1
    if ids:
        sign = f"column {quoted(ids[0])} holds the same cases more than once"
    elif repeats:
        sign = f"column {quoted(repeats[0])} numbers the repeats of a cross-validation"
    elif is_crossed or _name_repeats(first):
        sign = f"the folds {listed(first.names, 3)} are those of a repeated cross-validation"
    else:
        return
    columns = [*repeats[:1], *(each.name for each in (given if folds else given[:1]))]
    advice = option("id", ids[0] if ids else "COL")
    advice += option("fold", columns) if repeats or not folds else ""
    other = f" If its rows are different cases, add {option('cluster', ids[0])}." if ids else ""
    raise InputError(
        f"{table.name}: {sign}. Taken as new cases, repeats would make every interval too narrow."
        f" Name the case, with {advice}, or keep one repeat with {option('where')}.{other}"
    )


def _groupings(fields: list[Field]) -> list[Grouping]:
    columns = (each.read() for each in fields)
    found = [(each.name, each.categories()) for each in columns if not each.is_nested]
    return [Grouping(name, each.codes, each.texts.to_pylist()) for name, each in found]


def _are_equal_parts(codes: Ints) -> bool:
    """Each repeat holds every case, but for a few on which a model may have failed."""
    sizes = np.bincount(codes[codes >= 0])
    sizes = sizes[sizes > 0]
    return bool(len(sizes) > 1 and sizes.min() >= 0.99 * sizes.max())


def _repeats_cases(ids: Ints, source: Ints, label: np.ndarray, fold: Ints, asked: bool) -> bool:
    """Not where most ids come once, nor where they count the rows of each fold, or name people
    whose outcomes vary or who each stay within a fold."""
    case = pairs(source, ids)
    sizes = np.bincount(case)
    if np.mean(sizes > 1) < 0.5 or differs(label, case).any():
        return False
    return bool(differs(fold, case).any() or (asked and sizes.min() == sizes.max()))


def _name_repeats(folds: Grouping) -> bool:
    """As Fold1.Rep2 and Bootstrap07 do, or 2.1 and r2_f1 where one number parts the rows evenly."""
    for word in (r"rep(?:eat|etition)?", "bootstrap|resample"):
        found = (re.search(rf"(?:{word})[\W_]*(\d+)", name, re.I) for name in folds.names)
        if len({each[1] for each in found if each}) > 1:
            return True
    numbers = [re.fullmatch(r"\D*(\d\d?)\D+(\d\d?)", name) for name in folds.names]
    if not all(numbers):
        return False
    grid = np.array([[int(each[1]), int(each[2])] for each in numbers if each])[folds.codes]
    return bool(np.ptp(grid, axis=0).all()) and any(map(_are_equal_parts, grid.T))
