// A player's games, newest first, and a plot of their scores.

/** @import {Game, Player} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { byId, el, fill, onClick } from "../lib/dom.js";
import { chip, count, date, explain, howPlayed, number } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { Plot } from "../lib/plot.js";

const FETCHED_AT_ONCE = 100;
const SHOWN_AT_ONCE = 10;

/** @param {Game} game */
function row(game) {
  const when = game.finished_at ? date(game.finished_at) : "In progress";
  const details = el("small", {}, ` ${howPlayed(game)} · ${count(game.turn, "move")}`);
  const link = el(
    "a",
    { href: `/games/${game.id}` },
    chip(game.max_tile),
    el("span", {}, ` ${when}`, details),
    el("b", {}, ` ${number(game.score)}`),
  );
  return el("li", {}, link);
}

/** Assisted scores would dwarf the rest, so they are plotted only when there is nothing else. @param {Game[]} games */
function showPlot(games) {
  const counted = games.filter(({ status, mode }) => status !== "active" && mode !== "practice").reverse();
  const unassisted = counted.filter(({ assisted }) => !assisted);
  const plotted = unassisted.length > 1 ? unassisted : counted;
  if (plotted.length < 2) return;
  const label = `The last ${plotted.length} games${plotted.length < counted.length ? " without help" : ""}`;
  const [from, to] = [plotted[0], plotted[plotted.length - 1]].map((game) => date(game.finished_at ?? game.created_at));
  const plot = new Plot(
    plotted.map(({ score }, x) => ({ x, y: score })),
    { label, from, to },
  );
  for (const [x, { id, score }] of plotted.entries()) {
    const hints = { title: count(score, "point"), tabindex: -1, "aria-hidden": "true" };
    plot.pin(el("a", { class: "plot-dot", href: `/games/${id}`, ...hints }), x);
  }
  fill(byId("plot"), plot.root, el("p", { class: "fine" }, label));
  byId("scores").hidden = false;
}

/** @param {Player} player */
export function showHistory(player) {
  /** @type {Game[]} */
  const games = [];
  /** Undefined before the first page and null after the last. @type {string | null | undefined} */
  let cursor;
  let busy = false;
  const list = byId("history");

  async function showMore() {
    const shown = list.childElementCount;
    while (cursor !== null && games.length <= shown + SHOWN_AT_ONCE) {
      /** @type {{games: Game[], next: string | null}} */
      const page = await get(`/players/${player.id}/games`, { limit: FETCHED_AT_ONCE, cursor });
      games.push(...page.games.filter(({ turn }) => turn > 0));
      cursor = page.next;
    }
    list.append(...games.slice(shown, shown + SHOWN_AT_ONCE).map(row));
    if (shown) list.children[shown]?.querySelector("a")?.focus();
    else showPlot(games);
    byId("more").hidden = games.length === list.childElementCount;
    byId("no-games").hidden = games.length > 0;
  }

  async function tryMore() {
    if (busy) return;
    busy = true;
    await showMore().catch((error) => notify("history", explain(error)));
    busy = false;
  }

  onClick("more", tryMore);
  tryMore();
}
