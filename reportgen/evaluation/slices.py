"""--search: the columns as conditions, and the slices that are found as figures."""

from typing import Literal

import numpy as np

from reportgen import limits
from reportgen.document import Estimate, Search, Slice
from reportgen.evaluation.mistakes import Mistakes
from reportgen.inputs.predictions import Grouping, OtherColumns
from reportgen.stats.arrays import Flags
from reportgen.stats.intervals.tables import wilson_ends
from reportgen.stats.slices import Coded, Condition, Found, Kind, SliceSearch, Trials
from reportgen.text.bands import run_name

# Of a column's categories, the commonest so many may be conditions.
MOST_CATEGORIES = 100
# Up to this many bands or periods, every run of them may. Past it, runs start or end at an end.
MOST_IN_RUNS = 12
# An outcome adds these up: the row is a positive, the lead gets it wrong, and its rival does.
POSITIVE, WRONG, WAS_WRONG = 4, 2, 1
Rated = Literal["recall", "fpr", "accuracy"]


class Searched:
    """A column, coded: the groups that may be conditions, then the blanks, then all others."""

    def __init__(self, grouping: Grouping) -> None:
        self.name, size = grouping.column, len(grouping.names)
        kept = np.arange(size)
        if not grouping.ordered:
            sizes = np.bincount(grouping.codes[grouping.codes >= 0], minlength=size)
            is_short = np.array([len(n) <= limits.NAME_CHARACTERS for n in grouping.names], bool)
            kept = np.argsort(-sizes * is_short, kind="stable")[
                : min(is_short.sum(), MOST_CATEGORIES)
            ]
        self.groups: list[str | None] = [*(grouping.names[at] for at in kept), None]
        recoded = np.full(size + 1, len(kept) + 1, np.int16)
        recoded[[*kept, -1]] = np.arange(len(kept) + 1)
        codes, last = recoded[grouping.codes], len(kept)
        runs = [(at, at + 1) for at in np.flatnonzero(np.bincount(codes)[: last + 1]).tolist()]
        runs += [
            (start, stop)
            for start in range(last * grouping.ordered)
            for stop in range(start + 2, last + (start > 0))
            if last <= MOST_IN_RUNS or start == 0 or stop == last
        ]
        self.coded = Coded(codes, runs)

    def value(self, condition: Condition) -> str | None:
        """A group's name, or that of a run of bands or periods."""
        first, last = self.groups[condition.start], self.groups[condition.stop - 1]
        if first is None or last is None or condition.stop - condition.start == 1:
            return first
        return run_name(first, last)


def search(mistakes: Mistakes, columns: OtherColumns) -> Search:
    """Slices where the lead errs more than elsewhere, or more than its rival did."""
    report, tally, rival = mistakes.evaluation, mistakes.tally, mistakes.rival
    wrong, was_wrong = mistakes.wrong(mistakes.lead), mistakes.wrong(rival) if rival else None
    outcomes = wrong * np.int8(WRONG) + (0 if was_wrong is None else was_wrong)
    starts: dict[Rated, int] = {"accuracy": 0}
    if not report.multiclass:
        outcomes, starts = (
            outcomes + tally.label * np.int8(POSITIVE),
            {"recall": POSITIVE, "fpr": 0},
        )
    kinds = [
        Kind([*range(at, at + 4)], [at + WRONG, at + WRONG + WAS_WRONG]) for at in starts.values()
    ]
    if rival:
        kinds += [
            Kind([*range(at, at + 4)], [at + WRONG], [at + WAS_WRONG]) for at in starts.values()
        ]
    searched = [Searched(each.take(mistakes.entries)) for each in columns.searched]
    fewest = max(report.min_group, limits.SHARED_BY)
    work = SliceSearch([each.coded for each in searched], outcomes, kinds, tally.design, fewest)

    def share(rows: Flags, among: Flags) -> float:
        return Trials(tally.design, among, rows).rate(among).value

    def described(found: Found) -> Slice:
        at, rows = found.kind % len(starts), found.rows
        metric, trials, every = list(starts)[at], work.trials(at)[0], np.ones(len(rows), bool)

        def shown(errors: float) -> float:
            return float(errors if metric == "fpr" else 1 - errors)

        own = trials.rate(rows)
        ends = wilson_ends(own.value * own.trials, own.trials, work.critical)
        low, value, high = sorted(min(max(shown(each), 0), 1) for each in (*ends, own.value))
        return Slice(
            {
                searched[each.column].name: searched[each.column].value(each)
                for each in found.conditions
            },
            int(np.count_nonzero(rows)),
            metric,
            Estimate(value, low, high),
            shown(trials.rate(~rows).value),
            share(rows, every),
            share(rows, wrong),
            None if was_wrong is None else shown(share(was_wrong, rows & trials.among)),
            bool(rival) and (found.kind != at or work.holds(at + len(starts), rows, every)),
        )

    slices = sorted(map(described, work.run() if searched else ()), key=lambda s: not s.worse)
    names = [each.name for each in searched]
    return Search(
        mistakes.lead.name,
        rival.name if rival else None,
        names,
        columns.skipped,
        work.tried,
        slices,
    )
