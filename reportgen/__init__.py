"""Turn a classifier's scored predictions into one self-contained report."""

from typing import TYPE_CHECKING

from reportgen.errors import (
    InputError,
    OutputError,
    PdfUnavailableError,
    ReportgenError,
    ReportgenWarning,
    SettingsError,
)
from reportgen.version import VERSION

if TYPE_CHECKING:
    from reportgen.api import (
        Comparison,
        Gate,
        Notice,
        OverallVerdict,
        Report,
        Verification,
        archive,
        compare,
        evaluate,
        load,
        verify,
    )
else:
    # Names load on first use, so that the command line's --help does not wait for NumPy. A type
    # checker that saw this would accept any name.
    def __getattr__(name: str) -> object:
        if name in __all__:
            from reportgen import api

            return getattr(api, name)
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")


__version__ = VERSION
__all__ = [
    "Comparison",
    "Gate",
    "InputError",
    "Notice",
    "OutputError",
    "OverallVerdict",
    "PdfUnavailableError",
    "Report",
    "ReportgenError",
    "ReportgenWarning",
    "SettingsError",
    "Verification",
    "archive",
    "compare",
    "evaluate",
    "load",
    "verify",
]


def __dir__() -> list[str]:
    return __all__
