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
from reportgen.stats.arrays import Floats, Ints, members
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

    def segments(self, whole: Whole, division: Division) -> tuple[list[Result], Segmentation]:
        """One column's segments, and what holds for them together."""
        job, (analysis, of_whole) = self.job, whole
        column, ordered, place, segments, hidden = division
        design, sums = job.tally.design, of_whole.group_sums

        def finish(named: tuple[Segment, int | None], own: Analysis, result: Result) -> None:
            if sums and not named[1]:  # pools are never matched
                self._pair(own, result, sums.is_sorted, job.summed)
            result.segment, result.pooled = dict(named[0]), named[1]

        tally = Tally(job.tally.label, [analysis.model], design, hashes=job.hashes)
        results = self._results(
            whole, tally, place, segments, job.segment_detail, job.calibrated, finish
        )
        left_over = design.total_rows - sum(result.rows for result in results)
        gaps = largest_gaps(results, self.task.gaps, design.level)
        about = of_whole.model, of_whole.split, column, ordered
        return results, Segmentation(*about, gaps, left_over, hidden)

    def folds(self, whole: Whole) -> list[Result]:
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
        return self._results(whole, tally, folds.codes, folds.names, detail, keys, finish)

    def _results(
        self,
        whole: Whole,
        tally: Tally,
        place: Ints,
        names: Sequence[Any],
        detail: Detail,
        calibrated: list[str],
        finish: Callable[[Any, Analysis, Result], None],
    ) -> list[Result]:
        """`place` has each entry's part. Those past the last are in none. A fold's name is text."""
        analysis, of_whole = whole
        split, threshold, sweep = of_whole.split, of_whole.threshold, of_whole.sweep
        # Dealing the whole's order out to the parts leaves each of them sorted. Plain rows of one
        # model have no order, and none is made: for a million rows that takes 90 ms, and sorting
        # every segment's bare scores 20-40 ms. Many classes have no one order to share.
        order, shared = None, None
        if isinstance(analysis, Binary):
            order, follows = analysis.ranking.order, sweep and not isinstance(analysis, OneLabel)
            shared = analysis.shared(of_whole, detail) if follows else None

        def one(name: Any, entries: Ints) -> Result:
            part = tally.take(entries if order is None else order[entries])
            if not isinstance(analysis, Binary):
                other = self.analyse(part, part.models[0], detail)
                finish(name, other, found := other.result(threshold, split))
                return found
            own = Binary(part, part.models[0], analysis.scoring, detail, order is not None)
            result = own.result(threshold, split, is_segment=True)
            if band := self.thresholds.band(own):
                band.add_to(result, *analysis.review)
            if of_whole.calibration:
                own.calibrate(result, calibrated)
            if shared is not None and isinstance(name, str):
                result.sweep = _fold_sweep(own.ranking, shared, REQUIRED + len(analysis.review))
            elif shared is not None and sweep:
                result.sweep = segment_sweep(own.ranking, shared, sweep, analysis.steps.are_limited)
            finish(name, own, result)
            return result

        parts = members(place if order is None else place[order], len(names) + 1)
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


def _in_full(tally: Tally, repeats: Floats) -> Tally:
    """Within one fold each case comes once, and so counts in full."""
    design = tally.design
    assert design.count is not None and design.weight is not None and design.square is not None
    count = (design.count * repeats).round()
    weight, square = (
        x * repeats if design.sampled else count for x in (design.weight, design.square)
    )
    amount = None if tally.amount is None else tally.amount * repeats
    return replace(
        tally, design=replace(design, weight=weight, square=square, count=count), amount=amount
    )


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
