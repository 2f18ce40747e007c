"""`Report`, and opening one that was saved."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, SupportsFloat

import msgspec
import pandas as pd

from reportgen.api.keywords import (
    Pairs,
    Paper,
    PassOrFail,
    PathLike,
    Texts,
    Thresholds,
    given,
    suggesting,
)
from reportgen.api.output import Output, targets_of
from reportgen.document import Evaluation, Gate, Notice, OverallVerdict, Result
from reportgen.document.presentation import present
from reportgen.errors import ReportgenWarning, SettingsError, listed, option, quoted, suggestion
from reportgen.findings import conclusions
from reportgen.releases.baseline import baseline_of
from reportgen.releases.restate.report import restate
from reportgen.render import data_frames
from reportgen.render.writers.targets import deliver, writers_for
from reportgen.saved.loading import read_report
from reportgen.settings.options import Settings, parse_settings
from reportgen.stats.counts import Counts
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.stats.curves.sweep import locate, sweep_counts
from reportgen.text import formats


class Report(Output):
    """An evaluation, ready to read, check and save. Get one from `evaluate` or `load`.

    Methods that take `model` and `split` default to those that the summary is about. Where a row
    can have several labels, `label` picks one.
    """

    def __init__(
        self,
        document: Evaluation,
        rankings: dict[tuple[str, str | None], Ranking] | None = None,
        templates: Path | None = None,
        inputs: Sequence[Path | None] = (),
    ) -> None:
        self.document = document
        self._rankings, self._templates, self._inputs = rankings or {}, templates, inputs

    @property
    def metrics(self) -> pd.DataFrame:
        """Value and interval by metric, for each model and source."""
        return data_frames.metrics_table(self.document)

    @property
    def sweep(self) -> pd.DataFrame:
        """Counts and metrics at every stored threshold."""
        self.document.need("sweep", "one_vs_rest", "labels")
        return data_frames.sweep_table(self.document)

    @property
    def segments(self) -> pd.DataFrame:
        """The metrics of each segment of `by`, with its gap and ratio to the reference group."""
        self.document.need("segments")
        return data_frames.segments_table(self.document)

    @property
    def comparisons(self) -> pd.DataFrame:
        """Each model minus the baseline, with paired intervals and p."""
        self.document.need("models")
        return data_frames.comparisons_table(self.document)

    @property
    def classes(self) -> pd.DataFrame:
        """With more than two classes, the metrics of each."""
        self.document.need("classes")
        return data_frames.classes_table(self.document)

    @property
    def folds(self) -> pd.DataFrame:
        """The metrics of each fold of a cross-validation."""
        self.document.need("folds")
        return data_frames.folds_table(self.document)

    @property
    def labels(self) -> pd.DataFrame:
        """Where a row can have several labels, the threshold and the metrics of each."""
        self.document.need("labels")
        return data_frames.labels_table(self.document)

    @property
    def slices(self) -> pd.DataFrame:
        """The weak slices that `search` found."""
        self.document.need("slices")
        return data_frames.slices_table(self.document)

    @property
    def examples(self) -> pd.DataFrame:
        """The mistakes that `examples` asked for."""
        self.document.need("examples")
        return data_frames.examples_table(self.document)

    @property
    def verdict(self) -> OverallVerdict | None:
        """Whether the lead is better than its baseline, if there is one."""
        return self.document.verdict

    @property
    def notices(self) -> list[Notice]:
        """What to know before trusting the figures, the most important first."""
        return self.document.notices

    @property
    def gate(self) -> Gate | None:
        """The verdicts of the rules that `evaluate` was given."""
        return self.document.gate

    def to_dict(
        self, split: object = None, *, label: object = None, intervals: bool = False
    ) -> dict[str, float]:
        """One source's metrics as flat floats, for a logger. Those that are undefined are left out.

        The keys are like `roc_auc` or, with several models, `new/roc_auc`. With folds there are
        also `roc_auc.fold_mean` and `.fold_sd`, and with `intervals` `roc_auc.low` and `.high`.
        """
        document = self._of_label(label)
        results = [_result(document, model.name, split) for model in document.models]
        return data_frames.flat(results, ("low", "high") * intervals + ("fold_mean", "fold_sd"))

    def confusion(
        self, model: str | None = None, split: object = None, *, label: object = None
    ) -> pd.DataFrame:
        """The confusion table, whose rows are the actual classes. With a review band, its columns
        are the three actions."""
        document = self._of_label(label, is_needed=True)
        document.need("classes")
        return data_frames.confusion_table(document, _result(document, model, split))

    def at(
        self,
        threshold: SupportsFloat,
        model: str | None = None,
        split: object = None,
        positive: object = None,
        *,
        label: object = None,
        review: SupportsFloat | None = None,
    ) -> pd.Series[float]:
        """Counts and metrics at a threshold. With many classes, name the `positive` one.

        A review threshold stays where it is, unless `review` gives another. A loaded report, and
        one class or label of many, has no scores. Where it stores no counts for this very
        threshold, it warns and gives those of the nearest, under that `threshold`.
        """
        document = self._of_label(label, is_needed=True)
        result = _result(document, model, split, positive)
        flag, passed = float(threshold), None
        moved, counts = self._counts(document, result, flag)
        if review is not None:
            second = float(review)
            if second < flag if document.lower_is_positive else second > flag:
                raise SettingsError(
                    f"{option('review', second)} lies on the flagged side of the threshold,"
                    f" {formats.exact(flag)}. Swap the two."
                )
            passed = self._counts(document, result, second)[1]
        values = data_frames.at_thresholds(document, result, moved, counts, passed)
        return pd.Series({key: float(value) for key, value in values.items()}, name=result.model)

    @suggesting
    def chart(
        self,
        name: str,
        model: str | None = None,
        split: object = None,
        positive: object = None,
        *,
        label: object = None,
        column: str | None = None,
        metric: str | None = None,
    ) -> Any:
        """An Altair chart, such as "roc". Its `datasets` hold the tables behind it.

        The chart "trend" shows a `metric` over the bands or periods of a `column` of `by`.
        """
        options = given({"column": column, "metric": metric})
        from reportgen.render.charts.data import INPUTS
        from reportgen.render.charts.notebook import altair_chart
        from reportgen.render.view import View

        if name not in INPUTS:
            raise SettingsError(
                f"There is no chart {quoted(name)}. The charts are {', '.join(INPUTS)}."
            )
        if name == "trend" and options.keys() != {"column", "metric"}:
            raise SettingsError("The trend chart needs column= and metric=.")
        if name != "trend" and options:
            raise SettingsError("Only the trend chart takes column= and metric=.")
        document = self._of_label(label)
        result = _result(document, model, split, positive)
        usable = result.counts or name in ("confidence", "trend", "folds")
        inputs = INPUTS[name](View(document, result), **options) if usable else None
        if inputs is None:
            document.need(*document.omitted)
            hint = " With many classes, name one with positive=." * bool(result.classes)
            hint += " With several labels, name one with label=." * bool(document.labels)
            raise SettingsError(f"This report has no data for the chart {quoted(name)}.{hint}")
        return altair_chart(name, inputs)

    @suggesting
    def check(
        self,
        require: Texts | None = None,
        *,
        no_worse: Texts | None = None,
        baseline: Report | PathLike | None = None,
        lead: str | None = None,
        inconclusive: PassOrFail | None = None,
    ) -> Gate:
        """Apply rules. The result is true only if they pass, so it can be asserted.

        Args:
            require: Rules such as "recall>=0.8" or "roc_auc.low>=0.7 [by=region]".
            no_worse: Metrics that may not be worse than the baseline's, each with the margin that
                is allowed, as in "roc_auc:0.01".
            baseline: A report, a saved one, or an archive for its latest release that did not
                fail. Default this report's first model.
            lead: The model that the rules are about.
            inconclusive: What a rule that can't be decided counts as.
        """
        options = given(locals(), "self")
        against = take_baseline(options)
        settings = parse_settings(options)
        return conclusions.check(
            self.document, settings, against or baseline_of(settings, self.document)
        )

    @suggesting
    def save(
        self,
        *paths: PathLike,
        threshold: Thresholds | None = None,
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
    ) -> None:
        """Write the formats that the paths' endings name: .html, .pdf, .json, .md or .xml.

        With a `threshold`, the files are a what-if from the stored counts. The other keywords
        change the files' words and look. All are as for `evaluate`, and this report stays as it is.
        """
        settings = parse_settings(given(locals(), "self", "paths"))
        targets = targets_of(paths, [*self._inputs, settings.notes], "report")
        deliver(targets, self._written(targets, settings))

    @property
    def _title(self) -> str:
        return self.document.title

    def __repr__(self) -> str:
        from reportgen.render.text.sentences import outcome
        from reportgen.render.view import View

        return f"<Report: {outcome(View(self.document, self.document.lead))}>"

    def _written(self, targets: list[str], settings: Settings | None = None) -> dict[str, bytes]:
        settings = settings or Settings()
        document = restate(self.document, settings.threshold)
        document = msgspec.structs.replace(
            document, presentation=present(settings, document.presentation)
        )
        with writers_for(targets, settings.templates or self._templates) as writers:
            return {ending: writer.report(document) for ending, writer in writers.items()}

    def _of_label(self, label: object, is_needed: bool = False) -> Evaluation:
        """One label's own document or, with no label named, the whole one."""
        names = [each.name for each in self.document.labels]
        if label is None:
            if is_needed and names:
                raise SettingsError(f"Name one of the labels, as in {option('label', names[0])}.")
            return self.document
        self.document.need("labels")
        if not names:
            raise SettingsError(f"{option('label')} is for a report on several labels a row.")
        if str(label) not in names:
            raise _unknown("label", label, names)
        return self.document.of_label(str(label))

    def _counts(
        self, document: Evaluation, result: Result, threshold: float
    ) -> tuple[float, Counts]:
        """The table at this threshold, or else the nearest stored threshold with its own."""
        if result.sweep is None:
            document.need("sweep")
            raise SettingsError(
                "There is no threshold to move: give scores or, with many classes, positive=."
            )
        if math.isnan(threshold):
            raise SettingsError("The threshold is not a number.")
        ranking = self._rankings.get((result.model, result.split))
        # With many classes, the ranking that is kept is by confidence.
        if ranking and ranking.is_exact and not document.multiclass and result.label is None:
            return threshold, ranking.counts(ranking.cuts([threshold]))[0]
        single = document.model(result.model).single_precision
        place, exact = locate(result.sweep, threshold, FlagRule.of(document), single)
        if not exact:
            threshold = result.sweep.threshold[place]
            warnings.warn(
                f"Moved to {formats.exact(threshold)}, the nearest stored threshold.",
                ReportgenWarning,
                stacklevel=3,
            )
        return threshold, sweep_counts(result.sweep)[place]


