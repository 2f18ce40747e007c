"""Which of a lazy frame's columns the report needs, and as what."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import narwhals as nw
import pyarrow.compute as pc

from reportgen import limits
from reportgen.errors import InputError, SettingsError, option, quoted
from reportgen.inputs.folds.producers import find_resamples
from reportgen.inputs.folds.repeats import REPEAT_COLUMNS
from reportgen.inputs.infer.candidates import CONFIG
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.discovery import discover
from reportgen.inputs.infer.labels import LabelColumn, observed_classes
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.infer.score_columns import class_fields, vector_classes
from reportgen.inputs.multilabel import matching
from reportgen.inputs.readers.reader import ListedReader
from reportgen.inputs.table.column import Column, is_list, to_numpy
from reportgen.inputs.table.dataset import Dataset, Field
from reportgen.inputs.table.table import Table
from reportgen.settings.options import Settings
from reportgen.tally.engines.frames import collect

FIRST_ROWS = 200
# A key with too many values nearly always shows it in so many rows.
FIRST_LOOK = 20 * limits.ENGINE_GROUPS


@dataclass(frozen=True)
class Source:
    """A lazy frame, in which `inner` gives each column's name. `name` is how messages call it."""

    name: str
    frame: Any
    inner: dict[str, str]
    is_file: bool = False
    # For a text file: its decimal mark, and how its columns of text become numbers.
    decimal: str | None = None
    parse: Callable[[Any, list[str], list[str]], Any] | None = None


@dataclass(frozen=True)
class Columns:
    """The columns by their own names. The `settings` name all that was found without them."""

    source: Source
    settings: Settings
    roles: Roles
    # Those that are grouped by. Some are labels, some divide or filter the rows, and of those
    # some only make segments.
    keys: list[str]
    truths: list[str]
    dividing: list[str]
    segments: list[str]
    folds: list[str]
    split: str | None
    # By model: its columns by their class or label, or its only one under "".
    scores: dict[str, dict[str, str]]
    # Those of "weight", "count" and "amount" that are given.
    measures: dict[str, str]
    cluster: str | None
    case: str | None

    @property
    def score_columns(self) -> list[str]:
        return list(dict.fromkeys(name for own in self.scores.values() for name in own.values()))

    @property
    def used(self) -> list[str]:
        named = *self.keys, *self.score_columns, *self.measures.values(), self.cluster, self.case
        return list(dict.fromkeys(filter(None, named)))

    @property
    def needs_rows(self) -> bool:
        """Whether some variance can't be had from sums by bin."""
        return bool(self.cluster or self.case) or len(self.score_columns) > 1

    def number(self, name: str) -> Any:
        """A column as floats."""
        return nw.col(self.source.inner[name]).cast(nw.Float64)


def refuse_unsupported(settings: Settings) -> None:
    """The options that need every row, or a step that the engine is better at."""
    sample = "It needs the rows: evaluate a sample in memory."
    for refused, what, advice in (
        (settings.search, option("search"), sample),
        (settings.examples, option("examples"), sample),
        (settings.truth, option("truth"), "Join the labels on first."),
        (settings.score_is == "confidence", option("score_is", "confidence"), "Convert it first."),
        (
            settings.predicted and settings.score,
            f"{option('predicted')} beside a score",
            "Give one.",
        ),
    ):
        if refused:
            raise SettingsError(f"{what} does not work with an engine. {advice}")


