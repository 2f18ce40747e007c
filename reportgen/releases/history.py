"""An archive's releases in order: what each can be held against, and what changed in the latest."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import msgspec

from reportgen.document import Evaluation
from reportgen.errors import InputError
from reportgen.findings import matching
from reportgen.releases import layout
from reportgen.releases.layout import Origin, Release
from reportgen.saved.loading import from_bytes


@dataclass
class History:
    """`unwritten` has the JSON of a release that is not yet in its place, by its name."""

    releases: list[Release]
    places: Mapping[str, Path]
    unwritten: Mapping[str, bytes]

    def _json(self, release: Release) -> bytes | None:
        """None if it is not as it was archived."""
        with contextlib.suppress(OSError):
            content = (
                self.unwritten.get(release.name)
                or (self.places[release.name] / layout.REPORT).read_bytes()
            )
            if layout.digest(content) == release.sha256.get(layout.REPORT):
                return content
        return None

    def report(self, release: Release) -> Evaluation | None:
        """Under its name in the archive, or None if it is damaged."""
        if content := self._json(release):
            with contextlib.suppress(InputError):
                report = from_bytes(content, release.name)
                report.presentation.release = release.name
                return report
        return None

    @cached_property
    def origins(self) -> list[Origin | None]:
        """A manifest in format 1 has none, so there it is read from the report."""
        return [each.origin or origin_of(self._json(each)) for each in self.releases]

    @property
    def breaks(self) -> set[str]:
        """The names of the releases that can't be compared with the one before."""
        known = [(r.name, o) for r, o in zip(self.releases, self.origins, strict=True) if o]
        return {name for (_, old), (name, new) in pairwise(known) if not _comparable(old, new)}

    @property
    def baseline(self) -> Release | None:
        """For the latest: the last before it that did not fail its gate, as --baseline takes."""
        earlier = self.releases[:-1]
        usable = [each for each in earlier if each.outcome != "fail"] or earlier
        return usable[-1] if usable else None


def origin_of(report: bytes | None) -> Origin | None:
    """From a report's JSON, whose other keys are skipped unread."""
    try:
        return msgspec.json.decode(report or b"", type=Origin)
    except msgspec.MsgspecError:
        return None


def _comparable(old: Origin, new: Origin) -> bool:
    try:
        matching.check_comparable(old, new)
    except InputError:
        return False
    return True
