// Seeds for practice games, and the links that carry them.

import { ask, copyField, field } from "../lib/dialogs.js";
import { sha256 } from "../lib/sha256.js";

export const randomSeed = () => sha256(crypto.getRandomValues(new Uint8Array(32)));

/** @param {string | null} seed */
export const pathFor = (seed) => (seed ? `/?seed=${seed}` : "/");

/** The seed that text stands for: 64 hex digits as they are, a shared link's seed, or the digest of any other words. */
export function seedFrom(/** @type {string} */ text) {
  const words = text.normalize("NFC").trim().toLowerCase().replace(/\s+/g, " ");
  if (!words) return null;
  const digits = /^(?:.*seed=)?([0-9a-f]{64})\W*$/.exec(words.replaceAll(" ", ""));
  if (digits) return digits[1];
  // A seed that was cut short must not quietly deal other tiles.
  const cut = /^(?:.*seed=)?([0-9a-f]{24,})$/.exec(words);
  if (cut) throw new Error(`A seed has 64 hex digits, and this one has ${cut[1].length}`);
  return sha256(new TextEncoder().encode(words));
}

export function askForPractice() {
  const [label, input] = field("Seed (optional)");
  input.placeholder = "Any words, or a shared link";
  return ask({
    title: "Practice game",
    body: [
      "Practice has undo and is never ranked. The same seed always deals the same tiles. Your ranked game will wait.",
      label,
    ],
    yes: "Start",
    action: () => location.assign(pathFor(seedFrom(input.value) ?? randomSeed())),
  });
}

/** @param {string} seed */
export function share(seed) {
  const link = copyField("Link", location.origin + pathFor(seed));
  return ask({ title: "Share this deal", body: ["Whoever opens the link gets the same tiles.", link], no: "Close" });
}
