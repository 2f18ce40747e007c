"""What a threshold that was tuned on the reported rows will do on new ones."""

from reportgen.document import Estimate, Result
from reportgen.findings.words import Words
from reportgen.text import formats

HARDLY = "but that hardly flatters the figures: expect much the same on new ones."


def _about(share: float) -> str:
    return f"about {share:.0%}" if 0.1 <= share <= 0.97 else f"about {formats.percent(share)}"


def _flatters(*rates: Estimate) -> bool:
    """Half a point shows in a whole percent, and so does a fiftieth of a small rate."""
    return any(
        each.value - each.expected > min(0.005, each.value / 50)
        for each in rates
        if each.value is not None and each.expected is not None
    )


def on_new_rows(result: Result, words: Words) -> str:
    """A sentence on how much tuning flatters the figures, with those to expect."""
    start = f"The threshold was tuned on these {words.unit}"
    recall, precision = result.metrics["recall"], result.metrics["precision"]
    if recall.expected is None:
        return f"{start}, so expect it to do a little worse on new ones."
    if not _flatters(recall, precision):
        return f"{start}, {HARDLY}"
    verb = "flag outright" if result.review else "catch"
    text = (
        f"{start}, which flatters it. On new ones, expect it to {verb} {_about(recall.expected)}"
        f" of those that {words.verb} {words.positive}"
    )
    if precision.expected is None:
        return f"{text}."
    return f"{text}, and {_about(precision.expected)} of its flags to be right."


def review_on_new_rows(result: Result, words: Words) -> str:
    """The same for a review threshold."""
    start = f"The review threshold was tuned on these {words.unit}"
    if (caught := (own := result.metrics["recall_with_review"]).expected) is None:
        return f"{start}, so expect it to do a little worse on new ones."
    if not _flatters(own):
        return f"{start}, {HARDLY}"
    return (
        f"{start}. On new ones, expect {_about(caught)} of those that {words.verb} {words.positive}"
        " to be flagged or reviewed."
    )


def labels_on_new_rows(result: Result, words: Words) -> str:
    """The same for the thresholds of several labels."""
    start = f"The labels' thresholds were tuned on these {words.unit}"
    recall, precision = (result.metrics[f"{key}_micro"].expected for key in ("recall", "precision"))
    if recall is None or precision is None:
        return f"{start}, so expect them to do a little worse on new ones."
    macro = result.metrics["f1_macro"]
    if not _flatters(result.metrics["recall_micro"], result.metrics["precision_micro"], macro):
        return f"{start}, {HARDLY}"
    now, then = (formats.decimal(each or 0) for each in (macro.value, macro.expected))
    return (
        f"{start}, which flatters them. On new ones, expect the model to catch {_about(recall)} of"
        f" the labels that apply, and {_about(precision)} of its flags to be right. Expect a"
        f" macro F1 of {then}, not {now}."
    )
