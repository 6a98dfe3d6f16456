// Reads the seed that a person types or pastes. `cli/src/play/seed.rs` does the same, and one set of vectors tests both.

import { sha256 } from "./sha256.js";

export const randomSeed = () => sha256(crypto.getRandomValues(new Uint8Array(32)));

/** 64 hex digits as they are, the seed of a shared link, or the SHA-256 of any other words. @param {string} text */
export function seedFrom(text) {
  const query = /(?:^\s*|[?&])(seed=[^#]*)/i.exec(text)?.[1];
  if (!query && text.includes("://")) throw new Error("that link has no seed in it");
  return seedFromWords(query ? [...new URLSearchParams(query).values()][0] : text);
}

/** @param {string} text */
export function seedFromWords(text) {
  const words = text.normalize("NFC").trim().toLowerCase().replace(/\s+/g, " ");
  if (!words) throw new Error("expected some words, a shared link or 64 hex digits");
  const digits = /^[0-9a-f]{64}(?=\W*$)/.exec(words.replaceAll(" ", "")) ?? /[0-9a-f]{24,}/.exec(words);
  if (digits?.[0].length === 64) return digits[0];
  // A seed that was cut short or mistyped must not quietly deal other tiles.
  if (digits) throw new Error(`a seed has 64 hex digits, and this one has ${digits[0].length}`);
  return sha256(new TextEncoder().encode(words));
}
