// A player's mean score, and how often their games reached each tile.

/** @import {Player, PlayerStats} from "../lib/types.js" */
import { percent } from "../lib/advice.js";
import { get } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { chip, count, number } from "../lib/format.js";

const MOST_ROWS = 8;

/**
 * How many games made each tile, from the largest down to one that they all made. A game made every tile up to its own
 * largest. @param {PlayerStats} stats
 */
function reached({ games, tiles }) {
  const rows = [];
  let made = 0;
  for (let tile = Math.max(...Object.keys(tiles).map(Number)); made < games && rows.length < MOST_ROWS; tile /= 2) {
    made += tiles[tile] ?? 0;
    rows.push({ tile, made });
  }
  return rows;
}

/** @type {(tile: number, made: number, games: number) => HTMLElement} */
function row(tile, made, games) {
  const bar = el("span", { class: "bar" });
  bar.style.setProperty("--share", `${(100 * made) / games}%`);
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, chip(tile)),
    el("td", {}, el("div", {}, bar, el("b", {}, percent(made / games)))),
    el("td", {}, count(made, "game")),
  );
}

/** @param {Player} player */
export async function showStats(player) {
  /** @type {PlayerStats} */
  const stats = await get(`/players/${player.id}/stats`);
  byId("statistics").hidden = !stats.games;
  if (!stats.games) return;
  byId("mean").textContent = number(stats.mean_score);
  byId("counted").textContent = number(stats.games);
  fill(byId("reached"), ...reached(stats).map(({ tile, made }) => row(tile, made, stats.games)));
  const others = player.bot ? "uploads" : "games played with help";
  byId("what-counts").textContent = `Finished games count. Practice, ${others} and games with no move do not.`;
}
