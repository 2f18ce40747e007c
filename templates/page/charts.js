// Each drawn chart is replaced by a live view of the same spec, which is moved by its signals.
import { DATASETS, movingSignals, rowsOf } from "./charts/inputs.js";
import { followPointer } from "./charts/pointer.js";
import { page } from "./data.js";
import { all, hide, isInSight, watch } from "./dom.js";
import { viewNumber } from "./state.js";

/** @typedef {Chart & {element: HTMLElement, shown: number}} PlacedChart */
/** @type {(PlacedChart & {view: VegaView})[]} */
const liveCharts = [];

/**
 * What the chart should show now: its signals, and its datasets if the view has changed.
 * @param {PlacedChart} chart
 */
function inputsOf(chart) {
  const [number, { spec }] = [viewNumber(chart.scope), page.specs[chart.name]];
  const frame = page.frames[chart.frames[number] ?? -1];
  hide(chart.element, !frame);
  /** @type {Record<string, object[]>} */
  const datasets = {};
  for (const { name } of frame && number !== chart.shown ? spec.data : []) {
    if (name in frame.datasets) datasets[name] = rowsOf(frame.datasets[name]);
    else if (name in DATASETS) datasets[name] = DATASETS[name](chart.name);
  }
  chart.shown = number;
  const known = frame ? { ...movingSignals(chart.name), ...frame.signals } : {};
  const signals = spec.signals.filter(({ name }) => name in known).map(({ name }) => [name, known[name] ?? null]);
  return { datasets, signals: /** @type {Signals} */ (Object.fromEntries(signals)) };
}

/** @param {(typeof liveCharts)[number]} chart */
function showChart(chart) {
  const { datasets, signals } = inputsOf(chart);
  for (const [name, rows] of Object.entries(datasets)) chart.view.data(name, rows);
  for (const [name, value] of Object.entries(signals)) chart.view.signal(name, value);
  return chart.view.runAsync();
}

/** @param {boolean} quick */
export function showCharts(quick) {
  for (const chart of liveCharts) {
    if (!quick || isInSight(chart.element)) showChart(chart);
  }
}

/** @param {HTMLElement} element */
async function enliven(element) {
  const chart = { ...page.charts[Number(element.dataset.number)], element, shown: -1 };
  const [{ spec }, { datasets, signals }] = [page.specs[chart.name], inputsOf(chart)];
  const filled = {
    ...spec,
    config: page.chartConfig,
    data: spec.data.map((each) => (each.name in datasets ? { ...each, values: datasets[each.name] } : each)),
    signals: spec.signals.map((each) => (each.name in signals ? { ...each, value: signals[each.name] } : each)),
  };
  // Drawn aside and then swapped in, so that the picture never blinks.
  const holder = document.createElement("div");
  const plain = { actions: false, defaultStyle: false, tooltip: false, hover: false };
  // With ast, expressions are interpreted, which the page's policy allows. Level 1 logs errors.
  const options = { ...plain, mode: "vega", ast: true, renderer: "svg", logLevel: 1 };
  const live = Object.assign(chart, { view: (await window.vegaEmbed(holder, filled, options)).view });
  liveCharts.push(live);
  await showChart(live);
  holder.removeAttribute("role");
  holder.setAttribute("aria-hidden", "true");
  element.replaceChildren(holder);
  element.dataset.alive = "";
  watch(element);
  followPointer(live);
}

/** All of them, not only those in sight, since any may be printed. One a task keeps input quick. */
export async function enlivenCharts() {
  for (const element of all("[data-number]")) {
    await enliven(element);
    await new Promise((resume) => {
      const channel = new MessageChannel();
      channel.port1.onmessage = resume;
      channel.port2.postMessage(null);
    });
  }
}
