// Meeting a goal from the stored sweep: the best of a metric, a limit on a rate, or a ratio of costs.
import { page } from "./data.js";
import { show } from "./formats.js";
import { isSimple, Table, Z } from "./numbers/intervals.js";
import { bestCut, countsAt, metricOf, rateParts, total } from "./sweep.js";

const BEST_STORED = "This is the best of the stored thresholds.";

/**
 * A goal's metric, and the end of its interval that it names, if any. F-beta's key may have a dot of its own.
 * @param {string} key
 */
export const metricAndEnd = (key) => key.split(/\.(?=low$|high$)/);

/** @param {string} key */
const isAtLeast = (key) => page.metrics[key].direction > 0;

/**
 * With `safely`, the cautious end of the rate's interval must meet the limit too.
 * @param {Sweep} sweep
 * @param {string} key
 * @param {number} limit
 * @param {boolean} safely
 */
function limitCut(sweep, key, limit, safely) {
  /** @param {number} value */
  const meets = (value) => (isAtLeast(key) ? value >= limit : value <= limit);
  /** @param {Variables} counts */
  const end = (counts) => Table.of(counts, sweep, counts.cut)?.ends(key)[isAtLeast(key) ? 0 : 1] ?? Number.NaN;
  return bestCut(sweep, page.tradeOffs[key], {}, (row) => meets(metricOf(key, row)) && (!safely || meets(end(row))));
}

/** @param {Sweep} sweep @param {Goal} goal @param {Variables} gains */
function search(sweep, { kind, key, value }, gains) {
  if (kind === "max") return bestCut(sweep, key, gains);
  if (kind === "cost") return bestCut(sweep, "payoff", { gain_tp: 0, gain_fp: -1, gain_fn: -value, gain_tn: 0 });
  const [rate, end] = metricAndEnd(key);
  return limitCut(sweep, rate, value, Boolean(end));
}

/**
 * A drag asks again on every step.
 * @type {WeakMap<Sweep, Map<string, number | undefined>>}
 */
const answers = new WeakMap();

/**
 * The cut that meets a goal, if any does.
 * @param {Sweep} sweep
 * @param {Goal} goal
 * @param {Variables} gains
 */
function goalCut(sweep, goal, gains) {
  const [known, question] = [answers.get(sweep) ?? new Map(), JSON.stringify([goal, gains])];
  if (!known.has(question)) answers.set(sweep, known.set(question, search(sweep, goal, gains)));
  return /** @type {number | undefined} */ (known.get(question));
}

/**
 * The cut for a goal. If `orPlain`, a limit that can't be met safely is met plainly.
 * @param {Sweep} sweep
 * @param {Goal} goal
 * @param {Variables} gains
 */
export function cutFor(sweep, goal, gains, orPlain = true) {
  const plain = orPlain ? { ...goal, key: metricAndEnd(goal.key)[0] } : goal;
  return goalCut(sweep, goal, gains) ?? goalCut(sweep, plain, gains);
}

/**
 * Wilson's end reaches a limit L from a rate p with z² L (1 - L) / (p - L)² trials.
 * @param {Sweep} sweep
 * @param {string} key
 * @param {number} limit
 */
function shortfall(sweep, key, limit) {
  let growth = Number.POSITIVE_INFINITY;
  for (const cut of isSimple && limit % 1 ? sweep.threshold.keys() : []) {
    const [hits, trials] = rateParts(key, countsAt(sweep, cut));
    const spare = (hits / trials - limit) * (isAtLeast(key) ? 1 : -1);
    if (spare > 0) growth = Math.min(growth, (Z ** 2 * limit * (1 - limit)) / spare ** 2 / trials);
  }
  if (!Number.isFinite(growth)) return "No threshold is safe on new data.";
  const [kind, positives, negatives] = [page.needed[key], total(sweep.tp), total(sweep.fp)];
  const present = { positives, negatives }[kind] ?? positives + negatives;
  return `To be safe it takes ${show(Math.ceil(present * growth), "whole")} ${kind}, not ${show(present, "whole")}.`;
}

/**
 * What making a limit safe costs, against the cut that only just meets it.
 * @param {Variables} plain
 * @param {Variables} safe
 */
function costOfSafety(plain, safe) {
  const [alarms, misses] = [safe.fp - plain.fp, safe.fn - plain.fn];
  const extra = alarms > 0 ? alarms : misses;
  const noun = alarms > 0 ? ["false alarm", "false alarms"] : ["miss", "misses"];
  const cost = `${show(extra, "whole")} more ${noun[Number(extra !== 1)]}`;
  return extra > 0 ? `Safe on new data: ${safe.threshold}, with ${cost}.` : "";
}

/** @param {Sweep} sweep @param {Goal} goal @param {Variables} gains */
function aboutLimit(sweep, goal, gains) {
  const [key, end] = metricAndEnd(goal.key);
  const plain = goalCut(sweep, { ...goal, key }, gains);
  if (plain === undefined) {
    const values = sweep.threshold.map((_, at) => metricOf(key, countsAt(sweep, at))).filter(Number.isFinite);
    if (!values.length) return `${page.metrics[key].name} is undefined at every threshold.`;
    const nearest = show(isAtLeast(key) ? Math.max(...values) : Math.min(...values), "percent");
    return `No threshold meets that. ${page.metrics[key].name} gets no nearer than ${nearest}.`;
  }
  // Python stored the answer to every whole percent.
  const isExact = sweep.answers === "all" || (!sweep.answers && Number(goal.value.toFixed(2)) === goal.value);
  const caveat = isExact ? "" : BEST_STORED;
  if (!isSimple && !sweep.products) return caveat;
  const safe = goalCut(sweep, { ...goal, key: `${key}.${isAtLeast(key) ? "low" : "high"}` }, gains);
  if (safe === undefined) return shortfall(sweep, key, goal.value);
  return `${end ? "" : costOfSafety(countsAt(sweep, plain), countsAt(sweep, safe))} ${caveat}`.trim();
}

/**
 * What the reader should know of a goal's answer, if anything.
 * @param {Sweep} sweep
 * @param {Goal} goal
 * @param {Variables} gains
 */
export function aboutGoal(sweep, goal, gains) {
  if (goal.kind === "limit") return aboutLimit(sweep, goal, gains);
  const cut = goalCut(sweep, goal, gains);
  if (cut === undefined) return `${page.metrics[goal.key].name} is undefined at every threshold.`;
  if (sweep.tp[cut] + sweep.fp[cut] === 0) return "By that measure it is best to flag nothing.";
  return sweep.answers === "near" ? BEST_STORED : "";
}
