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
  const only = node?.firstChild;
  // A text node that is kept is cheaper to lay out than a new one.
  if (only instanceof Text && !only.nextSibling) {
    if (only.data !== text) only.data = text;
  } else if (node && node.textContent !== text) node.textContent = text;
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

/** @param {HTMLElement} element @param {boolean} isHidden */
export const hide = (element, isHidden) => element.toggleAttribute("hidden", isHidden);

/** @type {WeakSet<Element>} */
const outOfSight = new WeakSet();
const sight = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) outOfSight[isIntersecting ? "delete" : "add"](target);
  },
  { rootMargin: "50px" },
);

/**
 * From now on `isInSight` knows of this element, without forcing a layout.
 * @param {Element} element
 */
export const watch = (element) => sight.observe(element);

/** @param {Element} element */
export const isInSight = (element) => !outOfSight.has(element);
