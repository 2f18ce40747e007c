"""Finding any file of an archive that has changed or gone."""

from collections.abc import Container, Iterator
from pathlib import Path

from reportgen.errors import InputError
from reportgen.releases import layout


def verify(folder: Path, opened: Container[str] | None = None) -> tuple[int, list[str]]:
    """How many releases there are, and what is wrong.

    With `opened`, only those releases' reports are hashed, and the others' manifests.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder.")
    ledger, places = layout.read_ledger(folder), layout.release_folders(folder)
    places = {
        name: place
        for name, place in places.items()
        if name in (ledger or ()) or layout.holds_release(place)
    }
    has_index = (folder / layout.INDEX).exists()
    if not (places or has_index):
        raise InputError(f"{folder}: this is not an archive. It has no index and no release.")
    faults = []
    if ledger is None:
        state = "changed" if has_index else "missing"
        faults.append(f"{layout.INDEX}: {state}. reportgen index makes it anew.")
    faults += [
        f"{name}: the whole release is missing" for name in ledger or () if name not in places
    ]
    for name, place in sorted(places.items()):
        # The index is written last, so it may not yet know of a replacement.
        replacing = (folder / f"{layout.REPLACED}{name}").exists()
        vouched = None if replacing else (ledger or {}).get(name)
        faults += release_faults(name, place, vouched, opened is None or name in opened)
    return len(places), faults


def release_faults(
    name: str, place: Path, manifest_hash: str | None, whole: bool = True
) -> Iterator[str]:
    """What has changed or gone in one release. Unless `whole`, only its manifest is read."""
    found = layout.read_manifest(place)
    if found is None or manifest_hash not in (None, found[1]) or found[0].name != name:
        state = "changed" if (place / layout.MANIFEST).exists() else "missing"
        yield f"{name}/{layout.MANIFEST}: {state}"
    for file, expected in found[0].sha256.items() if found and whole else ():
        if not (place / file).is_file():
            yield f"{name}/{file}: missing"
        elif layout.digest((place / file).read_bytes()) != expected:
            yield f"{name}/{file}: changed"
