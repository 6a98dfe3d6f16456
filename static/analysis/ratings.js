// Asks the engine about the board on screen, and shows each move's chance and points.

/** @import {Analysis, Board, Direction} from "../lib/types.js" */
import { advise, percent, rate } from "../lib/advice.js";
import { call } from "../lib/api.js";
import { arrowIcon, KEY_ORDER } from "../lib/choices.js";
import { button, byId, el, fill } from "../lib/dom.js";
import { capital, explain } from "../lib/format.js";
import { patiently } from "../lib/patience.js";
import { legalMoves } from "../lib/rules.js";

/** A forecast is an average of playouts, so more digits would claim too much. */
const rough = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "lessPrecision",
});

export class Ratings {
  /** The board to rate, or null while there is none. @type {Board | null} */
  #board = null;
  /** The answer for `#board`, once it has been asked for. @type {Promise<Analysis | null>} */
  #answer = Promise.resolve(null);
  #chanceHeading = el("th", { scope: "col" }, "Chance");
  #rows;

  /** @param {(direction: Direction) => void} push */
  constructor(push) {
    this.#rows = KEY_ORDER.map((direction) => {
      const name = el("b", {}, capital(direction));
      const [note, chance, points] = [el("small"), el("td"), el("td")];
      const control = el("button", { type: "button" }, arrowIcon(direction), el("span", {}, name, " ", note));
      const click = () => push(direction);
      const row = el("tr", { "data-move": direction, click }, el("th", { scope: "row" }, control), chance, points);
      return { direction, row, control, note, chance, points };
    });
    const headings = [
      el("th", { scope: "col" }, "Push"),
      this.#chanceHeading,
      el("th", { scope: "col" }, "Points to come"),
    ];
    const body = el("tbody", {}, ...this.#rows.map(({ row }) => row));
    fill(byId("ratings"), el("table", {}, el("thead", {}, el("tr", {}, ...headings)), body));
  }

  /** The engine's choice on the board that is on screen, or null if that board goes before the answer comes. */
  async best() {
    const answer = this.#answer;
    const analysis = await answer;
    return answer === this.#answer ? (analysis?.best ?? null) : null;
  }

  /** @param {Board | null} board null while a new tile is awaited */
  show(board) {
    if (String(board) !== String(this.#board)) this.#ask(board);
  }

  /** One request is under way at a time, so that quick moves do not ask about every board on their way. @param {Board | null} board */
  #ask(board) {
    this.#board = board;
    this.#draw(null);
    const isWanted = () => this.#board === board;
    this.#answer = this.#answer.then(async () => {
      if (!board || !isWanted() || !legalMoves(board).length) return null;
      try {
        const analysis = await patiently(() => call("POST", "/analysis", { body: { board } }), isWanted);
        if (isWanted()) this.#draw(analysis);
        return analysis;
      } catch (error) {
        const again = button("Try again", () => this.#ask(board), "link");
        if (isWanted()) fill(byId("engine-says"), `${explain(error)} `, again);
        return null;
      }
    });
  }

  /** @param {Analysis | null} analysis */
  #draw(analysis) {
    const legal = this.#board ? legalMoves(this.#board) : [];
    for (const { direction, row, control, note, chance, points } of this.#rows) {
      const move = analysis?.moves.find((rated) => rated.direction === direction);
      const isLegal = legal.includes(direction);
      row.className = direction === analysis?.best ? "best" : isLegal ? "" : "blocked";
      control.ariaDisabled = String(!isLegal);
      note.textContent = analysis && move ? rate(analysis.moves, move) : isLegal || !this.#board ? "" : "no move";
      chance.textContent = move?.chance == null ? "" : percent(move.chance);
      points.textContent = move?.points == null ? "" : rough.format(move.points);
    }
    const isEmpty = !this.#board?.flat().some(Boolean);
    const stuck = !this.#board ? "Place the new tile first." : isEmpty ? "The board is empty." : "No move is left.";
    fill(byId("engine-says"), analysis ? advise(analysis) : legal.length ? "" : stuck);
    if (!analysis) return;
    const { target } = analysis;
    const hasForecasts = analysis.moves[0].chance !== null;
    this.#chanceHeading.textContent = hasForecasts ? `Chance of ${target}` : "Chance";
    byId("legend").textContent = hasForecasts
      ? `If the engine takes over after a move: how often it makes ${target}, and the points that it scores on average.`
      : "This server’s engine ranks the moves, but has no forecasts of chance or points.";
  }
}
