// Keeps a live list in step with its data. An item keeps its element, so an update takes neither the focus nor a click.

import { betweenTaps } from "./taps.js";

/**
 * @template Item
 * @typedef {{element: HTMLElement, show: (item: Item) => void, drop?: () => void}} Row
 */

/**
 * Returns a function that shows the given items in `parent`.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => Row<Item>} make
 * @returns {(items: Item[]) => void}
 */
export function liveRows(parent, keyOf, make) {
  /** @type {Map<string, Row<Item>>} */
  const rows = new Map();
  /** @type {Item[]} */
  let items = [];
  const update = () => {
    const focused = document.activeElement;
    const keys = new Set(items.map(keyOf));
    for (const [key, row] of rows) {
      if (keys.has(key)) continue;
      row.drop?.();
      row.element.remove();
      rows.delete(key);
    }
    for (const [i, item] of items.entries()) {
      const row = rows.get(keyOf(item)) ?? make(item);
      rows.set(keyOf(item), row);
      row.show(item);
      if (parent.children[i] !== row.element) parent.insertBefore(row.element, parent.children[i]);
    }
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  };
  return (latest) => {
    items = latest;
    betweenTaps(update);
  };
}
