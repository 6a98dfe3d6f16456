// Shows a hint, and warns before the engine first helps in a game.

/** @import {Analysis, Direction, Game} from "../lib/types.js" */
import { advise, rate } from "../lib/advice.js";
import { choices } from "../lib/choices.js";
import { ask } from "../lib/dialogs.js";
import { byId, el, fill } from "../lib/dom.js";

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
export function showWorths(analysis, push) {
  const { moves, best } = analysis;
  const note = (/** @type {Direction} */ direction) => {
    const move = moves.find((legal) => legal.direction === direction);
    return move ? rate(moves, move) : null;
  };
  fill(byId("worths"), el("p", { class: "advice" }, advise(analysis)), choices(note, push, best));
}

export function hideWorths() {
  const panel = byId("worths");
  if (panel.contains(document.activeElement)) byId("hint").focus({ preventScroll: true });
  fill(panel);
}
