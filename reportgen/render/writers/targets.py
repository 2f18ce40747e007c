"""Where a report goes, and the writer that each ending picks."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from reportgen.errors import OutputError, SettingsError, joined, quoted
from reportgen.releases.layout import refuse_to_write
from reportgen.render.charts.renderer import helper_process
from reportgen.render.writers.formats import WRITERS, Writer, endings_for
from reportgen.storage import write_files

STDOUT = "-"


def ending_of(target: str) -> str:
    """The key of a target's writer."""
    ending = ".md" if target == STDOUT else Path(target).suffix.lower()
    return ".html" if ending == ".htm" else ending


def check_targets(targets: Iterable[str], inputs: Iterable[Path | None], subject: str) -> None:
    """Before any work, so that a slip costs no time and no file. See `endings_for`."""
    endings = endings_for(subject)
    sources = [path for path in inputs if path and path.exists()]
    for target in targets:
        if ending_of(target) not in endings:
            raise SettingsError(
                f"{quoted(target)}: the ending picks the format. Give {joined(endings, 'or')}."
            )
        if target == STDOUT:
            continue
        refuse_to_write(Path(target))
        if os.path.exists(target) and any(map(Path(target).samefile, sources)):
            raise OutputError(
                f"{target}: this is an input, and won't be written over. Choose another name."
            )


@contextlib.contextmanager
def writers_for(targets: Iterable[str], templates: Path | None) -> Iterator[dict[str, Writer]]:
    """The targets' writers by ending. It starts the chart renderer, if any of them has charts."""
    kinds = {ending: WRITERS[ending] for ending in map(ending_of, targets) if ending in WRITERS}
    has_charts = any(kind.has_charts for kind in kinds.values())
    with helper_process() if has_charts else contextlib.nullcontext(_no_charts) as renderer:
        if ".pdf" in kinds:
            from reportgen.render.writers.pdf import load_weasyprint

            load_weasyprint()  # while the helper starts; and without Pango, before any work
        yield {ending: kind(renderer, templates) for ending, kind in kinds.items()}


def _no_charts(spec: str) -> Callable[[], str]:
    raise AssertionError("this format has no charts")


def deliver(targets: Sequence[str], contents: Mapping[str, bytes]) -> None:
    """Write each format, which is made already, to its targets: either to all, or to none."""
    write_files({Path(t): contents[ending_of(t)] for t in targets if t != STDOUT})
    if STDOUT in targets:
        sys.stdout.write(contents[".md"].decode())
