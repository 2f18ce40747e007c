"""Reading the report that another is held against."""

from dataclasses import replace
from pathlib import Path

from reportgen.document import Evaluation
from reportgen.errors import InputError
from reportgen.releases import layout
from reportgen.releases.verify import release_faults, verify
from reportgen.saved.loading import read_report
from reportgen.settings.options import Settings
from reportgen.settings.values import Bands
from reportgen.text.bands import edges_of, period_of


def baseline_of(settings: Settings, judged: Evaluation | None = None) -> Evaluation | None:
    """The report that --baseline names, if it is given. `judged` is as for `read_baseline`."""
    return read_baseline(settings.baseline, judged=judged) if settings.baseline else None


def with_bands_of(baseline: Evaluation, settings: Settings) -> Settings:
    """The settings that cut columns as the baseline did, so that the segments match.

    The cuts are read from its segments' names, which a report in any format has.
    """
    names: dict[str, list[str]] = {}
    # A band that is empty or pooled on one source may be named on another.
    for own in (each for each in baseline.segmentations if each.model == baseline.lead_model):
        for segment in (
            r.segment or {} for r in baseline.segments(own.model, own.split, own.column)
        ):
            for column, name in segment.items():
                may_be_cut = own.ordered or len(segment) > 1
                names.setdefault(column, []).extend([name] if name and may_be_cut else [])
    found = (Bands("", column, edges_of(own), period_of(own)) for column, own in names.items())
    return replace(settings, bands=(*settings.bands, *found))


def read_baseline(
    path: Path, even_failed: bool = False, judged: Evaluation | None = None
) -> Evaluation:
    """A saved report, or an archive's latest release that did not fail its gate.

    Whatever comes from an archive is checked against its hashes first. If the saved report that is
    being `judged` has been archived there already, the release before it is taken.
    """
    place = path.resolve() if path.is_dir() else path.resolve().parent
    if layout.is_release(place):
        manifest = layout.read_manifest(place)
        vouched = (layout.read_ledger(place.parent) or {}).get(place.name)
        name = manifest[0].name if manifest else place.name
        _refuse(path, list(release_faults(name, place, vouched)))
        return _named(read_report(path / layout.REPORT if path.is_dir() else path), name)
    if not path.is_dir():
        return read_report(path)
    places = layout.release_folders(path)
    releases = [found[0] for found in map(layout.read_manifest, places.values()) if found]
    usable = [each for each in releases if even_failed or each.outcome != "fail"]
    names = [each.name for each in sorted(usable, key=lambda each: -each.number)]
    # Every manifest counts: a lost or changed one could quietly make another the baseline.
    _refuse(path, verify(path, names[:1])[1])
    for name in names:
        if name != names[0]:
            _refuse(path, verify(path, [name])[1])
        found = read_report(places[name] / layout.REPORT)
        if not (judged and _is_same(found, judged)):
            return _named(found, name)
    why = "every release in it failed its gate" if releases else "it has no release"
    why = "it has no usable release but this very report" if names else why
    raise InputError(
        f"{path}: this archive can't be the baseline, since {why}. Give a saved report."
    )


def _is_same(one: Evaluation, other: Evaluation) -> bool:
    """Made at one moment from one table, with the same figures. A copy may lack some parts."""
    return (
        len({(r.created, r.data.sha256, r.lead.model, repr(r.lead.metrics)) for r in (one, other)})
        == 1
    )


def _refuse(path: Path, faults: list[str]) -> None:
    if faults:
        raise InputError(
            f"{path}: the archive is not as it was written ({faults[0].rstrip('.')}), so it can't"
            " be the baseline. Run reportgen verify."
        )


def _named(evaluation: Evaluation, release: str) -> Evaluation:
    """Verdicts call it by its name in the archive, which is how it can be found again."""
    evaluation.presentation.release = release
    return evaluation
