"""The findings in their order: each may rest on those before it."""

import msgspec

from reportgen.document import Evaluation, Gate
from reportgen.findings import verdict
from reportgen.findings.gate.judging import Gatekeeper
from reportgen.findings.notices import gather_notices
from reportgen.settings.options import Settings


def _choose_lead(evaluation: Evaluation, typed: str | None, ruled: list[str]) -> None:
    evaluation.lead_given = typed is not None
    evaluation.lead_model = (
        verdict.best_challenger(evaluation, ruled)
        if typed is None
        else verdict.named_model(typed, evaluation)
    )
    evaluation.verdict = verdict.between_models(evaluation, ruled)


def conclude(
    evaluation: Evaluation, gatekeeper: Gatekeeper, lead: str | None, units: float
) -> None:
    """Fill in a new report's findings. `units` counts its independent rows or clusters."""
    _choose_lead(evaluation, lead, gatekeeper.metrics)
    evaluation.verdict = evaluation.verdict or gatekeeper.against_baseline(evaluation)
    evaluation.notices = gather_notices(evaluation, evaluation.notices, units)
    evaluation.gate = gatekeeper.judge(evaluation)


def check(evaluation: Evaluation, settings: Settings, baseline: Evaluation | None) -> Gate | None:
    """Judge a finished report, which stays as it is."""
    gatekeeper = Gatekeeper(settings, baseline)
    if settings.lead is not None:
        evaluation = msgspec.structs.replace(evaluation)
        _choose_lead(evaluation, settings.lead, evaluation.gated_metrics)
    return gatekeeper.judge(evaluation)
