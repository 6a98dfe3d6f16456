// Updates the game page when its game changes.

/** @import {Change} from "../lib/live-game.js" */
/** @import {Picture} from "../lib/remote-game.js" */
/** @import {Game} from "../lib/types.js" */
import { announce, describeMove } from "../lib/announce.js";
import { BoardView } from "../lib/board.js";
import { afterFrame, byId } from "../lib/dom.js";
import { dismiss } from "../lib/notices.js";
import { emptyBoard } from "../lib/rules.js";
import { recall, remember } from "../lib/storage.js";
import { hideWorths } from "./hint.js";
import { isLocal } from "./local-game.js";
import { reportMarked, showFinalScreen, showScreen } from "./results.js";
import { countForBest, showScore } from "./scores.js";
import { soundGameOver, soundMove, soundWin } from "./sound.js";

export const board = new BoardView(byId("board"));
// A screen reader hands the arrow keys to the page while a grid has the focus.
board.grid.id = "grid";
board.grid.tabIndex = 0;
board.grid.setAttribute("aria-describedby", "board-keys");

const STANDINGS = {
  ranked: ["Ranked", "Your score counts when the game ends, New game included."],
  assisted: ["Assisted", "Counts on the Assisted board when the game ends."],
  device: ["Offline", "Kept in this browser, and sent to the leaderboard once it has ended."],
  practice: ["Practice", "Not ranked. An undone move brings the same tile again."],
};

/** Offline practice games all have one id. @param {Game} game */
const nameOf = (game) => (isLocal(game) ? game.seed : game.id);

/** @param {Game} game */
function showStanding(game) {
  const standing = game.mode !== "ranked" ? game.mode : game.assisted ? "assisted" : "ranked";
  if (byId("play").dataset.standing === standing) return;
  byId("play").dataset.standing = standing;
  [byId("mode").textContent, byId("mode-note").textContent] = STANDINGS[standing];
}

/** Shows a game that the page has just opened, or an empty board. @param {Game | null} game */
export function showGame(game) {
  showScreen(null);
  dismiss("refusal");
  draw({ board: game?.board ?? emptyBoard(), score: game?.score ?? 0, motion: null, own: false });
  hideHint();
  if (!game) return;
  showChange({ game, before: game, motion: null, own: false }, false);
  if (game.status !== "active") showFinalScreen(game);
  else announce(game.turn ? "Game resumed." : "New game.");
  reportMarked(game);
}

/** @param {Picture} picture */
export function draw(picture) {
  const { motion, own } = picture;
  board.show(picture.board, motion);
  if (motion?.slides.length) hideHint();
  // The tiles come first. Timers run in order, so the score of the last picture is the one that stays.
  afterFrame(() => {
    showScore(picture, ["ranked", "device"].includes(byId("play").dataset.standing ?? ""));
    if (own && motion?.slides.length) soundMove(motion);
  });
}

/** @param {Change} change @param {boolean} automatic whether the engine is playing */
export function showChange(change, automatic) {
  const { game, before, motion, own } = change;
  countForBest(game);
  showStanding(game);
  byId("undo").ariaDisabled = String(game.turn === 0 || game.status === "resigned");
  for (const id of ["hint", "auto"]) byId(id).ariaDisabled = String(game.status !== "active");
  if (game.turn !== before.turn || game.status !== before.status) hideHint();
  if (motion && own) for (const topic of ["refusal", "hint"]) dismiss(topic);
  if (own && game.turn === before.turn - 1) announce("Move undone.");
  if (motion && !automatic) announce(describeMove(motion, game.score));

  const firstWin = own && game.won && !before.won && recall("won") !== nameOf(game);
  if (firstWin) {
    remember("won", nameOf(game));
    soundWin();
  }
  if (game.status === "active") {
    if (firstWin && !automatic) showScreen("won");
    else if (before.status !== "active" || (before.won && !game.won)) showScreen(null);
  } else if (before.status === "active") {
    if (motion && own && !firstWin) soundGameOver();
    showFinalScreen(game);
  } else if (game.assisted !== before.assisted) showFinalScreen(game);
  if (game.assisted_by !== before.assisted_by) reportMarked(game);
}

function hideHint() {
  if (!byId("worths").hasChildNodes()) return;
  board.point(null);
  hideWorths();
}
