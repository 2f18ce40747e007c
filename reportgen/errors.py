"""The exceptions that users can meet. Each says where, what was found and what to do."""

import difflib
import re
import shlex
from collections.abc import Callable, Iterable

# A message holds an option's name and value between these noncharacters, until it is spelt.
OPEN, VALUE, CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
MENTION = re.compile(f"{OPEN}(\\w+)(?:{VALUE}([^{CLOSE}]*))?{CLOSE}")
# From an option's name and value, if it has one, to the words of one interface.
Spelling = Callable[[str, str | None], str]


def option(name: str, value: object = None) -> str:
    """Mention an option in a message. The value is True for a switch, or COL for any column."""
    return OPEN + name + ("" if value is None else VALUE + quoted(value)[1:-1]) + CLOSE


def as_flag(name: str, value: str | None = None) -> str:
    """--positive dog, quoted where a shell needs it."""
    flag = "--" + name.replace("_", "-")
    return flag if value in (None, "True") else f"{flag} {shlex.quote(value or '')}"


def as_keyword(name: str, value: str | None = None) -> str:
    """positive="dog"."""
    is_bare = value is None or re.fullmatch(r"True|[A-Z]{3,}", value)
    return f"{name}={value or ''}" if is_bare else f'{name}="{value}"'


class Message(Exception):
    """An error or a warning. As text it names keywords, and the command line has it name flags."""

    @property
    def options(self) -> list[str]:
        """The names of the options that it mentions."""
        return [found[1] for found in MENTION.finditer(super().__str__())]

    def spelt(self, spelling: Spelling) -> str:
        return MENTION.sub(lambda found: spelling(found[1], found[2]), super().__str__())

    def __str__(self) -> str:
        return self.spelt(as_keyword)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class ReportgenError(Message):
    """The base of every error that reportgen raises on purpose."""


class InputError(ReportgenError, ValueError):
    """The predictions, or a saved report, can't be used as they are."""


class SettingsError(ReportgenError, ValueError):
    """An option is wrong, or does not fit the data."""


class OutputError(ReportgenError):
    """A result can't be written."""


class PdfUnavailableError(OutputError):
    """This machine can't make a PDF: it lacks Pango, or can't run the chart renderer."""


class ReportgenWarning(Message, UserWarning):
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
