// Keeps what a page shows in its address, so that a reload or a link shows it again.

/** @import {Board} from "./types.js" */

/** Safari throws if a page rewrites its address more than 100 times in 30 seconds. */
const PAUSE_MS = 350;

/** @type {URL | null} */
let unwritten = null;
let resting = false;

function write() {
  if (unwritten) history.replaceState(history.state, "", unwritten);
  unwritten = null;
}

function writeAndRest() {
  resting = unwritten !== null;
  if (resting) setTimeout(writeAndRest, PAUSE_MS);
  write();
}

// Back must return to what was on screen when a link was followed.
addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && write());
addEventListener("popstate", () => {
  unwritten = null;
});

/** @param {string} key */
export const inAddress = (key) => new URLSearchParams(location.search).get(key);

/** Sets one key of the address, or removes it, with no new entry in the history. @type {(key: string, value: string | null) => void} */
export function keepInAddress(key, value) {
  unwritten ??= new URL(location.href);
  if (value === null) unwritten.searchParams.delete(key);
  else unwritten.searchParams.set(key, value);
  if (!resting) writeAndRest();
}

/** Goes to another view of the same page, from which Back returns. @param {string} search */
export function enterView(search) {
  write();
  history.pushState(null, "", location.pathname + search);
}

/** Tile values with dots between the cells and dashes between the rows. @param {Board} board */
export const boardText = (board) => board.map((row) => row.join(".")).join("-");

/** @param {Board} board */
export const analysisPath = (board) => `analysis?board=${boardText(board)}`;
