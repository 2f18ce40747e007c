"""The full example in Chromium."""

import shutil
import statistics

from harness import HERE, heading, line
from playwright.sync_api import sync_playwright

import reportgen

WATCH = """
window.seen = {shift: 0};
new PerformanceObserver(list => list.getEntries().forEach(e => seen.shift += e.value))
  .observe({type: "layout-shift", buffered: true});
new MutationObserver(() => {
  if (document.body?.classList.contains("scripted")) seen.controls ??= performance.now();
  const waiting = document.querySelector("[data-number]:not([data-alive])");
  if (seen.controls && !waiting) seen.charts ??= performance.now();
}).observe(document, {subtree: true, attributes: true, attributeFilter: ["class", "data-alive"]});
"""
# From the input until all that is in sight has moved and the page is laid out anew. What is out of
# sight waits until the drag rests, and a threshold that is typed moves everything at once.
DRAG = """async ([place, witness, event]) => {
  const slider = document.getElementById("slider"), box = document.getElementById("threshold");
  const times = [], seen = () => document.querySelector(witness).outerHTML;
  document.querySelector(place).scrollIntoView();
  await new Promise(resume => setTimeout(resume, 300));
  for (let step = 0; step < 60; step++) {
    await new Promise(requestAnimationFrame);
    const [before, start, at] = [seen(), performance.now(), 0.1 + ((step * 7) % 40) / 100];
    if (event === "input") slider.value = slider.max * at;
    else box.value = at.toFixed(2);
    (event === "input" ? slider : box).dispatchEvent(new Event(event));
    for (let turn = 0; turn < 200; turn++) await null;
    document.body.offsetHeight;
    times.push(performance.now() - start);
    if (seen() === before) throw new Error(`${witness} has not moved yet`);
  }
  return times.sort((a, b) => a - b);
}"""
DOT = '[data-chart="{}"] path[fill="#1b2430"][stroke="#ffffff"]'.format
# Where the page is scrolled to, something there that must move, and the event.
STEPS = {
    "A drag's step, at the confusion table": ("#explorer", DOT("roc"), "input"),
    "A drag's step, at the models": ("#models-section", ".changes-table", "input"),
    "A drag's step, at the segments": ("#segments-section", ".pictured", "input"),
    "A drag's step, at the payoff": ("#value-section", DOT("lift"), "input"),
    "The whole page, folds and all": ("#explorer", DOT("lift"), "change"),
}


def run(folder, *_):
    path = folder / "full.html"
    reportgen.evaluate(config=HERE.parent.parent / "examples/doctor_visits.toml").save(path)
    visits = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.add_init_script(WATCH)
            page.goto(path.as_uri())
            page.wait_for_timeout(2500)
            seen = page.evaluate("seen")
            seen["paint"] = page.evaluate(
                "performance.getEntriesByName('first-contentful-paint')[0].startTime"
            )
            for name, step in STEPS.items():
                times = page.evaluate(DRAG, list(step))
                seen[name], seen[name, "slow"] = times[30], times[57]
            visits.append(seen)
            page.close()
    heading(f"The full example ({path.stat().st_size / 1e6:.2f} MB)", "Median of 3 visits")
    for key, name, style in (
        ("paint", "First paint", "{:.0f} ms"),
        ("controls", "Controls live", "{:.0f} ms"),
        ("charts", "Every chart live", "{:.0f} ms"),
        ("shift", "Cumulative layout shift", "{:.3f}"),
    ):
        line(name, style.format(statistics.median(visit[key] for visit in visits)))
    for name in STEPS:
        usual, slow = (statistics.median(v[key] for v in visits) for key in (name, (name, "slow")))
        line(name, f"{usual:.1f} ms, or {slow:.1f} ms at the 95th percentile")
