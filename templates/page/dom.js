// Short ways to the document.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} root
 */
export function all(selector, root = document) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} root
 */
export function first(selector, root = document) {
  return /** @type {T | null} */ (root.querySelector(selector));
}

/**
 * The nearest element around an event's target that fits.
 * @param {Event} event
 * @param {string} selector
 */
export function around(event, selector) {
  const { target } = event;
  return target instanceof Element ? /** @type {HTMLElement | null} */ (target.closest(selector)) : null;
}

/**
 * Text that has not changed is left alone, which spares a layout.
 * @param {Node | null} node
 * @param {string} text
 */
export function write(node, text) {
  if (node && node.textContent !== text) node.textContent = text;
}

/**
 * Listens on each control that fits, if the report has any.
 * @param {string} selector
 * @param {string} type
 * @param {(control: HTMLInputElement, event: Event) => void} action
 */
export function on(selector, type, action) {
  for (const control of /** @type {HTMLInputElement[]} */ (all(selector))) {
    control.addEventListener(type, (event) => action(control, event));
  }
}
