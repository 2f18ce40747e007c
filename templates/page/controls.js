// The bar: the pickers, the threshold's box and the goal.
import { CHOICES, CHOSEN, called, hasOther, modelOf } from "./data.js";
import { all, first, on, write } from "./dom.js";
import { isKnown, named, parse } from "./formats.js";
import { aboutGoal, cutFor, metricAndEnd } from "./goals.js";
import { gainsOf } from "./numbers/reading.js";
import { now } from "./numbers/readings.js";
import { explored, hasOwnNumbers, initial, moveTo, pick, state, update } from "./state.js";

export const NOT_A_NUMBER = "Give a number, such as 0.35.";

/**
 * 57 / 100 is the float that 0.57 is; for 0.1 / 100 only moving the point gives it.
 * @param {number} number
 * @param {number} places
 */
export const shifted = (number, places) => Number((number * 10 ** places).toPrecision(15));

/**
 * The number in a box whose unit is percent, with or without the sign.
 * @param {HTMLInputElement} box
 */
export const percentIn = (box) => shifted(parse(box.value.replace("%", "")), -2);

/**
 * Shows a number in a box, which grows to hold it.
 * @param {string} selector
 * @param {number | null} number
 */
export function showIn(selector, number) {
  const box = /** @type {HTMLInputElement | null} */ (first(selector));
  if (!box) return;
  box.value = String(number ?? "");
  box.style.setProperty("--digits", String(box.value.length));
}

/**
 * The other models that no threshold brings to the goal, since they are not compared like with like.
 * @param {Goal} goal
 */
function unmet(goal) {
  const names = CHOICES.model.filter((_, model) => {
    const own = explored(model);
    const isShown = model !== state.model && hasOther;
    return isShown && own.sweep && cutFor(own.sweep, goal, gainsOf(own), false) === undefined;
  });
  const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
  return names.length ? `Not met by ${names.slice(0, 3).map(named).join(", ")}${more}.` : "";
}

/** What the reader should know of the threshold on display. */
function status() {
  const { sweep, isNear, threshold } = now();
  if (!sweep) return [];
  if (state.goal) return [aboutGoal(sweep, state.goal, gainsOf(explored())), unmet(state.goal)];
  return isNear
    ? [`Moved from ${state.threshold} to ${threshold}, the nearest threshold that this report stores.`]
    : [];
}

/** @param {HTMLElement} picker */
const choiceOf = (picker) => CHOSEN.find((each) => called(each) === picker.dataset.pick) ?? "class";

export function showControls() {
  for (const picker of /** @type {HTMLSelectElement[]} */ (all("[data-pick]"))) {
    picker.selectedIndex = state[choiceOf(picker)];
  }
  write(first("#status"), [state.message, ...status()].filter(Boolean).join(" "));
  const [menu, { goal }] = [/** @type {HTMLSelectElement | null} */ (first("#goal")), state];
  if (!menu) return;
  showIn("#threshold", now().threshold);
  first("#reset")?.toggleAttribute("disabled", !hasOwnNumbers());
  menu.value = goal ? `${goal.kind}:${goal.key}` : "";
  // Its room is always kept, so that the slider never changes its length.
  first("#goal-field")?.classList.toggle("idle", !goal || goal.kind === "max");
  write(first("#goal-unit"), goal?.kind === "cost" ? "false alarms" : "%");
  if (goal) showIn("#goal-value", goal.kind === "limit" ? shifted(goal.value, 2) : goal.value);
}

/** @param {HTMLInputElement} menu */
function chooseGoal(menu) {
  const [[kind, key], before] = [menu.value.split(":"), state.goal];
  if (!kind) return moveTo(Number(now().threshold));
  // Going from a limit to its safe form, or back, keeps the number.
  const isAlike = before?.kind === kind && metricAndEnd(before.key)[0] === metricAndEnd(key)[0];
  const value = isAlike ? before.value : Number(first(":checked", menu)?.dataset.start ?? 0);
  update({ goal: { kind, key, value }, threshold: null });
}

/**
 * A threshold in the scores' own units, where 35% is 0.35 unless they are percentages.
 * @param {HTMLInputElement} box
 */
export function thresholdIn(box) {
  return parse(modelOf(explored()).kind === "percent" ? box.value.replace("%", "") : box.value);
}

/** The bar wraps in a narrow window, so only it can say how much of a section's top it covers. */
function measureBar() {
  const heights = all(".controls, .controls .dial").map((bar) => bar.offsetHeight);
  first("#explorer")?.style.setProperty("--bar", `${Math.max(0, ...heights)}px`);
}

export function setUpControls() {
  measureBar();
  for (const bar of all(".controls .dial, .controls")) new ResizeObserver(measureBar).observe(bar);
  on("[data-pick]", "change", (picker) => pick(choiceOf(picker), Number(picker.value)));
  on("#threshold", "change", (box) => {
    const threshold = thresholdIn(box);
    if (!isKnown(threshold)) update({ message: NOT_A_NUMBER });
    // Leaving the box can report again the near threshold that was put in it.
    else if (threshold !== now().threshold || state.goal) moveTo(threshold);
    else update({});
  });
  on("#reset", "click", () => {
    const { model, source, class: chosen } = state;
    first("#slider")?.focus({ preventScroll: true });
    update({ ...initial(), model, source, class: chosen });
  });
  on("#goal", "change", chooseGoal);
  on("#goal-value", "change", (box) => {
    const value = state.goal?.kind === "limit" ? percentIn(box) : parse(box.value);
    update(state.goal && value >= 0 ? { goal: { ...state.goal, value } } : { message: "Give a number, 0 or more." });
  });
}
