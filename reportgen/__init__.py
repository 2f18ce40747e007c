"""Turn a classifier's scored predictions into one self-contained report."""

from typing import TYPE_CHECKING, Any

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
    from reportgen.api import Report, evaluate, load

__version__ = VERSION
__all__ = [
    "InputError",
    "OutputError",
    "PdfUnavailableError",
    "Report",
    "ReportgenError",
    "ReportgenWarning",
    "SettingsError",
    "evaluate",
    "load",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line's --help does not wait for NumPy.
    if name in __all__:
        from reportgen import api

        return getattr(api, name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
