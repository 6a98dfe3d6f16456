// Auto-play: asks for a hint, plays its best move, pauses, and repeats.

/** @import {RemoteGame} from "../lib/remote-game.js" */
import { isPassing, sleep } from "../lib/api.js";
import { byId, hasDialog } from "../lib/dom.js";

const SPEEDS = [
  { label: "Steady", pauseMs: 160 },
  { label: "Fast", pauseMs: 40 },
  { label: "Flat out", pauseMs: 0 },
  { label: "Slow", pauseMs: 650 },
];
const FIRST_BACKOFF_MS = 200;
const LONGEST_BACKOFF_MS = 3000;

export class AutoPlay {
  /** Identifies the current run, so that a stopped run cannot play on when its pause ends. @type {symbol | null} */
  #run = null;
  #speed = 0;

  constructor() {
    byId("speed").addEventListener("click", () => {
      this.#speed = (this.#speed + 1) % SPEEDS.length;
      byId("speed").textContent = `Speed: ${SPEEDS[this.#speed].label}`;
    });
  }

  get running() {
    return this.#run !== null;
  }

  /** Plays until the game ends, a dialog opens or `stop` is called. @param {RemoteGame} source */
  async play(source) {
    const run = Symbol();
    this.#set(run);
    const goesOn = () => this.#run === run && source.game.status === "active" && !hasDialog();
    let backoffMs = 0;
    try {
      while (goesOn()) {
        try {
          const { best } = await source.hint();
          if (best && goesOn()) source.push(best);
          backoffMs = Math.floor(0.8 * backoffMs);
        } catch (error) {
          if (!isPassing(error)) throw error;
          backoffMs = Math.min(Math.max(2 * backoffMs, FIRST_BACKOFF_MS), LONGEST_BACKOFF_MS);
        }
        const pauseMs = SPEEDS[this.#speed].pauseMs + backoffMs;
        if (pauseMs) await sleep(pauseMs);
      }
    } finally {
      if (this.#run === run) this.stop();
    }
  }

  stop() {
    if (this.running) this.#set(null);
  }

  /** @param {symbol | null} run */
  #set(run) {
    this.#run = run;
    byId("auto").setAttribute("aria-pressed", String(this.running));
    byId("speed").hidden = !this.running;
  }
}
