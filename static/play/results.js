// Shows a game's result: the win message, the final screen and the rank.

/** @import {Child} from "../lib/dom.js" */
/** @import {GameKey} from "../lib/offline-games.js" */
/** @import {Game} from "../lib/types.js" */
import { currentAccount } from "../lib/account.js";
import { placeOf, withQuery } from "../lib/api.js";
import { button, byId, el, fill } from "../lib/dom.js";
import { afterCheck, isMarked, whyAssisted } from "../lib/fair-play.js";
import { chip, count, number } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { savedGame } from "../lib/offline-games.js";
import { persistently } from "../lib/patience.js";
import { isHeld } from "../lib/storage.js";
import { showLeaders } from "./leaders.js";
import { isLocal } from "./local-game.js";
import { chooseName } from "./name.js";
import { countForBest, refreshBest } from "./scores.js";

/** The game on the final screen. @type {Game | null} */
let finished = null;

/** Covers the board with the win screen or the final screen, or uncovers it. @param {"won" | "over" | null} name */
export function showScreen(name) {
  const hadFocus = document.activeElement?.closest(".screen");
  for (const id of ["won", "over"]) byId(id).hidden = id !== name;
  if (name !== "over") finished = null;
  // The final screen takes the focus itself, so that a stray key cannot press Try again.
  const target = name ? byId(name === "won" ? "keep-going" : "over") : hadFocus && byId("grid");
  target?.focus({ preventScroll: true });
}

export const isCovered = () => !byId("won").hidden || !byId("over").hidden;

/** @param {Game} game */
export function showFinalScreen(game) {
  showResult(game);
  showScreen("over");
}

/** @param {Game} game */
function showResult(game) {
  finished = game;
  byId("over-title").textContent = game.won ? "You won!" : game.status === "over" ? "No moves left" : "Game ended";
  byId("over").classList.toggle("golden", game.won);
  byId("final-score").textContent = number(game.score);
  fill(byId("final-tile"), chip(game.max_tile));
  byId("replay").hidden = isLocal(game);
  byId("replay", HTMLAnchorElement).href = `games/${game.id}`;
  fill(byId("rank"), el("p", {}, rankOf(game)));
}

// Another tab may be the one that sends an offline game.
addEventListener("storage", ({ key }) => finished && key?.endsWith(finished.id) && showResult(finished));

/** Tells what became of a game that `New game` ended. @param {Game} game */
export function reportEnded(game) {
  countForBest(game);
  if (game.mode === "practice" || game.score === 0) return;
  const fate = isLocal(game) ? "ended at" : game.assisted ? "counted as assisted:" : "counted:";
  notify("result", `Your last game ${fate} ${count(game.score, "point")}. `, rankOf(game));
  if (!isLocal(game)) reportCheck(game);
}

/** Tells that an offline game has reached the server. @param {Game} game the server's */
export function reportSent(game) {
  if (finished?.seed === game.seed) showResult(game);
  else if (game.score)
    notify("result", `Your offline game has been sent: ${count(game.score, "point")}. `, rankOf(game));
  else return;
  countForBest(game);
  reportCheck(game);
}

/** @param {Game} game */
async function reportCheck(game) {
  const { game: checked } = await afterCheck(game);
  if (checked.assisted === game.assisted || !isMarked(checked)) return;
  if (finished?.id === game.id) showResult(checked);
  notify("result", `About your last game: ${whyAssisted(checked)} `, rankOf(checked));
  refreshBest(game.player.id);
}

/** Says why a game counts as assisted, if the server or its operator has made it so. @param {Game} game */
export function reportMarked(game) {
  if (!isMarked(game) || game.mode === "practice") return;
  notify("result", whyAssisted(game));
  refreshBest(game.player.id);
}

/** Words on a finished game's rank. They fill themselves in when the server answers. @type {(game: Game) => Child} */
function rankOf(game) {
  if (game.mode === "practice") return "Practice games are not ranked.";
  const key = /** @type {GameKey} */ (game.id);
  if (isLocal(game) && isHeld(key))
    return "This browser cannot save it, so keep this page open until it has been sent.";
  if (isLocal(game) && savedGame(key)) return "It is saved here, and will be sent when the server can be reached.";
  const words = el("span", {}, "Finding your rank…");
  const board = game.player.bot ? "bots" : game.assisted ? "assisted" : "overall";
  const link = (/** @type {string} */ text) => el("a", { href: withQuery("leaderboard", { board }) }, text);
  const wait = () => {
    fill(words, "Your rank will show when the server answers.");
    return words.isConnected;
  };
  persistently(() => placeOf(game.player.id || (currentAccount()?.id ?? ""), board), wait).then(
    (place) => {
      showLeaders();
      if (!place) return fill(words, "A game needs a score to be ranked.");
      fill(
        words,
        place.game_id === game.id ? "You rank " : `Your best, ${number(place.score)}, ranks `,
        link(`#${number(place.rank)} of ${number(place.total)}`),
        board === "overall" ? ". " : ` on the ${board} board. `,
        currentAccount()?.givenName === place.player.name && button("Choose a name", chooseName, "link invitation"),
      );
    },
    () => fill(words, link("See your rank")),
  );
  return words;
}
