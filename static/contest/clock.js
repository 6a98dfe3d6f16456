// Counts down by the server's time, since the device's own clock may be wrong.

/** @import {Contest} from "../lib/types.js" */

/** The server's time less `performance.now()`, which does not jump when someone sets the device's clock. */
let offsetMs = -Infinity;

/** A reply is always a little old when it arrives, so the one that gives the latest time is the best. @param {Contest} contest */
export function setClock({ now }) {
  offsetMs = Math.max(offsetMs, Date.parse(now) - performance.now());
}

/** Whole seconds until the contest starts or ends, or null if no such time lies ahead. @param {Contest} contest */
export function secondsLeft({ status, starts_at, ends_at }) {
  const time = { waiting: starts_at, running: ends_at, ended: null }[status];
  return time ? Math.max(0, Math.ceil((Date.parse(time) - performance.now() - offsetMs) / 1000)) : null;
}

/** @param {number} seconds */
function digits(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (/** @type {number} */ value) => String(value).padStart(2, "0");
  if (hours >= 24) return `${Math.floor(hours / 24)} d ${hours % 24} h`;
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}

/** What a clock shows: its label and its figures. @type {(contest: Contest) => [string, string]} */
export function countdown(contest) {
  const seconds = secondsLeft(contest);
  if (seconds !== null) return [contest.status === "running" ? "Time left" : "Starts in", digits(seconds)];
  return contest.status === "waiting" ? ["Not started", digits(60 * contest.minutes)] : ["Contest", "Ended"];
}
