// Plays a finished game again by the browser's own rules, and says whether the server's account of it holds.

/** @import {Game, ScoredReplay} from "../lib/types.js" */
import { byId } from "../lib/dom.js";
import { count, explain, number } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { GameRecord } from "../lib/record.js";
import { legalMoves } from "../lib/rules.js";

/** How the game differs from what its replay leads to, or null. @type {(game: Game, replay: ScoredReplay, record: GameRecord) => string | null} */
function difference(game, replay, { end }) {
  if (replay.seed !== game.seed) return "Its replay has another seed.";
  const wrongScore = [game.score, replay.score].find((score) => score !== end.score);
  if (wrongScore !== undefined) return `Its moves score ${number(end.score)}, not ${number(wrongScore)}.`;
  if (end.turn !== game.turn) return `Its replay has ${count(end.turn, "move")}, not ${number(game.turn)}.`;
  const isSame = String(end.board) === String(game.board) && Math.max(...end.board.flat()) === game.max_tile;
  if (!isSame) return "Its moves lead to another board.";
  return game.status === "over" && legalMoves(end.board).length ? "It is said to be over, but a move is left." : null;
}

/** Returns the game's record, or null if it cannot be played. @type {(game: Game, replay: ScoredReplay) => GameRecord | null} */
export function checkGame(game, replay) {
  let record = null;
  let fault;
  try {
    record = GameRecord.fromReplay(replay);
    fault = difference(game, replay, record);
  } catch (error) {
    fault = explain(error);
  }
  const verdict = byId("replayed");
  verdict.className = fault ? "verdict bad" : "verdict good";
  const result = `the same board and ${count(game.score, "point")} in ${count(game.turn, "move")}`;
  verdict.textContent = fault
    ? `This browser played the game again, and it does not check out! ${fault}`
    : `This browser played the game again from its seed, and got ${result}.`;
  if (fault) notify("check", verdict.textContent);
  return record;
}
