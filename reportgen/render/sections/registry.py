"""The report's sections in order. Each is templates/sections/KEY.html.j2, and is left out where
that renders as nothing."""

from reportgen.document import Evaluation
from reportgen.errors import SettingsError, quoted, suggestion

SECTIONS = {
    "summary": "Summary",
    "classes": "Classes",
    "confidence": "Confidence",
    "explorer": "At the threshold",
    "metrics": "Metrics",
    "curves": "Curves",
    "models": "Models",
    "thresholds": "Other thresholds",
    "value": "Value",
    "gains": "Gains and lift",
    "calibration": "Calibration",
    "segments": "Segments",
    "sources": "Data sources",
    "results": "Every model and source",
    "notes": "Notes",
    "about": "About this report",
}
# With many classes these are about one class against the rest, and so come late.
OF_ONE_CLASS = ("explorer", "metrics", "curves")


def chosen_sections(evaluation: Evaluation) -> dict[str, str]:
    wanted = evaluation.presentation.sections
    for key in wanted:
        if key not in SECTIONS:
            raise SettingsError(
                f"--sections: there is no section {quoted(key)}.{suggestion(key, SECTIONS)}"
                f" The sections are {', '.join(SECTIONS)}."
            )
    # On screen the curves are part of the explorer; on paper they follow the tables.
    keys = [
        key
        for key in SECTIONS
        if not wanted or key in wanted or (key == "curves" and "explorer" in wanted)
    ]
    titles = dict(SECTIONS)
    if evaluation.multiclass:
        keys.sort(key=lambda key: 2 if key in ("notes", "about") else key in OF_ONE_CLASS)
        titles |= {"explorer": "One class against the rest", "metrics": "That class's metrics"}
    elif evaluation.lead.sweep is None:
        titles["explorer"] = "Right and wrong"
    return {key: titles[key] for key in keys}
