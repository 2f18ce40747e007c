"""Pages about several releases: what changed between two, and an archive's index."""

import dataclasses
import re
from pathlib import Path
from typing import Any

from reportgen.document import Estimate, Evaluation, Presentation
from reportgen.metrics.catalogue import METRICS
from reportgen.releases.compare import ReleaseChanges
from reportgen.releases.layout import Release
from reportgen.render.charts.comparison_data import overlay_of, trend_of
from reportgen.render.charts.renderer import Renderer
from reportgen.render.environment import templates
from reportgen.render.stage import Pictures
from reportgen.render.text.methods import level_text
from reportgen.render.view import View
from reportgen.render.writers.html import shell
from reportgen.render.writers.markdown import render_markdown
from reportgen.render.writers.pdf import PdfLayout
from reportgen.storage import to_json
from reportgen.tasks.task import TASKS, task_of

MOST_CHARTED = 60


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
        }

    def markdown(self, overrides: Path | None) -> str:
        """The short form."""
        return render_markdown("changes.md.j2", self._variables(paper=False), overrides)

    def page(self, renderer: Renderer, overrides: Path | None, paper: bool) -> bytes:
        """HTML or, on `paper`, a PDF."""
        changes, variables = self.changes, self._variables(paper)
        with templates(overrides) as environment:
            pictures = Pictures(renderer)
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


def _tick(release: Release) -> str:
    """A short, plain name can be drawn; any other goes by its number in the table."""
    return (
        release.name
        if re.fullmatch(r"[\w.-]{1,12}", release.name, re.ASCII)
        else f"#{release.number}"
    )


def index_page(renderer: Renderer, releases: list[Release], ledger: dict[str, str]) -> bytes:
    """An archive's index: its releases in order, the trends, and the ledger of hashes."""
    followed = (key for task in TASKS for key in task.followed)
    wanted = dict.fromkeys([*(releases[-1].gated if releases else ()), *followed])
    keys = [k for k in wanted if k in METRICS and any(k in each.metrics for each in releases)][:3]
    charted, unknown = releases[-MOST_CHARTED:], Estimate(None, None, None)
    trends = {
        key: trend_of(METRICS[key], [(_tick(r), r.metrics.get(key, unknown)) for r in charted])
        for key in keys
    }
    variables = {
        "title": releases[-1].title if releases else "Releases",
        "presentation": Presentation(),
        "paper": False,
    }
    with templates(None) as environment:
        pictures = Pictures(renderer)
        body = environment.get_template("index.html.j2").render(
            variables, pictures=pictures, releases=releases, trends=trends, charted=len(charted)
        )
        return shell(environment, pictures, variables, body, {"ledger": ledger}, []).encode()
