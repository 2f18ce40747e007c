// The one tooltip. It keeps the way to its text, not the text, so that it can't go stale.
import { first } from "./dom.js";

const tooltip = first("#tooltip");
/** @type {(() => [string, number, number]) | null} */
let content = null;

export function refreshTooltip() {
  if (!tooltip) return;
  const [text, x, y] = content?.() ?? ["", 0, 0];
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(4, Math.min(x + 14, document.documentElement.clientWidth - width - 4))}px`;
  tooltip.style.top = `${y + height + 22 > innerHeight ? y - height - 14 : y + 18}px`;
}

/** @param {typeof content} describe gives the text, and the point in the window that it is about */
export function showTooltip(describe) {
  content = describe;
  refreshTooltip();
}

export const hideTooltip = () => showTooltip(null);

addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
// The keyboard scrolls to the cell that it reaches. Any other scroll leaves the tooltip's subject behind.
addEventListener("scroll", () => (first("td:focus-visible") ? refreshTooltip() : hideTooltip()), true);
