"""A segment that is dealt from the whole's order has the figures of its rows alone."""

import pytest
from helpers import sample

import reportgen

OPTIONS = [{}, {"weight": "w"}, {"cluster": "person"}, {"score": ["score", "other"]}]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("lower", [False, True])
def test_a_segment_equals_a_report_on_its_rows(options, lower):
    rows = sample(0, rows=900, digits=2)
    options = options | {"lower_is_positive": lower, "threshold": 0.3}
    for found in reportgen.evaluate(data=rows, by="region", **options).document.results:
        if found.segment:
            own = rows[rows.region == found.segment["region"]]
            alone = reportgen.evaluate(data=own, **options).document.result(found.model, None)
            for key in ("recall", "f1", "roc_auc", "average_precision", "ks"):
                one, other = found.metrics[key], alone.metrics[key]
                assert (one.value, one.low) == pytest.approx((other.value, other.low)), key
