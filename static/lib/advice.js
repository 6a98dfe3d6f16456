// Puts the engine's analysis into words: the direction first, and a figure only where the choice changes the chances.

/** @import {Analysis, RatedMove} from "./types.js" */
import { capital } from "./format.js";

/** Below this cost, two moves count as equally good. From it on, a review may call a move an inaccuracy. */
const EQUAL_COST = 0.003;
/** The engine recovers from most errors, so forecasts alone would pass them. As in a review, lost value counts a little. */
const VALUE_WEIGHT = 0.04;
const TELLING_CHANCE = 0.05;

/** A chance as a percentage. It never rounds to a certainty. @param {number} chance */
export function percent(chance) {
  if (chance > 0 && chance < 0.01) return "under 1%";
  if (chance < 1 && chance > 0.99) return "over 99%";
  return `${Math.round(100 * chance)}%`;
}

/**
 * What `worse` gives away: the most of its losses in chance, in points and in value. Null with no forecasts.
 * @type {(better: RatedMove, worse: RatedMove) => number | null}
 */
function cost(better, worse) {
  if (better.chance == null || worse.chance == null) return null;
  const points = better.points ? 1 - (worse.points ?? 0) / better.points : 0;
  const value = Math.min(1, (better.value - worse.value) / Math.max(1, better.value));
  return Math.max(better.chance - worse.chance, points, VALUE_WEIGHT * value);
}

/** @type {(better: RatedMove, worse: RatedMove) => boolean} */
export const isAsGood = (better, worse) =>
  better.value === worse.value || (cost(better, worse) ?? Infinity) < EQUAL_COST;

/** A word or two on one of the moves, which come best first. @type {(moves: RatedMove[], move: RatedMove) => string} */
export function rate(moves, move) {
  if (move === moves[0]) return "best";
  if (isAsGood(moves[0], move)) return "as good";
  const lost = cost(moves[0], move);
  if (lost === null) return `${["2nd", "3rd", "4th"][moves.indexOf(move) - 1]} choice`;
  return lost < 0.1 ? "a bit worse" : lost < 0.3 ? "worse" : "much worse";
}

/** Whether two chances differ enough to be worth their figures. @type {(one: number, other: number) => boolean} */
export const isTelling = (one, other) => Math.abs(one - other) >= TELLING_CHANCE;

/**
 * A sentence on the chances after two moves, or nothing if they are close.
 * @type {(target: Analysis["target"], one: Pick<RatedMove, "direction" | "chance">, other: typeof one) => string}
 */
export function compareChances(target, one, other) {
  if (one.chance == null || other.chance == null || !isTelling(one.chance, other.chance)) return "";
  const [first, second] = [percent(one.chance), percent(other.chance)];
  return `The engine’s chance of ${target} is ${first} after pushing ${one.direction}, and ${second} after pushing ${other.direction}.`;
}

/** A hint, for a board that has a move. @param {Analysis} analysis */
export function advise({ target, moves }) {
  const [best, ...others] = moves;
  if (!others.length) return `Push ${best.direction}. It is the only move.`;
  const equals = others.filter((move) => isAsGood(best, move)).map(({ direction }) => direction);
  const subject = equals.length > 2 ? "the other moves" : `pushing ${equals.join(" or ")}`;
  const alike = equals.length ? `${capital(subject)} ${equals.length > 2 ? "are" : "is"} about as good.` : "";
  return [`Push ${best.direction}.`, alike, compareChances(target, best, others[others.length - 1])]
    .filter(Boolean)
    .join(" ");
}
