// The contest's games with their score, pace and agreement with an engine, for the host to judge.

/** @import {Account} from "../lib/account.js" */
/** @import {CheckedGame, CheckedGamePage, Contest} from "../lib/types.js" */
import { call, withQuery } from "../lib/api.js";
import { byId, el, fill, onClick } from "../lib/dom.js";
import { count, explain, nameOf, number } from "../lib/format.js";
import { keep, kept } from "../lib/place.js";

const SHOWN_AT_ONCE = 20;

/** @param {CheckedGame} checked */
function remarks({ game, cleared, suspicions }) {
  const parts = [
    count(game.turn, "move"),
    game.status === "active" && "playing",
    game.assisted && !game.player.bot && "assisted, not counted",
    cleared && "cleared by the site’s operator",
    suspicions.length > 0 && `worth a look for its ${suspicions.join(" and ")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {CheckedGame} checked */
function row(checked) {
  const { game, pace, agreement } = checked;
  const share = agreement && `${Math.floor((100 * agreement.agreed) / agreement.choices)}%`;
  const source = agreement && `${number(agreement.agreed)} of ${number(agreement.choices)}, ${agreement.engine_name}`;
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, nameOf(checked), el("small", { class: "under" }, remarks(checked))),
    el("td", { class: "figure" }, el("a", { href: `games/${game.id}` }, number(game.score))),
    el("td", { class: "figure" }, pace === null ? "–" : pace.toFixed(1)),
    el("td", { class: "figure", title: source }, share ?? "–"),
  );
}

/** Returns a function that loads the list anew. It is not live, so that it holds still while it is read. */
export function setUpGames(/** @type {Contest} */ contest, /** @type {Account} */ { token }) {
  const suspicious = byId("suspicious", HTMLInputElement);
  const body = byId("games");
  /** @type {string | null} */
  let next = null;
  /** Only the newest request may draw. */
  let requests = 0;

  /** @param {string | null} cursor @param {number} [length] how many rows to go on to @returns {Promise<void>} */
  async function show(cursor, length = 0) {
    const request = ++requests;
    const query = { suspicious: String(suspicious.checked), limit: SHOWN_AT_ONCE, cursor };
    try {
      /** @type {CheckedGamePage} */
      const page = await call("GET", withQuery(`/contests/${contest.id}/games`, query), { token });
      if (request !== requests) return;
      const rows = page.games.map(row);
      fill(body, ...(cursor ? body.children : []), ...rows);
      if (cursor && !length) rows[0]?.querySelector("a")?.focus();
      next = page.next;
      if (next && body.childElementCount < length) return await show(next, length);
      keep("games", body.childElementCount);
      byId("more-games").hidden = !next;
      byId("games-table").hidden = !body.hasChildNodes();
      const none = suspicious.checked ? "No game stands out" : "No games";
      const time = new Date().toLocaleTimeString("en");
      byId("games-state").textContent = `${body.hasChildNodes() ? "Highest score first," : none} as of ${time}.`;
    } catch (error) {
      if (request === requests) byId("games-state").textContent = explain(error);
    }
  }

  const reload = () => show(null, kept("games"));
  suspicious.addEventListener("change", () => show(null));
  onClick("reload-games", reload);
  onClick("more-games", () => show(next));
  return reload;
}
