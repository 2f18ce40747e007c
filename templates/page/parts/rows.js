// Tables whose rows differ by view. Python lists each view's rows, and the first one is the pattern for all.
import { page } from "../data.js";
import { all, first } from "../dom.js";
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
  const order = ([of]) => (key === "threshold" ? reading(of).threshold : reading(of).value(key)) ?? sign * 1e308;
  /** @param {[string, number]} row */
  const name = ([of]) => reading(of).result.model;
  return [...list].sort((a, b) => sign * (key === "name" ? name(a).localeCompare(name(b)) : order(a) - order(b)));
}

/** Gives each table the rows of the view on display. */
export function showTables() {
  for (const body of /** @type {HTMLTableSectionElement[]} */ (all("[data-rows]"))) {
    const { scope, lists } = page.tables[Number(body.dataset.rows)];
    const stored = page.lists[lists[viewNumber(scope)]];
    const list = state.sorting && body.closest(".leaderboard") ? sorted(stored, state.sorting) : stored;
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
      const button = first("button", row);
      if (button) button.toggleAttribute("disabled", own.kind.includes("unusable"));
    });
  }
}
