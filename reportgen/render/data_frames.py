"""A report's figures as pandas tables."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import pandas as pd

from reportgen.document import Estimate, Evaluation, Example, Result, Slice
from reportgen.errors import ReportgenWarning
from reportgen.findings.comparison import Pair
from reportgen.findings.words import segment_name
from reportgen.metrics.catalogue import AT_THRESHOLD, PAYOFF
from reportgen.stats.counts import Counts, gains
from reportgen.stats.curves.sweep import sweep_counts


def _warn_of_loss(index: "pd.Index[Any]") -> None:
    if not index.is_unique:
        warnings.warn(
            "This table has several rows for a metric, and a dict keeps only the last. Use"
            ' report.to_dict(), or the table\'s to_dict("records") after reset_index().',
            ReportgenWarning,
            stacklevel=3,
        )


class _SharedColumn(pd.Series):
    """A column of a `_SharedTable`."""

    _constructor = property(lambda _: _SharedColumn)
    _constructor_expanddim = property(lambda _: _SharedTable)

    def to_dict(self, *arguments: Any, **keywords: Any) -> Any:
        _warn_of_loss(self.index)
        return super().to_dict(*arguments, **keywords)


class _SharedTable(pd.DataFrame):
    """A table in which models, sources or segments share each metric's label. Made into a dict,
    a plain one would keep the last of them without a word."""

    _constructor = property(lambda _: _SharedTable)
    _constructor_sliced = property(lambda _: _SharedColumn)

    def to_dict(self, orient: Any = "dict", **keywords: Any) -> Any:
        if orient == "dict":
            _warn_of_loss(self.index)
        # pandas would ask each column, and so warn again for each.
        return pd.DataFrame(self).to_dict(orient, **keywords)


def _estimates(rows: Iterable[tuple[dict[str, Any], Mapping[str, Estimate]]]) -> pd.DataFrame:
    """One row for each metric, which is the index."""
    records = [
        {"metric": key, **about, **msgspec.structs.asdict(estimate)}
        for about, metrics in rows
        for key, estimate in metrics.items()
    ]
    table = pd.DataFrame(records, columns=None if records else ["metric", "value", "low", "high"])
    numbers = table.columns.intersection(
        ["old", "new", "value", "low", "high", "se", "expected", "p", "p_adjusted"]
    )
    relative = ["gap", "gap_interval", "ratio", "ratio_interval"]
    if "segment" not in table or "column" not in table:
        table = table.drop(columns=relative, errors="ignore")
    numbers = numbers.union(table.columns.intersection(relative[::2]))
    table = table.astype(dict.fromkeys(numbers, float)).set_index("metric")
    return table if table.index.is_unique else _SharedTable(table)


def _about(result: Result) -> dict[str, Any]:
    return {"model": result.model, "split": result.split}


def metrics_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric, model and source."""
    return _estimates((_about(r), r.metrics) for r in evaluation.results if r.segment is None)


def flat(results: Sequence[Result], parts: Sequence[str]) -> dict[str, float]:
    """Each defined value by its metric, and then these other parts of it as `metric.part`."""
    found = {}
    for result in results:
        prefix = f"{result.model}/" if len(results) > 1 else ""
        for key, estimate in result.metrics.items():
            found[prefix + key] = estimate.value
            found |= {f"{prefix}{key}.{part}": getattr(estimate, part) for part in parts}
    return {key: float(value) for key, value in found.items() if value is not None}


def segments_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric and segment."""
    return _estimates(
        (
            {
                **_about(r),
                "column": r.column,
                "segment": segment_name(r),
                "rows": r.rows,
            },
            r.metrics,
        )
        for r in evaluation.results
        if r.segment
    )


def comparisons_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric, challenger and source."""
    return _estimates(
        ({"model": c.model, "baseline": c.baseline, "split": c.split}, c.metrics)
        for c in evaluation.comparisons
    )


def changes_table(pairs: Iterable[Pair], kind: str | None = None) -> pd.DataFrame:
    """A row for each metric of each pair. `kind` says that they are of a "segment" or a "class"."""
    rows = []
    for pair in pairs:
        about: dict[str, Any] = {"column": pair.new.column} if kind == "segment" else {}
        about |= {kind: segment_name(pair.new)} if kind else {}
        for key, change in pair.metrics.items():
            sides = {"old": pair.old.metrics[key].value, "new": pair.new.metrics[key].value}
            rows.append((about | sides, {key: change}))
    unused = ["expected", "gap", "gap_interval", "ratio", "ratio_interval"]
    return _estimates(rows).drop(columns=unused, errors="ignore")


def classes_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric and class. With two classes it is empty."""
    return _estimates(
        ({**_about(r), "class": name}, own.metrics)
        for r in evaluation.results
        for name, own in zip(evaluation.classes, r.per_class or (), strict=False)
    )


def slices_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each slice."""
    fields = [name for name in Slice.__struct_fields__ if name not in ("metric", "rate")]
    found = evaluation.search.slices if evaluation.search else []
    return _estimates(({n: getattr(s, n) for n in fields}, {s.metric: s.rate}) for s in found)


def examples_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each example, with the shown columns last."""
    found, fields = evaluation.examples, Example.__struct_fields__[:-1]
    rows = [
        (each.kind, *msgspec.structs.astuple(row)[:-1], *row.cells)
        for each in (found.lists if found else ())
        for row in each.rows
    ]
    return pd.DataFrame(rows, columns=["kind", *fields, *(found.columns if found else ())])


def at_thresholds(evaluation: Evaluation, threshold: Any, counts: Counts) -> dict[str, Any]:
    """The counts and every metric that follows from them, at one threshold or at several."""
    metrics = (*AT_THRESHOLD, PAYOFF) if evaluation.payoff else AT_THRESHOLD
    values = {m.key: counts.value(m.formula, gains(evaluation.payoff)) for m in metrics}
    return {"threshold": threshold, **vars(counts), **values}


def sweep_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each stored threshold and, with many classes, each class."""
    parts = []
    for result in evaluation.results:
        explored: list[tuple[dict[str, str], Result]] = [
            ({"class": name}, own)
            for name, own in zip(evaluation.classes, result.one_vs_rest or (), strict=False)
        ]
        for about, each in explored or [({}, result)]:
            if each.sweep and not each.segment:
                columns = at_thresholds(evaluation, each.sweep.threshold, sweep_counts(each.sweep))
                parts.append(pd.DataFrame(_about(each) | about | columns))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def confusion_table(evaluation: Evaluation, result: Result) -> pd.DataFrame:
    """Actual by predicted class, in whole numbers unless rows have weights."""
    own = result.counts
    cells = [[own.tn, own.fp], [own.fn, own.tp]] if own else result.confusion
    actual, predicted = (
        pd.Index(evaluation.classes, name=name) for name in ("actual", "predicted")
    )
    table = pd.DataFrame(cells or [], index=actual, columns=predicted)
    return table if evaluation.sampling.weighted else table.astype(int)
