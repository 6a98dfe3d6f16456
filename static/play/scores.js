// Shows the score, and the best score of the browser's present player.

/** @import {Picture} from "../lib/remote-game.js" */
/** @import {Game, Player} from "../lib/types.js" */
import { currentAccount, otherAccounts } from "../lib/account.js";
import { get } from "../lib/api.js";
import { byId, prefersCalm, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { persistently } from "../lib/patience.js";
import { recall, remember, watch } from "../lib/storage.js";

let shown = { owner: "", best: 0 };
/** The score on screen, if its game counts. It may be a move ahead of the server, so it is never stored. */
let onScreen = 0;
/** @type {Animation | undefined} */
let rising;

const playerId = () => currentAccount()?.id ?? "";

/** A best score with no owner is from before the browser had a player, or from a release that stored no owner. */
function storedBest() {
  const owner = recall("best-of");
  const isOwn = owner ? owner === playerId() : otherAccounts().length === 0;
  return isOwn && Number.isSafeInteger(recall("best")) ? recall("best") : 0;
}

/** Raises the stored best score, and never lowers one that another tab stored. @param {number} score */
export function raiseBest(score) {
  const stored = storedBest();
  shown = { owner: playerId(), best: Math.max(stored, score) };
  if (shown.best > stored || recall("best-of") !== shown.owner) {
    remember("best", shown.best);
    remember("best-of", shown.owner);
  }
  showBest();
}

const showBest = () => setText(byId("best"), number(Math.max(shown.best, onScreen)));

/** Takes the server's best score, which falls when a game is marked as assisted. @param {string} id the player's */
export async function refreshBest(id) {
  /** @type {Player | null} */
  const player = await persistently(() => get(`/players/${id}`)).catch(() => null);
  if (player?.id !== playerId()) return;
  remember("best", null);
  onScreen = 0;
  raiseBest(player.best_score);
}

watch("best", () => raiseBest(recall("best") === null || shown.owner !== playerId() ? 0 : shown.best));

/** @param {Game} game */
export function countForBest({ mode, assisted, player, score }) {
  const isOwn = !player.id || player.id === playerId();
  raiseBest(isOwn && mode !== "practice" && !assisted ? score : 0);
}

/** @param {Picture} picture @param {boolean} counts whether its game can set the best score */
export function showScore({ score, motion }, counts) {
  onScreen = counts ? score : 0;
  showBest();
  setText(byId("score"), number(score));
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
