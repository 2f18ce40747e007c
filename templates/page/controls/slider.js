// The slider. It runs along the scores' own axis, under their histogram.
import { page, report } from "../data.js";
import { first, on } from "../dom.js";
import { now } from "../numbers/readings.js";
import { explored, moveTo, update, viewNumber } from "../state.js";
import { pointedAt, sameCounts } from "../sweep.js";

const POSITIONS = 1000;
const THUMB = 16;

/** The view's ticks, and where a score lies along the track, from 0 to 1. */
export function axis() {
  const signals = page.frames[page.slider[viewNumber("explorer")] ?? -1].signals;
  /**
   * The charts' symlog scale.
   * @param {unknown} score
   */
  const bent = (score) =>
    Math.sign(Number(score)) * Math.log1p(Math.abs(Number(score) / Number(signals.x_linear_below)));
  const [low, high] = [bent(signals.x_low), bent(signals.x_high)];
  /** @param {number} score */
  const place = (score) => Math.max(0, Math.min((bent(score) - low) / (high - low), 1));
  return { place, ticks: /** @type {number[]} */ (signals.x_ticks) };
}

/** @param {HTMLElement} track */
function drawScale(track) {
  const [{ place, ticks }, { histogram, threshold }] = [axis(), explored()];
  const { start = [], end = [], positives = [], negatives = [] } = histogram ?? {};
  const sizes = positives.map((size, at) => size + negatives[at]);
  const bars = sizes.map((size, at) => {
    // A bar that holds any row stays in sight.
    const top = size ? 1 - Math.max(size / Math.max(...sizes), 0.06) : 1;
    return `M${place(start[at])} 1V${top}H${place(end[at])}V1`;
  });
  for (const path of track.querySelectorAll("path")) path.setAttribute("d", bars.join(""));
  const room = Math.max(...ticks.map((tick) => String(tick).length)) * 7 + 14;
  const stride = Math.ceil((ticks.length * room) / Math.max(track.clientWidth + room, 240));
  const labels = ticks
    .filter((_, at) => at % stride === 0)
    .map((tick) => {
      const label = Object.assign(document.createElement("span"), { textContent: String(tick) });
      label.style.left = `${place(tick) * 100}%`;
      return label;
    });
  first(".ticks", track)?.replaceChildren(...labels);
  track.style.setProperty("--own", String(place(threshold ?? 0)));
}

let drawn = "";

export function showSlider() {
  const [slider, track] = [/** @type {HTMLInputElement | null} */ (first("#slider")), first(".track")];
  if (!slider || !track) return;
  const view = `${viewNumber("explorer")} ${innerWidth}`;
  if (view !== drawn) {
    // A box beside the track has room for the view's longest threshold, so that no drag resizes either.
    const lengths = (now().sweep?.threshold ?? []).map((each) => String(each).length);
    track.parentElement?.style.setProperty("--longest", String(Math.max(...lengths)));
    drawScale(track);
  }
  drawn = view;
  showHandle(slider, first(".flagged", track), now().threshold ?? 0);
}

/**
 * Puts a handle at a threshold, and colours the side of the histogram that passes it.
 * @param {HTMLInputElement} slider
 * @param {HTMLElement | null} scores
 * @param {number} threshold
 */
export function showHandle(slider, scores, threshold) {
  const place = axis().place(threshold);
  slider.value = String(place * POSITIONS);
  slider.setAttribute("aria-valuetext", String(threshold));
  const [left, right] = report.lower_is_positive ? [0, 1 - place] : [place, 0];
  scores?.style.setProperty("clip-path", `inset(0 ${right * 100}% 0 ${left * 100}%)`);
}

/**
 * The next stored threshold at which a count changes, or with an infinite direction an end.
 * @param {Sweep} sweep
 * @param {number} from
 * @param {number} direction
 */
function stepped(sweep, from, direction) {
  const last = sweep.threshold.length - 1;
  let cut = Math.max(0, Math.min(from + direction, last));
  while (cut > 0 && cut < last && sameCounts(sweep, cut, from)) cut += direction;
  return sweep.threshold[cut];
}

/**
 * Lets a handle be dragged, and stepped by the arrow keys, also from its box.
 * @param {string} handle
 * @param {string} box
 * @param {() => number} cut gives its place in the sweep
 * @param {(threshold: number, quick: boolean) => void} move
 */
export function setUpHandle(handle, box, cut, move) {
  on(handle, "input", (slider) => {
    const [{ sweep }, { place }, share] = [now(), axis(), slider.valueAsNumber / POSITIONS];
    if (!sweep) return;
    const pixels = slider.clientWidth - THUMB;
    const pointed = pointedAt(sweep, (at) => Math.abs(place(sweep.threshold[at]) - share) * pixels);
    // Thresholds beyond the axis share its ends, which stand for flagging all and none.
    move(share % 1 ? pointed : sweep.threshold[share * (sweep.threshold.length - 1)], true);
  });
  on(handle, "change", () => update({}));
  on(`${handle}, ${box}`, "keydown", (control, event) => {
    const sideways = control.matches(handle) && { ArrowRight: 1, ArrowLeft: -1, End: 1 / 0, Home: -1 / 0 };
    const direction = { ArrowUp: 1, ArrowDown: -1, ...sideways }[/** @type {KeyboardEvent} */ (event).key];
    const { sweep } = now();
    if (!direction || !sweep) return;
    event.preventDefault();
    move(stepped(sweep, cut(), direction), false);
  });
}

export function setUpSlider() {
  setUpHandle("#slider", "#threshold", () => now().cut, moveTo);
  addEventListener("resize", showSlider);
}
