// Keeps the page's player and its source of games, remote or local: opens them, switches them, and restores them.
//
// The methods only record what is wanted. One loop then brings the server into line with that, and tries until it has.

/** @import {Account} from "../lib/account.js" */
/** @import {Line} from "../lib/line-status.js" */
/** @import {Listeners} from "../lib/remote-game.js" */
/** @import {Game, Player} from "../lib/types.js" */
import { currentAccount, signIn } from "../lib/account.js";
import { hasReason, isPassing, isProblem } from "../lib/api.js";
import { explain } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { RemoteGame } from "../lib/remote-game.js";
import { erase, recall, remember, watch, whenRevived } from "../lib/storage.js";
import { firstGame, keepBoard, keptBoard, rememberedGame, replaceGame, resumeGame } from "./games.js";
import { LocalGame, unfinishedGame } from "./local-game.js";

const RETRY_MS = 2000;
/** How often the server is asked during an offline game, once it has answered. */
const RECHECK_MS = 10_000;

/**
 * @typedef {object} SessionListeners
 * @property {(game: Game | null) => void} game another game is in view, or none
 * @property {(game: Game) => void} ended `restart` has ended this game
 * @property {() => void} reach `isReachable` may have changed
 * @property {(account: Account & Player) => void} player the server has answered, and knows the browser as this player
 */

export class Session {
  /** @type {RemoteGame | LocalGame | null} */
  source = null;
  /** Null for the game that counts. @type {string | null} */
  seed = null;
  /** Whether the server answered when it was last asked. */
  isReachable = false;
  #listeners;
  /** The server's games that `restart` is to replace, and each one's successor's seed. @type {[Game, string | null][]} */
  #replacing = [];
  /** Whether the page began an offline game that nobody had asked for. */
  #isStandIn = false;
  #isRunning = false;
  /** What the loop has yet to do. To `follow` is only to take up a game that another tab has begun. @type {"resume" | "follow" | null} */
  #due = null;
  #wake = () => {};

