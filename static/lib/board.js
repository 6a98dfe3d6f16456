// The board on screen. It changes at once and the animation follows, so motion never holds up a move.
//
// A tile keeps its element as it slides, and is placed by `translate`. So the first frame of a move needs no layout.

/** @import {Board, Direction, Frame, Slide} from "./types.js" */
import { afterFrame, el, prefersCalm, setText } from "./dom.js";

const SLIDE_MS = 110;
/** @type {KeyframeAnimationOptions} */
const POP = { duration: 170, easing: "ease-out", fill: "backwards" };
/** @typedef {Pick<Frame, "gained" | "spawn" | "slides">} Motion What one move did, from a frame or a reply. */

/** Animations start this far in, so that the first frame after a move already differs. */
const HEAD_START_MS = 16;
/** A tile and its gap as a percentage of the tile; board.css has the same proportion. */
const PITCH = 112;
const BUMPS = { up: "0 -5px", right: "5px 0", down: "0 5px", left: "-5px 0" };

/** @type {(cell: number[]) => string} */
const offsetOf = ([row, col]) => `${col * PITCH}% ${row * PITCH}%`;

export class BoardView {
  #cells;
  #tiles = el("div", { class: "tiles", "aria-hidden": "true" });
  #arrows = {
    advised: el("div", { class: "pointer icon arrow", hidden: "" }),
    played: el("div", { class: "played icon arrow", hidden: "" }),
  };
  /** @type {(HTMLElement | null)[][]} */
  #placed = [[], [], [], []];
  /** The two halves of each merge, which exist only while they slide. @type {HTMLElement[]} */
  #ghosts = [];
  /** @type {Animation[]} */
  #animations = [];
  /** @type {Board} */
  #board = [];
  /** The last change, until its new tiles have been made. @type {{motion?: Motion | null} | null} */
  #unfinished = null;
  #movedAt = -Infinity;
  #slideEndsAt = -Infinity;

  /** @param {HTMLElement} root */
  constructor(root) {
    const four = [0, 1, 2, 3];
    this.#cells = four.map(() => four.map(() => el("div", { role: "gridcell" })));
    const rows = this.#cells.map((cells) => el("div", { role: "row" }, ...cells));
    this.grid = el("div", { class: "cells", role: "grid", "aria-label": "Board", "aria-readonly": "true" }, ...rows);
    root.prepend(this.grid, this.#tiles, ...Object.values(this.#arrows));
  }

  /** @param {Board} board @param {Motion | null} [motion] the move that led to it, or only its new tile */
  show(board, motion) {
    if (String(board) === String(this.#board)) return;
    this.#fillIn();
    this.#board = board;
    // A new tile that comes by itself joins the slide that is running.
    if (!motion || motion.slides.length) this.#settle();
    this.#unfinished = { motion: prefersCalm() ? null : motion };
    if (this.#unfinished.motion?.slides.length) this.#slide(this.#unfinished.motion.slides);
    // The tiles that a move makes are hidden until its slide ends, so its first frame does not wait for them.
    if (this.#slideEndsAt > performance.now() + 2 * HEAD_START_MS) afterFrame(() => this.#fillIn());
    else this.#fillIn();
  }

  /** Marks a direction on the board's edge, or none. @param {Direction | null} direction @param {"advised" | "played"} [kind] */
  point(direction, kind = "advised") {
    this.#arrows[kind].hidden = !direction;
    this.#arrows[kind].dataset.direction = direction ?? "";
  }

  /** Answers a push that shifted nothing. @param {Direction} direction */
  bump(direction) {
    if (!prefersCalm()) this.#tiles.animate({ translate: ["0 0", BUMPS[direction], "0 0"] }, 140);
  }

  /** Makes the tiles that the board lacks, and writes the cells that a screen reader reads. */
  #fillIn() {
    if (!this.#unfinished) return;
    for (const [row, values] of this.#board.entries()) {
      for (const [col, value] of values.entries()) {
        this.#put(value, row, col);
        setText(this.#cells[row][col], String(value || "empty"));
      }
    }
    if (this.#unfinished.motion) this.#pop(this.#unfinished.motion);
    this.#unfinished = null;
  }

  /** @param {number} value @param {number} row @param {number} col */
  #put(value, row, col) {
    const old = this.#placed[row][col];
    if (Number(old?.dataset.tile ?? 0) === value) return;
    old?.remove();
    this.#placed[row][col] = null;
    if (!value) return;
    const tile = el("div", { class: "tile", "data-tile": value, "data-digits": String(value).length }, String(value));
    tile.style.translate = offsetOf([row, col]);
    this.#placed[row][col] = this.#tiles.appendChild(tile);
  }

  /** Ends every animation. */
  #settle() {
    for (const animation of this.#animations.splice(0)) {
      animation.onfinish = null;
      animation.cancel();
    }
    this.#dropGhosts();
    this.#slideEndsAt = -Infinity;
  }

  #dropGhosts() {
    for (const ghost of this.#ghosts.splice(0)) ghost.remove();
  }

  /** @param {Slide[]} slides */
  #slide(slides) {
    // Moves in quick succession get shorter slides, and very fast ones get none.
    const now = performance.now();
    const duration = Math.min(SLIDE_MS, 0.8 * (now - this.#movedAt));
    this.#movedAt = now;
    if (duration <= HEAD_START_MS) return;
    this.#slideEndsAt = now + duration - HEAD_START_MS;
    const tiles = slides.map(({ from: [row, col], value }) => {
      // After several moves at once, the last one starts from a board that was never shown.
      this.#put(value, row, col);
      return /** @type {HTMLElement} */ (this.#placed[row].splice(col, 1, null)[0]);
    });
    const timing = { duration, delay: -HEAD_START_MS, easing: "cubic-bezier(.3, .6, .4, 1)" };
    for (const [index, { from, to, merged }] of slides.entries()) {
      const tile = tiles[index];
      tile.style.translate = offsetOf(to);
      this.#put(0, ...to);
      if (merged) this.#ghosts.push(tile);
      else this.#placed[to[0]][to[1]] = tile;
      if (String(from) !== String(to))
        this.#animations.push(tile.animate({ translate: [offsetOf(from), offsetOf(to)] }, timing));
    }
    this.#animations[0].onfinish = () => this.#dropGhosts();
  }

  /** Makes the merged tiles and the new one appear as the slide ends. @param {Motion} motion */
  #pop({ slides, spawn }) {
    const timing = { ...POP, delay: Math.max(-HEAD_START_MS, this.#slideEndsAt - performance.now()) };
    /** @type {(tile: HTMLElement | null, keyframes: PropertyIndexedKeyframes) => unknown} */
    const start = (tile, keyframes) => tile && this.#animations.push(tile.animate(keyframes, timing));
    if (slides.length && !this.#animations.length) return;
    const merges = new Set(slides.filter(({ merged }) => merged).map(({ to }) => this.#placed[to[0]][to[1]]));
    // A merged tile is hidden until the slide ends, and then appears at full opacity at once.
    for (const merge of merges) start(merge, { scale: [0, 1, 1.14, 1], offset: [0, 0.001, 0.5, 1] });
    if (spawn) start(this.#placed[spawn.row][spawn.col], { scale: [0, 1] });
  }
}
