"""`evaluate`, with every option as a keyword."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from reportgen.api.keywords import (
    Column,
    Number,
    Pairs,
    Paper,
    PassOrFail,
    PathLike,
    Texts,
    Thresholds,
    given,
    suggesting,
)
from reportgen.api.report import Report, take_baseline
from reportgen.settings.options import over_config, read_config


@suggesting
def evaluate(
    label: Column | None = None,
    score: Column | None = None,
    *,
    data: Any = None,
    config: PathLike | None = None,
    predicted: Column | None = None,
    positive: object = None,
    one_vs_rest: bool | None = None,
    classes: Iterable[object] | None = None,
    score_is: Literal["probability", "percent", "logit", "confidence", "rank"] | None = None,
    lower_is_positive: bool | None = None,
    threshold: Thresholds | None = None,
    review: Thresholds | None = None,
    inclusive: bool | None = None,
    tune_on: object = None,
    weight: Column | None = None,
    count: Column | None = None,
    downsampled: Number | None = None,
    cluster: Column | None = None,
    split: Column | None = None,
    fold: Column | None = None,
    primary: object = None,
    by: Column | None = None,
    reference: Pairs | None = None,
    bands: Texts | Mapping[str, str] | None = None,
    min_group: int | None = None,
    search: Texts | None = None,
    examples: int | None = None,
    show: Texts | None = None,
    payoff: Mapping[str, Number] | str | None = None,
    amount: Column | None = None,
    prevalence: Number | None = None,
    level: Number | None = None,
    where: Pairs | None = None,
    drop_missing: bool | None = None,
    truth: PathLike | None = None,
    id: Column | None = None,
    columns: Texts | None = None,
    engine: Literal["duckdb", "spark"] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    title: str | None = None,
    release: str | None = None,
    unit: str | None = None,
    positive_name: str | None = None,
    negative_name: str | None = None,
    meta: Pairs | None = None,
    notes: PathLike | None = None,
    logo: PathLike | None = None,
    accent: str | None = None,
    sections: Texts | None = None,
    paper: Paper | None = None,
    templates: PathLike | None = None,
    require: Texts | None = None,
    no_worse: Texts | None = None,
    baseline: Report | PathLike | None = None,
    lead: str | None = None,
    inconclusive: PassOrFail | None = None,
) -> Report:
    """Evaluate a classifier's predictions.

        report = evaluate(y_test, model.predict_proba(X_test), threshold=0.35)
        report = evaluate("churned", "score", data=df, positive="yes", by=["region"])

    A `Column` is a value for each row, or the name of a column in `data`. A keyword that is left
    at None takes its value from `config`, or else its default.

    Args:
        label: The actual classes. Where a row can have several labels: a matrix, a list for each
            row, or a list of columns.
        score: A model's scores, or its matrix of them. A dict compares several models, and its
            first is the baseline.
        data: A path, a DataFrame, an Arrow table, a dict of columns, or a lazy frame of Spark,
            DuckDB or Polars.
        config: A TOML file of options. Keywords override it, and add to its rules.
        predicted: Predicted classes, alone or beside a score.
        positive: The class to find. Needed unless labels are 0/1, true/false or yes/no.
        one_vs_rest: With `positive`, all other labels are negative.
        classes: The classes in the order of the matrix's columns. Default sorted.
        score_is: What the scores are, where they don't show it. "confidence" is that of the
            predicted class, and "rank" gives only an order.
        lower_is_positive: Low scores are flagged, as with scorecard points.
        threshold: A number, a goal such as "max:f1" or "recall>=0.9", or a dict of those by model
            or label. Default 0.5 for scores within 0..1, else "max:informedness".
        review: A second threshold or goal, such as "review_rate<=0.05". Rows past it that are not
            flagged go to a person.
        inclusive: Also flag a score that equals the threshold.
        tune_on: The source, among those of `split`, on which a goal is met.
        weight: Sampling weights.
        count: How many identical rows each row stands for.
        downsampled: The share of the majority class that was kept, or "CLASS=RATE".
        cluster: Marks rows that belong together, such as one patient's.
        split: Each row's source, such as validation or holdout.
        fold: Each row's fold in a cross-validation, or what `cv.split(X, y)` gives. With repeats,
            a list of two columns.
        primary: The summary's source. Default holdout or test, else the largest but training.
        by: Segments: a column, or a list or dict of them. "A+B" crosses two.
        reference: By column, the group that the others are held against. Default the largest.
        bands: Where to cut a column of `by`, as in {"age": "18,65"} or {"date": "month"}.
        min_group: Segments with fewer rows are pooled. Default 10.
        search: The columns in which to look for weak slices. "*" is all that have no role.
        examples: List so many of the worst mistakes of each kind. The report then holds those rows.
        show: The columns to show of those rows.
        payoff: The gain for a case in each cell, as in {"tp": 90, "fp": -10}, and for a "review".
        amount: Money, or another amount, for each row.
        prevalence: The base rate that is expected in use.
        level: The level of the intervals. Default 0.95.
        where: Keep only these rows, as in {"country": "NL"} or "country!=NL".
        drop_missing: Leave out, and count, the rows that lack a needed value.
        truth: A file to take the labels from, joined by `id`.
        id: Names each case, which pairs two reports, finds repeats and labels the examples.
        columns: The columns' names, for a file with no header.
        engine: Reads and counts Parquet or CSV files that are too large for memory.
        sheet: The workbook's sheet.
        encoding: A text file's encoding. Default "utf-8".
        decimal: The decimal mark, where 1,234 can be read both ways.
        date_order: The order of a date's parts, where 01/02/2024 can be read both ways.
        title: The report's title.
        release: The name of the release that it describes.
        unit: What the rows are, in the plural, such as "patients".
        positive_name: The last word of "635 were readmitted".
        negative_name: The last words of "965 were not readmitted".
        meta: Facts to record, as in {"Owner": "Risk"}.
        notes: A Markdown file of your own notes.
        logo: A PNG, JPEG or SVG file to embed.
        accent: The colour of links and rules, as in "#0a7a5a".
        sections: Only these sections, in this order. "all" stands for the rest.
        paper: The PDF's size. Default "a4".
        templates: A folder of templates that override ours.
        require: Rules such as "recall>=0.8". Their verdicts are in `Report.gate`.
        no_worse: Metrics that may not be worse than the baseline's, each with the margin that is
            allowed, as in "roc_auc:0.01".
        baseline: For `no_worse`: a report, a saved one, or an archive for its latest release that
            did not fail. Default the first model.
        lead: The model that the summary and the rules are about. Default the best challenger.
        inconclusive: What a rule that can't be decided counts as.

    Raises:
        InputError: The predictions can't be used as they are.
        SettingsError: An option is wrong, or does not fit the data.
    """
    options = given(locals(), "data", "config")
    from reportgen.pipeline import build, prepare

    against = take_baseline(options)
    stored = read_config(config) if config else {}
    stored.pop("output", None)
    configured = stored.pop("data", None)
    settings, read, files = prepare(
        configured if data is None else data, over_config(stored, options)
    )
    document, rankings = build(read, settings, against)
    inputs = [*files, settings.truth, settings.notes, None if against else settings.baseline]
    return Report(document, rankings, settings.templates, inputs)
