"""Filling a compiled chart with its inputs, and checking what was drawn."""

import re
from collections.abc import Callable

import msgspec

from reportgen.errors import OutputError
from reportgen.render.assets import vega_specs
from reportgen.render.charts.inputs import Inputs, rows_of
from reportgen.render.charts.renderer import Renderer
from reportgen.render.theme import CHART_FONT, SHOWN_FONTS

# What Vega writes for events and screen readers, and what it hides. A still picture needs none.
NEEDLESS = re.compile(
    r'<path class="(?:back|fore)ground"[^>]*/>|<text [^>]*opacity="0"[^>]*>[^<]*</text>'
    r'|<path [^>]*opacity="0"/>|<rect [^>]*fill="transparent"/>'
    r'| (?:class|role|aria-[a-z]+|pointer-events|xmlns:xlink|version)="[^"]*"| opacity="1"'
)
PATH = re.compile(r' d="[^"]*"')


def _to_tenths(path: re.Match[str]) -> str:
    """A tenth of a pixel is finer than any screen or printer shows a chart."""
    return re.sub(r"\d+\.\d\d+", lambda number: f"{round(float(number[0]), 1):g}", path[0])


def draw(name: str, inputs: Inputs, renderer: Renderer) -> Callable[[], str]:
    """Start drawing. The function returned waits for the SVG."""
    spec = vega_specs()[name]
    filled = spec | {
        "signals": [
            s | {"value": inputs.signals[s["name"]]} if s["name"] in inputs.signals else s
            for s in spec.get("signals", ())
        ],
        "data": [
            d | {"values": rows_of(inputs.datasets[d["name"]])}
            if d["name"] in inputs.datasets
            else d
            for d in spec["data"]
        ],
    }
    wait = renderer(msgspec.json.encode(filled).decode())

    def finish() -> str:
        svg = wait()
        # Vega reports an error in a chart by drawing nothing.
        if "</text>" not in svg:
            raise OutputError(f"The chart {name} could not be drawn.")
        svg = PATH.sub(_to_tenths, svg).replace(f'"{CHART_FONT}"', f'"{SHOWN_FONTS}"')
        return NEEDLESS.sub("", svg).replace("<svg", '<svg aria-hidden="true"', 1)

    return finish
