"""Where a report goes, and in which format. Each renderer is loaded only when it is needed."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from reportgen.document import Evaluation
from reportgen.errors import OutputError, ReportgenWarning, SettingsError, joined, option, quoted
from reportgen.releases.layout import refuse_to_write
from reportgen.render.charts.renderer import Renderer, helper_process
from reportgen.storage import to_json, write_files

STDOUT = "-"
REPORT_ENDINGS = (".html", ".pdf", ".json", ".md")


def ending_of(target: str) -> str:
    ending = ".md" if target == STDOUT else Path(target).suffix.lower()
    return ".html" if ending == ".htm" else ending


def check_targets(
    targets: Iterable[str], inputs: Iterable[Path | None], endings: Sequence[str]
) -> None:
    """Before any work, so that a slip costs no time and no file."""
    sources = [path for path in inputs if path and path.exists()]
    for target in targets:
        if ending_of(target) not in endings:
            raise SettingsError(
                f"-o {quoted(target)}: the ending picks the format."
                f" Give {joined(list(endings), 'or')}."
            )
        if target == STDOUT:
            continue
        refuse_to_write(Path(target))
        if os.path.exists(target) and any(map(Path(target).samefile, sources)):
            raise OutputError(
                f"{target}: this is an input, and won't be written over. Choose another name."
            )


@contextlib.contextmanager
def renderer_for(endings: Iterable[str]) -> Iterator[Renderer]:
    """Starts the chart renderer, if any of these formats has charts."""
    if not {".html", ".pdf"} & (endings := set(endings)):
        yield _no_charts
        return
    with helper_process() as renderer:
        if ".pdf" in endings:
            from reportgen.render.writers.pdf import load_weasyprint

            load_weasyprint()  # while the helper starts; and without Pango, before any work
        yield renderer


def _no_charts(spec: str) -> Callable[[], str]:
    raise AssertionError("this format has no charts")


def warn_if_partial(evaluation: Evaluation, product: str) -> None:
    if parts := [part.replace("_", " ") for part in evaluation.omitted]:
        warnings.warn(
            f"{product} lacks the {joined(parts)} that {option('sections')} left out of the page"
            " that it is made from. The report's own .json is the whole record.",
            ReportgenWarning,
            stacklevel=2,
        )


def render(
    evaluation: Evaluation, ending: str, renderer: Renderer, overrides: Path | None
) -> bytes:
    if ending == ".json":
        warn_if_partial(evaluation, "The JSON")
        return to_json(evaluation)
    if ending == ".xml":
        from reportgen.findings.gate.gate_text import as_junit

        if evaluation.gate is None:
            raise SettingsError(
                f"JUnit XML holds the gate's verdicts: add {option('require')} or"
                f" {option('no_worse')}."
            )
        return as_junit(evaluation.gate)
    from reportgen.render.sections.trimming import trimmed

    evaluation = trimmed(evaluation, paper=ending == ".pdf")
    if ending == ".md":
        from reportgen.render.writers.markdown import report_markdown

        return report_markdown(evaluation, overrides).encode()
    if ending == ".pdf":
        from reportgen.render.writers.pdf import report_pdf

        return report_pdf(evaluation, renderer, overrides)
    from reportgen.render.writers.html import report_html

    return report_html(evaluation, renderer, overrides).encode()


def deliver(targets: Sequence[str], make: Callable[[str], bytes]) -> None:
    """Make every format first: either all the files are written, or none is."""
    contents = {ending: make(ending) for ending in dict.fromkeys(map(ending_of, targets))}
    write_files({Path(t): contents[ending_of(t)] for t in targets if t != STDOUT})
    if STDOUT in targets:
        sys.stdout.write(contents[".md"].decode())
