"""A script that turns each line of standard input, a Vega spec, into a line of JSON: its SVG."""

import json
import sys

POSITION = {axis: {"scale": axis, "field": "data"} for axis in "xy"}
WARM_UP = {
    "width": 300,
    "height": 200,
    "data": [{"name": "rows", "values": [at / 50 for at in range(50)]}],
    "scales": [
        {"name": name, "domain": {"data": "rows", "field": "data"}, "range": extent, "nice": True}
        for name, extent in (("x", "width"), ("y", "height"))
    ],
    "axes": [
        {"scale": name, "orient": side, "title": name, "grid": True, "labelOverlap": True}
        for name, side in (("x", "bottom"), ("y", "left"))
    ],
    "marks": [
        {"type": kind, "from": {"data": "rows"}, "encode": {"update": POSITION}}
        for kind in ("line", "rect", "symbol")
    ],
}


def serve(library_folder: str) -> None:
    sys.path.append(library_folder)
    import vl_convert

    def to_svg(spec: bytes) -> str:
        return vl_convert.vega_to_svg(spec.decode(), allowed_base_urls=[])

    # Starting the engine and loading fonts is most of the work, and a first chart takes twice as
    # long as later ones. Neither needs to wait for the data.
    to_svg(json.dumps(WARM_UP).encode())
    # As bytes, since text would be taken for the system's code page.
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(json.dumps(to_svg(line)).encode() + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
