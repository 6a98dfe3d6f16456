// A WebSocket of JSON messages that reconnects by itself.

import { API } from "./api.js";
import { fullLink } from "./site.js";

const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;
const BUSY_RETRY_MS = 1000;
/** How long an awaited message may take before the connection counts as dead. */
const SILENCE_MS = 8000;
/** A connection that has been quiet for this long is asked whether it is alive. */
const QUIET_MS = 12_000;

/**
 * `down` is called after each drop and each failed attempt.
 * @typedef {{open?: () => void, message: (message: any) => void, down: () => void}} Listeners
 */

export class Socket {
  #url;
  #listeners;
  /** @type {WebSocket | null} */
  #socket = null;
  #retryMs = FIRST_RETRY_MS;
  /** While connected it waits for silence, and otherwise for the next attempt. */
  #timer = 0;
  #quiet = 0;
  #closed = new AbortController();

  /** @param {string} path @param {Listeners} listeners */
  constructor(path, listeners) {
    this.#url = fullLink(API + path).replace("http", "ws");
    this.#listeners = listeners;
    const { signal } = this.#closed;
    const hurry = () => (this.#socket ? this.#ping() : this.#connect());
    addEventListener("online", hurry, { signal });
    document.addEventListener("visibilitychange", hurry, { signal });
    addEventListener("offline", () => this.#socket && this.#drop(), { signal });
    this.#connect();
  }

  /** @param {object} message */
  send(message) {
    this.#socket?.send(JSON.stringify(message));
  }

  /** Drops the connection unless a message comes soon. A pulled cable closes nothing, so only silence shows it. */
  expect() {
    this.#timer ||= window.setTimeout(() => this.#drop(), SILENCE_MS);
  }

  /** Drops a connection that the server could not serve, and gives the server a moment before the next. */
  reconnect() {
    this.#retryMs = BUSY_RETRY_MS;
    this.#drop();
  }

  close() {
    this.#closed.abort();
    this.#release();
  }

  #ping() {
    if (document.hidden || this.#socket?.readyState !== WebSocket.OPEN) return;
    this.send({ type: "ping" });
    this.expect();
  }

  #connect() {
    this.#release();
    const socket = new WebSocket(this.#url);
    socket.onopen = () => this.#listeners.open?.();
    socket.onclose = () => this.#drop();
    socket.onmessage = (event) => {
      this.#stopTimer();
      this.#retryMs = FIRST_RETRY_MS;
      this.#quiet = window.setTimeout(() => this.#ping(), QUIET_MS);
      const message = JSON.parse(event.data);
      if (message.type !== "pong") this.#listeners.message(message);
    };
    this.#socket = socket;
    this.expect();
  }

  #drop() {
    this.#release();
    this.#timer = window.setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random()));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#listeners.down();
  }

  #release() {
    this.#stopTimer();
    const socket = this.#socket;
    this.#socket = null;
    if (!socket) return;
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
  }

  #stopTimer() {
    clearTimeout(this.#timer);
    clearTimeout(this.#quiet);
    this.#timer = 0;
  }
}
