"""What a report calls its rows and classes."""

import re
import unicodedata
from dataclasses import dataclass

from reportgen.document import Evaluation, Result, Segment
from reportgen.errors import joined
from reportgen.text import formats

BLANK, POOLED = "(blank)", "(other)"
# Labels that say nothing without their column's name.
BARE_LABEL = re.compile(r"[-+]?[\d.]+|true|false|yes|no|[tfyn]", re.IGNORECASE)


def isolated(name: str) -> str:
    """A right-to-left name would pull the numbers and stops after it to its own left."""
    right_to_left = any(unicodedata.bidirectional(c) in ("R", "AL") for c in name)
    return name + "\N{LEFT-TO-RIGHT MARK}" if right_to_left else name


def named(name: str | None) -> str:
    """A user's name for something, in quotes, as it stands in a sentence."""
    return f"“{isolated(name or '')}”"


def some_of(names: list[str], last: str = "and") -> str:
    """The first five names, and how many more there are."""
    more = [f"{len(names) - 5:,} more"] if len(names) > 5 else []
    return joined([*map(named, names[:5]), *more], last)


def plural(count: float, noun: str, many: str | None = None) -> str:
    """A count with its noun: 1 row, 2 rows."""
    return f"{formats.count(count)} {noun if count == 1 else many or noun + 's'}"


def has_band(evaluation: Evaluation) -> bool:
    """Whether rows near the threshold go to a person."""
    return evaluation.lead.review is not None


def in_plain_words(evaluation: Evaluation, key: str, shown: str) -> str:
    """What a metric's value, as it is `shown`, means. ROC AUC is in the scores' own direction."""
    how = "scores lower than" if evaluation.lower_is_positive else "outscores"
    # Under a review band, a positive that is not flagged may still be caught.
    recall = (
        "it flags {} of the positives outright"
        if has_band(evaluation)
        else "it catches {} of the positives"
    )
    return {
        "recall": recall,
        "recall_with_review": "it flags or sends to review {} of the positives",
        "recall_micro": "it catches {} of the labels that apply",
        "any_false_alarm": "it flags {} of the rows that have no label",
        "f1_micro": "its micro F1 is {}",
        "average_precision_macro": "its average precision, for the average label, is {}",
        "roc_auc_macro": f"for the average label, a positive {how} a negative {{}} of the time",
        "fpr": "it flags {} of the negatives",
        "accuracy": "it is right {} of the time",
        "balanced_accuracy": "it recognises {} of the average class",
        "roc_auc": f"a positive {how} a negative {{}} of the time",
    }[key].format(shown)


def size_of(result: Result) -> float:
    """Its weight, so that counted rows give what the rows themselves would."""
    if cells := result.counts:
        return cells.tp + cells.fp + cells.fn + cells.tn
    if result.over_labels:
        return result.over_labels.total
    return sum(map(sum, result.confusion)) if result.confusion else result.rows


def group_name(segment: Segment) -> str:
    """The value that its rows share or, of crossed columns, both."""
    return ", ".join(BLANK if value is None else value for value in segment.values()) or BLANK


def segment_name(result: Result) -> str:
    """As `group_name`. A pool is one, whatever was crossed."""
    return POOLED if result.pooled else group_name(result.segment or {})


def conditions(segment: Segment) -> str:
    """region is “north” and age is “under 30”."""
    parts = (f"{isolated(key)} is {named(group_name({key: v}))}" for key, v in segment.items())
    return " and ".join(parts)


@dataclass(frozen=True)
class Words:
    """What sentences call the rows and the two classes."""

    unit: str
    positive: str
    negative: str
    # "635 were readmitted", but "635 had readmitted = 1".
    verb: str = "were"

    @classmethod
    def of(cls, evaluation: Evaluation, one_class: str | None = None) -> "Words":
        """With `one_class`, the words for that class against the rest."""
        chosen, column = evaluation.presentation, evaluation.data.label_column
        unit = isolated(chosen.unit or "cases")
        negative, positive = evaluation.classes[:2]
        if one_class is not None:
            bare = (BARE_LABEL.fullmatch(one_class) and len(one_class) > 1) or one_class.isdigit()
            name = isolated(f"{column} {one_class}" if bare else one_class)
            return cls(unit, name, "another class")
        is_rest, verb = evaluation.data.negative_is_rest, "were"
        if BARE_LABEL.fullmatch(positive) and not chosen.positive_name:
            negative = f"{column} ≠ {positive}" if is_rest else f"{column} = {negative}"
            positive, verb = f"{column} = {positive}", "had"
        elif chosen.positive_name and BARE_LABEL.fullmatch(positive if is_rest else negative):
            negative = f"not {chosen.positive_name}"
        elif is_rest:
            negative = f"not {positive}"
        positive, negative = chosen.positive_name or positive, chosen.negative_name or negative
        return cls(unit, isolated(positive), isolated(negative), verb)

    def were(self, count: float) -> str:
        """The verb after this count."""
        return "was" if count == 1 and self.verb == "were" else self.verb
