// Makes and finds elements. Strings only ever become text nodes, so a name cannot turn into markup.

/** @typedef {Node | string | null | false} Child */

const FRAME_MS = 20;

/** @param {Child[]} children */
const present = (children) => children.filter((child) => child !== null && child !== false);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | null | (() => unknown)>} [attributes] a function listens to that event
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/**
 * Runs `action` at each click. While a promise that it returns is pending, the control shows that and takes no click.
 * @type {(control: HTMLElement, action: () => unknown) => void}
 */
function listen(control, action) {
  control.addEventListener("click", () => {
    if (control.ariaBusy === "true") return;
    const work = action();
    if (!(work instanceof Promise)) return;
    control.ariaBusy = "true";
    work.finally(() => control.removeAttribute("aria-busy"));
  });
}

/** @type {(label: string, action: () => unknown, kind?: string) => HTMLButtonElement} */
export function button(label, action, kind = "") {
  const control = el("button", { type: "button", class: `button ${kind}` }, label);
  listen(control, action);
  return control;
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/** Leaves the same text alone, which a screen reader would read out again. @type {(element: Element, text: string) => void} */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no fitting #${id}`);
  return /** @type {Kind} */ (element);
}

/** @type {(id: string, action: () => unknown) => void} */
export const onClick = (id, action) => listen(byId(id), action);

/** Whatever plays by itself stops while a dialog is open. */
export const hasDialog = () => document.querySelector("dialog[open]") !== null;

/** Whether the key is the page's to handle: not yet handled, no shortcut, no typing, no open dialog. @param {KeyboardEvent} event */
export function isFreeKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey || event.isComposing || event.defaultPrevented) return false;
  // A slider has a use only for the keys that move it.
  const field = event.key.startsWith("Arrow") ? "input" : "input:not([type=range])";
  if (event.target instanceof Element && event.target.closest(`${field}, textarea, select`)) return false;
  return !hasDialog();
}

export const prefersCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Puts off work that the next frame can do without. @param {() => void} work */
export const afterFrame = (work) => setTimeout(work, FRAME_MS);
