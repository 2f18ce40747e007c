"""Spark, DuckDB and Polars' lazy frames: the engine counts, and its rows are never collected."""

import dataclasses
from typing import Any

import narwhals as nw
import numpy as np

from reportgen.document import Notice
from reportgen.errors import InputError, SettingsError, option, quoted
from reportgen.inputs.assemble import assemble
from reportgen.inputs.infer.candidates import CONFIG
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.predictions import Description
from reportgen.inputs.readers.frames import NAME
from reportgen.inputs.readers.reader import ListedReader
from reportgen.inputs.table import names
from reportgen.inputs.table.dataset import Dataset
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings
from reportgen.stats.curves.binned import ScoreBins, merge_bins
from reportgen.stats.design import Design
from reportgen.tally.entries import Tallied, Tally, make_tally
from reportgen.tally.query import Groups, Query, engine_errors

# The default thresholds of the kinds of score.
USUAL_EDGES = (0.0, 0.5, 50.0)
UNPAIRED = (
    "The models are shown side by side but not tested against each other. That needs their scores"
    " row by row, and the engine returns only counts."
)


def tally_in_engine(data: Any, settings: Settings) -> Tallied:
    """Have the engine count a lazy frame, once for each model."""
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
            "An engine takes one score column a model. For many classes, give"
            f" {option('predicted')} or, for one class against the rest, its column with"
            f" {option('positive')} and {option('one_vs_rest', True)}."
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
    settings = dataclasses.replace(settings, label=(roles.label.name,))
    parts = [] if roles.models else [_tally(query.reduce(None, survey), settings, None, False)]
    for at, (model, column) in enumerate(zip(roles.models, query.scores, strict=True)):
        own = dataclasses.replace(settings, score=(f"{model.name}={column}",))
        parts.append(_tally(query.reduce(at, survey), own, column, schema[column] == nw.Float32))

    first, *others = descriptions = [description for _, description in parts]
    if others:
        first.provenance.understood[1:] = [
            each.provenance.understood[1].replace("Score", f"Score of {quoted(model.name)}", 1)
            for each, model in zip(descriptions, roles.models, strict=True)
        ]
        first.notices.extend(n for each in others for n in each.notices if n.model)
        first.notices.append(Notice("not_paired", UNPAIRED))
    return [tally for tally, _ in parts], first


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
    both = f"{option('predicted')} beside a score"
    for refused, what, advice in (
        (
            settings.cluster,
            option("cluster"),
            "Intervals for clusters need the rows; evaluate a sample.",
        ),
        (
            len(settings.label) > 1 or "{}" in "".join(settings.label),
            "More than one label a row",
            "Evaluate one label at a time, or a sample.",
        ),
        (settings.search, option("search"), "It needs the rows; evaluate a sample."),
        (settings.examples, option("examples"), "It needs the rows; evaluate a sample."),
        (settings.truth, option("truth"), "Join the labels in the engine."),
        (settings.id, option("id"), "Pairing two reports needs the rows; evaluate a sample."),
        (settings.score_is == "confidence", "A confidence", "Convert it in the engine."),
        (settings.predicted and settings.score, both, "Give one of them."),
    ):
        if refused:
            raise SettingsError(f"{what} does not work with a lazy frame. {advice}")
    return settings


def _edges(settings: Settings) -> list[float]:
    """Every number that may be a threshold."""
    numbers = (each for given in settings.threshold for each in (given.number, given.on_percent))
    return sorted({*USUAL_EDGES, *(each for each in numbers if each is not None)})


def _tally(
    groups: Groups, settings: Settings, score: str | None, single: bool
) -> tuple[Tally, Description]:
    """The groups' keys are understood as any table's columns are. Their sums are taken as given."""
    source = ListedReader(NAME, groups.keys.column_names, groups.keys.column, lambda _: NAME)
    table = Table(source, sums=groups.sums)
    keys = assemble(Dataset(table, None), settings, NAME, in_python=True)
    sums: dict[str, Any] = {name: table.summed(name) for name in groups.sums}
    model = keys.models[0]
    if score and model.values is not None:
        kind: Any = np.float32 if single else np.float64
        # A bin of rounding error has been moved to 0 or 1 as a whole.
        moved = sums["highest"] != model.values
        place, (low, high) = merge_bins(np.where(moved, model.values, sums["lowest"]), model.values)
        means = np.bincount(place, sums["score"]) / np.bincount(place, sums["weight"])
        bins = ScoreBins(low.astype(kind), high.astype(kind)) if (low < high).any() else None
        values = means.clip(low, high).astype(kind)[place]
        keys.models[0] = dataclasses.replace(model, values=values, bins=bins)
    design = Design(
        table.size, settings.level, sums["weight"], sums["square"], sums["cases"], rows=sums["rows"]
    )
    return make_tally(keys, design, sums.get("amount")), keys.description
