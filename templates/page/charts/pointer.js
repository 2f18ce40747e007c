// What the pointer is over in a chart: a tooltip for it and, on a click or a drag, its threshold.
import { modelOf, page } from "../data.js";
import { show, span } from "../formats.js";
import { FORMULAS } from "../formulas.js";
import { SCALES } from "../numbers/reading.js";
import { reading } from "../numbers/readings.js";
import { explored, moveTo, state, update } from "../state.js";
import { countsAt, pointedAt } from "../sweep.js";
import { hideTooltip, showTooltip } from "../tooltip.js";

/** @typedef {{name: string, element: HTMLElement, view: VegaView}} LiveChart */

/**
 * The pointer's place in the plot's own pixels.
 * @param {LiveChart} chart
 * @param {PointerEvent} event
 * @returns {Variables}
 */
function placeIn({ name, element }, event) {
  const [{ width, padding }, box] = [page.specs[name].spec, element.getBoundingClientRect()];
  const zoom = (width + padding.left + padding.right) / box.width;
  return { x: (event.clientX - box.left) * zoom - padding.left, y: (event.clientY - box.top) * zoom - padding.top };
}

/**
 * By the chart's own formulas and scales.
 * @param {LiveChart} chart
 * @param {Variables} place
 */
function thresholdUnder({ name, view }, place) {
  const { sweep } = reading(name === "confidence" ? name : "now");
  const axes = Object.entries(page.specs[name].pointer).map(([axis, formula]) => {
    const scale = view.scale(axis);
    return (/** @type {Variables} */ counts) => scale(FORMULAS[formula](counts)) - place[axis];
  });
  if (!sweep || !axes.length) return undefined;
  return pointedAt(sweep, (cut) => {
    const counts = Object.assign(countsAt(sweep, cut), { other_class: state.otherClass });
    return Math.hypot(...axes.map((distance) => distance(counts)));
  });
}

/** @param {string} chart @param {number} threshold */
function describe(chart, threshold) {
  const there = reading(`${chart === "confidence" ? "confident" : "at"}:${threshold}`);
  /** @param {string} key */
  const line = (key, name = page.metrics[key].name) => `${name} ${show(there.value(key), page.metrics[key].style)}`;
  const flagged = there.value("flagged_rate") ?? 0;
  const taken = state.otherClass ? 1 - flagged : flagged;
  const reached = there.value(state.otherClass ? "specificity" : "recall") ?? 0;
  const gains = [
    `Rows taken ${show(taken, "percent")}`,
    `${state.otherClass ? "Negatives" : "Positives"} reached ${show(reached, "percent")}`,
    `Lift ${show(reached / taken, "ratio")}`,
  ];
  const confidence = [line("flagged_rate", "Share answered"), line("precision", "Accuracy")];
  const keys = { metrics: Object.values(state.charted), roc: ["recall", "fpr"], payoff: ["payoff"] }[chart];
  const lines = { gains, lift: gains, confidence }[chart];
  return [
    `Threshold ${threshold}`,
    ...(lines ?? (keys ?? ["recall", "precision", "flagged_rate"]).map((k) => line(k))),
  ];
}

/**
 * The decision curve is stored at round risks.
 * @param {LiveChart} chart
 * @param {Variables} place
 */
function riskUnder({ view }, place) {
  const { probability = [], net_benefit = [], treat_all = [] } = explored().decision_curve ?? {};
  const distances = probability.map((risk) => Math.abs(view.scale("x")(risk) - place.x));
  const at = distances.indexOf(Math.min(...distances));
  const lines = [
    `Acting from ${show(probability[at], "percent")}`,
    `Net benefit ${show(net_benefit[at], "per100")} per 100`,
    `Acting on all ${show(treat_all[at], "per100")} per 100`,
  ];
  return { threshold: SCALES[modelOf(explored()).kind][1](probability[at]), lines };
}

/**
 * The bar or the dot under the pointer, in words.
 * @param {Record<string, any>} datum
 */
function aboutMark({ tip, key, value, grade, start, end, predicted, observed, low, high, weight, dot }) {
  if (key) return [`${show(value, "count")} ${key} score ${grade ?? `${start} to ${end}`}`];
  if (dot !== undefined) {
    const found = reading(`model:${dot}`);
    const keys = ["recall", "precision", "fpr"];
    return [
      found.result.model,
      ...keys.map((each) => `${page.metrics[each].name} ${show(found.value(each), "percent")}`),
    ];
  }
  if (observed === undefined) return tip ? [tip] : [];
  const rates = [`Predicted ${show(predicted, "percent")}`, `Observed ${show(observed, "percent")}`];
  return [...rates, `Interval ${span(low, high, "percent")}`, `Size ${show(weight, "count")}`];
}

/** @param {LiveChart} chart */
export function followPointer(chart) {
  const { name, element } = chart;
  /** @param {PointerEvent} event @param {boolean} sets */
  const move = (event, sets) => {
    const place = placeIn(chart, event);
    const risk = name === "decision_curve" ? riskUnder(chart, place) : null;
    const threshold = risk?.threshold ?? thresholdUnder(chart, place);
    if (sets && threshold !== undefined) {
      if (name === "confidence") update({ confidence: threshold }, event.type === "pointermove");
      else moveTo(threshold, event.type === "pointermove");
    }
    // Vega hangs each mark's row on its element.
    const datum = (!sets && /** @type {any} */ (event.target).__data__?.datum) || {};
    showTooltip(() => {
      const lines = risk?.lines ?? (threshold === undefined ? [] : describe(name, threshold));
      return [[...lines, ...aboutMark(datum)].join("\n"), event.clientX, event.clientY];
    });
  };
  element.classList.toggle("movable", name === "decision_curve" || "x" in page.specs[name].pointer);
  element.addEventListener("pointerdown", (event) => {
    if (event.button || !element.classList.contains("movable")) return;
    element.setPointerCapture(event.pointerId);
    // A finger may be about to scroll: it sets the threshold once it lifts or moves sideways.
    if (event.pointerType !== "touch") move(event, true);
  });
  element.addEventListener("pointermove", (event) => move(event, element.hasPointerCapture(event.pointerId)));
  element.addEventListener("pointerup", (event) => element.hasPointerCapture(event.pointerId) && move(event, true));
  element.addEventListener("pointerleave", hideTooltip);
}
