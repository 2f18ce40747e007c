"""One model on the parts of a source: its segments and its folds."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.document import BinaryResult, Estimate, Result, Segment, Segmentation, Sweep
from reportgen.evaluation.comparisons import Analysis
from reportgen.evaluation.plan import Job
from reportgen.evaluation.segments import Division
from reportgen.evaluation.thresholds import Thresholds
from reportgen.findings.comparison import largest_gaps
from reportgen.inputs.predictions import Scores
from reportgen.metrics.catalogue import METRICS, PROBABILITY
from reportgen.stats.arrays import Floats, Ints, ahead, gathered, members
from reportgen.stats.curves.budget import REDUCED, Detail
from reportgen.stats.curves.disclosure import Steps
from reportgen.stats.curves.ranking import Ranking
from reportgen.stats.curves.shared import REQUIRED, segment_sweep
from reportgen.stats.decimals import as_counts
from reportgen.stats.groups import Groups
from reportgen.tally.entries import Tally
from reportgen.tasks.amounts import amounts
from reportgen.tasks.binary import Binary, OneLabel
from reportgen.tasks.group_sums import add_group_sums, is_sorted
from reportgen.tasks.multilabel import Multilabel
from reportgen.tasks.task import Task

Whole = tuple[Analysis, Result]
# One column's segments, and what holds for them together.
Divided = tuple[list[Result], Segmentation]
Analyse = Callable[[Tally, Scores, Detail], Analysis]
# `map`, perhaps on threads.
Map = Callable[..., Any]
# With more, a fold has a coarser curve, and intervals only for the metrics that are shown.
FEW_FOLDS = 10


@dataclass(frozen=True)
class Parts:
    """Makes the results of one source's parts, at the thresholds of the whole."""

    job: Job
    task: Task
    thresholds: Thresholds
    analyse: Analyse
    each: Map

    def of(self, whole: Whole) -> tuple[list[Divided], list[Result]]:
        """One model's segments by column, and its folds."""
        job, analysis = self.job, whole[0]
        if not (job.divisions or job.folds):
            return [], []
        # Dealing the whole's order out to the parts leaves each of them sorted. Many classes have
        # no one order to share.
        order = analysis.ranking.order if isinstance(analysis, Binary) else None
        folds = self._folds(whole, order)
        if not job.divisions:
            return [], folds
        tally = Tally(job.tally.label, [analysis.model], job.tally.design, hashes=job.hashes)
        if isinstance(analysis, Binary) and order is not None:
            label, scores = analysis.ranking.in_order()
            model, hashes = replace(analysis.model, values=scores, predicted=None), job.hashes
            tally = Tally(
                label, [model], tally.design.take(order), hashes=hashes and hashes.take(order)
            )

        def dealt(at: int) -> list[Ints]:
            return _deal(job.divisions[at].place, order, len(job.divisions[at].segments))

        count = len(job.divisions)
        entries = map(dealt, range(count)) if self.each is map else ahead(dealt, count)
        pairs = zip(job.divisions, entries, strict=True)
        return [self._segments(whole, tally, *each) for each in pairs], folds

    def _segments(
        self, whole: Whole, tally: Tally, division: Division, entries: list[Ints]
    ) -> Divided:
        job, of_whole = self.job, whole[1]
        column, ordered, _, segments, hidden = division
        design, sums = job.tally.design, of_whole.group_sums

        def finish(named: tuple[Segment, int | None], own: Analysis, result: Result) -> None:
            if sums and not named[1]:  # pools are never matched
                self._pair(own, result, sums.is_sorted, job.summed)
            result.segment, result.pooled = dict(named[0]), named[1]

        results = self._results(
            whole, tally, entries, segments, job.segment_detail, job.calibrated, finish
        )
        left_over = design.total_rows - sum(result.rows for result in results)
        gaps = largest_gaps(results, self.task.gaps, design.level)
        about = of_whole.model, of_whole.split, column, ordered
        return results, Segmentation(*about, gaps, left_over, hidden)

    def _folds(self, whole: Whole, order: Ints | None) -> list[Result]:
        """Each has every metric of the whole that two models can be compared on."""
        if (folds := self.job.folds) is None:
            return []
        (analysis, of_whole), whole_tally = whole, self.job.tally
        is_lean = len(folds.names) > FEW_FOLDS or isinstance(analysis, OneLabel)
        detail = self.job.detail._replace(steps=REDUCED.steps) if is_lean else self.job.detail

        def finish(name: str, own: Analysis, result: Result) -> None:
            result.fold = name
            if isinstance(own, Binary) and isinstance(result, BinaryResult):
                _as_whole(own, result, of_whole)
            for key in result.metrics.keys() - set(self.task.of_segments) if is_lean else ():
                result.metrics[key] = Estimate(
                    (e := result.metrics[key]).value, None, None, e.reason
                )

        tally = Tally(whole_tally.label, [analysis.model], whole_tally.design, whole_tally.amount)
        if whole_tally.folds and whole_tally.folds.repeats is not None:
            tally = _in_full(tally, whole_tally.folds.repeats)
        keys = [each.key for each in PROBABILITY if each.direction and each.key in of_whole.metrics]
        tally = tally if order is None else tally.take(order)
        entries = _deal(folds.codes, order, len(folds.names))
        return self._results(whole, tally, entries, folds.names, detail, keys, finish)

    def _results(
        self,
        whole: Whole,
        tally: Tally,
        parts: list[Ints],
        names: Sequence[Any],
        detail: Detail,
        calibrated: list[str],
        finish: Callable[[Any, Analysis, Result], None],
    ) -> list[Result]:
        """With two classes, the tally is in the whole's order. A fold's name is text."""
        analysis, of_whole = whole
        split, threshold, sweep = of_whole.split, of_whole.threshold, of_whole.sweep
        shared = None
        if isinstance(analysis, Binary) and sweep and not isinstance(analysis, OneLabel):
            shared = analysis.shared(of_whole, detail)

        def one(name: Any, entries: Ints) -> Result:
            part = tally.take(entries)
            if not isinstance(analysis, Binary):
                other = self.analyse(part, part.models[0], detail)
                finish(name, other, found := other.result(threshold, split))
                return found
            own = Binary(part, part.models[0], analysis.scoring, detail, presorted=True)
            result = own.result(threshold, split, is_segment=True)
            if band := self.thresholds.band(own):
                band.add_to(result, *analysis.review)
            if of_whole.calibration:
                own.calibrate(result, calibrated)
            required = REQUIRED + len(analysis.review)
            if shared is not None and isinstance(name, str):
                result.sweep = _fold_sweep(own.ranking, shared, required)
            elif shared is not None and sweep:
                result.sweep = segment_sweep(
                    own.tables, shared, sweep, analysis.steps.are_limited, required
                )
            finish(name, own, result)
            return result

        return list(self.each(one, names, parts))

    def pair_whole(self, analysis: Analysis, result: Result) -> None:
        """Give a whole source's result its group sums, where those are stored."""
        if hashes := self.job.hashes:
            ranked = analysis.even_label if isinstance(analysis, Multilabel) else analysis
            self._pair(analysis, result, is_sorted(ranked, hashes), METRICS)

    def _pair(
        self, analysis: Analysis, result: Result, in_order: bool, keys: Container[str]
    ) -> None:
        hashes = analysis.tally.hashes or self.job.hashes
        assert hashes
        if isinstance(analysis, Multilabel):
            analysis.add_group_sums(result, hashes, in_order)
            return
        add_group_sums(analysis, result, hashes, in_order, keys)
        band = isinstance(analysis, Binary) and self.thresholds.band(analysis)
        if band and result.group_sums:
            groups = Groups(hashes, band.label, 2, band.design, analysis.detail.groups)
            for key, statistic in band.statistics().items():
                if statistic:
                    groups.add(result.group_sums, key, statistic)


