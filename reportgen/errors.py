"""The exceptions that users can meet. Each says where, what was found and what to do."""

import difflib
import json
import re
import shlex
from collections.abc import Callable, Iterable

# Until it is spelt, a message holds an option's name and JSON value between these noncharacters.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
MENTION = re.compile(f"{OPEN}(\\w+) ([ -~]+){CLOSE}")
OptionValue = str | float | list[str] | None
# From an option's name and value, if it has one, to the words of one interface.
Spelling = Callable[[str, OptionValue], str]


def option(name: str, value: object = None) -> str:
    """Mention an option in a message. The value is True for a switch, and a list for repeats."""
    if isinstance(value, list | tuple):
        value = list(map(str, value))
    elif not isinstance(value, int | float | None):
        value = str(value)
    return f"{OPEN}{name} {json.dumps(value)}{CLOSE}"


def as_flag(name: str, value: OptionValue = None) -> str:
    """--positive dog, quoted so that it can be pasted into a POSIX shell."""
    flag = "--" + name.replace("_", "-")
    if value is None or value is True:
        return flag
    if isinstance(value, list):
        return " ".join(as_flag(name, each) for each in value)
    text = _printable(str(value))
    # After a space, a value such as -ve would be taken for another flag.
    return flag + ("=" if re.match(r"-(?!\d*\.?\d+$)", text) else " ") + shlex.quote(text)


def as_keyword(name: str, value: OptionValue = None) -> str:
    """positive="dog", as valid Python."""
    literal = str(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
    return f"{name}={'' if value is None else _printable(literal)}"


class Message(Exception):
    """An error or a warning. As text it names keywords, and the command line has it name flags."""

    @property
    def options(self) -> list[str]:
        """The names of the options that it mentions."""
        return [found[1] for found in MENTION.finditer(super().__str__())]

    def spelt(self, spelling: Spelling) -> str:
        """The text in one interface's words. Options side by side become a list of arguments."""
        separator = ", " if spelling is as_keyword else " "
        text = super().__str__().replace(CLOSE + OPEN, CLOSE + separator + OPEN)
        return MENTION.sub(lambda found: spelling(found[1], json.loads(found[2])), text)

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
    return '"' + _printable(text if len(text) <= 60 else text[:57] + "...") + '"'


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def listed(values: Iterable[object], most: int = 8, last: str = "and") -> str:
    """Values in quotes, as in '"a", "b" and 3 more'."""
    names = list(values)
    shown = [quoted(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return joined(shown, last)


def joined(parts: list[str], last: str = "and") -> str:
    """'a, b and c'."""
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """' Did you mean "x"?', or nothing where no name is close or the closest reads as typed."""
    names = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(typed.casefold(), names, n=1)
    shown = quoted(names[close[0]] if close else typed)
    return "" if shown == quoted(typed) else f" Did you mean {shown}?"
