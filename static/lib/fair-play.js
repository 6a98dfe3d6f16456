// Tells a player why a game counts as assisted, and waits for the server's engine check.

/** @import {Game, GameCheck, Stretch} from "./types.js" */
import { get } from "./api.js";
import { number } from "./format.js";

const POLL_MS = 1000;
const MOST_POLLS = 60;

/** @type {Record<string, string>} */
const REASONS = {
  hint: "This game took a hint or auto-play, so it counts as assisted.",
  replay: "This game’s replay says that it had help, so it counts as assisted.",
  operator: "The site’s operator has marked this game as assisted.",
};

/**
 * A sentence that says what was seen, and not what anyone did. It is null for a game that needs none.
 * @param {Game} game @param {Stretch | null} [stretch] the moves that matched an engine, if they are known
 */
export function whyAssisted({ assisted_by, mode }, stretch) {
  if (!assisted_by || mode === "practice") return null;
  if (assisted_by !== "engine_match") return REASONS[assisted_by] ?? null;
  const moves = stretch
    ? `From move ${number(stretch.first_move)} to move ${number(stretch.last_move)}, nearly every choice is`
    : "For a long run of moves, nearly every choice is";
  return `${moves} the one that an engine makes, so this game counts as assisted. If that seems wrong, the site’s operator can clear it.`;
}

/** Whether the server or its operator made a game assisted, which its player may not expect. @param {Game} game */
export const isMarked = ({ assisted_by }) => assisted_by === "engine_match" || assisted_by === "operator";

/**
 * A game as it stands once it no longer waits for the engine check, or after a minute.
 * @type {(game: Game) => Promise<{game: Game, stretch: Stretch | null}>}
 */
export async function afterCheck(game) {
  for (let polls = 0; polls < MOST_POLLS; polls++) {
    /** @type {GameCheck | null} */
    const check = await get(`/games/${game.id}/check`).catch(() => null);
    if (!check) break;
    const { pending, assisted_by, stretch } = check;
    if (!pending) return { game: { ...game, assisted: assisted_by !== null, assisted_by }, stretch };
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  return { game, stretch: null };
}
