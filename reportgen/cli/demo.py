"""reportgen demo: the examples' reports, a comparison of two releases, and their archive."""

import sys
from pathlib import Path

from reportgen.cli.archive import archive
from reportgen.cli.build import build
from reportgen.cli.compare import compare
from reportgen.cli.console import Arguments
from reportgen.errors import PdfUnavailableError, as_flag
from reportgen.render.assets import folder
from reportgen.render.writers.pdf import load_weasyprint

# This example's two models, as if each had been a release.
RELEASED, RELEASES = "doctor_visits", {"v1": "logistic", "v2": "boosting"}


def demo(arguments: Arguments) -> int:
    """Write them all, as pages and, where Pango is installed, as PDFs."""
    endings = [".html", ".pdf"]
    try:
        load_weasyprint()
    except PdfUnavailableError as error:
        print(f"warning: {error.spelt(as_flag)}", file=sys.stderr)
        endings.remove(".pdf")

    def targets(name: str) -> list[str]:
        return [str(Path(arguments["to"], name + ending)) for ending in endings]

    configs = {each.stem: str(each) for each in sorted(folder("examples").glob("*.toml"))}
    for name, config in configs.items():
        build({"config": config, "output": targets(name)})
    kept = Path(arguments["to"], f"{RELEASED}_archive")
    for release, model in RELEASES.items():
        saved = str(Path(arguments["to"], f"{RELEASED}_{release}.json"))
        options = {"score": [model], "release": release, "output": [saved]}
        build({"config": configs[RELEASED], **options})
        archive({"report": saved, "to": str(kept), "replace": True})
    old, new = (str(kept / release) for release in RELEASES)
    return compare({"old": old, "new": new, "output": targets(f"{RELEASED}_changes")})
