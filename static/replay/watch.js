// Follows an active game, and calls it live only while its moves are really arriving.

/** @import {Change} from "../lib/live-game.js" */
/** @import {Game} from "../lib/types.js" */
import { get, isProblem, serverNow } from "../lib/api.js";
import { byId, setText } from "../lib/dom.js";
import { date } from "../lib/format.js";
import { showLine } from "../lib/line-status.js";
import { LiveGame } from "../lib/live-game.js";
import { showMissing } from "../lib/subject.js";

/** As for `Playing now`. */
const LIVE_MS = 5 * 60_000;
const TICK_MS = 5000;

/** Calls `onChange` until the game has ended. @type {(first: Game, onChange: (change: Change) => void) => void} */
export function watchGame(first, onChange) {
  let isConnected = true;
  /** The server does not say when a practice game last moved. */
  let seenMovingAt = 0;

  function showState() {
    const { moved_at, mode, turn } = live.game;
    const isMoving = serverNow() - Math.max(Date.parse(moved_at), seenMovingAt) < LIVE_MS;
    const state = !isConnected ? "Offline" : isMoving ? "Live" : "Unfinished";
    const idle =
      mode === "practice" && turn > 0 ? "No move is arriving." : `No move has been made since ${date(moved_at)}.`;
    const notes = {
      Offline: "The game may have moved on.",
      Live: "Moves appear as they are played.",
      Unfinished: idle,
    };
    byId("live").dataset.state = state;
    setText(byId("live"), state);
    setText(byId("watch-title"), { Offline: "Cut off", Live: "Watching live", Unfinished: "Not being played" }[state]);
    setText(byId("watch-note"), notes[state]);
  }

  function stop() {
    live.close();
    clearInterval(timer);
  }

  const timer = setInterval(showState, TICK_MS);
  const live = new LiveGame(first, null, {
    change(change) {
      if (change.game.turn !== change.before.turn && change.game.mode === "practice") seenMovingAt = serverNow();
      if (change.game.status !== "active") stop();
      showState();
      onChange(change);
    },
    async link(online) {
      isConnected = online;
      showLine(online ? "up" : "down");
      showState();
      // A socket cannot tell a server that is down from a game that is deleted, but a request can.
      if (online || !isProblem(await get(`/games/${first.id}`).catch((error) => error), "not_found")) return;
      stop();
      showMissing();
    },
  });
  showState();
}
