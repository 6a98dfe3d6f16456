// The board on screen. It changes at once and the animation follows, so motion never holds up a move.

/** @import {Board, Direction, Motion} from "./types.js" */
import { el, fill, prefersCalm } from "./dom.js";

const SLIDE_MS = 110;
const POP_MS = 170;
/** Animations start this far in, so that the first frame after a move already differs. */
const HEAD_START_MS = 16;
/** A tile and its gap as a percentage of the tile; board.css has the same proportion. */
const PITCH = 112;
const NUDGES = { up: "0 -5px", right: "5px 0", down: "0 5px", left: "-5px 0" };

/** @type {(value: number, row: number, col: number) => HTMLElement} */
function tile(value, row, col) {
  const element = el("div", { class: "tile", "data-tile": value, "data-digits": String(value).length }, String(value));
  element.style.gridArea = `${row + 1} / ${col + 1}`;
  return element;
}

export class BoardView {
  #cells;
  #tiles = el("div", { class: "tiles", "aria-hidden": "true" });
  #arrow = el("div", { class: "pointer icon arrow", hidden: "" });
  #shown = "";
  #movedAt = -Infinity;

  /** @param {HTMLElement} root */
  constructor(root) {
    const four = [0, 1, 2, 3];
    this.#cells = four.map(() => four.map(() => el("div", { role: "gridcell" })));
    const rows = this.#cells.map((cells) => el("div", { role: "row" }, ...cells));
    this.grid = el(
      "div",
      { id: "grid", class: "cells", role: "grid", "aria-label": "Board", "aria-readonly": "true" },
      ...rows,
    );
    root.prepend(this.grid, this.#tiles, this.#arrow);
  }

  /** @param {Board} board @param {Motion | null} [motion] the move that led to it */
  show(board, motion) {
    if (String(board) === this.#shown) return;
    this.#shown = String(board);
    const tiles = board.map((values, row) =>
      values.map((value, col) => {
        this.#cells[row][col].textContent = value ? String(value) : "empty";
        return value ? tile(value, row, col) : null;
      }),
    );
    fill(this.#tiles, ...tiles.flat());
    if (!motion || prefersCalm()) return;
    // Moves in quick succession get shorter slides, and in a flood none.
    const now = performance.now();
    const duration = Math.min(SLIDE_MS, 0.8 * (now - this.#movedAt));
    this.#movedAt = now;
    if (duration > HEAD_START_MS) this.#animate(tiles, motion, duration);
  }

  /** Marks a direction on the board's edge, or none. @param {Direction | null} direction */
  point(direction) {
    this.#arrow.hidden = !direction;
    this.#arrow.dataset.direction = direction ?? "";
  }

  /** Answers a push that shifted nothing. @param {Direction} direction */
  nudge(direction) {
    if (!prefersCalm()) this.#tiles.animate({ translate: ["0 0", NUDGES[direction], "0 0"] }, 140);
  }

  /** @param {(HTMLElement | null)[][]} tiles @param {Motion} motion @param {number} duration */
  #animate(tiles, { slides, spawn }, duration) {
    const slide = { duration, delay: -HEAD_START_MS, easing: "cubic-bezier(.3, .6, .4, 1)" };
    /** @type {KeyframeAnimationOptions} */
    const pop = { duration: POP_MS, delay: duration - HEAD_START_MS, easing: "ease-out", fill: "backwards" };
    const merges = new Set(slides.filter(({ merged }) => merged).map(({ to }) => tiles[to[0]][to[1]]));
    for (const { from, to, value, merged } of slides) {
      const moving = merged ? tile(value, ...to) : tiles[to[0]][to[1]];
      if (!moving) continue;
      const start = `${(from[1] - to[1]) * PITCH}% ${(from[0] - to[0]) * PITCH}%`;
      if (merged) this.#tiles.prepend(moving);
      const animation = moving.animate({ translate: [start, "0 0"] }, slide);
      if (merged) animation.onfinish = () => moving.remove();
    }
    for (const merge of merges)
      merge?.animate({ scale: [1, 1.14, 1], visibility: ["hidden", "visible", "visible"] }, pop);
    if (spawn) tiles[spawn.row][spawn.col]?.animate({ scale: [0, 1] }, pop);
  }
}
