// What each data-of attribute stands for, under the reader's choices. render/page/readings.py has the same names.
import { entry, modelOf, page } from "../data.js";
import { cutFor } from "../goals.js";
import { explored, listeners, state } from "../state.js";
import { cellsAt, locate } from "../sweep.js";
import { sum } from "./intervals.js";
import { correlations, difference } from "./paired.js";
import { gainsOf, Reading } from "./reading.js";

/** @type {Map<string, any>} */
const made = new Map();
// The first listener, so that the others find nothing stale.
listeners.push(() => made.clear());

/**
 * Made once for each state.
 * @template T
 * @param {string} name
 * @param {() => T} make
 * @returns {T}
 */
export function once(name, make) {
  if (!made.has(name)) made.set(name, make());
  return made.get(name);
}

/** @param {Result} result @param {Goal} goal */
function atGoal(result, goal) {
  const cut = result.sweep && cutFor(result.sweep, goal, gainsOf(result));
  return new Reading(result, cut === undefined ? null : result.sweep?.threshold[cut]);
}

/**
 * A goal sets each model's threshold. A number moves those that share the chosen model's own.
 * @param {Result} result
 */
export function following(result) {
  if (state.goal) return atGoal(result, state.goal);
  return new Reading(result, result.threshold === explored().threshold ? state.threshold : null);
}

const chosen = () => entry(state.model, state.source);
export const challenger = () => state.model || page.challenger;
export const now = () => reading("now");
export const isMoved = () => now().threshold !== explored().threshold;

/**
 * Segments and folds are stored at fewer thresholds. Where the largest lacks the one that is wanted, all take a near
 * one. It is null for their own.
 * @param {Result[]} parts
 * @param {number | null} wanted
 */
export function sharedThreshold(parts, wanted) {
  const largest = parts.reduce((a, b) => (b.rows > a.rows ? b : a), parts[0]);
  if (!largest?.counts || wanted === largest.threshold) return null;
  const near = new Reading(largest, wanted).threshold;
  return near === largest.threshold ? null : near;
}

const segmentThreshold = () => sharedThreshold(chosen().segments.flat(), now().threshold);

/** The amounts in the four cells, and the share that is caught. */
function amounts() {
  const result = explored();
  const { cells, caught, sweep } = result.amounts ?? {};
  const { isOwn, threshold: wanted, sweep: whole } = now();
  if (isOwn || !sweep || !whole || wanted === null) {
    const own = Reading.of(result, cells ?? undefined, caught && { amount_caught: caught });
    return Object.assign(own, isOwn ? { threshold: wanted } : { isNear: true });
  }
  // Where no row lies between two thresholds, their amounts are the same.
  const cuts = sweep.threshold.map((threshold) => locate(whole, threshold, modelOf(result).single_precision)[0]);
  const [positives, negatives] = [whole.tp, whole.fp].map((column) => cuts.map((at) => column[at]));
  const counts = { threshold: sweep.threshold, tp: positives, fp: negatives };
  const [cut] = locate(counts, wanted);
  const isNear = counts.tp[cut] !== now().variables.tp || counts.fp[cut] !== now().variables.fp;
  const unknown = sweep.threshold.map(() => Number.NaN);
  const [tp, fp, fn, tn] = cellsAt(sweep.tp ?? unknown, sweep.fp ?? unknown, cut);
  const share = { value: sweep.tp && tp + fn ? tp / (tp + fn) : null, low: sweep.low?.[cut], high: sweep.high?.[cut] };
  const metrics = { amount_caught: { ...share, reason: caught?.reason } };
  const found = Reading.of(result, { tp, fp, fn, tn }, metrics, isNear ? sweep.threshold[cut] : wanted);
  return Object.assign(found, { isNear });
}

/**
 * One band of scores.
 * @param {number} at
 */
function decile(at) {
  const { threshold = [], positives = [], negatives = [] } = explored().deciles ?? {};
  const [[tp, fn, tp_so_far], [fp, tn, fp_so_far]] = [positives, negatives].map((column) => [
    column[at],
    sum(column, (size) => size) - column[at],
    sum(column.slice(0, at + 1), (size) => size),
  ]);
  return Reading.of(explored(), { tp, fp, fn, tn, tp_so_far, fp_so_far }, {}, threshold[at]);
}

/** @type {Record<string, (one: number, other: number) => Reading>} */
export const KINDS = {
  now: () => following(explored()),
  whole: () => (chosen().whole.counts ? now() : new Reading(chosen().whole)),
  other: () => following(explored(state.model ? 0 : page.challenger)),
  model: (number) => following(entry(number, state.source).whole),
  baseline: () => reading("model:0"),
  challenger: () => reading(`model:${challenger()}`),
  source: (number) => {
    const { whole } = entry(state.model, number);
    return new Reading(whole, isMoved() && whole.counts ? now().threshold : null);
  },
  segmented: () => new Reading(chosen().whole, once("segments' threshold", segmentThreshold)),
  segment: (column, at) => new Reading(chosen().segments[column][at], once("segments' threshold", segmentThreshold)),
  at: (threshold) => new Reading(explored(), threshold),
  best: () => atGoal(explored(), { kind: "max", key: "payoff", value: 0 }),
  predicted: () => Reading.of(explored(), explored().as_predicted?.counts, {}, null),
  trivial: () => {
    const { tp, fp, fn, tn } = now().variables;
    const flags = Number(tp + fn > fp + tn);
    const [positives, negatives] = [tp + fn, fp + tn];
    const flagged = { tp: positives * flags, fp: negatives * flags };
    return Reading.of(explored(), { ...flagged, fn: positives - flagged.tp, tn: negatives - flagged.fp });
  },
  amounts,
  decile,
  changes: () => Reading.of(explored(), entry(challenger(), state.source).comparison?.changes ?? undefined),
  equal: () => {
    const equal = entry(challenger(), state.source).comparison?.equal_flagged;
    return Reading.of(explored(), equal?.changes, {}, equal?.threshold);
  },
  class: (at) => {
    const { whole } = chosen();
    const { counts, metrics } = whole.per_class?.[at] ?? {};
    return Reading.of(whole, counts, { ...whole.one_vs_rest?.[at].metrics, ...metrics });
  },
  confidence: () => new Reading(chosen().whole, state.confidence, chosen().whole.confidence),
  confident: (threshold) => new Reading(chosen().whole, threshold, chosen().whole.confidence),
};

/** @param {string} name such as "now" or "source:2" @returns {Reading} */
export function reading(name) {
  const [kind, one, other] = name.split(":");
  return once(name, () => KINDS[kind](Number(one), Number(other)));
}

/** The chosen model's segments, by column. */
export const segments = () =>
  chosen().segments.map((results, column) => results.map((_, at) => reading(`segment:${column}:${at}`)));

/**
 * The challenger minus the baseline.
 * @param {string} key
 */
export function changeIn(key) {
  const [pair, { comparison }] = [[reading("challenger"), reading("baseline")], entry(challenger(), state.source)];
  const together = () => once("correlations", () => comparison && correlations(pair, comparison)) ?? [];
  return once(`change in ${key}`, () => difference(key, pair, comparison, together));
}
