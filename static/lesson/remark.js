// Comments on the move that is on screen, and draws where the played move and the better one lead.

/** @import {BoardView} from "../lib/board.js" */
/** @import {Board, Direction, Moment, Review, Spawn} from "../lib/types.js" */
/** @import {Playback} from "./playback.js" */
import { analysisPath } from "../lib/address.js";
import { compareChances, isTelling, percent } from "../lib/advice.js";
import { byId, el, fill } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { legalMoves, place, push } from "../lib/rules.js";
import { kindOf } from "./moments.js";

/**
 * A small picture of the board after a move. A new tile is ringed.
 * @type {(role: "Played" | "Better" | "Engine", before: Board, direction: Direction, spawn?: Spawn) => HTMLElement}
 */
function sketch(role, before, direction, spawn) {
  const pushed = push(before, direction)?.board ?? before;
  const board = spawn ? place(pushed, spawn) : pushed;
  const cells = board.flatMap((values, row) =>
    values.map((value, col) => {
      const isNew = row === spawn?.row && col === spawn.col;
      const attributes = { class: isNew ? "new" : null, "data-tile": value || null, "data-digits": `${value}`.length };
      return el("span", attributes, value ? String(value) : "");
    }),
  );
  const rows = board.map((values) => values.map((value) => value || "empty").join(", ")).join("; ");
  const badge = el("span", { class: `icon arrow ${role === "Played" ? "played" : ""}`, "data-direction": direction });
  return el(
    "figure",
    {},
    el("figcaption", {}, badge, `${role}: push ${direction}`),
    el("div", { class: "sketch", role: "img", "aria-label": `Row by row: ${rows}` }, ...cells),
  );
}

/** @param {Moment} moment */
function chances({ kind, target, played, best, chance_before, chance_after }) {
  if (kind !== "bad_luck") {
    return compareChances(
      target,
      { direction: best, chance: chance_before },
      { direction: played, chance: chance_after },
    );
  }
  if (chance_before === null || chance_after === null || !isTelling(chance_before, chance_after)) return "";
  return `That tile took the engine’s chance of ${target} from ${percent(chance_before)} to ${percent(chance_after)}.`;
}

/** @type {(title: string, kind: string, text: string, ...sketches: (HTMLElement | null)[]) => void} */
function say(title, kind, text, ...sketches) {
  // A screen reader would read a repeated remark out again.
  if (byId("remark").textContent !== `${title} ${kind}${text}`) {
    const heading = el("h2", {}, `${title} `, kind ? el("span", { class: "tag" }, kind) : null);
    fill(byId("remark"), heading, el("p", {}, text));
  }
  fill(byId("sketches"), ...sketches);
}

/** @type {(playback: Playback, review: Review | null, view: BoardView) => void} */
export function showRemark({ frame: { turn, board }, record, playing }, review, view) {
  const step = playing ? undefined : record.steps[turn];
  const choices = legalMoves(board).length;
  const moment = review?.moments.find((other) => other.turn === turn);
  const isLuck = moment?.kind === "bad_luck";
  const best = isLuck ? null : ((moment ?? review?.mistakes.find((other) => other.turn === turn))?.best ?? null);
  view.point(step ? best : null);
  view.point(step?.direction ?? null, "played");
  byId("retry").hidden = !step || choices < 2;
  byId("turning-point").hidden = turn < record.end.turn || review?.turning_point == null;
  byId("analyse", HTMLAnchorElement).href = analysisPath(board);
  if (playing) return say("Playing", "", "Pause to look at a move.");
  if (!step)
    return say(
      "The last board",
      "",
      choices ? "The game stops here, though a move was still possible." : "No move is left.",
    );
  const title = `Move ${number(turn + 1)}`;
  const played = sketch("Played", board, step.direction, isLuck ? step.spawn : undefined);
  const other = best && sketch(moment ? "Better" : "Engine", board, best);
  if (moment && review) {
    return say(title, kindOf(moment, review.turning_point), `${moment.reason} ${chances(moment)}`, played, other);
  }
  const comment = choices < 2 ? " No other move was possible." : best ? ` The engine prefers pushing ${best}.` : "";
  say(title, "", `The tiles were pushed ${step.direction}.${comment}`, played, other);
}
