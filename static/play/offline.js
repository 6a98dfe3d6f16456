// Shows the state of the connection, and the ways into and out of offline play.

/** @import {Line} from "../lib/line-status.js" */
/** @import {Session} from "./session.js" */
import { byId, setText } from "../lib/dom.js";
import { showLine } from "../lib/line-status.js";
import { unfinishedGame } from "./local-game.js";

/** A line that is only slow gets this long before offline play is offered. */
const OFFER_MS = 3000;

let timer = 0;

/** @param {Line} line */
export function showConnection(line) {
  const offer = byId("play-offline");
  showLine(line);
  if (line === "up") {
    clearTimeout(timer);
    timer = 0;
    if (offer === document.activeElement) byId("grid").focus({ preventScroll: true });
    offer.hidden = true;
  } else if (line === "down" || line === "refused") offer.hidden = false;
  else timer ||= window.setTimeout(() => offer.toggleAttribute("hidden", false), OFFER_MS);
}

/** @param {Session} session */
export function showWaysOn({ isOffline, isReachable, seed }) {
  const [, waiting] = (!isOffline && unfinishedGame(seed)) || [];
  byId("play").toggleAttribute("data-offline", isOffline);
  byId("carry-on-offline").hidden = !waiting?.moves;
  byId("way-back").hidden = !isOffline || !isReachable;
  setText(byId("play-online"), seed ? "Back to the online game" : "Back to the ranked game");
}
