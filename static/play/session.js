// Keeps the page's player and game: opens them, switches them, and restores them after a fault.

/** @import {Account} from "../lib/account.js" */
/** @import {Change} from "../lib/live-game.js" */
/** @import {Game} from "../lib/types.js" */
import { currentAccount, signIn } from "../lib/account.js";
import { hasReason, isPassing, isProblem } from "../lib/api.js";
import { byId } from "../lib/dom.js";
import { explain } from "../lib/format.js";
import { LiveGame } from "../lib/live-game.js";
import { dismiss, notify } from "../lib/notices.js";
import { watch, whenRevived } from "../lib/storage.js";
import { freshGame, nextGame, rememberedGame, resign, resumeGame } from "./games.js";
import { pathFor } from "./practice.js";
import { reportEnded } from "./results.js";
import { countForBest, raiseBest } from "./scores.js";

const RETRY_MS = 2000;

export class Session {
  /** @type {LiveGame | null} */
  live = null;
  #listeners;
  /** Steps run one at a time, so that a double click cannot make two players or two games. */
  #steps = Promise.resolve();
  #resuming = false;
  /** A resume that is under way may have read the account before the change that asks for another. */
  #resumeAgain = false;

  /**
   * @param {string | null} seed null for the ranked game
   * @param {{game: (game: Game) => void, change: (change: Change) => void}} listeners
   */
  constructor(seed, listeners) {
    this.seed = seed;
    this.#listeners = listeners;
    watch("account", () => currentAccount() && this.resume());
    whenRevived(() => this.resume());
    watch(seed ? "practice" : "ranked", () => this.#step((account) => rememberedGame(account, this.seed)));
  }

  /** Opens the game that the server has for this browser, and keeps trying while the server is down. */
  async resume() {
    this.#resumeAgain = this.#resuming;
    if (this.#resuming) return;
    this.#resuming = true;
    const done = await this.#step((account) => resumeGame(account, this.seed));
    this.#resuming = false;
    const adrift = !this.live || this.live.token !== currentAccount()?.token;
    if (this.#resumeAgain) this.resume();
    else if (!done && adrift) setTimeout(() => this.resume(), RETRY_MS);
  }

  /** Ends the game, if it is still active, and starts another. @param {string | null} seed */
  async restart(seed) {
    const old = this.live;
    dismiss("result");
    await this.#step(async (account) => {
      if (!old || old !== this.live) return null;
      if (old.game.status === "active" && old.token === account.token) {
        // Closed first, or the resignation would flash the final screen.
        old.close();
        this.live = null;
        const ended = await resign(account, old.game);
        countForBest(ended);
        reportEnded(ended);
      }
      const game = await (old.game.status === "active" ? freshGame : nextGame)(account, seed);
      this.seed = seed;
      history.replaceState(null, "", pathFor(seed));
      return game;
    });
    if (!this.live) this.resume();
  }

  /** Deals with a request that the game's socket refused. @param {unknown} error */
  refused(error) {
    if (isProblem(error, "unauthorized", "forbidden", "not_found") && !hasReason(error, "banned")) this.resume();
    else if (!isProblem(error, "offline", "game_finished", "cannot_undo")) notify("error", explain(error));
  }

  /** Opens the game that `choose` gives, and tells whether all went well. */
  #step(/** @type {(account: Account) => Promise<Game | null>} */ choose) {
    const step = this.#steps.then(async () => {
      try {
        const account = await signIn();
        if (!account.bot) raiseBest(account.best_score);
        const game = await choose(account);
        if (game && (game.id !== this.live?.game.id || account.token !== this.live.token)) this.#attach(game, account);
        dismiss("error");
        return true;
      } catch (error) {
        if (!isProblem(error, "offline"))
          notify("error", explain(error), !this.live && isPassing(error) && " Trying again…");
        else if (!this.live) byId("offline").hidden = false;
        return false;
      }
    });
    this.#steps = step.then(() => {});
    return step;
  }

  /** @param {Game} game @param {Account} account */
  #attach(game, { token }) {
    this.live?.close();
    this.live = new LiveGame(game, token, {
      change: this.#listeners.change,
      link: (online) => {
        const wasOffline = !byId("offline").hidden;
        byId("offline").hidden = online;
        // A socket cannot tell a server that is down from one that has lost the game, but a request can.
        if (!online && wasOffline) this.resume();
      },
    });
    this.#listeners.game(game);
  }
}
