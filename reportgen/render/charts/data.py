"""Where each chart's inputs come from."""

from reportgen.render.charts import comparison_data as compared
from reportgen.render.charts import probability_data as risks
from reportgen.render.charts import threshold_data as moving
from reportgen.render.charts.inputs import Maker

INPUTS = {
    "distribution": Maker(moving.distribution_frame, moving.distribution),
    "roc": Maker(moving.frame("recall", "fpr"), moving.two_curves),
    "pr": Maker(moving.frame("recall"), moving.two_curves),
    "metrics": Maker(moving.frame("recall"), moving.curve),
    "payoff": Maker(moving.frame(), moving.curve),
    "gains": Maker(moving.frame("recall", "fpr"), moving.curve),
    "lift": Maker(moving.lift_frame, moving.curve),
    "confidence": Maker(moving.confidence_frame, moving.confidence),
    "calibration": Maker(risks.calibration_frame, risks.calibration),
    "decision_curve": Maker(risks.decision_frame, risks.decision_curve),
    "trend": Maker(compared.trend),
    "folds": Maker(compared.folds),
    "roc_overlay": Maker(compared.overlay_frame, compared.overlay),
    "pr_overlay": Maker(compared.overlay_frame, compared.overlay),
}
