// The review band: its second threshold, the figures that count it, and its handle and box.
import { axis, setUpHandle, showHandle } from "../controls/slider.js";
import { NOT_A_NUMBER, showIn, thresholdIn } from "../controls.js";
import { CELLS, modelOf, report } from "../data.js";
import { first, on } from "../dom.js";
import { isKnown } from "../formats.js";
import { hooks } from "../hooks.js";
import { isSimple, sum, Table, wilson, Z } from "../numbers/intervals.js";
import { now } from "../numbers/readings.js";
import { more, SENTENCES } from "../parts/sentences.js";
import { explored, listeners, state, update } from "../state.js";
import { countsAt, locate, metricOf } from "../sweep.js";

/** @typedef {import("../numbers/reading.js").Reading} Reading */

/** Of two thresholds, the one that more scores pass. */
const wider = report.lower_is_positive ? Math.max : Math.min;

// As with the threshold, the reader's number moves each result that shares the chosen one's own.
hooks.band = (result, threshold) => {
  const { review, counts, sweep } = result;
  const wanted = sweep && review?.threshold === explored().review?.threshold ? state.review : null;
  const asked = wanted ?? review?.threshold;
  if (asked === undefined || !counts) return { review_tp: 0, review_fp: 0, review_threshold: Number(threshold) };
  const [cut, exact] = sweep ? locate(sweep, asked, modelOf(result).single_precision) : [0, true];
  const used = exact || !sweep ? asked : sweep.threshold[cut];
  const own = [counts.tp + (review?.positives ?? 0), counts.fp + (review?.negatives ?? 0)];
  const [review_tp, review_fp] = wanted === null || !sweep ? own : [sweep.tp[cut], sweep.fp[cut]];
  // A threshold that is moved past the other closes the band, which opens again when it comes back.
  const review_threshold = wider(used, threshold ?? used);
  const flags = { review_moved: Number(wanted !== null), review_near: Number(used !== asked) };
  return { review_tp, review_fp, review_threshold, review_cut: cut, ...flags };
};

/**
 * The table of all that is flagged or reviewed.
 * @param {Reading} reading
 */
function passed({ sweep, variables, table }) {
  const isOpen = variables.review_tp + variables.review_fp > variables.tp + variables.fp;
  return sweep && isOpen ? Table.of(countsAt(sweep, variables.review_cut), sweep, variables.review_cut) : table;
}

/**
 * The variance of a metric's total, which is a sum over the table of flags plus one over that of all that passes.
 * Each sum's variance is stored. Their correlation is taken to be that of single rows.
 * @param {Variables} variables
 * @param {string} key
 * @param {Table[]} tables
 */
function variance(variables, key, tables) {
  // What one positive and one negative add when they are flagged, reviewed and allowed.
  const [flag, review, allow] = [2, 1, 0].map((passes) =>
    [1, 0].map((positive) => {
      const [tp, fp, review_tp, review_fp] = [2, 1].flatMap((n) =>
        [positive, 1 - positive].map((x) => x * +(passes >= n)),
      );
      return metricOf(key, { ...variables, tp, fp, fn: positive - tp, tn: 1 - positive - fp, review_tp, review_fp });
    }),
  );
  const size = sum(tables[0].cells, (cell) => cell);
  const worths = [
    [flag[0] - review[0], flag[1] - review[1], 0, 0],
    [...review, ...allow],
  ].map((row, at) => row.map((worth) => worth - sum(row, (each, cell) => each * tables[at].cells[cell]) / size));
  const [flags, all] = tables.map(({ cells }) => cells);
  /** @param {number} a @param {number} b */
  const byRow = (a, b) =>
    sum([0, 1], (own) => {
      const weight = isSimple
        ? 1
        : sum([own, own + 2], (i) => tables[0].products[i][i]) / (flags[own] + flags[own + 2]);
      const sizes = [flags[own], all[own] - flags[own], all[own + 2]];
      /** @param {number} table @param {number} action */
      const worth = (table, action) => worths[table][action > table ? own + 2 : own];
      return (weight || 0) * sum(sizes, (cases, action) => cases * worth(a, action) * worth(b, action));
    });
  const [one, other] = tables.map(({ products }, at) =>
    isSimple ? byRow(at, at) : sum(products, (row, i) => sum(row, (x, j) => x * worths[at][i] * worths[at][j])),
  );
  const together = byRow(0, 1) / Math.sqrt(byRow(0, 0) * byRow(1, 1)) || 0;
  return Math.max(one + other + 2 * together * Math.sqrt(Math.abs(one * other)), 0);
}

hooks.bandEnds = (reading, key) => {
  const [{ variables, table }, all, value] = [reading, passed(reading), Number(reading.value(key))];
  if (!table || !all) return undefined;
  if (key === "recall_with_review") return all.ends("recall");
  const [spread, size] = [variance(variables, key, [table, all]), sum(CELLS, (cell) => variables[cell])];
  if (key === "payoff") return [value - Z * Math.sqrt(spread), value + Z * Math.sqrt(spread)];
  const trials = !isSimple && value % 1 ? (value * (1 - value) * size * size) / spread : sum(table.cases, (x) => x);
  return wilson(value * trials, trials);
};

// It is kept short, since a second line would move the table under the pointer.
SENTENCES.moved = ({ variables }) => {
  const { counts = {}, review } = explored();
  const reviewed = metricOf("review_rate", variables) * sum(CELLS, (cell) => variables[cell]);
  const changes = [
    more(counts.tp + (review?.positives ?? 0) - Math.max(variables.tp, variables.review_tp), " wrongly allowed"),
    more(variables.fp - counts.fp, " wrongly flagged"),
    more(reviewed - (review ? review.positives + review.negatives : 0), " reviewed"),
  ];
  return `Against the report: ${changes.join(", ")}.`;
};
SENTENCES.nearReview = ({ variables }) => (variables.review_near ? `review at ${variables.review_threshold}` : "");

/** @param {number} threshold it stops at the other one */
function moveReview(threshold, quick = false) {
  const review = wider(threshold, Number(now().threshold));
  update({ review: review === explored().review?.threshold ? null : review }, quick);
}

/** @param {HTMLInputElement} box */
function typeReview(box) {
  const [typed, { threshold, sweep, result }] = [thresholdIn(box), now()];
  if (!isKnown(typed) || !sweep) return update({ message: NOT_A_NUMBER });
  if (wider(typed, Number(threshold)) !== typed) {
    const side = report.lower_is_positive ? "above" : "below";
    return update({ message: `The review threshold must be at or ${side} the other, ${threshold}.` });
  }
  const [cut, exact] = locate(sweep, typed, modelOf(result).single_precision);
  moveReview(exact ? typed : sweep.threshold[cut]);
  const near = now().variables.review_threshold;
  if (!exact) update({ message: `Moved from ${typed} to ${near}, the nearest threshold that this report stores.` });
}

hooks.setUps.push(() => {
  const handle = /** @type {HTMLInputElement | null} */ (first("#review-slider"));
  if (!handle) return;
  const cut = () => {
    const { variables, threshold, cut: own } = now();
    return variables.review_threshold === threshold ? own : variables.review_cut;
  };
  setUpHandle("#review-slider", "#review", cut, moveReview);
  on("#review", "change", typeReview);
  listeners.push(() => {
    const { review, threshold } = explored();
    first("#own-review")?.style.setProperty("--own", String(axis().place(Number(review?.threshold ?? threshold))));
    showIn("#review", now().variables.review_threshold);
    showHandle(handle, first(".scores.reviewed"), now().variables.review_threshold);
  });
});
