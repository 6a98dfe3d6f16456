// Checks positions, and reads them from text.

/** @import {Board} from "../lib/types.js" */
import { count, number } from "../lib/format.js";
import { MAX_SUM, TILES } from "../lib/rules.js";

/** Throws if no game could hold these tiles. @param {Board} board */
export function checkSum(board) {
  const sum = board.flat().reduce((a, b) => a + b);
  if (sum <= MAX_SUM) return board;
  throw new Error(`the tiles would add up to ${number(sum)}, and no board holds more than ${number(MAX_SUM)}`);
}

/** Reads 16 tile values, row by row, whatever stands between them. @type {(text: string) => Board} */
export function readBoard(text) {
  const values = (text.match(/\d+/g) ?? []).map(Number);
  if (values.length !== 16) throw new Error(`it has ${count(values.length, "cell")}, and a board has 16`);
  const wrong = values.find((value) => value && !TILES.includes(value));
  if (wrong) throw new Error(`${wrong} is not a tile`);
  return checkSum([0, 4, 8, 12].map((first) => values.slice(first, first + 4)));
}
