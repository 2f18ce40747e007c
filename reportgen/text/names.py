"""Finding a name that a user typed among those that a report has."""

from collections.abc import Iterable

from reportgen.text.spelling import are_truth_values, loose, plain_among


def find_names(typed: str, known: Iterable[str | None]) -> list[str]:
    """The known name that is spelt so, or else those that differ only as in case or spaces."""
    names = [name for name in known if name is not None]
    key = loose if are_truth_values(names) else plain_among(names)
    return [typed] if typed in names else [name for name in names if key(name) == key(typed)]


def find_name(typed: str, known: Iterable[str | None]) -> str | None:
    """The first of `find_names`, if there is any."""
    return next(iter(find_names(typed, known)), None)
