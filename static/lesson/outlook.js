// Plots the course of a game. The moments' marks stand in a lane above the plot, so that they never cover the line.

/** @import {CurvePoint, Review} from "../lib/types.js" */
import { el, fill } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { Plot, svg } from "../lib/plot.js";
import { mark } from "./moments.js";

/** The server's curve has every one of this many last moves. */
const ENDING_MOVES = 60;
/** The least distance between two marks, as a percentage of the plot's width. Twelve fit. */
const MARK_PITCH = 9;

/** @typedef {"whole" | "ending" | "score"} View */
/** Both show a board, and `visit` also scrolls to it. @typedef {Record<"seek" | "visit", (turn: number) => void>} Guide */

/** Moves rising percentages apart until no two marks overlap. @param {number[]} wanted */
function spread(wanted) {
  const places = [...wanted];
  for (let i = 1; i < places.length; i++) places[i] = Math.max(places[i], places[i - 1] + MARK_PITCH);
  for (let i = places.length - 1; i >= 0; i--) {
    places[i] = Math.min(places[i], i + 1 < places.length ? places[i + 1] - MARK_PITCH : 100);
  }
  return places;
}

export class Outlook {
  root = el("div", { class: "stack" });
  #review;
  #guide;
  #cursor = el("span", { class: "plot-cursor" });
  #figure = el("div");
  /** @type {Map<View, HTMLElement>} */
  #tabs = new Map();
  /** @type {Plot | undefined} */
  #plot;
  #firstTurn = 0;
  #turn = 0;

  /** @param {Review} review @param {Guide} guide */
  constructor(review, guide) {
    this.#review = review;
    this.#guide = guide;
    /** @type {[View, string][]} */
    const views = [
      ["whole", "Outlook"],
      ["ending", `Last ${ENDING_MOVES} moves`],
      ["score", "Score"],
    ];
    for (const [view, label] of views) {
      if (view === "ending" && this.#lastTurn <= ENDING_MOVES) continue;
      this.#tabs.set(view, el("button", { type: "button", click: () => this.#draw(view) }, label));
    }
    fill(
      this.root,
      el("div", { class: "tabs", role: "group", "aria-label": "Plot" }, ...this.#tabs.values()),
      this.#figure,
    );
    this.#draw("whole");
  }

  /** Puts the cursor on the board after `turn` moves. @param {number} turn */
  follow(turn) {
    this.#turn = turn;
    this.#cursor.hidden = turn < this.#firstTurn;
    this.#plot?.pin(this.#cursor, turn - this.#firstTurn);
  }

  get #lastTurn() {
    return this.#review.curve.at(-1)?.turn ?? 0;
  }

  /** @param {View} view */
  #draw(view) {
    const curve = this.#review.curve.filter(({ turn }) => view !== "ending" || turn >= this.#lastTurn - ENDING_MOVES);
    const first = curve[0].turn;
    // Without forecasts the engine's values still show the game's ups and downs, but their figures mean nothing.
    const isRough = view !== "score" && curve[0].expected_score === null;
    const outlook = isRough ? "The engine’s rating of the game" : "The final score to expect if the engine took over";
    const label = view === "score" ? "The score, move by move" : outlook;
    const height = (/** @type {CurvePoint} */ { score, value, expected_score }) =>
      view === "score" ? score : (expected_score ?? score + value);
    const plot = new Plot(
      curve.map((point) => ({ x: point.turn - first, y: height(point) })),
      { label, from: `Move ${number(first + 1)}`, to: `Move ${number(this.#lastTurn)}` },
    );
    plot.root.classList.toggle("rough", isRough);
    plot.area.addEventListener("click", (event) => {
      const { left, width } = plot.area.getBoundingClientRect();
      this.#guide.seek(first + Math.round((plot.width * (event.clientX - left)) / width));
    });
    this.#plot = plot;
    this.#firstTurn = first;
    plot.root.prepend(this.#lane(plot));
    fill(this.#figure, plot.root, el("p", { class: "fine" }, label));
    for (const [name, tab] of this.#tabs) tab.ariaPressed = String(name === view);
    this.follow(this.#turn);
  }

  /** Each mark has a line to its move. The list is the keyboard's way to the same moves. @param {Plot} plot */
  #lane(plot) {
    const shown = [...this.#review.moments.entries()].filter(([, { turn }]) => turn >= this.#firstTurn);
    const wanted = shown.map(([, { turn }]) => (100 * (turn - this.#firstTurn)) / plot.width);
    const places = spread(wanted);
    const leaders = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
    const marks = shown.map(([index, moment], i) => {
      leaders.append(svg("path", { d: `M${places[i]} 0L${wanted[i]} 100` }));
      const stem = el("span", { class: "stem" });
      stem.style.left = `${wanted[i]}%`;
      plot.area.prepend(stem);
      const element = mark(moment, index);
      element.style.left = `${places[i]}%`;
      element.addEventListener("click", () => this.#guide.visit(moment.turn));
      return element;
    });
    return el("div", { class: "lane", "aria-hidden": "true", hidden: marks.length ? null : "" }, leaders, ...marks);
  }
}
