// Loads the game, player or contest that a page's address names.

import { isProblem } from "./api.js";
import { byId } from "./dom.js";
import { explain } from "./format.js";
import { dismiss, notify } from "./notices.js";
import { persistently } from "./patience.js";
import { pathSegments } from "./site.js";

/** A page that loads quicker than this need not say that it is loading. */
const QUICK_MS = 700;

export const subjectId = () => pathSegments()[1];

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
  const slow = setTimeout(() => notify("loading", "Loading…"), QUICK_MS);
  try {
    const subject = await persistently(load, (error) => {
      clearTimeout(slow);
      notify("loading", explain(error), " Trying again…");
    });
    dismiss("loading");
    byId("found").hidden = false;
    return subject;
  } catch (error) {
    if (isProblem(error, "not_found")) {
      dismiss("loading");
      showMissing();
    } else notify("loading", explain(error));
    return null;
  } finally {
    clearTimeout(slow);
  }
}
