// Looking things up in a stored sweep. Nothing is ever interpolated.
const report = JSON.parse(document.getElementById("report-data").textContent);
const page = JSON.parse(document.getElementById("page-data").textContent);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const largest = (column) => Math.max(column[0], column.at(-1));

function countsAt(sweep, cut) {
  const counts = { threshold: sweep.threshold[cut] };
  for (const suffix of sweep.tp_rows ? ["", "_rows"] : [""]) {
    const [tp, fp] = [sweep["tp" + suffix], sweep["fp" + suffix]];
    counts["tp" + suffix] = tp[cut];
    counts["fp" + suffix] = fp[cut];
    counts["fn" + suffix] = largest(tp) - tp[cut];
    counts["tn" + suffix] = largest(fp) - fp[cut];
  }
  return counts;
}

const sameCounts = (sweep, one, other) => sweep.tp[one] === sweep.tp[other] && sweep.fp[one] === sweep.fp[other];

// The stored cut for a threshold, and whether its counts are known to be that threshold's.
function locate(sweep, threshold, singlePrecision) {
  if (sweep.scores) {
    const compared = singlePrecision ? Math.fround(threshold) : threshold;
    const tiesAreLower = report.inclusive === report.lower_is_positive;
    return [sweep.scores.filter((score) => score < compared || (tiesAreLower && score === compared)).length, true];
  }
  const stored = sweep.threshold;
  const after = Math.min(stored.filter((each) => each < threshold).length, stored.length - 1);
  if (after === 0 || stored[after] <= threshold) return [after, true];
  const nearerBefore = threshold - stored[after - 1] < stored[after] - threshold;
  return [after - nearerBefore, sameCounts(sweep, after - 1, after)];
}

const metricOf = (key, variables) => FORMULAS[page.metrics[key].formula](variables);

// The best cut for a metric among those allowed, with ties settled as Python settles them.
function bestCut(sweep, key, constants, allowed = () => true) {
  const top = (rows, merit, slack) => {
    const best = Math.max(...rows.map(merit));
    return rows.filter((row) => merit(row) >= best - slack(best));
  };
  const merit = (row) => metricOf(key, row) * page.metrics[key].direction;
  let rows = sweep.threshold.map((_, cut) => Object.assign(countsAt(sweep, cut), constants, { cut }));
  rows = rows.filter((row) => Number.isFinite(merit(row)) && allowed(row));
  rows = top(rows, merit, (best) => Math.abs(best) * page.tie);
  rows = top(rows, (row) => metricOf("informedness", row) || 0, () => page.tie);
  rows = top(rows, (row) => -row.tp - row.fp, () => 0);
  return (rows.find((row) => sweep.preferred?.includes(row.cut)) ?? rows[0])?.cut;
}
