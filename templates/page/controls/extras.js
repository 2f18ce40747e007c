// The controls that belong to one section each.
import { NOT_A_NUMBER, percentIn, shifted, showIn, thresholdIn } from "../controls.js";
import { CELLS, page, report } from "../data.js";
import { all, around, first, on } from "../dom.js";
import { isKnown, parse } from "../formats.js";
import { gainsOf } from "../numbers/reading.js";
import { now, reading } from "../numbers/readings.js";
import { hasOwnGains, moveTo, pick, state, update } from "../state.js";
import { countsAt, metricOf } from "../sweep.js";
import { say } from "./toast.js";

const sorters = all("[data-sort]");

/** @param {HTMLElement} sorter */
const tableOf = (sorter) => first("[data-rows]", sorter.closest("table") ?? sorter)?.dataset.rows ?? "";

export function showExtras() {
  for (const [name, gain] of Object.entries(state.gains)) showIn(`[data-gain="${name.replace("gain_", "")}"]`, gain);
  showIn("#prevalence", Number(shifted(now().variables.base_rate, 2).toPrecision(4)));
  for (const sorter of sorters) {
    const [heading, own] = [sorter.closest("th"), state.sorting[tableOf(sorter)]];
    const sign = own && own.key === sorter.dataset.sort && own.sign;
    if (sign) heading?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    else heading?.removeAttribute("aria-sort");
  }
  const slider = first("#confidence");
  if (!slider) return;
  const { sweep, cut, threshold } = reading("confidence");
  Object.assign(slider, { max: (sweep?.threshold.length ?? 1) - 1, value: cut });
  slider.setAttribute("aria-valuetext", String(threshold));
  showIn("#confidence-value", threshold);
}

function downloadSweep() {
  const { sweep } = now();
  if (!sweep) return;
  const keys = [...page.downloaded, ...(report.payoff || hasOwnGains() ? ["payoff"] : [])];
  const lines = sweep.threshold.map((threshold, cut) => {
    const counts = { ...countsAt(sweep, cut), ...gainsOf(now().result) };
    const values = [threshold, ...CELLS.map((cell) => counts[cell]), ...keys.map((key) => metricOf(key, counts))];
    return values.map((value) => (isKnown(value) ? value : ""));
  });
  // Numbers and our own headings only, so no cell can be a spreadsheet's formula.
  const text = [["threshold", ...CELLS, ...keys], ...lines].map((line) => `${line.join(",")}\n`).join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "sweep.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * What a click does with the row or the reading that it is on.
 * @type {Record<string, (of: string) => void>}
 */
const USES = {
  threshold: (of) => moveTo(Number(reading(of).threshold)),
  model: (of) => pick("model", Number(of.split(":")[1])),
  source: (of) => pick("source", Number(of.split(":")[1])),
  class: (of) => {
    pick("class", Number(of.split(":")[1]));
    first("#explorer")?.scrollIntoView();
    first("#slider")?.focus({ preventScroll: true });
  },
};

/**
 * One listener, since rows come and go.
 * @param {Event} event
 */
function followClick(event) {
  const [use, sorter] = [around(event, "[data-use]")?.dataset.use, around(event, "[data-sort]")];
  if (use) USES[use](around(event, "[data-of]")?.dataset.of ?? "now");
  if (!sorter) return;
  const [key, before] = [sorter.dataset.sort ?? "", state.sorting[tableOf(sorter)]];
  const sign = before?.key === key ? -before.sign : key === "name" ? 1 : -1;
  update({ sorting: { ...state.sorting, [tableOf(sorter)]: { key, sign } } });
}

/**
 * Puts a box's number back, and says why. The bar's status line may be out of sight from here.
 * @param {string} advice
 */
function refuse(advice) {
  update({});
  say(advice);
}

export function setUpExtras() {
  // Without scripts these are plain text, where a dead button would mislead.
  for (const text of all("[data-use], [data-sort]")) {
    const button = Object.assign(document.createElement("button"), { className: "link" });
    button.append(...text.childNodes);
    text.append(button);
  }
  on("[data-gain]", "change", (box) => {
    const gain = parse(box.value || "0");
    if (isKnown(gain)) update({ gains: { ...state.gains, [`gain_${box.dataset.gain}`]: gain } });
    else refuse("Give a number, such as -2.5 or 1000.");
  });
  on("#prevalence", "change", (box) => {
    const share = percentIn(box);
    if (!box.value.trim()) update({ baseRate: null });
    else if (share > 0 && share < 1) update({ baseRate: share });
    else refuse("Give a percentage between 0 and 100.");
  });
  on("#confidence-value", "change", (box) => {
    const confidence = thresholdIn(box);
    if (isKnown(confidence)) update({ confidence });
    else refuse(NOT_A_NUMBER);
  });
  on("#confidence", "input", (slider) => {
    update({ confidence: reading("confidence").sweep?.threshold[slider.valueAsNumber] }, true);
  });
  on("#confidence", "change", () => update({}));
  const charted = () => {
    const pickers = /** @type {HTMLSelectElement[]} */ (all("[data-charted]"));
    return Object.fromEntries(pickers.map(({ dataset, value }) => [`metric_${dataset.charted}`, value]));
  };
  state.charted = charted();
  on("[data-charted]", "change", () => update({ charted: charted() }));
  on("#other-class", "change", (box) => update({ otherClass: Number(box.checked) }));
  on("#download", "click", downloadSweep);
  addEventListener("click", followClick);
  // The rules belong on paper, however many they are.
  addEventListener("beforeprint", () => first(".gate details")?.setAttribute("open", ""));
}
