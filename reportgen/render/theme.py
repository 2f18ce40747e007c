"""Colours and line styles, for the stylesheets and the charts alike."""

# Each is (light, dark). Charts are drawn in the light one, and the stylesheet swaps it by value.
COLOURS = {
    "page": ("#ffffff", "#12161c"),
    "panel": ("#f5f7f9", "#1a2029"),
    "ink": ("#1b2430", "#e7ebf0"),
    "muted": ("#556070", "#a3aebc"),
    "baseline": ("#8a94a2", "#707c8c"),
    "line": ("#d8dde4", "#343d4a"),
    "grid": ("#eceff3", "#222a35"),
    "right": ("#14756b", "#46b5a7"),
    "right-tint": ("#e2f2ef", "#16332f"),
    "wrong": ("#e8a33d", "#d9983a"),
    "wrong-tint": ("#fdf1dc", "#382b16"),
    "wrong-ink": ("#874f00", "#f0bd6e"),
    "review": ("#8b9bc3", "#7889b5"),
    "review-tint": ("#e9edf7", "#242d42"),
    "fail": ("#b42318", "#ff9086"),
    "fail-tint": ("#fdeceb", "#3b1c1a"),
}
SHADES = 5
ACCENT = ("#27538f", "#8fb6ec")
MODELS = (
    ("#2862b5", "#7fb0f5"),
    ("#a03f94", "#e090d6"),
    ("#6b7a12", "#b9c95a"),
    ("#3aa0d8", "#9adcff"),
    ("#7a4a2b", "#cfa283"),
    ("#7b68ee", "#b3a8ff"),
    ("#d96c9f", "#ffb3d6"),
    ("#16305c", "#c9d8f2"),
)
# Lines differ in more than colour. With 8 colours and 7 dashes, 56 models stay distinct.
DASHES = ((1, 0), (7, 3), (2, 3), (10, 3, 2, 3), (4, 4), (14, 4), (2, 2, 2, 6))

# Measuring labels is most of vl-convert's work, and a list of fonts slows that by a third. So
# charts name the generic family, and are shown in fonts with the widths that it stands for there.
CHART_FONT, SHOWN_FONTS = "sans-serif", "Liberation Sans, Arial, sans-serif"


def _mixed(start: str, end: str, share: float) -> str:
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def contrast(*colours: str) -> float:
    """WCAG's ratio between two colours' relative luminances."""

    def luminance(colour: str) -> float:
        parts = (part / 255 for part in bytes.fromhex(colour[1:]))
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05)

    dark, light = sorted(map(luminance, colours))
    return light / dark


def accents(own: str | None) -> tuple[str, str]:
    """A team's accent, and the same lightened until it stands out in dark mode."""
    if own is None:
        return ACCENT
    lighter = (_mixed(own, "#ffffff", step / 20) for step in range(21))
    return own, next(each for each in lighter if contrast(each, COLOURS["panel"][1]) >= 4.5)


def shades() -> dict[str, tuple[str, str]]:
    """The backgrounds of a table of many classes. The ink can be read on the darkest."""
    return {
        f"{kind}-{level}": (
            _mixed(COLOURS["page"][0], COLOURS[kind][0], light * level / SHADES),
            _mixed(COLOURS["page"][1], COLOURS[kind][1], dark * level / SHADES),
        )
        for kind, light, dark in (("right", 0.55, 0.5), ("wrong", 0.85, 0.5))
        for level in range(1, SHADES + 1)
    }


def model_colour(number: int) -> str:
    return MODELS[number % len(MODELS)][0]


def model_dash(number: int) -> tuple[int, ...]:
    return DASHES[number % len(DASHES)]
