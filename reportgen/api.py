"""The Python interface: evaluate, load and Report."""

import html
import math
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from reportgen.document import Evaluation, Gate, Notice, OverallVerdict, Result
from reportgen.document.presentation import present
from reportgen.errors import ReportgenWarning, SettingsError, listed, quoted
from reportgen.findings import conclusions
from reportgen.releases.baseline import baseline_of
from reportgen.releases.restate.report import restate
from reportgen.render import data_frames
from reportgen.render.writers.targets import check_targets, deliver, writers_for
from reportgen.saved.loading import read_report
from reportgen.settings.options import GATE, LOOK, WORDS, over_config, parse_settings, read_config
from reportgen.stats.curves.ranking import FlagRule, Ranking
from reportgen.stats.curves.sweep import locate, sweep_counts
from reportgen.text import formats

PathLike = str | os.PathLike[str]


class Report:
    """An evaluation, ready to read, check and save. Get one from `evaluate` or `load`.

    Methods that take `model` and `split` default to those that the summary is about.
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
        self.document.need("sweep", "one_vs_rest")
        return data_frames.sweep_table(self.document)

    @property
    def segments(self) -> pd.DataFrame:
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
        return self.document.notices

    @property
    def gate(self) -> Gate | None:
        """The verdicts of the rules that `evaluate` was given."""
        return self.document.gate

    def confusion(self, model: str | None = None, split: str | None = None) -> pd.DataFrame:
        """The confusion table, whose rows are the actual classes."""
        self.document.need("classes")
        return data_frames.confusion_table(self.document, self._result(model, split))

    def at(
        self,
        threshold: float,
        model: str | None = None,
        split: str | None = None,
        positive: object = None,
    ) -> "pd.Series[float]":
        """Counts and metrics at a threshold. With many classes, name the `positive` one.

        A loaded report has no scores. Where it stores no counts for this very threshold, it warns
        and gives those of the nearest, under that `threshold`.
        """
        result = self._result(model, split, positive)
        if result.sweep is None:
            self.document.need("sweep")
            raise SettingsError(
                "There is no threshold to move: give scores or, with many classes, positive=."
            )
        if math.isnan(threshold):
            raise SettingsError("The threshold is not a number.")
        ranking = self._rankings.get((result.model, result.split))
        # With many classes, the ranking that is kept is by confidence.
        if ranking and ranking.is_exact and not self.document.multiclass:
            counts = ranking.counts(ranking.cuts([float(threshold)]))[0]
        else:
            rule = FlagRule.of(self.document)
            place, exact = locate(
                result.sweep, threshold, rule, self.document.model(result.model).single_precision
            )
            counts = sweep_counts(result.sweep)[place]
            if not exact:
                threshold = result.sweep.threshold[place]
                warnings.warn(
                    f"Moved to {formats.exact(threshold)}, the nearest stored threshold.",
                    ReportgenWarning,
                    stacklevel=2,
                )
        values = data_frames.at_thresholds(self.document, threshold, counts)
        return pd.Series({key: float(value) for key, value in values.items()}, name=result.model)

    def chart(
        self,
        name: str,
        model: str | None = None,
        split: str | None = None,
        positive: object = None,
        **options: str,
    ) -> Any:
        """An Altair chart, such as "roc". Its `datasets` hold the tables behind it."""
        from reportgen.render.charts.data import INPUTS
        from reportgen.render.charts.notebook import altair_chart
        from reportgen.render.view import View

        if name not in INPUTS:
            raise SettingsError(
                f"There is no chart {quoted(name)}. The charts are {', '.join(INPUTS)}."
            )
        if name == "trend" and options.keys() != {"column", "metric"}:
            raise SettingsError("The trend chart needs column= and metric=.")
        result = self._result(model, split, positive)
        usable = result.counts or name in ("confidence", "trend")
        inputs = INPUTS[name](View(self.document, result), **options) if usable else None
        if inputs is None:
            self.document.need(*self.document.omitted)
            hint = " With many classes, name one with positive=." if result.classes else ""
            raise SettingsError(f"This report has no data for the chart {quoted(name)}.{hint}")
        return altair_chart(name, inputs)

    def check(self, require: Any = None, **rules: Any) -> Gate:
        """Apply `require` and `no_worse` rules. The result is true only if they pass."""
        baseline = rules.pop("baseline") if isinstance(rules.get("baseline"), Report) else None
        settings = parse_settings({"require": require, **rules}, [GATE])
        against = baseline.document if baseline else baseline_of(settings)
        return conclusions.check(self.document, settings, against)

    def save(self, *paths: PathLike, threshold: Any = None, **look: Any) -> None:
        """Write the formats that the paths' endings name. Keywords such as paper= restyle them.

        With a `threshold`, as for `evaluate`, the files are a what-if from the stored counts. This
        report stays as it is.
        """
        targets = [os.fspath(path) for path in paths]
        if not targets:
            raise SettingsError("Give a path to save to, such as report.html.")
        check_targets(targets, self._inputs, "report")
        deliver(targets, self._written(targets, look, threshold))

    def to_html(self) -> str:
        """The page, as `save` would write it."""
        return self._written(["report.html"], {})[".html"].decode()

    def to_markdown(self) -> str:
        """The short form, for a pull request."""
        return self._written(["report.md"], {})[".md"].decode()

    def _repr_html_(self) -> str:
        # A frame gives each report its own scripts, styles and ids.
        title, page = html.escape(self.document.title), html.escape(self.to_html())
        return (
            f'<iframe title="{title}" srcdoc="{page}" sandbox="allow-scripts allow-downloads"'
            ' style="width:100%;height:900px;border:0"></iframe>'
        )

    def __repr__(self) -> str:
        from reportgen.render.text.sentences import outcome
        from reportgen.render.view import View

        return f"<Report: {outcome(View(self.document, self.document.lead))}>"

    def _written(
        self, targets: list[str], look: dict[str, Any], threshold: Any = None
    ) -> dict[str, bytes]:
        settings = parse_settings(look, [WORDS, LOOK])
        document = restate(self.document, parse_settings({"threshold": threshold}).threshold)
        document = msgspec.structs.replace(
            document, presentation=present(settings, document.presentation)
        )
        with writers_for(targets, settings.templates or self._templates) as writers:
            return {ending: writer.report(document) for ending, writer in writers.items()}

    def _result(self, model: str | None, split: str | None, positive: object = None) -> Result:
        document = self.document
        for what, name, known in (
            ("model", model, [each.name for each in document.models]),
            ("split", split, document.splits),
            ("class", positive, document.classes if document.multiclass else document.classes[1:]),
        ):
            if name is not None and str(name) not in known:
                document.need("models", "sources")
                raise SettingsError(
                    f"There is no {what} {quoted(name)}. There are {listed(known)}."
                )
        result = document.result(
            model or document.lead.model, document.primary if split is None else str(split)
        )
        if positive is not None and result.one_vs_rest:
            return result.one_vs_rest[document.classes.index(str(positive))]
        return result


def evaluate(
    label: Any = None,
    score: Any = None,
    *,
    data: Any = None,
    config: PathLike | None = None,
    **options: Any,
) -> Report:
    """Evaluate predictions. Every option of `reportgen build` is a keyword here.

    `label` and `score` are values, or the names of columns in `data`: a path, a DataFrame, an Arrow
    table, or a lazy frame of Spark, DuckDB or Polars. A dict of scores compares several models.

        report = evaluate(y_test, model.predict_proba(X)[:, 1], threshold=0.35)
        report = evaluate("churned", "score", data=df, positive="yes", by=["region"])
    """
    from reportgen.pipeline import build, prepare

    given = {
        name: value
        for name, value in {"label": label, "score": score, **options}.items()
        if value is not None
    }
    stored = read_config(config) if config else {}
    stored.pop("output", None)
    configured = stored.pop("data", None)
    settings, read, files = prepare(
        configured if data is None else data, over_config(stored, given)
    )
    document, rankings = build(read, settings)
    return Report(document, rankings, settings.templates, [*files, settings.truth, settings.notes])


def load(path: PathLike) -> Report:
    """Open a report that was saved as .json or .html."""
    return Report(read_report(Path(path)))
