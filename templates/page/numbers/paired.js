// A model minus its baseline, at any two thresholds: the twin of reportgen/stats/intervals/newcombe.py.
import { modelOf, page, report } from "../data.js";
import { hooks } from "../hooks.js";
import { locate, metricOf } from "../sweep.js";
import { BASIS, effectiveTrials, sum, tableWith, Z } from "./intervals.js";
import { critical, twoTails } from "./normal.js";

/** @typedef {import("./reading.js").Reading} Reading */

// This interval and a build's score test differ by chance near the bar. With this much to spare, a verdict
// here is nearly always one that a build at that threshold gives too. It was set by simulation.
const SPARE = 1.1;

/**
 * Where it is known what both models flag of a class: that, and what each of them flags there.
 * @param {Reading[]} pair
 * @param {Comparison} comparison
 * @param {"tp" | "fp"} cell
 */
function overlaps(pair, { overlap, changes }, cell) {
  const stored = (overlap?.[cell] ?? []).map((both, at) => {
    const flagged = pair.map(({ sweep, result }, which) => {
      const threshold = Number(overlap?.[which ? "baseline_threshold" : "threshold"][at]);
      const [cut, exact] = sweep ? locate(sweep, threshold, modelOf(result).single_precision) : [0, false];
      return sweep && exact ? sweep[cell][cut] : Number.NaN;
    });
    return [both, ...flagged];
  });
  const own = pair.map(({ result }) => Number(result.counts?.[cell]));
  const added = Number(changes?.[cell === "tp" ? "newly_caught" : "alarms_added"]);
  return [...stored, [own[0] - added, ...own]].filter((each) => each.every(Number.isFinite));
}

/**
 * For recall and the false positive rate, how closely the two models' flags go together.
 * @param {Reading[]} pair
 * @param {Comparison} comparison
 */
export function correlations(pair, comparison) {
  return /** @type {const} */ (["tp", "fp"]).map((cell, at) => {
    const flagged = pair.map(({ variables }) => variables[cell]);
    const size = flagged[0] + pair[0].variables[at ? "tn" : "fn"];
    // Since a known overlap, the two have lost at most what either has stopped flagging, and likewise gained.
    let [least, most] = [Math.max(flagged[0] + flagged[1] - size, 0), Math.min(...flagged)];
    for (const [both, ...then] of overlaps(pair, comparison, cell)) {
      least = Math.max(least, both + sum(flagged, (now, which) => Math.min(now - then[which], 0)));
      most = Math.min(most, both + sum(flagged, (now, which) => Math.max(now - then[which], 0)));
    }
    const [one, other] = flagged.map((each) => each / size);
    const [covariance, spread] = [least / size - one * other, Math.sqrt(one * (1 - one) * other * (1 - other))];
    if (!spread) return 0;
    if (most / size < one * other) return Math.max(covariance / spread, -1);
    // Newcombe takes half a case off, so that models that agree on every row still get an interval.
    const trials = Math.min(...pair.map((reading) => effectiveTrials(reading.estimate(BASIS[at]))));
    return Math.min(Math.max(covariance - 0.5 / trials, 0) / spread, 1);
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
    const [recall, fpr, prevalence] = rates.map((value, at) => (at === rate ? (end ?? Number.NaN) : value));
    return metricOf(key, tableWith(variables, recall, fpr, prevalence)) - metricOf(key, variables);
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
  // What two models both send to review is not stored.
  const isPaired = comparison && formula !== null && "tp" in pair[0].variables && !page.inBand.includes(key);
  const value = now - before;
  const [down, up] = isPaired ? pairedReaches(key, pair, together()) : unpairedReaches(key, pair);
  const z = value && (Z * Math.abs(value)) / (value > 0 ? down : up);
  // The verdict allows for the number of models tried.
  const isSure = z > (comparison ? SPARE * critical(report.level, report.models.length - 1) : Z);
  const verdict = direction ? (isSure ? (value * direction > 0 ? "better" : "worse") : "unclear") : undefined;
  if (!Number.isFinite(down + up)) return { value, verdict };
  const p = comparison ? null : twoTails(Math.min(z, 40));
  return hooks.retested({ value, low: value - down, high: value + up, p, verdict }, key);
}
