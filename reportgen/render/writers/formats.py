"""A writer for each format. Each loads its renderer only when it is used."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from reportgen.document import Evaluation, Gate
from reportgen.errors import ReportgenWarning, SettingsError, joined, option
from reportgen.findings.gate import gate_text
from reportgen.render.charts.renderer import Renderer
from reportgen.render.sections.trimming import trimmed
from reportgen.storage import to_json

if TYPE_CHECKING:
    from reportgen.render.releases import ChangesReport


@dataclass
class Writer:
    """What a format can be asked for. It overrides those that it can hold; see `endings_for`."""

    renderer: Renderer
    templates: Path | None = None
    has_charts: ClassVar[bool] = False

    def report(self, evaluation: Evaluation) -> bytes:
        """One report."""
        raise NotImplementedError

    def changes(self, changes: "ChangesReport") -> bytes:
        """A comparison of two reports."""
        raise NotImplementedError

    def gate(self, gate: Gate) -> bytes:
        """A gate's verdicts alone."""
        raise NotImplementedError


class Html(Writer):
    has_charts = True

    def report(self, evaluation: Evaluation) -> bytes:
        from reportgen.render.writers.html import report_html

        return report_html(trimmed(evaluation, paper=False), self.renderer, self.templates).encode()

    def changes(self, changes: "ChangesReport") -> bytes:
        return changes.page(self.renderer, self.templates, paper=False)


class Pdf(Writer):
    has_charts = True

    def report(self, evaluation: Evaluation) -> bytes:
        from reportgen.render.writers.pdf import report_pdf

        return report_pdf(trimmed(evaluation, paper=True), self.renderer, self.templates)

    def changes(self, changes: "ChangesReport") -> bytes:
        return changes.page(self.renderer, self.templates, paper=True)


class Json(Writer):
    def report(self, evaluation: Evaluation) -> bytes:
        warn_if_partial(evaluation, "The JSON")
        return to_json(evaluation)

    def changes(self, changes: "ChangesReport") -> bytes:
        return to_json(changes.changes)


class Markdown(Writer):
    def report(self, evaluation: Evaluation) -> bytes:
        from reportgen.render.writers.markdown import report_markdown

        return report_markdown(trimmed(evaluation, paper=False), self.templates).encode()

    def changes(self, changes: "ChangesReport") -> bytes:
        return changes.markdown(self.templates).encode()

    def gate(self, gate: Gate) -> bytes:
        return gate_text.as_markdown(gate).encode()


class Junit(Writer):
    def report(self, evaluation: Evaluation) -> bytes:
        if evaluation.gate is None:
            rules = f"{option('require')} or {option('no_worse')}"
            raise SettingsError(f"JUnit XML holds the gate's verdicts: add {rules}.")
        return self.gate(evaluation.gate)

    def gate(self, gate: Gate) -> bytes:
        return gate_text.as_junit(gate)


WRITERS = {".html": Html, ".pdf": Pdf, ".json": Json, ".md": Markdown, ".xml": Junit}


def endings_for(method: str) -> list[str]:
    """The formats that can hold a "report", "changes" or a "gate"."""
    return [ending for ending, writer in WRITERS.items() if method in vars(writer)]


def warn_if_partial(evaluation: Evaluation, product: str) -> None:
    """Say so if `product` is made from a page that holds only some sections."""
    if parts := [part.replace("_", " ") for part in evaluation.omitted]:
        warnings.warn(
            f"{product} lacks the {joined(parts)} that {option('sections')} left out of the page"
            " that it is made from. The report's own .json is the whole record.",
            ReportgenWarning,
            stacklevel=2,
        )
