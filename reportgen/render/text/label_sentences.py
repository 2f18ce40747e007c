"""Several labels a row, taken together."""

from reportgen.document import Evaluation, Result
from reportgen.findings.comparison import of_models
from reportgen.findings.labels import label_results
from reportgen.findings.words import named, plural
from reportgen.render.text.wording import (
    more_or_chance,
    of_all,
    origin,
    rule_words,
    some,
    the_model,
)
from reportgen.render.view import View
from reportgen.text import formats
from reportgen.text.formats import percent, whole


def outcome(view: View) -> str:
    """How many rows are wholly right, and what is caught and wrongly flagged."""
    over, size = view.result.over_labels, len(view.evaluation.labels)
    assert over
    every = "both labels" if size == 2 else f"all {size:,} labels"
    return (
        f"{of_all(view, over.total)}, {the_model(view)} got {every} right for {some(over.exact)}."
        f" It caught {some(over.cells.tp)} of the {whole(over.cells.tp + over.cells.fn)} labels"
        f" that apply, and wrongly flagged {some(over.cells.fp)}."
    )


def clean_rows(view: View) -> str:
    """The false alarms of all labels together, which no label's own figures show."""
    over, unit = view.result.over_labels, view.words.unit
    assert over
    if not over.clean:
        return f"None of the {unit} is without a label."
    start = f"Of the {whole(over.clean)} {unit} with no label,"
    if not over.clean_flagged:
        return f"{start} none is flagged."
    return f"{start} {percent(over.clean_flagged / over.clean)} are flagged for at least one."


def reviews(view: View) -> str:
    """The rows that no label flags and some label sends to a person, if any label has a band."""
    if (rate := view.result.metrics.get("review_rate")) is None:
        return ""
    return f" Reviewers see {formats.show(rate.value, 'percent')} of all {view.words.unit}."


def rule(view: View, brief: bool = False) -> str:
    """How the labels' thresholds were set."""
    report, whole_result = view.evaluation, view.result
    if view.model.kind == "labels":
        return "The data holds decisions and no scores, so there is no threshold to move."
    if "labels" in report.omitted:
        return "Each label is flagged at its own threshold."
    own = [report.of_label(label.name) for label in report.labels]
    origins = {origin(each.model(whole_result.model), brief) for each in own}
    results = label_results(report, whole_result.model, whole_result.split).values()
    thresholds = {each.threshold for each in results}
    start = f"A label is flagged when its score is {rule_words(view)}"
    how = origins.pop() if len(origins) == 1 else ""
    if len(thresholds) == 1:
        text = f"{start} {formats.show(thresholds.pop(), 'exact')}{how and f', {how}'}."
    else:
        text = f"{start} its own threshold{f', each {how}' * ('chosen' in how)}."
    reviewed = " A label that goes to review counts as not flagged here."
    return text + reviewed * any(each.review for each in results)


def decision_change(evaluation: Evaluation, old: Result, new: Result) -> str:
    """What one model does differently from another, over all labels."""
    before, now = old.over_labels, new.over_labels
    assert before and now
    tests = of_models(evaluation, old, new).metrics
    caught = more_or_chance(
        now.cells.tp - before.cells.tp, "label", tests["recall_micro"].p, evaluation
    )
    change = now.clean_flagged - before.clean_flagged
    alarms = more_or_chance(change, "clean row", tests["any_false_alarm"].p, evaluation)
    return f"It catches {caught} and flags {alarms}."


def weakest(view: View, in_order: list[Result]) -> str:
    """`in_order` has the labels' results, the weakest first."""
    judged = [each for each in in_order if each.metrics["recall"].value is not None]
    if not judged:
        return "None of the labels occurs in this data."
    cells, name = judged[0].counts, named(judged[0].label)
    assert cells
    text = (
        f"The weakest label is {name}: the model catches {some(cells.tp)} of its"
        f" {whole(cells.tp + cells.fn)}, and wrongly flags {some(cells.fp)}."
    )
    if absent := len(in_order) - len(judged):
        text += f" {plural(absent, 'label')} never {'occurs' if absent == 1 else 'occur'}."
    return text