def _deal(place: Ints, order: Ints | None, count: int) -> list[Ints]:
    """Each part's entries, counted in `order`. Those whose place is past the last are in none."""
    return members(place if order is None else gathered(place, order), count + 1)[:count]


def _in_full(tally: Tally, repeats: Floats) -> Tally:
    """Within one fold each case comes once, and so counts in full."""
    amount = None if tally.amount is None else tally.amount * repeats
    return replace(tally, design=tally.design.in_full(repeats), amount=amount)


def _as_whole(own: Binary, fold: BinaryResult, whole: Result) -> None:
    """Add the metrics that a segment lacks."""
    if "net_benefit" in whole.metrics and fold.threshold is not None:
        fold.metrics |= own.net_benefit(fold.threshold)
    if whole.amounts:
        fold.metrics["amount_caught"] = amounts(own.tally, own.flags(fold.threshold)).caught


def _fold_sweep(ranking: Ranking, shared: Floats, required: int) -> Sweep:
    """Its curve is only drawn, and needs no more than counts. Like a source, and unlike a small
    segment, a fold says nothing of who is in it, so only rows' own weights limit its steps."""
    steps = Steps(ranking)
    steps.admit(ranking.cuts(shared[:required]), always=True)
    thresholds = np.unique(shared[steps.admit(ranking.cuts(shared))])
    counts = ranking.counts(ranking.cuts(thresholds))
    return Sweep(thresholds.tolist(), as_counts(counts.tp), as_counts(counts.fp), answers="near")
