// The reader's choices in the address, so that a link, a new tab and Back all keep them.
import { CHOICES, CHOSEN, called, entry, page } from "../data.js";
import { all, around, first } from "../dom.js";
import { isKnown, named, parse } from "../formats.js";
import { viewInWords } from "../parts/sentences.js";
import { hasOwnGains, initial, state, update } from "../state.js";
import { say } from "./toast.js";

// Safari before 17 throws past 100 changes of the address in 30 s.
const PAUSE = 350;
// A notebook's frame has no address of its own.
const hasAddress = location.protocol !== "about:";
const links = all('a[href^="#"]').map((link) => ({ link, section: link.getAttribute("href")?.slice(1) ?? "" }));
const GAINS = Object.keys(page.gains);
let section = "";

/** @param {string} target the id of a section, or nothing */
function fragment(target) {
  const query = new URLSearchParams();
  for (const what of CHOSEN) {
    if (state[what] !== page.start[what]) query.set(called(what), CHOICES[what][state[what]] ?? "");
  }
  const { goal, threshold, review, confidence, baseRate: prevalence } = state;
  if (goal) query.set("goal", [goal.kind, goal.key, goal.value].join("~"));
  for (const [name, number] of Object.entries({ threshold, review, confidence, prevalence })) {
    if (number !== null) query.set(name, String(number));
  }
  if (hasOwnGains()) query.set("payoff", GAINS.map((name) => state.gains[name]).join("_"));
  if (query.toString() && target) query.set("section", target);
  return query.toString() || target;
}

/**
 * Only a goal that the menu offers.
 * @param {string | null} text
 * @returns {Goal | null}
 */
function goalFrom(text) {
  const [kind, key, typed = ""] = text?.split("~") ?? [];
  const isOffered = all("#goal option").some((option) => option.getAttribute("value") === `${kind}:${key}`);
  return isOffered && parse(typed) >= 0 ? { kind, key, value: parse(typed) } : null;
}

/** @param {URLSearchParams} query */
function choicesIn(query) {
  /** @param {string} name */
  const number = (name) => [parse(query.get(name) ?? "")].find(isKnown) ?? null;
  const gains = (query.get("payoff") ?? "").split("_").map(parse);
  const rate = number("prevalence") ?? 0;
  const found = { ...initial(), goal: goalFrom(query.get("goal")), confidence: number("confidence") };
  found.threshold = found.goal ? null : number("threshold");
  found.review = number("review");
  found.baseRate = rate > 0 && rate < 1 ? rate : null;
  if (gains.length === GAINS.length && gains.every(isKnown)) {
    found.gains = Object.fromEntries(GAINS.map((name, at) => [name, gains[at]]));
  }
  for (const what of CHOSEN.filter((each) => query.has(called(each)))) {
    found[what] = CHOICES[what].indexOf(query.get(called(what)) ?? "");
    // The link's other choices were made for what is gone.
    if (found[what] < 0) return lacking(`no ${called(what)} ${named(query.get(called(what)))}`);
  }
  if (query.has("goal") && !found.goal) return lacking("no such goal as the link's");
  if (found.threshold !== null && !first("#threshold")) return lacking("no threshold to move");
  if (found.review !== null && !first("#review")) return lacking("no review band");
  return { ...found, gone: "" };
}

/** @param {string} what */
const lacking = (what) => ({ ...initial(), gone: `This report has ${what}, so it shows its own view.` });

/** The id of the first part that shows the reader's choices. With many classes, one class's part comes late. */
function firstChanged() {
  const isOfOneClass = state.class !== page.start.class || (state.threshold ?? state.review ?? state.goal) !== null;
  if (entry(0, 0).whole.counts || isOfOneClass) return "explorer";
  if (called("class") === "label") return "labels-section";
  return state.confidence === null ? "classes-section" : "confidence-section";
}

/** @param {string} id */
function goTo(id) {
  const element = document.getElementById(id);
  element?.setAttribute("tabindex", "-1");
  element?.focus({ preventScroll: true });
  element?.scrollIntoView();
}

/** @param {boolean} isArrival whether the page has just been opened */
function readFragment(isArrival) {
  const text = location.hash.slice(1);
  const query = new URLSearchParams(text.includes("=") ? text : "");
  section = text.includes("=") ? (query.get("section") ?? "") : text;
  const { gone, ...choices } = choicesIn(query);
  const before = fragment("");
  update(choices);
  const isOther = fragment("") && fragment("") !== before;
  say(gone || (isOther ? `This link shows ${viewInWords()}.` : ""));
  const isOutOfSight = Number(document.getElementById(firstChanged())?.getBoundingClientRect().top) > innerHeight - 250;
  if (section) goTo(section);
  else if (isArrival && isOther && isOutOfSight) goTo(firstChanged());
}

let written = Number.NEGATIVE_INFINITY;
let timer = 0;

function writeNow() {
  clearTimeout(timer);
  const text = fragment(section);
  if (!hasAddress || text === location.hash.slice(1)) return;
  written = performance.now();
  history.replaceState(null, "", location.href.split("#")[0] + (text && `#${text}`));
}

export function writeFragment() {
  for (const each of links) each.link.setAttribute("href", `#${fragment(each.section)}`);
  clearTimeout(timer);
  timer = setTimeout(writeNow, written + PAUSE - performance.now());
}

export function setUpFragment() {
  addEventListener("hashchange", () => readFragment(false));
  addEventListener("click", (event) => {
    const own = links.find(({ link }) => link === around(event, "a"));
    if (!own || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Back must find the choices as they are now.
    writeNow();
    if (!hasAddress) event.preventDefault();
    if (!hasAddress || own.section === section) goTo(own.section);
  });
  readFragment(true);
}
