"""Charts in Python, with no browser."""

import altair
import pytest
import vl_convert

from reportgen.render import theme


@pytest.mark.parametrize(
    "name", ["roc", "pr", "metrics", "calibration", "roc_overlay", "distribution"]
)
def test_charts_are_altair_objects_with_their_data(example, name):
    chart = example("doctor_visits").chart(name)
    assert isinstance(chart, altair.LayerChart) and all(chart.datasets.values())
    colour = theme.COLOURS["right"][0] if name == "distribution" else theme.model_colour(1)
    assert colour in vl_convert.vegalite_to_svg(chart.to_dict())
