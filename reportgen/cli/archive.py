"""reportgen archive, index and verify: a folder of releases."""

import functools
import sys
from pathlib import Path

from reportgen import limits, storage
from reportgen.cli.console import Arguments
from reportgen.errors import PdfUnavailableError, SettingsError, as_flag, option
from reportgen.findings.what_if import refuse_as_release
from reportgen.findings.words import plural
from reportgen.releases.archive import add_release, check_name, check_vacant, rebuild_index
from reportgen.releases.verify import verify as find_faults
from reportgen.render.charts.renderer import helper_process
from reportgen.render.writers.formats import Html, Pdf, warn_if_partial
from reportgen.saved import loading
from reportgen.text.escaping import printable


def archive(arguments: Arguments) -> int:
    """Add a report as a release, in every format."""
    with helper_process() as renderer:
        from reportgen.render.archive_index import index_page
        from reportgen.render.writers.html import needs_other_templates

        path, folder = Path(arguments["report"]), Path(arguments["to"])
        content = storage.read_bytes(path)
        evaluation = loading.from_bytes(content, str(path))
        refuse_as_release(evaluation, "archived")
        name = arguments.get("release", evaluation.presentation.release)
        if name is None:
            raise SettingsError(f"Name the release, e.g. {option('release', 'v1.2.0')}.")
        check_name(name)
        check_vacant(folder, name, arguments["replace"])
        warn_if_partial(evaluation, "The release")
        files = {"report.json": storage.to_json(evaluation)}
        built_as, templates = evaluation.presentation.release, arguments.get("templates")
        both = f"{name} (built as {built_as})"[: limits.NAME_CHARACTERS]
        evaluation.presentation.release = name if built_as in (None, name) else both
        is_page = not loading.is_json(content)
        files["report.html"] = content if is_page else Html(renderer, templates).report(evaluation)
        try:
            if needs_other_templates(files["report.html"], templates):
                raise PdfUnavailableError(
                    "It would not match the page, which was made with templates. To add it, archive"
                    f" again with those in {option('templates')}, and {option('replace', True)}."
                )
            files["report.pdf"] = Pdf(renderer, templates).report(evaluation)
        except PdfUnavailableError as error:
            print(f"warning: the release has no PDF. {error.spelt(as_flag)}", file=sys.stderr)
        page = functools.partial(index_page, renderer)
        add_release(folder, name, evaluation, files, page, arguments["replace"])
    print(folder / name)
    return 0


def index(arguments: Arguments) -> int:
    """Make the index anew from the folders."""
    from reportgen.render.archive_index import index_page

    folder = Path(arguments["folder"])
    with helper_process() as renderer:
        rebuild_index(folder, functools.partial(index_page, renderer))
    print(folder / "index.html")
    return 0


def verify(arguments: Arguments) -> int:
    """Print each file that has changed or gone."""
    releases, faults = find_faults(Path(arguments["folder"]))
    for fault in faults:
        print(printable(fault))
    state = plural(len(faults), "fault") if faults else "all intact"
    print(f"{plural(releases, 'release')}, {state}.")
    return 1 if faults else 0
