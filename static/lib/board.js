// The board on screen. It changes at once and the animation follows, so motion never holds up a move.

/** @import {Board, Direction, Frame, Spawn} from "./types.js" */
import { el, prefersCalm } from "./dom.js";

const SLIDE_MS = 110;
/** @type {KeyframeAnimationOptions} */
const POP = { duration: 170, easing: "ease-out", fill: "backwards" };
/** @typedef {Pick<Frame, "gained" | "spawn" | "slides">} Motion What one move did, from a frame or a reply. */

/** Animations start this far in, so that the first frame after a move already differs. */
const HEAD_START_MS = 16;
/** A tile and its gap as a percentage of the tile; board.css has the same proportion. */
const PITCH = 112;
const BUMPS = { up: "0 -5px", right: "5px 0", down: "0 5px", left: "-5px 0" };

/** @type {(value: number, row: number, col: number) => HTMLElement} */
function tile(value, row, col) {
  const element = el("div", { class: "tile", "data-tile": value, "data-digits": String(value).length }, String(value));
  element.style.gridArea = `${row + 1} / ${col + 1}`;
  return element;
}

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
  #shown = "";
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

  /** @param {Board} board @param {Motion | null} [motion] the move that led to it */
  show(board, motion) {
    if (String(board) === this.#shown) return;
    this.#shown = String(board);
    if (motion?.spawn && !motion.slides.length) return this.#deal(motion.spawn);
    for (const animation of this.#animations.splice(0)) {
      animation.onfinish = null;
      animation.cancel();
    }
    this.#dropGhosts();
    for (const [row, values] of board.entries()) {
      for (const [col, value] of values.entries()) this.#put(value, row, col);
    }
    if (!motion || prefersCalm()) return;
    // Moves in quick succession get shorter slides, and very fast ones get none.
    const now = performance.now();
    const duration = Math.min(SLIDE_MS, 0.8 * (now - this.#movedAt));
    this.#movedAt = now;
    this.#slideEndsAt = now + duration - HEAD_START_MS;
    if (duration > HEAD_START_MS) this.#animate(motion, duration);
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

  /** Adds the new tile of the last move, whose slide may still be running. @param {Spawn} spawn */
  #deal({ row, col, value }) {
    this.#put(value, row, col);
    if (prefersCalm()) return;
    const delay = Math.max(-HEAD_START_MS, this.#slideEndsAt - performance.now());
    const popping = this.#placed[row][col]?.animate({ scale: [0, 1] }, { ...POP, delay });
    if (popping) this.#animations.push(popping);
  }

  /** @param {number} value @param {number} row @param {number} col */
  #put(value, row, col) {
    const text = value ? String(value) : "empty";
    if (this.#cells[row][col].textContent === text) return;
    this.#cells[row][col].textContent = text;
    this.#placed[row][col]?.remove();
    this.#placed[row][col] = value ? this.#tiles.appendChild(tile(value, row, col)) : null;
  }

  #dropGhosts() {
    for (const ghost of this.#ghosts.splice(0)) ghost.remove();
  }

  /** @param {Motion} motion @param {number} duration */
  #animate({ slides, spawn }, duration) {
    const slide = { duration, delay: -HEAD_START_MS, easing: "cubic-bezier(.3, .6, .4, 1)" };
    const pop = { ...POP, delay: duration - HEAD_START_MS };
    /** @type {(element: HTMLElement | null, keyframes: PropertyIndexedKeyframes, timing: KeyframeAnimationOptions) => unknown} */
    const start = (element, keyframes, timing) => element && this.#animations.push(element.animate(keyframes, timing));
    const merges = new Set(slides.filter(({ merged }) => merged).map(({ to }) => this.#placed[to[0]][to[1]]));
    for (const { from, to, value, merged } of slides) {
      const ghost = merged ? tile(value, ...to) : null;
      if (ghost) this.#ghosts.push(ghost);
      const offset = `${(from[1] - to[1]) * PITCH}% ${(from[0] - to[0]) * PITCH}%`;
      start(ghost ?? this.#placed[to[0]][to[1]], { translate: [offset, "0 0"] }, slide);
    }
    this.#tiles.prepend(...this.#ghosts);
    this.#animations[0].onfinish = () => this.#dropGhosts();
    // A merged tile is hidden until the slide ends, and then appears at full opacity at once.
    for (const merge of merges) start(merge, { scale: [0, 1, 1.14, 1], offset: [0, 0.001, 0.5, 1] }, pop);
    if (spawn) start(this.#placed[spawn.row][spawn.col], { scale: [0, 1] }, pop);
  }
}
