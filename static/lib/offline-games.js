// Stores the games that were played without the server, until they have been sent to it.
//
// Each game has a key of its own, so two tabs cannot overwrite each other's games.

/** @import {Frame} from "./types.js" */
import { erase, keysStartingWith, recall, remember } from "./storage.js";

/** @typedef {`offline.${string}`} GameKey */
/**
 * @typedef {object} SavedGame
 * @property {string | null} owner the id of its player, or null if the browser had none yet
 * @property {string} seed
 * @property {string} moves as in a replay
 * @property {"open" | "waiting" | "ended"} state an open game comes back after a reload, and a waiting one on request
 * @property {Pick<Frame, "board" | "score" | "turn">} [start] where a practice game stood when it left the server
 */

/** There is one practice game at a time, and it is never sent. @type {GameKey} */
export const PRACTICE_KEY = "offline.practice";

/** @type {(key: GameKey) => SavedGame | null} */
export function savedGame(key) {
  const game = recall(key);
  return /^[0-9a-f]{64}$/.test(game?.seed) && typeof game.moves === "string" ? game : null;
}

/** @returns {[GameKey, SavedGame][]} */
function allGames() {
  return /** @type {GameKey[]} */ (keysStartingWith("offline.")).flatMap((key) => {
    const game = savedGame(key);
    return game ? [/** @type {[GameKey, SavedGame]} */ ([key, game])] : [];
  });
}

/** A player's games that count for the leaderboard, the longest first. @param {string | null} owner */
export const offlineGamesOf = (owner) =>
  allGames()
    .filter(([key, game]) => key !== PRACTICE_KEY && game.owner === owner)
    .sort(([, one], [, other]) => other.moves.length - one.moves.length);

/** @type {(from: string | null, to: string) => void} */
export function handOver(from, to) {
  for (const [key, game] of allGames()) if (game.owner === from) remember(key, { ...game, owner: to });
}

/** @param {string} owner */
export function eraseGamesOf(owner) {
  for (const [key, game] of allGames()) if (game.owner === owner) erase(key);
}
