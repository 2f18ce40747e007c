"""Finding the labels' names among those of the scores, and the columns that score them."""

import contextlib
import re
from itertools import takewhile

import numpy as np

from reportgen.errors import InputError, option
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.discovery import has_fractions
from reportgen.inputs.infer.named_scores import read_pairs
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.infer.vectors import is_vector
from reportgen.inputs.readers.typed import leaves
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column, as_text, matches
from reportgen.inputs.table.dataset import Field
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Ints
from reportgen.text.numerals import UNIT_INTERVAL

NO_LABELS = f"{names.SCORE_WORDS}|weights?|thresholds?"


def places_among(wanted: list[str], known: list[str], as_they_are: bool = False) -> Ints:
    """Where each label is among other names, or -1.

    y_spam and y_abuse fit spam and abuse and, unless those are taken `as_they_are`, p_spam and
    p_abuse.
    """
    tried = []
    for ours in (wanted, _without_affixes(wanted)):
        for theirs in [known] if as_they_are else [known, _without_affixes(known)]:
            places = Classes(theirs).positions(ours)
            if (places < 0).any():
                alike = {names.folded(name): at for at, name in enumerate(theirs)}
                places = np.where(
                    places < 0, [alike.get(names.folded(n), -1) for n in ours], places
                )
            if (places >= 0).all():
                return places
            tried.append(places)
    return max(tried, key=lambda places: int(np.count_nonzero(places >= 0)))


def _without_affixes(labels: list[str]) -> list[str]:
    """Without the whole words that all begin or end with."""
    if len(labels) < 2:
        return labels

    def shared(texts: list[str]) -> int:
        alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        return len(re.sub(r"[^\W_]+$", "", "".join(letters[0] for letters in alike)))

    start, end = shared(labels), shared([name[::-1] for name in labels])
    return [name[start : len(name) - end] or name for name in labels]


def scored_labels(roles: Roles, settings: Settings, likely: list[str]) -> Classes:
    """Whatever the options, or the names of columns and fields, say may have a score."""
    table, found = roles.data.table, list(settings.classes)
    patterns = [*filter(None, (roles.predicted_pattern, *(m.pattern for m in roles.models)))]
    fields = [model.field for model in roles.models if model.field]
    if not roles.models:
        patterns += [*names.CLASS_COLUMNS, "{}"]
        fields = roles.conventional(names.SCORES)
        found += [stem for name in table.names for stem in names.without_a_score_word(name)]
    found += [name for pattern in patterns for name in roles.class_columns(pattern)]
    for column in table.sample(each.position for each in fields).values():
        found += table.reader.vector_classes.get(column.name, [])
        with contextlib.suppress(InputError):
            found += pairs.classes if (pairs := read_pairs(column, Classes(likely))) else []
    return Classes(found)


def discover(roles: Roles, labels: list[str]) -> None:
    """Fill in the one model that the columns' names point to, or else its decisions."""
    table, samples = roles.data.table, roles.sample_unused()
    found: dict[ModelColumns, Column] = {}
    for pattern in _patterns(roles, labels):
        fields = roles.class_columns(pattern)
        places = places_among(labels, list(fields), as_they_are=True)
        if np.count_nonzero(places >= 0) > len(labels) / 2:
            own = [list(fields.values())[at].position for at in places[places >= 0][:20]]
            columns = [samples[at] for at in own if at in samples]
            if columns:
                found[ModelColumns("model", pattern=pattern)] = max(columns, key=_holds_scores)
    for at, column in samples.items():
        is_usual = names.folded(column.name) in names.PREDICTED
        has_several = is_vector(column) or column.starts_like(r"^[({]")
        if is_usual or (has_several and names.has_word(column.name, names.SCORE_WORDS)):
            found[ModelColumns(column.name, Field(table, at))] = column
    models = [model for model, column in found.items() if _holds_scores(column)]
    if len(models) == 1:
        roles.models = models
    elif not models and len(found) == 1:
        roles.predicted, roles.predicted_pattern = (only := next(iter(found))).field, only.pattern
    else:
        which = f"the scores, as in {option('score', 'p_{}')}, or the predicted labels, with"
        could = [each.pattern or each.name for each in models or found]
        raise table.unclear(f"{which} {option('predicted')}", could)


def _patterns(roles: Roles, labels: list[str]) -> list[str]:
    """What is around a label in the columns' names, where that is nothing or suggests scores."""
    found = []
    for label in {*labels[:3], *_without_affixes(labels)[:3]}:
        words = r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", label)))
        # Not within a longer word or number, as label 1 is in p_10.
        spelt = re.compile(rf"(?<!\d)(?i:{words})(?![a-z\d])")
        for name in roles.data.table.names:
            for hit in spelt.finditer(name):
                found.append(f"{name[: hit.start()]}{{}}{name[hit.end() :]}")
    usual = {"{}", *(each.casefold() for each in names.CLASS_COLUMNS)}
    distinct = {each.casefold(): each for each in sorted(found)}
    return [
        p for key, p in distinct.items() if key in usual or names.has_word(p, names.SCORE_WORDS)
    ]


def _holds_scores(column: Column) -> bool:
    if not (is_vector(column) or column.starts_like(r"^\{")):
        return has_fractions(column)
    return any(matches(as_text(each), r"\d\.\d*[1-9]").any() for each in leaves(column.cells))


def with_unseen(roles: Roles, fields: dict[str, Field], labels: list[str]) -> dict[str, Field]:
    """Of columns that are named after labels, those that occur and the probabilities next to them.

    Only its place tells the score of a label that no row has from a feature.
    """
    columns, samples = list(fields), roles.sample_unused()
    seen = {fields[columns[at]].position for at in places_among(labels, columns, True) if at >= 0}

    def is_score(position: int) -> bool:
        column = samples.get(position)
        if not column or column.is_nested or names.has_word(column.name, NO_LABELS):
            return False
        in_unit = matches(as_text(column.cells).drop_null(), UNIT_INTERVAL).all()
        return bool(in_unit and has_fractions(column))

    for position in sorted(seen):
        for step in (-1, 1):
            beside = position + step
            while beside not in seen and is_score(beside):
                seen.add(beside)
                beside += step
    return {name: field for name, field in fields.items() if field.position in seen}
