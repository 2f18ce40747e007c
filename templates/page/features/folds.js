// The folds of a cross-validation: their dots, their curves, and the test over them.
import { DATASETS, thinned } from "../charts/inputs.js";
import { CHOICES, entry, page, report } from "../data.js";
import { all, first, write } from "../dom.js";
import { change, isKnown, named, show } from "../formats.js";
import { hooks } from "../hooks.js";
import { sum } from "../numbers/intervals.js";
import { Reading } from "../numbers/reading.js";
import { challenger, KINDS, once, reading, sharedThreshold } from "../numbers/readings.js";
import { draw } from "../parts/whiskers.js";
import { state } from "../state.js";

/** Of all the folds' curves together. */
const MOST_POINTS = 4000;

/** The source on display if it has folds, or else the first that has. */
const source = () => [state.source, ...CHOICES.source.keys()].find((each) => entry(0, each).folds.length) ?? 0;

/**
 * A model's whole, and then its folds, at the threshold on display.
 * @param {number} model
 */
const readings = (model) =>
  once(`folds of ${model}`, () => {
    const { whole, folds } = entry(model, source());
    const threshold = sharedThreshold(folds, reading(`model:${model}`).threshold);
    return [whole, ...folds].map((result) => new Reading(result, threshold));
  });

KINDS.pooled = () => readings(state.model)[0];
KINDS.fold = (at) => readings(state.model)[at + 1];

DATASETS.fold_curves = () =>
  entry(state.model, state.source)
    .folds.slice(0, page.constants.mostFolds)
    .flatMap(({ sweep }, fold, { length: folds }) =>
      thinned(sweep, MOST_POINTS / folds).map((row) => ({ ...row, fold, folds })),
    );

/** @param {number[]} values */
function meanAndDeviation(values) {
  const mean = sum(values, (each) => each) / values.length;
  return [mean, values.length > 1 ? Math.sqrt(sum(values, (each) => (each - mean) ** 2) / (values.length - 1)) : NaN];
}

/**
 * The twin of `strip` in render/sections/fold_rows.py.
 * @param {HTMLElement} row
 */
function showStrip(row) {
  const [key, strip] = [row.dataset.folds ?? "", first(".strip", row)];
  const folds = readings(state.model).filter((each, at) => at && each.value(key) !== null);
  const [values, { style }] = [folds.map((each) => Number(each.value(key))), page.metrics[key]];
  const [low, high, [mean, sd]] = [Math.min(...values), Math.max(...values), meanAndDeviation(values)];
  for (const [name, value] of Object.entries({ low, high, mean, sd })) {
    write(first(`[data-spread=${name}]`, row), name === "sd" ? change(sd, style).replace("+", "") : show(value, style));
  }
  if (!strip) return;
  /** @param {number} value */
  const place = (value) => (high > low ? Math.max(0, Math.min((value - low) / (high - low), 1)) : 0.5 + 0 * value);
  const dots = all(".dot", strip);
  for (const spare of dots.splice(values.length)) spare.remove();
  folds.forEach(({ result }, at) => {
    const dot = dots[at] ?? strip.appendChild(Object.assign(document.createElement("i"), { className: "dot" }));
    dot.style.left = `${place(values[at]) * 100}%`;
    dot.title = `Fold ${named(result.fold)}: ${show(values[at], style)}`;
  });
  draw(strip, [undefined, place(mean - (sd || 0)), place(mean + (sd || 0)), place(mean)]);
}

hooks.pictures.push((section) => {
  const rows = all("[data-folds]", section);
  return () => rows.forEach(showStrip);
});

/**
 * The chance that Student's t lies further than this from 0, by the finite series for whole degrees of freedom.
 * @param {number} t
 * @param {number} degrees
 */
function studentTails(t, degrees) {
  const [angle, isOdd] = [Math.atan(t / Math.sqrt(degrees)), degrees % 2];
  let [series, term] = [0, Math.cos(angle) ** isOdd];
  for (let power = isOdd; power < degrees; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  return 1 - (isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series);
}

/** @param {number} degrees */
function studentCritical(degrees) {
  let [low, high] = [0, 1e6];
  for (let step = 0; step < 60; step++) {
    const middle = (low + high) / 2;
    if (studentTails(middle, degrees) > 1 - report.level) low = middle;
    else high = middle;
  }
  return high;
}

/** @param {Reading} reading */
const sizeOf = ({ variables: { tp, fp, fn, tn } }) => tp + fp + fn + tn;

// The twin of findings/folds/spread.py: a change is claimed only if the corrected t test shows it too.
hooks.retested = (found, key) => {
  if (source() !== state.source) return found;
  const [[whole, ...news], [, ...olds]] = [challenger(), 0].map(readings);
  const changes = news.flatMap((fold, at) => {
    const [now, before] = [fold.value(key), olds[at].value(key)];
    const scale = key === "payoff" ? sizeOf(whole) / sizeOf(fold) : 1;
    return now === null || before === null ? [] : [(now - before) * scale];
  });
  const [[mean, sd], tested] = [meanAndDeviation(changes), sum(news, sizeOf) / news.length];
  const error = sd * Math.sqrt(1 / changes.length + (sizeOf(whole) > tested ? tested / (sizeOf(whole) - tested) : 1));
  const unclear = found.verdict && "unclear";
  if (!isKnown(error)) return { value: found.value, verdict: unclear };
  const degrees = changes.length - 1;
  const [reach, p] = [studentCritical(degrees) * error, studentTails(Math.abs(mean) / error, degrees)];
  const isSure = mean * Number(found.value) > 0 && p * (CHOICES.model.length - 1) < 1 - report.level;
  const [low, high] = [Math.min(Number(found.low), mean - reach), Math.max(Number(found.high), mean + reach)];
  const widest = page.metrics[key].widest ?? Number.POSITIVE_INFINITY;
  const verdict = isSure ? found.verdict : unclear;
  return { value: found.value, low: Math.max(low, -widest), high: Math.min(high, widest), verdict };
};
