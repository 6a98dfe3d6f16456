// Brings Back to the same place in a list. The browser cannot, since the rows arrive after the page has loaded.

/** How long a page may take to grow to its old height. */
const PATIENCE_MS = 15_000;

/** What this entry of the browser's history has kept under `key`. @type {(key: string) => any} */
export const kept = (key) => history.state?.[key];

/** @type {(key: string, value: unknown) => void} */
export const keep = (key, value) => history.replaceState({ ...history.state, [key]: value }, "");

// Not every browser lets a page change its entry as late as `pagehide`.
addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && keep("top", scrollY));
addEventListener("pagehide", () => keep("top", scrollY));

const top = kept("top");
if (top) {
  const growth = new ResizeObserver(() => scrollTo(0, top));
  const stop = () => growth.disconnect();
  growth.observe(document.body);
  for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, stop, { once: true });
  setTimeout(stop, PATIENCE_MS);
}
