// The way into a practice game, and the links that carry its seed.

import { ask, copyField, field } from "../lib/dialogs.js";
import { explain } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { randomSeed, seedFrom, seedFromWords } from "../lib/seed.js";
import { fullLink } from "../lib/site.js";

/** @param {string | null} seed */
export const pathFor = (seed) => (seed ? `./?seed=${seed}` : "./");

/** Null stands for the ranked game. */
export function seedInAddress() {
  const text = new URLSearchParams(location.search).get("seed")?.trim();
  dismiss("seed");
  try {
    return text ? seedFromWords(text) : null;
  } catch (error) {
    notify("seed", `That practice link is damaged. ${explain(error)} This is your ranked game instead.`);
    return null;
  }
}

/** @param {(seed: string) => void} start */
export function askForPractice(start) {
  const [label, input] = field("Seed (optional)");
  input.placeholder = "Any words, or a shared link";
  return ask({
    title: "Practice game",
    body: [
      "Practice has undo and is never ranked. The same seed always deals the same tiles. Your ranked game will wait.",
      label,
    ],
    yes: "Start",
    action: () => start(input.value.trim() ? seedFrom(input.value) : randomSeed()),
  });
}

/** @param {string} seed */
export function share(seed) {
  const link = copyField("Link", fullLink(pathFor(seed)));
  return ask({ title: "Share this deal", body: ["Whoever opens the link gets the same tiles.", link], no: "Close" });
}
