// Joins the parts of `lesson.html`: a game to step through, the engine's review of it, and moves to try again.

/** @import {BoardView} from "../lib/board.js" */
/** @import {GameRecord} from "../lib/record.js" */
/** @import {Review} from "../lib/types.js" */
import { byId, onClick, prefersCalm } from "../lib/dom.js";
import { Attempt } from "./attempt.js";
import { Playback } from "./playback.js";
import { showRemark } from "./remark.js";
import { ReviewView } from "./review.js";

export class Lesson {
  #board;
  #playback;
  #attempt;
  /** @type {Review | null} */
  #review = null;
  /** @type {ReviewView | null} */
  #view = null;

  /** @param {BoardView} board */
  constructor(board) {
    this.#board = board;
    this.#playback = new Playback(board, () => !this.#attempt.active && byId("stage").offsetParent !== null);
    this.#playback.onFrame = () => {
      this.#attempt.end();
      this.#follow();
    };
    this.#attempt = new Attempt(board, () => {
      this.#playback.seek(this.#turn);
      byId("retry").focus({ preventScroll: true });
    });
    onClick("retry", () => {
      const { turn, board } = this.#playback.frame;
      this.#attempt.start({ turn, board, played: this.#playback.record.steps[turn].direction });
      this.#bringIntoView();
    });
    onClick("turning-point", () => {
      this.#visit(this.#review?.turning_point ?? this.#turn);
      byId(byId("retry").hidden ? "analyse" : "retry").focus({ preventScroll: true });
    });
    onClick("earlier", () => this.#visit(this.#neighbours.earlier));
    onClick("later", () => this.#visit(this.#neighbours.later));
  }

  /** Shows a game, as yet with no review. @param {GameRecord} record */
  open(record) {
    this.#review = this.#view = null;
    byId("review").hidden = true;
    byId("lesson").dataset.reviewed = "false";
    this.#playback.open(record);
  }

  /** @param {Review} review */
  teach(review) {
    this.#review = review;
    this.#view = new ReviewView(review, {
      visit: (turn) => this.#visit(turn),
      seek: (turn) => this.#playback.seek(turn),
    });
    byId("review").hidden = false;
    byId("lesson").dataset.reviewed = "true";
    this.#follow();
  }

  /** Stops all that is under way, for a page that shows something else. */
  close() {
    this.#playback.stop();
    this.#attempt.end();
  }

  get #turn() {
    return this.#playback.frame.turn;
  }

  /** The turns of the moments on either side. The last is followed by the first. */
  get #neighbours() {
    const turns = this.#review?.moments.map(({ turn }) => turn) ?? [];
    return {
      earlier: turns.findLast((turn) => turn < this.#turn) ?? turns[turns.length - 1],
      later: turns.find((turn) => turn > this.#turn) ?? turns[0],
    };
  }

  #follow() {
    this.#view?.follow(this.#turn);
    byId("moment-steps").hidden = !this.#review?.moments.length;
    if (!this.#attempt.active) showRemark(this.#playback, this.#review, this.#board);
  }

  /** @param {number} turn */
  #visit(turn) {
    this.#playback.seek(turn);
    this.#bringIntoView();
  }

  /** Beside the lesson the board is always in view, and the comment may not be. Above it, the comment follows it. */
  #bringIntoView() {
    const isBeside = getComputedStyle(byId("stage")).position === "sticky";
    const behavior = prefersCalm() ? "auto" : "smooth";
    if (isBeside) byId("coach").scrollIntoView({ block: "nearest", behavior });
    else byId("board").scrollIntoView({ block: "start", behavior });
  }
}
