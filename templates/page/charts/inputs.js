// What fills a chart, straight from the report. render/charts has the same names for its still pictures.
import { CHOICES, hasOther, page, report } from "../data.js";
import { now, reading } from "../numbers/readings.js";
import { explored, state } from "../state.js";

/** Of all the models' curves together. More would be slow to draw, and no clearer. */
const MOST_POINTS = 12_000;

/**
 * A table that is stored by column, as rows.
 * @param {Columns | null | undefined} columns
 */
export function rowsOf(columns) {
  const lists = /** @type {[string, unknown[]][]} */ (
    Object.entries(columns ?? {}).filter(([, c]) => Array.isArray(c))
  );
  return (lists[0]?.[1] ?? []).map((_, at) => Object.fromEntries(lists.map(([name, cells]) => [name, cells[at]])));
}

/**
 * In the order of flagging more.
 * @param {Sweep | undefined} sweep
 */
function curve(sweep) {
  const rows = sweep?.threshold.map((threshold, cut) => ({ cut, threshold, tp: sweep.tp[cut], fp: sweep.fp[cut] }));
  return (report.lower_is_positive ? rows : rows?.reverse()) ?? [];
}

/**
 * One of several curves in a chart, with about `most` points. Each row brings the curve's totals.
 * @param {Sweep | undefined} sweep
 * @param {number} most
 */
export function thinned(sweep, most) {
  const rows = curve(sweep);
  const [stride, positives, negatives] = [Math.ceil(rows.length / most), rows.at(-1)?.tp, rows.at(-1)?.fp];
  const kept = rows.filter((_, at) => at % stride === 0 || at === rows.length - 1);
  return kept.map((row) => ({ ...row, positives, negatives }));
}

const models = () => CHOICES.model.map((_, model) => reading(`model:${model}`));

/** @type {Record<string, (chart: string) => object[]>} */
export const DATASETS = {
  sweep: (chart) => curve(reading(chart === "confidence" ? chart : "now").sweep),
  other_sweep: () => (hasOther ? curve(reading("other").sweep) : []),
  histogram: () => rowsOf(explored().histogram).map((row, bar) => ({ ...row, bar })),
  bins: () => rowsOf(explored().calibration?.upper ?? explored().calibration?.quantile),
  benefit: () => rowsOf(explored().decision_curve),
  curves: () =>
    models().flatMap(({ sweep }, model, { length }) =>
      thinned(sweep, MOST_POINTS / length).map((row) => ({ ...row, model })),
    ),
  chosen: () => models().map((_, model) => ({ model })),
};

/** @param {string} which @param {string} of */
function marker(which, of) {
  const { threshold, tp, fp } = reading(of).variables;
  return { [`${which}_threshold`]: threshold, [`${which}_tp`]: tp, [`${which}_fp`]: fp };
}

/**
 * The signals that follow the reader's choices.
 * @param {string} chart
 * @returns {Signals}
 */
export function movingSignals(chart) {
  const shown = reading(chart === "confidence" ? chart : "now");
  const common = { colour: page.colours[state.model], reference: now().result.metrics.prevalence?.value };
  if (chart === "trend" || chart === "folds") return { colour: common.colour };
  const { tp, fp, fn, tn } = shown.variables;
  const totals = { ...common, all_positives: tp + fn, all_negatives: fp + tn };
  if (!shown.sweep) return { ...shown.variables, ...totals, ...marker("now", "now") };
  if (chart.endsWith("overlay")) {
    return { ...totals, dots: models().map(({ variables: { tp, fp, fn, tn } }) => [tp, fp, tp + fn, fp + tn]) };
  }
  const own = shown.result.threshold ?? shown.sweep.threshold[0];
  if (chart === "confidence") return { ...totals, ...marker("now", chart), ...marker("own", `confident:${own}`) };
  const [recall, fpr] = ["recall", "fpr"].map((key) => shown.estimate(key));
  const ends = { recall_low: recall.low, recall_high: recall.high, fpr_low: fpr.low, fpr_high: fpr.high };
  return {
    ...shown.variables,
    ...totals,
    ...ends,
    ...state.charted,
    scores: shown.sweep.scores,
    lower_is_positive: report.lower_is_positive,
    ties_count_as_lower: report.inclusive === report.lower_is_positive,
    ...marker("now", "now"),
    ...marker("own", `at:${own}`),
    ...(chart === "payoff" && marker("best", "best")),
    ...(hasOther && { ...marker("other", "other"), other_colour: page.colours[state.model ? 0 : page.challenger] }),
  };
}
