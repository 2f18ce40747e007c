"""Makes at build time what would slow every report: the Vega bundle, and compiled charts
and templates."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AssetsHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        import vl_convert

        sys.path.insert(0, self.root)
        from reportgen.render.assets import charts_file
        from reportgen.render.charts.definitions import compiled
        from reportgen.render.environment import precompile

        notice = Path(self.root, "templates", "vega-notice.txt").read_text("utf-8")
        bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
        assets = {
            "__init__.py": "",
            "vega.js": f"/*\n{notice}*/\n{bundle}",
            charts_file(): compiled(),
        }
        self._folder = tempfile.TemporaryDirectory()
        for name, text in assets.items():
            Path(self._folder.name, name).write_text(text, "utf-8")
        precompile(Path(self.root, "templates"), Path(self._folder.name))
        build_data["force_include"][self._folder.name] = "reportgen_assets"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
