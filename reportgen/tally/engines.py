"""Spark, DuckDB and Polars' lazy frames: the engine counts, and its rows are never collected."""

import dataclasses
from typing import Any

import narwhals as nw
import numpy as np

from reportgen.document import Notice
from reportgen.errors import InputError, SettingsError, quoted
from reportgen.inputs.assemble import assemble
from reportgen.inputs.infer.candidates import CONFIG
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.predictions import Predictions, Rows
from reportgen.inputs.readers.frames import NAME
from reportgen.inputs.readers.reader import ListedReader
from reportgen.inputs.table import names
from reportgen.inputs.table.column import to_numpy
from reportgen.inputs.table.dataset import Dataset
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings
from reportgen.stats.curves.ranking import Spans
from reportgen.tally.query import (
    ADDED,
    LOWEST,
    ROWS,
    SQUARES,
    TOTAL,
    Query,
    engine_errors,
    merge_spans,
)

# The default thresholds of the kinds of score.
USUAL_EDGES = (0.0, 0.5, 50.0)
UNPAIRED = (
    "The models are shown side by side but not tested against each other. That needs their scores"
    " row by row, and the engine returns only counts."
)


def read_reduced(data: Any, settings: Settings) -> Predictions:
    with engine_errors():
        frame, inner = _aliased(data, settings)
        types = frame.collect_schema()
    schema = nw.Schema({name: types[alias] for name, alias in inner.items()})
    roles = Roles(
        Dataset(Table(ListedReader(NAME, schema.names(), lambda _: [])), None), _supported(settings)
    )
    if not roles.models and not roles.predicted:
        roles.models = [ModelColumns(f.name, f) for f in roles.conventional(names.SCORES)]
        if len(roles.models) != 1:
            raise InputError(f"Say which column holds the score. {roles.data.table.overview}")
    if any(model.field is None for model in roles.models):
        raise SettingsError(
            "An engine takes one score column a model. For many classes, give predicted= or, for"
            " one class against the rest, its column with positive= and one_vs_rest=True."
        )

    def own_name(field: Any) -> Any:
        return field and schema.names()[field.position]

    for name in map(own_name, roles.numbers):
        if not schema[name].is_numeric():
            raise InputError(
                f"Column {quoted(name)} is of type {schema[name]}, not a number. Cast it in the"
                " engine; from a Spark vector, take an element with vector_to_array."
            )
    for name in map(own_name, roles.texts):
        if schema[name].is_nested():
            raise InputError(f"Column {quoted(name)} holds several values a row, and needs one.")
    dates = [inner[name] for name in map(own_name, roles.by) if schema[name] == nw.Datetime]
    # Tuning candidates are kept apart, to be noticed as a file's are.
    keys = [*roles.texts, *roles.conventional((CONFIG,))]
    query = Query(
        frame.with_columns(nw.col(name).dt.date() for name in dates) if dates else frame,
        inner,
        list(dict.fromkeys(map(own_name, keys))),
        [own_name(model.field) for model in roles.models],
        own_name(roles.weight),
        own_name(roles.count),
        own_name(roles.amount),
        _edges(settings),
        settings.drop_missing,
    )
    survey = query.survey()
    settings = dataclasses.replace(settings, label=roles.label.name)
    parts = [] if roles.models else [_assembled(query.reduce(None, survey), settings, None, False)]
    for at, (model, column) in enumerate(zip(roles.models, query.scores, strict=True)):
        own = dataclasses.replace(settings, score=(f"{model.name}={column}",))
        parts.append(
            _assembled(query.reduce(at, survey), own, column, schema[column] == nw.Float32)
        )

    first = parts[0]
    if len(parts) > 1:
        first.provenance.understood[1:] = [
            part.provenance.understood[1].replace("Score", f"Score of {quoted(model.name)}", 1)
            for part, model in zip(parts, roles.models, strict=True)
        ]
        first.notices.extend(n for part in parts[1:] for n in part.notices if n.model)
        first.notices.append(Notice("not_paired", UNPAIRED))
    return dataclasses.replace(first, sets=[part.sets[0] for part in parts])


def _aliased(data: Any, settings: Settings) -> tuple[Any, dict[str, str]]:
    """The frame under plain names, and the one that each of its own has there.

    Spark would take a dot in a name for a step into a nested field.
    """
    frame = nw.from_native(data)
    inner = {name: f"column{at}" for at, name in enumerate(frame.collect_schema().names())}
    if frame.implementation.is_spark_like():
        frame = nw.from_native(data.toDF(*inner.values()))
    else:
        frame = frame.rename(inner)
    mentioned = names.folded(" ".join(map(str, settings.given().values())))
    kinds = frame.collect_schema()
    nested = [(name, nw.col(alias), kinds[alias]) for name, alias in inner.items()]
    for name, values, kind in nested:  # grows as fields are found
        if isinstance(kind, nw.Struct) and f"{names.folded(name)}." in mentioned:
            for field in kind.fields:
                if (dotted := f"{name}.{field.name}") not in inner:
                    inner[dotted] = f"column{len(inner)}"
                    frame = frame.with_columns(values.struct.field(field.name).alias(inner[dotted]))
                    nested.append((dotted, nw.col(inner[dotted]), field.dtype))
    return frame, inner


def _supported(settings: Settings) -> Settings:
    for refused, what, advice in (
        (settings.cluster, "cluster=", "Intervals for clusters need the rows; evaluate a sample."),
        (settings.truth, "truth=", "Join the labels in the engine."),
        (settings.score_is == "confidence", "A confidence", "Convert it in the engine."),
        (settings.predicted and settings.score, "predicted= beside a score", "Give one of them."),
    ):
        if refused:
            raise SettingsError(f"{what} does not work with a lazy frame. {advice}")
    return settings


def _edges(settings: Settings) -> list[float]:
    """Every number that may be a threshold."""
    numbers = (each for given in settings.threshold for each in (given.number, given.on_percent))
    return sorted({*USUAL_EDGES, *(each for each in numbers if each is not None)})


def _assembled(reduced: Any, settings: Settings, score: str | None, single: bool) -> Predictions:
    """The reduced table goes the way of any other, and then takes on what only it knows."""
    source = ListedReader(NAME, reduced.column_names, reduced.column, lambda _: NAME, unread=ADDED)
    table = Table(source, rows_column=ROWS)
    predictions = assemble(Dataset(table, None), settings, NAME, in_python=True)
    rows = predictions.sets[0]

    def column(name: str) -> Any:
        return to_numpy(table.column(table.find(name, "")).cells)

    design, model = rows.design, rows.models[0]
    assert design.weight is not None and design.count is not None
    own_mass = design.count * (column(settings.weight) if settings.weight else 1)
    square = column(SQUARES) * (design.weight / own_mass) ** 2  # the factor is that of downsampling
    design = dataclasses.replace(design, square=square, reduced_from=column(ROWS).astype(float))
    if score and model.values is not None:
        kind: Any = np.float32 if single else np.float64
        # A bin of rounding error has been moved to 0 or 1 as a whole.
        moved = column(score) != model.values
        place, lowest, highest = merge_spans(
            np.where(moved, model.values, column(LOWEST)), model.values
        )
        means = np.bincount(place, column(TOTAL)) / np.bincount(place, own_mass)
        spans = (
            Spans(lowest.astype(kind), highest.astype(kind)) if (lowest < highest).any() else None
        )
        model = dataclasses.replace(
            model, values=means.clip(lowest, highest).astype(kind)[place], spans=spans
        )
    return dataclasses.replace(
        predictions,
        sets=[Rows(rows.label, [model], design, rows.amount, rows.split, rows.segments)],
    )
