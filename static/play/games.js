// Chooses the server's game that the page plays. A browser has one active ranked game, and one practice game for each seed.

/** @import {Account} from "../lib/account.js" */
/** @import {Game} from "../lib/types.js" */
import { call, get, isProblem, nullOn } from "../lib/api.js";
import { isBoard } from "../lib/rules.js";
import { recall, remember } from "../lib/storage.js";

/** @typedef {string | null} Seed null stands for a ranked game */

/** @param {Seed} seed */
const keyFor = (seed) => (seed ? "practice" : "ranked");

/** @type {(game: Game, seed: Seed) => boolean} */
const fits = (game, seed) => game.mode === keyFor(seed) && !game.contest_id && (!seed || game.seed === seed);

/** Keeps a game as the server last showed it, so that the next visit has a board before the server answers. @param {Game} game */
export const keepBoard = (game) => remember(game.mode === "practice" ? "practice-board" : "ranked-board", game);

/** @type {(account: Account, seed: Seed) => Game | null} */
export function keptBoard(account, seed) {
  const game = recall(`${keyFor(seed)}-board`);
  const isCurrent = game?.player?.id === account.id && game.id === recall(keyFor(seed)) && game.status === "active";
  return isCurrent && isBoard(game.board) && fits(game, seed) ? game : null;
}

/** The game that this or another tab played last, unless it was resigned. */
export async function rememberedGame(/** @type {Account} */ account, /** @type {Seed} */ seed) {
  const id = recall(keyFor(seed));
  if (typeof id !== "string") return null;
  /** @type {Game | null} */
  const game = await get(`/games/${encodeURIComponent(id)}`).catch(nullOn("not_found"));
  return game?.player.id === account.id && fits(game, seed) && game.status !== "resigned" ? game : null;
}

/** The game to carry on with, which may have begun in a paired browser. */
export async function resumeGame(/** @type {Account} */ account, /** @type {Seed} */ seed) {
  const game = await rememberedGame(account, seed);
  if (game && (seed || game.status === "active")) return game;
  return findOrCreate(account, seed, () => true, game);
}

/** The game of a player who has just signed up, and so has none unless another tab has begun one. */
export async function firstGame(/** @type {Account} */ account, /** @type {Seed} */ seed) {
  return (await rememberedGame(account, seed)) ?? adopt(await create(account, seed), seed);
}

/**
 * Ends `old`, if it is still active and the player's, and finds the game after it. It is safe to repeat. If
 * `old` has meanwhile been played beyond its `turn`, it goes on instead.
 * @type {(account: Account, old: Game, seed: Seed, isFirstTry: boolean) => Promise<{ended: Game | null, next: Game}>}
 */
export async function replaceGame(account, old, seed, isFirstTry) {
  // A request whose reply was lost may have left a game without a move behind.
  const isFresh = (/** @type {Game} */ game) => game.id !== old.id && game.turn === 0 && !game.assisted;
  if (old.status !== "active") {
    // A paired browser may have begun the next ranked game already.
    return { ended: null, next: await findOrCreate(account, seed, seed ? isFresh : () => true) };
  }
  /** @type {Game | null} */
  const now = isFirstTry ? null : await get(`/games/${old.id}`).catch(nullOn("not_found"));
  const isPlayedOn = now?.status === "active" && now.turn > old.turn && now.player.id === account.id && fits(now, seed);
  if (isPlayedOn) return { ended: null, next: now };
  const ending = resign(account, old).catch(nullOn("forbidden", "not_found"));
  const [, created] = await Promise.allSettled([ending, isFirstTry ? create(account, seed) : Promise.reject()]);
  const ended = await ending;
  const next = created.status === "fulfilled" ? adopt(created.value, seed) : await findOrCreate(account, seed, isFresh);
  return { ended, next };
}

/** @type {(account: Account, game: Game) => Promise<Game>} */
const resign = (account, game) => call("POST", `/games/${game.id}/resign`, account);

/** @type {(account: Account, seed: Seed) => Promise<Game>} */
const create = ({ token }, seed) => call("POST", "/games", { token, body: { seed } });

/** @param {Game} game @param {Seed} seed */
function adopt(game, seed) {
  remember(keyFor(seed), game.id);
  return game;
}

/**
 * Of the active games that are wanted, the one with the most moves, or else `fallback`, or else a new one.
 * @type {(account: Account, seed: Seed, wanted: (game: Game) => boolean, fallback?: Game | null) => Promise<Game>}
 */
async function findOrCreate(account, seed, wanted, fallback) {
  /** @type {{games: Game[]}} */
  const { games } = await get(`/players/${account.id}/games`, { status: "active", limit: 100 });
  const game =
    games.toSorted((a, b) => b.turn - a.turn).find((active) => fits(active, seed) && wanted(active)) ??
    fallback ??
    (await create(account, seed).catch(async (error) => {
      // Practice games are often left unfinished, so the oldest makes room.
      const oldest = games.findLast(({ mode }) => mode === "practice");
      if (!oldest || !isProblem(error, "too_many_games")) throw error;
      await resign(account, oldest);
      return create(account, seed);
    }));
  return adopt(game, seed);
}
