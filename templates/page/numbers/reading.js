// One result at one threshold: its counts, and every figure that follows from them.
import { CELLS, modelOf, page, report } from "../data.js";
import { isKnown } from "../formats.js";
import { FORMULAS } from "../formulas.js";
import { hooks } from "../hooks.js";
import { hasOwnGains, state } from "../state.js";
import { countsAt, locate } from "../sweep.js";
import { Table } from "./intervals.js";

/**
 * A score read as a probability, and the way back.
 * @type {Record<string, ((value: number) => number)[]>}
 */
export const SCALES = {
  probability: [(score) => score, (risk) => risk],
  percent: [(score) => score / 100, (risk) => Number((risk * 100).toFixed(10))],
  logit: [(score) => 1 / (1 + Math.exp(-score)), (risk) => Math.log(risk / (1 - risk))],
};

/**
 * What a result's payoff depends on, beside the counts at a threshold.
 * @param {Result} result
 */
export const gainsOf = (result) => ({ ...state.gains, ...hooks.band(result, null) });

/**
 * The variables of formulas, beside the counts.
 * @param {Result} result
 * @param {number | null} threshold
 */
export function constantsOf(result, threshold) {
  const risk = SCALES[modelOf(result).kind]?.[0](threshold ?? Number.NaN);
  return {
    ...state.gains,
    ...hooks.band(result, threshold),
    rows: result.rows,
    threshold: threshold ?? Number.NaN,
    odds: risk >= 0 && risk < 1 ? risk / (1 - risk) : Number.NaN,
    base_rate: state.baseRate ?? report.prevalence ?? result.metrics.prevalence?.value ?? 0,
    other_class: state.otherClass,
  };
}

export class Reading {
  /** @type {Table | null | undefined} */
  #table;
  /** @type {Record<string, Estimate>} */
  #estimates = {};

  /**
   * At the report's own threshold, unless another is `wanted`.
   * @param {Result} result
   * @param {number | null} wanted
   */
  constructor(result, wanted = null, sweep = result.sweep) {
    const asked = wanted ?? result.threshold;
    const isStored = sweep && asked !== null;
    const [cut, exact] = isStored ? locate(sweep, asked, modelOf(result).single_precision) : [0, wanted === null];
    this.result = result;
    this.sweep = sweep;
    this.cut = cut;
    /** The one that the counts are true of. */
    this.threshold = sweep ? (exact && asked !== null ? asked : sweep.threshold[cut]) : result.threshold;
    /** Whether that is not the one that was wanted. */
    this.isNear = wanted !== null && this.threshold !== wanted;
    const rows = Object.entries(result.row_counts ?? {}).map(([cell, size]) => [`${cell}_rows`, size]);
    const counts = sweep ? countsAt(sweep, cut) : { ...result.counts, ...Object.fromEntries(rows) };
    const own = result.counts;
    // Sums of weights leave dust.
    const dust = 1e-12 * (counts.tp + counts.fp + counts.fn + counts.tn);
    /** Whether the counts are those of the report's own threshold, whose estimates are stored. */
    this.isOwn = own ? CELLS.every((cell) => Math.abs(counts[cell] - own[cell]) <= dust) : !sweep;
    /** @type {Variables} */
    this.variables = { ...counts, ...(this.isOwn && own), ...constantsOf(result, this.threshold) };
  }

  /**
   * Figures that are stored and do not move, such as a decile's.
   * @param {Result} result
   * @param {Variables | undefined} counts
   * @param {Estimates} metrics
   */
  static of(result, counts, metrics = {}, threshold = result.threshold) {
    const without = { sweep: undefined, row_counts: undefined, review: undefined };
    return new Reading({ ...result, ...without, counts, metrics, threshold });
  }

  get table() {
    this.#table ??= Table.of(this.variables, this.sweep, this.cut);
    return this.#table;
  }

  /**
   * Whether a metric has the value that the report stores.
   * @param {string} key
   */
  isUnchanged(key) {
    if (page.metrics[key].formula === null || !("tp" in this.variables)) return true;
    if (key === "net_benefit") return this.threshold === this.result.threshold;
    if (page.inBand.includes(key) && this.variables.review_moved) return false;
    return this.isOwn && !(key === "payoff" && hasOwnGains());
  }

  /** @param {string} key */
  value(key) {
    const { formula } = page.metrics[key];
    const stored = this.isUnchanged(key) ? this.result.metrics[key] : undefined;
    const value = stored || formula === null ? stored?.value : FORMULAS[formula](this.variables);
    return isKnown(value) ? value : null;
  }

  /** @param {string} key @returns {Estimate} */
  estimate(key) {
    const stored = this.isUnchanged(key) && this.result.metrics[key];
    const reason = page.metrics[key].undefined;
    const ends = () => (page.inBand.includes(key) ? hooks.bandEnds(this, key) : this.table?.ends(key));
    this.#estimates[key] ??= stored || withEnds(this.value(key), ends, reason);
    return this.#estimates[key];
  }

  /**
   * A metric at another base rate.
   * @param {string} key
   * @returns {Estimate}
   */
  restated(key) {
    const [formula, reason] = [FORMULAS[page.restated[key].formula ?? -1], page.restated[key].undefined];
    const stored = this.isOwn && state.baseRate === null && this.result.restated?.[key];
    return stored || withEnds(formula(this.variables), () => this.table?.range(formula), reason);
  }
}

/** @param {number | null} value @param {() => number[] | undefined} ends @param {string} reason @returns {Estimate} */
function withEnds(value, ends, reason) {
  if (!isKnown(value)) return { value: null, reason };
  const [low, high] = ends() ?? [];
  return isKnown(low) && isKnown(high) ? { value, low: Math.min(low, value), high: Math.max(high, value) } : { value };
}
