"""What a saved result gives the formulas of its metrics to work on."""

from msgspec.structs import asdict

from reportgen.document.evaluation import Evaluation
from reportgen.document.results import Cells, Result
from reportgen.metrics.catalogue import odds_at


def gain_variables(payoff: Cells | None, per_review: float = 0) -> dict[str, float]:
    """The constants of the payoff's formula."""
    gains = asdict(payoff) | {"review": per_review} if payoff else {}
    return {f"gain_{cell}": gain for cell, gain in gains.items()}


def variables_of(report: Evaluation, result: Result) -> dict[str, float]:
    """Its four counts, the gains, its threshold's odds and what its review threshold passes."""
    assert result.counts
    found = asdict(result.counts) | gain_variables(report.payoff, report.review_payoff)
    found["odds"] = odds_at(result.threshold or 0, report.model(result.model).kind)
    if band := result.review:
        found["review_tp"] = result.counts.tp + band.positives
        found["review_fp"] = result.counts.fp + band.negatives
    return found
