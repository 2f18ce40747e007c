// The bar: the pickers, the threshold's box and the goal.
import { modelOf } from "./data.js";
import { all, first, on, write } from "./dom.js";
import { isKnown, parse } from "./formats.js";
import { aboutGoal } from "./goals.js";
import { now, reading } from "./numbers/readings.js";
import { explored, hasOwnGains, initial, moveTo, pick, state, update } from "./state.js";

const NOT_A_NUMBER = "Give a number, such as 0.35.";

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

function status() {
  const { sweep, isNear, threshold } = now();
  if (state.goal && sweep) return aboutGoal(sweep, state.goal, state.gains);
  return isNear ? `Moved from ${state.threshold} to ${threshold}, the nearest threshold that this report stores.` : "";
}

export function showControls() {
  for (const picker of /** @type {HTMLSelectElement[]} */ (all("[data-pick]"))) {
    picker.selectedIndex = state[/** @type {Choice} */ (picker.dataset.pick)];
  }
  write(first("#status"), [state.message, status()].filter(Boolean).join(" "));
  const [menu, { goal }] = [/** @type {HTMLSelectElement | null} */ (first("#goal")), state];
  if (!menu) return;
  showIn("#threshold", now().threshold);
  const isOwn = state.threshold === null && !goal && !hasOwnGains() && state.baseRate === null;
  first("#reset")?.toggleAttribute("disabled", isOwn && state.confidence === null);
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
  const isAlike = before?.kind === kind && before.key.split(".")[0] === key.split(".")[0];
  const value = isAlike ? before.value : Number(first(":checked", menu)?.dataset.start ?? 0);
  update({ goal: { kind, key, value }, threshold: null });
}

/**
 * A threshold in the scores' own units, where 35% is 0.35 unless they are percentages.
 * @param {HTMLInputElement} box
 */
function thresholdIn(box) {
  return parse(modelOf(explored()).kind === "percent" ? box.value.replace("%", "") : box.value);
}

export function setUpControls() {
  on("[data-pick]", "change", (picker) => pick(/** @type {Choice} */ (picker.dataset.pick), Number(picker.value)));
  on("#threshold", "change", (box) => {
    const threshold = thresholdIn(box);
    if (!isKnown(threshold)) update({ message: NOT_A_NUMBER });
    // Leaving the box can report again the near threshold that was put in it.
    else if (threshold !== now().threshold || state.goal) moveTo(threshold);
    else update({});
  });
  on("#confidence-value", "change", (box) => {
    const confidence = thresholdIn(box);
    update(isKnown(confidence) ? { confidence } : { message: NOT_A_NUMBER });
  });
  on("#confidence", "input", (slider) => {
    update({ confidence: reading("confidence").sweep?.threshold[slider.valueAsNumber] }, true);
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
