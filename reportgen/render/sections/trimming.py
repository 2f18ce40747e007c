"""A report without the sections that the user left out: their data and their findings go too."""

from collections.abc import Iterable
from typing import Any, TypeVar, get_args

from msgspec import UNSET
from msgspec.structs import replace

from reportgen.document import (
    Amounts,
    BinaryResult,
    Check,
    Comparison,
    Evaluation,
    Gate,
    Label,
    MulticlassResult,
    Notice,
    Part,
    Result,
)
from reportgen.findings.class_summary import class_summary
from reportgen.findings.gate import gate_text
from reportgen.findings.notices import CODES, DOUBTS, TOP
from reportgen.render.sections.registry import EVERY, OF_ONE_CLASS, chosen_sections

AnyResult = TypeVar("AnyResult", bound=Result)
FIELDS: dict[Part, tuple[str, ...]] = {
    "models": ("against_first",),
    "classes": ("confusion", "per_class"),
    "one_vs_rest": ("one_vs_rest",),
    "confidence": ("confidence",),
    "sweep": ("sweep",),
    "histogram": ("histogram",),
    "candidates": ("as_predicted",),
    "value": ("restated",),
    "deciles": ("deciles", "ks_threshold"),
    "calibration": ("calibration", "decision_curve", "mean_predicted"),
    "group_sums": ("group_sums",),
}
# The summary's sentences and the gate read these.
NEEDED_SETTINGS = ("amount", "count", "predicted", "split", "primary")
WITHHELD = "not in this file"


def trimmed(report: Evaluation, paper: bool) -> Evaluation:
    """What a file both shows and holds. `omitted` lists what was really taken out."""
    wanted = report.presentation.sections
    if not report.omitted and (not wanted or EVERY in wanted):
        return report
    chosen = [each for each in chosen_sections(report, paper) if paper or each.key != "results"]
    sections = {each.key for each in chosen}
    report.need(*(part for each in chosen if each.key != "results" for part in each.shows[:1]))
    out = set(get_args(Part)) - {part for each in chosen for part in each.shows}
    if report.multiclass and not sections & set(OF_ONE_CLASS):
        out |= {"sweep", "histogram"}
    if report.labels and not sections & set(OF_ONE_CLASS):
        out.add("histogram")
    names = [each.name for each in report.models]
    if "models" in out:
        compared = report.verdict and "findings" not in out and report.verdict.baseline
        names = [name for name in names if name in (report.lead_model, compared)]
    splits = [report.primary] if "sources" in out else report.splits

    def kept(items: Iterable[Any]) -> list[Any]:
        own = (each for each in items if each.model in names and each.split in splits)
        return [each for each in own if "labels" not in out or getattr(each, "label", None) is None]

    results = [r for r in kept(report.results) if not (r.segment and "segments" in out)]
    results = [r for r in results if r.fold is None or "folds" not in out]
    models = [model for model in report.models if model.name in names]
    copy = replace(
        report,
        models=models,
        # The summary still says how many there are.
        labels=[
            Label(f"{number}", models)
            if "labels" in out
            else Label(each.name, [model for model in each.models if model.name in names])
            for number, each in enumerate(report.labels, 1)
        ],
        splits=splits,
        results=[_result(each, out) for each in results],
        comparisons=[_comparison(each, out) for each in kept(report.comparisons) if len(names) > 1],
        shifts=[] if "sources" in out else kept(report.shifts),
        segmentations=[] if "segments" in out else kept(report.segmentations),
        search=None if "slices" in out else report.search,
        examples=None if "examples" in out else report.examples,
        verdict=report.verdict if len(names) > 1 or "findings" not in out else None,
        notices=[n for n in report.notices if _is_shown(n, report, out)],
    )
    if paper and "provenance" in out:
        copy.notices = copy.notices[:TOP]  # the others are printed under About
    if report.multiclass and "classes" in out:
        copy.class_summary = class_summary(report)
    if "payoff" in out:
        copy.payoff, copy.review_payoff = None, 0
    if "notes" in out:
        copy.presentation = replace(copy.presentation, notes=None)
    if "provenance" in out:
        copy.presentation = replace(copy.presentation, meta={})
        copy.data = replace(
            copy.data, left_out={}, understood=[], truth_name=None, truth_sha256=None
        )
        copy.settings = {k: v for k, v in copy.settings.items() if k in NEEDED_SETTINGS}
    copy.omitted = [
        p for p in get_args(Part) if p in report.omitted or (p in out and _lost(p, report, copy))
    ]
    copy.gate = None if report.gate is None else _gate(report.gate, copy)
    return copy


