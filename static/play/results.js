// Shows a game's result: the win message, the final screen, the rank, and the best players beside the board.

/** @import {Child} from "../lib/dom.js" */
/** @import {Game, Leaderboard} from "../lib/types.js" */
import { currentAccount, rename } from "../lib/account.js";
import { get, placeOf, withQuery } from "../lib/api.js";
import { ask, field } from "../lib/dialogs.js";
import { button, byId, el, fill } from "../lib/dom.js";
import { afterCheck, isMarked, whyAssisted } from "../lib/fair-play.js";
import { chip, count, number, playerLink } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { site } from "../lib/site.js";
import { refreshBest } from "./scores.js";

/** Covers the board with the win screen or the final screen, or uncovers it. @param {"won" | "over" | null} name */
export function showScreen(name) {
  const hadFocus = document.activeElement?.closest(".screen");
  for (const id of ["won", "over"]) byId(id).hidden = id !== name;
  // The final screen takes the focus itself, so that a stray key cannot press Try again.
  const target = name ? byId(name === "won" ? "keep-going" : "over") : hadFocus && byId("grid");
  target?.focus({ preventScroll: true });
}

export const isCovered = () => !byId("won").hidden || !byId("over").hidden;

/** @param {Game} game */
export async function showFinalScreen(game) {
  byId("over-title").textContent = game.won ? "You won!" : game.status === "over" ? "No moves left" : "Game ended";
  byId("over").classList.toggle("golden", game.won);
  byId("final-score").textContent = number(game.score);
  fill(byId("final-tile"), chip(game.max_tile));
  byId("replay", HTMLAnchorElement).href = `/games/${game.id}`;
  const rank = el("p");
  fill(byId("rank"), rank);
  showScreen("over");
  fill(rank, ...(await describeRank(game)));
}

/** Tells how a game that `New game` ended was ranked. @param {Game} game */
export async function reportEnded(game) {
  if (game.mode === "practice" || game.score === 0) return;
  notify("result", `Your last game counted: ${count(game.score, "point")}. `, ...(await describeRank(game)));
  const { game: checked } = await afterCheck(game);
  if (checked.assisted === game.assisted || !isMarked(checked)) return;
  notify("result", `About your last game: ${whyAssisted(checked)} `, ...(await describeRank(checked)));
  refreshBest(game.player.id);
}

/** Says why a game counts as assisted, if the server or its operator has made it so. @param {Game} game */
export function reportMarked(game) {
  if (!isMarked(game) || game.mode === "practice") return;
  notify("result", whyAssisted(game));
  refreshBest(game.player.id);
}

/** @type {(game: Game) => Promise<Child[]>} */
async function describeRank(game) {
  if (game.mode === "practice") return ["Practice games are not ranked."];
  const board = game.player.bot ? "bots" : game.assisted ? "assisted" : "overall";
  const place = await placeOf(game.player.id, board).catch(() => undefined);
  showLeaders();
  const link = (/** @type {string} */ text) => el("a", { href: withQuery("/leaderboard", { board }) }, text);
  if (place === undefined) return [link("See your rank")];
  if (!place) return ["A game needs a score to be ranked."];
  const account = currentAccount();
  return [
    place.game_id === game.id ? "You rank " : `Your best, ${number(place.score)}, ranks `,
    link(`#${number(place.rank)} of ${number(place.total)}`),
    board === "overall" ? ". " : ` on the ${board} board. `,
    account?.givenName === place.player.name && button("Choose a name", chooseName, "link invitation"),
  ];
}

async function chooseName() {
  const account = currentAccount();
  if (!account) return;
  const [label, input] = field("Your name");
  const named = await ask({
    title: "You’re on the leaderboard",
    body: [`For now you appear as ${account.name}.`, label],
    yes: "Save",
    no: "Not now",
    action: () => rename(account, input.value),
  });
  if (!named) return;
  for (const invitation of document.querySelectorAll(".invitation")) {
    invitation.replaceWith("Listed as ", el("bdi", {}, currentAccount()?.name ?? ""), ".");
  }
  showLeaders();
}

export async function showLeaders() {
  /** @type {Leaderboard | null} */
  const page = await get("/leaderboard", { board: site.defaultBoard, limit: 5 }).catch(() => null);
  if (!page) return;
  if (page.board !== "overall") byId("leaders-title").textContent = `Top scores: ${page.board}`;
  const rows = page.entries.map(({ player, score, rank }) =>
    el(
      "li",
      {},
      el("span", { class: "place", "data-rank": rank }, String(rank)),
      playerLink(player),
      el("b", {}, number(score)),
    ),
  );
  fill(
    byId("leaders"),
    rows.length ? el("ol", {}, ...rows) : el("p", { class: "fine" }, "Nobody yet. First place is open."),
  );
}
