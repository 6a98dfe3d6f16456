// The best players, beside the board.

/** @import {Leaderboard} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { explain, number, playerLink } from "../lib/format.js";
import { persistently } from "../lib/patience.js";
import { site } from "../lib/site.js";

/** Only the newest request may draw. */
let requests = 0;

/** @param {string} text */
const say = (text) => fill(byId("leaders"), el("p", { class: "fine" }, text));

export async function showLeaders() {
  const request = ++requests;
  /** @param {unknown} error */
  const complain = (error) => request === requests && say(explain(error));
  /** @type {Leaderboard | false | void} */
  const page = await persistently(() => get("/leaderboard", { board: site.defaultBoard, limit: 5 }), complain).catch(
    complain,
  );
  if (!page || request !== requests) return;
  if (page.board !== "overall") byId("leaders-title").textContent = `Top scores: ${page.board}`;
  const rows = page.entries.map(({ player, score, rank }) =>
    el(
      "li",
      {},
      el("span", { class: "place", "data-rank": rank }, String(rank)),
      playerLink(player),
      el("b", {}, number(score)),
    ),
  );
  if (rows.length) fill(byId("leaders"), el("ol", {}, ...rows));
  else say("Nobody yet. First place is open.");
}