def _lost(part: Part, before: Evaluation, after: Evaluation) -> bool:
    if part in ("models", "sources", "segments"):
        name = {"models": "models", "sources": "splits", "segments": "segmentations"}[part]
        return len(getattr(before, name)) > len(getattr(after, name))
    lead = before.lead
    if part == "value" and lead.amounts:
        return True
    if part in FIELDS:
        results = [*before.results, *(lead.one_vs_rest or ())]
        return any(getattr(r, name) is not None for r in results for name in FIELDS[part])
    whole: dict[Part, object] = {"notes": before.presentation.notes, "payoff": before.payoff}
    whole |= {"slices": before.search, "examples": before.examples, "labels": before.labels}
    return bool((whole | {"folds": before.sampling.folds is not None}).get(part, True))


def _comparison(found: Comparison, out: set[Part]) -> Comparison:
    copy = replace(found, overlap=None if out & {"sweep", "models"} else found.overlap)
    if "folds" in out:
        apart = {"over_cases": None, "over_folds": None}
        copy.metrics = {key: replace(each, **apart) for key, each in found.metrics.items()}
    return copy


def _result(result: AnyResult, out: set[Part]) -> AnyResult:
    names = {name for part in out for name in FIELDS.get(part, ())}
    copy = replace(result, **dict.fromkeys(names.intersection(result.__struct_fields__)))
    lost = {"payoff": "payoff" in out, "amount_caught": {"value", "findings"} <= out}
    copy.metrics = {key: each for key, each in copy.metrics.items() if not lost.get(key)}
    if "folds" in out and copy.is_cross_validated:
        # The mean stays, by which a later comparison knows that training varies too.
        copy.metrics = {key: replace(each, fold_sd=None) for key, each in copy.metrics.items()}
    if copy.against_first:
        copy.against_first = {
            k: each for k, each in copy.against_first.items() if k in copy.metrics
        }
    if isinstance(copy, MulticlassResult) and copy.per_class and "models" in out:
        copy.per_class = [replace(each, against_first=None) for each in copy.per_class]
    if isinstance(copy, MulticlassResult) and copy.one_vs_rest:
        copy.one_vs_rest = [_result(each, out) for each in copy.one_vs_rest]
    if isinstance(copy, BinaryResult) and copy.amounts and "value" in out:
        # The summary gives only the share that is caught.
        copy.amounts = None if "findings" in out else Amounts(None, copy.amounts.caught)
    if isinstance(copy, BinaryResult) and copy.safe and "candidates" in out:
        copy.safe = None if "findings" in out else copy.safe[:1]
    return copy


def _is_shown(notice: Notice, report: Evaluation, out: set[Part]) -> bool:
    if notice.code == "restated":
        return True  # like the gate that it replaces, it is no section
    if "findings" in out or CODES.get(notice.code) in out:
        return False
    if "segments" in out and notice.code == "miscalibrated" and notice.segment:
        return False
    if ("labels" in out and notice.label is not UNSET) or (
        "folds" in out and notice.fold is not UNSET
    ):
        return False
    if "sources" in out and notice.split not in (None, report.primary):
        return False
    if "models" in out and notice.model not in (None, report.lead_model):
        is_rival = report.verdict is not None and notice.model == report.verdict.baseline
        return is_rival and notice.code in DOUBTS
    return True


def _gate(gate: Gate, report: Evaluation) -> Gate:
    """The gate is no section, so its first failures stay named at the top. Its other checks of
    what was left out keep only their outcome."""
    named = gate_text.shown(gate, gate_text.MOST_AT_THE_TOP, passed=False).checks
    wholes = {(result.model, result.split) for result in report.results}

    def is_left_out(about: Any, is_of_segments: bool) -> bool:
        if is_of_segments and "segments" in report.omitted:
            return True
        if getattr(about, "label", UNSET) is not UNSET and "labels" in report.omitted:
            return True
        return (about.model, about.split) not in wholes

    def withheld(check: Check) -> Check:
        if any(check is each for each in named) or not is_left_out(check, bool(check.segment)):
            return check
        return Check(check.rule, check.metric, WITHHELD, WITHHELD, check.outcome)

    text = "Not judged: some rows or segments that are not in this file."
    unjudged = [
        replace(each, model=report.lead_model, split=report.primary, new=[], vanished=[], text=text)
        if is_left_out(each, True)
        else each
        for each in gate.unjudged
    ]
    return replace(gate, checks=[*map(withheld, gate.checks)], unjudged=unjudged)
