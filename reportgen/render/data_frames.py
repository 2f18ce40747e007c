"""A report's figures as pandas tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
import pandas as pd

from reportgen.document import Comparison, Estimate, Evaluation, Example, Result, Slice
from reportgen.document.variables import variables_of
from reportgen.errors import InputError
from reportgen.findings.comparison import Pair
from reportgen.findings.words import segment_name
from reportgen.metrics.catalogue import (
    AT_THRESHOLD,
    METRICS,
    RECALL_WITH_REVIEW,
    REVIEW_RATE,
    f_beta,
)
from reportgen.stats.counts import Counts
from reportgen.stats.curves.sweep import sweep_counts

RELATIVE = ("gap", "gap_interval", "ratio", "ratio_interval")
OF_FOLDS = ("fold_mean", "fold_sd", "p_over_cases", "p_over_folds")
NUMBERS = (
    "old", "new", "value", "low", "high", "se", "expected", "p", "p_adjusted", "gap", "ratio",
    *OF_FOLDS,
)  # fmt: skip


def _refuse_loss(index: "pd.Index[Any]") -> None:
    if not index.is_unique:
        raise InputError(
            "This table has several rows for a metric, and a dict would keep only the last. Use"
            ' report.to_dict(), or the table\'s to_dict("records") after reset_index().'
        )


class _SharedColumn(pd.Series):
    """A column of a `_SharedTable`."""

    _constructor = property(lambda _: _SharedColumn)
    _constructor_expanddim = property(lambda _: _SharedTable)

    def to_dict(self, *arguments: Any, **keywords: Any) -> Any:
        _refuse_loss(self.index)
        return super().to_dict(*arguments, **keywords)


class _SharedTable(pd.DataFrame):
    """A table in which several models, sources or segments share each metric. Made into a dict,
    a plain one would keep the last of them without a word."""

    _constructor = property(lambda _: _SharedTable)
    _constructor_sliced = property(lambda _: _SharedColumn)

    def to_dict(self, orient: Any = "dict", **keywords: Any) -> Any:
        if orient == "dict":
            _refuse_loss(self.index)
        # pandas may ask each column, which would refuse.
        return pd.DataFrame(self).to_dict(orient, **keywords)


def _cells(estimate: Estimate) -> dict[str, Any]:
    """Of the two tests of a change over folds, a row has only each one's p."""
    cells = msgspec.structs.asdict(estimate)
    tests = {name: cells.pop(name, None) for name in ("over_cases", "over_folds")}
    return cells | {f"p_{name}": test and test.p for name, test in tests.items()}


def _estimates(rows: Iterable[tuple[dict[str, Any], Mapping[str, Estimate]]]) -> pd.DataFrame:
    """One row for each metric, which is the index."""
    records = [
        {"metric": key, **about, **_cells(estimate)}
        for about, metrics in rows
        for key, estimate in metrics.items()
    ]
    table = pd.DataFrame(records, columns=None if records else ["metric", "value", "low", "high"])
    unused = [name for name in OF_FOLDS if name in table and table[name].isna().all()]
    if "segment" not in table or "column" not in table:
        unused += RELATIVE
    table = table.drop(columns=unused, errors="ignore")
    table = table.astype({name: float for name in NUMBERS if name in table}).set_index("metric")
    return table if table.index.is_unique else _SharedTable(table)


def _about(evaluation: Evaluation, result: Result | Comparison) -> dict[str, Any]:
    label = {"label": result.label} if evaluation.labels else {}
    return {"model": result.model, "split": result.split, **label}


def metrics_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric, model and source. Several labels are taken together."""
    wholes = (r for r in evaluation.results if r.is_whole and r.label is None)
    return _estimates(({"model": r.model, "split": r.split}, r.metrics) for r in wholes)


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
            _about(evaluation, r)
            | {"column": r.column, "segment": segment_name(r), "rows": r.rows},
            r.metrics,
        )
        for r in evaluation.results
        if r.segment
    )


def folds_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric and fold."""
    return _estimates(
        (_about(evaluation, r) | {"fold": r.fold, "rows": r.rows}, r.metrics)
        for r in evaluation.results
        if r.fold is not None
    )


