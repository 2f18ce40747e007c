"""The layout of an archive on disk, and reading it. docs/releases.md describes it for users."""

import hashlib
import re
from pathlib import Path
from typing import Annotated

import msgspec

from reportgen.document import Estimate, Outcome
from reportgen.errors import OutputError

INDEX, MANIFEST, REPORT, LOCK = "index.html", "release.json", "report.json", ".lock"
# Work in progress. A release's name never starts with a dot.
INCOMING, REPLACED = ".incoming-", ".replaced-"
LEDGER = re.compile(rb'<script type="application/json" id="ledger">(.*?)</script>', re.DOTALL)
SEAL = re.compile(rb"<!-- sha256 ([0-9a-f]{64}) -->\n\Z")
ARCHIVED = (
    "this place belongs to an archive's releases, and only reportgen archive writes there. Choose"
    " another folder."
)

FileName = Annotated[str, msgspec.Meta(pattern=r"^report\.(html|json|pdf)$")]


class _Named(msgspec.Struct):
    name: str


class _Presentation(msgspec.Struct):
    release: str | None = None


class Origin(msgspec.Struct, omit_defaults=True):
    """What a release was built from, under the keys that a report's JSON has."""

    data: _Named
    presentation: _Presentation
    primary: str | None
    classes: Annotated[list[str], msgspec.Meta(min_length=2)]
    level: float
    labels: list[_Named] = []


class Release(msgspec.Struct):
    """A release's manifest. It holds the release's row of the index, so that few are opened."""

    format: int
    name: str
    number: int
    archived: str
    title: str
    model: str
    rows: int
    threshold: float | None
    outcome: Outcome | None
    gated: list[str]
    metrics: dict[str, Estimate]
    sha256: dict[FileName, str]
    origin: Origin | None = None
    # When the release that this one took the place of was archived.
    replaced: str | None = None


def digest(content: bytes) -> str:
    """The hash that manifests and the ledger hold."""
    return hashlib.sha256(content).hexdigest()


def sealed(page: bytes) -> bytes:
    """The index vouches for the manifests, and this last line for the index."""
    return page + f"<!-- sha256 {digest(page)} -->\n".encode()


def read_ledger(folder: Path) -> dict[str, str] | None:
    """Each release that the index lists, with its manifest's hash. None if it is not intact."""
    try:
        page = (folder / INDEX).read_bytes()
    except OSError:
        return None
    seal, ledger = SEAL.search(page), LEDGER.search(page)
    if not (seal and ledger) or digest(page[: seal.start()]) != seal[1].decode():
        return None
    return msgspec.json.decode(ledger[1], type=dict[str, str])


def release_folders(folder: Path) -> dict[str, Path]:
    """By name. A replacement that was killed midway has left the old release under REPLACED."""
    entries = [each for each in folder.iterdir() if each.is_dir()]
    set_aside = {e.name.removeprefix(REPLACED): e for e in entries if e.name.startswith(REPLACED)}
    return set_aside | {each.name: each for each in entries if not each.name.startswith(".")}


def holds_release(place: Path) -> bool:
    """A folder of someone else's is no release, unless it holds a release's files."""
    return any((place / file).exists() for file in (MANIFEST, REPORT))


def read_manifest(place: Path) -> tuple[Release, str] | None:
    """A release and its manifest's hash, or None where that is missing or damaged."""
    try:
        content = (place / MANIFEST).read_bytes()
        return msgspec.json.decode(content, type=Release), digest(content)
    except (OSError, ValueError, msgspec.MsgspecError):
        return None


def is_release(place: Path) -> bool:
    """Whether this folder is one of an archive's, even with its manifest damaged."""
    if read_manifest(place):
        return True
    return place.name in (read_ledger(place.parent) or ())


def refuse_inside_release(folder: Path) -> None:
    """Refuse a place that is a release's folder, or lies within one."""
    place = folder.resolve()
    if any(map(is_release, (place, *place.parents))):
        raise OutputError(f"{folder}: {ARCHIVED}")


def refuse_to_write(path: Path) -> None:
    """An archive vouches for its files, so only archiving may write them."""
    place = path.resolve()
    refuse_inside_release(path)
    is_index = place.name.casefold() == INDEX and read_ledger(place.parent) is not None
    # These would make a folder look like a release.
    is_new = place.name.casefold() in (MANIFEST, REPORT) and read_ledger(place.parent.parent)
    if is_index or is_new:
        raise OutputError(f"{path}: {ARCHIVED}")
