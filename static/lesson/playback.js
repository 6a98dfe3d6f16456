// Moves through a game: play, pause, step, speed, the slider, and the move's number in its field and in the address.

/** @import {BoardView} from "../lib/board.js" */
/** @import {Frame} from "../lib/types.js" */
import { inAddress, keepInAddress } from "../lib/address.js";
import { sleep } from "../lib/api.js";
import { byId, hasDialog, isFreeKey, onClick } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { GameRecord } from "../lib/record.js";
import { emptyBoard } from "../lib/rules.js";

const SHORTEST_PAUSE_MS = 25;

export class Playback {
  /** Called after each frame is drawn, and on pausing. */
  onFrame = () => {};
  record = new GameRecord(emptyBoard());
  /** The frame on screen. @type {Frame} */
  frame = this.record.end;
  #board;
  /** @type {symbol | null} */
  #run = null;
  #slider = byId("slider", HTMLInputElement);
  #field = byId("move", HTMLInputElement);

  /** @param {BoardView} board @param {() => boolean} hasKeys whether the arrows and Space are the playback's at the moment */
  constructor(board, hasKeys) {
    this.#board = board;
    this.#slider.addEventListener("input", () => this.seek(this.#slider.valueAsNumber));
    this.#field.addEventListener("focus", () => {
      if (this.playing) this.seek(this.frame.turn);
      this.#field.select();
    });
    this.#field.addEventListener("change", () => this.#seekMove(this.#field.value));
    byId("move-form").addEventListener("submit", (event) => {
      event.preventDefault();
      // On the last board the field already holds the last move's number, so Enter makes no `change`.
      this.#seekMove(this.#field.value);
    });
    const toggle = () => (this.playing ? this.seek(this.frame.turn) : void this.#play());
    const back = () => this.seek(this.frame.turn - 1);
    const forward = () => this.seek(this.frame.turn + 1);
    onClick("toggle", toggle);
    onClick("back", back);
    onClick("forward", forward);
    /** @type {Record<string, () => unknown>} */
    const keys = { ArrowLeft: back, ArrowRight: forward, Space: toggle };
    addEventListener("keydown", (event) => {
      const pressesControl = event.code === "Space" && document.activeElement?.matches("button, summary");
      if (!keys[event.code] || !isFreeKey(event) || pressesControl || !hasKeys()) return;
      event.preventDefault();
      keys[event.code]();
    });
  }

  get playing() {
    return this.#run !== null;
  }

  get #last() {
    return this.record.end.turn;
  }

  /** Shows the move that the address names, or else the last board. @param {GameRecord} record */
  open(record) {
    const move = inAddress("move");
    this.record = record;
    this.#slider.max = String(this.#last);
    byId("move-count").textContent = `of ${number(this.#last)}`;
    this.seek(this.#last);
    if (move !== null) this.#seekMove(move);
  }

  /** Pauses on the board after `turn` moves. @param {number} turn */
  seek(turn) {
    this.stop();
    this.#draw(turn);
    dismiss("move");
    keepInAddress("move", this.frame.turn < this.#last ? String(this.frame.turn + 1) : null);
  }

  stop() {
    this.#setRun(null);
  }

  /** Shows the board on which a move was made. People count moves from 1. @param {string} text */
  #seekMove(text) {
    const digits = text.normalize("NFKC").replace(/(?<=\d)[\s,.'’](?=\d{3}(?!\d))/g, "");
    const move = /^\s*\d+\s*$/.test(digits) ? Number(digits) : 0;
    if (move >= 1 && move <= this.#last) this.seek(move - 1);
    else notify("move", `There is no move “${text.slice(0, 20)}”. This game has ${count(this.#last, "move")}.`);
  }

  async #play() {
    const run = Symbol();
    this.#setRun(run);
    this.#draw(this.frame.turn === this.#last ? 0 : this.frame.turn);
    while (this.#run === run && this.frame.turn < this.#last) {
      const movesPerSecond = Number(byId("speed", HTMLSelectElement).value);
      const stride = Math.ceil((movesPerSecond * SHORTEST_PAUSE_MS) / 1000);
      await sleep((1000 * stride) / movesPerSecond);
      if (this.#run === run && hasDialog()) this.seek(this.frame.turn);
      if (this.#run === run) this.#draw(this.frame.turn + stride);
    }
    if (this.#run === run) this.seek(this.#last);
  }

  /** @param {symbol | null} run */
  #setRun(run) {
    this.#run = run;
    byId("toggle").ariaLabel = run ? "Pause" : "Play";
    byId("toggle").classList.toggle("pause", this.playing);
  }

  /** @param {number} wanted */
  #draw(wanted) {
    const frame = this.record.at(Math.max(0, Math.min(this.#last, wanted)));
    const { turn, score } = frame;
    this.#board.show(frame.board, this.frame.turn === turn - 1 ? frame : null);
    this.frame = frame;
    const [label, move] = turn < this.#last ? ["Before move", turn + 1] : ["After move", turn];
    byId("score").textContent = number(score);
    byId("move-label").textContent = label;
    this.#field.value = number(move);
    this.#slider.valueAsNumber = turn;
    this.#slider.ariaValueText = `${label} ${move} of ${this.#last}, score ${score}`;
    this.onFrame();
  }
}
