// A model minus its baseline, at any two thresholds. docs/methods.md has the method.
import { modelOf, page, report } from "../data.js";
import { locate, metricOf } from "../sweep.js";
import { BASIS, effectiveTrials, sum, tableOf, Z } from "./intervals.js";
import { critical, twoTails } from "./normal.js";

/** @typedef {import("./reading.js").Reading} Reading */

// Python's score test is sharper than this one, and the two differ by chance near the bar. With this much
// to spare, a verdict here is one that a build at that threshold gives too. It was set by simulation.
const SPARE = 1.1;

/**
 * What both models flag of a class at the report's own thresholds.
 * @param {Reading[]} pair
 * @param {Comparison} comparison
 * @param {"tp" | "fp"} cell
 */
const ownOverlap = (pair, { changes }, cell) =>
  Number(pair[0].result.counts?.[cell]) - changes[cell === "tp" ? "newly_caught" : "alarms_added"];

/**
 * The least that both models can flag of a class: a stored overlap, less all that either model has stopped
 * flagging since. At a stored pair of thresholds it is exact.
 * @param {Reading[]} pair
 * @param {Comparison} comparison
 * @param {"tp" | "fp"} cell
 */
function leastOverlap(pair, comparison, cell) {
  const { overlap } = comparison;
  /** @param {number} both @param {(reading: Reading, which: number) => number} flagged there, if that is known */
  const bound = (both, flagged) =>
    both - sum(pair, (reading, which) => Math.max(flagged(reading, which) - reading.variables[cell], 0));
  const bounds = (overlap?.[cell] ?? []).map((both, at) =>
    bound(both, ({ sweep, result }, which) => {
      const threshold = Number(overlap?.[which ? "baseline_threshold" : "threshold"][at]);
      const [cut, exact] = sweep ? locate(sweep, threshold, modelOf(result).single_precision) : [0, false];
      return sweep && exact ? sweep[cell][cut] : Number.POSITIVE_INFINITY;
    }),
  );
  const own = bound(ownOverlap(pair, comparison, cell), ({ result }) => Number(result.counts?.[cell]));
  return Math.max(0, own, ...bounds);
}

/**
 * For recall and the false positive rate, how closely the two models' flags go together.
 * @param {Reading[]} pair
 * @param {Comparison} comparison
 */
export function correlations(pair, comparison) {
  return /** @type {const} */ (["tp", "fp"]).map((cell, at) => {
    const size = pair[0].variables[cell] + pair[0].variables[at ? "tn" : "fn"];
    const trials = Math.min(...pair.map((reading) => effectiveTrials(reading.estimate(BASIS[at]))));
    /** @param {number} both @param {number[]} flagged */
    const phi = (both, flagged) => {
      const [one, other] = flagged.map((each) => each / size);
      const surplus = both / size - one * other;
      // Newcombe takes half a case off, so that models that agree on every row still get an interval.
      const covariance = surplus > 0 ? Math.max(surplus - 0.5 / trials, 0) : surplus;
      return Math.min(covariance / Math.sqrt(one * (1 - one) * other * (1 - other)), 1) || 0;
    };
    const [now, own] = [pair.map((each) => each.variables[cell]), pair.map(({ result }) => result.counts?.[cell] ?? 0)];
    // Far from a stored pair the bound is loose. Models are opposed only as far as the report's own flags are.
    const floor = Math.min(phi(ownOverlap(pair, comparison, cell), own), 0);
    return Math.max(phi(leastOverlap(pair, comparison, cell), now), floor);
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
 * How far a difference reaches down and up. Each rate's reaches are squared and added.
 * @param {string} key
 * @param {Reading[]} pair
 * @param {number[]} together their `correlations`
 */
function pairedReaches(key, pair, together) {
  const byRate = BASIS.map((_, rate) => pair.map((reading) => moves(reading, key, rate)));
  return [-1, 1].map((sign) => {
    const squares = byRate.map(([own, other], rate) => {
      // The base rate is one and the same for both models.
      if (rate === 2) return Math.max(0, ...own.map((move, end) => sign * (move - other[end]))) ** 2;
      const [a, b] = [Math.max(0, ...own.map((x) => sign * x)), Math.max(0, ...other.map((x) => -sign * x))];
      return a * a + b * b - 2 * together[rate] * a * b;
    });
    return Math.sqrt(sum(squares, (square) => square));
  });
}

/**
 * The same for independent samples: the twin of stats.differences.unpaired_difference.
 * @param {string} key
 * @param {Reading[]} pair
 */
function unpairedReaches(key, pair) {
  const [own, other] = pair.map((reading) => {
    const { value, low, high } = reading.estimate(key);
    return [low, high].map((end) => (end ?? Number.NaN) - Number(value));
  });
  return [Math.hypot(own[0], other[1]), Math.hypot(own[1], other[0])];
}

/**
 * The stored difference where neither figure has moved.
 * @param {string} key
 * @param {Reading[]} pair the model and the baseline
 * @param {Comparison | undefined} comparison which an engine's report lacks
 * @param {() => number[]} together gives their `correlations`
 * @returns {Difference}
 */
export function difference(key, pair, comparison, together) {
  const stored = comparison?.metrics[key];
  if (stored && pair.every((reading) => reading.isUnchanged(key))) return stored;
  const [now, before] = pair.map((reading) => reading.value(key));
  const { formula, direction } = page.metrics[key];
  if (now === null || before === null) return { value: null };
  const [value, isPaired] = [now - before, comparison && formula !== null && "tp" in pair[0].variables];
  const [down, up] = isPaired ? pairedReaches(key, pair, together()) : unpairedReaches(key, pair);
  const z = value && (Z * Math.abs(value)) / (value > 0 ? down : up);
  // The verdict allows for the number of models tried.
  const isSure = z > (comparison ? SPARE * critical(report.level, report.models.length - 1) : Z);
  const verdict = direction ? (isSure ? (value * direction > 0 ? "better" : "worse") : "unclear") : undefined;
  if (!Number.isFinite(down + up)) return { value, verdict };
  return { value, low: value - down, high: value + up, p: comparison ? null : twoTails(Math.min(z, 40)), verdict };
}
