"""Each group against its column's reference group, by the gap and the ratio of a rate."""

from collections.abc import Sequence

from reportgen.document import Estimate, Evaluation, Result, Segment, Segmentation
from reportgen.errors import SettingsError, listed, option, quoted, suggestion
from reportgen.findings.words import segment_name, size_of
from reportgen.settings.values import Fact
from reportgen.stats.differences import unpaired_difference, unpaired_ratio
from reportgen.tasks.task import task_of
from reportgen.text.names import find_name


def choose_references(evaluation: Evaluation, given: Sequence[Fact] = ()) -> None:
    """The same on every source: on the primary one, the largest group that fits what is `given`."""
    columns = {
        column: _named_groups(evaluation, evaluation.primary, column)
        for column in evaluation.segment_columns
    }
    wanted: Segment = {}
    for each in given:
        if wanted.keys() & (own := _wanted(each, columns)).keys():
            raise SettingsError(f"{option('reference', each.typed)}: this column has one already.")
        wanted |= own
    for column, groups in columns.items():
        fitting = [
            each
            for each in groups
            if all(wanted.get(key, value) == value for key, value in (each.segment or {}).items())
        ]
        if groups and not fitting:
            raise SettingsError(
                f"{option('reference')}: no group of {quoted(column)} with these values has"
                f" {evaluation.min_group} rows. Choose a larger one."
            )
        largest = max(fitting, key=size_of, default=None)
        for own_column in (s for s in evaluation.segmentations if s.column == column):
            own_column.reference = largest.segment if largest else None
    note_gaps(evaluation)


def _named_groups(evaluation: Evaluation, split: str | None, column: str) -> list[Result]:
    found = evaluation.segments(evaluation.lead_model, split, column)
    return [each for each in found if not each.pooled and None not in (each.segment or {}).values()]


def _wanted(given: Fact, columns: dict[str, list[Result]]) -> Segment:
    """COL=VALUE, for a column alone or for a crossed one, or A+B=ONE+OTHER."""
    known: dict[str, dict[str, Segment]] = {column: {} for column in columns}
    for segment in (each.segment or {} for groups in columns.values() for each in groups):
        for part in (segment, *({key: value} for key, value in segment.items())):
            known.setdefault("+".join(part), {})["+".join(map(str, part.values()))] = part
    start = f"{option('reference', given.typed)}: there is no"
    if (column := find_name(given.key, known)) is None:
        raise SettingsError(
            f"{start} segment column {quoted(given.key)}.{suggestion(given.key, known)} Name it in"
            f" {option('by')} too."
        )
    if (name := find_name(given.value, known[column])) is None:
        raise SettingsError(
            f"{start} such group that is large enough.{suggestion(given.value, known[column])} The"
            f" groups are {listed(list(known[column])) or 'none'}."
        )
    return known[column][name]


def reference_of(evaluation: Evaluation, own: Segmentation) -> Result | None:
    """None where this source has too few of that group."""
    groups = evaluation.segments(own.model, own.split, own.column)
    return next((each for each in groups if each.segment == own.reference), None)


def against(result: Result, reference: Result, key: str, part: str, level: float) -> Estimate:
    """The "gap", which is the group's figure minus the reference's, or their "ratio"."""
    own, other = result.metrics[key], reference.metrics[key]
    if other.value is None:
        return Estimate(None, None, None, f"in {segment_name(reference)} {other.reason}")
    return unpaired_difference(own, other, level) if part == "gap" else unpaired_ratio(own, other)


def note_gaps(evaluation: Evaluation) -> None:
    """Write them beside the figures. Other sources' are worked out as needed, to save room."""
    for own in (each for each in evaluation.segmentations if each.split == evaluation.primary):
        reference = reference_of(evaluation, own)
        for result in evaluation.segments(own.model, own.split, own.column):
            for key in task_of(evaluation).gaps:
                found = result.metrics[key]
                found.gap = found.ratio = found.gap_interval = found.ratio_interval = None
                if reference and result is not reference:
                    gap, ratio = (
                        against(result, reference, key, part, evaluation.level)
                        for part in ("gap", "ratio")
                    )
                    found.gap, found.gap_interval = gap.value, _ends(gap)
                    found.ratio, found.ratio_interval = ratio.value, _ends(ratio)


def _ends(found: Estimate) -> tuple[float, float] | None:
    return None if found.low is None or found.high is None else (found.low, found.high)
