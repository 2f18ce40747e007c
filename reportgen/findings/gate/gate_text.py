"""The gate's verdicts as a terminal table, as Markdown and as JUnit XML. Failures come first."""

from collections import Counter
from typing import NamedTuple
from xml.etree import ElementTree

from reportgen.document import Check, Gate, Outcome, OverallVerdict
from reportgen.findings.words import plural
from reportgen.text.escaping import markdown_text, printable

HEADLINES: dict[Outcome, str] = {"fail": "Failed", "inconclusive": "Inconclusive", "pass": "Passed"}
HEADER = ("Verdict", "Rule", "Applied to", "Found")
# The saved report and JUnit have every check.
MOST_ROWS = 30
MOST_AT_THE_TOP = 3
MOST_REMARKS = 10


def _by_outcome(checks: list[Check]) -> str:
    outcomes = Counter(check.outcome for check in checks)
    parts = (f"{outcomes[o]:,} {word.lower()}" for o, word in HEADLINES.items() if outcomes[o])
    return ", ".join(parts)


def headline(gate: Gate) -> str:
    """The outcome, with the number of checks of each kind and of rows not judged."""
    text = f"{HEADLINES[gate.outcome]}. Checks: {_by_outcome(gate.checks)}"
    if rows := {each.rows for each in gate.unjudged} - {0}:
        text += f"; {'up to ' * (len(rows) > 1)}{plural(max(rows), 'row')} not judged"
    return text


class Shown(NamedTuple):
    """`more` counts the checks that were cut, or is empty."""

    checks: list[Check]
    more: str


def shown(gate: Gate, most: int = MOST_ROWS, passed: bool = True) -> Shown:
    """The first checks by urgency. Without `passed`, only those that did not pass."""
    ranked = [check for check in gate.ranked if passed or check.outcome != "pass"]
    rest = ranked[most:]
    kinds = {HEADLINES[check.outcome].lower() for check in rest}
    which = _by_outcome(rest) if len(kinds) > 1 else "".join(kinds)
    return Shown(ranked[:most], f"and {len(rest):,} more ({which})" if rest else "")


def unjudged(gate: Gate) -> list[str]:
    """What was not judged. Models share their segments, so most sentences come several times."""
    texts = list(dict.fromkeys(each.text for each in gate.unjudged))
    more = len(texts) - MOST_REMARKS
    return texts[:MOST_REMARKS] + [f"And so for {more:,} more."] * (more > 0)


def _rows(checks: list[Check]) -> list[tuple[str, ...]]:
    return [(c.outcome.upper(), c.rule, c.subject, c.found) for c in checks]


def as_text(gate: Gate) -> str:
    """For a terminal."""
    checks, more = shown(gate)
    rows = [[printable(cell) for cell in row] for row in (HEADER, *_rows(checks))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    below = [*unjudged(gate), " ".join([f"{headline(gate)}.", *remarks(gate, None)])]
    return "\n".join([*lines, *filter(None, [more]), "", *map(printable, below)])


def remarks(gate: Gate, beside: OverallVerdict | None) -> list[str]:
    """What follows the headline. `beside` is a verdict that is printed anyway."""
    against = None if beside and beside.text == gate.against_baseline else gate.against_baseline
    paired = gate.pairing.text if gate.pairing else None
    return [*filter(None, (gate.explanation, against, paired))]


def as_markdown(gate: Gate) -> str:
    """For a file of its own."""
    checks, more = shown(gate)
    rows = [HEADER, ("---",) * len(HEADER), *([*map(markdown_text, row)] for row in _rows(checks))]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    opening = " ".join([f"**{headline(gate)}.**", *map(markdown_text, remarks(gate, None))])
    below = filter(None, (more, *unjudged(gate), *gate.warnings))
    return "\n\n".join([opening, table, *map(markdown_text, below)]) + "\n"


def as_junit(gate: Gate) -> bytes:
    """An inconclusive check is a failure unless the gate as a whole passed."""
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", name="reportgen", tests=str(len(gate.checks))
    )
    for check in gate.ranked:
        name = printable(f"{check.rule} ({check.subject})")
        case = ElementTree.SubElement(suite, "testcase", classname="reportgen", name=name)
        if check.outcome != "pass":
            tag = "skipped" if gate.outcome == "pass" else "failure"
            found = printable(f"{check.outcome}: {check.found}")
            # GitLab shows the element's text, and not its message.
            ElementTree.SubElement(case, tag, message=found).text = f"{name}: {found}"
    if said := [*remarks(gate, None), *unjudged(gate), *gate.warnings]:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, said))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    suite.set("skipped", str(len(suite.findall("*/skipped"))))
    ElementTree.indent(suites)
    content: bytes = ElementTree.tostring(suites, "utf-8", xml_declaration=True)
    return content + b"\n"
