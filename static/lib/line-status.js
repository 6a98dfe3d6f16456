// The label on the board that says why it is not taking pushes, or is not yet the server's.

import { byId, setText } from "./dom.js";

/** @typedef {"up" | "connecting" | "starting" | "waiting" | "down" | "refused"} Line */

/** @type {Record<Line, string>} */
const LABELS = {
  up: "",
  connecting: "Connecting…",
  starting: "Starting a new game…",
  waiting: "Waiting for the server…",
  down: "Offline. Reconnecting…",
  refused: "The server gave no game",
};

/** @param {Line} line */
export function showLine(line) {
  const label = byId("offline");
  setText(label, LABELS[line]);
  label.hidden = line === "up";
  label.dataset.line = line;
}
