// Shows the score and the best score.

/** @import {Change} from "../lib/live-game.js" */
/** @import {Game, Player} from "../lib/types.js" */
import { get } from "../lib/api.js";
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

/** Takes the server's best score, which falls when a game is marked as assisted. @param {string} playerId */
export async function refreshBest(playerId) {
  /** @type {Player | null} */
  const player = await get(`/players/${playerId}`).catch(() => null);
  if (!player) return;
  remember("best", null);
  raiseBest(player.best_score);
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
