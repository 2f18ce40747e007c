// The threshold's controls and the pickers.
const byId = (id) => document.getElementById(id);
const on = (id, type, action) => byId(id)?.addEventListener(type, action);
// 57 / 100 is the float that 0.57 is; for 0.1 / 100 only moving the point gives it.
const fromPercent = (field) => Number((field.valueAsNumber / 100).toPrecision(15));

function showControls(message) {
  for (const picker of all("[data-pick]")) picker.value = state[picker.dataset.pick];
  const { sweep } = explored();
  if (!sweep || !byId("threshold")) return;
  const slider = byId("slider");
  slider.max = sweep.threshold.length - 1;
  slider.value = state.cut;
  slider.setAttribute("aria-valuetext", state.threshold);
  byId("own-mark").style.setProperty("--place", ownCut(explored()) / slider.max);
  byId("threshold").value = state.threshold;
  byId("reset").disabled = !isMoved() && !hasOwnGains() && state.baseRate === null;
  write(byId("status"), message);
  if (!seeking) byId("goal").value = "";
  byId("goal-field").hidden = !byId("goal").selectedOptions[0].dataset.start;
}

// While a goal sets the threshold it stays chosen; any other change clears it.
let seeking = false;
function seekGoal() {
  const [kind, key] = byId("goal").value.split(":");
  const [field, { sweep }] = [byId("goal-value"), explored()];
  let [cut, message] = [undefined, ""];
  if (kind === "max") {
    cut = bestCut(sweep, key, state.gains);
    if (cut === undefined) message = `${page.metrics[key].name} is undefined at every threshold.`;
  } else if (kind && !(field.valueAsNumber >= 0)) {
    message = "Give a number, 0 or more.";
  } else if (kind === "limit") {
    const [rate, end] = key.split(".");
    [cut, message] = seekLimit(sweep, rate, fromPercent(field), Boolean(end));
  } else if (kind === "cost") {
    state.gains = { gain_tp: 0, gain_fp: -field.valueAsNumber, gain_fn: -1, gain_tn: 0 };
    cut = bestPayoffCut();
  }
  if (cut !== undefined) moveToCut(cut);
  if (cut !== undefined && kind !== "limit" && sweep.answers === "near") message = BEST_STORED;
  seeking = true;
  changed(message);
  seeking = false;
}

// The next stored cut at which something changes.
function step(direction) {
  const { sweep } = explored();
  let cut = state.cut + direction;
  while (sweep.threshold[cut + direction] !== undefined && sameCounts(sweep, cut, state.cut)) cut += direction;
  moveToCut(cut);
  changed();
}

function setUpControls() {
  for (const picker of all("[data-pick]")) {
    picker.addEventListener("change", () => pick(picker.dataset.pick, Number(picker.value)));
  }
  on("threshold", "change", ({ target }) =>
    changed(Number.isFinite(target.valueAsNumber) ? moveToThreshold(target.valueAsNumber) : "Give a number."),
  );
  on("threshold", "keydown", (event) => {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    step(direction);
  });
  on("slider", "input", ({ target }) => {
    moveToCut(target.valueAsNumber);
    changed();
  });
  on("reset", "click", () => {
    Object.assign(state, { gains: page.gains, baseRate: null });
    moveToOwn();
    byId("slider").focus({ preventScroll: true });
    changed();
  });
  let lastKind = "";
  on("goal", "change", ({ target }) => {
    // Going from a limit to its safe form, or back, keeps the number.
    const kind = target.value.split(".")[0];
    if (kind !== lastKind || !byId("goal-value").value) byId("goal-value").value = target.selectedOptions[0].dataset.start ?? "";
    lastKind = kind;
    write(byId("goal-unit"), target.value.startsWith("cost") ? "× a miss" : "%");
    seekGoal();
  });
  on("goal-value", "change", seekGoal);
}
