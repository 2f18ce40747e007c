"""What the commands share: their settings, and what they print."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reportgen.document import Gate
from reportgen.errors import SettingsError, option
from reportgen.findings.gate.gate_text import as_text
from reportgen.render.writers.targets import STDOUT, ending_of
from reportgen.settings.options import OPTIONS, Settings, over_config, parse_settings, read_config
from reportgen.text.escaping import printable

Arguments = dict[str, Any]
EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


def settings_from(arguments: Arguments, *groups: str) -> Settings:
    """Flags over the file. A command takes from the file only the options that concern it."""
    stored = read_config(arguments["config"]) if "config" in arguments else {}
    given = over_config(stored, arguments)
    return parse_settings(
        {n: given[n] for n in given if n in OPTIONS and OPTIONS[n].group in groups}
    )


def say(line: str) -> None:
    """To standard error, and harmless in a terminal."""
    sys.stdout.flush()  # or a log of both streams would have them out of order
    print(printable(line), file=sys.stderr)


def announce(targets: Sequence[str]) -> None:
    """The files that were written."""
    for target in targets:
        if target != STDOUT:
            print(target, file=sys.stderr if STDOUT in targets else sys.stdout)


def say_gate(gate: Gate, targets: Sequence[str]) -> int:
    """Print the gate's verdicts, and give its exit code."""
    print(as_text(gate), file=sys.stderr if STDOUT in targets else sys.stdout)
    for warning in gate.warnings:
        say(f"warning: {warning}")
    return EXIT_CODES[gate.outcome]


def page_to_open(targets: Sequence[str], arguments: Arguments) -> Path | None:
    """With --open: the first page among the targets, or else the first PDF."""
    if not arguments.get("open"):
        return None
    pages = [each for ending in (".html", ".pdf") for each in targets if ending_of(each) == ending]
    if not pages:
        raise SettingsError(f"{option('open', True)} needs a page to show: add -o report.html.")
    return Path(pages[0])


def open_page(page: Path | None) -> None:
    """Show it in the user's browser. Having none is no reason to fail."""
    if page is None:
        return
    import webbrowser

    # A browser inherits standard output, and would add its own lines to the results there.
    sys.stdout.flush()
    results = os.dup(1)
    os.dup2(2, 1)
    try:
        if not webbrowser.open(page.resolve().as_uri()):
            say(f"warning: there is no browser here to open {page}.")
    finally:
        os.dup2(results, 1)
        os.close(results)
