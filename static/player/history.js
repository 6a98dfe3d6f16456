// A player's games, newest first.

/** @import {Game, Player} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { byId, el, onClick } from "../lib/dom.js";
import { chip, count, date, explain, howPlayed, number } from "../lib/format.js";
import { notify } from "../lib/notices.js";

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
