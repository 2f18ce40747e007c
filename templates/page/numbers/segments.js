// The segments' finding and gaps at any threshold: the twins of findings/weak_segments.py and of the largest gaps.
// Their wording is Python's, and a browser test holds the two equal.
import { page, report } from "../data.js";
import { change, changeSpan, filled, isKnown, isolated, named, show } from "../formats.js";
import { effectiveTrials, sum, Z } from "./intervals.js";
import { critical, twoTails } from "./normal.js";

/** @typedef {import("./reading.js").Reading} Reading */
/** @typedef {{value: number, trials: number}} Rate */

/** @param {Reading} reading */
const nameOf = ({ result }) => named(Object.values(result.segment ?? {})[0] ?? page.wording.blank);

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
    const column = isolated(Object.keys(reading.result.segment ?? {})[0]);
    const place = filled(page.wording[reading.result.pooled ? "pool" : "segment"], { column, name: nameOf(reading) });
    return filled(page.wording[key], { place, own: show(value, "percent"), elsewhere: show(elsewhere, "percent") });
  });
  return `${sentences.join(" ") || page.wording.noneWeak} ${caveat(columns.flat())}`.trim();
}

/**
 * One column's largest gaps, in words. Their intervals hold for all pairs at once.
 * @param {Reading[]} segments
 */
export function gaps(segments) {
  const sentences = page.gapMetrics.map((key) => {
    const known = segments.filter((each) => !each.result.pooled && isComparable(each) && each.value(key) !== null);
    if (known.length < 2) return "";
    known.sort((a, b) => Number(a.value(key)) - Number(b.value(key)));
    const pair = [known[known.length - 1], known[0]];
    const [high, low] = pair.map((reading) => reading.estimate(key));
    /** @param {Estimate} estimate @param {"low" | "high"} end */
    const reach = (estimate, end) => Number(estimate.value) - (estimate[end] ?? Number.NaN);
    const scale = critical(report.level, (known.length * (known.length - 1)) / 2) / Z;
    const [size, { name, style }] = [Number(high.value) - Number(low.value), page.metrics[key]];
    const least = size - scale * Math.hypot(reach(high, "low"), reach(low, "high"));
    const most = size + scale * Math.hypot(reach(high, "high"), reach(low, "low"));
    return filled(page.wording[least > 0 ? "gap" : "gapByChance"], {
      metric: name,
      highest: nameOf(pair[0]),
      lowest: nameOf(pair[1]),
      size: change(size, style).replace("+", ""),
      interval: isKnown(least) ? ` (${changeSpan(least, most, style)})` : "",
    });
  });
  return [...sentences, caveat(segments.filter(({ result }) => !result.pooled))].filter(Boolean).join(" ");
}
