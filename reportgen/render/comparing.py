"""From two reports to their comparison, ready to write: for the command line and Python alike."""

from msgspec.structs import replace

from reportgen.document import Evaluation
from reportgen.document.presentation import present
from reportgen.releases.compare import compare
from reportgen.render.releases import ChangesReport
from reportgen.render.writers.formats import warn_if_partial
from reportgen.settings.options import Settings


def changes_report(old: Evaluation, new: Evaluation, settings: Settings) -> ChangesReport:
    """In the new report's words and look, but for its heading. Both reports stay as they are."""
    changes = compare(old, new)
    for each in (old, new):
        warn_if_partial(each, "The comparison")
    old, new = (
        replace(each, presentation=present(settings, each.presentation)) for each in (old, new)
    )
    look = replace(new.presentation, title=settings.title, release=settings.release)
    return ChangesReport(changes, old, new, look)
