// Rewrites the numbers and sentences that Python wrote, by the attributes that render/stage.py left on them.
import { page } from "./data.js";
import { all, write } from "./dom.js";
import { change, changeSpan, show, span } from "./formats.js";
import { FORMULAS } from "./formulas.js";
import { changeIn, reading } from "./numbers/readings.js";
import { labelsOf, showTables } from "./parts/rows.js";
import { CONDITIONS, SENTENCES } from "./parts/sentences.js";
import { showWhiskers } from "./parts/whiskers.js";
import { state, viewNumber } from "./state.js";

/** @typedef {import("./numbers/reading.js").Reading} Reading */

/** @param {string} key */
const styleOf = (key) => page.metrics[key].style;

/** @param {Estimate} found @param {string} key */
const interval = ({ value, low, high, reason }, key) =>
  value === null && reason ? `undefined: ${reason}` : span(low, high, styleOf(key));

/** @param {string} key @param {Reading} from @param {HTMLElement} element */
function value(key, from, element) {
  const found = from.value(key);
  const reason = found === null && from.estimate(key).reason;
  if (reason) element.title = `Undefined: ${reason}`;
  else element.removeAttribute("title");
  return show(found, styleOf(key));
}

/**
 * The text for each attribute, from its value.
 * @type {Record<string, (value: string, from: Reading, element: HTMLElement) => string>}
 */
const WRITERS = {
  live: (number, from, { dataset }) => show(FORMULAS[Number(number)](from.variables), dataset.style ?? "count"),
  metric: value,
  value,
  interval: (key, from) => interval(from.estimate(key), key),
  range: (key, from) => {
    const { low, high } = from.estimate(key);
    return span(low, high, styleOf(key));
  },
  expected: (key, from) => show(from.estimate(key).expected, styleOf(key)),
  restatedInterval: (key, from) => interval(from.restated(key), key),
  change: (key) => change(changeIn(key).value, styleOf(key)),
  changeRange: (key) => changeSpan(changeIn(key).low, changeIn(key).high, styleOf(key)),
  changeP: (key) => show(changeIn(key).p_adjusted ?? changeIn(key).p, "p_value"),
  verdict: (key, _, element) => {
    const { verdict = "" } = changeIn(key);
    element.className = `verdict ${verdict}`;
    return page.wording[verdict] ?? "";
  },
  label: (name, _, element) => labelsOf(element)[name] ?? "",
  sentence: (text, from) => {
    const [name, argument] = text.split(":");
    return SENTENCES[name](from, Number(argument));
  },
};
const BOUND = Object.keys(WRITERS).map((name) => `[data-${name.replace(/[A-Z]/, "-$&").toLowerCase()}]`);

/** Every element that is rewritten. They are gathered anew when a table's rows change. */
function gather() {
  return all(BOUND.join()).map((element) => {
    const name = Object.keys(WRITERS).find((each) => each in element.dataset) ?? "";
    const of = element.closest("[data-of]")?.getAttribute("data-of") ?? "now";
    return { element, of, writer: WRITERS[name], text: element.dataset[name] ?? "", fold: element.closest("details") };
  });
}

/** @type {Map<HTMLElement, number>} */
const shownParts = new Map();

function showParts() {
  for (const element of all("[data-part]")) {
    const { scope, texts } = page.parts[Number(element.dataset.part)];
    const text = texts[viewNumber(scope)];
    // Python made this HTML from the same templates as the page, with users' text escaped.
    if ((shownParts.get(element) ?? text) !== text) element.innerHTML = page.texts[text];
    shownParts.set(element, text);
  }
}

/** @type {ReturnType<typeof gather>} */
let cells = [];
let shownView = "";

/** @param {boolean} quick */
export function showCells(quick) {
  const view = JSON.stringify([viewNumber("explorer"), state.sorting]);
  if (view !== shownView) {
    showParts();
    showTables();
    [cells, shownView] = [gather(), view];
  }
  for (const { element, of, writer, text, fold } of cells) {
    if (!quick || !fold || fold.open) write(element, writer(text, reading(of), element));
  }
  for (const element of all("[data-when]")) element.hidden = !CONDITIONS[element.dataset.when ?? ""]();
  // The reader's gains may make it best to flag nobody, which is no threshold to suggest.
  for (const row of all('tr[data-of="best"]')) row.hidden = !reading("best").value("flagged_rate");
  showWhiskers();
}
