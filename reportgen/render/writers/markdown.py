"""The review: a report in one screen and its folds, for a pull request or a CI job's summary."""

import re
from pathlib import Path
from typing import Any

from reportgen.document import Evaluation, Result
from reportgen.findings.labels import weakest_first
from reportgen.render.counts_table import side_by_side, sides_of
from reportgen.render.environment import templates
from reportgen.render.text import label_sentences
from reportgen.render.text.methods import level_text
from reportgen.render.view import View
from reportgen.tasks.task import task_of

# GitHub takes 65,536 characters in a comment, and the action adds a few lines. Counting bytes is
# safe however it counts them.
MOST_BYTES = 64_500
FOLDED = re.compile(r"^<details>.*?^</details>\n", re.DOTALL | re.MULTILINE)
CUT_SHORT = "\nThe rest is too long for a comment. It is in the full report.\n"


def render_markdown(name: str, variables: dict[str, Any], overrides: Path | None) -> str:
    """A template's text, cut to what a comment can hold."""
    with templates(overrides, markdown=True) as environment:
        text = environment.get_template(name).render(variables, side_by_side=side_by_side)
    return _fitted(text.rstrip() + "\n")


def _fitted(text: str) -> str:
    """Shortened if need be: the longest folded part loses its last lines, and at last the whole."""
    while (surplus := len(text.encode()) - MOST_BYTES) > 0:
        longest = max(FOLDED.findall(text), key=len, default="")
        if len(longest) < 1000:
            return _first_lines(text, MOST_BYTES - 100)
        size = len(longest.encode())
        kept = _first_lines(longest, max(size - surplus, size // 2) - 200)
        text = text.replace(longest, f"{kept}\n</details>\n", 1)
    return text


def _first_lines(text: str, size: int) -> str:
    kept = text.encode()[:size].decode(errors="ignore").rpartition("\n")[0] + "\n"
    # A cut inside a block of code would leave all that follows in it.
    still_open = re.sub(r"(?ms)^(`{3,})$.*?^\1$", "", kept)
    if fence := re.search(r"(?m)^`{3,}$", still_open):
        kept += fence[0] + "\n"
    return kept + CUT_SHORT


def report_markdown(evaluation: Evaluation, overrides: Path | None = None) -> str:
    """A report's review."""
    variables = {
        "report": evaluation,
        "task": task_of(evaluation),
        "title": evaluation.title,
        "presentation": evaluation.presentation,
        "lead": View(evaluation, evaluation.lead),
        "level": level_text(evaluation),
        "sides": sides_of(evaluation),
        "weakest_labels": _weakest_labels(evaluation),
        "label_sentences": label_sentences,
        "View": View,
    }
    return render_markdown("report.md.j2", variables, overrides)


def _weakest_labels(evaluation: Evaluation) -> list[Result]:
    """The lead's result for each label, the weakest first."""
    names = [] if "labels" in evaluation.omitted else weakest_first(evaluation)
    return [evaluation.of_label(name).lead for name in names]
