// The words that only the page can know, since they depend on the reader's choices.
import { CELLS, CHOICES, CHOSEN, entry, page } from "../data.js";
import { isKnown, named, show } from "../formats.js";
import { isMoved, now, reading, segments } from "../numbers/readings.js";
import { againstReference } from "../numbers/references.js";
import { weakest } from "../numbers/segments.js";
import { explored, hasOwnGains, hasOwnNumbers, state } from "../state.js";

/** @typedef {import("../numbers/reading.js").Reading} Reading */

const isOtherView = () => CHOSEN.some((what) => state[what] !== page.start[what]);

/**
 * When an element with data-when is shown.
 * @type {Record<string, () => boolean>}
 */
export const CONDITIONS = {
  moved: () => isMoved() || Boolean(now().variables.review_moved),
  unmoved: () => !isMoved(),
  calibrated: () => Boolean(explored().calibration),
  withheld: () => !CELLS.every((cell) => isKnown(reading("amounts").variables[cell])),
  changed: () => isOtherView() || hasOwnNumbers(),
};

/** @param {number} change @param {string} noun */
export function more(change, noun) {
  const size = show(Math.abs(change), "whole");
  return Math.abs(change) < 1e-9 ? `as many${noun}` : `${size} ${change > 0 ? "more" : "fewer"}${noun}`;
}

/** The model, the source, the class and the threshold on display, as far as the report has a choice of them. */
export function viewInWords() {
  const { threshold, sweep, variables } = now();
  const parts = [
    CHOICES.model.length > 1 ? named(CHOICES.model[state.model]) : "the model",
    CHOICES.source.length > 1 && `on ${named(CHOICES.source[state.source])}`,
    entry(0, 0).whole.one_vs_rest && `for ${named(CHOICES.class[state.class])}`,
    sweep && `at threshold ${threshold}`,
    variables.review_moved && `with review at ${variables.review_threshold}`,
  ];
  const own = [
    hasOwnGains() && "gains",
    state.baseRate !== null && "base rate",
    state.confidence !== null && "confidence",
  ].filter(Boolean);
  return parts.filter(Boolean).join(" ") + (own.length ? `, with the reader's own ${own.join(" and ")}` : "");
}

/**
 * The text of an element with data-sentence.
 * @type {Record<string, (from: Reading, argument: number) => string>}
 */
export const SENTENCES = {
  model: ({ result }) => result.model,
  role: ({ result }) => (result.model === CHOICES.model[0] ? "baseline" : "challenger"),
  near: ({ isNear, threshold }) => (isNear ? `at ${threshold}` : ""),
  nearby: ({ isNear, threshold }) => (isNear ? `, at ${threshold}` : ""),
  counted: ({ isNear, threshold, result }) =>
    isNear || (result.counts && threshold !== now().threshold)
      ? `These are counted at ${threshold}, the nearest threshold that is stored for them.`
      : "",
  moved: ({ variables }) => {
    const { counts = {}, threshold } = explored();
    const alarms = variables.fp - counts.fp;
    const raised = more(alarms, Math.abs(alarms) === 1 ? " false alarm" : " false alarms");
    return `Against the report's ${threshold}, it catches ${more(variables.tp - counts.tp, "")} and raises ${raised}.`;
  },
  view: viewInWords,
  weakest: () => weakest(segments(), reading("segmented").result),
  gap: (from, at) => againstReference(from, page.gapMetrics[at]).gap,
  gapRange: (from, at) => againstReference(from, page.gapMetrics[at]).gapRange,
  ratio: (from, at) => againstReference(from, page.gapMetrics[at]).ratio,
  ratioRange: (from, at) => againstReference(from, page.gapMetrics[at]).ratioRange,
};
