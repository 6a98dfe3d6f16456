// The moves tried on the analysis board, and the place in them that is on screen.

/** @import {Pushed} from "../lib/rules.js" */
/** @import {Board, Direction, Frame, Spawn} from "../lib/types.js" */
import { GameRecord } from "../lib/record.js";
import { push } from "../lib/rules.js";

export class Line {
  /** A move that still lacks its new tile. @type {(Pushed & {direction: Direction}) | null} */
  unfinished = null;
  #record;
  /** Where the board stood before each change by hand. @type {{record: GameRecord, frame: Frame}[]} */
  #replaced = [];

  /** @param {Board} start */
  constructor(start) {
    this.#record = new GameRecord(start);
    /** The last whole position on screen. */
    this.frame = this.#record.end;
  }

  get board() {
    return (this.unfinished ?? this.frame).board;
  }

  get canUndo() {
    return this.unfinished !== null || this.frame.turn > 0 || this.#replaced.length > 0;
  }

  get canRedo() {
    return !this.unfinished && this.frame.turn < this.#record.end.turn;
  }

  /** Goes on from another position. That can be taken back like a move. @param {Board} board */
  replace(board) {
    this.unfinished = null;
    if (String(board) === String(this.frame.board)) return;
    this.#replaced.push({ record: this.#record, frame: this.frame });
    this.#record = new GameRecord(board);
    this.frame = this.#record.end;
  }

  /** Begins a move, and returns it. Null if the push shifts nothing. @param {Direction} direction */
  begin(direction) {
    const pushed = push(this.frame.board, direction);
    this.unfinished = pushed && { ...pushed, direction };
    return this.unfinished;
  }

  /** Ends the move with its tile. It replaces any moves that were taken back. @param {Spawn} spawn */
  finish(spawn) {
    if (!this.unfinished) return;
    this.#record.cut(this.frame.turn);
    this.#record.add(this.unfinished.direction, () => spawn);
    this.frame = this.#record.end;
    this.unfinished = null;
  }

  undo() {
    if (this.unfinished) this.unfinished = null;
    else if (this.frame.turn > 0) this.frame = this.#record.at(this.frame.turn - 1);
    else {
      const earlier = this.#replaced.pop();
      if (earlier) [this.#record, this.frame] = [earlier.record, earlier.frame];
    }
  }

  redo() {
    if (this.canRedo) this.frame = this.#record.at(this.frame.turn + 1);
  }
}
