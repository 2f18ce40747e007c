"""Options as keywords. Editors need each one written out, and a test holds them to the settings."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, ParamSpec, SupportsFloat, TypeVar

from reportgen.errors import SettingsError, quoted, suggestion

P = ParamSpec("P")
T = TypeVar("T")

PathLike = str | os.PathLike[str]
# A column's name, or a value for each row.
Column = str | Iterable[Any]
# A repeatable option's one value, or several.
Texts = str | Iterable[str]
# The same for KEY=VALUE, which a dict can give too.
Pairs = Texts | Mapping[Any, object]
# A number, or text such as "35%" or a goal.
Number = SupportsFloat | str
Thresholds = Number | Iterable[Number] | Mapping[Any, Number]
Paper = Literal["a4", "letter"]
PassOrFail = Literal["pass", "fail"]


def suggesting(function: Callable[P, T]) -> Callable[P, T]:
    """Refuse an unknown keyword as any wrong setting is refused, naming the nearest."""
    parameters = inspect.signature(function).parameters.values()
    known = [each.name for each in parameters if each.kind is not each.VAR_POSITIONAL]

    @functools.wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords:
            if name not in known:
                raise SettingsError(
                    f"{function.__name__} has no keyword {quoted(name)}.{suggestion(name, known)}"
                )
        return function(*arguments, **keywords)

    return checked


def given(arguments: Mapping[str, Any], *others: str) -> dict[str, Any]:
    """The options that a call has set, from its `locals()` and the names that are no options."""
    return {
        name: value for name, value in arguments.items() if value is not None and name not in others
    }
