"""The report's sections. Each is templates/sections/KEY.html.j2, and is left out where that
renders as nothing."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from reportgen.document import Evaluation, Part
from reportgen.errors import SettingsError, option, quoted, suggestion

EVERY = "all"


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    # The parts of the saved report that it shows. Without the first it has nothing to show.
    shows: tuple[Part, ...] = ()
    # Whether the threshold or the pickers move it, so that the controls must be in reach.
    is_live: bool = True
    # Whether a PDF has it without being asked.
    is_printed: bool = True


@dataclass(frozen=True)
class Body:
    """The shape of every section below its heading."""

    finding: str = ""
    figure: str = ""
    details: str = ""

    def __html__(self) -> str:
        finding = self.finding.strip() and Markup('<p class="finding">{}</p>').format(self.finding)
        return Markup("\n").join([finding, self.figure, self.details])


MOVABLE: tuple[Part, ...] = ("sweep", "histogram")
ONE_OF_MANY: tuple[Part, ...] = ("one_vs_rest", "labels")
# In the order of a reviewer's questions: is it better, where is it weak, and what would another
# threshold do?
SECTIONS = (
    Section("summary", "Summary", ("findings", "payoff"), is_live=False),
    Section("classes", "Classes", ("classes", "one_vs_rest", "group_sums"), is_live=False),
    Section("labels", "Labels", ("labels", "sweep", "group_sums"), is_live=False),
    Section("confidence", "Confidence", ("confidence",), is_live=False),
    Section("explorer", "At the threshold", (*MOVABLE, *ONE_OF_MANY)),
    Section("curves", "Curves", (*MOVABLE, *ONE_OF_MANY)),
    Section("metrics", "Metrics", (*MOVABLE, *ONE_OF_MANY, "group_sums")),
    Section("models", "Models", ("models", *MOVABLE, "payoff", "group_sums")),
    Section("folds", "Cross-validation", ("folds",)),
    Section("segments", "Segments", ("segments", "group_sums")),
    Section("slices", "Weak slices", ("slices",), is_live=False),
    Section("examples", "Mistakes", ("examples",), is_live=False),
    Section("sources", "Data sources", ("sources",)),
    Section("calibration", "Calibration", ("calibration", "histogram")),
    Section("thresholds", "Other thresholds", ("candidates", *MOVABLE, "payoff")),
    Section("value", "Value", ("value", *MOVABLE, "payoff")),
    Section("gains", "Gains and lift", ("deciles", *MOVABLE), is_printed=False),
    Section("results", "Every model and source", ("models", "sources", "payoff"), False, False),
    Section("notes", "Notes", ("notes",), is_live=False),
    Section("about", "About this report", ("provenance",), is_live=False),
)
# With many classes these are about one class against the rest, and so come late.
OF_ONE_CLASS = {
    "explorer": "One class against the rest",
    "curves": "That class's curves",
    "metrics": "That class's metrics",
}
OF_ONE_LABEL = {
    "explorer": "One label",
    "curves": "That label's curves",
    "metrics": "That label's metrics",
}


def chosen_sections(evaluation: Evaluation, paper: bool) -> list[Section]:
    """Those that were asked for, in that order, or the usual ones of the page or the PDF."""
    known = {section.key: section for section in _usual(evaluation)}
    keys = []
    for key in (wanted := evaluation.presentation.sections):
        if key not in (*known, EVERY):
            raise SettingsError(
                f"{option('sections')}: there is no section {quoted(key)}.{suggestion(key, known)}"
                f" The sections are {', '.join(known)}, or {EVERY} for the rest."
            )
        # The curves belong to the explorer, unless they are given a place of their own.
        implied = {EVERY: list(known), "explorer": ["explorer", "curves"]}.get(key, [key])
        keys += [each for each in implied if each == key or each not in wanted]
    # With several models, their table has the metrics that matter.
    spare = {"metrics"} if len(evaluation.models) > 1 else set()
    usual = (k for k, each in known.items() if not paper or (each.is_printed and k not in spare))
    return [known[key] for key in dict.fromkeys(keys or usual)]


def _usual(evaluation: Evaluation) -> list[Section]:
    if evaluation.lead.counts:
        is_still = evaluation.lead.threshold is None
        titles = {"explorer": "Right and wrong"} if is_still else {}
        return [replace(each, title=titles.get(each.key, each.title)) for each in SECTIONS]
    titles = OF_ONE_LABEL if evaluation.labels else OF_ONE_CLASS
    sections = [
        replace(s, title=titles.get(s.key, s.title), is_live=s.key in titles) for s in SECTIONS
    ]
    return sorted(sections, key=lambda each: 2 if each.key in ("notes", "about") else each.is_live)
