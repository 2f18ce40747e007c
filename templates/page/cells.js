// Rewrites the numbers that Python wrote, and swaps in the parts it wrote for other views.
const shownParts = new Map();
const liveCells = all("[data-live]");

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function enableLinks(root) {
  for (const button of all("button.link", root)) button.disabled = false;
}

function showParts() {
  for (const element of all("[data-part]")) {
    const { scope, texts } = page.parts[element.dataset.part];
    const text = texts[viewNumber(scope)];
    if (shownParts.has(element) && shownParts.get(element) !== text) {
      // Python made this HTML from the same templates as the page, with users' text escaped.
      element.innerHTML = page.texts[text];
      enableLinks(element);
      element.dispatchEvent(new Event("swapped", { bubbles: true }));
    }
    shownParts.set(element, text);
  }
}

// The report's own interval where the counts are its own; Wilson's for a rate of a simple
// sample; otherwise none, since a stale one would mislead.
function intervalOf(key, now = variables()) {
  const result = explored();
  const isOwn = CELLS.every((cell) => now[cell] === result.counts[cell]);
  if (isOwn && !(key === "payoff" && hasOwnGains())) return [result.metrics[key]?.low, result.metrics[key]?.high];
  const [hits, trials] = rateParts(key, now);
  return trials && isSimple ? wilson(hits, trials) : [];
}

function showCells() {
  const [result, now] = [explored(), variables()];
  const at = {
    now,
    best: result.sweep && { ...countsAt(result.sweep, bestPayoffCut()), ...state.gains },
    confidence: whole().confidence && countsAt(whole().confidence, state.confidence),
  };
  for (const cell of liveCells) {
    write(cell, show(FORMULAS[cell.dataset.live](at[cell.dataset.at ?? "now"]), cell.dataset.style));
  }
  for (const cell of all("[data-interval]")) {
    const key = cell.dataset.interval;
    const { style, undefined: reason } = page.metrics[key];
    const [low, high] = intervalOf(key, now);
    write(cell, Number.isFinite(metricOf(key, now)) ? span(low, high, style) : `undefined: ${reason}`);
  }
  for (const cell of all("[data-restated-interval]")) {
    const own = !isMoved() && state.baseRate === null && result.restated?.[cell.dataset.restatedInterval];
    write(cell, own ? span(own.low, own.high, "percent") : "");
  }
  for (const note of all("[data-moved]")) note.hidden = !isMoved();
  for (const figure of all("[data-unmoved]")) figure.hidden = isMoved();
}
