"""The lines that end a command, so that a quick look needs no browser."""

from typing import TYPE_CHECKING

from reportgen.cli.console import say
from reportgen.document import Evaluation, Notice, Result
from reportgen.findings.notices import DOUBTS, TOP
from reportgen.findings.words import named
from reportgen.render.counts_table import side_by_side
from reportgen.render.text import sentences
from reportgen.render.view import View
from reportgen.text import formats

if TYPE_CHECKING:
    from reportgen.render.releases import ChangesReport

MOST_NOTICES = 10


def of_report(evaluation: Evaluation) -> None:
    """The verdict, the counts of the lead and of its baseline, and the top findings."""
    lead = evaluation.lead
    rival = sentences.rival(evaluation, lead)
    # That the figures are a what-if is said before them.
    first = [each for each in evaluation.notices if each.code == "restated"]
    _notices(first)
    if evaluation.verdict:
        say(f"verdict: {evaluation.verdict.text}")
    if not rival:
        say(f"result: {sentences.outcome(View(evaluation, lead))}")
    results = [rival, lead] if rival else [lead]
    _counts([(named(each.model), View(evaluation, each)) for each in results])
    _notices([each for each in evaluation.notices if each not in first])


def of_changes(report: "ChangesReport") -> None:
    """The same for two releases."""
    changes = report.changes
    say(f"verdict: {changes.verdict.text}")
    old, new = View(report.old, changes.overall.old), View(report.new, changes.overall.new)
    _counts([(named(changes.old), old), (named(changes.new), new)])
    _notices(changes.notices)


def _counts(rows: list[tuple[str, View]]) -> None:
    results: list[Result] = [view.result for _, view in rows]
    columns = [
        [heading.lower(), *map(formats.whole, counts)]
        for heading, counts in side_by_side(results).items()
    ]
    if not columns:
        return
    # Names come last, since a terminal draws some characters wider than others.
    for at, name in enumerate(["", *(name + _setting(view) for name, view in rows)]):
        cells = (column[at].rjust(max(map(len, column))) for column in columns)
        say("  ".join(["", *cells, name]).rstrip())


def _setting(view: View) -> str:
    result = view.result
    source = "" if result.split is None else f" on {named(result.split)}"
    if result.counts is None or result.threshold is None:
        return source
    return f"{source}, flagged {sentences.rule_words(view)} {formats.exact(result.threshold)}"


def _notices(notices: list[Notice]) -> None:
    # What puts the figures in doubt ranks first, and is not left to the report.
    doubts = [at + 1 for at, notice in enumerate(notices) if notice.code in DOUBTS]
    most = min(max([TOP, *doubts]), MOST_NOTICES)
    for notice in notices[:most]:
        say(f"notice: {notice.text}")
    if rest := notices[most:]:
        say(f"notice: and {len(rest):,} more, in the report.")
