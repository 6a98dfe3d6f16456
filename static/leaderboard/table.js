// A page of the leaderboard as a table, with one's own place above it.

/** @import {Entry, Leaderboard} from "../lib/types.js" */
import { byId, el, setText } from "../lib/dom.js";
import { chip, count, date, howPlayed, number, playerLink } from "../lib/format.js";
import { liveRows } from "../lib/rows.js";

/** @type {(entry: Entry, board: string, own: boolean) => HTMLElement} */
function row(entry, board, own) {
  const { rank, player } = entry;
  const how = howPlayed({ ...entry, assisted: board === "assisted" });
  const label = `Replay of ${player.name}’s game`;
  return el(
    "tr",
    { class: own ? "own" : null },
    el("td", {}, el("span", { class: "place", "data-rank": rank }, number(rank))),
    el(
      "th",
      { scope: "row" },
      el("span", { class: "who" }, playerLink(player), own && el("span", { class: "tag roomy" }, "You")),
      el(
        "small",
        {},
        how,
        el("span", { class: "roomy" }, ` · ${count(entry.turn, "move")} · ${date(entry.finished_at)}`),
      ),
    ),
    el("td", { class: "roomy" }, chip(entry.max_tile)),
    el("td", { class: "figure" }, number(entry.score)),
    el("td", {}, el("a", { href: `games/${entry.game_id}`, class: "button plain icon play", "aria-label": label })),
  );
}

const showRows = liveRows(
  byId("rows"),
  (/** @type {Parameters<typeof row>} */ line) => JSON.stringify(line),
  (line) => ({ element: row(...line), show() {} }),
);

/** Takes the rows away, and says why. @param {string} why */
export function showNoStandings(why) {
  showRows([]);
  byId("standings").hidden = byId("empty").hidden = true;
  byId("state").hidden = false;
  setText(byId("state"), why);
}

/** @type {(page: Leaderboard, mine: Entry | null) => void} */
export function showStandings({ board, entries, total, previous, next }, mine) {
  showRows(entries.map((entry) => [entry, board, entry.player.id === mine?.player.id]));
  byId("own-place").hidden = !mine;
  if (mine) setText(byId("own-words"), `You are #${number(mine.rank)} with ${number(mine.score)}.`);
  byId("state").hidden = true;
  byId("standings").hidden = !entries.length;
  byId("empty").hidden = entries.length > 0;
  byId("previous").ariaDisabled = String(!previous);
  byId("next").ariaDisabled = String(!next);
  const [first, last] = [entries.at(0), entries.at(-1)];
  byId("range").textContent = first && last ? `${number(first.rank)}–${number(last.rank)} of ${number(total)}` : "";
}

// A click anywhere else in a row stands for its replay link.
byId("standings").addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || target.closest("a")) return;
  const link = target.closest("tr")?.querySelector(".play");
  if (link instanceof HTMLAnchorElement) link.click();
});
