// A game as its first board and its steps, from which any of its boards is worked out by the rules.

/** @import {Board, Direction, Frame, Replay, Spawn} from "./types.js" */
import { DIRECTIONS, drawTile, firstBoard, place, push, seededWords } from "./rules.js";

/** One frame in this many is kept, so that a long game takes little memory and any frame is quick to reach. */
const KEPT_EVERY = 64;

/** @type {(before: Frame, direction: Direction, deal: (board: Board) => Spawn) => Frame & {spawn: Spawn}} */
function advance(before, direction, deal) {
  const turn = before.turn + 1;
  const pushed = push(before.board, direction);
  if (!pushed) throw new Error(`move ${turn} of this game shifts nothing`);
  const spawn = deal(pushed.board);
  return { ...pushed, board: place(pushed.board, spawn), turn, score: before.score + pushed.gained, direction, spawn };
}

export class GameRecord {
  /** @type {{direction: Direction, spawn: Spawn}[]} */
  steps = [];
  /** The frame after the last move. @type {Frame} */
  end;
  #kept;

  /** @param {Board} board */
  constructor(board) {
    this.end = { turn: 0, board, score: 0, direction: null, gained: 0, spawn: null, slides: [] };
    this.#kept = [this.end];
  }

  /** @param {Replay} replay as the server writes it */
  static fromReplay({ seed, moves }) {
    const words = seededWords(seed);
    const record = new GameRecord(firstBoard(words));
    for (const letter of moves) record.add(DIRECTIONS["URDL".indexOf(letter)], (board) => drawTile(board, words));
    return record;
  }

  /** @param {{start: Board, steps: GameRecord["steps"]}} game */
  static fromSteps({ start, steps }) {
    const record = new GameRecord(start);
    for (const { direction, spawn } of steps) record.add(direction, () => spawn);
    return record;
  }

  /** Adds a move. @param {Direction} direction @param {(pushed: Board) => Spawn} deal gives its new tile */
  add(direction, deal) {
    const frame = advance(this.end, direction, deal);
    this.steps.push({ direction, spawn: frame.spawn });
    this.end = frame;
    if (frame.turn % KEPT_EVERY === 0) this.#kept.push(frame);
  }

  /** Forgets all but the first `turn` moves. @param {number} turn */
  cut(turn) {
    this.end = this.at(turn);
    this.steps.length = turn;
    this.#kept.length = Math.floor(turn / KEPT_EVERY) + 1;
  }

  /** The frame after `turn` moves. @param {number} turn */
  at(turn) {
    let frame = this.#kept[Math.floor(turn / KEPT_EVERY)];
    for (const { direction, spawn } of this.steps.slice(frame.turn, turn)) {
      frame = advance(frame, direction, () => spawn);
    }
    return frame;
  }
}
