// Sends the finished offline games to the server.
//
// A game stays in storage until the server has answered. The server stores a seed once, and gives a repeat the same
// reply, so a lost reply or a second tab cannot make a game count twice.

/** @import {Account} from "./account.js" */
/** @import {Game, Uploaded} from "./types.js" */
import { currentAccount, otherAccounts } from "./account.js";
import { call, isPassing, isProblem } from "./api.js";
import { explain } from "./format.js";
import { notify } from "./notices.js";
import { offlineGamesOf, savedGame } from "./offline-games.js";
import { persistently } from "./patience.js";
import { erase } from "./storage.js";

let sending = Promise.resolve();

/** @param {(game: Game) => void} onSent called for each game of the browser's present player */
export function sendOfflineGames(onSent) {
  sending = sending.then(() =>
    persistently(async () => {
      for (const account of [currentAccount(), ...otherAccounts()]) if (account) await sendGamesOf(account, onSent);
    }),
  );
}

/** @type {(account: Account, onSent: (game: Game) => void) => Promise<void>} */
async function sendGamesOf({ id, token }, onSent) {
  const isPresent = () => currentAccount()?.id === id;
  // The best game comes last, so that its notice is the one that stays.
  for (const [key, { seed, moves, state }] of offlineGamesOf(id).toReversed()) {
    if (state !== "ended" || !savedGame(key)) continue;
    try {
      /** @type {Uploaded} */
      const { game } = await call("POST", "/replays", { token, body: { version: 1, seed, moves } });
      erase(key);
      if (isPresent()) onSent(game);
    } catch (error) {
      if (isPassing(error)) throw error;
      const isFinal = isProblem(error, "seed_taken", "illegal_move", "invalid_request");
      if (isFinal) erase(key);
      const fate = isFinal ? "does not count" : "stays in this browser for now";
      if (isPresent()) notify("upload", `A game that you played offline ${fate}. ${explain(error)}`);
    }
  }
}
