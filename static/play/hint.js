// Shows a hint's value for each move, and warns before the engine first helps in a game.

/** @import {Analysis, Direction, Game} from "../lib/types.js" */
import { ask } from "../lib/dialogs.js";
import { byId, el, fill } from "../lib/dom.js";
import { capital, number } from "../lib/format.js";

/** @type {Direction[]} */
const DIRECTIONS = ["left", "up", "down", "right"];

/** Whether the engine may help in this game. @type {(game: Game, yes: string) => Promise<boolean>} */
export async function mayAssist(game, yes) {
  if (game.assisted || game.mode === "practice") return true;
  return ask({
    title: "Play with help?",
    body: [
      "This game will count as assisted. Its score goes on the Assisted board instead of the main leaderboard, and no longer raises your best score.",
    ],
    yes,
    no: "Play on my own",
  });
}

/** @type {(analysis: Analysis, push: (direction: Direction) => void) => void} */
export function showWorths({ engine, moves, best }, push) {
  const options = DIRECTIONS.map((direction) => {
    const move = moves.find((legal) => legal.direction === direction);
    const loss = move && Math.round(moves[0].value - move.value);
    const verdict = !move ? "no move" : direction === best ? "best" : loss ? `−${number(loss)}` : "as good";
    return el(
      "button",
      {
        type: "button",
        class: direction === best ? "worth best" : "worth",
        disabled: move ? null : "",
        click: () => push(direction),
      },
      el("span", { class: "icon arrow", "data-direction": direction }),
      el("span", { class: "unseen" }, `${capital(direction)}: `),
      el("b", {}, move ? number(move.value) : "–"),
      " ",
      el("small", {}, verdict),
    );
  });
  const unit = engine === "network" ? "Points to come if the engine took over" : "The engine’s rating, not points";
  fill(byId("worths"), el("div", { class: "worths" }, ...options), el("p", { class: "fine" }, unit));
}

export function hideWorths() {
  const panel = byId("worths");
  if (panel.contains(document.activeElement)) byId("hint").focus({ preventScroll: true });
  fill(panel);
}
