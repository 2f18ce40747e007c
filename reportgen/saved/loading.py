"""Reading a report back from its JSON or HTML."""

import base64
import codecs
import gzip
import io
import re
import zlib
from pathlib import Path
from typing import Annotated

import msgspec

from reportgen import limits
from reportgen.document import FORMAT, Evaluation
from reportgen.errors import InputError
from reportgen.saved.migrations import from_format_1
from reportgen.saved.validation import DamageError, validate_figures, validate_findings
from reportgen.storage import read_bytes

EMBEDDED = re.compile(
    rb'<script type="application/(json|gzip)" id="report-data">(.*?)</script>', re.DOTALL
)


class _Stamp(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]
    kind: str = "report"


def is_json(content: bytes) -> bool:
    """Whether a saved report is JSON, and not a page that embeds it."""
    return content.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def _unpacked(text: bytes, name: str) -> bytes:
    """A large report, which a page holds as gzip in base64."""
    try:
        with gzip.open(io.BytesIO(base64.b64decode(text))) as packed:
            content = packed.read(limits.REPORT_BYTES + 1)
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: this report is damaged ({error}).") from None
    if len(content) > limits.REPORT_BYTES:
        raise InputError(
            f"{name}: its report unpacks to over {limits.REPORT_BYTES // 1024**2} MB, which is the"
            " limit. If reportgen wrote it, give its .json."
        )
    return content


def from_bytes(content: bytes, name: str) -> Evaluation:
    """A checked report in today's format. `name` is for messages."""
    content = content.removeprefix(codecs.BOM_UTF8)
    if not is_json(content):
        if not (found := EMBEDDED.search(content)):
            raise InputError(
                f"{name}: this is not a saved report, or it is cut off. Give the .json or .html"
                " file that reportgen build wrote."
            )
        content = found[2] if found[1] == b"json" else _unpacked(found[2], name)
    try:
        stamp = msgspec.json.decode(content, type=_Stamp)
        if stamp.format > FORMAT:
            raise InputError(
                f"{name}: it is in format {stamp.format}, and this reportgen reads up to format"
                f" {FORMAT}. Upgrade to a newer reportgen to open it."
            )
        if stamp.kind != "report":
            raise InputError(f"{name}: this compares two reports. Give one of those instead.")
        if stamp.format == 1:
            return validate_findings(from_format_1(msgspec.json.decode(content)))
        return validate_findings(validate_figures(msgspec.json.decode(content, type=Evaluation)))
    except (DamageError, msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"{name}: this report is damaged, or is not one of reportgen's ({error})."
        ) from None


def read_report(path: Path) -> Evaluation:
    """A checked report in today's format, from a .json or .html file."""
    return from_bytes(read_bytes(path), str(path))
