"""What it takes to make a limit hold on new data."""

from reportgen.document import Cells, Safe
from reportgen.findings.words import named
from reportgen.metrics.goals import NEEDED, Goal
from reportgen.render.view import View
from reportgen.text import formats


def own_limit(view: View) -> Goal | None:
    """The report's own goal, if it has a limit."""
    goal = view.model.tuned_for
    return goal if goal and goal.limited else None


def safe_for(view: View, goal: Goal) -> Safe | None:
    """What the report stores about making this limit hold, if anything."""
    return next((safe for safe in view.result.safe or () if safe.goal == goal.holding()), None)


def safe_threshold(view: View) -> str:
    """Beside the report's own plain limit: the safe threshold and its cost, or the cases needed."""
    goal, model = own_limit(view), view.model
    if not (goal and goal.limited) or goal.end or model.tuned_on not in view.evaluation.splits:
        return ""
    tuning = View(view.evaluation, view.evaluation.result(model.name, model.tuned_on))
    if not (safe := safe_for(tuning, goal)):
        return ""
    where = "" if model.tuned_on == view.result.split else f" in the {named(model.tuned_on)} data"
    aim = f"{goal.limited.in_text} {goal.bound} on new {view.words.unit}"
    if safe.threshold is None:
        needed = shortfall(view, safe)
        return f"No threshold is sure to keep {aim}{needed and f': {needed}{where}'}."
    if safe.counts is None:
        return f"To keep {aim}, use {formats.exact(safe.threshold)}."
    if not (cost := _cost(safe.counts, tuning.counts.cells(), bool(view.result.review))):
        return f"It has enough to spare to keep {aim}."
    return (
        f"A limit that is only just met often fails later. To keep {aim}, use"
        f" {formats.exact(safe.threshold)}, which costs {cost}{where}."
    )


def _cost(safe: Cells, plain: Cells, has_review: bool) -> str:
    lost = ("unflagged positive", "unflagged positives") if has_review else ("miss", "misses")
    for extra, one, many in (
        (safe.fp - plain.fp, "false alarm", "false alarms"),
        (safe.fn - plain.fn, *lost),
    ):
        if extra > 0:
            return f"{formats.whole(extra)} more {one if extra == 1 else many}"
    return ""


def shortfall(view: View, safe: Safe) -> str:
    """How many cases a safe threshold would take, as a clause; nothing if no number would do."""
    goal, words = safe.goal, view.words
    if safe.cases is None or safe.cases_needed is None or goal.limited is None:
        return ""
    named_class = {"positives": words.positive, "negatives": words.negative}
    own = named_class.get(NEEDED[goal.limited.key])
    kind = f"{words.unit} that {words.verb} {own}" if own else words.unit
    return (
        f"that would take at least {safe.cases_needed:,} {kind}, and there"
        f" {'is' if safe.cases == 1 else 'are'} {safe.cases:,}"
    )
