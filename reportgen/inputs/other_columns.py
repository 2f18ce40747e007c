"""The columns that --search looks in and that --show lists, over the rows that count."""

import contextlib
from collections.abc import Container
from dataclasses import replace

import numpy as np

from reportgen import limits
from reportgen.errors import InputError, SettingsError, option, quoted
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.predictions import Grouping, OtherColumns
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column
from reportgen.inputs.table.dataset import Field
from reportgen.inputs.table.numbers import read_numbers
from reportgen.inputs.table.segments import read_grouping
from reportgen.settings.options import Settings
from reportgen.settings.rules import EVERY
from reportgen.stats.arrays import Floats

UNIQUE = "ids or free text"


def read_other_columns(
    roles: Roles, settings: Settings, scores: Container[str], count: Floats | None
) -> OtherColumns | None:
    """`scores` names the columns that turned out to hold the models' output."""
    if not (settings.search or settings.examples):
        return None
    data = roles.data
    shown = list(dict.fromkeys(data.find(name, option("show")) for name in settings.show))
    named = [data.find(name, option("search")) for name in settings.search if name != EVERY]
    if own := [each for each in named if each in roles.truths or each.name in scores]:
        raise SettingsError(
            f"{option('search')}: column {quoted(own[0].name)} is the label or the model's own"
            " output, by which mistakes are defined. Name the columns that describe the cases."
        )
    rest = _without_a_role(roles, scores) if EVERY in settings.search else []
    if len(wanted := list(dict.fromkeys([*named, *rest]))) > limits.SEARCHED_COLUMNS:
        raise SettingsError(
            f"{option('search')} has {len(wanted):,} columns, and the limit is"
            f" {limits.SEARCHED_COLUMNS}. Name those that matter."
        )
    for table in data.tables:
        table.load(each.position for each in (*shown, *wanted) if each.table is table)
        names.check_length(table.name, "column", (each.name for each in (*shown, *named)))

    searched, skipped = [], {}
    for field in wanted:
        try:
            found = _grouping(replace(field.read(), parsed={}), field in named, settings, count)
        except InputError:
            if field in named:
                raise
            found = "cells that can't be read as one kind"
        if isinstance(found, Grouping):
            searched.append(found)
        else:
            skipped[field.read().name] = found
    ids = roles.ids[0].read() if roles.ids and settings.examples else None
    return OtherColumns(searched, skipped, [f.read() for f in shown], ids, data.table.positions)


def _without_a_role(roles: Roles, scores: Container[str]) -> list[Field]:
    taken = {*roles.texts, *roles.numbers}
    every = (Field(t, at) for t in roles.data.tables for at in range(len(t.reader.columns)))
    fields = [each for each in every if each not in taken and each.name not in scores]
    # A column that both files have is searched once.
    distinct = {each.name: each for each in reversed(fields)}
    return [f for f in fields if distinct[f.name] == f and len(f.name) <= limits.NAME_CHARACTERS]


def _grouping(
    column: Column, is_named: bool, settings: Settings, count: Floats | None
) -> Grouping | str:
    """The column's groups, or why it is skipped."""
    if column.is_nested:
        return "lists or records"
    if not is_named and _is_a_models_output(column):
        return "a model's output"
    if names.words(column.name)[-1:] in (["id"], ["uuid"], ["guid"]):
        # Ranges of ids mean nothing, but a few that many rows share are categories.
        found = column.categories()
        is_few = len(found.texts) * limits.SHARED_BY <= len(found.codes)
        return Grouping(column.name, found.codes, found.texts.to_pylist()) if is_few else UNIQUE
    grouping = read_grouping(column, settings.date_order, count)
    sizes = np.bincount(grouping.codes.astype(np.intp) + 1, count)
    if np.count_nonzero(sizes) < 2:
        return "a single value"
    is_short = np.array([len(name) <= limits.NAME_CHARACTERS for name in grouping.names])
    sizes = np.pad(sizes[1:], (0, len(is_short) + 1 - len(sizes)))
    if not grouping.ordered and sizes[(sizes > 2) & is_short].sum() < sizes.sum() / 2:
        return UNIQUE
    # Only a column that was cut into bands has been read as numbers.
    return UNIQUE if grouping.ordered and column.parsed and _numbers_the_rows(column) else grouping


def _numbers(column: Column) -> Floats | None:
    with contextlib.suppress(InputError):
        return read_numbers(column)
    return None


def _is_a_models_output(column: Column) -> bool:
    """Named like one, and no measure on a scale of its own, as a credit score is."""
    if names.folded(column.name) in names.PREDICTED:
        return True
    values = _numbers(column) if names.has_word(column.name, names.SCORE_WORDS) else None
    return values is not None and not ((values < 0) | (values > 1)).any()


def _numbers_the_rows(column: Column) -> bool:
    """Whole numbers, each once, that follow each other closely."""
    if (values := _numbers(column)) is None:
        return False
    first = values[:10_000]
    if (first != np.round(first)).any() or len(np.unique(first)) < len(first):
        return False
    return bool(np.ptp(values) < 2 * len(values))
