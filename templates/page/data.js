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
const labels = report.labels.map(({ name }) => name);
/** With several labels a row, a label is explored as one class of many is. */
export const CHOICES = {
  model: report.models.map(({ name }) => name),
  source: report.splits,
  class: labels.length ? labels : report.classes,
};
export const CHOSEN = /** @type {Choice[]} */ (Object.keys(CHOICES));

/**
 * What a choice's picker, and a link, call it.
 * @param {Choice} choice
 */
export const called = (choice) => (choice === "class" && labels.length ? "label" : choice);

/** @param {{model: string, split: string | null}} about */
const placeOf = ({ model, split }) =>
  report.splits.indexOf(split) * CHOICES.model.length + CHOICES.model.indexOf(model);

const labelNumbers = new Map(labels.map((name, number) => [name, number]));
/** @param {{label?: string | null}} about */
const labelOf = ({ label }) => (typeof label === "string" ? labelNumbers.get(label) : undefined);

/** @type {{whole: Result, segments: Result[][], folds: Result[], comparison?: Comparison}[]} */
const entries = [];
for (const whole of report.results.filter((each) => !each.segment && each.fold === null && each.label === null)) {
  entries[placeOf(whole)] = { whole, segments: page.columns.map(() => []), folds: [] };
}
for (const result of report.results) {
  const [{ whole, segments, folds }, label] = [entries[placeOf(result)], labelOf(result)];
  if (label === undefined) {
    if (result.segment) segments[page.columns.indexOf(Object.keys(result.segment).join("+"))].push(result);
    else if (result !== whole) folds.push(result);
  } else if (!result.segment && result.fold === null) {
    whole.one_vs_rest ??= [];
    whole.one_vs_rest[label] = result;
  }
}
for (const each of report.comparisons) if (labelOf(each) === undefined) entries[placeOf(each)].comparison = each;

/**
 * One model on one source.
 * @param {number} model
 * @param {number} source
 */
export const entry = (model, source) => entries[source * CHOICES.model.length + model];

/** @param {Result} result */
export const modelOf = (result) =>
  (report.labels[labelOf(result) ?? -1] ?? report).models[CHOICES.model.indexOf(result.model)];

/** Whether the explorer sets the chosen model beside another. One class of many stands alone. */
export const hasOther = CHOICES.model.length > 1 && report.classes.length === 2;
