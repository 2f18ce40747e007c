"""From a report to a release in an archive: for the command line and Python alike."""

import functools
import warnings
from pathlib import Path

from msgspec import structs

from reportgen import limits, storage
from reportgen.document import Evaluation
from reportgen.errors import PdfUnavailableError, ReportgenWarning, SettingsError, option
from reportgen.findings.what_if import refuse_as_release
from reportgen.releases.archive import add_release, check_name, check_vacant
from reportgen.render.charts.renderer import Renderer, helper_process
from reportgen.render.writers.formats import Html, Pdf, warn_if_partial
from reportgen.saved import loading


def archive_report(
    report: Evaluation | Path, folder: Path, name: str | None, replace: bool, templates: Path | None
) -> Path:
    """Add a report, or a saved one, in every format. Gives the release's folder."""
    with helper_process() as renderer:
        from reportgen.render.archive_index import index_page  # loads while the helper starts

        page = None
        if isinstance(report, Path):
            content = storage.read_bytes(report)
            page = None if loading.is_json(content) else content
            report = loading.from_bytes(content, str(report))
        refuse_as_release(report, "archived")
        built_as = report.presentation.release
        if (name := built_as if name is None else name) is None:
            raise SettingsError(f"Name the release, e.g. {option('release', 'v1.2.0')}.")
        check_name(name)
        check_vacant(folder, name, replace)
        warn_if_partial(report, "The release")
        files = {"report.json": storage.to_json(report)}
        both = f"{name} (built as {built_as})"[: limits.NAME_CHARACTERS]
        look = structs.replace(
            report.presentation, release=name if built_as in (None, name) else both
        )
        report = structs.replace(report, presentation=look)
        files["report.html"] = page or Html(renderer, templates).report(report)
        try:
            files["report.pdf"] = _pdf(report, files["report.html"], renderer, templates)
        except PdfUnavailableError as error:
            warning = ReportgenWarning(f"the release has no PDF. {error.args[0]}")
            warnings.warn(warning, stacklevel=2)
        add_release(folder, name, report, files, functools.partial(index_page, renderer), replace)
    return folder / name


def _pdf(report: Evaluation, page: bytes, renderer: Renderer, templates: Path | None) -> bytes:
    from reportgen.render.writers.html import needs_other_templates

    if needs_other_templates(page, templates):
        raise PdfUnavailableError(
            "It would not match the page, which was made with templates. To add it, archive"
            f" again with those in {option('templates')}, and {option('replace', True)}."
        )
    return Pdf(renderer, templates).report(report)
