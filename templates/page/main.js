// Starts the page. A control changes the state, and each listener then shows its part of it.
import { showCells } from "./cells.js";
import { enlivenCharts, showCharts } from "./charts.js";
import { setUpFragment, writeFragment } from "./controls/fragment.js";
import { setUpSlider, showSlider } from "./controls/slider.js";
import { setUpControls, showControls } from "./controls.js";
import { all } from "./dom.js";
import { setUpExtras, showExtras } from "./extras.js";
import { setUpMatrix } from "./matrix.js";
import { listeners } from "./state.js";
import { refreshTooltip } from "./tooltip.js";

document.body.classList.add("scripted");
for (const element of all("[data-scripted]")) element.hidden = false;
for (const element of all("[data-unscripted]")) element.hidden = true;
setUpControls();
setUpSlider();
setUpExtras();

listeners.push(showCells, showControls, showSlider, showExtras, showCharts, writeFragment);
all("[data-matrix]").forEach(setUpMatrix);
listeners.push(refreshTooltip);
// Once for the view that Python wrote, so that the parts of any other are known to differ from it.
showCells(true);
setUpFragment();

// Vega's script comes after this one, so that the controls need not wait for it.
if (document.readyState === "complete") enlivenCharts();
else addEventListener("load", enlivenCharts);
