"""What a report that was restated at another threshold says of itself."""

from reportgen.document import Evaluation, Notice, Outcome
from reportgen.errors import InputError, joined
from reportgen.findings.words import named, plural
from reportgen.text.formats import exact

GATE_SAID: dict[Outcome, str] = {
    "pass": "passed",
    "fail": "failed",
    "inconclusive": "was inconclusive",
}


def restated_notice(report: Evaluation) -> Notice:
    """That it is a what-if, what it was made at, and what it has lost since."""
    assert report.what_if
    text = f"This is a what-if. The report was made at {_made_at(report)}"
    if report.what_if.gate:
        text += f", where its release gate {GATE_SAID[report.what_if.gate]}"
        text += ". No gate has judged the figures here"
    sentences = [f"{text}.", _lacking(report)]
    if report.what_if.near_goal:
        sentences.append("The goal was met among the stored thresholds only.")
    return Notice("restated", " ".join(filter(None, sentences)))


def _made_at(report: Evaluation) -> str:
    """It names only the models that every copy of the report holds."""
    before = {
        model.name: report.result(model.name, report.primary).threshold
        if model.made_at is None
        else model.made_at
        for model in report.models
    }
    if len(set(before.values())) == 1:
        return f"threshold {exact(before[report.lead_model] or 0)}"
    shown = [report.lead_model, *([report.verdict.baseline] if report.verdict else [])]
    parts = [f"{exact(before[name] or 0)} for {named(name)}" for name in shown]
    return f"threshold {joined(parts + ['others for the rest'] * (len(before) > len(shown)))}"


def _lacking(report: Evaluation) -> str:
    lead, sentences = report.lead, []
    columns = (report.segmentation(lead.model, lead.split, c) for c in report.segment_columns)
    if dropped := sum(each.dropped for each in columns):
        kept = len(report.segments(lead.model, lead.split))
        sentences.append(
            f"It leaves out {dropped:,} of the {plural(dropped + kept, 'segment')}, for want of"
            " counts at this threshold"
            + (", so findings on segments are about the others only." if kept else ".")
        )
    elif any(each.dropped for each in report.segmentations):
        sentences.append("Other models or sources lack some segments at this threshold.")
    amounts, is_moved = lead.amounts, report.model(lead.model).made_at is not None
    if is_moved and amounts and amounts.cells and amounts.cells.tp is None:
        sentences.append("The amount that is caught at this threshold is not stored.")
    if {"search", "examples"} & report.settings.keys():
        sentences.append("Weak slices and examples need the rows, and so are left out.")
    return " ".join(sentences)


def refuse_as_release(report: Evaluation, role: str) -> None:
    """A what-if has no gate, so it would let a report that failed its own stand as a release."""
    if report.what_if:
        raise InputError(
            f"The report on {report.data.name} is a what-if, restated at another threshold, so it"
            f" can't be {role}. Give the report as it was built, or build one at that threshold."
        )
