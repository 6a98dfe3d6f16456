// Reads and writes local storage. A value that cannot be stored is held in memory, so the page plays on.

/** The version changes whenever a stored value changes its meaning. */
const PREFIX = "twenty48.v1.";

/** @typedef {"account" | "others" | "ranked" | "practice" | "best" | "won" | "sound"} Key */

/** @type {Map<Key, unknown>} */
const unsaved = new Map();
let onFailure = () => {};

/** @param {() => void} listener called whenever a value could not be stored */
export function whenForgetful(listener) {
  onFailure = listener;
}

/** The stored value, which may be anything, or null. @type {(key: Key) => any} */
export function recall(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Returns whether the value will outlive the page. @type {(key: Key, value: unknown) => boolean} */
export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unsaved.delete(key);
    return true;
  } catch {
    return hold(key, value);
  }
}

/** Keeps a value for this page only, and leaves the stored one alone. @type {(key: Key, value: unknown) => false} */
export function hold(key, value) {
  unsaved.set(key, value);
  onFailure();
  return false;
}

/** @param {Key} key */
export const isHeld = (key) => unsaved.has(key);

/** Calls `listener` when another tab changes `key`. @type {(key: Key, listener: () => void) => void} */
export function watch(key, listener) {
  addEventListener("storage", (event) => {
    if (event.key === PREFIX + key) listener();
  });
}

/** Calls `listener` when Back or Forward revives the page, which has then missed changes. @param {() => void} listener */
export function whenRevived(listener) {
  addEventListener("pageshow", (event) => event.persisted && listener());
}
