"""reportgen check: a saved report against rules."""

from pathlib import Path

from reportgen.cli import console
from reportgen.cli.console import Arguments
from reportgen.findings import conclusions
from reportgen.releases.baseline import baseline_of
from reportgen.render.writers.targets import check_targets, deliver, writers_for
from reportgen.saved import loading
from reportgen.settings.options import GATE


def check(arguments: Arguments) -> int:
    """The exit code is the gate's."""
    path, targets = Path(arguments["report"]), arguments.get("output", [])
    check_targets(targets, [path], "gate")
    settings = console.settings_from(arguments, GATE)
    report = loading.read_report(path)
    gate = conclusions.check(report, settings, baseline_of(settings, report))
    with writers_for(targets, None) as writers:
        deliver(targets, {ending: writer.gate(gate) for ending, writer in writers.items()})
    return console.say_gate(gate, targets)
