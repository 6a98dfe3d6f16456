// One game over its socket. Requests go out without waiting, and the game shown is always the server's.

/** @import {Motion} from "./board.js" */
/** @import {Game, Step} from "./types.js" */
import { isProblem, Problem } from "./api.js";
import { place, push } from "./rules.js";
import { Socket } from "./socket.js";

/**
 * `motion` is the move that led to `game`, if it is known. `own` is false for another connection's move.
 * @typedef {{game: Game, before: Game, motion: Motion | null, own: boolean}} Change
 * @typedef {{change: (change: Change) => void, link: (online: boolean) => void}} Listeners
 */

/** @type {(before: Game, message: {game: Game, moved?: boolean, steps?: Step[]} & Motion) => Motion | null} */
function lastMove(before, message) {
  const { game, moved, steps } = message;
  if (game.turn !== before.turn + (steps?.length ?? 1)) return null;
  let [board, motion] = [before.board, moved ? /** @type {Motion} */ (message) : null];
  for (const { direction, spawn } of steps ?? []) {
    const pushed = push(board, direction);
    if (!pushed) return null;
    [board, motion] = [place(pushed.board, spawn), { ...pushed, spawn }];
  }
  return motion;
}

export class LiveGame {
  #listeners;
  #socket;
  /** @type {"starting" | "open" | "down"} */
  #state = "starting";
  /** Replies come in the order of their requests. */
  #unanswered =
    /** @type {{request: object, resolve: (reply: any) => void, reject: (error: Problem) => void}[]} */ ([]);

  /** @param {Game} game @param {string | null} token null to watch @param {Listeners} listeners */
  constructor(game, token, listeners) {
    this.game = game;
    this.token = token;
    this.#listeners = listeners;
    this.#socket = new Socket(`/games/${game.id}/socket`, {
      open: () => this.#opened(),
      message: (message) => this.#receive(message),
      down: () => {
        this.#forgetUnanswered();
        listeners.link(false);
      },
    });
  }

  /** Requests made before the first connection wait for it; while offline they fail. @param {object} request */
  request(request) {
    return new Promise((resolve, reject) => {
      if (this.#state === "down") return reject(Problem.offline());
      this.#unanswered.push({ request, resolve, reject });
      if (this.#state === "starting") return;
      this.#socket.send(request);
      this.#socket.expect();
    });
  }

  close() {
    this.#socket.close();
    this.#forgetUnanswered();
  }

  #opened() {
    this.#state = "open";
    const ready = () => this.#listeners.link(true);
    const reject = (/** @type {Problem} */ error) => {
      // A refused token shows in the reply to the next request. After any other failure the token may yet be good.
      if (isProblem(error, "unauthorized", "forbidden")) ready();
      else if (this.#state === "open") this.#socket.reconnect();
    };
    if (this.token) this.#unanswered.unshift({ request: { type: "auth", token: this.token }, resolve: ready, reject });
    else ready();
    for (const { request } of this.#unanswered) this.#socket.send(request);
  }

  /** The server may or may not have carried them out, so only their sender knows whether to repeat them. */
  #forgetUnanswered() {
    this.#state = "down";
    for (const { reject } of this.#unanswered.splice(0)) reject(Problem.offline());
  }

  /** @param {any} message */
  #receive(message) {
    const asked = "id" in message ? this.#unanswered.shift() : undefined;
    if (this.#unanswered.length) this.#socket.expect();
    if (message.type === "error") asked?.reject(new Problem(message));
    else asked?.resolve(message);
    if (!message.game) return;
    const before = this.game;
    this.game = message.game;
    const motion = lastMove(before, message);
    this.#listeners.change({ game: this.game, before, motion, own: Boolean(asked) || message.type !== "moved" });
  }
}
