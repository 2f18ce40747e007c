"""What a loaded report must satisfy beyond its types: possible figures, and parts that agree."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

import msgspec

from reportgen.document import (
    FEWEST_GROUPS,
    MOST_GROUPS,
    PAIRS,
    BinaryResult,
    Cells,
    Decision,
    Estimate,
    Evaluation,
    MulticlassResult,
    MultilabelResult,
    Overlap,
    Part,
    Result,
    Sweep,
)
from reportgen.document.variables import variables_of
from reportgen.findings.words import size_of
from reportgen.metrics.catalogue import METRICS, RESTATED, UNBOUNDED
from reportgen.metrics.formula import NAME, calculate_one, expanded
from reportgen.tasks.task import DECISIONS, SCORES, Task, task_of

# Sums of weights leave dust.
SLACK = 1e-6
# No input is over 1e60, so nothing that follows from inputs comes near this.
LARGEST = 1e150
CALIBRATION_KEYS = {"calibration_slope", "calibration_intercept"}


class DamageError(Exception):
    """Says what is wrong with a saved report."""


def _need(holds: object, otherwise: str) -> None:
    if not holds:
        raise DamageError(otherwise)


def validate_figures(report: Evaluation) -> Evaluation:
    """The report, if its results are possible and agree. Otherwise raise DamageError."""
    if report.labels:
        _labels(report)
    names = [model.name for model in report.models]
    results = [each for each in report.results if not (report.labels and each.label is not None)]
    wholes = {(name, split) for name in names for split in report.splits}
    found = Counter((each.model, each.split) for each in results if each.is_whole)
    _need(
        found == Counter(wholes) and len(wholes) == len(names) * len(report.splits),
        "there is not one result for each model and source",
    )
    _need((report.lead_model, report.primary) in wholes, "its lead is not among the results")
    columns = {(*whole, column) for whole in wholes for column in report.segment_columns}
    _need(
        {(s.model, s.split, s.column) for s in report.segmentations} == columns,
        "a model or source lacks a column of segments",
    )
    confident = {bool(each.confidence) for each in results if each.is_whole}
    _need(len(confident) == 1, "a result lacks its confidence")
    # A segment of one or two rows has no log loss.
    kinds = {
        (r.model, r.split == report.primary, frozenset(r.metrics) - {"log_loss"})
        for r in results
        if r.segment
    }
    _need(
        len(kinds) == len({k[:2] for k in kinds}), "a segment lacks a metric that the others have"
    )
    for each in report.search.slices if report.search else ():
        _need(each.rate.value is not None, "a slice lacks its rate")
        _estimates({each.metric: each.rate})
    for model in report.models:
        _need(model.goal == (model.tuned_for and str(model.tuned_for)), "a model's goal is not one")
    folds = {whole: [each.fold for each in report.folds(*whole)] for whole in wholes}
    for (_, split), own in folds.items():
        is_alike = own == folds[names[0], split] and len(set(own)) == len(own)
        _need(is_alike and (report.sampling.folds or not own), "the models' folds do not match")
    _need(len({not r.review for r in results}) == 1, "a result lacks its review band")
    for result in results:
        _need((result.model, result.split) in wholes, "a result is of no model and source")
        if result.segment is not None:
            place = (result.model, result.split, result.column)
            _need(place in columns, "a segment belongs to no column")
        _result(report, result)
    _comparisons(report, wholes)
    _known(report.gated_metrics)
    return report


def _labels(report: Evaluation) -> None:
    """Each label is a sound report of its own, and their tables add up to those of all."""
    names = {each.name for each in report.labels}
    _need(len(names) == len(report.labels), "a label is there twice")
    parts = (*report.results, *report.comparisons, *report.segmentations)
    _need(all(x.label is None or x.label in names for x in parts), "a result is of no label")
    if "labels" in report.omitted:
        return
    totals: Counter[tuple[str, str | None, str]] = Counter()
    for label in report.labels:
        models = [(each.name, each.kind) for each in label.models]
        _need(models == [(m.name, m.kind) for m in report.models], "a label lacks a model")
        for each in validate_figures(report.of_label(label.name)).results:
            cells = msgspec.structs.asdict(each.counts) if each.counts and each.is_whole else {}
            totals.update({(each.model, each.split, cell): n for cell, n in cells.items()})
    for each in report.results:
        cells = msgspec.structs.asdict(each.over_labels.cells) if each.over_labels else {}
        for cell, count in cells.items() if each.is_whole else ():
            due, slack = totals[each.model, each.split, cell], SLACK * sum(cells.values())
            _need(abs(count - due) <= slack, "the labels' counts do not add up")


def _known(keys: Iterable[str]) -> None:
    for key in keys:
        _need(key in METRICS, "it names a metric that does not exist")


def _ours(metrics: Mapping[str, Estimate]) -> list[tuple[str, Estimate]]:
    """A later version may add metrics, which are kept and not shown."""
    return [(key, each) for key, each in metrics.items() if key in METRICS]


def _has(metrics: Mapping[str, Estimate], keys: Iterable[str]) -> None:
    for key in keys:
        _need(key in metrics, f"{key} is missing")


def _estimates(metrics: Mapping[str, Estimate], is_change: bool = False) -> None:
    for key, each in _ours(metrics):
        # Refunds can take the share of an amount outside 0..1.
        bounds = UNBOUNDED if key == "amount_caught" else METRICS[key].bounds
        floor, ceiling = (min(max(end, -LARGEST), LARGEST) for end in bounds)
        if is_change:
            floor, ceiling = floor - ceiling, ceiling - floor
        if each.value is None:
            _need(each.low is None and each.high is None, f"{key} has an interval but no value")
            continue
        _need(floor - SLACK <= each.value <= ceiling + SLACK, f"{key} can't be {each.value:g}")
        _need((each.low is None) == (each.high is None), f"{key}'s interval lacks an end")
        if each.low is not None and each.high is not None:
            _need(each.low <= each.value <= each.high, f"{key} lies outside its own interval")
            # A Wald interval of a change may reach past what is possible.
            least, most = (-LARGEST, LARGEST) if is_change else (floor - SLACK, ceiling + SLACK)
            inside = least <= each.low and each.high <= most
            _need(inside, f"{key}'s interval is impossible")


def _follow_from(
    metrics: Mapping[str, Estimate], cells: Cells, variables: Mapping[str, float] | None = None
) -> None:
    counts = msgspec.structs.asdict(cells)
    total = sum(counts.values())
    _need(0 < total < LARGEST and min(counts.values()) >= -SLACK * total, "a count is impossible")
    # With a cell of dust, rounding decides what is defined.
    if any(0 < abs(count) < SLACK * total for count in counts.values()):
        return
    counts |= {"odds": math.nan, **(variables or {})}
    for metric in METRICS.among(metrics, has_review="review_tp" in counts):
        key, each = metric.key, metrics[metric.key]
        if formula := metric.formula:
            is_given = set(NAME.findall(expanded(formula))) <= counts.keys()
            _need(is_given, f"it has {key} but not what that follows from")
            due = calculate_one(formula, counts)
            due = None if due is None or math.isnan(due) else due
            agrees = due == each.value or (
                due is not None
                and each.value is not None
                and math.isclose(due, each.value, rel_tol=SLACK, abs_tol=SLACK)
            )
            _need(agrees, f"{key} does not follow from the counts")


def _result(report: Evaluation, result: Result) -> None:
    _need(result.rows > 0, "a result has no rows")
    task = task_of(report)
    _need(isinstance(result, task.result_type), "a result does not match the classes")
    _estimates(result.metrics)
    _for_pairing(report, result)
    may_be_lean = not result.is_whole and result.split != report.primary and bool(result.counts)
    _has(result.metrics, task.of_segments if may_be_lean else task.required)
    if isinstance(result, BinaryResult):
        _two_classes(report, result, task)
    elif isinstance(result, MulticlassResult):
        _many_classes(report, result, task)
    else:
        _over_labels(result)


def _over_labels(result: MultilabelResult) -> None:
    own, found = result.over_labels, result.metrics
    rates = {key: found[f"{key}_micro"] for key in ("f1", "recall", "precision")}
    _follow_from(rates, own.cells)
    wrong = found["hamming_loss"].value
    _follow_from(
        {"accuracy": Estimate(None if wrong is None else 1 - wrong, None, None)}, own.cells
    )
    rows = Cells(own.total - own.clean, own.clean_flagged, 0, own.clean - own.clean_flagged)
    _follow_from({"fpr": found["any_false_alarm"]}, rows)
    _follow_from(
        {"recall": found["subset_accuracy"]}, Cells(own.exact, 0, own.total - own.exact, 0)
    )


def _for_pairing(report: Evaluation, result: Result | Decision) -> None:
    _estimates(result.against_first or {}, is_change=True)
    if (own := result.group_sums) is None:
        return
    sizes = {len(each.values) for each in own.sums.values()}
    _need("classes" in own.sums and len(sizes) == 1, "its group sums are incomplete")
    is_dealt = own.groups >= FEWEST_GROUPS and MOST_GROUPS % own.groups == 0
    # An id that repeats is a cluster.
    is_keyed = own.by == "id" or (own.by == "cluster") == report.sampling.clustered
    _need(is_dealt and is_keyed, "its groups are wrong")
    counts = msgspec.structs.asdict(result.counts) if result.counts else {}
    cells = own.sums.keys() & set(Cells.__struct_fields__)
    _need(not cells or cells == counts.keys(), "its group sums are incomplete")
    for key, each in own.sums.items():
        total = each.step * sum(each.values)
        possible = each.step * max(map(abs, each.values)) < LARGEST
        _need(possible and (each.unit > 0 or key == "classes"), "a group's sum is impossible")
        if key in cells:
            # Each is rounded to a step. Those of a sample or of counted rows add up to less.
            is_exact = each.step == each.unit == 1 and not (
                own.is_counted or report.sampling.weighted
            )
            excess = total - counts[key]
            is_possible = min(each.values) >= 0 and each.step <= sum(counts.values())
            _need(is_possible, "a group's sum is impossible")
            fits = excess == 0 if is_exact else excess <= each.step * own.groups + total / 100
            _need(fits, "its group sums do not follow from the counts")


def _many_classes(report: Evaluation, result: MulticlassResult, task: Task) -> None:
    _need(result.classes == report.classes, "a result does not match the classes")
    cells = [cell for row in result.confusion or [[1.0]] for cell in row]
    _need(min(cells) >= 0 and 0 < sum(cells) < LARGEST, "a count is impossible")
    if result.confusion:
        right = sum(row[at] for at, row in enumerate(result.confusion)) / sum(cells)
        accuracy = result.metrics["accuracy"].value
        _need(
            accuracy is not None and abs(accuracy - right) < SLACK,
            "accuracy does not follow from the counts",
        )
    stand_in = report.class_summary
    _need(
        not result.is_whole or stand_in or (result.confusion and result.per_class),
        "a table is missing",
    )
    if stand_in:
        named = {stand_in.largest, stand_in.most_missed} <= set(range(len(report.classes)))
        _need(named and 0 < stand_in.total < LARGEST, "its summary of the classes is impossible")
    for own in result.per_class or ():
        _estimates(own.metrics)
        _has(own.metrics, task.per_class)
        _follow_from(own.metrics, own.counts)
        _for_pairing(report, own)
    for one in result.one_vs_rest or ():
        _need((one.model, one.split) == (result.model, result.split), "a class has another model")
        _estimates(one.metrics)
        _has(one.metrics, SCORES.required)
        _two_classes(report, one, task)
    if result.confidence:
        _sweep(result.confidence, report)


def _two_classes(report: Evaluation, result: BinaryResult, task: Task) -> None:
    ranks = task is not DECISIONS
    _has(result.metrics, ["payoff"] if report.payoff else [])
    _follow_from(result.metrics, result.counts, variables_of(report, result))
    if band := result.review:
        _has(result.metrics, ["review_rate", "recall_with_review"])
        sign, cells = -1 if report.lower_is_positive else 1, result.counts
        _need(
            ((result.threshold or 0) - band.threshold) * sign >= 0, "its review band is inside out"
        )
        for count, most in ((band.positives, cells.fn), (band.negatives, cells.tn)):
            _need(0 <= count <= most + SLACK * size_of(result), "a count is impossible")
    if result.sweep:
        _sweep(result.sweep, report, is_bare=result.fold is not None)
    if not result.is_whole:
        return
    _need((result.threshold is not None) == ranks, "a threshold is missing")
    due: dict[Part, tuple[object, object]] = {
        "sweep": (result.sweep, ranks),
        "histogram": (result.histogram, ranks),
        "deciles": (result.deciles, task is SCORES and result.label is None),
        "value": (result.restated, report.prevalence),
    }
    for part, (found, is_due) in due.items():
        _need(part in report.omitted or bool(found) == bool(is_due), f"its {part} is missing")
    if result.restated:
        _estimates(result.restated)
        _has(result.restated, [metric.key for metric in RESTATED])
    if result.amounts:
        _need(result.amounts.cells or "value" in report.omitted, "its amounts are missing")
        _estimates({"amount_caught": result.amounts.caught})
        caught = result.metrics.get("amount_caught", result.amounts.caught)
        _need(caught == result.amounts.caught, "amount_caught does not follow from the amounts")
        if sweep := result.amounts.sweep:
            _ascending(sweep.threshold)
            _shares([*filter(None, [*sweep.low, *sweep.high])])
            sums = [*(sweep.tp or ()), *(sweep.fp or ())]
            _need(all(abs(each) < LARGEST for each in sums), "an amount is impossible")
    _has(result.metrics, ["ks"] * (result.ks_threshold is not None))
    _need(bool(result.calibration) == bool(result.decision_curve), "calibration is incomplete")
    if result.calibration and result.decision_curve:
        _shares(result.decision_curve.probability)
        _has(result.metrics, CALIBRATION_KEYS)
        bins = (result.calibration.quantile, result.calibration.uniform, result.calibration.upper)
        for each in filter(None, bins):
            _need(each.predicted, "its bins are missing")
            _shares([*each.predicted, *each.observed, *filter(None, [*each.low, *each.high])])


def _shares(values: list[float]) -> None:
    _need(all(-SLACK <= each <= 1 + SLACK for each in values), "a rate is impossible")


def _ascending(thresholds: list[float]) -> None:
    _need(thresholds == sorted(thresholds), "the thresholds are out of order")


def _sweep(sweep: Sweep, report: Evaluation, is_bare: bool = False) -> None:
    _ascending(sweep.threshold)
    _need(max(sweep.tp) + max(sweep.fp) > 0, "a sweep counts nothing")
    for pair in (
        (sweep.tp, sweep.fp),
        (sweep.tp_rows, sweep.fp_rows),
        (sweep.tp_cases, sweep.fp_cases),
    ):
        _need(bool(pair[0]) == bool(pair[1]), "a sweep lacks a column")
        for counts in filter(None, pair):
            ordered = sorted(counts)
            _need(ordered[0] == 0 and counts in (ordered, ordered[::-1]), "a sweep is impossible")
    sampling, products = report.sampling, sweep.products or {}
    due = PAIRS if sampling.clustered else PAIRS[:4] if sampling.weighted else ()
    if products or (report.first_format > 1 and not is_bare):
        is_whole = bool(sweep.units) == bool(sweep.inflation) == bool(due)
        _need(is_whole and products.keys() == set(due), "a sweep lacks what its intervals need")
    for column in (*products.values(), sweep.units or [0], sweep.inflation or [0]):
        _need(min(column) >= 0, "a sweep is impossible")


def _overlap(overlap: Overlap, whole: Result) -> None:
    _need(whole.counts and overlap.threshold, "an overlap is impossible")
    _ascending(overlap.threshold)
    assert whole.counts
    totals = whole.counts.tp + whole.counts.fn, whole.counts.fp + whole.counts.tn
    for column, total in zip((overlap.tp, overlap.fp), totals, strict=True):
        _need(0 <= min(column) <= max(column) <= total * (1 + SLACK), "an overlap is impossible")


def _comparisons(report: Evaluation, wholes: set[tuple[str, str | None]]) -> None:
    comparisons = [each for each in report.comparisons if not (report.labels and each.label)]
    for each in comparisons:
        fits = (each.model, each.split) in wholes and each.baseline == report.models[0].name
        _need(fits, "a comparison is of models that it does not have")
        _estimates(each.metrics, is_change=True)
        _has(each.metrics, task_of(report).required_changes)
        for name in (each.model, each.baseline):
            _has(report.result(name, each.split).metrics, each.metrics)
        _need(each.changes or report.what_if, "a comparison lacks its changes")
        if each.overlap:
            _overlap(each.overlap, report.result(each.model, each.split))
    compared = len({(each.model, each.split) for each in comparisons})
    is_unpaired = not (report.comparisons or report.multiclass)
    _need(is_unpaired or compared == len(wholes) - len(report.splits), "a comparison is missing")
    others = {(shift.model, shift.split) for shift in report.shifts}
    references = {(name, shift.reference) for shift in report.shifts for name, _ in wholes}
    _need(not others or others | references == wholes, "a source's comparison is missing")
    for shift in report.shifts:
        _estimates(shift.metrics, is_change=True)
        _has(shift.metrics, [task_of(report).main])
    _known(gap.metric for each in report.segmentations for gap in each.gaps)


def validate_findings(report: Evaluation) -> Evaluation:
    """The report, if its verdict and gate fit the rest. Otherwise raise DamageError."""
    names = [model.name for model in report.models]
    _need(report.verdict or len(names) == 1, "its verdict is missing")
    if verdict := report.verdict:
        _known([verdict.metric, *verdict.metrics])
        pair = {verdict.model, verdict.baseline if len(names) > 1 else verdict.model}
        _need(pair <= set(names), "its verdict is on models that it does not have")
    is_moved = any(model.made_at is not None for model in report.models)
    _need(report.what_if or not is_moved, "it hides that it is a what-if")
    if report.gate is not None:
        _need(not report.what_if, "its gate judged another threshold")
        failed = any(check.outcome == "fail" for check in report.gate.checks)
        _need(not failed or report.gate.outcome == "fail", "its gate hides a failed check")
    return report
