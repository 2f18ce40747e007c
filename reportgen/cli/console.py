"""What the commands share: their settings, and what they print."""

import sys
from collections.abc import Sequence
from typing import Any

from reportgen.document import Gate, Notice, OverallVerdict
from reportgen.findings.gate.gate_text import as_text
from reportgen.render.writers.targets import STDOUT
from reportgen.settings.options import OPTIONS, Settings, over_config, parse_settings, read_config
from reportgen.text.escaping import printable

Arguments = dict[str, Any]
EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
MOST_NOTICES = 10


def settings_from(arguments: Arguments, *groups: str) -> Settings:
    """Flags over the file. A command takes from the file only the options that concern it."""
    stored = read_config(arguments["config"]) if "config" in arguments else {}
    given = over_config(stored, arguments)
    return parse_settings(
        {n: given[n] for n in given if n in OPTIONS and OPTIONS[n].group in groups}
    )


def say(line: str) -> None:
    """To standard error, and harmless in a terminal."""
    print(printable(line), file=sys.stderr)


def say_findings(verdict: OverallVerdict | None, notices: list[Notice]) -> None:
    """The verdict and the first notices."""
    if verdict:
        say(f"verdict: {verdict.text}")
    for notice in notices[:MOST_NOTICES]:
        say(f"notice: {notice.text}")
    if rest := notices[MOST_NOTICES:]:
        say(f"notice: and {len(rest):,} more, in the report.")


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
