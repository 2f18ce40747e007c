// A group against its column's reference group: the twin of render/sections/reference_rows.py.
import { page, report } from "../data.js";
import { change, changeSpan, DASH, isKnown, show, span } from "../formats.js";
import { once, segments } from "./readings.js";

/** @typedef {import("./reading.js").Reading} Reading */

/** @param {Result} result */
function referenceOf({ model, split, segment }) {
  const column = Object.keys(segment ?? {}).join("+");
  const own = report.segmentations.find((s) => s.model === model && s.split === split && s.column === column);
  const wanted = JSON.stringify(own?.reference);
  return segments()[page.columns.indexOf(column)]?.find(({ result }) => JSON.stringify(result.segment) === wanted);
}

/**
 * The least ratio of a to b that their intervals allow. The twin of stats/differences.py.
 * @param {number} a @param {number} down @param {number} b @param {number} up
 */
function leastRatio(a, down, b, up) {
  const room = a * a - down * down;
  return room > 0 ? room / (a * b + Math.sqrt(room * up * up + b * b * down * down)) : 0;
}

/**
 * @param {Reading} reading
 * @param {string} key
 * @returns {Record<string, string>}
 */
export function againstReference(reading, key) {
  const { result } = reading;
  const reference = once(`reference:${Object.keys(result.segment ?? {})}`, () => referenceOf(result));
  const none = { gap: DASH, gapRange: "", ratio: "", ratioRange: "" };
  if (reference?.result === result) return { ...none, gap: "reference" };
  // A small segment may be stored only at another threshold, where any rate would differ.
  if (!reference || reading.isNear || reference.isNear) return none;
  const [[a, down, up], [b, below, above]] = [reading, reference].map((each) => {
    const { value, low, high } = each.estimate(key);
    const known = value ?? Number.NaN;
    return [known, known - (low ?? Number.NaN), (high ?? Number.NaN) - known];
  });
  if (!isKnown(a - b)) return { ...none, ratio: DASH };
  const { style } = page.metrics[key];
  const [least, most] = [leastRatio(a, down, b, above), 1 / leastRatio(b, below, a, up)];
  const hasEnds = isKnown(down + below);
  return {
    gap: change(a - b, style),
    gapRange: hasEnds ? changeSpan(a - b - Math.hypot(down, above), a - b + Math.hypot(up, below), style) : "",
    ratio: b > 0 ? show(a / b, "ratio") : DASH,
    ratioRange: hasEnds && b > 0 && Number.isFinite(most) ? span(least, most, "ratio") : "",
  };
}
