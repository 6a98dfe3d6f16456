// Reads the seed that a person types or pastes. `cli/src/play/seed.rs` does the same, and one set of vectors tests both.

import { sha256 } from "./sha256.js";

export const randomSeed = () => sha256(crypto.getRandomValues(new Uint8Array(32)));

/** 64 hex digits as they are, the seed of a shared link, or the SHA-256 of any other words. @param {string} text */
export function seedFrom(text) {
  const query = /[?&](seed=[^#]*)/i.exec(text)?.[1];
  if (!query && text.includes("://")) throw new Error("that link has no seed in it");
  return seedFromWords(query ? [...new URLSearchParams(query).values()][0] : text);
}

/** Without what tends to be copied along with a seed: its key before it, and punctuation after it. @param {string} text */
const bare = (text) => text.replace(/^.*seed=/s, "").replace(/\W+$/, "");

/** @param {string} text */
export function seedFromWords(text) {
  const words = text.normalize("NFC").trim().toLowerCase().replace(/\s+/g, " ");
  if (!words) throw new Error("expected some words, a shared link or 64 hex digits");
  const digits = bare(words.replaceAll(" ", ""));
  if (/^[0-9a-f]{64}$/.test(digits)) return digits;
  // A seed that was cut short must not quietly deal other tiles.
  if (/^[0-9a-f]{24,}$/.test(bare(words))) {
    throw new Error(`a seed has 64 hex digits, and this one has ${bare(words).length}`);
  }
  return sha256(new TextEncoder().encode(words));
}
