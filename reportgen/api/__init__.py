"""The Python interface. "X as X" marks an export."""

from reportgen.api.evaluating import evaluate as evaluate
from reportgen.api.releases import Comparison as Comparison
from reportgen.api.releases import Verification as Verification
from reportgen.api.releases import archive as archive
from reportgen.api.releases import compare as compare
from reportgen.api.releases import verify as verify
from reportgen.api.report import Report as Report
from reportgen.api.report import load as load
from reportgen.document import Gate as Gate
from reportgen.document import Notice as Notice
from reportgen.document import OverallVerdict as OverallVerdict
