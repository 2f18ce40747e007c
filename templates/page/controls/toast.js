// A word at the foot of the window, wherever the page is scrolled to. It stays until the next change or a click.
import { first, write } from "../dom.js";

const toast = first("#toast");

/** @param {string} text */
export const say = (text) => write(toast, text);

export const clearToast = () => say("");

toast?.addEventListener("click", clearToast);
addEventListener("keydown", (event) => event.key === "Escape" && clearToast());
