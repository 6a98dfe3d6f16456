// Loads the game, player or contest that a page's address names.

import { isPassing, isProblem, sleep } from "./api.js";
import { byId } from "./dom.js";
import { explain } from "./format.js";
import { dismiss, notify } from "./notices.js";

const RETRY_MS = 2000;

export const subjectId = () => location.pathname.split("/")[2];

export function showMissing() {
  byId("found").hidden = true;
  byId("missing").hidden = false;
}

/**
 * Retries while the server is down, then reveals the page's `#found` or `#missing` part.
 * @template Subject
 * @param {() => Promise<Subject>} load
 * @returns {Promise<Subject | null>}
 */
export async function loadSubject(load) {
  for (;;) {
    try {
      const subject = await load();
      dismiss("loading");
      byId("found").hidden = false;
      return subject;
    } catch (error) {
      if (isProblem(error, "not_found")) {
        dismiss("loading");
        showMissing();
        return null;
      }
      notify("loading", explain(error), isPassing(error) && " Trying again…");
      if (!isPassing(error)) return null;
      await sleep(RETRY_MS);
    }
  }
}
