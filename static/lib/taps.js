// Keeps a tap from landing on something that the person did not aim at.

const DOUBLE_TAP_MS = 450;
const DOUBLE_TAP_PIXELS = 32;
/** A touch screen sends its click a little after the finger has lifted. */
const CLICK_MS = 100;

/** @type {MouseEvent | null} */
let buttonPress = null;
let isPressed = false;
/** @type {Set<() => void>} */
const postponed = new Set();

// A button may move a list under the finger, and the second half of a double tap would then open one of its rows.
addEventListener(
  "click",
  (event) => {
    const { target, timeStamp, clientX, clientY } = event;
    // A click from the keyboard has no count.
    if (!(target instanceof Element) || !event.detail) return;
    if (target.closest("button")) buttonPress = event;
    else if (buttonPress && timeStamp - buttonPress.timeStamp < DOUBLE_TAP_MS && target.closest("li, tr")) {
      if (Math.hypot(clientX - buttonPress.clientX, clientY - buttonPress.clientY) > DOUBLE_TAP_PIXELS) return;
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

let releasing = 0;
addEventListener("pointerdown", () => {
  clearTimeout(releasing);
  isPressed = true;
});
// A menu that a press opens takes the release for itself.
for (const type of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(type, () => {
    clearTimeout(releasing);
    releasing = window.setTimeout(() => {
      isPressed = false;
      for (const update of postponed) update();
      postponed.clear();
    }, CLICK_MS);
  });
}

/** Runs `update` at once, or if a finger or a mouse button is down, after its click. @param {() => void} update */
export function betweenTaps(update) {
  if (isPressed) postponed.add(update);
  else update();
}
