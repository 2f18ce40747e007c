// The twin of reportgen/stats/intervals/tables.py, which has the reasons. A browser test holds the two equal.
import { CELLS, page, report } from "../data.js";
import { FORMULAS } from "../formulas.js";
import { cellsAt, metricOf, rateParts } from "../sweep.js";
import { critical } from "./normal.js";

export const isSimple = !report.sampling.weighted && !report.sampling.clustered;
export const Z = critical(report.level);

/**
 * A rate's hits and misses, as places among tp, fp, fn and tn.
 * @type {Record<string, number[][]>}
 */
const SIDES = {
  recall: [[0], [2]],
  fnr: [[2], [0]],
  fpr: [[1], [3]],
  specificity: [[3], [1]],
  precision: [[0], [1]],
  npv: [[3], [2]],
  prevalence: [
    [0, 2],
    [1, 3],
  ],
};
const CLASSES = SIDES.prevalence;
/** The three rates that fix a table of a given size. */
export const BASIS = ["recall", "fpr", "prevalence"];

const DIRECTIONS = Array.from({ length: 500 }, (_, at) => {
  const [height, angle] = [(at + 0.5) / 500, at * Math.PI * (3 - Math.sqrt(5))];
  const radius = Math.sqrt(1 - height ** 2);
  return [radius * Math.cos(angle), radius * Math.sin(angle), height];
})
  .concat([0, 1, 2].map((axis) => BASIS.map((_, at) => Number(at === axis))))
  .flatMap((direction) => [direction, direction.map((part) => -part)]);

/** @typedef {{total: number, seen: number, unseen: number}} Side */
/** @typedef {{hits: Side, misses: Side, trust: number}} Odds */

/** @template T @param {T[]} items @param {(item: T, at: number) => number} value */
export const sum = (items, value) => items.reduce((found, item, at) => found + value(item, at), 0);

/** @param {number} hits @param {number} trials @returns {Pair} */
export function wilson(hits, trials) {
  const [low, mirrored] = [hits, trials - hits].map((k) => FORMULAS[page.wilsonLow]({ k, m: trials, z: Z }));
  return [low, 1 - mirrored];
}

/**
 * The rate this many standard errors up, or down if negative.
 * @param {Odds} odds
 * @param {number} distance
 */
function moved({ hits, misses }, distance) {
  const fall = distance > 0 ? misses : hits;
  const grow = distance > 0 ? hits : misses;
  const z = Math.abs(distance);
  const seen = fall.total / fall.seen;
  const size = seen + grow.total / grow.unseen;
  const k = Math.max(seen - ((page.constants.correction * z) / Z) * (1 - seen / size), 0);
  const reach = (z * z) / 2 + z * Math.sqrt((k * (size - k)) / size + (z * z) / 4);
  const fallen = k > 0 ? (fall.seen * k * k * (1 + (z * z) / size)) / (k + reach) : 0;
  const grown = grow.unseen * (size - k + reach);
  return (distance > 0 ? grown : fallen) / (grown + fallen);
}

/**
 * The table of this size with these three rates, and the other variables that a metric may need.
 * @param {Variables} variables
 * @param {number} recall
 * @param {number} fpr
 * @param {number} prevalence
 * @returns {Variables}
 */
export function tableWith(variables, recall, fpr, prevalence) {
  const { gain_tp, gain_fp, gain_fn, gain_tn, base_rate, odds } = variables;
  const size = variables.tp + variables.fp + variables.fn + variables.tn;
  const positives = size * prevalence;
  const negatives = size * (1 - prevalence);
  const tp = recall * positives;
  const fp = fpr * negatives;
  return { tp, fp, fn: positives - tp, tn: negatives - fp, gain_tp, gain_fp, gain_fn, gain_tn, base_rate, odds };
}

/**
 * A lower triangle that, times its transpose, gives this matrix (Cholesky).
 * @param {number[][]} matrix
 */
function root(matrix) {
  const lower = matrix.map((row) => row.map(() => 0));
  matrix.forEach((row, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = row[j] - sum(lower[j], (value, k) => value * lower[i][k]);
      lower[i][j] = i === j ? Math.sqrt(Math.max(rest, 0)) : lower[j][j] > 1e-6 ? rest / lower[j][j] : 0;
    }
  });
  return lower;
}

/** A confusion table, with what sampling could have done to it. */
export class Table {
  /** @type {Variables[] | undefined} */
  #boundary;

  /**
   * Null for a weighted or clustered table whose sums of squares are not stored.
   * @param {Variables} variables
   * @param {Sweep | undefined} sweep
   * @param {number} cut
   */
  static of(variables, sweep, cut) {
    return isSimple || sweep?.products ? new Table(variables, sweep, cut) : null;
  }

  /** @param {Variables} variables @param {Sweep | undefined} sweep @param {number} cut */
  constructor(variables, sweep, cut) {
    this.variables = variables;
    this.cells = CELLS.map((cell) => variables[cell]);
    const [tp, fp] = [sweep?.tp_cases ?? sweep?.tp_rows, sweep?.fp_cases ?? sweep?.fp_rows];
    this.cases = tp && fp ? cellsAt(tp, fp, cut) : this.cells;
    const stored = sweep?.products ?? {};
    /** @param {string} one @param {string} other */
    const product = (one, other) => (stored[`${one}_${other}`] ?? stored[`${other}_${one}`])?.[cut] ?? 0;
    this.products = isSimple ? [] : CELLS.map((one) => CELLS.map((other) => product(one, other)));
    this.units = sweep?.units ?? [0, 0];
    this.inflation = sweep?.inflation ?? [1, 1];
  }

