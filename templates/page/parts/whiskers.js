// Dots with their intervals, set in a table's rows. The twin of render/sections/whiskers.py.
import { page } from "../data.js";
import { all, hide, write } from "../dom.js";
import { isKnown } from "../formats.js";
import { changeIn, reading } from "../numbers/readings.js";

/**
 * Places are shares of the width. With no `value` at all, the dots are left alone.
 * @param {HTMLElement} whisker
 * @param {(number | null | undefined)[]} places
 */
export function draw(whisker, [value, low, high, reference]) {
  const [line, range, dot] = /** @type {HTMLElement[]} */ ([...whisker.children]);
  /** @param {HTMLElement} part @param {number | null | undefined} left */
  const place = (part, left) => {
    hide(part, !isKnown(left));
    part.style.left = `${Number(left) * 100}%`;
  };
  place(line, reference);
  place(range, low);
  if (value !== undefined) place(dot, value);
  range.style.width = `${(Number(high) - Number(low)) * 100}%`;
}

/**
 * A metric's whiskers share an axis from 0 to a round share.
 * @param {HTMLElement} axis
 * @param {HTMLElement[]} whiskers
 */
function showRates(axis, whiskers) {
  const key = axis.dataset.axis ?? "";
  const found = whiskers.map((each) => reading(each.closest("tr")?.dataset.of ?? "now").estimate(key));
  const highest = Math.max(0, ...found.map(({ value, high }) => high ?? value ?? 0));
  const [top, overall] = [page.whiskerTops.find((each) => each >= highest) ?? 1, reading("segmented").value(key)];
  write(axis, `${Number((top * 100).toPrecision(6))}%`);
  found.forEach(({ value, low, high }, at) => {
    const places = [value, low, high, overall].map((each) => (isKnown(each) ? each / top : null));
    draw(whiskers[at], places);
  });
}

/**
 * Each change has its own scale, with no change in the middle and better to the right.
 * @param {HTMLElement} whisker
 */
function showChange(whisker) {
  const key = whisker.dataset.changeWhisker ?? "";
  const { value, low, high } = changeIn(key);
  const reach = Math.max(...[value, low, high].map((each) => Math.abs(each ?? 0))) || 1;
  const { direction } = page.metrics[key];
  const [dot, one, other] = [value, low, high].map((x) => (isKnown(x) ? 0.5 + (x * direction) / reach / 2 : null));
  draw(whisker, [dot, ...(direction > 0 ? [one, other] : [other, one]), 0.5]);
}

/**
 * Finds a section's whiskers, and gives a function that moves them.
 * @param {HTMLElement} section
 */
export function whiskersIn(section) {
  const changes = all("[data-change-whisker]", section);
  const rates = all("[data-axis]", section).map((axis) => ({
    axis,
    whiskers: all(`tr:not([hidden]) [data-whisker="${axis.dataset.axis}"]`, section),
  }));
  return () => {
    for (const { axis, whiskers } of rates) showRates(axis, whiskers);
    changes.forEach(showChange);
  };
}
