// Updates the game page when its game changes.

/** @import {Change} from "../lib/live-game.js" */
/** @import {Game} from "../lib/types.js" */
import { announce, describeMove } from "../lib/announce.js";
import { BoardView } from "../lib/board.js";
import { byId } from "../lib/dom.js";
import { recall, remember } from "../lib/storage.js";
import { hideWorths } from "./hint.js";
import { reportMarked, showFinalScreen, showScreen } from "./results.js";
import { showScore } from "./scores.js";
import { soundGameOver, soundMove, soundWin } from "./sound.js";

export const board = new BoardView(byId("board"));
// A screen reader hands the arrow keys to the page while a grid has the focus.
board.grid.id = "grid";
board.grid.tabIndex = 0;
board.grid.setAttribute("aria-describedby", "board-keys");

const STANDINGS = {
  ranked: ["Ranked", "Your score counts when the game ends, New game included."],
  assisted: ["Assisted", "Counts on the Assisted board when the game ends."],
  practice: ["Practice", "Not ranked. An undone move brings the same tile again."],
};

/** @param {Game} game */
function showStanding(game) {
  const standing = game.mode === "practice" ? "practice" : game.assisted ? "assisted" : "ranked";
  if (byId("play").dataset.standing === standing) return;
  byId("play").dataset.standing = standing;
  [byId("mode").textContent, byId("mode-note").textContent] = STANDINGS[standing];
}

/** Shows a game that the page has just opened. @param {Game} game */
export function showGame(game) {
  showScreen(null);
  hideHint();
  showChange({ game, before: game, motion: null, own: false }, false);
  if (game.status !== "active") showFinalScreen(game);
  else announce(game.turn ? "Game resumed." : "New game.");
  reportMarked(game);
}

/** @param {Change} change @param {boolean} automatic whether the engine is playing */
export function showChange(change, automatic) {
  const { game, before, motion, own } = change;
  board.show(game.board, motion);
  showScore(change);
  showStanding(game);
  byId("undo").ariaDisabled = String(game.turn === 0 || game.status === "resigned");
  for (const id of ["hint", "auto"]) byId(id).ariaDisabled = String(game.status !== "active");
  if (game.turn !== before.turn || game.status !== before.status) hideHint();
  if (motion && own) soundMove(motion);
  if (motion && !automatic) announce(describeMove(motion, game.score));

  const firstWin = own && game.won && !before.won && recall("won") !== game.id;
  if (firstWin) {
    remember("won", game.id);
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
  board.point(null);
  hideWorths();
}