  /**
   * A metric's interval.
   * @param {string} key
   * @returns {number[]}
   */
  ends(key) {
    const [hits, trials] = rateParts(key, this.variables);
    if (isSimple && trials !== undefined) return wilson(hits, trials);
    if (key in SIDES) return [-Z, Z].map((distance) => moved(this.#odds(key), distance));
    return key === "flagged_rate" ? this.#flaggedEnds() : this.range(FORMULAS[page.metrics[key].formula ?? -1]);
  }

  /**
   * A figure's range over the tables at the critical distance from this one.
   * @param {Formula} formula
   */
  range(formula) {
    this.#boundary ??= this.#tablesAround();
    let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const table of this.#boundary) {
      const value = formula(table);
      if (!Number.isFinite(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
    return [low, high];
  }

  /** @param {number[]} own */
  #total = (own) => sum(own, (cell) => this.cells[cell]);
  /** @param {number[]} own */
  #cases = (own) => sum(own, (cell) => this.cases[cell]);
  /** @param {number[]} one @param {number[]} other */
  #product = (one, other) => sum(one, (i) => sum(other, (j) => this.products[i][j]));

  /** @param {string} key @returns {Odds} */
  #odds(key) {
    const [hits, misses] = SIDES[key];
    const fewer = Math.min(this.#cases(hits), this.#cases(misses));
    const trust = fewer / (fewer + 1);
    let kept = 1;
    if (report.sampling.clustered) {
      const apart = sum([hits, misses], (side) => this.#product(side, side) / this.#total(side) ** 2);
      kept = 1 - (2 * this.#product(hits, misses)) / this.#total(hits) / this.#total(misses) / apart;
      kept = (kept > 1e-12 ? kept : 1) ** trust;
    }
    return { hits: this.#side(hits, kept), misses: this.#side(misses, kept), trust };
  }

  /** @param {number[]} cells @param {number} kept @returns {Side} */
  #side(cells, kept) {
    const [own, total, cases] = [cells[0] % 2, this.#total(cells), this.#cases(cells)];
    if (isSimple) return { total, seen: 1, unseen: 1 };
    const weights = CLASSES.map((each) => this.#product(each, each) / this.#total(each));
    const [usual, square] = [weights[own] || weights[1 - own], this.#product(cells, cells)];
    const seen = total > 0 && square > 0 ? square / total : usual;
    let unseen = usual * (seen / usual) ** (cases / (cases + 1));
    if (report.sampling.weighted) {
      const uneven = Math.max((this.units[own] * usual) / this.#total(CLASSES[own]) || 1, 1);
      unseen *= uneven ** (1 / Math.sqrt(cases + 1));
    }
    const factor = kept * this.inflation[own];
    return { total, seen: seen * Math.min(factor, 1), unseen: Math.min(unseen * factor, Math.max(unseen, usual)) };
  }

  /** Between the three rates. */
  #correlation() {
    const slopes = BASIS.map((key) =>
      CELLS.map((_, cell) => {
        const side = SIDES[key].findIndex((cells) => cells.includes(cell));
        const total = side < 0 ? 0 : this.#total(SIDES[key][side]);
        return total ? (1 - 2 * side) / total : 0;
      }),
    );
    /** @param {number} a @param {number} b */
    const covariance = (a, b) => sum(this.products, (row, i) => sum(row, (x, j) => slopes[a][i] * x * slopes[b][j]));
    const scales = BASIS.map((key, at) => Math.sqrt(this.#odds(key).trust / covariance(at, at)));
    return scales.map((one, a) =>
      scales.map((other, b) => {
        const found = a === b ? 1 : covariance(a, b) * one * other;
        return Number.isFinite(found) ? Math.max(-1, Math.min(found, 1)) : 0;
      }),
    );
  }

  /** A drag makes a thousand of these for each table in sight, so the loop builds nothing else. */
  #tablesAround() {
    const [basis, lower] = [BASIS.map((key) => this.#odds(key)), root(this.#correlation())];
    /** @param {number} at @param {number[]} direction */
    const rate = (at, direction) => {
      const along = lower[at][0] * direction[0] + lower[at][1] * direction[1] + lower[at][2] * direction[2];
      return basis[at].hits.total + basis[at].misses.total > 0 ? moved(basis[at], along * Z) : (along + 1) / 2;
    };
    return DIRECTIONS.map((each) => tableWith(this.variables, rate(0, each), rate(1, each), rate(2, each)));
  }

  #flaggedEnds() {
    const rates = BASIS.map((key) => metricOf(key, this.variables) || 0);
    const slopes = [rates[2], 1 - rates[2], rates[0] - rates[1]];
    const moves = BASIS.map((key, at) => this.ends(key).map((end) => ((end || 0) - rates[at]) * slopes[at]));
    const correlation = this.#correlation();
    return [-1, 1].map((sign) => {
      const reach = moves.map(([low, high], at) => Math.max(sign * low, sign * high, 0) * Math.sign(slopes[at]));
      const square = sum(correlation, (row, a) => sum(row, (x, b) => reach[a] * x * reach[b]));
      return Math.max(0, Math.min(metricOf("flagged_rate", this.variables) + sign * Math.sqrt(Math.abs(square)), 1));
    });
  }
}

/**
 * How many independent trials would give a rate this interval, or 0. The twin of rates.as_rate.
 * @param {Estimate} estimate
 */
export function effectiveTrials({ value, low, high }) {
  const ends = [low ?? 0, high ?? 0].filter((end) => end > 1e-12 && end < 1 - 1e-12 && end !== value);
  if (value === null || !ends.length) return 0;
  return Math.min(...ends.map((end) => (Z * Z * end * (1 - end)) / (value - end) ** 2));
}
