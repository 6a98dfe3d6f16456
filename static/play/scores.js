// Shows the score and the best score, and says each move in words for a screen reader.

/** @import {Change} from "../lib/live-game.js" */
/** @import {Motion} from "../lib/board.js" */
/** @import {Game} from "../lib/types.js" */
import { byId, prefersCalm } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { recall, remember, watch } from "../lib/storage.js";

let best = 0;
/** @type {Animation | undefined} */
let rising;

/** Raises the stored best score, and never lowers one that another tab stored. @param {number} score */
export function raiseBest(score) {
  const stored = Number.isSafeInteger(recall("best")) ? recall("best") : 0;
  if (score > stored) remember("best", score);
  best = Math.max(stored, score);
  byId("best").textContent = number(best);
}

watch("best", () => raiseBest(recall("best") === null ? 0 : best));

/** @param {Game} game */
export const countForBest = (game) => raiseBest(game.mode === "ranked" && !game.assisted ? game.score : 0);

/** @param {Change} change */
export function showScore({ game, motion }) {
  byId("score").textContent = number(game.score);
  countForBest(game);
  if (!motion?.gained || prefersCalm()) return;
  const gain = byId("gain");
  gain.dataset.text = `+${number(motion.gained)}`;
  // Two animations of one element would take both off the compositor.
  rising?.cancel();
  rising = gain.animate(
    { opacity: [1, 1, 0], translate: ["0 0.2em", "0 -0.5em"] },
    { duration: 600, easing: "ease-out" },
  );
}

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

/** @param {Game} game */
export function describeBoard({ board, score }) {
  const rows = board.map((values, i) => `Row ${i + 1}: ${values.map((value) => value || "empty").join(", ")}.`);
  return `${rows.join(" ")} Score ${number(score)}.`;
}
