// The contests that this browser's player hosts or has entered.

import { dayAndTime } from "../contest/words.js";
/** @import {Contest, ContestPage} from "../lib/types.js" */
import { knownAccount } from "../lib/account.js";
import { call, withQuery } from "../lib/api.js";
import { byId, el, fill, onClick } from "../lib/dom.js";
import { count, explain, nameOf } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { persistently } from "../lib/patience.js";
import { keep, kept } from "../lib/place.js";
import { whenRevived } from "../lib/storage.js";

const SHOWN_AT_ONCE = 5;
const MOST_AT_ONCE = 100;

/** @param {Contest} contest */
function when({ status, starts_at, ends_at }) {
  if (!starts_at || !ends_at) return status === "ended" ? "Ended" : "Not started";
  if (status === "waiting") return `Starts ${dayAndTime(starts_at)}`;
  return `${status === "running" ? "Running until" : "Ended"} ${dayAndTime(ends_at)}`;
}

/** @type {(contest: Contest, isHost: boolean) => HTMLElement} */
function row(contest, isHost) {
  const link = el(
    "a",
    { href: `contests/${contest.id}${isHost ? "/host" : ""}` },
    el("span", { class: "tag" }, isHost ? "Host" : "Entrant"),
    el("span", {}, " ", nameOf(contest), el("small", {}, ` ${when(contest)} · ${count(contest.entrants, "entrant")}`)),
  );
  return el("li", {}, link);
}

export function showOwnContests() {
  const list = byId("contests");
  /** @type {string | null} */
  let next = null;
  let busy = false;

  /** @param {string | null} cursor */
  async function show(cursor) {
    const account = await knownAccount();
    if (!account) return;
    const limit = cursor ? SHOWN_AT_ONCE : Math.min(Math.max(kept("contests") ?? 0, SHOWN_AT_ONCE), MOST_AT_ONCE);
    /** @type {ContestPage} */
    const page = await call("GET", withQuery("/players/me/contests", { limit, cursor }), account);
    const rows = page.contests.map((contest) => row(contest, contest.host?.id === account.id));
    fill(list, ...(cursor ? list.children : []), ...rows);
    if (cursor) rows[0]?.querySelector("a")?.focus();
    keep("contests", list.childElementCount);
    next = page.next;
    byId("more").hidden = !next;
    byId("own").hidden = !list.hasChildNodes();
    dismiss("list");
  }

  /** @param {string | null} cursor */
  async function tryToShow(cursor) {
    if (busy) return;
    busy = true;
    const complain = (/** @type {unknown} */ error) =>
      notify("list", `Your contests could not be loaded. ${explain(error)}`);
    await persistently(() => show(cursor), complain).catch(complain);
    busy = false;
  }

  onClick("more", () => tryToShow(next));
  whenRevived(() => tryToShow(null));
  tryToShow(null);
}
