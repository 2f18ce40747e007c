// A model minus its baseline, at any two thresholds. docs/methods.md has the method.
import { page, report } from "../data.js";
import { countsAt, locate, metricOf } from "../sweep.js";
import { BASIS, effectiveTrials, sum, tableOf, Z } from "./intervals.js";
import { critical } from "./normal.js";

/** @typedef {import("./reading.js").Reading} Reading */

/**
 * The least that both models can flag of a class, from the overlaps that are stored: a stored overlap, less all
 * that either model has stopped flagging since. At a stored pair of thresholds it is exact.
 * @param {Reading[]} pair
 * @param {NonNullable<Comparison["overlap"]>} overlap
 * @param {"tp" | "fp"} cell
 */
function leastOverlap(pair, overlap, cell) {
  const stored = [overlap.threshold, overlap.baseline_threshold];
  const bounds = overlap[cell].map((both, at) => {
    const lost = sum(pair, ({ sweep, variables }, which) => {
      const [cut, exact] = sweep ? locate(sweep, stored[which][at]) : [0, false];
      return sweep && exact ? Math.max(countsAt(sweep, cut)[cell] - variables[cell], 0) : both;
    });
    return both - lost;
  });
  return Math.max(0, ...bounds);
}

/**
 * For recall and the false positive rate, how closely the two models' flags go together.
 * @param {Reading[]} pair
 * @param {Comparison | undefined} comparison
 */
export function correlations(pair, comparison) {
  return /** @type {const} */ (["tp", "fp"]).map((cell, at) => {
    const [one, other] = pair.map((reading) => reading.value(BASIS[at]) ?? 0);
    const [{ variables }, spread] = [pair[0], Math.sqrt(one * (1 - one) * other * (1 - other))];
    if (!comparison?.overlap || !spread) return 0;
    const both = leastOverlap(pair, comparison.overlap, cell) / (variables[cell] + variables[at ? "tn" : "fn"]);
    // Newcombe takes half a case off, so that models that agree on every row still get an interval.
    const trials = Math.min(...pair.map((reading) => effectiveTrials(reading.estimate(BASIS[at]))));
    return Math.min(Math.max(both - one * other - 0.5 / trials, 0) / spread, 1);
  });
}

/**
 * How far a metric moves as one of the three rates goes to each end of its interval.
 * @param {Reading} reading
 * @param {string} key
 * @param {number} rate
 */
function moves(reading, key, rate) {
  const { variables } = reading;
  const rates = BASIS.map((each) => reading.value(each) ?? 0);
  const { low, high } = reading.estimate(BASIS[rate]);
  return [low, high].map((end) => {
    const there = rates.map((value, at) => (at === rate ? (end ?? Number.NaN) : value));
    const table = tableOf(variables.tp + variables.fp + variables.fn + variables.tn, there);
    return metricOf(key, { ...variables, ...table }) - metricOf(key, variables);
  });
}

/**
 * The stored difference where neither figure has moved. Otherwise each rate's reaches are squared and added.
 * @param {string} key
 * @param {Reading[]} pair the model and the baseline
 * @param {Comparison | undefined} comparison
 * @param {number[]} together their `correlations`
 * @returns {Difference}
 */
export function difference(key, pair, comparison, together) {
  const stored = comparison?.metrics[key];
  if (stored && pair.every((reading) => reading.isUnchanged(key))) return stored;
  const [now, before] = pair.map((reading) => reading.value(key));
  const { formula, direction } = page.metrics[key];
  if (now === null || before === null) return { value: null };
  const value = now - before;
  if (formula === null) return { value };
  const byRate = BASIS.map((_, rate) => pair.map((reading) => moves(reading, key, rate)));
  const [down, up] = [-1, 1].map((sign) => {
    const squares = byRate.map(([own, other], rate) => {
      // The base rate is one and the same for both models.
      if (rate === 2) return Math.max(0, ...own.map((move, end) => sign * (move - other[end]))) ** 2;
      const [a, b] = [Math.max(0, ...own.map((x) => sign * x)), Math.max(0, ...other.map((x) => -sign * x))];
      return a * a + b * b - 2 * together[rate] * a * b;
    });
    return Math.sqrt(sum(squares, (square) => square));
  });
  if (!Number.isFinite(down + up)) return { value };
  // The verdict allows for the number of models tried.
  const isSure = Math.abs(value) * Z > critical(report.level, report.models.length - 1) * (value > 0 ? down : up);
  const verdict = isSure ? (value * direction > 0 ? "better" : "worse") : "unclear";
  return { value, low: value - down, high: value + up, verdict: direction ? verdict : undefined };
}
