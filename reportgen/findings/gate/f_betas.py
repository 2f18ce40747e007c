"""F-betas that a saved report was built without, worked out from its counts."""

from collections.abc import Iterable

import msgspec

from reportgen.document import BinaryResult, Evaluation
from reportgen.findings.comparison import judge_models, of_results
from reportgen.findings.folds.spread import note_folds
from reportgen.findings.pairing import Side
from reportgen.metrics.catalogue import f_beta


def with_f_betas(report: Evaluation, keys: Iterable[str]) -> Evaluation:
    """A copy that has the F-betas among these keys, or the report itself if it lacks none."""
    results = [each for each in report.results if isinstance(each, BinaryResult)]
    named = filter(None, map(f_beta, dict.fromkeys(keys)))
    if not (lacking := [m for m in named if any(m.key not in r.metrics for r in results)]):
        return report
    from reportgen.stats.intervals.saved import saved_estimates  # only these need NumPy

    report = msgspec.json.decode(msgspec.json.encode(report), type=Evaluation)
    for result in (each for each in report.results if isinstance(each, BinaryResult)):
        result.metrics = saved_estimates(lacking, report, result) | result.metrics
    note_folds(report)
    for each in report.comparisons:
        own = report if each.label is None else report.of_label(each.label)
        old, new = (Side(own, own.result(name, each.split)) for name in (each.baseline, each.model))
        each.metrics = of_results(old, new, [m.key for m in lacking]).metrics | each.metrics
    judge_models(report)
    return report
