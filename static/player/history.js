// A player's games, newest first.

/** @import {Game, GamePage} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { byId, el, onClick } from "../lib/dom.js";
import { chip, count, date, explain, howPlayed, number } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { keep, kept } from "../lib/place.js";
import { liveRows } from "../lib/rows.js";
import { betweenTaps } from "../lib/taps.js";

const FETCHED_AT_ONCE = 100;
const SHOWN_AT_ONCE = 10;

/** @param {Game} game */
function row(game) {
  const when = game.finished_at ? date(game.finished_at) : "In progress";
  const details = el("small", {}, ` ${howPlayed(game)} · ${count(game.turn, "move")}`);
  const link = el(
    "a",
    { href: `games/${game.id}` },
    chip(game.max_tile),
    el("span", {}, ` ${when}`, details),
    el("b", {}, ` ${number(game.score)}`),
  );
  return { element: el("li", {}, link), show() {} };
}

/** Returns a function that loads the list anew. @param {string} playerId */
export function setUpHistory(playerId) {
  const list = byId("history");
  const showRows = liveRows(list, (/** @type {Game} */ game) => JSON.stringify(game), row);
  /** The cursor is undefined before the first page and null after the last. @type {{games: Game[], cursor?: string | null}} */
  let loaded = { games: [] };
  let length = kept("games") ?? SHOWN_AT_ONCE;

  /** @param {number} wanted */
  async function show(wanted) {
    const own = loaded;
    while (own.cursor !== null && own.games.length <= wanted) {
      /** @type {GamePage} */
      const page = await get(`/players/${playerId}/games`, { limit: FETCHED_AT_ONCE, cursor: own.cursor });
      own.games.push(...page.games.filter(({ turn }) => turn > 0));
      own.cursor = page.next;
    }
    if (own !== loaded) return;
    length = wanted;
    keep("games", length);
    showRows(own.games.slice(0, length));
    byId("more").hidden = own.games.length <= length;
    byId("no-games").hidden = own.games.length > 0;
    dismiss("history");
  }

  onClick("more", () => {
    const shown = length;
    return show(shown + SHOWN_AT_ONCE).then(
      () => betweenTaps(() => list.children[shown]?.querySelector("a")?.focus()),
      (error) => notify("history", explain(error)),
    );
  });
  return () => {
    loaded = { games: [] };
    return show(length);
  };
}