  /** @param {Listeners & SessionListeners} listeners */
  constructor(listeners) {
    this.#listeners = listeners;
    const followPlayer = () => (this.#isStrangers() ? this.open(this.seed) : this.#run("resume"));
    watch("account", () => currentAccount() && followPlayer());
    whenRevived(followPlayer);
    watch("ranked", () => this.seed || this.#run("follow"));
    watch("practice", () => this.seed && this.#run("follow"));
    addEventListener("online", () => this.isReachable || this.#run("resume"));
    addEventListener("offline", () => this.isOffline && this.#run("resume"));
    setInterval(() => this.isOffline && !document.hidden && !this.#isRunning && this.#run("resume"), RECHECK_MS);
  }

  get isOffline() {
    return this.source instanceof LocalGame;
  }

  /** Shows what the browser has of the ranked game or of a practice game, and then asks the server. @param {string | null} seed */
  open(seed) {
    this.seed = seed;
    const [, offline] = unfinishedGame(seed) ?? [];
    if (offline?.state === "open" && offline.moves) this.playOffline(true);
    else this.playOnline();
  }

  playOnline() {
    const account = currentAccount();
    const game = account && keptBoard(account, this.seed);
    // A New game that was confirmed before a reload still stands.
    const ending = recall("ending");
    if (game && ending?.id === game.id && !this.#isReplacing) this.#replacing.push([{ ...game, ...ending }, null]);
    if (account && game && !this.#isReplacing) this.#attach(game, account);
    else this.#show(null, this.#isReplacing ? "starting" : "connecting");
    this.#run("resume");
  }

  /** A ranked game waits meanwhile. A practice game goes on from where it stands, unless one `isWaiting` offline. */
  playOffline(isWaiting = false) {
    const from = !isWaiting && this.seed && this.source instanceof RemoteGame ? this.source.game : null;
    // The page offers this only when the server has stopped answering.
    if (!isWaiting) this.isReachable = false;
    this.#detach();
    this.#show(new LocalGame(this.seed, from, this.#listeners), "up");
    this.#run("resume");
  }

  /** Ends the game, if it is still active, and starts another. @param {string | null} seed */
  restart(seed) {
    const old = this.source;
    if (!old) return;
    this.seed = seed;
    if (old instanceof LocalGame) {
      if (old.game.status === "active") this.#listeners.ended(old.resign());
      return this.isReachable ? this.playOnline() : this.playOffline();
    }
    const ending = { id: old.game.id, turn: old.game.turn + old.pushesInFlight };
    if (!seed && old.game.status === "active") remember("ending", ending);
    this.#replacing.push([{ ...old.game, ...ending }, seed]);
    // Closed first, or the resignation would flash the final screen.
    this.#detach();
    this.#listeners.line("starting");
    this.#run("resume");
  }

  /** Deals with a request that the game's socket refused, and tells whether that is all it needs. @param {unknown} error */
  recover(error) {
    const isLost = isProblem(error, "unauthorized", "forbidden", "not_found") && !hasReason(error, "banned");
    if (isLost) this.#run("resume");
    return isLost;
  }

  get #isReplacing() {
    return this.#replacing.some(([, seed]) => seed === this.seed);
  }

  /** Whether the game in view belongs to a player that the browser has left. */
  #isStrangers() {
    const [{ source }, account] = [this, currentAccount()];
    if (source instanceof LocalGame) return source.owner !== (account?.id ?? null);
    return source !== null && source.token !== account?.token;
  }

  /** @param {"resume" | "follow"} task */
  async #run(task) {
    if (this.#due !== "resume") this.#due = task;
    this.#wake();
    if (this.#isRunning) return;
    this.#isRunning = true;
    for (let isRetry = false; this.#due; ) {
      /** @type {"resume" | "follow"} */
      const due = this.#due;
      this.#due = null;
      try {
        await this.#step(due, isRetry);
        dismiss("error");
        isRetry = false;
      } catch (error) {
        isRetry = true;
        const isUrgent = this.#due !== null;
        if (this.#fail(error)) this.#due ??= due;
        if (this.#due && !isUrgent) await this.#rest();
      }
    }
    this.#isRunning = false;
  }

  /** @returns {Promise<void>} */
  #rest() {
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, RETRY_MS);
    });
  }

  /** @param {"resume" | "follow"} task @param {boolean} isRetry */
  async #step(task, isRetry) {
    const known = currentAccount();
    // A new game need not wait for a sign-in, unless something has gone wrong.
    const isQuick = known && this.#replacing.length > 0 && this.isReachable && !isRetry;
    const account = isQuick ? known : await this.#signIn();
    while (this.#replacing.length) {
      const [old, seed] = this.#replacing[0];
      const { ended, next } = await replaceGame(account, old, seed, Boolean(isQuick));
      this.#replacing.shift();
      if (recall("ending")?.id === old.id) erase("ending");
      if (next.id === old.id) notify("result", "This game has been played on since you chose New game, so it goes on.");
      if (ended) this.#listeners.ended(ended);
      if (this.#offer(next, seed, account)) return;
    }
    if (this.isOffline) return;
    const { seed } = this;
    const choose = task === "follow" ? rememberedGame : known ? resumeGame : firstGame;
    const game = await choose(account, seed);
    if (game && !this.#isReplacing) this.#offer(game, seed, account);
  }

  async #signIn() {
    const account = await signIn();
    this.isReachable = true;
    if (this.#isStrangers() || (this.#isStandIn && this.source?.game.turn === 0)) this.#show(null, "connecting");
    this.#listeners.player(account);
    return account;
  }

  /** Says what went wrong, and tells whether to try again. @param {unknown} error */
  #fail(error) {
    const isAdrift = !(this.source instanceof RemoteGame) || this.#isStrangers();
    const isOffline = isProblem(error, "offline");
    const hasNothing = !this.source && !this.#isReplacing;
    this.isReachable &&= !isOffline;
    this.#listeners.reach();
    if (!isOffline) notify("error", explain(error), isAdrift && isPassing(error) && " Trying again…");
    if (isOffline && hasNothing) {
      this.#show(new LocalGame(this.seed, null, this.#listeners), "up");
      this.#isStandIn = true;
    } else if (!this.source) this.#listeners.line(isOffline ? "down" : "refused");
    return isAdrift || isPassing(error);
  }

  /** Shows a game of the server's, unless the page has moved on. @param {Game} game @param {string | null} seed @param {Account} account */
  #offer(game, seed, account) {
    if (this.isOffline || seed !== this.seed) return false;
    if (this.source?.game.id !== game.id || this.#isStrangers()) this.#attach(game, account);
    return true;
  }

  /** @param {Game} game @param {Account} account */
  #attach(game, { token }) {
    /** @type {Line} */
    let last = "connecting";
    const source = new RemoteGame(game, token, {
      ...this.#listeners,
      change: (change) => {
        keepBoard(change.game);
        this.#listeners.change(change);
      },
      line: (line) => {
        // A socket cannot tell a server that is down from one that has lost the game, but a request can.
        if (line === "down" && last === "down" && !this.#isRunning) this.#run("resume");
        last = line;
        this.#listeners.line(line);
      },
    });
    keepBoard(game);
    this.#show(source, "connecting");
  }

  #detach() {
    this.source?.close();
    this.source = null;
    this.#isStandIn = false;
  }

  /** @param {RemoteGame | LocalGame | null} source @param {Line} line */
  #show(source, line) {
    this.#detach();
    this.source = source;
    this.#listeners.game(source?.game ?? null);
    this.#listeners.line(line);
  }
}
