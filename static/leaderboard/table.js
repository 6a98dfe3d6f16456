// A page of the leaderboard as a table, with one's own row always in view.

/** @import {Entry, Leaderboard} from "../lib/types.js" */
import { button, byId, el, fill } from "../lib/dom.js";
import { chip, count, date, howPlayed, number, playerLink } from "../lib/format.js";

/** @type {(entry: Entry, board: string, own: boolean) => HTMLElement} */
function row(entry, board, own) {
  const { rank, player } = entry;
  const how = howPlayed({ ...entry, assisted: board === "assisted" });
  const label = `Replay of ${player.name}’s game`;
  return el(
    "tr",
    { class: own ? "own" : null, "data-key": JSON.stringify([entry, board]) },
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
    el("td", {}, el("a", { href: `/games/${entry.game_id}`, class: "button plain icon play", "aria-label": label })),
  );
}

/** Leaves unchanged rows alone, so that an update takes neither the focus nor a click. */
function update(/** @type {HTMLElement} */ body, /** @type {HTMLElement[]} */ rows) {
  const keys = new Set(rows.map(({ dataset }) => dataset.key));
  for (const old of body.querySelectorAll("tr")) if (!keys.has(old.dataset.key)) old.remove();
  for (const [i, fresh] of rows.entries()) {
    if (body.children[i]?.getAttribute("data-key") !== fresh.dataset.key) body.insertBefore(fresh, body.children[i]);
  }
}

/** @type {(page: Leaderboard, mine: Entry | null, board: string, goToMine: () => void) => void} */
export function showStandings({ entries, total, previous, next }, mine, board, goToMine) {
  const isMine = (/** @type {Entry} */ entry) => entry.player.id === mine?.player.id;
  update(
    byId("rows"),
    entries.map((entry) => row(entry, board, isMine(entry))),
  );
  const elsewhere = mine && !entries.some(isMine);
  update(byId("own-row"), elsewhere ? [row(mine, board, true)] : []);
  if (!elsewhere) fill(byId("find"));
  else if (!byId("find").hasChildNodes()) fill(byId("find"), button("Show my place", goToMine, "link"));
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
