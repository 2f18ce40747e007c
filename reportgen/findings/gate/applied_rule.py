"""One rule on one model and source: on the whole, or on each segment."""

import math
from dataclasses import dataclass, field
from itertools import product

from reportgen.document import Check, Evaluation, Gate, Result, Unjudged
from reportgen.errors import SettingsError, option, quoted
from reportgen.findings import matching
from reportgen.findings.changes.unscored import more_unscored
from reportgen.findings.comparison import of_models, of_results, of_segments
from reportgen.findings.gate import checks, scope
from reportgen.findings.gate.checks import Judged
from reportgen.findings.groups.references import reference_of
from reportgen.findings.pairing import Side, pairing
from reportgen.findings.words import (
    POOLED,
    group_name,
    isolated,
    named,
    plural,
    segment_name,
    some_of,
)
from reportgen.settings.rules import EVERY, GateRule
from reportgen.text import formats
from reportgen.text.names import find_name


def origin_of(baseline: Evaluation) -> str:
    """What checks call a baseline report."""
    return baseline.presentation.release or "the baseline report"


@dataclass
class SegmentOutcomes:
    """What became of one column's segments under a rule."""

    judged: list[Judged] = field(default_factory=list)
    lacking: list[Result] = field(default_factory=list)
    new: list[Result] = field(default_factory=list)
    vanished: list[Result] = field(default_factory=list)
    small_rows: int = 0


