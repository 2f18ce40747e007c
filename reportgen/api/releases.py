"""`compare`, `archive` and `verify`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from reportgen.api.keywords import Pairs, Paper, PathLike, Texts, given, suggesting
from reportgen.api.output import Output, targets_of
from reportgen.api.report import Report
from reportgen.document import Evaluation, Notice, OverallVerdict
from reportgen.releases.baseline import read_baseline
from reportgen.releases.verify import verify as find_faults
from reportgen.render import data_frames
from reportgen.render.writers.targets import deliver, writers_for
from reportgen.settings.options import parse_settings

if TYPE_CHECKING:
    from reportgen.render.releases import ChangesReport


class Comparison(Output):
    """What changed from one report to another. Get one from `compare`.

    Its tables have the `old` and the `new` figure, and as their `value` the change.
    """

    def __init__(
        self, report: ChangesReport, templates: Path | None, inputs: Sequence[Path | None]
    ) -> None:
        self.document = report.changes
        self._report, self._templates, self._inputs = report, templates, inputs

    @property
    def metrics(self) -> pd.DataFrame:
        """The change in each metric, with its interval, `p` and `verdict`."""
        return data_frames.changes_table([self.document.overall])

    @property
    def segments(self) -> pd.DataFrame:
        """The same for each segment that both reports have."""
        return data_frames.changes_table(self.document.segments, "segment")

    @property
    def classes(self) -> pd.DataFrame:
        """With more than two classes, the same for each."""
        found = [] if self._report.new.labels else self.document.classes
        return data_frames.changes_table(found, "class")

    @property
    def labels(self) -> pd.DataFrame:
        """Where a row can have several labels, the same for each."""
        found = self.document.classes if self._report.new.labels else []
        return data_frames.changes_table(found, "label")

    @property
    def verdict(self) -> OverallVerdict:
        """Whether the new report's lead is better than its counterpart in the old one."""
        return self.document.verdict

    @property
    def notices(self) -> list[Notice]:
        """Where it got worse, and what else to know, the most important first."""
        return self.document.notices

    def save(self, *paths: PathLike) -> None:
        """Write the formats that the paths' endings name: .html, .pdf, .json or .md."""
        targets = targets_of(paths, self._inputs, "changes")
        deliver(targets, self._written(targets))

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict.text}>"

    @property
    def _title(self) -> str:
        return f"From {self.document.old} to {self.document.new}"

    def _written(self, targets: list[str]) -> dict[str, bytes]:
        with writers_for(targets, self._templates) as writers:
            return {ending: writer.changes(self._report) for ending, writer in writers.items()}


@suggesting
def compare(
    old: Report | PathLike,
    new: Report | PathLike,
    *,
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
) -> Comparison:
    """What changed between two reports. They are paired as far as they share their cases.

    Each is a `Report`, a saved one, or an archive. As `old`, an archive stands for its latest
    release that did not fail its gate, and as `new` for its latest. The keywords set the
    comparison's words and look, as for `evaluate`.
    """
    settings = parse_settings(given(locals(), "old", "new"))
    from reportgen.render.comparing import changes_report

    inputs = [settings.notes]

    def opened(report: Report | PathLike, judged: Evaluation | None = None) -> Evaluation:
        if isinstance(report, Report):
            inputs.extend(report._inputs)
            return report.document
        inputs.append(Path(report))
        return read_baseline(Path(report), even_failed=judged is None, judged=judged)

    latest = opened(new)
    found = changes_report(opened(old, latest), latest, settings)
    own_templates = new._templates if isinstance(new, Report) else None
    return Comparison(found, settings.templates or own_templates, inputs)


@suggesting
def archive(
    report: Report | PathLike,
    to: PathLike,
    *,
    release: str | None = None,
    replace: bool = False,
    templates: PathLike | None = None,
) -> Path:
    """Keep a report as a release, in every format, and give the release's folder.

    Args:
        report: A `Report`, or a saved one. A saved page is kept byte for byte.
        to: The archive's folder, which is made if need be.
        release: The release's name. Default the one that the report has.
        replace: Overwrite a release of this name.
        templates: The templates that a saved page was made with.
    """
    from reportgen.render.archiving import archive_report

    settings = parse_settings({"release": release, "templates": templates})
    source, own_templates = (
        (report.document, report._templates) if isinstance(report, Report) else (Path(report), None)
    )
    return archive_report(
        source, Path(to), settings.release, replace, settings.templates or own_templates
    )


@dataclass(frozen=True)
class Verification:
    """How many `releases` an archive has, and its `faults`. It is true only if there are none."""

    releases: int
    faults: list[str]

    def __bool__(self) -> bool:
        return not self.faults


def verify(folder: PathLike) -> Verification:
    """Find the files of an archive that have changed or gone. The result can be asserted."""
    return Verification(*find_faults(Path(folder)))
