"""From a table to Predictions: the steps in their order, and an account of each."""

import contextlib
import functools

import numpy as np

from reportgen import limits
from reportgen.document import PairedBy, Provenance
from reportgen.errors import InputError, listed, option, quoted
from reportgen.inputs.folds.leaks import across_folds, across_sources
from reportgen.inputs.folds.partition import note_missing_folds, read_partition
from reportgen.inputs.folds.producers import find_resamples
from reportgen.inputs.folds.repeats import find_repeats
from reportgen.inputs.infer import score_kinds
from reportgen.inputs.infer.candidates import refuse_stacked_candidates
from reportgen.inputs.infer.roles import Roles
from reportgen.inputs.multilabel.reading import read_labels
from reportgen.inputs.other_columns import read_other_columns
from reportgen.inputs.outcomes import read_classes
from reportgen.inputs.predictions import Description, Folds, Grouping, Predictions
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Categories, text_bytes
from reportgen.inputs.table.crossing import crossed
from reportgen.inputs.table.dataset import Dataset, Field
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
    find_resamples(roles)
    _load(data, roles, settings)
    refuse_stacked_candidates(roles)
    missing = MissingValues(data, settings.drop_missing)
    weight, count = _weights(data, roles, missing)
    pending = read_labels(roles, settings, missing, in_python)
    pending = pending or read_classes(roles, settings, missing, in_python)
    amount = _amount(roles.amount, missing)
    cluster, ids, hashed = _cases(roles, missing)
    _categories(roles.split, missing, "source")  # named only once the rows are narrowed
    note_missing_folds(roles, missing)

    narrow = missing.drop_rows()
    amount, cluster, ids, weight, count = map(narrow, (amount, cluster, ids, weight, count))
    hashes = hashed and Hashes(hashed.by, narrow(hashed.values))
    outcomes = pending(narrow)
    label, models = outcomes.label, outcomes.models
    source, folded = read_partition(roles, bool(settings.fold))
    repeats = find_repeats(roles, ids, cluster, label, source, folded)
    leaks = [
        *across_folds(cluster, source, folded, repeats.times),
        *across_sources(ids, label, source, folded),
    ]
    cluster = None if repeats.cluster is None else renumbered(repeats.cluster)
    if repeats.times is not None:
        count = (1 if count is None else count) / repeats.times
    factors, sampling = weighting(label, outcomes.classes, count, repeats.times, settings)
    sampling.clustered = cluster is not None
    folds, understood = Folds(folded, repeats.times) if folded else None, outcomes.understood
    if folds:
        sampling.folds = folds.grouping.column
        sampling.repeats = 1 if repeats.times is None else int(repeats.times.max())
        understood.append(_folds_in_words(roles, folds.grouping, sampling.repeats))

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
    provenance = Provenance(
        name=name,
        sha256=None,
        negative_is_rest=outcomes.classes.negative_is_rest,
        rows_read=data.table.count() + data.left_out.total(),
        rows_used=data.table.count(),
        left_out=dict(data.left_out),
        understood=understood,
        label_column="label" if roles.labels else roles.label.name,
    )
    notices = [*outcomes.notices, *repeats.notices, *leaks]
    notices += score_kinds.stray_notices(models, count) if settings.score_is is None else []
    filters = [data.filters[each] for each in roles.conditions]
    others = read_other_columns(roles, settings, outcomes.outputs, count)
    about = Description(
        outcomes.classes.names, provenance, sampling, notices, filters, others, outcomes.labels
    )
    return Predictions(
        label, models, source, segments, cluster, weight, count, amount, factors, about, hashes,
        folds,
    )  # fmt: skip


def _folds_in_words(roles: Roles, folds: Grouping, repeats: int) -> str:
    columns = f"column{'s' * (len(roles.folds) > 1)} {listed(each.name for each in roles.folds)}"
    line = f"Folds: {len(folds.names):,} in {columns}"
    if roles.case and repeats > 1:
        return f"{line}; each case of column {quoted(roles.case.name)} counts once"
    return line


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
        data.join(roles.ids[0], roles.ids[1], bool(early), repeats=bool(roles.folds))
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
    if roles.case:
        cluster = roles.case.read().categories().codes
        if roles.folds:
            case = cluster.astype(np.intp) + 1
            count = (1 if count is None else count) / np.bincount(case)[case]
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


def _cases(roles: Roles, missing: MissingValues) -> tuple[Ints | None, Ints | None, Hashes | None]:
    """Each row's cluster and id, and the hash of the former or else the latter."""
    cluster = _categories(roles.cluster, missing, "cluster")
    # Beside a cluster, only a cross-validation has a use for ids.
    ids = _categories(roles.case if roles.folds or not cluster else None, missing, "id")
    if (found := cluster or ids) is None:
        return None, None, None
    by: PairedBy = "cluster" if cluster else "id"
    hashes = Hashes(by, found.spread(hash_texts(*text_bytes(found.texts)), 0))
    return cluster.codes if cluster else None, ids.codes if ids else None, hashes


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
        and round(sizes[at + 1], 6) >= minimum.fewest
        and minimum.is_met_by(grouping.codes == at)
    )
    names.check_length(f"{where}, column {quoted(grouping.column)}", "segment", long)
