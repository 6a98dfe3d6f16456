// The engine's review: a plot of the game with its worst moves marked, each a click from the board it was played on.

/** @import {BoardView} from "../lib/board.js" */
/** @import {Frame, Game, Mistake, Review} from "../lib/types.js" */
/** @import {Playback} from "./playback.js" */
import { get } from "../lib/api.js";
import { button, byId, el, fill, prefersCalm } from "../lib/dom.js";
import { count, explain, number } from "../lib/format.js";
import { Plot } from "../lib/plot.js";

const WORST_SHOWN = 5;
/** How much of the narrowest plot's width a mark covers. */
const MARK_SHARE = 0.11;

/** @type {(game: Game, playback: Playback, board: BoardView) => Promise<void>} */
export async function showReview(game, playback, board) {
  byId("review").hidden = false;
  fill(byId("review-state"), "The engine is going through the moves…");
  try {
    new ReviewView(await get(`/games/${game.id}/review`), game, playback, board);
  } catch (error) {
    const retry = button("Try again", () => showReview(game, playback, board), "link");
    fill(byId("review-state"), `${explain(error)} `, retry);
  }
}

class ReviewView {
  #review;
  #playback;
  #board;
  #byTurn;
  #worst;
  #cursor = el("span", { class: "plot-cursor" });
  /** @type {Plot | undefined} */
  #plot;

  /** @param {Review} review @param {Game} game @param {Playback} playback @param {BoardView} board */
  constructor(review, game, playback, board) {
    const { accuracy, mistakes, engine } = review;
    this.#review = review;
    this.#playback = playback;
    this.#board = board;
    this.#byTurn = new Map(mistakes.map((mistake) => [mistake.turn, mistake]));
    this.#worst = mistakes.toSorted((a, b) => b.loss - a.loss).slice(0, WORST_SHOWN);
    const differences = mistakes.length
      ? `would have played ${number(mistakes.length)} of ${count(game.turn, "move")} differently`
      : "agrees with every move";
    const percent = el("b", { class: "accuracy" }, `${Math.floor(10 * accuracy) / 10}% accuracy`);
    fill(byId("review-state"), percent, ` The ${engine} engine ${differences}.`);
    fill(byId("worst"), ...this.#worst.map((mistake, i) => el("li", {}, this.#entry(mistake, i))));
    byId("worst-title").hidden = !mistakes.length;
    byId("review-body").hidden = false;
    for (const series of /** @type {const} */ (["outlook", "score"])) {
      byId(`plot-${series}`).addEventListener("click", () => this.#draw(series));
    }
    playback.onFrame = (frame) => this.#follow(frame);
    this.#draw(this.#inPoints ? "outlook" : "score");
  }

  /** Only the network's values are points still to come. */
  get #inPoints() {
    return this.#review.engine === "network";
  }

  /** @param {Mistake} mistake */
  #cost({ loss }) {
    return loss < 1 ? "a hair" : this.#inPoints ? count(Math.round(loss), "point") : `${number(loss)} in rating`;
  }

  /** @param {Mistake} mistake @param {number} i */
  #entry(mistake, i) {
    return el(
      "button",
      { type: "button", "data-turn": mistake.turn, click: () => this.#visit(mistake) },
      el("span", { class: "mark", "aria-hidden": "true" }, String(i + 1)),
      el(
        "span",
        {},
        el("b", {}, `Move ${number(mistake.turn + 1)}`),
        el("small", {}, ` ${mistake.best}, not ${mistake.played}`),
      ),
      el("span", { class: "fine" }, ` lost ${this.#cost(mistake)}`),
    );
  }

  /** @param {Mistake} mistake */
  #visit({ turn }) {
    this.#playback.seek(turn);
    byId("stage").scrollIntoView({ block: "nearest", behavior: prefersCalm() ? "auto" : "smooth" });
  }

  /** @param {"outlook" | "score"} series */
  #draw(series) {
    const { curve } = this.#review;
    const outlook = this.#inPoints
      ? "The final score to expect if the engine took over"
      : "The engine’s rating of the board";
    const label = series === "score" ? "The score, move by move" : outlook;
    const points = curve.map(({ turn, score, value }) => ({
      x: turn,
      y: series === "score" ? score : value + (this.#inPoints ? score : 0),
    }));
    const plot = new Plot(points, { label, from: "Start", to: `Move ${number(points[points.length - 1].x)}` });
    plot.area.classList.add("seekable");
    plot.area.addEventListener("click", (event) => {
      if (event.target instanceof Element && event.target.matches(".mark")) return;
      const { left, width } = plot.area.getBoundingClientRect();
      this.#playback.seek(Math.round((plot.width * (event.clientX - left)) / width));
    });
    this.#markWorst(plot);
    this.#plot = plot;
    fill(byId("plot"), plot.root, el("p", { class: "fine" }, label));
    for (const tab of ["outlook", "score"]) byId(`plot-${tab}`).ariaPressed = String(tab === series);
    if (this.#playback.frame) this.#follow(this.#playback.frame);
  }

  /** The list is the keyboard's way to the same moves. @param {Plot} plot */
  #markWorst(plot) {
    /** @type {{row: number, turn: number}[]} */
    const placed = [];
    for (const [i, mistake] of this.#worst.entries()) {
      const near = placed.filter(({ turn }) => Math.abs(turn - mistake.turn) < MARK_SHARE * plot.width);
      let row = 0;
      while (near.some((other) => other.row === row)) row++;
      placed.push({ row, turn: mistake.turn });
      const stem = el("span", { class: "stem" });
      const mark = el(
        "span",
        { class: "mark", "aria-hidden": "true", click: () => this.#visit(mistake) },
        String(i + 1),
      );
      mark.style.setProperty("--row", String(row));
      mark.style.left = stem.style.left = `${(100 * mistake.turn) / plot.width}%`;
      plot.area.append(stem, mark);
    }
  }

  /** @param {Frame} frame */
  #follow({ turn }) {
    this.#plot?.pin(this.#cursor, turn);
    const mistake = this.#playback.playing ? undefined : this.#byTurn.get(turn);
    this.#board.point(mistake?.best ?? null);
    byId("remark").textContent = mistake
      ? `Move ${number(turn + 1)} was ${mistake.played}, but ${mistake.best} was better by ${this.#cost(mistake)}.`
      : "";
    for (const entry of byId("worst").querySelectorAll("button")) {
      entry.ariaCurrent = String(entry.dataset.turn === String(mistake?.turn));
    }
  }
}
