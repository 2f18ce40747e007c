"""The PDF, through WeasyPrint."""

import contextlib
import hashlib
import io
import logging
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reportgen.document import Evaluation
from reportgen.errors import OutputError, PdfUnavailableError, ReportgenWarning
from reportgen.render import layout
from reportgen.render.charts.renderer import Renderer
from reportgen.render.environment import templates
from reportgen.render.page.pictures import Pictures
from reportgen.storage import to_json

FIRST_PAGE_SIZES = (15.5, 14, 12.5, 11, 9.5, 8)  # points
NO_PANGO = """PDF needs the Pango library, which was not found. To install it:
  Debian, Ubuntu  sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
  macOS           brew install pango
                  export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"
  Windows         in MSYS2: pacman -S mingw-w64-ucrt-x86_64-pango"""


def load_weasyprint() -> Any:
    try:
        # Without Pango it prints a banner on standard output, where our results go.
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        raise PdfUnavailableError(NO_PANGO) from None
    return weasyprint


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextlib.contextmanager
def _heeding_complaints(warn: bool) -> Iterator[None]:
    """WeasyPrint only logs a picture that it drops, or a letter that no font has."""
    logger, heard = logging.getLogger("weasyprint"), _Complaints()
    logger.addHandler(heard)
    try:
        yield
    finally:
        logger.removeHandler(heard)
    if any(
        re.match("Failed to (render SVG|load) image.*data:", message, re.DOTALL)
        for message in heard.messages
    ):
        raise OutputError(
            "A chart or the logo could not be drawn into the PDF. Is the logo a whole picture?"
        )
    lacking = {
        point
        for m in heard.messages
        if m.startswith(".notdef")
        for point in re.findall(r"U\+[0-9A-F]+", m)
    }
    if lacking and warn:
        warnings.warn(
            f"No installed font has {', '.join(sorted(lacking)[:8])}, so the PDF shows"
            " boxes there. Install a font that does, such as Noto.",
            ReportgenWarning,
            stacklevel=2,
        )


def _breakable(body: str) -> str:
    """WeasyPrint takes quadratic time to wrap a very long word, such as notes may hold."""

    def broken(text: re.Match[str]) -> str:
        return re.sub(r"(?:&#?\w+;|[^\s&]){100}(?=\S)", r"\g<0><wbr>", text[0])

    return re.sub(r"(?<=>)[^<>]{200,}(?=<)", broken, body)


@dataclass(frozen=True)
class PdfLayout:
    """Sets bodies of HTML as pages."""

    environment: jinja2.Environment
    pictures: Pictures
    variables: dict[str, Any]
    created: str

    def document(self, body: str, first_page: float = FIRST_PAGE_SIZES[0]) -> Any:
        weasyprint, accent = load_weasyprint(), self.variables["presentation"].accent
        page = self.environment.get_template("paper.html.j2").render(
            self.variables,
            style=Markup(layout.stylesheet(self.environment, self.pictures, accent, paper=True)),
            created=self.created,
            first_page=first_page,
            body=Markup(self.pictures.finish(_breakable(body))),
        )
        fetcher = weasyprint.urls.URLFetcher(allowed_protocols=["data"])
        return weasyprint.HTML(string=page, url_fetcher=fetcher)

    def size_for_one_page(self, body: str) -> float:
        """The largest type in which this body fits on a page."""
        with _heeding_complaints(warn=False):
            fitting = (
                s for s in FIRST_PAGE_SIZES if len(self.document(body, s).render().pages) == 1
            )
            return next(fitting, FIRST_PAGE_SIZES[-1])

    def pdf(self, body: str, attached: bytes, first_page: float = FIRST_PAGE_SIZES[0]) -> bytes:
        moment = datetime.strptime(self.created, "%Y-%m-%dT%H:%M:%SZ")
        data = load_weasyprint().Attachment(
            file_obj=io.BytesIO(attached),
            name="report.json",
            description="The report's figures",
            created=moment,
            modified=moment,
            relationship="Data",
        )
        with _heeding_complaints(warn=True):
            content: bytes = self.document(body, first_page).write_pdf(
                pdf_variant="pdf/a-3b",
                pdf_tags=True,
                attachments=[data],
                pdf_identifier=hashlib.sha256(attached).hexdigest()[:32].encode(),
            )
        return content


def report_pdf(evaluation: Evaluation, renderer: Renderer, overrides: Path | None = None) -> bytes:
    with templates(overrides) as environment:
        stage = layout.set_stage(evaluation, Pictures(renderer), paper=True)
        variables = layout.context(evaluation, stage)
        sections = layout.render_sections(environment, variables)
        pages = PdfLayout(environment, stage.pictures, variables, evaluation.created)
        summary, everything = (
            environment.get_template("report.html.j2").render(variables, sections=chosen)
            for chosen in ([each for each in sections if each.section.key == "summary"], sections)
        )
        return pages.pdf(everything, to_json(evaluation), pages.size_for_one_page(summary))
