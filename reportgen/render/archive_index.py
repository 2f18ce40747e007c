"""An archive's index: what changed in the latest release, the trends, and the list of them all."""

from typing import Any

from reportgen.document import Estimate, Evaluation, Presentation
from reportgen.errors import InputError
from reportgen.metrics.catalogue import METRICS
from reportgen.releases.compare import compare
from reportgen.releases.history import History
from reportgen.render.charts.comparison_data import tick, trend_of
from reportgen.render.charts.renderer import Renderer
from reportgen.render.environment import templates
from reportgen.render.page.pictures import Pictures
from reportgen.render.text.methods import level_text
from reportgen.render.view import View
from reportgen.render.writers.html import shell
from reportgen.tasks.task import TASKS, task_of

MOST_CHARTED = 60


def index_page(renderer: Renderer, history: History, ledger: dict[str, str]) -> bytes:
    """It has the look of the latest release, and embeds the ledger of hashes."""
    releases, breaks = history.releases, history.breaks
    latest = history.report(releases[-1]) if releases else None
    followed = (key for task in TASKS for key in task.followed)
    own = task_of(latest).followed if latest else ()
    if latest and latest.lead.review:
        own = (own[0], "recall_with_review", "review_rate")
    wanted = dict.fromkeys([*(releases[-1].gated if releases else ()), *own, *followed])
    keys = [k for k in wanted if k in METRICS and any(k in each.metrics for each in releases)][:3]
    charted, unknown = releases[-MOST_CHARTED:], Estimate(None, None, None)
    starts = {at for at, each in enumerate(charted) if each.name in breaks}
    ticks = [(tick(each.name, each.number), each.metrics) for each in charted]
    trends = {
        key: trend_of(METRICS[key], [(name, has.get(key, unknown)) for name, has in ticks], starts)
        for key in keys
    }
    look = latest.presentation if latest else Presentation()
    variables = {
        "title": releases[-1].title if releases else "Releases",
        "presentation": Presentation(logo=look.logo, accent=look.accent),
        "paper": False,
    }
    with templates(None) as environment:
        pictures = Pictures(renderer)
        body = environment.get_template("index.html.j2").render(
            variables | _latest_change(history, latest),
            pictures=pictures,
            history=history,
            breaks=breaks,
            trends=trends,
            charted=len(charted),
        )
        return shell(environment, pictures, variables, body, {"ledger": ledger}, []).encode()


def _latest_change(history: History, new: Evaluation | None) -> dict[str, Any]:
    """The `changes` and their `views`. Without them, the latest's view alone, if it can be read."""
    old = history.report(history.baseline) if history.baseline else None
    alone = {"changes": None, "views": [View(new, new.lead)] if new else []}
    if not (old and new):
        return alone
    try:
        changes = compare(old, new)
    except InputError:
        return alone
    views = [View(old, changes.overall.old), View(new, changes.overall.new)]
    return {"changes": changes, "views": views, "task": task_of(new), "level": level_text(new)}