def find_columns(source: Source, settings: Settings) -> Columns:
    """Settle each column's role from the names, the first rows and the labels that occur."""
    roles = _roles(source, settings)
    names = list(source.inner)
    truths = [names[each.position] for each in roles.truths]
    _refuse_nested(source, truths, " For several labels a row, give each label a column.")
    _refuse_many_values(source, truths)

    @cache
    def observed() -> tuple[Column, Classes]:
        found = collect(source.frame.select(source.inner[truths[0]]).unique()).column(0)
        label = Column(truths[0], found, source.name, lambda _: source.name)
        return label, observed_classes(LabelColumn(label), None, list(settings.classes))

    if not (roles.models or roles.predicted or roles.predicted_pattern):
        if roles.labels:
            matching.discover(roles, list(roles.labels))
        else:
            discover(roles, observed()[1], settings)
    scores, given = {}, []
    for model in roles.models:
        if model.field is None:
            scores[model.name] = _by_class(model, roles, observed, settings, names)
            given.append(f"{model.name}={model.pattern}")
            continue
        name = names[model.field.position]
        scores[model.name] = {"": name}
        if _is_list(source, name):
            source, scores[model.name] = _unpacked(source, model.field, roles, observed, settings)
            name += "[{}]"
        given.append(f"{model.name}={name}")

    def named(*fields: Field | None) -> list[str]:
        return list(dict.fromkeys(names[each.position] for each in fields if each))

    pattern = roles.predicted_pattern
    decisions = list(roles.class_columns(pattern).values()) if pattern else [roles.predicted]
    filters = [roles.data.find(each.column, option("where")) for each in roles.conditions]
    # Tuning candidates and unnamed repeats are kept apart, to be noticed as a file's are.
    telling = roles.conventional((CONFIG,))
    telling += roles.unused(REPEAT_COLUMNS) if roles.folds and not roles.case else []
    others = named(*roles.truths, *decisions, roles.split, *roles.folds, *filters, *telling)
    segments = [name for name in named(*roles.by) if name not in others]
    measures = {k: name for k in ("weight", "count", "amount") for name in named(getattr(roles, k))}
    dividing = named(roles.split, *roles.folds, *filters, *roles.by)
    label = settings.label or tuple(truths)
    predicted = pattern or next(iter(named(roles.predicted)), None)
    split, cluster, case = (
        next(iter(named(x)), None) for x in (roles.split, roles.cluster, roles.case)
    )
    final = replace(settings, label=label, score=tuple(given), predicted=predicted)
    found = Columns(
        source, final, roles, [*others, *segments], truths, dividing, segments,
        named(*roles.folds), split, scores, measures, cluster, case,
    )  # fmt: skip
    return _checked(found, named(*roles.by))


def _roles(source: Source, settings: Settings) -> Roles:
    """Their first rows are fetched only if a role depends on them."""
    aliases, kinds = list(source.inner.values()), source.frame.collect_schema()

    @cache
    def first() -> Any:
        plain = [each for each in aliases if not _is_opaque(kinds[each])]
        return collect(source.frame.select(plain).head(FIRST_ROWS))

    unread = [name for name, alias in source.inner.items() if _is_opaque(kinds[alias])]

    def cells(at: int) -> Any:
        if _is_opaque(kinds[aliases[at]]):
            raise _not_a_number(source, list(source.inner)[at])
        return first()[aliases[at]]

    reader = ListedReader(source.name, list(source.inner), cells, unread=unread)
    roles = Roles(Dataset(Table(reader, source.decimal), None), settings)
    find_resamples(roles)
    return roles


def _is_opaque(kind: Any) -> bool:
    return bool(kind in (nw.Unknown, nw.Object) or isinstance(kind, nw.Struct))


def _is_list(source: Source, name: str) -> bool:
    kind = source.frame.collect_schema()[source.inner[name]]
    return isinstance(kind, nw.List | nw.Array) and kind.inner.is_numeric()


Observed = Callable[[], tuple[Column, Classes]]


def _by_class(
    model: ModelColumns, roles: Roles, observed: Observed, settings: Settings, names: list[str]
) -> dict[str, str]:
    assert model.pattern
    if roles.labels:
        fields = roles.class_columns(model.pattern)
        places = matching.places_among(list(roles.labels), list(fields), as_they_are=True)
        fields = {name: each for at, (name, each) in enumerate(fields.items()) if at in places}
        if not fields:
            raise InputError(
                f"{roles.data.table.name}: {option('score', model.pattern)} fits no label's column."
                f" {roles.data.table.overview}"
            )
    else:
        fields = class_fields(model.pattern, roles, observed()[1], settings)
    return {name: names[each.position] for name, each in fields.items()}


