"""Adding a release to an archive, so that a kill or a rival job at any moment loses nothing."""

import contextlib
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock

from reportgen.document import FORMAT, Evaluation
from reportgen.document.presentation import timestamp
from reportgen.errors import OutputError, SettingsError, option, quoted
from reportgen.releases import layout
from reportgen.releases.history import History, origin_of
from reportgen.releases.layout import Release
from reportgen.storage import to_json, unwind_on_sigterm, write_durably, write_files, writing

# Gives the index page from the releases and the ledger to embed.
IndexPage = Callable[[History, dict[str, str]], bytes]

# A name that is one folder on every system, and no device on Windows.
NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d|index\.html)(\.|$))\w([\w .+@=-]{0,78}[\w+])?", re.I
)
GIT_ATTRIBUTES = b"""/.gitattributes -text
/index.html -text
/*/report.* -text
/*/release.json -text
"""


def check_name(name: str) -> None:
    """Refuse a name that can't be a folder on every system."""
    if not NAME.fullmatch(name):
        raise SettingsError(
            f"{option('release', name)} can't name a folder. Use up to 80 letters, digits, dots"
            " and dashes, as in v1.2.0."
        )


def check_vacant(folder: Path, name: str, replace: bool) -> None:
    """Refuse a name that is taken, unless it is a release that is to be replaced."""
    places = layout.release_folders(folder) if folder.is_dir() else {}
    # Many file systems ignore case.
    for taken, place in places.items():
        if taken.casefold() != name.casefold():
            continue
        if taken != name or not layout.holds_release(place):
            raise OutputError(f"{folder}: {quoted(taken)} is there already. Choose another name.")
        if not replace:
            raise OutputError(
                f"{folder}: release {quoted(name)} is there already. Choose another name, or add"
                f" {option('replace', True)} to overwrite it."
            )


def add_release(
    folder: Path,
    name: str,
    evaluation: Evaluation,
    files: Mapping[str, bytes],
    index_page: IndexPage,
    replace: bool = False,
) -> None:
    """Store these files as a release, and renew the index, under the archive's lock."""
    with _locked(folder):
        check_vacant(folder, name, replace)
        ledger = _ledger(folder, rebuild=False)
        manifests = _manifests(folder)
        latest = max((release.number for release, _ in manifests.values()), default=0)
        release = _describe(evaluation, name, latest + 1, files)
        if name in manifests:
            earlier = manifests[name][0]
            release.number, release.replaced = earlier.number, earlier.archived
        manifests[name] = release, layout.digest(to_json(release))
        ledger.pop(name, None)
        page = _index(folder, manifests, ledger, index_page, {name: files[layout.REPORT]})

        incoming, place = folder / f"{layout.INCOMING}{name}", folder / name
        incoming.mkdir()
        for file, content in {**files, layout.MANIFEST: to_json(release)}.items():
            write_durably(incoming / file, content)
        # The index too is on disk before anything moves, so that a full disk changes nothing.
        write_durably(next_index := folder / f"{layout.INCOMING}.index", page)
        _flush(incoming)
        if place.exists():
            place.rename(folder / f"{layout.REPLACED}{name}")
        incoming.rename(place)
        next_index.replace(folder / layout.INDEX)
        _flush(folder)
        _discard_replaced(folder)


def rebuild_index(folder: Path, index_page: IndexPage) -> None:
    """From the folders alone: a release that was deleted on purpose is forgotten."""
    if not folder.is_dir():
        raise OutputError(f"{folder}: there is no such folder.")
    with _locked(folder):
        page = _index(folder, _manifests(folder), _ledger(folder, rebuild=True), index_page, {})
        write_files({folder / layout.INDEX: page})
        _discard_replaced(folder)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    layout.refuse_inside_release(folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with unwind_on_sigterm(), FileLock(folder / layout.LOCK):
            try:
                _recover(folder)
                yield
                _keep_line_ends(folder)
            finally:
                _recover(folder)


def _keep_line_ends(folder: Path) -> None:
    """Git on Windows would rewrite them, and so break every hash. The user's own lines stay."""
    path = folder / ".gitattributes"
    if GIT_ATTRIBUTES not in (kept := path.read_bytes() if path.exists() else b""):
        write_files({path: kept + b"\n" * bool(kept) + GIT_ATTRIBUTES})


def _recover(folder: Path) -> None:
    """Clear away what an unfinished job left, and put back a release that it had set aside."""
    for entry in folder.glob(f"{layout.INCOMING}*"):
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    for entry in folder.glob(f"{layout.REPLACED}*"):
        if not (place := folder / entry.name.removeprefix(layout.REPLACED)).exists():
            entry.rename(place)


def _discard_replaced(folder: Path) -> None:
    for entry in folder.glob(f"{layout.REPLACED}*"):
        # Renamed first, so that half of it is never taken for a release.
        shutil.rmtree(entry.rename(folder / f"{layout.INCOMING}.old"))


def _ledger(folder: Path, rebuild: bool) -> dict[str, str]:
    """What the index has vouched for so far. Keeping it stops a change from being laundered."""
    ledger, index = layout.read_ledger(folder), folder / layout.INDEX
    if ledger is None and index.exists():
        if not layout.LEDGER.search(index.read_bytes()):
            raise OutputError(
                f"{index}: this is not an archive's index. Move it, or use another folder."
            )
        if not rebuild:
            raise OutputError(
                f"{index}: it has changed. Run reportgen verify, then reportgen index."
            )
    return {
        name: vouched
        for name, vouched in ({} if rebuild else ledger or {}).items()
        if not (folder / f"{layout.REPLACED}{name}").exists()
    }


def _manifests(folder: Path) -> dict[str, tuple[Release, str]]:
    found = {
        name: layout.read_manifest(place) for name, place in layout.release_folders(folder).items()
    }
    return {
        name: manifest for name, manifest in found.items() if manifest and manifest[0].name == name
    }


def _index(
    folder: Path,
    manifests: dict[str, tuple[Release, str]],
    ledger: dict[str, str],
    page: IndexPage,
    unwritten: Mapping[str, bytes],
) -> bytes:
    releases = sorted(
        (release for release, _ in manifests.values()), key=lambda r: (r.number, r.name)
    )
    hashes = {name: found for name, (_, found) in manifests.items()} | ledger
    history = History(releases, layout.release_folders(folder), unwritten)
    return layout.sealed(page(history, dict(sorted(hashes.items()))))


def _describe(
    evaluation: Evaluation, name: str, number: int, files: Mapping[str, bytes]
) -> Release:
    lead = evaluation.lead
    return Release(
        format=FORMAT,
        name=name,
        number=number,
        archived=timestamp(),
        title=evaluation.title,
        model=lead.model,
        rows=lead.rows,
        threshold=lead.threshold,
        outcome=None if evaluation.gate is None else evaluation.gate.outcome,
        gated=evaluation.gated_metrics,
        metrics=lead.metrics,
        sha256={file: layout.digest(content) for file, content in files.items()},
        origin=origin_of(files[layout.REPORT]),
    )


def _flush(folder: Path) -> None:
    """Make a folder's entries survive a power cut, where the system lets a folder be opened."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
