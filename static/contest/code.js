// Finds a contest by a code that someone has typed or pasted.

/** @import {Contest} from "../lib/types.js" */
import { get, isProblem } from "../lib/api.js";
import { count } from "../lib/format.js";

const CODE_LENGTH = 6;

/** No contest has the code, so asking again is of no use. */
export class WrongCode extends Error {}

/** The letters and digits of a code, or of the code that ends a link. @param {string} text */
export const codeIn = (text) =>
  text
    .normalize("NFKC")
    .replace(/^.*\/join\/|[?#].*$/gi, "")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toUpperCase();

/** @type {(code: string) => Promise<Contest>} */
export async function contestWithCode(code) {
  // Wrong guesses are limited for a whole class together, so one that cannot be right is not sent.
  if (code.length !== CODE_LENGTH)
    throw new WrongCode(`A code has ${CODE_LENGTH} letters and digits. Ask your host for it`);
  return get(`/contests/code/${encodeURIComponent(code)}`).catch((error) => {
    if (isProblem(error, "not_found")) throw new WrongCode(`No contest has the code ${code}. Check it with your host`);
    if (!isProblem(error, "rate_limited")) throw error;
    const wait = count(Math.ceil(error.retryMs / 1000), "second");
    throw new Error(`Too many wrong codes have come from this network. Try again in ${wait}`);
  });
}
