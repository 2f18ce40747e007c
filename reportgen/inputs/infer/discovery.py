"""Finding the model's scores where no --score names it."""

import numpy as np
import pyarrow as pa

from reportgen import limits
from reportgen.document import Notice
from reportgen.errors import InputError, listed, quoted
from reportgen.findings.words import named
from reportgen.inputs.infer.classes import FRACTION, Classes
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.infer.vectors import is_vector
from reportgen.inputs.readers.typed import leaves
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column, as_text, matches
from reportgen.settings.options import Settings

# Words that a feature's name, such as credit_score, is unlikely to hold.
MODEL_WORDS = r"prob(a|as|s|ability|abilities)?|logits?|logprobs?|softmax|pred(s|icted|ictions?)?"
UNIT_INTERVAL = r"^(0?[.,]\d+|[01]([.,]0*)?|\d([.,]\d+)?e-\d+|)$"


def discover(roles: Roles, observed: Classes, settings: Settings) -> None:
    """Where no --score is given, fill in the one model that the columns' names point to."""
    if roles.predicted and settings.score_is is None:
        return  # predicted classes alone were asked for
    table = roles.data.table
    found = [ModelColumns(each.name, each) for each in roles.conventional(names.SCORES)]
    many = len(observed.names) > 2 and not settings.one_vs_rest
    patterns = []
    for pattern in (*names.CLASS_COLUMNS, "{}"):
        covered = np.count_nonzero(
            Classes(list(roles.class_columns(pattern))).positions(observed.names) >= 0
        )
        # One fitting column may be chance, where it is a bare name or a score has its usual one.
        if covered >= (max(2, len(observed.names) // 2 + 1) if pattern == "{}" or found else 1):
            patterns.append(ModelColumns("model", pattern=pattern))
    # Columns such as class_a may also be the label over again, as 0 or 1.
    patterns = [p for p in patterns if p.pattern != "class_{}" or _any_fractions(roles, p.pattern)]
    # DataRobot writes both, and its positive class need not be the user's.
    is_spare = all(names.folded(each.name) == "positive_probability" for each in found)
    found = patterns if (many or is_spare) and patterns else found + patterns
    if not found:
        # Under a name such as "prediction" there may be scores or classes.
        guesses = roles.conventional(names.PREDICTED)
        fractional = [each for each in guesses if has_fractions(each.read())]
        if len(guesses) == 1 and not fractional and settings.score_is is None:
            roles.predicted = guesses[0]
            if likely := [name for name, is_sure in _could_be_scores(roles) if is_sure]:
                raise InputError(
                    f"{table.name}: {listed(likely, 4, 'or')} may hold the model's scores. Name"
                    " them with --score or, to report on the classes alone, add --predicted"
                    f" {quoted(guesses[0].name)}."
                )
            return
        found = [ModelColumns(each.name, each) for each in fractional]
    if len(found) != 1:
        could = listed(each.field.name if each.field else each.pattern for each in found)
        raise InputError(
            f"{table.name}: say which column holds the score, with --score, or the predicted class,"
            " with --predicted. " + (f"{could} each could." if found else table.overview)
        )
    roles.models = found


def _any_fractions(roles: Roles, pattern: str) -> bool:
    return any(has_fractions(each.read()) for each in roles.class_columns(pattern).values())


def has_fractions(column: Column) -> bool:
    return is_vector(column) or bool(matches(column.categories().texts, FRACTION).any())


def _could_be_scores(roles: Roles) -> list[tuple[str, bool]]:
    """Unused columns that look like scores in their first rows, and whether they surely are."""
    table = roles.data.table
    taken = {each.position for each in (*roles.texts, *roles.numbers) if each.table is table}
    found = []
    for column in table.sample(set(range(len(table.names))) - taken).values():
        for texts in map(as_text, leaves(column.cells)):
            in_unit = matches(texts.drop_null(), UNIT_INTERVAL).all()
            has_several = pa.types.is_nested(column.cells.type) or matches(texts, r"^[\[({]").any()
            if matches(texts, r"\d\.\d" if has_several else FRACTION).any():
                is_named = names.has_word(column.name, names.SCORE_WORDS)
                is_sure = in_unit or has_several or names.has_word(column.name, MODEL_WORDS)
                if column.name and (is_named or in_unit):
                    found.append((column.name, bool(is_named and is_sure)))
                    break
    return sorted(found, key=lambda each: not each[1])


def unused_score_notices(roles: Roles) -> list[Notice]:
    """For a report on predicted classes alone."""
    if not (found := _could_be_scores(roles)):
        return []
    name = found[0][0][: limits.NAME_CHARACTERS]
    others = f", like {len(found) - 1:,} more" if len(found) > 1 else ""
    text = (
        f"Only the predicted classes were used. Column {named(name)} may hold the model's"
        f" scores{others}; given as the score, it would add curves and calibration."
    )
    return [Notice("scores_unused", text)]
