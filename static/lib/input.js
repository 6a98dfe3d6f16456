// Turns keys and swipes into pushes.

/** @import {Direction} from "./types.js" */
import { isFreeKey } from "./dom.js";

/** By position, so that WASD is the same four keys on any layout and with Caps Lock. @type {Record<string, Direction>} */
const KEYS = {
  ArrowUp: "up",
  ArrowRight: "right",
  ArrowDown: "down",
  ArrowLeft: "left",
  KeyW: "up",
  KeyD: "right",
  KeyS: "down",
  KeyA: "left",
};
const SWIPE_PIXELS = 24;

/** A key this soon after one that scrolled the page is part of the same scrolling. */
const SCROLLING_MS = 600;

/** Someone who has scrolled past the board's top row, or has yet to reach the board, is reading. @param {HTMLElement} board */
function isScrolledAway(board) {
  const { top, height } = board.getBoundingClientRect();
  return top < -height / 4 || top > innerHeight;
}

/**
 * @param {HTMLElement} board
 * @param {(direction: Direction) => void} push
 * @param {Record<string, () => unknown>} shortcuts by `KeyboardEvent.code`
 * @param {() => boolean} [isOn] whether the keys are pushes at the moment
 */
export function listenToKeys(board, push, shortcuts, isOn = () => true) {
  /** When the last push key was pressed, if it was left to scroll the page. @type {number | null} */
  let scrolledAt = null;
  // A tall screen shows the board and the guide together, and then the last click tells which is in use.
  let isInGuide = false;
  for (const type of ["pointerdown", "focusin"]) {
    addEventListener(type, ({ target }) => {
      isInGuide = target instanceof Element && target.closest(".guide") !== null;
    });
  }
  addEventListener("keydown", (event) => {
    // The number pad's arrows show as arrows in `key`, but not in `code`.
    const direction = KEYS[event.code] ?? KEYS[event.key];
    const shortcut = shortcuts[event.code];
    if (!(direction || shortcut) || !isFreeKey(event) || !isOn()) return;
    if (direction) {
      // Scrolling back up must not run on into moves.
      const isScrolling = scrolledAt !== null && (event.repeat || event.timeStamp - scrolledAt < SCROLLING_MS);
      const isAway = isScrolledAway(board) || (isInGuide && scrollY > 0);
      scrolledAt = isAway || (isScrolling && event.key === "ArrowUp") ? event.timeStamp : null;
      if (scrolledAt !== null) return;
    }
    event.preventDefault();
    if (direction) push(direction);
    else shortcut();
  });
}

/**
 * One touch is at most one push, made as soon as it is long enough.
 * @type {(board: HTMLElement, push: (direction: Direction) => void) => void}
 */
export function listenToSwipes(board, push) {
  /** @type {PointerEvent | null} */
  let start = null;
  board.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    start = event;
    board.setPointerCapture(event.pointerId);
  });
  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (event.pointerId !== start?.pointerId) return;
    const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (Math.max(Math.abs(dx), Math.abs(dy)) < SWIPE_PIXELS) return;
    start = null;
    if (Math.abs(dx) > Math.abs(dy)) push(dx > 0 ? "right" : "left");
    else push(dy > 0 ? "down" : "up");
  };
  board.addEventListener("pointermove", follow);
  board.addEventListener("pointerup", follow);
  board.addEventListener("lostpointercapture", (event) => {
    if (event.target === board && event.pointerId === start?.pointerId) start = null;
  });
}
