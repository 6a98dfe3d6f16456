// Messages that stay on the page until they are dismissed, replaced or no longer true.

/** @import {Child} from "./dom.js" */
import { byId, el, fill } from "./dom.js";

/** @type {Map<string, HTMLElement>} */
const shown = new Map();

/** Shows a notice in place of any other on the same topic. @type {(topic: string, ...content: Child[]) => void} */
export function notify(topic, ...content) {
  const text = el("p", {}, ...content);
  const notice = shown.get(topic) ?? byId("notices").appendChild(el("div", { class: "notice" }));
  // A screen reader would read a repeated notice out again.
  if (notice.textContent === text.textContent) return;
  const click = () => dismiss(topic);
  fill(
    notice,
    text,
    el("button", { type: "button", class: "button plain icon close", "aria-label": "Dismiss", click }),
  );
  shown.set(topic, notice);
}

/** @param {string} topic */
export function dismiss(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}
