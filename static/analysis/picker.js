// A button over each cell of the board, with one of them chosen, for placing tiles by touch or keyboard.

/** @import {Board} from "../lib/types.js" */
import { el, isFreeKey } from "../lib/dom.js";

/** @type {Record<string, number[]>} */
const STEPS = { ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowDown: [1, 0], ArrowLeft: [0, -1] };

/** @param {number} index */
const cellAt = (index) => ({ row: Math.floor(index / 4), col: index % 4 });

export class Picker {
  #root;
  #buttons;
  #index = 0;

  /**
   * @param {HTMLElement} root
   * @param {{press: () => void, type: (key: string) => boolean}} listeners `type` tells whether it used the key
   */
  constructor(root, { press, type }) {
    this.#root = root;
    this.#buttons = Array.from({ length: 16 }, (_, index) => {
      const click = () => {
        this.choose(index);
        press();
      };
      return el("button", { type: "button", click });
    });
    root.append(...this.#buttons);
    this.choose(0);
    addEventListener("keydown", (event) => {
      // Some layouts need Shift for each digit, so it must not end a number.
      if (root.offsetParent === null || !isFreeKey(event) || event.key === "Shift") return;
      // Enter and Space still press any other control.
      const isElsewhere = document.activeElement?.matches("button, a") && !this.hasFocus;
      if (isElsewhere && ["Enter", " "].includes(event.key)) return;
      const step = STEPS[event.key];
      if (step) this.#step(step);
      if (!type(event.key) && !step) return;
      event.preventDefault();
      if (!root.hidden) this.focus();
    });
  }

  get cell() {
    return cellAt(this.#index);
  }

  get hasFocus() {
    return this.#root.contains(document.activeElement);
  }

  /** @param {number} index counted row by row */
  choose(index) {
    this.#index = index;
    for (const [i, button] of this.#buttons.entries()) button.tabIndex = i === index ? 0 : -1;
  }

  /** Chooses the next cell in reading order. */
  advance() {
    this.choose((this.#index + 1) % 16);
  }

  focus() {
    this.#buttons[this.#index].focus({ preventScroll: true });
  }

  /** Covers a board, or hides. @param {Board | null} board @param {boolean} onlyEmpty whether full cells are refused */
  show(board, onlyEmpty) {
    this.#root.hidden = !board;
    this.#root.classList.toggle("placing", onlyEmpty);
    for (const [index, value] of (board?.flat() ?? []).entries()) {
      const { row, col } = cellAt(index);
      this.#buttons[index].ariaLabel = `Row ${row + 1}, column ${col + 1}: ${value || "empty"}`;
      this.#buttons[index].ariaDisabled = String(onlyEmpty && value > 0);
    }
  }

  /** @param {number[]} step */
  #step([down, right]) {
    const { row, col } = this.cell;
    this.choose(4 * ((row + down + 4) % 4) + ((col + right + 4) % 4));
  }
}
