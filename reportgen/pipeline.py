"""From data and settings to an evaluation: the path that the command line and Python share."""

from collections.abc import Callable

from reportgen.document import Evaluation
from reportgen.document.presentation import present
from reportgen.evaluation.run import Run
from reportgen.findings.conclusions import conclude
from reportgen.findings.gate.judging import Gatekeeper
from reportgen.inputs.infer.roles import check_combination
from reportgen.inputs.predictions import Predictions
from reportgen.releases.baseline import baseline_of
from reportgen.settings.options import Settings
from reportgen.stats.curves.ranking import Ranking

Rankings = dict[tuple[str, str | None], Ranking]


def build(read: Callable[[], Predictions], settings: Settings) -> tuple[Evaluation, Rankings]:
    # What can be refused without the data is refused before it is read.
    check_combination(settings)
    gatekeeper, presentation = Gatekeeper(settings, baseline_of(settings)), present(settings)
    run = Run(read(), settings)
    evaluation = run.evaluate(presentation)
    conclude(evaluation, gatekeeper, settings.lead, run.units)
    return evaluation, run.rankings
