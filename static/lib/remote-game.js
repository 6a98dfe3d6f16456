// Plays a game that the server owns, so that it feels instant on a slow line and is never played blind on a stalled one.
//
// A push on the server's board slides at once, and only its new tile waits. Pushes made meanwhile go out together when
// the reply comes. One request that changes the game is in flight at a time, and it names its turn. So it can be sent
// again after a cut, and a copy that arrives late is refused.

/** @import {Motion} from "./board.js" */
/** @import {Line} from "./line-status.js" */
/** @import {Change} from "./live-game.js" */
/** @import {Pushed} from "./rules.js" */
/** @import {Analysis, Board, Direction, Game} from "./types.js" */
import { isPassing, isProblem, Problem } from "./api.js";
import { LiveGame } from "./live-game.js";
import { place, push } from "./rules.js";

/** With no reply for this long, the player would be pushing boards that they cannot see. */
const PATIENCE_MS = 850;
/** Opening the socket takes a few round trips more. The page says `Connecting…` meanwhile. */
const FIRST_PATIENCE_MS = 2000;
const BUSY_RETRY_MS = 500;
/** The server's limit for one request. */
const MOST_PUSHES = 100;

/**
 * What is to be on screen, which may be a slide ahead of the game.
 * @typedef {{board: Board, score: number, motion: Motion | null, own: boolean}} Picture
 *
 * @typedef {object} Listeners
 * @property {(picture: Picture) => void} draw
 * @property {(change: Change) => void} change the game itself has changed
 * @property {(direction: Direction) => void} bump a push shifted nothing
 * @property {(line: Line) => void} line
 * @property {(error: unknown) => void} refused a move or an undo was not made
 *
 * @typedef {{resolve: (analysis: Analysis) => void, reject: (error: unknown) => void}} Asker
 * @typedef {{type: "moves", directions: Direction[]} | {type: "undo"} | {type: "hint", asker: Asker}} Job
 * @typedef {{request: {type: string, turn: number, directions?: Direction[]}, base: Game, isCut?: boolean, isRepeat?: boolean}} Flight
 */

/** @type {(game: Game, base: Game) => boolean} */
const isStillAt = (game, base) =>
  game.turn === base.turn && game.status === base.status && String(game.board) === String(base.board);

export class RemoteGame {
  #live;
  #listeners;
  /** What has not been sent. @type {Job[]} */
  #queue = [];
  /** @type {Flight | null} */
  #flight = null;
  /** The slide on screen that still lacks its new tile. @type {Pushed | null} */
  #slid = null;
  #hintsInFlight = 0;
  /** @type {Line} */
  #link = "connecting";
  #isLate = false;
  #patience = 0;
  #isClosed = false;

  /** @param {Game} game @param {string} token @param {Listeners} listeners */
  constructor(game, token, listeners) {
    this.token = token;
    this.#listeners = listeners;
    this.#live = new LiveGame(game, token, {
      change: (change) => this.#changed(change),
      link: (online) => (online ? this.#connected() : this.#disconnected()),
    });
    listeners.line(this.#link);
  }

  get game() {
    return this.#live.game;
  }

  /** Whether a move or an undo has yet to be answered. */
  get isAhead() {
    return this.#flight !== null;
  }

  get pushesInFlight() {
    return this.#flight?.request.directions?.length ?? 0;
  }

  /** @param {Direction} direction */
  push(direction) {
    const last = this.#queue.at(-1);
    if (last?.type === "moves" && last.directions.length < MOST_PUSHES) last.directions.push(direction);
    else this.#add({ type: "moves", directions: [direction] });
  }

  undo() {
    this.#add({ type: "undo" });
  }

  /** The hint for the board after the pushes made so far. @returns {Promise<Analysis>} */
  hint() {
    return new Promise((resolve, reject) => this.#add({ type: "hint", asker: { resolve, reject } }));
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#patience);
    this.#dropUnsent();
    this.#live.close();
  }

  /** @param {Job} job */
  #add(job) {
    this.#queue.push(job);
    if (this.#isLate || this.#link === "down" || this.#isClosed) this.#dropUnsent();
    else this.#sendNext();
  }

  #dropUnsent() {
    for (const job of this.#queue.splice(0)) if (job.type === "hint") job.asker.reject(Problem.offline());
  }

  #sendNext() {
    while (!this.#flight && this.#queue.length) {
      const [job] = this.#queue.splice(0, 1);
      if (job.type === "hint") this.#ask(job.asker);
      else if (job.type === "undo") this.#launch({ ...job, strict: true });
      else if (this.game.status === "active") this.#slide(job.directions);
    }
  }

