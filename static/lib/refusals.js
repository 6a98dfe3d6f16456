// Tells the player why a push or a button did nothing.

/** @import {BoardView} from "./board.js" */
/** @import {Direction} from "./types.js" */
import { announce } from "./announce.js";
import { isProblem } from "./api.js";
import { capital, explain } from "./format.js";
import { notify } from "./notices.js";

/** For `New game` on a board that has had no move. */
export const UNTOUCHED = "This game is new: no move has been made in it.";

/** For a push that shifts nothing. @type {(board: BoardView, direction: Direction) => void} */
export function bump(board, direction) {
  board.bump(direction);
  announce(`${capital(direction)} moves nothing.`);
}

/** For a request that the server refused. The board already shows a game that has ended. @param {unknown} error */
export function reportRefusal(error) {
  if (isProblem(error, "stale_turn"))
    notify("refusal", "The game had moved on elsewhere, so your move was not played.");
  else if (!isProblem(error, "game_finished", "cannot_undo")) notify("refusal", explain(error));
}
