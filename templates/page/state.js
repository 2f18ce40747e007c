// All that the reader has chosen. What is on display follows from this alone.
import { CHOICES, entry, page } from "./data.js";

/** The choices that a link carries. */
export const initial = () => ({
  ...page.start,
  /**
   * As it was asked for, even where a near one has to stand in. Null for the report's own.
   * @type {number | null}
   */
  threshold: null,
  /**
   * It sets the threshold of each model, on whichever source is on display.
   * @type {Goal | null}
   */
  goal: null,
  /**
   * The review threshold, as `threshold` is.
   * @type {number | null}
   */
  review: null,
  /** @type {number | null} */
  confidence: null,
  gains: page.gains,
  /** @type {number | null} */
  baseRate: null,
});

export const state = {
  ...initial(),
  otherClass: 0,
  /**
   * The metrics of the chart's three lines, by the names of their signals.
   * @type {Record<string, string>}
   */
  charted: {},
  /**
   * By a table's number, the column that it is sorted by.
   * @type {Record<string, {key: string, sign: number}>}
   */
  sorting: {},
  /** Whether a long table has all its rows. */
  isUncut: false,
  /** About the last change only. */
  message: "",
};

/**
 * `quick` is set in the midst of a drag, when what is folded away or out of sight can wait.
 * @type {((quick: boolean) => void)[]}
 */
export const listeners = [];
let pending = 0;

/** @param {Partial<typeof state>} changes */
export function update(changes, quick = false) {
  Object.assign(state, { message: "" }, changes);
  clearTimeout(pending);
  for (const listener of listeners) listener(quick);
  if (quick) pending = setTimeout(() => update({}), 120);
}

/** A model on a source or, with many classes or labels, the chosen one against the rest. */
export function explored(model = state.model, source = state.source) {
  const { whole } = entry(model, source);
  return whole.one_vs_rest?.[state.class] ?? whole;
}

/** @param {number} threshold */
export function moveTo(threshold, quick = false) {
  update({ threshold: threshold === explored().threshold ? null : threshold, goal: null }, quick);
}

/**
 * A goal stays in force. So does a number, unless the new model or class has a threshold of its own.
 * @param {Choice} what
 * @param {number} number
 */
export function pick(what, number) {
  const before = explored();
  state[what] = number;
  const { threshold, review } = explored();
  update({
    ...(threshold !== before.threshold && { threshold: null }),
    ...(review?.threshold !== before.review?.threshold && { review: null }),
  });
}

/**
 * The place of the view on display, in the order in which Python lists a scope's views.
 * @param {Scope} scope
 */
export function viewNumber(scope) {
  if (scope === "model" || scope === "source") return state[scope];
  const number = state.source * CHOICES.model.length + state.model;
  return scope === "explorer" && entry(0, 0).whole.one_vs_rest ? number * CHOICES.class.length + state.class : number;
}

export const hasOwnGains = () => Object.entries(page.gains).some(([cell, gain]) => state.gains[cell] !== gain);

/** Whether Reset has anything to undo. */
export const hasOwnNumbers = () =>
  hasOwnGains() ||
  [state.threshold, state.review, state.goal, state.baseRate, state.confidence].some((each) => each !== null);
