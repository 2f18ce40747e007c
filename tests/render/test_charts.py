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
    empty = {dataset for dataset, rows in chart.datasets.items() if not rows}
    assert isinstance(chart, altair.LayerChart) and empty <= {"fold_curves"}
    colour = theme.COLOURS["right"][0] if name == "distribution" else theme.model_colour(1)
    assert colour in vl_convert.vegalite_to_svg(chart.to_dict())


def test_the_charts_of_a_cross_validation_have_each_fold(example):
    report = example("votes")
    curves = report.chart("roc", split="cross-validation").datasets["fold_curves"]
    assert len({row["fold"] for row in curves}) == 15
    by_fold = report.chart("folds")
    assert len(by_fold.datasets["points"]) == 2 * 15
    assert theme.model_colour(1) in vl_convert.vegalite_to_svg(by_fold.to_dict())
