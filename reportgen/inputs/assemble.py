"""From a table to Predictions: the steps in their order, and an account of each."""

import contextlib
import functools
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen import limits
from reportgen.document import PairedBy, Provenance
from reportgen.errors import InputError, listed, option, quoted
from reportgen.inputs.infer import score_kinds
from reportgen.inputs.infer.candidates import refuse_stacked_candidates
from reportgen.inputs.infer.discovery import unused_score_notices
from reportgen.inputs.infer.problem import InferredColumns, infer_columns
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.infer.score_columns import ScoreColumns
from reportgen.inputs.other_columns import read_other_columns
from reportgen.inputs.predictions import Description, Grouping, Predictions, Scores
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Categories, text_bytes
from reportgen.inputs.table.crossing import crossed
from reportgen.inputs.table.dataset import Dataset, Field
from reportgen.inputs.table.dates import dated
from reportgen.inputs.table.filters import GroupMinimum
from reportgen.inputs.table.missing import MissingValues
from reportgen.inputs.table.numbers import read_numbers
from reportgen.inputs.table.segments import read_grouping
from reportgen.inputs.table.table import Table
from reportgen.inputs.table.weights import read_weights, weighting
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.design import renumbered
from reportgen.stats.groups import Hashes, hash_texts


def assemble(data: Dataset, settings: Settings, name: str, in_python: bool = False) -> Predictions:
    """Check and interpret a table's rows, or the keys of an engine's groups."""
    roles = Roles(data, settings)
    _load(data, roles, settings)
    refuse_stacked_candidates(roles)
    missing = MissingValues(data, settings.drop_missing)
    weight, count = _weights(data, roles, missing)
    inferred = infer_columns(roles, settings, in_python)
    problem = inferred.problem
    actual, answers = _classes(inferred, missing)
    for raw in inferred.raw_scores:
        missing.note_numbers(raw.columns, raw.values, "score")
        score_kinds.check_range(raw, settings.score_is)
    amount = _amount(roles.amount, missing)
    cluster, hashed = _cases(roles, missing)
    _categories(roles.split, missing, "source")  # named only once the rows are narrowed

    narrow = missing.drop_rows()
    actual, answers, amount, cluster = map(narrow, (actual, answers, amount, cluster))
    weight, count = narrow(weight), narrow(count)
    hashes = hashed and Hashes(hashed.by, narrow(hashed.values))
    cluster = None if cluster is None else renumbered(cluster)
    factors, sampling = weighting(actual, problem.classes, count, settings)
    described = [
        score_kinds.interpret(
            raw, _scores(raw, narrow(raw.values), settings), answers, inferred, settings
        )
        for raw in inferred.raw_scores
    ] or [_classes_alone(inferred, answers)]
    models, lines = map(list, zip(*described, strict=True))

    label: NDArray[Any] = actual.view(bool) if problem.binary else actual.astype(np.intp)
    segments = [
        read_grouping(field.read(), settings.date_order, count, roles.bands.get(field))
        for field in roles.by
    ]
    for grouping in segments:
        _check_shown_names(
            data.table.name, grouping, GroupMinimum(settings.min_group, count, cluster)
        )
    of_field = dict(zip(roles.by, segments, strict=True))
    segments = [functools.reduce(crossed, map(of_field.__getitem__, own)) for own in roles.segments]
    source = _split(roles.split)
    provenance = Provenance(
        name=name,
        sha256=None,
        negative_is_rest=problem.classes.negative_is_rest,
        rows_read=data.table.count() + data.left_out.total(),
        rows_used=data.table.count(),
        left_out=dict(data.left_out),
        understood=[problem.in_words(roles.label.name), *lines],
        label_column=roles.label.name,
    )
    notices = score_kinds.label_notices(roles.label.name, label, models, settings.score_is is None)
    notices += score_kinds.stray_notices(models, count) if settings.score_is is None else []
    notices += [] if inferred.raw_scores else unused_score_notices(roles)
    filters = [data.filters[each] for each in roles.conditions]
    outputs = {column.name for raw in inferred.raw_scores for column in raw.columns}
    outputs |= {inferred.predicted.column.name} if inferred.predicted else set()
    others = read_other_columns(roles, settings, outputs, count)
    about = Description(problem.classes.names, provenance, sampling, notices, filters, others)
    return Predictions(
        label, models, source, segments, cluster, weight, count, amount, factors, about, hashes
    )


def _load(data: Dataset, roles: Roles, settings: Settings) -> None:
    # Reading the likely scores now spares a second pass over the file.
    likely = [] if roles.models else roles.conventional(names.SCORES)
    for pattern in [model.pattern for model in roles.models] or names.CLASS_COLUMNS:
        if pattern and pattern != "{}":
            likely += roles.class_columns(pattern).values()
    data.load(roles.texts, [*roles.numbers, *likely])
    # The predictions are filtered before the join, which their other rows need not satisfy.
    early = [
        c for c in roles.conditions if data.find(c.column, option("where")).table is data.table
    ]
    if early:
        data.filter(early, _group_minimum(roles, settings, [data.table]), joined=False)
    if data.truth:
        data.join(roles.ids[0], roles.ids[1], filtered=bool(early))
    if late := [each for each in roles.conditions if each not in early]:
        data.filter(late, _group_minimum(roles, settings, data.tables))