  /** @param {Direction[]} directions */
  #slide(directions) {
    for (const [index, direction] of directions.entries()) {
      const pushed = push(this.game.board, direction);
      if (!pushed) {
        this.#listeners.bump(direction);
        continue;
      }
      this.#slid = pushed;
      const motion = { ...pushed, spawn: null };
      this.#listeners.draw({ board: pushed.board, score: this.game.score + pushed.gained, motion, own: true });
      return this.#launch({ type: "moves", directions: directions.slice(index) });
    }
  }

  /** @param {{type: string, directions?: Direction[], strict?: true}} job */
  #launch(job) {
    this.#flight = { request: { ...job, turn: this.game.turn }, base: this.game };
    this.#expectReply();
    this.#send(this.#flight);
  }

  /** @param {Flight} flight */
  async #send(flight) {
    try {
      await this.#live.request(flight.request);
    } catch (error) {
      if (this.#isClosed) return;
      flight.isCut = isProblem(error, "offline");
      if (flight.isCut) return;
      if (isPassing(error)) return void setTimeout(() => this.#repeat(flight), BUSY_RETRY_MS);
      const isStale = isProblem(error, "stale_turn");
      // After another connection's undo, the server makes sure that this one still means it.
      if (isStale && isStillAt(this.game, flight.base)) return this.#repeat(flight);
      this.#dropUnsent();
      // A repeat is stale if its first copy got through.
      if (!(isStale && flight.isRepeat)) this.#listeners.refused(error);
    }
    this.#land();
  }

  /** Sends a request again, unless the game has moved on. @param {Flight} flight */
  #repeat(flight) {
    if (this.#isClosed) return;
    Object.assign(flight, { isRepeat: true, isCut: false });
    if (isStillAt(this.game, flight.base)) this.#send(flight);
    else this.#land();
  }

  #land() {
    if (this.#isClosed) return;
    this.#flight = null;
    if (this.#slid) this.#listeners.draw({ ...this.game, motion: null, own: false });
    this.#slid = null;
    this.#answered();
    this.#sendNext();
  }

  /** @param {Asker} asker */
  #ask({ resolve, reject }) {
    this.#hintsInFlight++;
    this.#expectReply();
    const reply = this.#live.request({ type: "hint" }).finally(() => {
      this.#hintsInFlight--;
      this.#answered();
    });
    reply.then(resolve, reject);
  }

  #expectReply() {
    this.#patience ||= window.setTimeout(
      () => {
        this.#isLate = true;
        this.#dropUnsent();
        this.#showLine();
      },
      this.#link === "connecting" ? FIRST_PATIENCE_MS : PATIENCE_MS,
    );
  }

  #answered() {
    if (this.#isClosed) return;
    clearTimeout(this.#patience);
    this.#patience = 0;
    if (this.#flight || this.#hintsInFlight) return this.#expectReply();
    if (!this.#isLate) return;
    this.#isLate = false;
    this.#showLine();
  }

  #showLine() {
    this.#listeners.line(this.#isLate && this.#link !== "down" ? "waiting" : this.#link);
  }

  #connected() {
    this.#link = "up";
    if (this.#flight?.isCut) this.#repeat(this.#flight);
    this.#showLine();
  }

  #disconnected() {
    this.#link = "down";
    this.#dropUnsent();
    this.#showLine();
  }

  /** @param {Change} change */
  #changed(change) {
    const { game, motion, own } = change;
    const slid = this.#slid;
    if (!(slid && this.#flight && isStillAt(game, this.#flight.base))) {
      this.#slid = null;
      const spawn = motion?.spawn ?? null;
      const lacksOnlyTile = slid && spawn && String(place(slid.board, spawn)) === String(game.board);
      this.#listeners.draw({ ...game, motion: lacksOnlyTile ? { gained: 0, slides: [], spawn } : motion, own });
    }
    this.#listeners.change(change);
  }
}
