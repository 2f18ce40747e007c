// Starts the page. A control changes the state, and each listener then shows its part of it.
import { setUpCells, showCells } from "./cells.js";
import { enlivenCharts, showCharts } from "./charts.js";
import { setUpExtras, showExtras } from "./controls/extras.js";
import { setUpFragment, writeFragment } from "./controls/fragment.js";
import { setUpMatrix } from "./controls/matrix.js";
import { setUpSlider, showSlider } from "./controls/slider.js";
import { clearToast } from "./controls/toast.js";
import { setUpControls, showControls } from "./controls.js";
import { all } from "./dom.js";
import { hooks } from "./hooks.js";
import { listeners } from "./state.js";
import { refreshTooltip } from "./tooltip.js";

document.body.classList.add("scripted");
for (const element of all("[data-scripted]")) element.hidden = false;
for (const element of all("[data-unscripted]")) element.hidden = true;
setUpCells();
setUpControls();
setUpSlider();
setUpExtras();

listeners.push(showCells, showControls, showSlider, showExtras, showCharts, writeFragment, clearToast);
for (const setUp of hooks.setUps) setUp();
all("[data-matrix]").forEach(setUpMatrix);
listeners.push(refreshTooltip);
setUpFragment();

// Vega's script comes after this one, so that the controls need not wait for it.
if (document.readyState === "complete") enlivenCharts();
else addEventListener("load", enlivenCharts);
