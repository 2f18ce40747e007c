// The table of several labels: its rows, their small pictures, and the button that shows them all.
import { entry, page, report } from "../data.js";
import { all, first, on } from "../dom.js";
import { hooks } from "../hooks.js";
import { Reading } from "../numbers/reading.js";
import { KINDS } from "../numbers/readings.js";
import { state, update } from "../state.js";
import { countBelow } from "../sweep.js";

/** @param {number} at */
const resultOf = (at) => /** @type {Result[]} */ (entry(state.model, state.source).whole.one_vs_rest)[at];

KINDS.label = (at) => Reading.of(resultOf(at), resultOf(at).counts, resultOf(at).metrics);

/**
 * The twin of `picture` in render/sections/label_rows.py.
 * @param {Element} picture
 * @param {Result} result
 */
function draw(picture, { sweep, metrics }) {
  const [frame, path, dot] = picture.children;
  const [left, top, width, height] = ["x", "y", "width", "height"].map((name) => Number(frame.getAttribute(name)));
  /** @param {number} recall @param {number} precision */
  const place = (recall, precision) => [left + recall * width, top + (1 - precision) * height].map((x) => x.toFixed(1));
  const [recall, precision, steps] = [metrics.recall.value, metrics.precision.value, page.constants.pictureSteps];
  const [tp, fp] = [sweep?.tp ?? [], sweep?.fp ?? []].map((own) =>
    report.lower_is_positive ? own : [...own].reverse(),
  );
  const points = Array.from({ length: sweep && recall !== null ? steps + 1 : 0 }, (_, step) => {
    const cut = countBelow(tp, (caught) => !caught || caught < (step / steps) * tp[tp.length - 1]);
    return place(step / steps, tp[cut] / (tp[cut] + fp[cut])).join(" ");
  });
  path.setAttribute("d", points.length ? `M${points.join("L")}` : "");
  path.setAttribute("stroke", page.colours[state.model]);
  const [cx, cy] = place(recall ?? 0, precision ?? 0);
  const r = recall === null || precision === null ? "0" : "2.6";
  for (const [name, value] of Object.entries({ cx, cy, r })) dot.setAttribute(name, value);
}

// They change only with their rows, which is when a section is searched again.
hooks.pictures.push((section) => {
  for (const row of all('tr[data-of^="label:"]', section)) {
    const picture = first("svg", row);
    if (picture) draw(picture, resultOf(Number(row.dataset.of?.split(":")[1])));
  }
  return () => {};
});

hooks.setUps.push(() => {
  const label = first("#all-labels")?.textContent;
  on("#all-labels", "click", (button) => {
    update({ isUncut: !state.isUncut });
    button.textContent = state.isUncut ? "Show fewer" : (label ?? "");
    if (!state.isUncut) button.scrollIntoView({ block: "center" });
  });
});
