"""Whether two reports can be held against each other, and which results correspond."""

from collections.abc import Sequence
from typing import Protocol

from reportgen.document import Evaluation, Result
from reportgen.errors import InputError, listed, option, quoted
from reportgen.findings.sources import Sources
from reportgen.text.names import find_name
from reportgen.text.spelling import loose, plain_group

UNLIKE = "The two reports can't be compared:"


class Named(Protocol):
    name: str


class Comparable(Protocol):
    """What says whether two reports can be compared. An archive's manifests have it too."""

    classes: list[str]
    level: float

    @property
    def labels(self) -> Sequence[Named]: ...


def check_comparable(old: Comparable, new: Comparable) -> None:
    """Refuse two reports with other classes or labels, or with intervals at other levels."""
    before, after = ([loose(name, plain_group) for name in each.classes] for each in (old, new))
    if old.labels or new.labels:
        _check_labels(*({loose(x.name, plain_group): x.name for x in r.labels} for r in (old, new)))
    elif max(len(before), len(after)) > 2:
        if set(before) != set(after):
            raise InputError(
                f"{UNLIKE} the old one has the classes {listed(old.classes)}, the new one"
                f" {listed(new.classes)}."
            )
    elif before[1] != after[1]:
        raise InputError(
            f"{UNLIKE} the positive class is {quoted(old.classes[1])} in the old one and"
            f" {quoted(new.classes[1])} in the new one."
        )
    if old.level != new.level:
        raise InputError(
            f"{UNLIKE} their intervals have the levels {old.level} and {new.level}. Build the new"
            f" one with {option('level', old.level)}."
        )


def _check_labels(old: dict[str, str], new: dict[str, str]) -> None:
    """A figure over all the labels would change with the set of them alone."""
    if not (old and new):
        raise InputError(
            f"{UNLIKE} only the {'old' if old else 'new'} one has several labels a row."
        )
    parts = [
        f"only the {side} one has {listed(own[key] for key in own if key not in other)}"
        for side, own, other in (("old", old, new), ("new", new, old))
        if own.keys() - other.keys()
    ]
    if parts:
        raise InputError(
            f"{UNLIKE} of the labels, {' and '.join(parts)}. Build both with those that they share."
        )


def same_label(name: str, other: Evaluation) -> Evaluation:
    """Another report's own for this label. The two have been found comparable."""
    wanted = loose(name, plain_group)
    # Spelling each of thousands of labels plainly for each would be slow, and is seldom needed.
    exact = [each.name for each in other.labels if each.name == name]
    alike = (each.name for each in other.labels if loose(each.name, plain_group) == wanted)
    return other.of_label(next(iter(exact or alike)))


def judged_source(evaluation: Evaluation) -> str | None:
    """The source that a rule or a comparison is about, unless it names another.

    That is the primary one. But the stored choice is not trusted with training data or one fold,
    unless --primary made it.
    """
    sources, primary = Sources.of(evaluation), evaluation.primary
    if "primary" in evaluation.settings or not (
        (sources.is_training(primary) and not evaluation.lead.is_cross_validated)
        or primary in sources.folds
    ):
        return primary
    if sources.primary in sources.folds:
        raise InputError(
            f"The report on {evaluation.data.name} has the folds {listed(sources.folds, 3)} apart,"
            " and one can't stand for all. Build it again, which takes them together, or add"
            " [source=*] to a rule."
        )
    return sources.primary


def counterpart(result: Result, new: Evaluation, old: Evaluation) -> Result | None:
    """The old report's result for a whole source: of the model of that name, else of its lead."""
    split = result.split if result.split is None else find_name(result.split, old.splits)
    name = find_name(result.model, (model.name for model in old.models))
    is_found = split in old.splits and (split is None) == (result.split is None)
    # A namesake may be among what is missing.
    if not is_found:
        old.need("sources")
    if name is None:
        old.need("models")
    if not is_found and result.split != judged_source(new):
        return None
    return old.result(name or old.lead_model, split if is_found else judged_source(old))


def leading_pair(old: Evaluation, new: Evaluation) -> tuple[Result, Result]:
    """What the new report's lead is held against, and that lead. Unlike reports are refused."""
    for each in (old, new):
        each.need("labels")  # without their names, they could be any
    check_comparable(old, new)
    now = new.result(new.lead_model, judged_source(new))
    before = counterpart(now, new, old)
    assert before
    return before, now
