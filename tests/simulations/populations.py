"""The grid of populations that the simulations sample from, and their true figures.

A row's signal is standard normal noise, plus a gap if the row is positive. Its score is the
probability that the signal implies, made a little too extreme and too high, so that no true
value lies at a bound.
"""

import argparse
import itertools
import zlib
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri
from scipy.stats import qmc

from reportgen.document import Cells
from reportgen.inputs.predictions import Scores
from reportgen.stats.curves.ranking import FlagRule
from reportgen.stats.design import Design, renumbered
from reportgen.tally.entries import Tally
from reportgen.tasks.binary import Binary, Scoring
from reportgen.tasks.multiclass import Multiclass

POSITIVES = (20, 40, 100, 1000)
AUCS = (0.7, 0.95)
DESIGNS = ("plain", "weighted", "downsampled", "clustered")

SHARE = 0.2  # of a sample's rows that are positive
KEPT = 0.1  # of the negatives, where they are downsampled
TILT = 0.2  # how much a log weight follows the noise, which moves the noise's mean by as much
CLUSTER = 4  # rows in a cluster, on average
CLASS_SHARES = np.array([0.4, 0.3, 0.2, 0.1])  # with many classes, the last are the "positives"
TERMS = Scoring(FlagRule(), Cells(tp=4, fp=-1, fn=0, tn=0))


class Cell(NamedTuple):
    positives: int  # on average
    auc: float
    design: str

    def __str__(self):
        return f"{self.positives} / {self.auc} / {self.design}"

    @property
    def gap(self):
        return ndtri(self.auc) * 2**0.5

    @property
    def base_rate(self):
        negatives = (1 - SHARE) / (KEPT if self.design == "downsampled" else 1)
        return SHARE / (SHARE + negatives)

    @property
    def tilt(self):
        return TILT * (self.design == "weighted")

    @property
    def threshold(self):
        """Halfway between the classes."""
        return float(self.score(self.gap / 2))

    def score(self, signal):
        return expit(0.1 + 1.15 * (logit(self.base_rate) + self.gap * (signal - self.gap / 2)))

    def signal(self, score):
        return ((logit(score) - 0.1) / 1.15 - logit(self.base_rate)) / self.gap + self.gap / 2

    def rate_between(self, scores):
        """The population's share of positives between each two of these ascending scores."""
        edges = self.signal(scores) - self.tilt
        positives = self.base_rate * np.diff(ndtr(edges - self.gap))
        return positives / (positives + (1 - self.base_rate) * np.diff(ndtr(edges)))

    def generator(self, seed):
        """A cell's samples do not depend on which other cells are run."""
        return np.random.default_rng([seed, zlib.crc32(str(self).encode())])


def draw(cell, rng, shares=(1 - SHARE, SHARE), noises=1):
    """Each row's class, its columns of noise, and the design."""
    rows, weight, cluster = round(cell.positives / shares[-1]), None, None
    normals = rng.standard_normal((1 + noises, rows))
    if cell.design == "clustered":
        # A cluster's rows share half of their risk, and half of the model's error.
        cluster = renumbered(rng.integers(0, rows // CLUSTER, rows))
        normals = (normals + rng.standard_normal((1 + noises, rows))[:, cluster]) / 2**0.5
    label, noise = np.searchsorted(np.cumsum(shares)[:-1], ndtr(normals[0])), normals[1:]
    if cell.design == "weighted":
        weight = np.exp(0.5 * rng.standard_normal(rows) + TILT * noise[0])
    elif cell.design == "downsampled":
        weight = np.where(label == 0, 1 / KEPT, 1.0)
    return label, noise, design_of(rows, weight, cluster)


def design_of(rows, weight, cluster=None):
    square = None if weight is None else weight**2
    return Design(rows, 0.95, weight, square, None, cluster, weight is not None)


def binary(label, scores, design):
    model = Scores("model", "probability", scores)
    return Binary(Tally(label == 1, [model], design), model, TERMS)


def many_classes(cell, label, noise, design, gap=1):
    """The signal of a row's own class is raised by the cell's gap, times `gap`."""
    signals = (noise + gap * cell.gap * np.eye(len(noise))[:, label]).T.copy()
    scores = np.exp(1.15 * (cell.gap * signals + np.log(CLASS_SHARES)))
    scores /= scores.sum(axis=1, keepdims=True)
    model = Scores("model", "probability", scores, scores.argmax(axis=1))
    return Multiclass(Tally(label, [model], design), model, TERMS, list("abcd"))


def whole_population(cell, gap=1, correlation=1, overlooked=0, points=100_000):
    """Each class's noise at evenly spaced quantiles, which gives true values to about five digits.

    The other arguments describe a model that differs from the cell's, as in `margins.Challenger`.
    """
    noise = ndtri((np.arange(points) + 0.5) / points) + correlation * cell.tilt
    shares = np.array([1 - cell.base_rate, cell.base_rate])
    label, gaps, weight, part = _parts(shares, gap, overlooked, points)
    signal = noise[part] + gaps * cell.gap * label
    return binary(label, cell.score(signal), design_of(len(label), weight))


def whole_population_of_classes(cell, gap=1, correlation=1, overlooked=0, points=1 << 17):
    """The same with many classes, whose noise takes the points of a Sobol sequence."""
    noise = ndtri(qmc.Sobol(len(CLASS_SHARES), seed=0).random(points)).T
    noise[0] += correlation * cell.tilt
    shares = CLASS_SHARES / [KEPT if cell.design == "downsampled" else 1, 1, 1, 1]
    label, gaps, weight, part = _parts(shares, gap, overlooked, points)
    return many_classes(cell, label, noise[:, part], design_of(len(label), weight), gaps)


def _parts(shares, gap, overlooked, points):
    """Rows for each class, and for the overlooked of the last, as (class, gap, weight, point)."""
    last = len(shares) - 1
    parts = [(at, gap, share * (1 - overlooked * (at == last))) for at, share in enumerate(shares)]
    parts += [(last, 0, shares[last] * overlooked)] if overlooked else []
    columns = (np.repeat(column, points) for column in zip(*parts, strict=True))
    return *columns, np.tile(np.arange(points), len(parts))


def arguments(description, runs=2000):
    """The options that choose cells, metrics and runs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--positives", type=int, nargs="+", default=POSITIVES)
    parser.add_argument("--auc", type=float, nargs="+", default=AUCS)
    parser.add_argument("--design", nargs="+", choices=DESIGNS, default=DESIGNS)
    parser.add_argument("--metrics", nargs="+", help="keys; classes/KEY for many classes")
    parser.add_argument("--runs", type=int, default=runs, help="samples in each cell")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cells", action="store_true", help="print every cell, not the worst")
    return parser


def chosen_cells(options):
    axes = options.positives, options.auc, options.design
    return [Cell(*each) for each in itertools.product(*axes)]


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
