"""Finding the model's scores where no --score names it."""

from reportgen import limits
from reportgen.document import Notice
from reportgen.errors import InputError, listed, option
from reportgen.findings.words import named
from reportgen.inputs.infer.classes import Classes
from reportgen.inputs.infer.roles import ModelColumns, Roles
from reportgen.inputs.infer.vectors import is_vector
from reportgen.inputs.readers.typed import leaves
from reportgen.inputs.table import names
from reportgen.inputs.table.column import Column, as_text, matches
from reportgen.settings.options import Settings
from reportgen.text.numerals import FRACTION, UNIT_INTERVAL

# Words that a feature's name, such as credit_score, is unlikely to hold.
MODEL_WORDS = r"prob(a|as|s|ability|abilities)?|logits?|logprobs?|softmax|pred(s|icted|ictions?)?"


def discover(roles: Roles, observed: Classes, settings: Settings) -> None:
    """Where no --score is given, fill in the one model that the columns' names point to."""
    if roles.predicted and settings.score_is is None:
        return  # predicted classes alone were asked for
    table = roles.data.table
    found = [ModelColumns(each.name, each) for each in roles.conventional(names.SCORES)]
    many = len(observed.names) > 2 and not settings.one_vs_rest
    patterns = []
    for pattern in (*names.CLASS_COLUMNS, "{}"):
        classes = Classes(list(roles.class_columns(pattern)))
        covered = (classes.positions(observed.names) >= 0).sum()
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
                    f" them with {option('score')} or, to report on the classes alone, add"
                    f" {option('predicted', guesses[0].name)}."
                )
            return
        found = [ModelColumns(each.name, each) for each in fractional]
    if len(found) != 1:
        which = f"the score, with {option('score')}, or the predicted class, with"
        could = [each.field.name if each.field else each.pattern for each in found]
        raise table.unclear(f"{which} {option('predicted')}", could)
    roles.models = found


def _any_fractions(roles: Roles, pattern: str) -> bool:
    return any(has_fractions(each.read()) for each in roles.class_columns(pattern).values())


def has_fractions(column: Column) -> bool:
    """Whether a column holds vectors, or any number that is not whole."""
    return is_vector(column) or bool(matches(column.categories().texts, FRACTION).any())


def _could_be_scores(roles: Roles) -> list[tuple[str, bool]]:
    """Unused columns that look like scores in their first rows, and whether they surely are."""
    found = []
    for column in roles.sample_unused().values():
        for texts in map(as_text, leaves(column.cells)):
            in_unit = matches(texts.drop_null(), UNIT_INTERVAL).all()
            has_several = column.is_nested or matches(texts, r"^[\[({]").any()
            if matches(texts, r"\d\.\d" if has_several else FRACTION).any():
                is_named = names.has_word(column.name, names.SCORE_WORDS)
                is_sure = in_unit or has_several or names.has_word(column.name, MODEL_WORDS)
                if column.name and (is_named or in_unit):
                    found.append((column.name, bool(is_named and is_sure)))
                    break
    return sorted(found, key=lambda each: not each[1])


def unused_score_notices(roles: Roles) -> list[Notice]:
    """For a report on predicted classes alone: a notice if another column looks like scores."""
    if not (found := _could_be_scores(roles)):
        return []
    name = found[0][0][: limits.NAME_CHARACTERS]
    others = f", like {len(found) - 1:,} more" if len(found) > 1 else ""
    text = (
        f"Only the predicted classes were used. Column {named(name)} may hold the model's"
        f" scores{others}; given as the score, it would add curves and calibration."
    )
    return [Notice("scores_unused", text)]
