"""What a reader should know before trusting the figures. "X as X" marks an export."""

from reportgen.findings.notices.about_data import (
    about_the_primary_source as about_the_primary_source,
)
from reportgen.findings.notices.about_models import MOVES as MOVES
from reportgen.findings.notices.about_models import drift_notice as drift_notice
from reportgen.findings.notices.about_models import segment_risks as segment_risks
from reportgen.findings.notices.gathering import gather_notices as gather_notices
from reportgen.findings.notices.gathering import of_model as of_model
from reportgen.findings.notices.gathering import restated_notices as restated_notices
from reportgen.findings.notices.ranking import CODES as CODES
from reportgen.findings.notices.ranking import DOUBTS as DOUBTS
from reportgen.findings.notices.ranking import TOP as TOP
