// A row of four buttons, one for each push.

/** @import {Direction} from "./types.js" */
import { el } from "./dom.js";
import { capital } from "./format.js";

/** In the order of the arrow keys on a keyboard. @type {Direction[]} */
export const KEY_ORDER = ["left", "up", "down", "right"];

/** @param {Direction} direction */
export const arrowIcon = (direction) => el("span", { class: "icon arrow", "data-direction": direction });

/**
 * @param {(direction: Direction) => string | null} note what to say under a move, or null if the push is no move
 * @param {(direction: Direction) => unknown} choose
 * @param {Direction | null} [marked]
 */
export function choices(note, choose, marked) {
  const buttons = KEY_ORDER.map((direction) =>
    el(
      "button",
      {
        type: "button",
        class: direction === marked ? "worth best" : "worth",
        disabled: note(direction) === null ? "" : null,
        click: () => choose(direction),
      },
      arrowIcon(direction),
      el("b", {}, capital(direction)),
      " ",
      el("small", {}, note(direction) ?? "no move"),
    ),
  );
  return el("div", { class: "worths" }, ...buttons);
}
