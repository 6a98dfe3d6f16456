// Repeats a request that may work a little later.

import { isPassing, Problem, sleep } from "./api.js";

const RETRY_MS = 2000;

/**
 * Repeats a request for as long as the server asks for more time.
 * @template Reply
 * @param {() => Promise<Reply>} request
 * @param {() => boolean} waitOn called after each refusal with a `Retry-After`; false gives up
 * @returns {Promise<Reply>}
 */
export async function patiently(request, waitOn) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Problem && error.retryMs && waitOn())) throw error;
      await sleep(error.retryMs);
    }
  }
}

/**
 * Repeats a request for as long as the server is busy or cannot be reached.
 * @template Reply
 * @param {() => Promise<Reply>} request
 * @param {(error: unknown) => unknown} [onFailure] called before each wait; false gives up
 * @returns {Promise<Reply>}
 */
export async function persistently(request, onFailure) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Problem && isPassing(error)) || onFailure?.(error) === false) throw error;
      await sleep(Math.max(RETRY_MS, error.retryMs));
    }
  }
}
