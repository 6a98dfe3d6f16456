// Chooses the game that the page plays. A browser has one active ranked game, and one practice game for each seed.

/** @import {Account} from "../lib/account.js" */
/** @import {Game} from "../lib/types.js" */
import { call, get, isProblem, nullOn } from "../lib/api.js";
import { recall, remember } from "../lib/storage.js";

/** @typedef {string | null} Seed null stands for a ranked game */

/** @param {Seed} seed */
const keyFor = (seed) => (seed ? "practice" : "ranked");

/** @type {(game: Game, seed: Seed) => boolean} */
const fits = (game, seed) => game.mode === keyFor(seed) && !game.contest_id && (!seed || game.seed === seed);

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

/** The game after a finished one. A paired browser may have begun the next ranked game already. */
export function nextGame(/** @type {Account} */ account, /** @type {Seed} */ seed) {
  return seed ? freshGame(account, seed) : findOrCreate(account, seed, () => true);
}

/** A game without a move. A request whose reply was lost may have left one behind. */
export function freshGame(/** @type {Account} */ account, /** @type {Seed} */ seed) {
  return findOrCreate(account, seed, (game) => game.turn === 0 && !game.assisted);
}

/** @type {(account: Account, game: Game) => Promise<Game>} */
export const resign = (account, game) => call("POST", `/games/${game.id}/resign`, account);

/**
 * Of the active games that are wanted, the one with the most moves, or else `fallback`, or else a new one.
 * @type {(account: Account, seed: Seed, wanted: (game: Game) => boolean, fallback?: Game | null) => Promise<Game>}
 */
async function findOrCreate(account, seed, wanted, fallback) {
  /** @type {{games: Game[]}} */
  const { games } = await get(`/players/${account.id}/games`, { status: "active", limit: 100 });
  const create = () => call("POST", "/games", { token: account.token, body: { seed } });
  const game =
    games.toSorted((a, b) => b.turn - a.turn).find((active) => fits(active, seed) && wanted(active)) ??
    fallback ??
    (await create().catch(async (error) => {
      // Practice games are often left unfinished, so the oldest makes room.
      const oldest = games.findLast(({ mode }) => mode === "practice");
      if (!oldest || !isProblem(error, "too_many_games")) throw error;
      await resign(account, oldest);
      return create();
    }));
  remember(keyFor(seed), game.id);
  return game;
}
