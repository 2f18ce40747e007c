"""The page, PDF and Markdown that say what changed between two releases."""

import dataclasses
from pathlib import Path
from typing import Any

from reportgen.document import Evaluation, Presentation
from reportgen.releases.compare import ReleaseChanges
from reportgen.render.charts.comparison_data import overlay_of
from reportgen.render.charts.renderer import Renderer
from reportgen.render.environment import templates
from reportgen.render.page.pictures import Pictures
from reportgen.render.text.methods import level_text
from reportgen.render.view import View
from reportgen.render.writers.html import shell
from reportgen.render.writers.markdown import render_markdown
from reportgen.render.writers.pdf import PdfLayout
from reportgen.storage import to_json
from reportgen.tasks.task import task_of


@dataclasses.dataclass(frozen=True)
class ChangesReport:
    """A comparison of two reports, with all that its templates need."""

    changes: ReleaseChanges
    old: Evaluation
    new: Evaluation
    presentation: Presentation

    def _variables(self, paper: bool) -> dict[str, Any]:
        changes = self.changes
        return {
            "changes": changes,
            "task": task_of(self.new),
            "title": self.presentation.title or f"From {changes.old} to {changes.new}",
            "presentation": self.presentation,
            "views": [View(self.old, changes.overall.old), View(self.new, changes.overall.new)],
            "level": level_text(self.new),
            "paper": paper,
            "has_band": bool(changes.overall.old.review or changes.overall.new.review),
        }

    def markdown(self, overrides: Path | None) -> str:
        """The short form."""
        return render_markdown("changes.md.j2", self._variables(paper=False), overrides)

    def page(self, renderer: Renderer, overrides: Path | None, paper: bool) -> bytes:
        """HTML or, on `paper`, a PDF."""
        changes, variables = self.changes, self._variables(paper)
        with templates(overrides) as environment:
            pictures = Pictures(renderer)
            pictures.features = ["review"] * variables["has_band"]
            pictures.features += ["folds"] * changes.overall.new.is_cross_validated
            curves = overlay_of([changes.overall.old, changes.overall.new])
            body = environment.get_template("changes.html.j2").render(
                variables, pictures=pictures, curves=curves
            )
            if paper:
                pages = PdfLayout(environment, pictures, variables, self.new.created)
                return pages.pdf(body, to_json(changes))
            return shell(
                environment, pictures, variables, body, {"report-data": changes}, []
            ).encode()
