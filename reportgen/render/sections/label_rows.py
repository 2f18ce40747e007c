"""The table of several labels."""

import numpy as np

from reportgen.document import Result
from reportgen.findings.changes.breakdown import break_down
from reportgen.findings.labels import weakest_first
from reportgen.findings.pairing import Side
from reportgen.metrics.catalogue import METRICS
from reportgen.render.page import readings
from reportgen.render.page.readings import Reading
from reportgen.render.text.sentences import VERDICTS
from reportgen.render.view import View, class_views
from reportgen.text import formats

# So many rows are written. The script writes the others when they are asked for.
MOST_SHOWN, MOST_PRINTED = 20, 25
# A label's small picture: its size, its margin, and the levels of recall that it is drawn at.
WIDTH, HEIGHT, MARGIN, STEPS = 72, 30, 3, 22


def in_order(view: View) -> list[int]:
    """The labels' numbers, the weakest first."""
    return view.once(_in_order)


def _in_order(view: View) -> list[int]:
    numbers = {each.result.label: at for at, each in enumerate(class_views(view))}
    names = weakest_first(view.evaluation, view.result.model, view.result.split)
    return [numbers[name] for name in names]


def results(view: View) -> list[Result]:
    """The labels' results, the weakest first."""
    return [class_views(view)[at].result for at in in_order(view)]


def compared(view: View) -> str:
    """The metric whose change is shown: that by which a label's models are ranked."""
    return "f1" if view.model.kind == "labels" else "average_precision"


def labels(view: View) -> list[Reading]:
    """With several models, each has the challenger's change from the baseline."""
    parts, changes = class_views(view), _changes(view)
    rows = []
    for at in in_order(view):
        name = parts[at].result.label or ""
        kind, texts = changes.get(name, ("", {}))
        rows.append(readings.now(parts[at], f"label:{at}", kind, name=name, **texts))
    return rows


def _changes(view: View) -> dict[str | None, tuple[str, dict[str, str]]]:
    """Each label's verdict, which allows for their number, and its change in words."""
    if not view.challenger:
        return {}
    report, metric = view.evaluation, METRICS[compared(view)]
    names = (report.models[at].name for at in (0, view.challenger))
    old, new = (Side(report, report.result(name, view.result.split)) for name in names)
    found: dict[str | None, tuple[str, dict[str, str]]] = {}
    for pair in break_down(old, new, [metric.key]).classes:
        change = pair.metrics[metric.key]
        texts = {"change": formats.change(change.value, metric.style)}
        texts["verdict"] = VERDICTS[change.verdict]
        found[pair.new.label] = change.verdict or "", texts
    return found


def picture(result: Result) -> tuple[str, tuple[float, float] | None]:
    """Precision against recall as an SVG path, and the place of the dot at the threshold.

    templates/page/features/labels.js is its twin.
    """

    def place(recall: float, precision: float) -> tuple[float, float]:
        x, y = recall * (WIDTH - 2 * MARGIN), (1 - precision) * (HEIGHT - 2 * MARGIN)
        return float(formats.fixed(MARGIN + x, 1)), float(formats.fixed(MARGIN + y, 1))

    recall, precision = (result.metrics[key].value for key in ("recall", "precision"))
    dot = None if recall is None or precision is None else place(recall, precision)
    if not result.sweep or recall is None:
        return "", dot
    tp, fp = np.sort(result.sweep.tp), np.sort(result.sweep.fp)
    levels = np.arange(STEPS + 1) / STEPS
    cuts = np.maximum(np.searchsorted(tp, levels * tp[-1]), np.searchsorted(tp, 0, "right"))
    points = map(place, levels.tolist(), (tp[cuts] / (tp[cuts] + fp[cuts])).tolist())
    return "M" + "L".join(f"{x:g} {y:g}" for x, y in points), dot
