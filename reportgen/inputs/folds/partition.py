"""Each row's source and fold."""

import re
from typing import NamedTuple

import numpy as np

from reportgen import limits
from reportgen.errors import InputError, listed, option, quoted
from reportgen.findings.sources import Purpose, Sources, natural
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.predictions import Grouping
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.dates import dated
from reportgen.inputs.table.missing import MissingValues
from reportgen.inputs.table.numbers import is_missing
from reportgen.stats.arrays import Flags, Ints
from reportgen.stats.design import renumbered

CROSS_VALIDATION = "cross-validation"
FOLD = option("fold")
WHOLE = r"-?\d+([.,]0+)?"


class _FoldColumn(NamedTuple):
    """A column's folds. `sources` has the rows that it puts in a holdout or the like instead."""

    column: Column
    folds: Grouping
    sources: Grouping


def note_missing_folds(roles: Roles, missing: MissingValues) -> None:
    """A source has folds in all its rows or in none, and without sources every row needs one."""
    if not roles.folds:
        return
    columns = list(map(_read, roles.folds))
    source = source_codes(_sources(roles, columns), roles.data.table.size)
    has_fold = np.logical_and.reduce([each.folds.codes >= 0 for each in columns])
    lacking = ~has_fold & (np.bincount(source, has_fold) > 0)[source]
    for each in columns:
        missing.note(each.column, lacking & (each.folds.codes < 0), "fold")


def read_partition(roles: Roles, asked: bool) -> tuple[Grouping | None, Grouping | None]:
    """The sources and the folds. Folds that were not `asked` for are given up if they won't do."""
    columns = list(map(_read, roles.folds))
    source = _sources(roles, columns)
    if not columns:
        return source, None
    in_source = source_codes(source, roles.data.table.size)
    joint: Ints = np.zeros(len(in_source), np.intp)
    for each in columns:
        joint = pairs(joint, each.folds.codes)
    kept = np.logical_and.reduce([each.folds.codes >= 0 for each in columns])
    # A holdout may well have a constant there.
    kept &= _varies(joint, in_source)
    _, firsts, places = np.unique(joint[kept], return_index=True, return_inverse=True)
    if problem := _problem(roles, columns[0], len(firsts), roles.data.table.count(kept)):
        if asked:
            raise InputError(problem)
        return source, None
    rows = np.flatnonzero(kept)[firsts]
    found = [", ".join(c.folds.names[c.folds.codes[row]] for c in columns) for row in rows]
    names.check_length(columns[0].column.where, "fold", found)
    order = sorted(range(len(found)), key=lambda at: (natural(found[at]), found[at]))
    codes = np.full(len(kept), -1, np.int16)
    codes[kept] = np.argsort(order)[places]
    title = ", ".join(each.name for each in roles.folds)
    return source, Grouping(title, codes, [found[at] for at in order])


def source_codes(source: Grouping | None, size: int) -> Ints:
    """A number from 0 for each row's source, whether or not there are any."""
    return np.zeros(size, np.intp) if source is None else source.codes.astype(np.intp) + 1


def pairs(first: Ints, second: Ints) -> Ints:
    """A number from 0 for each combination of two codes, either of which may be -1."""
    width = int(second.max()) + 2
    return renumbered((first.astype(np.int64) + 1) * width + second + 1)


def differs(values: np.ndarray, groups: Ints) -> Flags:
    """The rows whose value, or row of values, is not that of the first row of their group."""
    first = np.zeros(int(groups.max()) + 1, np.intp)
    first[groups[::-1]] = np.arange(len(groups))[::-1]
    found: Flags = (values != values[first[groups]]).reshape(len(groups), -1).any(axis=1)
    return found


def _varies(values: Ints, groups: Ints) -> Flags:
    found: Flags = (np.bincount(groups, differs(values, groups)) > 0)[groups]
    return found


def _problem(roles: Roles, first: _FoldColumn, folds: int, rows: int) -> str | None:
    where = first.column.where
    if folds < 2:
        within = " in each source" if roles.split else ""
        advice = f"For data sources use {option('split')}." if first.sources.names else ""
        return (
            f"{where} holds fewer than two folds{within}, and a cross-validation needs at least"
            f" two. {advice or f'Leave out {FOLD}.'}"
        )
    if folds > limits.FOLDS or (folds > rows / 2 and not roles.count):
        why = (
            f"and the limit is {limits.FOLDS:,}"
            if folds > limits.FOLDS
            else "of about one row each"
        )
        return (
            f"{where} holds {folds:,} folds, {why}. For leave-one-out, drop {FOLD}: the rows are"
            " then taken together, as they should be."
        )
    return None


def _read(field: Field) -> _FoldColumn:
    column = field.read()
    found = dated(column).categories(fold_case=True)
    texts, is_blank = found.texts.to_pylist(), is_missing(found.texts)
    is_source = _name_sources(texts) & ~is_blank
    is_fold = ~is_blank & ~is_source
    if all(re.fullmatch(WHOLE, texts[at]) for at in np.flatnonzero(is_fold)):
        texts = [re.sub(r"(?<=\d)[.,]0+$", "", text) for text in texts]
        # scikit-learn's PredefinedSplit marks so the rows that are in no fold.
        is_fold &= np.array([text != "-1" for text in texts], bool)

    def grouping(chosen: Flags) -> Grouping:
        codes = found.spread(np.where(chosen, np.cumsum(chosen) - 1, -1), -1)
        return Grouping(field.name, codes, [texts[at] for at in np.flatnonzero(chosen)])

    return _FoldColumn(column, grouping(is_fold), grouping(is_source))


def _name_sources(texts: list[str]) -> Flags:
    """DataRobot's partitions are 0.0, 1.0 and Holdout. Among numbers any word is such a one, but
    A and B are folds, as test_1 and test_2 are."""
    words = [text for text in texts[: limits.FOLDS] if not re.search(r"\d", text)]
    if sum(bool(re.fullmatch(WHOLE, text)) for text in texts) < 2:
        purposes = Sources("", dict.fromkeys(words, 1)).purposes
        words = [word for word in words if purposes[word] is not Purpose.UNKNOWN]
    chosen = set(words[: limits.SOURCES - 1])
    return np.array([text in chosen for text in texts], bool)


def _sources(roles: Roles, columns: list[_FoldColumn]) -> Grouping | None:
    """From --split, or from a column of folds that also names a holdout."""
    if roles.split and roles.split not in roles.folds:
        return _split(roles.split)
    for field, each in zip(roles.folds, columns, strict=True):
        if each.sources.names or field == roles.split:
            names.check_length(each.column.where, "source", each.sources.names)
            return Grouping(
                field.name, each.sources.codes + 1, [CROSS_VALIDATION, *each.sources.names]
            )
    return None


def _split(field: Field) -> Grouping:
    found = dated(field.read()).categories(fold_case=True)
    if len(found.texts) > limits.SOURCES:
        raise InputError(
            f"{field.table.name}: column {quoted(field.name)} holds {len(found.texts):,} values,"
            f" such as {listed(found.texts[:3].to_pylist())}, and the limit for"
            f" {option('split')} is"
            f" {limits.SOURCES}. For segments use {option('by')}."
        )
    sources = found.texts.to_pylist()
    names.check_length(field.read().where, "source", sources)
    return Grouping(field.name, found.codes, sources)
