// Tables whose rows differ by view. Python lists each view's rows, and the first one is the pattern for all.
import { page } from "../data.js";
import { all, first } from "../dom.js";
import { isKnown } from "../formats.js";
import { reading } from "../numbers/readings.js";
import { state, viewNumber } from "../state.js";

/** @type {WeakMap<Element, RowLabels>} */
const labels = new WeakMap();

/**
 * The texts of the row that holds an element.
 * @param {Element} element
 */
export const labelsOf = (element) => labels.get(element.closest("tr") ?? element)?.texts ?? {};

/** @param {[string, number][]} list @param {{key: string, sign: number}} sorting */
function sorted(list, { key, sign }) {
  /**
   * An undefined figure comes last, whichever way they run.
   * @param {[string, number]} row
   */
  const order = ([of, number]) => {
    if (key === "threshold") return reading(of).threshold ?? sign * 1e308;
    const found = key in page.metrics ? reading(of).value(key) : Number.parseFloat(page.labels[number].texts[key]);
    return isKnown(found) ? found : sign * 1e308;
  };
  /** @param {[string, number]} row */
  const name = ([, number]) => page.labels[number].texts.name;
  if (key === "name") return [...list].sort((a, b) => sign * name(a).localeCompare(name(b), "en", { numeric: true }));
  return [...list].sort((a, b) => sign * (order(a) - order(b)));
}

/** @type {Map<Element, string>} */
const filledWith = new Map();

/** @param {HTMLTableSectionElement} body @param {[string, number][]} list */
function fill(body, list) {
  const rows = [...body.rows];
  while (rows.length < list.length) rows.push(/** @type {HTMLTableRowElement} */ (rows[0].cloneNode(true)));
  for (const spare of rows.splice(Math.max(list.length, 1))) spare.remove();
  body.append(...rows.filter((row) => !row.parentNode));
  rows.forEach((row, at) => {
    const [of, number] = list[at] ?? ["now", -1];
    const own = page.labels[number] ?? { kind: "", texts: {} };
    labels.set(row, own);
    Object.assign(row, { className: own.kind, hidden: !list.length });
    row.dataset.of = of;
    if (own.texts.segment) row.dataset.segment = own.texts.segment;
    else delete row.dataset.segment;
    if (of === `model:${state.model}` || of === `source:${state.source}`) row.classList.add("own");
    first("button", row)?.toggleAttribute("disabled", own.kind.includes("unusable"));
  });
}

/**
 * Gives each table the rows of the view on display, and says whether any changed.
 * @param {HTMLElement} section
 */
export function showTables(section) {
  const bodies = /** @type {HTMLTableSectionElement[]} */ (all("[data-rows]", section));
  const changed = bodies.filter((body) => {
    const { scope, lists, most } = page.tables[Number(body.dataset.rows)];
    const [number, sorting] = [lists[viewNumber(scope)], state.sorting[body.dataset.rows ?? ""]];
    const rows = sorting ? sorted(page.lists[number], sorting) : page.lists[number];
    const list = most && !state.isUncut ? rows.slice(0, most) : rows;
    const key = JSON.stringify([number, sorting && list, list.length, state.model, state.source]);
    if (key === filledWith.get(body)) return false;
    fill(body, list);
    return filledWith.set(body, key);
  });
  return changed.length > 0;
}
