// The best games in progress, each a link to watch it.

/** @import {Game} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { howPlayed, nameOf, number } from "../lib/format.js";

/** @param {Game} game */
function summary(game) {
  const cells = game.board.flat().map((value) => el("i", { "data-tile": value || null }));
  return [
    el("span", { class: "miniature" }, ...cells),
    el("span", {}, el("span", { class: "name" }, nameOf(game.player)), " ", el("small", {}, howPlayed(game))),
    el("b", {}, number(game.score)),
  ];
}

export async function showPlayingNow() {
  /** @type {{games: Game[]} | null} */
  const reply = await get("/games", { limit: 6 }).catch(() => null);
  if (!reply) return;
  const games = reply.games.filter(({ turn }) => turn > 0);
  const list = byId("playing");
  const focused = document.activeElement?.id;
  fill(
    list,
    ...games.map((game) => el("li", {}, el("a", { href: `/games/${game.id}`, id: game.id }, ...summary(game)))),
  );
  if (focused && games.some(({ id }) => id === focused)) byId(focused).focus({ preventScroll: true });
  byId("nobody").hidden = games.length > 0;
}
