// The leaderboard page: the chosen leaderboard, period and page, kept live.

/** @import {Entry, Leaderboard} from "../lib/types.js" */
import { currentAccount } from "../lib/account.js";
import { inAddress } from "../lib/address.js";
import { get, isPassing, isProblem, placeOf, sleep, withQuery } from "../lib/api.js";
import { byId, onClick, setText } from "../lib/dom.js";
import { explain } from "../lib/format.js";
import { site } from "../lib/site.js";
import { Socket } from "../lib/socket.js";
import { betweenTaps } from "../lib/taps.js";
import { showPlayingNow } from "./playing-now.js";
import { showNoStandings, showStandings } from "./table.js";

const PAGE_ROWS = 20;
/** The socket updates only the first page. Other pages, one's own place and the live games are fetched this often. */
const REFRESH_MS = 3000;

/** @type {Record<string, string>} */
const BOARDS = {
  overall: "Each player’s best game that is not marked as assisted, played online or offline.",
  online: "Played on this server, and not marked as assisted. The seed stayed secret until the end.",
  device: "Played offline, then uploaded. Every move is legal, but the server did not see it played.",
  assisted: "Games that took a hint or auto-play, that match an engine’s moves, or that the operator marked.",
  bots: "Programs that play through the API.",
};
/** @type {Record<string, string>} */
const PERIODS = { all: "", week: "The week began on Monday at 00:00 UTC.", day: "The day began at 00:00 UTC." };

/** @typedef {{board: string, period: string, cursor: string | null, around: string | null}} View */

/** @type {View} */
let view;
/** The page on screen, or null until the one that the address names has arrived. @type {Leaderboard | null} */
let standings = null;
/** @type {Socket | null} */
let socket = null;
/** The first page, while the socket keeps it up to date. @type {Leaderboard | null} */
let pushed = null;
/**
 * The last request for one's own place. Every new player causes a push, so a push must not make every page ask again.
 * @type {Promise<Entry | null> | null}
 */
let place = null;
/** Only the newest request may draw. */
let requests = 0;
/** Whether to scroll to the player's own row once it is there. */
let isSeeking = false;

/** @returns {View} */
function viewInAddress() {
  const query = new URLSearchParams(location.search);
  /** @type {(key: string, choices: string[]) => string | undefined} */
  const pick = (key, choices) => choices.find((word) => word === query.get(key)?.trim().toLowerCase());
  const cursor = query.get("cursor");
  const around = cursor ? null : query.get("around");
  const board = pick("board", Object.keys(BOARDS)) ?? site.defaultBoard;
  return { board, period: pick("period", Object.keys(PERIODS)) ?? "all", cursor, around };
}

/** @param {Partial<View>} change @param {"pushState" | "replaceState"} [step] */
function go(change, step = "pushState") {
  history[step](null, "", withQuery("leaderboard", { ...view, cursor: null, around: null, ...change }));
  follow();
}

/** @param {"Live" | "Offline"} state */
function showLink(state) {
  byId("live").dataset.state = state;
  setText(byId("live"), state);
}

const isOnFirstPage = () => !view.cursor && !view.around;

function follow() {
  const before = view;
  view = viewInAddress();
  const { board, period } = view;
  const isSameList = board === before?.board && period === before.period;
  standings = place = null;
  if (!isSameList) pushed = null;
  byId("standings").ariaBusy = "true";
  refresh();
  if (isSameList) return;
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.board === board || tab.dataset.period === period);
  byId("about").textContent = `${BOARDS[board]} ${PERIODS[period]}`.trim();
  showNoStandings("Loading…");
  socket?.close();
  socket = new Socket(withQuery("/leaderboard/socket", { board, period, limit: PAGE_ROWS }), {
    message(firstPage) {
      showLink("Live");
      pushed = firstPage;
      if (isOnFirstPage()) refresh();
    },
    down() {
      showLink("Offline");
      pushed = null;
    },
  });
}

function scrollToOwnRow() {
  isSeeking = false;
  betweenTaps(() => byId("rows").querySelector(".own")?.scrollIntoView({ block: "center" }));
}

/** One's own entry, which needs no request if it is on the page. @param {Leaderboard | null} page */
async function ownEntry(page) {
  const me = currentAccount()?.id;
  if (!me) return null;
  const row = page?.entries.find(({ player }) => player.id === me);
  if (row) {
    place = null;
    return row;
  }
  const ask = () => (place = placeOf(me, view.board, view.period));
  const asked = place ?? ask();
  // A request that has failed must not keep later pushes from being drawn.
  const entry = await asked.catch((error) => {
    if (place === asked) place = Promise.resolve(null);
    throw error;
  });
  const isOutdated = entry && page?.entries.some(({ rank }) => rank === entry.rank);
  return isOutdated && place === asked ? ask() : (place ?? entry);
}

async function refresh() {
  const request = ++requests;
  const known = isOnFirstPage() ? pushed : null;
  try {
    const [page, mine] = await Promise.all([
      known ?? get("/leaderboard", { ...view, limit: PAGE_ROWS }),
      ownEntry(known),
    ]);
    if (request !== requests) return;
    if (view.cursor && !page.entries.length) return go({}, "replaceState");
    standings = page;
    byId("standings").ariaBusy = "false";
    showStandings(page, mine);
    if (isSeeking) scrollToOwnRow();
  } catch (error) {
    if (request !== requests) return;
    const stale = (view.cursor || view.around) && isProblem(error, "invalid_request", "not_ranked", "not_found");
    if (stale) go({}, "replaceState");
    // Rows that were right a moment ago can stay, under the label `Offline`.
    else if (!standings || !isPassing(error)) showNoStandings(`${explain(error)} Trying again…`);
  }
}

const tabs = [...byId("filters").querySelectorAll("button")];
for (const tab of tabs) tab.addEventListener("click", () => go({ ...tab.dataset }));
for (const side of /** @type {const} */ (["previous", "next"])) {
  onClick(side, () => {
    if (!standings?.[side]) return;
    go({ cursor: standings[side] });
    byId("filters").scrollIntoView({ block: "nearest" });
  });
}
onClick("find", () => {
  if (byId("rows").querySelector(".own")) return scrollToOwnRow();
  isSeeking = true;
  go({ around: currentAccount()?.id });
});
addEventListener("popstate", follow);
isSeeking = inAddress("around") !== null && history.state === null;
follow();
for (;;) {
  if (!document.hidden) await showPlayingNow();
  await sleep(REFRESH_MS);
  if (document.hidden) continue;
  place = null;
  await refresh();
}
