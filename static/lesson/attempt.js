// `Try this move again`: takes another choice on a board of the game, and compares it with the move that was played.

/** @import {BoardView} from "../lib/board.js" */
/** @import {Analysis, Board, Direction} from "../lib/types.js" */
import { compareChances, isAsGood } from "../lib/advice.js";
import { call } from "../lib/api.js";
import { choices } from "../lib/choices.js";
import { byId, el, fill, onClick } from "../lib/dom.js";
import { explain, number } from "../lib/format.js";
import { listenToKeys, listenToSwipes } from "../lib/input.js";
import { patiently } from "../lib/patience.js";
import { push } from "../lib/rules.js";

/** Values that differ by less than this share are a tie, as they are in the server's review. */
const TIE = 1e-5;

/** The verdict, its tone, and the rest. @type {(analysis: Analysis, chosen: Direction, played: Direction) => string[]} */
export function judge({ target, moves }, chosen, played) {
  const [now, then] = [chosen, played].map((way) => moves.filter(({ direction }) => direction === way)[0]);
  const margin = TIE * Math.abs(moves[0].value);
  const isBest = moves[0].value - now.value <= margin;
  const standing = isBest ? "The engine finds nothing better." : "Another move is better than this one.";
  if (chosen === played) return ["That is the move from the game.", "", standing];
  if (Math.abs(now.value - then.value) <= margin) return ["As good as the move in the game.", "", standing];
  const rest = `${standing} ${compareChances(target, now, then)}`;
  return now.value > then.value
    ? [`${isAsGood(now, then) ? "A little better" : "Better"} than the move in the game.`, "good", rest]
    : [`${isAsGood(then, now) ? "A little worse" : "Worse"} than the move in the game.`, "bad", rest];
}

export class Attempt {
  #view;
  /** The move being tried, which is a new object for each choice. @type {{turn: number, board: Board, played: Direction, chosen?: Direction} | null} */
  #current = null;

  /** @param {BoardView} view @param {() => void} leave goes back to the game */
  constructor(view, leave) {
    this.#view = view;
    const choose = (/** @type {Direction} */ direction) => this.#choose(direction);
    listenToKeys(byId("board"), choose, { Escape: leave }, () => this.active);
    listenToSwipes(byId("board"), choose);
    onClick("give-up", leave);
    onClick("try-another", () => this.#current && this.start(this.#current));
  }

  get active() {
    return this.#current !== null;
  }

  /** @param {{turn: number, board: Board, played: Direction}} move */
  start({ turn, board, played }) {
    this.#current = { turn, board, played };
    this.#view.show(board);
    this.#view.point(null);
    this.#view.point(null, "played");
    byId("attempt-title").textContent = `Move ${number(turn + 1)}, again`;
    fill(byId("verdict"), "Choose a move: swipe the board, press an arrow key, or use a button.");
    const note = (/** @type {Direction} */ way) => (push(board, way) ? (way === played ? "played" : "") : null);
    fill(
      byId("options"),
      choices(note, (direction) => this.#choose(direction)),
    );
    byId("try-another").hidden = true;
    this.#reveal();
    // A screen reader hands the arrow keys to the page while a grid has the focus.
    this.#view.grid.tabIndex = -1;
    this.#view.grid.focus({ preventScroll: true });
  }

  end() {
    this.#current = null;
    this.#reveal();
  }

  #reveal() {
    byId("attempt").hidden = !this.active;
    byId("comment").hidden = this.active;
    byId("board").classList.toggle("swipeable", this.active);
  }

  /** @param {Direction} chosen */
  async #choose(chosen) {
    const attempt = this.#current;
    if (!attempt || attempt.chosen) return;
    const { board, played } = attempt;
    const pushed = push(board, chosen);
    if (!pushed) {
      fill(byId("verdict"), `Pushing ${chosen} shifts nothing. Choose another move.`);
      return this.#view.bump(chosen);
    }
    attempt.chosen = chosen;
    this.#view.show(pushed.board, { ...pushed, spawn: null });
    fill(byId("options"));
    fill(byId("verdict"), "Asking the engine…");
    byId("try-another").hidden = false;
    byId("try-another").focus({ preventScroll: true });
    const isCurrent = () => this.#current === attempt;
    const [verdict, tone, rest] = await patiently(() => call("POST", "/analysis", { body: { board } }), isCurrent).then(
      (analysis) => judge(analysis, chosen, played),
      (error) => ["The engine did not answer.", "", explain(error)],
    );
    if (isCurrent()) fill(byId("verdict"), el("b", { class: tone }, verdict), ` You pushed ${chosen}. ${rest}`);
  }
}
