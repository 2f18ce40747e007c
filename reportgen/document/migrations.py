"""Reports in earlier formats. No other code knows their shapes."""

from typing import Any


def migrated(saved: dict[str, Any]) -> dict[str, Any]:
    """A report of any released format, as the current one has it."""
    return saved | {"format": 2, "first_format": 1} if saved["format"] == 1 else saved
