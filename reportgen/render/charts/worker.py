"""A script that turns each line of standard input, a Vega spec, into a line of JSON: its SVG."""

import json
import sys

WARM_UP = b'{"marks": [{"type": "text", "encode": {"enter": {"text": {"value": "0"}}}}]}'


def serve(library_folder: str) -> None:
    sys.path.append(library_folder)
    import vl_convert

    def to_svg(spec: bytes) -> str:
        return vl_convert.vega_to_svg(spec.decode(), allowed_base_urls=[])

    # Starting the engine and loading fonts is most of the work, and needs no chart.
    to_svg(WARM_UP)
    # As bytes, since text would be taken for the system's code page.
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(json.dumps(to_svg(line)).encode() + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