def labels_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric and label."""
    return _estimates(
        (_about(evaluation, r) | {"threshold": r.threshold}, r.metrics)
        for r in evaluation.results
        if r.is_whole and r.label is not None
    )


def comparisons_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric, challenger and source."""
    return _estimates(
        ({"model": c.model, "baseline": c.baseline} | _about(evaluation, c), c.metrics)
        for c in evaluation.comparisons
    )


def changes_table(pairs: Iterable[Pair], kind: str | None = None) -> pd.DataFrame:
    """A row for each metric of each pair, which may be of a "segment", "class" or "label"."""
    rows = []
    for pair in pairs:
        about: dict[str, Any] = {"column": pair.new.column} if kind == "segment" else {}
        about |= {kind: segment_name(pair.new)} if kind else {}
        for key, change in pair.metrics.items():
            sides = {"old": pair.old.metrics[key].value, "new": pair.new.metrics[key].value}
            rows.append((about | sides, {key: change}))
    return _estimates(rows).drop(columns=["expected", *RELATIVE], errors="ignore")


def classes_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each metric and class. With two classes it is empty."""
    return _estimates(
        (_about(evaluation, r) | {"class": name}, own.metrics)
        for r in evaluation.results
        if r.fold is None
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


def at_thresholds(
    evaluation: Evaluation,
    result: Result,
    threshold: Any,
    counts: Counts,
    passed: Counts | None = None,
) -> dict[str, Any]:
    """The counts and every metric that follows from them, at one threshold or at several.

    `passed` is what a review threshold alone would flag. By default it is the result's own.
    """
    variables = variables_of(evaluation, result) | vars(counts)
    variables |= {"review_tp": passed.tp, "review_fp": passed.fp} if passed else {}
    has_review = "review_tp" in variables
    keys = [each.key for each in (*AT_THRESHOLD, *(REVIEW_RATE, RECALL_WITH_REVIEW) * has_review)]
    keys += [*filter(f_beta, result.metrics), *["payoff"] * bool(evaluation.payoff)]
    formulas = {name: name for name in ("reviewed_positives", "reviewed_negatives") if has_review}
    formulas |= {each.key: each.formula for each in METRICS.among(keys, has_review)}
    values = {key: counts.value(formula, variables) for key, formula in formulas.items()}
    return {"threshold": threshold, **vars(counts), **values}


def sweep_table(evaluation: Evaluation) -> pd.DataFrame:
    """A row for each stored threshold and, with many classes or labels, each of those."""
    parts = []
    for result in (each for each in evaluation.results if each.is_whole):
        explored: list[tuple[dict[str, str], Result]] = [
            ({"class": name}, own)
            for name, own in zip(evaluation.classes, result.one_vs_rest or (), strict=False)
        ]
        for about, each in explored or [({}, result)]:
            if sweep := each.sweep:
                columns = at_thresholds(evaluation, each, sweep.threshold, sweep_counts(sweep))
                parts.append(pd.DataFrame(_about(evaluation, each) | about | columns))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def confusion_table(evaluation: Evaluation, result: Result) -> pd.DataFrame:
    """Actual class by predicted class or, with a review band, by action."""
    own, band = result.counts, result.review
    columns = pd.Index(evaluation.classes, name="predicted")
    cells = [[own.tn, own.fp], [own.fn, own.tp]] if own else result.confusion
    if own and band:
        columns = pd.Index(["allow", "review", "flag"], name="action")
        cells = [
            [own.tn - band.negatives, band.negatives, own.fp],
            [own.fn - band.positives, band.positives, own.tp],
        ]
    table = pd.DataFrame(cells or [], pd.Index(evaluation.classes, name="actual"), columns)
    is_whole = not evaluation.sampling.weighted and evaluation.sampling.repeats == 1
    return table.astype(int) if is_whole else table
