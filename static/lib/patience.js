// Repeats a request for as long as the server asks for more time.

import { Problem, sleep } from "./api.js";

/**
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
