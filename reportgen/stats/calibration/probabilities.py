"""Whether probabilities mean what they say: losses, reliability bins and the logistic fit."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.document import Bins, Calibration, DecisionCurve, Estimate
from reportgen.metrics.catalogue import METRICS, NET_BENEFIT, ONE_CLASS, VERY_RARE
from reportgen.stats.arrays import BLOCK, Floats, blocks, cached, dot
from reportgen.stats.calibration.logistic import fit_line
from reportgen.stats.calibration.reliability import Binning
from reportgen.stats.curves.budget import Detail
from reportgen.stats.curves.disclosure import Steps
from reportgen.stats.curves.ranking import Cuts, Ranking
from reportgen.stats.decimals import decade_grid, to_digits
from reportgen.stats.design import ByRow, Spread, Statistic, farthest
from reportgen.stats.intervals.estimates import Bounds, estimate
from reportgen.stats.intervals.influence import influence_estimate, reaches
from reportgen.stats.scales import Scale, expit, logit

EPSILON = float(np.finfo(float).eps)
SKETCH = 4096
# A slope's own variance grows with its value, which offsets most of its influence's skew.
SLOPE_SKEW_SHARES = (0.4, 0.0)

# From labels and probabilities to each row's loss.
Loss = Callable[[Any, Any], Any]
# From labels and probabilities to each row's influence.
Influence = Callable[[Any, Any], Any]


def clipped(probability: Floats) -> Floats:
    """Probabilities moved just inside 0..1, so that they have logarithms."""
    return np.clip(probability, EPSILON, 1 - EPSILON)


def _squared_error(label: Any, probability: Any) -> Any:
    return (probability - label) ** 2


def _surprise(label: Any, probability: Any) -> Any:
    return -np.log(clipped(np.abs(probability - np.logical_not(label))))


class Probabilities:
    """The statistics of one model's scores, read as probabilities of the positive class."""

    def __init__(self, ranking: Ranking, scale: Scale) -> None:
        self.ranking, self.scale = ranking, scale
        self.design, self.label = ranking.design, ranking.label
        self.base_rate = ranking.positives.mass / (ranking.positives.mass + ranking.negatives.mass)
        self._both_classes = all(side.size for side in ranking.sides)

    def _by_row(self, function: Loss | Influence, ranking: Ranking) -> ByRow:
        # It must not hold `self`, which holds it: only a collection would then free the rows.
        label, scores, scale = ranking.label, ranking.scores, self.scale
        return lambda rows: function(label[rows], scale.to_probability(scores[rows]))

    def _statistic(
        self, value: float, influence: Influence, unseen: tuple[float, float]
    ) -> Statistic:
        sample = self.ranking.sample
        spread = sample.design.spread(self._by_row(influence, sample))
        return Statistic(value, spread, self._by_row(influence, self.ranking), unseen)

    @cached
    def _unit_weights(self) -> list[float]:
        """Of a negative and of a positive. An absent class takes the other's."""
        weights = self.ranking.unit_weights
        return [weight or max(weights) for weight in weights]

    def _mistaken(self, loss: Loss) -> list[float]:
        """The mean loss of a negative that scores as positives do, and that of the reverse.

        These are the units that a small sample may lack, and that losses turn on.
        """
        found = []
        for label, other in zip((False, True), self.ranking.sides, strict=True):
            # These means matter only in small samples, so a large one gives evenly spaced scores.
            some = slice(None, None, 1 + other.size // BLOCK)
            probability = (
                self.scale.to_probability(other.scores[some]) if other.size else np.array([0.5])
            )
            weight = other.weight[some] if other.weight is not None and other.size else None
            found.append(float(np.average(loss(label, probability), weights=weight)))
        return found

    @cached
    def _unseen(self) -> list[tuple[float, bool, float]]:
        """Those two units as (probability, label, weight), by their mean squared error."""
        errors, weights = self._mistaken(_squared_error), self._unit_weights
        return [(abs(own - math.sqrt(errors[own])), own, weights[own]) for own in (False, True)]

    def _mean_loss(self, loss: Loss, mistaken: list[float]) -> Statistic:
        mass = self.design.mass
        mean = self.design.total(self._by_row(loss, self.ranking)) / mass
        unseen = self.design.unseen_moves(mean, zip(mistaken, self._unit_weights, strict=True))
        return self._statistic(mean, lambda *row: (loss(*row) - mean) / mass, unseen)

    @cached
    def statistics(self) -> dict[str, Statistic | None]:
        """The losses, the calibration error and the logistic fit. None where undefined."""
        brier = self._mean_loss(_squared_error, [(p - label) ** 2 for p, label, _ in self._unseen])
        return {
            "brier": brier,
            "brier_skill": self._brier_skill(brier) if self._both_classes else None,
            "log_loss": self._mean_loss(_surprise, self._mistaken(_surprise)),
            "ece": self._calibration_error,
            "calibration_slope": self._fit(slope_is_free=True) if self._overlapping else None,
            "calibration_intercept": self._fit(slope_is_free=False) if self._both_classes else None,
        }

    def paired_statistics(self) -> dict[str, Statistic | None]:
        """The statistics, with what unseen units could do to them against another model's."""
        found, design = dict(self.statistics), self.design
        positives, negatives = (side.mass for side in self.ranking.sides)
        if (skill := found["brier_skill"]) and (brier := found["brier"]):
            # Such units also move the base rate, but that is the same for both models.
            reference = positives / design.mass * negatives / design.mass
            up, down = (each / reference for each in brier.unseen)
            found["brier_skill"] = replace(skill, unseen=(down, up))
        if error := found["ece"]:
            # Gaps that are mostly noise hide a change in the true ones of about their own size.
            down, up = (max(each, self._noise) for each in error.unseen)
            found["ece"] = replace(error, unseen=(down, up))
        if slope := found["calibration_slope"]:
            # A share of a class that scores as the other does flattens the slope by that share.
            size = min(negatives / self._unit_weights[0], positives / self._unit_weights[1])
            least = abs(slope.value) / (1 + size / design.unseen_units)
            down, up = (max(each, least) for each in slope.unseen)
            found["calibration_slope"] = replace(slope, unseen=(down, up))
        return found

    @property
    def mean(self) -> float:
        """The mean probability."""
        bins = self._uniform_bins
        return min(float(np.average(bins.predicted, weights=bins.weight)), 1)

    def estimates(self, keys: Sequence[str] = ()) -> dict[str, Estimate]:
        """These statistics, or else all, with their intervals."""
        found = {}
        for key in keys or self.statistics:
            metric = METRICS[key]
            # A segment usually has this one alone, which spares it the logistic fits.
            statistic = self._calibration_error if key == "ece" else self.statistics[key]
            if statistic is None:
                reason = metric.undefined if self._both_classes else ONE_CLASS
                found[key] = Estimate(None, None, None, reason)
            elif key == "ece":
                found[key] = estimate(statistic.value, self._error_bounds(statistic), "")
            elif key == "calibration_slope":
                # A sample that lacks mistakes has a steep slope, and a large variance already.
                seen = replace(statistic, unseen=(0.0, 0.0))
                found[key] = influence_estimate(
                    seen, metric.bounds, self.design.normal, SLOPE_SKEW_SHARES
                )
            else:
                found[key] = influence_estimate(statistic, metric.bounds, self.design.normal)
        return found

    def summary(self, steps: Steps, digits: int | None = None) -> Calibration:
        """The reliability bins, at cuts that `steps` allows."""

        def binned(cuts: Cuts) -> Binning:
            return Binning(self.ranking, self.scale, steps.for_means(cuts))

        def bins(cuts: Cuts) -> Bins:
            return binned(cuts).with_intervals(self._unit_weights, digits)

        uniform = binned(self._uniform_cuts())
        ends = self.scale.from_probability(np.array([EPSILON, 1 - EPSILON]))
        too_low, not_too_high = (
            self.ranking.place(ends[0], "left"),
            self.ranking.place(ends[1], "right"),
        )
        if self.scale.to_probability(np.array([self.ranking.range[1]]))[0] == 1:
            not_too_high = self.ranking.place(self.ranking.range[1], "left")
        return Calibration(
            quantile=bins(self.ranking.deciles),
            uniform=uniform.with_intervals(self._unit_weights, digits),
            mean_predicted=float(np.average(uniform.predicted, weights=uniform.weight)),
            upper=bins(self._upper_cuts()) if 0 < self.base_rate < VERY_RARE else None,
            clipped=int(sum(too_low) + self.design.size - sum(not_too_high)),
        )

    def _upper_cuts(self) -> Cuts:
        """Bins that narrow towards the highest scores."""
        above = np.array([0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 3e-3, 1e-3, 3e-4, 1e-4])
        edges = self.ranking.quantiles(1 - above[above * self.design.cases >= 30])
        return self._cuts(edges)

    def decision_curve(self, steps: Steps, detail: Detail) -> DecisionCurve:
        """Net benefit at even steps of risk, and at smaller risks where positives are rare."""
        risks = np.arange(1, detail.steps) / detail.steps
        if 0 < self.base_rate < 0.05:
            small = decade_grid(self.base_rate / 20, 0.1, range(10, 100, 500 // detail.steps))
            risks = np.union1d(risks, small)
        thresholds = self.scale.from_probability(risks)
        known = self.ranking.exact_at(thresholds)
        known[known] = steps.admit(self.ranking.cuts(thresholds[known]))
        risks, counts = risks[known], self.ranking.counts(self.ranking.cuts(thresholds[known]))
        odds = risks / (1 - risks)
        net_benefit = counts.value(NET_BENEFIT.formula, {"odds": odds})
        treat_all = self.base_rate - (1 - self.base_rate) * odds
        drawn = (to_digits(each, detail.digits).tolist() for each in (net_benefit, treat_all))
        return DecisionCurve(risks.tolist(), *drawn)

    def _brier_skill(self, brier: Statistic) -> Statistic:
        """1 - B / (p q), for the Brier score B and the classes' shares p and q.

        A row moves p by (y - p) / mass, and so p q by (q - p) times that. The quotient rule gives
        the influence.
        """
        mass = self.design.mass
        positives, negatives = (side.mass for side in self.ranking.sides)
        # Each share is taken apart, since 1 minus the other can round to 0.
        rate, rest = positives / mass, negatives / mass
        ratio = brier.value / rate / rest

        def influence(label: Any, probability: Any) -> Any:
            by_rate = np.array([-rate, rest]).take(label) * (ratio * (rest - rate))
            by_loss = _squared_error(label, probability) - brier.value
            return (by_rate - by_loss) / (mass * rate * rest)

        moves = []
        for probability, label, weight in self._unseen:
            added = self.design.unseen_units * weight
            loss = brier.value * mass + added * _squared_error(label, probability)
            sizes = positives + added * label, negatives + added * (not label)
            moves.append(ratio - loss / sizes[0] * (mass + added) / sizes[1])
        return self._statistic(1 - ratio, influence, farthest(moves))

    @cached
    def _uniform_bins(self) -> Binning:
        return Binning(self.ranking, self.scale, self._uniform_cuts())

    def _uniform_cuts(self) -> Cuts:
        return self._cuts(self.scale.from_probability(np.arange(1, 10) / 10))

    def _cuts(self, edges: Floats) -> Cuts:
        return self.ranking.place(np.concatenate([[-np.inf], edges, [np.inf]]), "right")

    @cached
    def _calibration_error(self) -> Statistic:
        bins = self._uniform_bins
        gaps = bins.observed - bins.predicted
        value = float(np.average(np.abs(gaps), weights=bins.weight))
        signs = np.zeros(11)
        signs[bins.filled + 1] = np.sign(gaps)
        signs[0] = signs[1]
        mass = self.design.mass

        def influence(label: Any, probability: Any) -> Any:
            sign = signs.take(np.ceil(probability * 10).astype(np.intp))
            return (sign * (label - probability) - value) / mass

        # At most, units move the gaps by their share of the weight.
        most = 1 / (1 + self.design.mass / (self.design.unseen_units * max(self._unit_weights)))
        return self._statistic(value, influence, (min(most, value), most))

    @property
    def _noise(self) -> float:
        """What noise alone adds to the calibration error, by making absolute gaps positive."""
        bins = self._uniform_bins
        predicted, share = bins.predicted, bins.weight / bins.weight.sum()
        spread = np.sqrt(
            np.abs(predicted * (1 - predicted)) / (share * self.ranking.effective_size)
        )
        # A gap far beyond its noise keeps its sign, and gains nothing.
        signal = (bins.observed - predicted) / np.maximum(spread, EPSILON)
        return dot(share, spread * np.exp(-(signal**2) / 6)) * math.sqrt(2 / math.pi)

    def _error_bounds(self, error: Statistic) -> Bounds:
        """The lower end gives back what noise adds."""
        # With that allowance, skew and unseen units count only where no spread shows at all.
        seen = replace(error, unseen=(0.0, 0.0)) if error.variance > 1e-24 else error
        down, up = reaches(seen, self.design.normal, (0.0, 0.0))
        return max(error.value - self._noise - down, 0.0), min(error.value + up, 1.0)

    @property
    def _overlapping(self) -> bool:
        """A logistic fit has no finite slope where some score separates the classes."""
        if not self._both_classes:
            return False
        ends = [clipped(self.scale.to_probability(s.scores[[0, -1]])) for s in self.ranking.sides]
        return bool(ends[0][0] < ends[1][1] and ends[1][0] < ends[0][1])

    def _log_odds(self, scores: Floats) -> Floats:
        log_odds: Floats = logit(clipped(self.scale.to_probability(scores)))
        return log_odds

    def _every_row(self) -> Iterable[tuple[Floats, Any, Any]]:
        for rows in blocks(self.design.size):
            weight = None if self.design.weight is None else self.design.weight[rows]
            yield self._log_odds(self.ranking.scores[rows]), self.label[rows], weight

    def _sketch(self) -> Iterable[tuple[Floats, Any, Any]]:
        """The middles of thin slices of each class: a fit to them starts the real one close."""
        for side, outcome in zip(self.ranking.sides, (1.0, 0.0), strict=True):
            # The slices thin out towards the ends, where scores lie far apart.
            shares = (1 - np.cos(np.linspace(0, np.pi, SKETCH))) / 2
            edges = np.unique((shares * side.size).round().astype(int))
            middles = side.scores[(edges[:-1] + edges[1:]) // 2]
            yield self._log_odds(middles), outcome, -np.diff(side.above(edges))

    def _fit(self, slope_is_free: bool) -> Statistic | None:
        """The slope of the logistic fit or, with the slope held at 1, its intercept.

        At the fit, Σ w (y - fitted) (1, x) = 0. One more unit of weight on a row adds its own term
        to that sum, so it moves the line by the inverse information times that term.
        """
        odds = self.ranking.positives.mass / self.ranking.negatives.mass
        start = np.array([math.log(odds), 0.0] if slope_is_free else [0.0, 1.0])
        free = 2 if slope_is_free else 1
        if self.design.size > 4 * SKETCH and (rough := fit_line(self._sketch, start, free)):
            start = rough[0]
        if not (fit := fit_line(self._every_row, start, free)):
            return None
        (intercept, slope), inverse = fit
        sensitivity = np.append(inverse[-1], [0.0])

        def influence(label: Any, probability: Any) -> Any:
            log_odds = logit(clipped(probability))
            residual = label - expit(intercept + slope * log_odds)
            return residual * (sensitivity[0] + sensitivity[1] * log_odds)

        moves = []
        for probability, label, weight in self._unseen:
            # One step of Newton's method with these units added, by Sherman and Morrison's rule.
            point = np.array([1.0, logit(clipped(np.array(probability)))])
            fitted, added = expit(intercept + slope * point[1]), self.design.unseen_units * weight
            pull = inverse @ point[:free]
            damping = 1 + added * fitted * (1 - fitted) * abs(pull @ point[:free])
            moves.append(added * (label - fitted) * pull[-1] / damping)
        found = self._statistic(
            float(slope if slope_is_free else intercept), influence, farthest(moves)
        )
        is_textbook = slope_is_free and self.design.simple
        return replace(found, spread=Spread(float(inverse[-1, -1]))) if is_textbook else found
