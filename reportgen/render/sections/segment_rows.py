"""Which of a column's segments get a full row in its table."""

from typing import NamedTuple

from reportgen import limits
from reportgen.document import Check, Evaluation, Notice, Result
from reportgen.findings.comparison import Pair

MOST_PAIRS = 100


class Divided(NamedTuple):
    shown: list[Result]
    others: list[Result]


def divided(evaluation: Evaluation, whole: Result, column: str) -> Divided:
    """Those that a finding names, then the largest. The pool and the blanks are always shown."""
    results = evaluation.segments(whole.model, whole.split, column)
    checks = [] if evaluation.gate is None else evaluation.gate.ranked
    findings: list[Notice | Check] = [*evaluation.notices]
    findings += [check for check in checks if check.outcome != "pass"]
    cited = [
        finding.segment
        for finding in findings
        if finding.segment and (finding.model, finding.split) == (whole.model, whole.split)
    ][: limits.SEGMENTS_SHOWN // 2]
    named = [each for each in results if not each.pooled and each.segment != {column: None}]
    named.sort(key=lambda each: (each.segment not in cited, -each.rows))
    left_out = set(map(id, named[limits.SEGMENTS_SHOWN :]))
    return Divided(
        [each for each in results if id(each) not in left_out],
        [each for each in results if id(each) in left_out],
    )


def pairs_shown(pairs: list[Pair]) -> list[Pair]:
    """For two releases: the segments that got worse in any way, then the largest."""

    def rank(pair: Pair) -> tuple[bool, int]:
        return all(each.verdict != "worse" for each in pair.metrics.values()), -pair.new.rows

    kept = set(map(id, sorted(pairs, key=rank)[:MOST_PAIRS]))
    return [pair for pair in pairs if id(pair) in kept]
