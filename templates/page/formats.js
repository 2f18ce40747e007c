// The twin of reportgen/text/formats.py. A browser test holds the two equal.
export const DASH = "–";
const MOST_PLACES = 8;

/** @typedef {number | null | undefined} Maybe */

/** @param {Maybe} value @returns {value is number} */
export const isKnown = (value) => Number.isFinite(value);

/** @param {number} value @param {number} places */
function fixed(value, places) {
  const units = BigInt(Math.floor(Math.abs(value) * 10 ** places + 0.5 + 1e-9));
  const digits = units.toString().padStart(places + 1, "0");
  const point = digits.length - places;
  const whole = digits.slice(0, point).replace(/\B(?=(\d{3})+$)/g, ",");
  return (value < 0 && units ? "-" : "") + whole + (places ? `.${digits.slice(point)}` : "");
}

/** @param {number} value @param {number} fewest @param {number} small @param {number} whole */
function telling(value, fewest, small, whole) {
  const size = Math.abs(value);
  let places = fewest;
  for (; places < MOST_PLACES; places++) {
    const step = 1 / 10 ** places;
    const tooSmall = size > 1e-12 && size < small && size < 9.95 * step;
    const looksWhole = whole - size > 1e-12 && whole - size <= 0.5001 * step;
    if (!tooSmall && !looksWhole) break;
  }
  return fixed(value, places);
}

/** @type {Record<string, (value: number) => string>} */
const STYLES = {
  percent: (value) => `${value === 0 || value === 1 ? value * 100 : telling(value * 100, 1, 1, 100)}%`,
  decimal: (value) => telling(value, 3, 0.001, 1),
  ratio: (value) => telling(value, 2, 0.1, 0),
  per100: (value) => STYLES.ratio(value * 100),
  count: (value) =>
    Math.abs(value - Math.round(value)) <= 1e-12 * Math.abs(value) ? fixed(value, 0) : telling(value, 1, 1, 0),
  whole: (value) => (Math.abs(value) >= 10 ? fixed(value, 0) : STYLES.count(value)),
  exact: String,
  p_value: (value) => (value < 0.001 ? "<0.001" : fixed(value, 3)),
};

/** @param {Maybe} value @param {string} style */
export const show = (value, style) => (isKnown(value) ? STYLES[style](value) : DASH);

/** @param {Maybe} low @param {Maybe} high @param {string} style */
export function span(low, high, style) {
  if (!isKnown(low) || !isKnown(high)) return "";
  let ends = [low, high].map((end) => show(end, style === "count" ? "whole" : style));
  for (const places of style === "percent" && low !== high ? [2, 3, 4] : []) {
    if (ends[0] === ends[1]) ends = [low, high].map((end) => `${telling(end * 100, places, 1, 100)}%`);
  }
  return ends.join(" to ");
}

/** @param {Maybe} value @param {string} style */
export function change(value, style) {
  const text = show(value, style === "count" ? "whole" : style).replace("%", " pts");
  return isKnown(value) && value > 0 ? `+${text}` : text;
}

/** @param {Maybe} low @param {Maybe} high @param {string} style */
export function changeSpan(low, high, style) {
  return isKnown(low) && isKnown(high) ? `${change(low, style).replace(" pts", "")} to ${change(high, style)}` : "";
}

/**
 * A number as people type it, such as 0.35, 0,35 or 35%; otherwise NaN.
 * @param {string} text
 */
export function parse(text) {
  const pointed = text
    .trim()
    .replace("−", "-")
    .replace(/(\b0),|,(?=(?:\d{1,2}|\d{4,})\b)/, "$1.");
  const plain = pointed.replace(/\s*%$/, "e-2");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) && isKnown(Number(plain)) ? Number(plain) : Number.NaN;
}

/**
 * A user's name in a sentence. A right-to-left one would pull the numbers after it.
 * @param {string} name
 */
export const isolated = (name) => (/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(name) ? `${name}\u200e` : name);

/** @param {string | null} name */
export const named = (name) => `“${isolated(name ?? "")}”`;

/**
 * One of Python's sentences, with its {blanks} filled.
 * @param {string} text
 * @param {Record<string, string>} blanks
 */
export const filled = (text, blanks) => text.replace(/\{(\w+)\}/g, (_, name) => blanks[name]);
