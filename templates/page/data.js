// The report that the page embeds, and its results by model, source and column.

/** @param {string} id */
async function embedded(id) {
  const { type, text } = /** @type {HTMLScriptElement} */ (document.getElementById(id));
  if (type === "application/json") return JSON.parse(text);
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @type {SavedReport} */
export const report = await embedded("report-data");
/** @type {PageData} */
export const page = await embedded("page-data");

export const CELLS = ["tp", "fp", "fn", "tn"];
export const CHOICES = { model: report.models.map(({ name }) => name), source: report.splits, class: report.classes };
export const CHOSEN = /** @type {Choice[]} */ (Object.keys(CHOICES));

/** @param {{model: string, split: string | null}} about */
const placeOf = ({ model, split }) =>
  report.splits.indexOf(split) * CHOICES.model.length + CHOICES.model.indexOf(model);

/** @type {{whole: Result, segments: Result[][], comparison?: Comparison}[]} */
const entries = [];
for (const result of report.results) {
  if (!result.segment) entries[placeOf(result)] = { whole: result, segments: page.columns.map(() => []) };
}
for (const result of report.results) {
  const column = Object.keys(result.segment ?? {}).join("+");
  if (result.segment) entries[placeOf(result)].segments[page.columns.indexOf(column)].push(result);
}
for (const comparison of report.comparisons) entries[placeOf(comparison)].comparison = comparison;

/**
 * One model on one source.
 * @param {number} model
 * @param {number} source
 */
export const entry = (model, source) => entries[source * CHOICES.model.length + model];

/** @param {Result} result */
export const modelOf = (result) => report.models[CHOICES.model.indexOf(result.model)];
