"""The lines that end a command, so that a quick look needs no browser."""

from typing import TYPE_CHECKING

from reportgen.cli.console import say
from reportgen.document import Before, Evaluation, Notice, Result
from reportgen.findings.notices import DOUBTS, TOP
from reportgen.findings.words import named
from reportgen.render.counts_table import side_by_side, sides_of
from reportgen.render.text import sentences
from reportgen.render.text.wording import rule_words
from reportgen.render.view import View
from reportgen.text import formats

if TYPE_CHECKING:
    from reportgen.render.releases import ChangesReport

MOST_NOTICES = 10


def of_report(evaluation: Evaluation) -> None:
    """The verdict, the counts of the lead and of its baseline, and the top findings."""
    # That the figures are a what-if is said before them.
    first = [each for each in evaluation.notices if each.code == "restated"]
    _notices(first)
    if evaluation.verdict:
        say(f"verdict: {evaluation.verdict.text}")
    if not sentences.rival(evaluation, evaluation.lead):
        say(f"result: {sentences.outcome(View(evaluation, evaluation.lead))}")
    names, results, _ = sides_of(evaluation)
    _counts(results, [*map(_described, names, results, [evaluation] * len(names))])
    _notices([each for each in evaluation.notices if each not in first])


def of_changes(report: "ChangesReport") -> None:
    """The same for two releases."""
    changes = report.changes
    say(f"verdict: {changes.verdict.text}")
    old, new = changes.overall.old, changes.overall.new
    names = [_described(changes.old, old, report.old), _described(changes.new, new, report.new)]
    _counts([old, new], names)
    _notices(changes.notices)


def _counts(results: list[Result | Before], names: list[str]) -> None:
    columns = [
        [heading.lower(), *map(formats.whole, counts)]
        for heading, counts in side_by_side(results).items()
    ]
    if not columns:
        return
    # Names come last, since a terminal draws some characters wider than others.
    for at, name in enumerate(["", *names]):
        cells = (column[at].rjust(max(map(len, column))) for column in columns)
        say("  ".join(["", *cells, name]).rstrip())


def _described(name: str, result: Result | Before, evaluation: Evaluation) -> str:
    """With its source and its thresholds, where those are known."""
    text = named(name)
    if isinstance(result, Before):
        return text
    text += "" if result.split is None else f" on {named(result.split)}"
    if result.over_labels and any(each.review for each in evaluation.results):
        return f"{text}, with reviewed labels as not flagged"
    if result.counts is None or result.threshold is None:
        return text
    side = rule_words(View(evaluation, result))
    text += f", flagged {side} {formats.exact(result.threshold)}"
    band = result.review
    return f"{text}, reviewed {side} {formats.exact(band.threshold)}" if band else text


def _notices(notices: list[Notice]) -> None:
    # What puts the figures in doubt ranks first, and is not left to the report.
    doubts = [at + 1 for at, notice in enumerate(notices) if notice.code in DOUBTS]
    most = min(max([TOP, *doubts]), MOST_NOTICES)
    for notice in notices[:most]:
        say(f"notice: {notice.text}")
    if rest := notices[most:]:
        say(f"notice: and {len(rest):,} more, in the report.")
