// The leaderboard page: the chosen leaderboard, period and page, kept live.

/** @import {Leaderboard} from "../lib/types.js" */
import { currentAccount } from "../lib/account.js";
import { get, isPassing, isProblem, placeOf, sleep, withQuery } from "../lib/api.js";
import { byId, onClick } from "../lib/dom.js";
import { explain } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { site } from "../lib/site.js";
import { Socket } from "../lib/socket.js";
import { showPlayingNow } from "./playing-now.js";
import { showStandings } from "./table.js";

const PAGE_ROWS = 20;
/** The socket updates only the first page. The rest is fetched again this often. */
const REFRESH_MS = 3000;

/** @type {Record<string, string>} */
const BOARDS = {
  overall: "Each player’s best game that is not marked as assisted, played online or offline.",
  online: "Played on this server, and not marked as assisted. The seed stayed secret until the end.",
  device: "Played offline, then uploaded. Every move is legal, but the server did not see it played.",
  assisted: "Games that took a hint or auto-play, that match an engine’s moves, or that the operator marked.",
  bots: "Programs that play through the API.",
};
const PERIODS = ["all", "week", "day"];

/** @typedef {{board: string, period: string, cursor: string | null, around: string | null}} View */

/** @type {View} */
let view;
/** @type {Leaderboard | null} */
let standings = null;
/** @type {Socket | null} */
let socket = null;
/** Only the newest request may draw. */
let requests = 0;

/** @returns {View} */
function viewInAddress() {
  const query = new URLSearchParams(location.search);
  /** @type {(key: string, choices: string[]) => string | undefined} */
  const pick = (key, choices) => choices.find((word) => word === query.get(key)?.trim().toLowerCase());
  const cursor = query.get("cursor");
  const around = cursor ? null : query.get("around");
  const board = pick("board", Object.keys(BOARDS)) ?? site.defaultBoard;
  return { board, period: pick("period", PERIODS) ?? "all", cursor, around };
}

/** @param {Partial<View>} change @param {"pushState" | "replaceState"} [step] */
function go(change, step = "pushState") {
  history[step](null, "", withQuery("/leaderboard", { ...view, cursor: null, around: null, ...change }));
  follow();
}

function follow() {
  view = viewInAddress();
  const { board, period } = view;
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.board === board || tab.dataset.period === period);
  byId("about").textContent = BOARDS[board];
  socket?.close();
  socket = new Socket(withQuery("/leaderboard/socket", { board, period, limit: PAGE_ROWS }), {
    message(firstPage) {
      byId("live").textContent = byId("live").dataset.state = "Live";
      refresh(view.cursor || view.around ? undefined : firstPage);
    },
    down() {
      byId("live").textContent = byId("live").dataset.state = "Offline";
    },
  });
  refresh();
}

/** @param {Leaderboard} [known] the page, if the socket has brought it */
async function refresh(known) {
  const request = ++requests;
  const me = currentAccount()?.id;
  try {
    const [page, mine] = await Promise.all([
      known ?? get("/leaderboard", { ...view, limit: PAGE_ROWS }),
      me ? placeOf(me, view.board, view.period) : null,
    ]);
    if (request !== requests) return;
    if (view.cursor && !page.entries.length) return go({}, "replaceState");
    standings = page;
    dismiss("error");
    showStandings(page, mine, view.board, () => go({ around: me }));
  } catch (error) {
    if (request !== requests || isPassing(error)) return;
    const stale = (view.cursor || view.around) && isProblem(error, "invalid_request", "not_ranked", "not_found");
    if (stale) go({}, "replaceState");
    else notify("error", explain(error));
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
addEventListener("popstate", follow);
follow();
for (;;) {
  if (!document.hidden) await showPlayingNow();
  await sleep(REFRESH_MS);
  if (!document.hidden) await refresh();
}