def _group_minimum(roles: Roles, settings: Settings, aligned: list[Table]) -> GroupMinimum:
    """`aligned` are the tables whose rows are those being filtered."""
    count, cluster = roles.data.table.summed("cases"), None
    if count is None and roles.count and roles.count.table in aligned:
        with contextlib.suppress(InputError):
            count = read_numbers(roles.count.read())
    # Rows that the filter leaves out need not be sound.
    count = None if count is None else np.nan_to_num(count, posinf=0).clip(0)
    if roles.cluster:
        # Clusters that are still to be joined on could all be one.
        unknown = np.zeros(roles.data.table.size, np.int8)
        is_known = roles.cluster.table in aligned
        cluster = roles.cluster.read().categories().codes if is_known else unknown
    return GroupMinimum(max(settings.min_group, limits.SHARED_BY), count, cluster)


def _weights(
    data: Dataset, roles: Roles, missing: MissingValues
) -> tuple[Floats | None, Floats | None]:
    """Read first, because a row of weight 0 is absent, whatever else it holds."""

    def read(field: Field | None, what: str) -> Floats | None:
        if field is None:
            return None
        column = field.read()
        values = read_weights(column, are_counts=what == "count")
        missing.note_numbers([column], values, what)
        return values

    found = [read(roles.weight, "weight"), read(roles.count, "count")]
    found = list(map(missing.drop_rows(), found))
    zeros = [values == 0 for values in found if values is not None]
    if zeros and (absent := np.logical_or.reduce(zeros)).any():
        data.drop(absent, "weight 0")
        found = [None if values is None else values[~absent] for values in found]
    cases = data.table.summed("cases")
    return found[0], found[1] if cases is None else cases


def _classes(inferred: InferredColumns, missing: MissingValues) -> tuple[Ints, Ints | None]:
    """Each row's actual class and, if the data has one, its predicted class."""
    problem = inferred.problem
    actual = inferred.label.codes(problem)
    missing.note(inferred.label.column, actual < 0, "label")
    if inferred.predicted is None:
        return actual, None
    answers = inferred.predicted.codes(problem)
    missing.note(inferred.predicted.column, answers < 0, "prediction")
    return actual, answers


def _scores(raw: ScoreColumns, kept: Floats, settings: Settings) -> Floats:
    """A row that was left out may have held the one score that was far outside 0..1."""
    if kept is raw.values:
        return kept
    return replace(raw, values=kept).within_range(settings).values


def _classes_alone(inferred: InferredColumns, answers: Any) -> tuple[Scores, str]:
    assert inferred.predicted
    name = inferred.predicted.column.name
    line = f"Predicted class: column {quoted(name)}, with no scores"
    if inferred.problem.binary:
        return Scores(name, "labels", answers.astype(float)), line
    return Scores(name, "labels", None, answers), line


def _amount(field: Field | None, missing: MissingValues) -> Floats | None:
    if field is None:
        return None
    column = field.read()
    amount = read_numbers(column).astype(float, copy=False)
    missing.note_numbers([column], amount, "amount")
    return amount


def _categories(field: Field | None, missing: MissingValues, what: str) -> Categories | None:
    if field is None:
        return None
    column = field.read()
    found = column.categories()
    missing.note(column, found.codes < 0, what)
    return found


def _cases(roles: Roles, missing: MissingValues) -> tuple[Ints | None, Hashes | None]:
    """Each row's cluster, and the hash of that or else of its id."""
    by: PairedBy = "cluster" if roles.cluster else "id"
    found = _categories(roles.cluster or next(iter(roles.ids), None), missing, by)
    if found is None:
        return None, None
    hashes = Hashes(by, found.spread(hash_texts(*text_bytes(found.texts)), 0))
    return found.codes if roles.cluster else None, hashes


def _check_shown_names(where: str, grouping: Grouping, minimum: GroupMinimum) -> None:
    """Small groups are pooled without their names, so free text may be as long as it likes."""
    if max(map(len, grouping.names), default=0) <= limits.NAME_CHARACTERS:
        return
    sizes = np.bincount(grouping.codes.astype(np.intp) + 1, minimum.count, len(grouping.names) + 1)
    # A group that is one cluster is pooled too, unless no group is.
    minimum = minimum if minimum.fewest > 1 else GroupMinimum(1)
    long = (
        name
        for at, name in enumerate(grouping.names)
        if len(name) > limits.NAME_CHARACTERS
        and sizes[at + 1] >= minimum.fewest
        and minimum.is_met_by(grouping.codes == at)
    )
    names.check_length(f"{where}, column {quoted(grouping.column)}", "segment", long)


def _split(field: Field | None) -> Grouping | None:
    if field is None:
        return None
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
