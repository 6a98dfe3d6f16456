// Reads and writes local storage. A value that cannot be stored is held in memory, so the page plays on.

import { site } from "./site.js";

/** The version changes whenever a stored value changes its meaning. */
const ROOT_PREFIX = "twenty48.v1.";
/** Sites under different paths of one host share the browser's storage, and must not share their players. */
const PREFIX = site.root.pathname === "/" ? ROOT_PREFIX : ROOT_PREFIX + site.root.pathname;

/**
 * @typedef {"account" | "others" | "ranked" | "practice" | "ranked-board" | "practice-board" | "ending" | "best"
 *   | "best-of" | "won" | "sound" | "retry-key" | `offline.${string}`} Key
 */

/** @type {Map<Key, unknown>} */
const unsaved = new Map();
let onFailure = () => {};

/** @param {() => void} listener called whenever a value could not be stored */
export function whenForgetful(listener) {
  onFailure = listener;
}

/** @param {string} name */
function read(name) {
  try {
    return JSON.parse(localStorage.getItem(name) ?? "null");
  } catch {
    return null;
  }
}

/** The stored value, which may be anything, or null. @type {(key: Key) => any} */
export const recall = (key) => (unsaved.has(key) ? unsaved.get(key) : read(PREFIX + key));

/** What a site at the root of this host has stored, if this site is under a path. @type {(key: Key) => any} */
export const recallFromRoot = (key) => (PREFIX === ROOT_PREFIX ? null : read(ROOT_PREFIX + key));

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

/** @param {Key} key */
export function erase(key) {
  unsaved.delete(key);
  try {
    localStorage.removeItem(PREFIX + key);
  } catch {
    // Storage that is forbidden holds nothing.
  }
}

/** @param {string} start */
export function keysStartingWith(start) {
  /** @type {string[]} */
  const keys = [...unsaved.keys()];
  try {
    for (const name of Object.keys(localStorage)) if (name.startsWith(PREFIX)) keys.push(name.slice(PREFIX.length));
  } catch {
    // As above.
  }
  return [...new Set(keys)].filter((key) => key.startsWith(start));
}

/** Calls `listener` when another tab changes `key`. @type {(key: Key, listener: () => void, signal?: AbortSignal) => void} */
export function watch(key, listener, signal) {
  addEventListener("storage", (event) => event.key === PREFIX + key && listener(), { signal });
}

/** Calls `listener` when Back or Forward revives the page, which has then missed changes. @param {() => void} listener */
export function whenRevived(listener) {
  addEventListener("pageshow", (event) => event.persisted && listener());
}
