"""The slices that a search found, in words."""

from reportgen.document import Evaluation, Notice, Search, Slice
from reportgen.findings.groups.weak_segments import TITLES
from reportgen.findings.words import conditions, has_band, in_plain_words, named, plural, some_of
from reportgen.text.formats import percent


def sentence(evaluation: Evaluation, search: Search, found: Slice) -> str:
    """Against the rival if the model is worse than that there, and else against the other rows."""
    key = (
        "recall_with_review" if found.metric == "recall" and has_band(evaluation) else found.metric
    )
    what = in_plain_words(evaluation, key, percent(found.rate.value or 0))
    than, against = "", f"{percent(found.elsewhere)} elsewhere"
    if found.worse:
        than = f" than {named(search.baseline)}"
        against = f"{percent(found.baseline_rate or 0)} for {named(search.baseline)}"
    return (
        f"The model {TITLES[found.metric]}{than} where {conditions(found.segment)}: there {what},"
        f" against {against}. Those {plural(found.rows, 'row')} hold"
        f" {percent(found.share_of_errors)} of its errors."
    )


def slice_notices(evaluation: Evaluation, model: str) -> list[Notice]:
    """One for each slice, if this is the model that was searched."""
    if not (search := evaluation.search) or search.model != model:
        return []
    return [
        Notice("weak_slice", sentence(evaluation, search, s), segment=s.segment, metric=s.metric)
        for s in search.slices
    ]


def outcome(search: Search) -> str:
    """What the search came to."""
    if not search.tried:
        return "There was nothing to search: no column divides the rows into large enough groups."
    columns, worse = plural(len(search.columns), "column"), sum(s.worse for s in search.slices)
    if not search.slices:
        return f"In {columns}, no slice stands out for its errors, beyond chance."
    errors = plural(len(search.slices), "slice stands", "slices stand")
    against = f" In {worse}, it is worse than {named(search.baseline)}." if worse else ""
    return f"In {columns}, {errors} out for the model's errors, beyond chance.{against}"


def skipped(search: Search) -> str:
    """The columns that were not searched, by reason."""
    reasons = dict.fromkeys(search.skipped.values())
    parts = [
        f"{some_of([name for name, own in search.skipped.items() if own == reason])} ({reason})"
        for reason in reasons
    ]
    return f"Not searched: {'; '.join(parts)}." if parts else ""