def _unknown(what: str, name: object, known: Sequence[str | None]) -> SettingsError:
    names = [each for each in known if each is not None]
    return SettingsError(
        f"There is no {what} {quoted(name)}.{suggestion(str(name), names)} The report has"
        f" {listed(names) or 'none'}."
    )


def _result(
    document: Evaluation, model: str | None, split: object, positive: object = None
) -> Result:
    for what, name, known in (
        ("model", model, [each.name for each in document.models]),
        ("split", split, document.splits),
        ("class", positive, document.classes if document.multiclass else document.classes[1:]),
    ):
        if name is not None and str(name) not in known:
            document.need("models", "sources")
            raise _unknown(what, name, known)
    result = document.result(
        model or document.lead_model, document.primary if split is None else str(split)
    )
    if positive is not None and result.one_vs_rest:
        return result.one_vs_rest[document.classes.index(str(positive))]
    return result


def take_baseline(options: dict[str, Any]) -> Evaluation | None:
    """The document of a baseline that is a Report. The settings hold paths, so it leaves one there
    that says only that a baseline was given."""
    if not isinstance(baseline := options.get("baseline"), Report):
        return None
    options["baseline"] = Path()
    return baseline.document


def load(path: PathLike) -> Report:
    """Open a report that was saved as .json or .html."""
    return Report(read_report(Path(path)))
