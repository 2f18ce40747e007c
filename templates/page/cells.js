// Rewrites the numbers and sentences that Python wrote, by the attributes that render/page/stage.py left on them.
import { page } from "./data.js";
import { all, hide, isInSight, watch, write } from "./dom.js";
import { change, changeSpan, show, span } from "./formats.js";
import { FORMULAS } from "./formulas.js";
import { hooks } from "./hooks.js";
import { changeIn, reading } from "./numbers/readings.js";
import { labelsOf, showTables } from "./parts/rows.js";
import { CONDITIONS, SENTENCES } from "./parts/sentences.js";
import { whiskersIn } from "./parts/whiskers.js";
import { viewNumber } from "./state.js";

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

/**
 * The elements within a section that are rewritten.
 * @param {HTMLElement} section
 */
function gather(section) {
  const cells = all(BOUND.join(), section).map((element) => {
    const name = Object.keys(WRITERS).find((each) => element.dataset[each] !== undefined) ?? "";
    const of = element.closest("[data-of]")?.getAttribute("data-of") ?? "now";
    return { element, of, writer: WRITERS[name], text: element.dataset[name] ?? "", fold: element.closest("details") };
  });
  const conditional = [section, ...all("[data-when]", section)].filter(({ dataset }) => dataset.when);
  const best = all('tr[data-of="best"]', section);
  return { cells, conditional, best, pictures: [whiskersIn, ...hooks.pictures].map((find) => find(section)) };
}

/** @type {Map<HTMLElement, number>} */
const shownParts = new Map();

/**
 * Swaps in the words that Python wrote for the view on display, and says whether any changed.
 * @param {HTMLElement} section
 */
function showParts(section) {
  const changed = all("[data-part]", section).filter((element) => {
    const { scope, texts } = page.parts[Number(element.dataset.part)];
    const [text, before] = [texts[viewNumber(scope)], shownParts.get(element)];
    // Python made this HTML from the same templates as the page, with users' text escaped.
    if ((before ?? text) !== text) element.innerHTML = page.texts[text];
    return shownParts.set(element, text) && before !== text;
  });
  return changed.length > 0;
}

/** @type {Map<HTMLElement, ReturnType<typeof gather>>} */
const gathered = new Map();

/** @param {HTMLElement} section @param {boolean} quick */
function showSection(section, quick) {
  // A drag changes no view, and a sorted table keeps its order until the drag rests.
  const isNew = !quick && [showParts(section), showTables(section)].includes(true);
  const bound = (!isNew && gathered.get(section)) || gather(section);
  gathered.set(section, bound);
  for (const { element, of, writer, text, fold } of bound.cells) {
    if (!quick || !fold || fold.open) write(element, writer(text, reading(of), element));
  }
  for (const element of bound.conditional) hide(element, !CONDITIONS[element.dataset.when ?? ""]());
  // The reader's gains may make it best to flag nobody, which is no threshold to suggest.
  for (const row of bound.best) hide(row, !reading("best").value("flagged_rate"));
  for (const redraw of bound.pictures) redraw();
}

const sections = all("main > :not(#explorer), #explorer > *");
sections.forEach(watch);

/** @param {boolean} quick */
export function showCells(quick) {
  for (const section of sections) if (!quick || isInSight(section)) showSection(section, quick);
}

/** Notes which words Python wrote, so that those of any other view are known to differ. */
export const setUpCells = () => sections.forEach(showParts);
