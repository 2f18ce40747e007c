// Meeting a limit from the stored sweep, on a rate or on the end of its interval.
const isSimple = !report.sampling.weighted && !report.sampling.clustered;
const BEST_STORED = "This is the best of the stored thresholds.";
const rateParts = (key, counts) => page.metrics[key].rate.map((formula) => FORMULAS[formula](counts));

function wilson(hits, trials) {
  const low = (k) => FORMULAS[page.wilsonLow]({ k, m: trials, z: page.critical });
  return [low(hits), 1 - low(trials - hits)];
}

// 1 - 0.9 is not the float that 0.1 is.
const complement = (share) => Number((1 - share).toFixed(14));
const isAtLeast = (key) => page.metrics[key].direction > 0;

// The end of a rate's interval that a limit is about. With weights or clusters, Python stored it.
function cautiousEnd(key, counts, sweep) {
  if (isSimple) return wilson(...rateParts(key, counts))[isAtLeast(key) ? 0 : 1];
  if (page.mirrors[key]) return complement(cautiousEnd(page.mirrors[key], counts, sweep));
  return sweep[key + (isAtLeast(key) ? "_low" : "_high")]?.[counts.cut] ?? NaN;
}

function limitCut(sweep, key, limit, safely) {
  const meets = (value) => (isAtLeast(key) ? value >= limit : value <= limit);
  const allowed = (counts) => meets(metricOf(key, counts)) && (!safely || meets(cautiousEnd(key, counts, sweep)));
  return bestCut(sweep, page.tradeOffs[key], {}, allowed);
}

// Wilson's end reaches a limit L from a rate p once there are z² L (1 - L) / (p - L)² trials.
function shortfall(sweep, key, limit) {
  let growth = Infinity;
  for (const cut of isSimple && limit % 1 ? sweep.threshold.keys() : []) {
    const [hits, trials] = rateParts(key, countsAt(sweep, cut));
    const spare = (hits / trials - limit) * (isAtLeast(key) ? 1 : -1);
    if (spare > 0) growth = Math.min(growth, (page.critical ** 2 * limit * (1 - limit)) / spare ** 2 / trials);
  }
  if (growth === Infinity) return "No threshold is safe on new data.";
  const [kind, positives, negatives] = [page.needed[key], largest(sweep.tp), largest(sweep.fp)];
  const present = { positives, negatives, cases: positives + negatives }[kind];
  return `To be safe it takes ${show(Math.ceil(present * growth), "whole")} ${kind}, not ${show(present, "whole")}.`;
}

// What making a limit safe costs, against the cut that only just meets it.
function costOfSafety(sweep, plain, safe) {
  const [before, after] = [plain, safe].map((cut) => countsAt(sweep, cut));
  const [extra, one, many] =
    after.fp > before.fp ? [after.fp - before.fp, "false alarm", "false alarms"] : [after.fn - before.fn, "miss", "misses"];
  if (!(extra > 0)) return "";
  return `Safe on new data: ${after.threshold}, with ${show(extra, "whole")} more ${extra === 1 ? one : many}.`;
}

// The cut that meets a limit, if any does, and what to say about it.
function seekLimit(sweep, key, limit, safely) {
  const plain = limitCut(sweep, key, limit, false);
  if (plain === undefined) {
    const values = sweep.threshold.map((_, at) => metricOf(key, countsAt(sweep, at))).filter(Number.isFinite);
    const nearest = isAtLeast(key) ? Math.max(...values) : Math.min(...values);
    return [plain, `No threshold meets that. ${page.metrics[key].name} gets no nearer than ${show(nearest, "percent")}.`];
  }
  // Where Python worked out safe thresholds, it stored the answer to every whole percent too.
  const isExact = sweep.answers === "all" || (!sweep.answers && explored().safe && Number(limit.toFixed(2)) === limit);
  const caveat = isExact ? "" : " " + BEST_STORED;
  if (!isSimple && !sweep.recall_low) return [plain, caveat.trim()];
  const safe = limitCut(sweep, key, limit, true);
  if (safe === undefined) return [safely ? safe : plain, shortfall(sweep, key, limit)];
  return [safely ? safe : plain, ((safely ? "" : costOfSafety(sweep, plain, safe)) + caveat).trim()];
}
