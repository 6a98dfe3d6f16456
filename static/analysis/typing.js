// Turns typed digits into tiles. A tile shows as soon as its first digits are typed: 5 gives 512, and 10 gives 1024.

import { TILES } from "../lib/rules.js";

/** After this long, a digit that does not continue a tile starts another. */
const PAUSE_MS = 1000;

/** @param {string} digits */
const tileFrom = (digits) => [0, ...TILES].find((tile) => String(tile).startsWith(digits));

export class Typing {
  #digits = "";
  #typedAt = 0;
  #replaced = 0;

  /** The next digit starts a new tile. */
  reset() {
    this.#digits = "";
  }

  /**
   * Returns the cell's new value. Digits that make no tile come back as `wrong`, with the value from before them.
   * @type {(digit: string, present: number) => {value: number, wrong?: string}}
   */
  type(digit, present) {
    const hasPaused = performance.now() - this.#typedAt > PAUSE_MS;
    this.#typedAt = performance.now();
    if (hasPaused && tileFrom(this.#digits + digit) === undefined) this.reset();
    if (!this.#digits) this.#replaced = present;
    this.#digits += digit;
    const value = tileFrom(this.#digits);
    return value === undefined ? { value: this.#replaced, wrong: this.#digits } : { value };
  }
}
