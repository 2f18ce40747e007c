// Looking things up in a stored sweep. Nothing is ever interpolated.
import { page, report } from "./data.js";
import { FORMULAS } from "./formulas.js";

/**
 * A column's value where every row is flagged.
 * @param {number[]} column
 */
export const total = (column) => column[report.lower_is_positive ? column.length - 1 : 0];

/**
 * The four cells, from columns of flagged positives and negatives.
 * @param {number[]} tp
 * @param {number[]} fp
 * @param {number} cut
 */
export const cellsAt = (tp, fp, cut) => [tp[cut], fp[cut], total(tp) - tp[cut], total(fp) - fp[cut]];

/** @param {Sweep} sweep @param {number} cut @returns {Variables} */
export function countsAt(sweep, cut) {
  const [tp, fp, fn, tn] = cellsAt(sweep.tp, sweep.fp, cut);
  const counts = { threshold: sweep.threshold[cut], tp, fp, fn, tn };
  if (!sweep.tp_rows || !sweep.fp_rows) return counts;
  const rows = cellsAt(sweep.tp_rows, sweep.fp_rows, cut);
  return { ...counts, tp_rows: rows[0], fp_rows: rows[1], fn_rows: rows[2], tn_rows: rows[3] };
}

/** @param {Pick<Sweep, "tp" | "fp">} sweep @param {number} one @param {number} other */
export const sameCounts = (sweep, one, other) => sweep.tp[one] === sweep.tp[other] && sweep.fp[one] === sweep.fp[other];

/**
 * How many of some ascending values pass a test that the low ones pass.
 * @param {number[]} values
 * @param {(value: number) => boolean} isLow
 */
export function countBelow(values, isLow) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isLow(values[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The stored cut for a threshold, and whether its counts are known to be that threshold's.
 * @param {Pick<Sweep, "threshold" | "tp" | "fp" | "scores">} sweep
 * @param {number} threshold
 * @returns {[number, boolean]}
 */
export function locate(sweep, threshold, singlePrecision = false) {
  if (sweep.scores) {
    const compared = singlePrecision ? Math.fround(threshold) : threshold;
    const tiesAreLower = report.inclusive === report.lower_is_positive;
    return [countBelow(sweep.scores, (score) => score < compared || (tiesAreLower && score === compared)), true];
  }
  const stored = sweep.threshold;
  const below = countBelow(stored, (each) => each < threshold);
  const after = Math.min(below, stored.length - 1);
  if (after === 0 || stored[after] <= threshold) return [after, true];
  const nearerBefore = threshold - stored[after - 1] < stored[after] - threshold;
  return [after - Number(nearerBefore), sameCounts(sweep, after - 1, after)];
}

/**
 * The stored threshold that a pointer means: of those within its reach the roundest, else the nearest.
 * @param {Sweep} sweep
 * @param {(cut: number) => number} distance in pixels
 */
export function pointedAt(sweep, distance) {
  let best = { threshold: sweep.threshold[0], cost: Number.POSITIVE_INFINITY };
  sweep.threshold.forEach((threshold, cut) => {
    const away = distance(cut);
    const cost = away <= 1 ? String(threshold).length + away / 2 : 100 + away;
    if (cost < best.cost) best = { threshold, cost };
  });
  return best.threshold;
}

/** @param {string} key @param {Variables} variables */
export const metricOf = (key, variables) => FORMULAS[page.metrics[key].formula ?? -1](variables);

/**
 * A rate's hits and trials.
 * @param {string} key
 * @param {Variables} counts
 */
export const rateParts = (key, counts) => page.metrics[key].rate.map((formula) => FORMULAS[formula](counts));

/**
 * The best cut for a metric among those allowed, with ties settled as Python settles them.
 * @param {Sweep} sweep
 * @param {string} key
 * @param {Variables} constants
 * @param {(row: Variables) => boolean} allowed
 * @returns {number | undefined}
 */
export function bestCut(sweep, key, constants, allowed = () => true) {
  /** @param {Variables[]} rows @param {Formula} merit @param {(best: number) => number} slack */
  const top = (rows, merit, slack) => {
    const best = Math.max(...rows.map(merit));
    return rows.filter((row) => merit(row) >= best - slack(best));
  };
  /** @type {Formula} */
  const merit = (row) => metricOf(key, row) * page.metrics[key].direction;
  /** @type {Formula} */
  const informedness = (row) => metricOf("informedness", row) || 0;
  /** @type {Formula} */
  const unflagged = (row) => -row.tp - row.fp;
  const { tie } = page.constants;
  /** @type {Variables[]} */
  let rows = sweep.threshold.map((_, cut) => Object.assign(countsAt(sweep, cut), constants, { cut }));
  rows = rows.filter((row) => Number.isFinite(merit(row)) && allowed(row));
  rows = top(rows, merit, (best) => Math.abs(best) * tie);
  rows = top(rows, informedness, () => tie);
  rows = top(rows, unflagged, () => 0);
  return (rows.find((row) => sweep.preferred?.includes(row.cut)) ?? rows[0])?.cut;
}
