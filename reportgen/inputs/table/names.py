"""The names that people and tools give their columns."""

import re
from collections.abc import Collection, Iterable, Sequence

from reportgen import limits
from reportgen.errors import InputError, quoted

# The options that name one column each or, in Python, may give its values.
COLUMN_OPTIONS = ("predicted", "weight", "count", "cluster", "id", "split", "amount")

# fmt: off
LABELS = (
    "label", "labels", "y_true", "y_test", "y", "target", "actual", "truth", "ground_truth",
    "true_label", "actual_label", "true_class", "class", "outcome", "observed",
)
SCORES = (
    "score", "scores", "y_score", "probability", "probabilities", "proba", "prob", "y_prob",
    "y_proba", "y_pred_proba", "pred_proba", "pred_prob", "predicted_probability", "risk",
    "risk_score", "prediction_score", "confidence", "positive_probability",
)
PREDICTED = (
    "predicted", "prediction", "predict", "pred", "y_pred", "prediction_label", "predicted_label",
    "pred_label", "predicted_class", ".pred_class",
)
# Scores under these names are often those of the predicted class.
CONFIDENCES = ("prediction_score", "confidence")
# Beside a matrix of scores, the names of its classes.
CLASS_LISTS = ("classes", "classes_", "class_names", "target_names", "label_names", "labels")
# The column in which caret, and tidymodels, number the cases, and those that name the resample.
RESAMPLING = {"rowindex": ("resample",), ".row": ("id", "id2")}
IDS = r"(row|case|sample|example|instance|record|obs)?_?(id|index|idx)|row"

# How tools name the probability of a class: {} is the class, and {label} the label's column.
CLASS_COLUMNS = (
    "{label}_{}_PREDICTION",  # DataRobot
    "p{}",                    # H2O, for classes that are numbers
    ".pred_{}",               # tidymodels
    "P ({label}={})",         # KNIME
    "prediction_score_{}",    # PyCaret with raw_score
    "class_{}",               # DataRobot's prediction API
    "Probability:Class={}",   # CatBoost
    "prob_{}", "proba_{}", "probability_{}", "score_{}", "p_{}",
)
# fmt: on

# Words that, anywhere in a name, suggest a model's scores; and those that suggest classes.
SCORE_WORDS = (
    r"scores?|prob(a|as|s|ability|abilities)?|logits?|logprobs?|conf(idences?)?|softmax|likelihood"
    r"|pred(s|icted|ictions?)?|[py]hat|hat|p\d*|propensity"
)
LABEL_WORDS = r"labels?|class|target|truth|true|actual|outcome|obs(erved)?|gold|y|risk"


def words(name: str) -> list[str]:
    """A name's words, which are parted by any sign or as in camelCase."""
    return [word.lower() for word in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name) if word]


def has_word(name: str, pattern: str) -> bool:
    """Whether any whole word of a name matches."""
    return any(re.fullmatch(pattern, word) for word in words(name))


def suggests_a_role(name: str) -> bool:
    """Whether a name sounds like that of a label or a score."""
    return has_word(name, f"{SCORE_WORDS}|{LABEL_WORDS}")


def folded(name: str) -> str:
    """A column's name without what people vary: case, outer spaces and word separators.

    Labels have `spelling.plain` instead: as labels a-b and a_b differ, and as names 1 and 1.0 do.
    """
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"\ufeff').removeprefix("# ").casefold())


def class_in(pattern: str, column: str, label: str) -> str | None:
    """The class that a column's name stands for under a pattern, as it is spelled there."""
    before, after = (
        re.escape(part.replace("{label}", label)).replace(r"\ ", r"\s*")
        for part in pattern.split("{}", 1)
    )
    anything = r"-?\d[\d.]*|true|false" if pattern == "p{}" else ".+"
    found = re.fullmatch(f"{before}({anything}){after}", column.strip(), re.IGNORECASE | re.DOTALL)
    return found[1] if found and folded(column) not in PREDICTED else None


def respelt(pattern: str, columns: Sequence[str]) -> str:
    """A typed pattern with the word separator that the columns have, if none has its own."""
    spellings = (pattern, *(re.sub(r"[ _-]", sign, pattern) for sign in "_ -"))
    fitting = (each for each in spellings if any(class_in(each, name, "") for name in columns))
    return pattern if "{label}" in pattern else next(fitting, pattern)


def without_a_score_word(name: str) -> list[str]:
    """What is left of a name such as pred_spam, spam_score or pred_proba_spam."""
    run = rf"(?:{SCORE_WORDS})(?:[\W_](?:{SCORE_WORDS}))*"
    forms = (rf"{run}[\W_](?P<rest>.+)", rf"(?P<rest>.+?)[\W_]{run}")
    return [found["rest"] for form in forms if (found := re.fullmatch(form, name, re.IGNORECASE))]


def check_labels(where: str, labels: Collection[str]) -> None:
    """For the names of the several labels that a row can have."""
    if len(labels) > limits.LABELS:
        raise InputError(
            f"{where}: there are {len(labels):,} labels, and the limit is {limits.LABELS:,}."
        )
    check_length(where, "label", labels)


def check_length(where: str, what: str, shown: Iterable[str]) -> None:
    """For names that a report shows. A very long one would stall the layout of a PDF."""
    for name in shown:
        if len(name) > limits.NAME_CHARACTERS:
            raise InputError(
                f"{where}: the {what} {quoted(name)} has {len(name):,} characters, and the limit"
                f" for a name is {limits.NAME_CHARACTERS}. Shorten it."
            )
