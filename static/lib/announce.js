// Says moves and boards in words, for a screen reader.

/** @import {Motion} from "./board.js" */
/** @import {Board} from "./types.js" */
import { byId } from "./dom.js";
import { number } from "./format.js";

/** @param {string} text */
export function announce(text) {
  byId("announcer").textContent = text;
}

/** @type {(motion: Motion, score: number) => string} */
export function describeMove({ slides, spawn }, score) {
  const { from, to } = slides.find((slide) => String(slide.from) !== String(slide.to)) ?? slides[0];
  const direction = from[0] === to[0] ? (to[1] < from[1] ? "Left" : "Right") : to[0] < from[0] ? "Up" : "Down";
  const merges = new Map(slides.filter(({ merged }) => merged).map(({ to, value }) => [String(to), 2 * value]));
  const made = merges.size ? ` Made ${[...merges.values()].join(", ")}. Score ${number(score)}.` : "";
  const fresh = spawn ? ` New ${spawn.value} in row ${spawn.row + 1}, column ${spawn.col + 1}.` : "";
  return `${direction}.${made}${fresh}`;
}

/** @param {Board} board */
export const describeCells = (board) =>
  board.map((values, i) => `Row ${i + 1}: ${values.map((value) => value || "empty").join(", ")}.`).join(" ");
