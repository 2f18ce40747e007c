"""What frameworks return is read as it is."""

import numpy as np
import pandas as pd
import pytest
from test_folds import refusal, tallied

RNG = np.random.default_rng(0)
LABEL = np.arange(24) % 3 // 2
SCORE = (RNG.integers(1, 64, 24) * 2 + 1) / 128  # exact in bfloat16
PAIRS = np.c_[1 - SCORE, SCORE]


class Tensor:
    """Refuses NumPy when PyTorch's does: with a gradient, on a GPU, or as bfloat16."""

    def __init__(self, values, **flaws):
        self._values, self._flaws = np.asarray(values), flaws
        self.shape, self.ndim = self._values.shape, self._values.ndim

    def _without(self, flaw):
        return Tensor(self._values, **{**self._flaws, flaw: False})

    def detach(self):
        return self._without("gradient")

    def cpu(self):
        return self._without("gpu")

    def float(self):
        return Tensor(self._values.astype(np.float32), **{**self._flaws, "bfloat16": False})

    def is_floating_point(self):
        return self._values.dtype.kind == "f"

    def element_size(self):
        return 2 if self._flaws.get("bfloat16") else self._values.itemsize

    def __len__(self):
        return len(self._values)

    def __iter__(self):
        return (Tensor(each, **self._flaws) for each in self._values)

    def __array__(self, dtype=None, copy=None):
        if any(self._flaws.values()):
            raise RuntimeError(f"can't convert a tensor with {self._flaws}")
        return self._values


def output(values):
    return Tensor(values, gradient=True, gpu=True, bfloat16=True)


def batches(make, values, size):
    return [make(values[start : start + size].copy()) for start in range(0, len(values), size)]


def best(scores):
    return [{"label": f"LABEL_{int(p > 0.5)}", "score": max(p, 1 - p)} for p in scores.tolist()]


@pytest.mark.parametrize(
    ("label", "score"),
    [
        (Tensor(LABEL, gpu=True), output(SCORE)),
        (LABEL, output(PAIRS)),
        (Tensor(LABEL[:, None]), output(SCORE[:, None])),
        (list(Tensor(LABEL)), list(output(SCORE))),
        (LABEL, list(output(PAIRS))),
        (LABEL, list(output(SCORE[:, None]))),
        (batches(Tensor, LABEL, 10), batches(output, SCORE, 10)),
        (batches(Tensor, LABEL, 8), batches(output, PAIRS, 8)),
        (batches(Tensor, LABEL, 1), batches(output, PAIRS, 1)),
        (LABEL.tolist(), batches(output, SCORE, 8)),
        (LABEL, [output(SCORE[:23]), output(SCORE[23])]),
        (LABEL, {"old": SCORE[::-1], "new": batches(output, PAIRS, 5)}),
        (np.eye(2)[LABEL], PAIRS),
        (np.eye(2)[LABEL], SCORE),
        (list(np.eye(2)[LABEL]), list(PAIRS)),
        (batches(Tensor, np.eye(2)[LABEL], 8), batches(output, PAIRS, 8)),
        (pd.get_dummies(np.where(LABEL, "yes", "no")), PAIRS),
        (LABEL, [dict(enumerate(pair)) for pair in PAIRS]),
        (LABEL, SCORE.astype(np.float16)),
        (LABEL, best(SCORE)),
        (LABEL, [[each] for each in best(SCORE)]),
        (
            LABEL,
            [
                [{"label": "LABEL_1", "score": p}, {"label": "LABEL_0", "score": 1 - p}]
                for p in SCORE
            ],
        ),
    ],
)
def test_each_form_gives_the_same_rows(label, score):
    tally, about = tallied(label=label, score=score)
    assert not about.labels and np.array_equal(tally.label, LABEL)
    assert np.allclose(tally.models[-1].values, SCORE, atol=1e-5)


def test_tensors_as_columns_and_as_other_options():
    columns = {"label": batches(Tensor, LABEL, 10), "score": batches(output, SCORE, 10)}
    tally, _ = tallied(columns, weight=batches(output, SCORE, 7), by=Tensor(LABEL, gpu=True))
    assert np.array_equal(tally.design.weight, SCORE) and len(tally.segments[0].names) == 2


def test_equal_batches_of_flags_could_be_rows_of_labels():
    lists = {"label": batches(Tensor, LABEL, 8), "score": batches(output, SCORE, 8)}
    assert "torch.cat" in refusal(**lists)
    assert tallied(**lists, classes=list("abcdefgh"))[0].label.shape == (3, 8)


def test_a_pipelines_best_answer_in_a_file(tmp_path):
    pd.DataFrame({"label": LABEL, "score": best(SCORE)}).to_csv(file := tmp_path / "r.csv")
    assert np.allclose(tallied(file)[0].models[0].values, SCORE)


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        ([{"label": "LABEL_0", "score": p} for p in SCORE], 'score="score.score"'),
        ([output(PAIRS[:12]), output(SCORE[12:])], "shapes"),
        (batches(output, SCORE[:23], 10), "23 rows, but label has 24"),
        ([np.ones((24, 3))] * 2, "an output with 3 classes"),
    ],
)
def test_what_is_refused(score, cause):
    assert cause in refusal(label=LABEL, score=score)