def _unpacked(
    source: Source, field: Field, roles: Roles, observed: Observed, settings: Settings
) -> tuple[Source, dict[str, str]]:
    """With a column for each value of a column of vectors. One of another length has none."""
    name, column = list(source.inner)[field.position], field.read()
    assert is_list(column.cells.type)
    width = int(to_numpy(pc.list_value_length(column.cells)).max())
    if len(roles.labels) == width:
        classes = list(settings.classes or roles.labels)
    else:
        classes = vector_classes(column, width, roles, observed()[1], settings, not source.is_file)
    alias = source.inner[name]
    vector = nw.col(alias).cast(nw.List(source.frame.collect_schema()[alias].inner))
    whole = nw.when(vector.list.len() == width).then(vector)
    added = {f"{name}[{each}]": f"{alias}_{at}" for at, each in enumerate(classes)}
    frame = source.frame.with_columns(
        whole.list.get(at).alias(own) for at, own in enumerate(added.values())
    )
    found = replace(source, frame=frame, inner=source.inner | added)
    return found, dict(zip(classes, added, strict=True))


def _checked(columns: Columns, by: list[str]) -> Columns:
    """With only the columns that are used, each of a type that fits its role."""
    source, inner = columns.source, columns.source.inner
    if (most := max(map(len, columns.scores.values()), default=0)) > limits.ENGINE_CLASSES:
        raise InputError(
            f"{source.name}: a model has {most:,} scores a row, and an engine takes at most"
            f" {limits.ENGINE_CLASSES}. Give its answers to {option('predicted')} instead."
        )
    if most > 1 and len(columns.truths) == 1 and columns.settings.score_is == "logit":
        raise SettingsError(
            f"{option('score_is', 'logit')} for each class does not work with an engine. Take"
            " their softmax first."
        )
    numbers = list(dict.fromkeys([*columns.score_columns, *columns.measures.values()]))
    frame = source.frame.select(inner[name] for name in columns.used)
    if source.parse:
        texts = [inner[name] for name in columns.used if name not in numbers]
        frame = source.parse(frame, texts, [inner[name] for name in numbers])
    kinds = frame.collect_schema()
    source = replace(source, frame=frame)
    for name in (each for each in numbers if not kinds[inner[each]].is_numeric()):
        raise _not_a_number(source, name)
    _refuse_nested(source, [*columns.keys, *filter(None, (columns.cluster, columns.case))])
    if dates := [inner[name] for name in by if kinds[inner[name]] == nw.Datetime]:
        source = replace(source, frame=frame.with_columns(nw.col(c).dt.date() for c in dates))
    if others := columns.keys[len(columns.truths) :]:
        _refuse_many_values(source, others)
    return replace(columns, source=source)


def _not_a_number(source: Source, name: str) -> InputError:
    kind = source.frame.collect_schema()[source.inner[name]]
    return InputError(
        f"{source.name}: column {quoted(name)} is of type {kind}, not a number. Cast it in the"
        " engine; turn a Spark vector into an array with vector_to_array."
    )


def _refuse_nested(source: Source, names: list[str], advice: str = "") -> None:
    kinds = source.frame.collect_schema()
    for name in (each for each in names if kinds[source.inner[each]].is_nested()):
        raise InputError(
            f"{source.name}: column {quoted(name)} holds several values a row, and an engine needs"
            f" one.{advice}"
        )


def _refuse_many_values(source: Source, names: list[str]) -> None:
    aliases = [source.inner[name] for name in names]
    first = source.frame.select(aliases).head(FIRST_LOOK)
    found = collect(first.select(nw.col(each).n_unique() for each in aliases))
    for name, cells in zip(names, found.columns, strict=True):
        check_values(source, name, cells[0].as_py() or 0)


def check_values(source: Source, name: str, count: int) -> None:
    """Refuse a column to group by that has at least `count` different values, if too many."""
    if count > limits.ENGINE_GROUPS:
        raise InputError(
            f"{source.name}: column {quoted(name)} holds {count:,} different values or more, and"
            f" an engine groups by at most {limits.ENGINE_GROUPS:,}. Cut it into bands first."
        )
