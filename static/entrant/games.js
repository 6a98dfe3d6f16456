// Opens, starts and ends an entrant's games. The browser's own ranked game is never touched.

/** @import {Account} from "../lib/account.js" */
/** @import {Line} from "../lib/line-status.js" */
/** @import {Listeners} from "../lib/remote-game.js" */
/** @import {Game, Standing} from "../lib/types.js" */
import { call, get, isPassing, isProblem, Problem } from "../lib/api.js";
import { explain } from "../lib/format.js";
import { showLine } from "../lib/line-status.js";
import { dismiss, notify } from "../lib/notices.js";
import { reportRefusal } from "../lib/refusals.js";
import { RemoteGame } from "../lib/remote-game.js";

export class ContestGames {
  /** @type {RemoteGame | null} */
  live = null;
  /** Whether a game is being opened, started or ended. A double tap must not use two tries. */
  isBusy = false;
  #contestId;
  #account;
  #listeners;
  /** The games that this page has had open. The standings may still call one of them active. @type {Set<string>} */
  #opened = new Set();
  #refused = false;
  /** @type {Line} */
  #line = "up";

  /**
   * @param {string} contestId
   * @param {Account} account
   * @param {Pick<Listeners, "draw" | "change" | "bump"> & {settled: () => void}} listeners `settled` follows each step
   */
  constructor(contestId, account, listeners) {
    this.#contestId = contestId;
    this.#account = account;
    this.#listeners = listeners;
  }

  get isPlaying() {
    return this.live?.game.status === "active";
  }

  /** Opens the game that the entrant has going, perhaps from another tab, or starts their first. @param {Standing} entry */
  follow({ active_game_id: id, games }) {
    if (this.isPlaying) return;
    if (id && !this.#opened.has(id)) this.#step(() => get(`/games/${id}`));
    else if (games === 0 && !this.live && !this.#refused) this.next();
  }

  /** Ends the game, if it is still active, and starts another. */
  next() {
    const { token } = this.#account;
    return this.#step(async () => {
      showLine("starting");
      if (this.isPlaying) await call("POST", `/games/${this.live?.game.id}/resign`, { token });
      return call("POST", "/games", { token, body: { contest_id: this.#contestId } }).catch((error) => {
        // Another tab has started it, or a request whose reply was lost.
        if (error instanceof Problem && error.code === "game_active") return error.game;
        throw error;
      });
    });
  }

  close() {
    this.live?.close();
    this.live = null;
    showLine("up");
    dismiss("game");
  }

  /** @param {() => Promise<Game>} choose */
  async #step(choose) {
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      this.#attach(await choose());
    } catch (error) {
      this.#refused = !isPassing(error);
      showLine(this.isPlaying ? this.#line : "up");
      notify("game", `No game was opened. ${explain(error)}`);
    }
    this.isBusy = false;
    this.#listeners.settled();
  }

  /** A socket cannot tell a server that is down from a game that is deleted, but a request can. @param {Game} game */
  async #closeIfDeleted({ id }) {
    const reply = await get(`/games/${id}`).catch((error) => error);
    if (!isProblem(reply, "not_found") || id !== this.live?.game.id) return;
    this.close();
    notify("game", "That game has been deleted.");
    this.#listeners.settled();
  }

  /** @param {Game} game */
  #attach(game) {
    this.close();
    this.#opened.add(game.id);
    this.live = new RemoteGame(game, this.#account.token, {
      ...this.#listeners,
      refused: reportRefusal,
      line: (line) => {
        this.#line = line;
        showLine(line);
        if (line === "down") this.#closeIfDeleted(game);
      },
    });
    this.#listeners.draw({ ...game, motion: null, own: false });
    this.#listeners.change({ game, before: game, motion: null, own: false });
  }
}
