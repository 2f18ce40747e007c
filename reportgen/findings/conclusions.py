"""The findings in their order: each may rest on those before it."""

import msgspec

from reportgen.document import Evaluation, Gate
from reportgen.errors import SettingsError, option
from reportgen.findings import verdict
from reportgen.findings.changes.absent_labels import withhold_between_sources
from reportgen.findings.gate.f_betas import with_f_betas
from reportgen.findings.gate.judging import judge
from reportgen.findings.groups.references import choose_references, note_gaps
from reportgen.findings.notices import gather_notices, restated_notices
from reportgen.settings.options import Settings


def _choose_lead(evaluation: Evaluation, typed: str | None, ruled: list[str]) -> None:
    evaluation.lead_given = typed is not None
    evaluation.lead_model = (
        verdict.best_challenger(evaluation, ruled)
        if typed is None
        else verdict.named_model(typed, evaluation)
    )
    evaluation.verdict = verdict.between_models(evaluation, ruled)


def choose_lead(evaluation: Evaluation, settings: Settings) -> None:
    """Set a new report's lead, and its verdict against the report's other models."""
    _choose_lead(evaluation, settings.lead, settings.ruled_metrics)


def conclude(
    evaluation: Evaluation, settings: Settings, baseline: Evaluation | None, units: float
) -> None:
    """Fill in the rest of its findings. `units` counts its independent rows or clusters."""
    choose_references(evaluation, settings.reference)
    withhold_between_sources(evaluation)
    ruled = settings.ruled_metrics
    baseline = baseline and with_f_betas(baseline, settings.named_metrics)
    against = verdict.between_reports(baseline, evaluation, ruled) if baseline else None
    evaluation.verdict = evaluation.verdict or against
    evaluation.notices = gather_notices(evaluation, evaluation.notices, units, baseline)
    evaluation.gate = (
        judge(evaluation, settings, baseline, against) if settings.gate_rules else None
    )


def conclude_again(evaluation: Evaluation) -> None:
    """A what-if's findings. A verdict against another report goes, with the gate that held that."""
    typed = evaluation.lead_model if evaluation.lead_given else None
    _choose_lead(evaluation, typed, evaluation.gated_metrics)
    note_gaps(evaluation)
    evaluation.notices = restated_notices(evaluation)


def check(evaluation: Evaluation, settings: Settings, baseline: Evaluation | None) -> Gate:
    """Judge a finished report, which stays as it is."""
    ruled = settings.ruled_metrics
    if not settings.gate_rules:
        raise SettingsError(
            f"Give a rule to check, e.g. {option('require', 'recall>=0.8')} or"
            f" {option('no_worse', 'roc_auc')}."
        )
    evaluation = with_f_betas(evaluation, settings.named_metrics)
    baseline = baseline and with_f_betas(
        baseline, [*settings.named_metrics, *evaluation.lead.metrics]
    )
    if settings.lead is not None:
        evaluation = msgspec.structs.replace(evaluation)
        _choose_lead(evaluation, settings.lead, evaluation.gated_metrics)
    against = verdict.between_reports(baseline, evaluation, ruled) if baseline else None
    return judge(evaluation, settings, baseline, against)
