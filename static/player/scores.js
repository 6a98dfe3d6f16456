// A plot of a player's recent scores: each game while they are few, and their trend once they are many.

/** @import {GameScore, Player, RecentScores} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { count, date, number } from "../lib/format.js";
import { Plot } from "../lib/plot.js";

/** More games than this would not have room for a link each on a phone. */
const FEW_GAMES = 20;

/** The mean of the `span` scores nearest to each. @type {(scores: number[], span: number) => number[]} */
function movingMean(scores, span) {
  return scores.map((_, index) => {
    const start = Math.max(0, Math.min(index - Math.floor(span / 2), scores.length - span));
    return scores.slice(start, start + span).reduce((sum, score) => sum + score) / span;
  });
}

/** The history has the same links for the keyboard. @param {GameScore} game */
function link({ game_id, score }) {
  const hints = { title: count(score, "point"), tabindex: -1, "aria-hidden": "true" };
  return el("a", { class: "plot-dot", href: `games/${game_id}`, ...hints });
}

/** @param {number[]} scores */
const points = (scores) => scores.map((y, x) => ({ x, y }));

/** @param {Player} player */
export async function showScores(player) {
  /** @type {RecentScores} */
  const { scores: all } = await get(`/players/${player.id}/scores`);
  // Assisted scores would dwarf the rest, so they are plotted only when there is nothing else.
  const counted = all.filter(({ counts }) => counts);
  const games = (counted.length > 1 ? counted : all).toReversed();
  byId("scores").hidden = games.length < 2;
  if (games.length < 2) return;

  const which = games.length === all.length ? "games" : player.bot ? "ranked games" : "games without help";
  const label = `The last ${number(games.length)} ${which}`;
  const words = { label, from: date(games[0].finished_at), to: date(games[games.length - 1].finished_at) };
  const scores = games.map(({ score }) => score);
  if (games.length <= FEW_GAMES) {
    const plot = new Plot(points(scores), words);
    for (const [x, game] of games.entries()) plot.pin(link(game), x);
    fill(byId("plot"), plot.root, el("p", { class: "fine" }, label));
  } else {
    const span = Math.max(5, 5 * Math.round(games.length / 100));
    const plot = new Plot(points(movingMean(scores, span)), words, points(scores));
    const legend = `${label}, a dot for each. The line is the mean of the nearest ${span}.`;
    fill(byId("plot"), plot.root, el("p", { class: "fine" }, legend));
  }
}
