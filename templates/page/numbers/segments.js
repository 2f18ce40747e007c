// The segments' finding at any threshold: the twin of findings/groups/weak_segments.py.
// Its wording is Python's, and a browser test holds the two equal.
import { page, report } from "../data.js";
import { filled, isolated, named, show } from "../formats.js";
import { effectiveTrials, sum } from "./intervals.js";
import { twoTails } from "./normal.js";

/** @typedef {import("./reading.js").Reading} Reading */
/** @typedef {{value: number, trials: number}} Rate */

/** @param {Result} result */
function placeOf({ segment, pooled }) {
  const values = Object.entries(segment ?? {});
  const conditions = values.map(([key, value]) => `${isolated(key)} is ${named(value ?? page.wording.blank)}`);
  const column = isolated(values.map(([key]) => key).join("+"));
  return filled(page.wording[pooled ? "pool" : "segment"], { column, conditions: conditions.join(" and ") });
}

/**
 * A small segment may be stored only at another threshold, where any rate would differ.
 * @param {Reading} reading
 */
const isComparable = ({ isNear }) => !isNear;

/** @param {Reading[]} segments */
const caveat = (segments) =>
  segments.every(isComparable) ? "" : "This leaves out the small segments that are counted at another threshold.";

/**
 * The likelihood ratio test of two rates, with Yates's half a case.
 * @param {Rate[]} rates
 */
function pBetween(rates) {
  const expected = sum(rates, (rate) => rate.value * rate.trials) / sum(rates, (rate) => rate.trials);
  /** @param {number} seen @param {number} due */
  const term = (seen, due) => (seen > 0 && due > 0 ? 2 * seen * Math.log(seen / due) : 0);
  const deviance = sum(rates, ({ value, trials }) => {
    const surplus = trials * (value - expected);
    const hits = trials * expected + Math.sign(surplus) * Math.max(Math.abs(surplus) - 0.5, 0);
    return term(hits, trials * expected) + term(trials - hits, trials * (1 - expected));
  });
  return twoTails(Math.sqrt(Math.max(deviance, 0)));
}

/**
 * What a segment counts for among the others, or 0 if it can't be judged.
 * @param {Reading} reading
 * @param {string} key
 */
function sizeOf({ result }, key) {
  const { counts, confusion } = result;
  if (!counts) return confusion ? sum(confusion.flat(), (cell) => cell) : result.rows;
  const { tp, fp, fn, tn } = (report.sampling.weighted && result.row_counts) || counts;
  if (key === "roc_auc" && Math.min(tp + fn, fp + tn) < page.constants.fewestForRanking) return 0;
  return key === "fpr" ? counts.fp + counts.tn : counts.tp + counts.fn;
}

/** @param {Reading[]} segments of one column @param {string} key */
function againstTheRest(segments, key) {
  const known = segments
    .filter(isComparable)
    .map((reading) => ({ reading, size: sizeOf(reading, key), own: reading.estimate(key) }))
    .map((each) => ({ ...each, value: each.own.value ?? 0, trials: effectiveTrials(each.own) }))
    .filter(({ size, trials }) => size && trials);
  const [total, hits] = [sum(known, (each) => each.size), sum(known, (each) => each.size * each.value)];
  const squares = sum(known, (each) => each.size ** 2 / each.trials);
  const { direction } = page.metrics[key];
  return known.flatMap(({ reading, size, own, value, trials }) => {
    const spread = squares - size ** 2 / trials;
    if (spread <= squares * 1e-12) return [];
    const elsewhere = Math.min(Math.max((hits - size * value) / (total - size), 0), 1);
    const rest = { value: elsewhere, trials: (total - size) ** 2 / spread };
    const harm = (hits / total - ((direction > 0 ? own.high : own.low) ?? 0)) * direction;
    const p = (elsewhere - value) * direction > 0 ? pBetween([{ value, trials }, rest]) : 1;
    return [{ reading, key, value, elsewhere, harm, p }];
  });
}

/**
 * The segments that are served worst beyond noise, in words.
 * @param {Reading[][]} columns
 * @param {Result} whole
 */
export function weakest(columns, whole) {
  const keys = page.weakMetrics.filter((key) => key in whole.metrics);
  const tests = columns.flatMap((segments) => keys.flatMap((key) => againstTheRest(segments, key)));
  const bar = (1 - report.level) / Math.max(tests.length, 1) / report.models.length;
  const sure = tests.filter(({ p }) => p < bar);
  sure.sort((a, b) => Number(a.key === "roc_auc") - Number(b.key === "roc_auc") || b.harm - a.harm);
  const worst = sure.filter((test) => sure.find(({ key }) => key === test.key) === test);
  const told = worst.filter((test) => test.key !== "roc_auc" || worst.find((t) => t.reading === test.reading) === test);
  const sentences = told.map(({ reading, key, value, elsewhere }) => {
    const place = placeOf(reading.result);
    return filled(page.wording[key], { place, own: show(value, "percent"), elsewhere: show(elsewhere, "percent") });
  });
  return `${sentences.join(" ") || page.wording.noneWeak} ${caveat(columns.flat())}`.trim();
}