@dataclass(frozen=True)
class AppliedRule:
    """One rule on one model and source."""

    rule: GateRule
    evaluation: Evaluation
    whole: Result
    baseline: Evaluation | None

    def add_to(self, gate: Gate) -> None:
        """Add its checks, and what it could not judge."""
        rule, evaluation, first = self.rule, self.evaluation, len(gate.checks)
        scope.estimate_for(rule, self.whole)
        self._refuse_accidental_threshold(evaluation, self.whole.model)
        if "by" not in rule.scope:
            gate.checks.append(self._on_the_whole().check)
        for column in self._columns():
            found = self._require_of(column) if rule.comparison else self._no_worse_of(column)
            ordered = sorted(found.judged, key=lambda each: -each.shortfall)
            gate.checks += [each.check for each in ordered] + self._left_open(found, column)
            gate.unjudged += self._unjudged(found, column)
            gate.unjudged += self._widest_gap(column) if rule.relative else []
        for check in (
            each for each in gate.checks[first:] if each.baseline and each.outcome == "pass"
        ):
            self._qualify(check)

    def _qualify(self, check: Check) -> None:
        """What a passed change does not vouch for."""
        if self.baseline and (unscored := more_unscored(self.baseline, self.evaluation)):
            check.found, check.outcome = f"{check.found}, but {unscored}", "inconclusive"
        old = self._old_whole(self.baseline) if self.baseline else self.whole
        if self.whole.is_cross_validated and (check.segment or not old.is_cross_validated):
            check.found += ", not tested over folds"

    def _widest_gap(self, column: str) -> list[Unjudged]:
        """Groups on either side of the reference can be twice as far apart as a rule allows."""
        rule, key = self.rule, self.rule.metric.key
        groups = [each for each in self._segments(column)[0] if not each.pooled]
        rates = sorted(
            (v, segment_name(r)) for r in groups if (v := r.metrics[key].value) is not None
        )
        own = self.evaluation.segmentation(self.whole.model, self.whole.split, column)
        if len(rates) < 3 or group_name(own.reference or {}) in (rates[0][1], rates[-1][1]):
            return []
        (low, lowest), (high, highest) = rates[0], rates[-1]
        least = min(rule.limit, 1 / (rule.limit or 1))
        if not (high - low > rule.limit if rule.relative == "gap" else low < least * high):
            return []
        low_text, high_text = (formats.show(each, rule.metric.style) for each in (low, high))
        text = (
            f"Not judged: the gap in {rule.metric.in_text} between {named(lowest)}, at {low_text},"
            f" and {named(highest)}, at {high_text}. Each group is held only against"
            f" {named(group_name(own.reference or {}))}. To limit that gap, make one of the two the"
            " reference."
        )
        return [Unjudged(rule.title, self.whole.model, self.whole.split, column, 0, [], [], text)]

    def _refuse_accidental_threshold(self, evaluation: Evaluation, name: str) -> None:
        model, metric = evaluation.model(name), self.rule.metric
        by_default = model.tuned_for and not model.goal_given
        if model.stray_scores and by_default and metric.at_threshold:
            raise self.rule.error(
                f"a few scores of {quoted(name)} in {evaluation.data.name} lie outside 0..1, so"
                " its threshold was tuned on the data and is not 0.5. This rule would rest on"
                f" that. Mend those scores, or build with {option('threshold')}, or with"
                f" {option('score_is', 'rank')}."
            )

    def _on_the_whole(self) -> Judged:
        rule, whole = self.rule, self.whole
        if rule.comparison:
            return checks.require(rule, whole)
        if self.baseline:
            before = Side(self.baseline, self._old_whole(self.baseline))
            pair = of_results(before, Side(self.evaluation, whole), [rule.metric.key])
            return checks.no_worse(rule, pair, origin_of(self.baseline))
        return checks.no_worse(rule, of_models(self.evaluation, self._first_model(), whole))

    def _first_model(self) -> Result:
        """What a rule holds the whole against, where there is no baseline report."""
        comparison = self.evaluation.comparison(self.whole.model, self.whole.split)
        if comparison is None or self.rule.metric.key not in comparison.metrics:
            self.evaluation.need("models")
            raise self._unpaired()
        self._refuse_accidental_threshold(self.evaluation, comparison.baseline)
        return self.evaluation.result(comparison.baseline, self.whole.split)

    def _unpaired(self) -> SettingsError:
        if len(self.evaluation.models) > 1 and self.whole.model == self.evaluation.models[0].name:
            return self.rule.error(
                f"{quoted(self.whole.model)} is the baseline itself. Name a challenger with"
                f" [model=NAME], or add {option('baseline', 'REPORT')}."
            )
        what = "the segments of " * ("by" in self.rule.scope) + checks.subject(self.whole)
        return self.rule.error(
            f"there is no paired baseline for {what}. Add {option('baseline', 'REPORT')}, or"
            f" build with two {option('score')} columns, the baseline first."
        )

    def _old_whole(self, baseline: Evaluation) -> Result:
        key, old = self.rule.metric.key, matching.counterpart(self.whole, self.evaluation, baseline)
        if old is None or key not in old.metrics:
            raise self.rule.error(f"the baseline has no {key} for {checks.subject(self.whole)}.")
        if key == "net_benefit" and old.threshold != self.whole.threshold:
            raise self.rule.error("the thresholds differ, and so do the odds that it is taken at.")
        if key == "payoff" and not self._is_like_for_like(Side(baseline, old)):
            raise self.rule.error(
                "a total can be compared only on the same cases, with the same gains. Give both"
                f" reports an {option('id')}, or put both models' scores in one file."
            )
        self._refuse_accidental_threshold(baseline, old.model)
        return old

    def _is_like_for_like(self, old: Side) -> bool:
        gains = [(each.payoff, each.review_payoff) for each in (old.report, self.evaluation)]
        return gains[0] == gains[1] and pairing(old, Side(self.evaluation, self.whole)).shared == 1

    def _columns(self) -> list[str]:
        """With by=*, a column that only the baseline has is one whose segments have vanished."""
        own = scope.columns(self.rule, self.evaluation)
        if self.rule.comparison or self.rule.scope.get("by") != EVERY or not self.baseline:
            return own
        matched = [find_name(column, self.baseline.segment_columns) for column in own]
        return own + [column for column in self.baseline.segment_columns if column not in matched]

    def _segments(self, column: str) -> tuple[list[Result], int]:
        """With the number of rows that are in none."""
        found = self.evaluation.segments(self.whole.model, self.whole.split, column)
        known = column in self.evaluation.segment_columns
        return found, (self.whole.rows - sum(each.rows for each in found)) * known

    def _require_of(self, column: str) -> SegmentOutcomes:
        segments, left_over = self._segments(column)
        found = SegmentOutcomes(small_rows=left_over)
        own = self.evaluation.segmentation(self.whole.model, self.whole.split, column)
        reference = reference_of(self.evaluation, own) if self.rule.relative else None
        if self.rule.relative and (not reference or checks.lacks_a_class(self.rule, reference)):
            found.lacking = [each for each in segments if not each.pooled] if reference else []
            return found
        for result in (each for each in segments if each is not reference):
            # A pool that fails holds a group that fails; one that passes vouches for none of them.
            found.small_rows += result.rows if result.pooled else 0
            if not checks.lacks_a_class(self.rule, result):
                found.judged.append(
                    checks.require_relative(self.rule, result, reference, self.evaluation.level)
                    if reference
                    else checks.require(self.rule, result)
                )
            elif not result.pooled:
                found.lacking.append(result)
        return found

    def _no_worse_of(self, column: str) -> SegmentOutcomes:
        report = self.baseline or self.evaluation
        report.need("segments")
        old = self._old_whole(self.baseline) if self.baseline else self._first_model()
        earlier = find_name(column, report.segment_columns)
        if earlier is None and self.rule.scope["by"] != EVERY:
            raise self.rule.error(f"the baseline has no segments by {quoted(column)}.")
        segments, left_over = self._segments(column)
        olds = report.segments(old.model, old.split, earlier) if earlier else []
        keys = [self.rule.metric.key]
        pairs, new, vanished = of_segments((report, self.evaluation), olds, segments, keys)
        pooled = sum(each.rows for each in segments if each.pooled)
        found = SegmentOutcomes(new=new, vanished=vanished, small_rows=left_over + pooled)
        origin = origin_of(self.baseline) if self.baseline else ""
        for pair in pairs:
            if any(checks.lacks_a_class(self.rule, each) for each in (pair.new, pair.old)):
                found.lacking.append(pair.new)
            else:
                found.judged.append(checks.no_worse(self.rule, pair, origin))
        # A pool of the same size is of the same groups. If it fails, so does one of those.
        for before, now in product(*([r for r in side if r.pooled] for side in (olds, segments))):
            pair = of_results(Side(report, before), Side(self.evaluation, now), keys)
            judged = checks.no_worse(self.rule, pair, origin)
            is_alike = (before.rows, before.pooled) == (now.rows, now.pooled)
            if is_alike and judged.check.outcome == "fail" and judged.shortfall < math.inf:
                found.judged.append(judged)
        return found

    def _left_open(self, found: SegmentOutcomes, column: str) -> list[Check]:
        """An inconclusive check for whatever should have been judged, and could not be."""
        whole = self.whole
        reasons = [
            (
                f"{column} = {segment_name(old)}",
                old.segment,
                f"vanished: it had {plural(old.rows, 'row')}",
            )
            for old in found.vanished
        ]
        reasons += [
            (f"by {column}", None, each.hidden)
            for each in self.evaluation.segmentations
            if each.hidden
            and (each.model, each.split, each.column) == (whole.model, whole.split, column)
            and each.label == whole.label
        ]
        if not reasons and all(
            set((each.check.segment or {}).values()) == {POOLED} for each in found.judged
        ):
            reasons.append((f"by {column}", None, "no segment could be judged"))
        made = []
        for place, segment, reason in reasons:
            made.append(check := checks.make_check(self.rule, whole, reason, "inconclusive"))
            check.subject, check.segment = f"{check.subject}, {place}", segment
        return made

    def _unjudged(self, found: SegmentOutcomes, column: str) -> list[Unjudged]:
        def names(results: list[Result]) -> list[str]:
            return [segment_name(each) for each in results]

        rows = [sum(each.rows for each in own) for own in (found.lacking, found.new)]
        parts = [
            f"{plural(size, 'row')} in {what}"
            for size, what in (
                (found.small_rows, "groups that can't be judged on their own"),
                (rows[0], f"{some_of(names(found.lacking))}, where a class is absent"),
                (rows[1], f"{plural(len(found.new), 'new segment')}, {some_of(names(found.new))}"),
            )
            if size
        ]
        if found.vanished:
            count = plural(len(found.vanished), "vanished segment")
            parts.append(f"{count}, {some_of(names(found.vanished))}")
        whole = self.whole
        source = "" if whole.split is None else f" on {named(whole.split)}"
        source += "" if whole.label is None else f" for {named(whole.label)}"
        text = (
            f"Not judged for {self.rule.metric.in_text} by {isolated(column)}{source}:"
            f" {'; '.join(parts)}."
        )
        about = (self.rule.title, whole.model, whole.split, column, found.small_rows + sum(rows))
        return [Unjudged(*about, names(found.new), names(found.vanished), text)] if parts else []
