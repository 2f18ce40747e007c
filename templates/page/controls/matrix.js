// The switches and the tooltips of confusion tables, with two classes or many.

import { page } from "../data.js";
import { all, around, first, write } from "../dom.js";
import { filled, named, show } from "../formats.js";
import { listeners } from "../state.js";
import { hideTooltip, showTooltip } from "../tooltip.js";

/** @type {WeakSet<Element>} */
const transposed = new WeakSet();

/** @param {HTMLTableElement} table */
function transpose(table) {
  const rows = [...table.rows].map((row) => [...row.cells]);
  for (const at of rows.keys()) table.rows[at].append(...rows.map((cells) => cells[at]));
  for (const heading of all("th", table)) {
    heading.setAttribute("scope", heading.getAttribute("scope") === "col" ? "row" : "col");
  }
  if (!transposed.delete(table)) transposed.add(table);
}

/**
 * A cell among many classes: its size, and the names and totals of its two classes.
 * @param {HTMLElement} cell
 */
function margins(cell) {
  const table = /** @type {HTMLTableElement} */ (cell.closest("table"));
  const [rows, at] = [[...table.rows], /** @type {HTMLTableCellElement} */ (cell).cellIndex];
  const row = [.../** @type {HTMLTableRowElement} */ (cell.parentElement).cells];
  const lines = [row, rows.map(({ cells }) => cells[at])];
  const [actual, predicted] = (transposed.has(table) ? lines.reverse() : lines).map((line) => ({
    name: line[0].textContent ?? "",
    size: Number(line[line.length - 1].dataset.size),
  }));
  const total = Number(rows[rows.length - 1].cells[row.length - 1].dataset.size);
  return { size: Number(cell.dataset.size), actual, predicted, total };
}

/** @param {HTMLElement} cell */
function sentenceOf(cell) {
  if (!cell.dataset.size) return first("[data-tip]", cell)?.textContent?.replace(/\s+/g, " ").trim() ?? "";
  const { size, actual, predicted } = margins(cell);
  const [own, ofActual, ofPredicted] = [size, actual.size, predicted.size].map((each) => show(each, "count"));
  const blanks = { own, ofActual, ofPredicted, actual: named(actual.name), predicted: named(predicted.name) };
  return cell.dataset.tip ?? filled(page.wording[actual.name === predicted.name ? "namedRight" : "takenFor"], blanks);
}

/** @param {HTMLTableElement} table @param {string} share counts, total, actual or predicted */
function showShares(table, share) {
  for (const each of all("[data-share]", table)) each.hidden = each.dataset.share !== share.replace("counts", "total");
  for (const cell of all("td[tabindex][data-size]", table)) {
    const { size, actual, predicted, total } = margins(cell);
    const whole = { total, actual: actual.size, predicted: predicted.size }[share];
    write(cell, whole ? show(size / whole, "percent") : show(size, "count"));
  }
}

/** @param {HTMLElement} holder of the switches, and of the tables that they arrange */
export function setUpMatrix(holder) {
  const swap = first("[data-swap]", holder);

  function arrange() {
    const swapped = swap?.getAttribute("aria-pressed") === "true";
    const mode = first(":checked", holder)?.getAttribute("value") ?? "counts";
    const share = { row: swapped ? "predicted" : "actual", column: swapped ? "actual" : "predicted" }[mode] ?? mode;
    holder.classList.toggle("as-shares", mode !== "counts");
    for (const table of /** @type {HTMLTableElement[]} */ (all("table.matrix", holder))) {
      if (swapped !== transposed.has(table)) transpose(table);
      showShares(table, share);
      for (const each of all("[data-swapped]", table)) each.hidden = each.dataset.swapped !== String(swapped);
    }
  }

  /** @param {Event} event */
  function explain(event) {
    const cell = around(event, ".matrix td[tabindex]");
    first("[aria-describedby]", holder)?.removeAttribute("aria-describedby");
    if (!cell) return void (around(event, ".chart") || hideTooltip());
    cell.setAttribute("aria-describedby", "tooltip");
    showTooltip(() => {
      const { left, bottom } = cell.getBoundingClientRect();
      return [cell.isConnected ? sentenceOf(cell) : "", left, bottom - 14];
    });
  }

  swap?.addEventListener("click", () => {
    swap.setAttribute("aria-pressed", String(swap.getAttribute("aria-pressed") !== "true"));
    arrange();
  });
  holder.addEventListener("change", arrange);
  listeners.push((quick) => quick || arrange());
  for (const type of ["pointerover", "focusin", "click"]) holder.addEventListener(type, explain);
  for (const type of ["pointerleave", "focusout"]) holder.addEventListener(type, hideTooltip);
}
