"""Further metrics of a saved result, from what it stores of its table."""

from collections.abc import Iterable, Mapping, Sequence

from reportgen.document import BinaryResult, Estimate, Evaluation
from reportgen.metrics.catalogue import Metric
from reportgen.stats.counts import Counts
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.curves.stored import stored_table
from reportgen.stats.curves.sweep import locate
from reportgen.stats.design import Design, Moments
from reportgen.stats.intervals.estimates import NO_BOUNDS, estimate, table_estimates
from reportgen.stats.intervals.flattery import allow, cautious_table, expected_cells
from reportgen.stats.intervals.tables import Table


def saved_table(report: Evaluation, result: BinaryResult) -> Table | None:
    """At its own threshold. With weights or clusters, only a sweep stores what intervals need."""
    if not (report.sampling.weighted or report.sampling.clustered):
        counts = Counts.of(result.counts)
        cells = counts.in_order()
        design = Design(4, report.level, cells, cells, cells)
        return Table.of(counts, Moments.of_cases(cells, cells), design)
    if not (result.sweep and result.sweep.products and result.threshold is not None):
        return None
    single = report.model(result.model).single_precision
    at, _ = locate(result.sweep, result.threshold, FlagRule.of(report), single)
    return stored_table(result.sweep, at, report)


def estimates_from(
    metrics: Iterable[Metric],
    result: BinaryResult,
    table: Table | None,
    constants: Mapping[str, float],
) -> dict[str, Estimate]:
    """Metrics of a result's four cells. Without its `saved_table` they have no intervals."""
    if table:
        return table_estimates(metrics, table, constants)
    values = ((m, Counts.of(result.counts).value(m.formula, constants)) for m in metrics)
    return {m.key: estimate(float(value), NO_BOUNDS, m.undefined) for m, value in values}


def saved_estimates(
    metrics: Sequence[Metric], report: Evaluation, result: BinaryResult
) -> dict[str, Estimate]:
    """As `estimates_from`, allowing for a threshold that was tuned on the result's own rows."""
    found = estimates_from(metrics, result, table := saved_table(report, result), {})
    if table and result.metrics["recall"].expected is not None:
        expected = expected_cells(result)
        allow(found, metrics, {}, expected, cautious_table(table, expected), set())
    return found
