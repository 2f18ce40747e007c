"""What a report says about itself, from the options. Files are embedded, never linked."""

import base64
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from reportgen import limits
from reportgen.document import Presentation
from reportgen.errors import SettingsError, option, quoted
from reportgen.settings.options import GATE, LOOK, OPTIONS, WORDS, Settings
from reportgen.storage import read_bytes

NAMES = ("title", "release", "unit", "positive_name", "negative_name")
PICTURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg"}


def present(settings: Settings, earlier: Presentation | None = None) -> Presentation:
    """`earlier` with whatever the options change."""
    earlier = earlier or Presentation()
    changes = {
        name: value
        for name, value in settings.given().items()
        if name in Presentation.__struct_fields__
    }
    names = {name: changes.get(name, "") for name in NAMES}
    for name, text in [*names.items(), *(("meta", item.typed) for item in settings.meta)]:
        if len(text) > (most := limits.NAME_CHARACTERS * (10 if name == "meta" else 1)):
            raise SettingsError(
                f"{option(name)} has {len(text):,} characters, and the limit is {most:,}."
                f" A long text can go in {option('notes')}."
            )
    changes["meta"] = earlier.meta | {item.key: item.value for item in settings.meta}
    changes["sections"] = [key.lower() for key in settings.sections] or earlier.sections
    if settings.notes:
        changes["notes"] = _notes(settings.notes)
    if settings.logo:
        changes["logo"] = _logo(settings.logo)
    return msgspec.structs.replace(earlier, **changes)


def _read(path: Path, most: int) -> bytes:
    if path.is_file() and path.stat().st_size > most:
        raise SettingsError(f"{path}: it is larger than the limit of {most // 1024**2} MB.")
    return read_bytes(path)


def _notes(path: Path) -> str:
    content = _read(path, limits.NOTES_BYTES)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: notes must be saved as UTF-8 text.") from None


def _logo(path: Path) -> str:
    content = _read(path, limits.LOGO_BYTES)
    kinds = [kind for magic, kind in PICTURES.items() if content.startswith(magic)]
    if not kinds and b"<svg" not in content[:4096]:
        raise SettingsError(f"{path}: a logo must be a PNG, JPEG or SVG picture.")
    return f"data:image/{(kinds or ['svg+xml'])[0]};base64,{base64.b64encode(content).decode()}"


def recorded_settings(settings: Settings, filters: list[str]) -> dict[str, Any]:
    """The options that shaped the numbers. Of a path only the file's name is kept, and `filters`
    are the conditions of --where without any value that singles out a row."""
    given = settings.given() | ({"where": tuple(filters)} if filters else {})
    if len(settings.label) == 1:
        given["label"] = settings.label[0]
    return {
        n: _as_typed(v) for n, v in given.items() if OPTIONS[n].group not in (WORDS, LOOK, GATE)
    }


def _as_typed(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(str, value))
    return value.name if isinstance(value, Path) else getattr(value, "typed", value)


def timestamp() -> str:
    """Now in UTC, or the time in SOURCE_DATE_EPOCH, so that a build can be repeated."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
    try:
        moment = datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise SettingsError(f"SOURCE_DATE_EPOCH is {quoted(epoch)}; give whole seconds.") from None
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
