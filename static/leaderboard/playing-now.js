// The best games in progress, each a link to watch it.

/** @import {Row} from "../lib/rows.js" */
/** @import {Game, LiveGames} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { byId, el, fill, onClick, setText } from "../lib/dom.js";
import { explain, howPlayed, nameOf, number } from "../lib/format.js";
import { keep, kept } from "../lib/place.js";
import { liveRows } from "../lib/rows.js";

const FIRST_GAMES = 6;
const MORE_GAMES = 20;
/** The API lists no more than this. */
const MOST_GAMES = 100;

let wanted = kept("playing") ?? FIRST_GAMES;
/** Where the row of games on a phone was left, until it has been put there again. @type {number | null} */
let left = kept("strip") ?? null;

/** @type {(first: Game) => Row<Game>} */
function row({ id }) {
  const link = el("a", { href: `games/${id}` });
  /** @param {Game} game */
  const show = (game) => {
    const cells = game.board.flat().map((value) => el("i", { "data-tile": value || null }));
    fill(
      link,
      el("span", { class: "miniature" }, ...cells),
      el("span", {}, el("span", { class: "name" }, nameOf(game.player)), " ", el("small", {}, howPlayed(game))),
      el("b", {}, number(game.score)),
    );
  };
  return { element: el("li", {}, link), show };
}

const showRows = liveRows(byId("playing"), (game) => game.id, row);

export async function showPlayingNow() {
  const asked = wanted;
  let games = /** @type {Game[]} */ ([]);
  let note = "";
  try {
    /** @type {LiveGames} */
    (({ games } = await get("/games", { limit: Math.min(asked + 1, MOST_GAMES) })));
    if (!games.length) note = "Nobody has moved in the last five minutes.";
    else if (asked >= MOST_GAMES && games.length === MOST_GAMES) note = `These are the best ${MOST_GAMES}.`;
  } catch (error) {
    note = explain(error);
  }
  if (asked !== wanted) return;
  showRows(games.slice(0, asked));
  if (games.length && left !== null) byId("strip").scrollLeft = left;
  if (games.length) left = null;
  byId("more-playing").hidden = games.length <= asked;
  byId("nobody").hidden = !note;
  setText(byId("nobody"), note);
}

onClick("more-playing", () => {
  wanted += MORE_GAMES;
  keep("playing", wanted);
  return showPlayingNow();
});
byId("strip").addEventListener("click", () => keep("strip", byId("strip").scrollLeft));
