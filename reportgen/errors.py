"""The exceptions that users can meet. Each says where, what was found and what to do."""

import difflib
from collections.abc import Iterable


class ReportgenError(Exception):
    """The base of every error that reportgen raises on purpose."""


class InputError(ReportgenError, ValueError):
    """The predictions, or a saved report, can't be used as they are."""


class SettingsError(ReportgenError, ValueError):
    """An option is wrong, or does not fit the data."""


class OutputError(ReportgenError):
    """A result can't be written."""


class PdfUnavailableError(OutputError):
    """This machine can't make a PDF: it lacks Pango, or can't run the chart renderer."""


class ReportgenWarning(UserWarning):
    """A result was made, but differs from what was asked for."""


def quoted(value: object) -> str:
    """Show a user's value in a message: short, and harmless in a terminal."""
    text = str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return '"' + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + '"'


def listed(values: Iterable[object], most: int = 8, last: str = "and") -> str:
    names = list(values)
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown, last)


def joined(parts: list[str], last: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """' Did you mean "x"?', or nothing where no name is close."""
    names = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(typed.casefold(), names, n=1)
    return f" Did you mean {quoted(names[close[0]])}?" if close else ""
