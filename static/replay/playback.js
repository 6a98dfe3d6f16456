// Play, pause, step, speed and the slider of a replay.

/** @import {BoardView} from "../lib/board.js" */
/** @import {Frame, Game} from "../lib/types.js" */
import { sleep } from "../lib/api.js";
import { byId, isFreeKey, onClick } from "../lib/dom.js";
import { explain, number } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { Frames } from "./frames.js";

const SHORTEST_PAUSE_MS = 25;

export class Playback {
  /** Called after each frame is drawn, and on pausing. @type {(frame: Frame) => void} */
  onFrame = () => {};
  /** The frame on screen. @type {Frame | null} */
  frame = null;
  #board;
  #frames;
  #last;
  #wanted = 0;
  #loading = false;
  /** @type {symbol | null} */
  #run = null;
  #slider = byId("slider", HTMLInputElement);

  /** @param {Game} game @param {BoardView} board */
  constructor(game, board) {
    this.#board = board;
    this.#frames = new Frames(game);
    this.#last = game.turn;
    this.#slider.max = String(game.turn);
    this.#slider.addEventListener("input", () => this.seek(this.#slider.valueAsNumber));
    const toggle = () => (this.playing ? this.#pause() : this.#play());
    const back = () => this.seek(this.#wanted - 1);
    const forward = () => this.seek(this.#wanted + 1);
    onClick("toggle", toggle);
    onClick("back", back);
    onClick("forward", forward);
    /** @type {Record<string, () => unknown>} */
    const keys = { ArrowLeft: back, ArrowRight: forward, Space: toggle };
    addEventListener("keydown", (event) => {
      const pressesControl = event.code === "Space" && document.activeElement?.matches("button, summary");
      if (!keys[event.code] || !isFreeKey(event) || pressesControl) return;
      event.preventDefault();
      keys[event.code]();
    });
  }

  get playing() {
    return this.#run !== null;
  }

  /** Pauses on the board after `turn` moves. @param {number} turn */
  seek(turn) {
    this.#pause();
    return this.#show(turn);
  }

  async #play() {
    const run = Symbol();
    this.#setRun(run);
    if (this.#wanted === this.#last) await this.#show(0);
    while (this.#run === run && this.#wanted < this.#last) {
      this.#frames.prefetch(this.#wanted);
      const movesPerSecond = Number(byId("speed", HTMLSelectElement).value);
      const stride = Math.ceil((movesPerSecond * SHORTEST_PAUSE_MS) / 1000);
      await sleep((1000 * stride) / movesPerSecond);
      if (this.#run === run) await this.#show(this.#wanted + stride);
    }
    if (this.#run === run) this.#pause();
  }

  #pause() {
    this.#setRun(null);
    if (this.frame) this.onFrame(this.frame);
  }

  /** @param {symbol | null} run */
  #setRun(run) {
    this.#run = run;
    byId("toggle").ariaLabel = run ? "Pause" : "Play";
    byId("toggle").classList.toggle("pause", this.playing);
  }

  /** One fetch at a time, so that a drag along the slider does not ask for every page on its way. */
  async #show(/** @type {number} */ turn) {
    this.#wanted = Math.max(0, Math.min(this.#last, turn));
    this.#slider.valueAsNumber = this.#wanted;
    if (this.#loading) return;
    this.#loading = true;
    try {
      while (this.frame?.turn !== this.#wanted) this.#draw(await this.#frames.at(this.#wanted));
      dismiss("frames");
    } catch (error) {
      this.#pause();
      notify("frames", explain(error));
    }
    this.#loading = false;
  }

  /** @param {Frame} frame */
  #draw(frame) {
    this.#board.show(frame.board, this.frame?.turn === frame.turn - 1 ? frame : null);
    this.frame = frame;
    byId("score").textContent = number(frame.score);
    byId("turn").textContent = `${number(frame.turn)} / ${number(this.#last)}`;
    this.#slider.ariaValueText = `Move ${frame.turn} of ${this.#last}, score ${frame.score}`;
    this.onFrame(frame);
  }
}
