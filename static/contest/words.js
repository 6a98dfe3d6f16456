// How a contest's rules, scores and places are put into words.

/** @import {Contest} from "../lib/types.js" */
import { count, number } from "../lib/format.js";

const means = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

/** The mean of one game is that game's score. @param {Contest} contest */
export const isMean = ({ scoring, games }) => scoring === "mean" && games !== 1;

/** @type {(score: number, contest: Contest) => string} */
export const scoreText = (score, contest) => (isMean(contest) ? means.format(score) : number(score));

/** @param {number} rank */
export const ordinal = (rank) => number(rank) + SUFFIXES[ordinals.select(rank)];

/** @param {number} minutes */
function length(minutes) {
  if (minutes % 1440 === 0) return count(minutes / 1440, "day");
  return minutes % 60 === 0 ? count(minutes / 60, "hour") : count(minutes, "minute");
}

/** @param {Contest} contest */
function scoring(contest) {
  const { games, status } = contest;
  if (games === null) return `${status === "ended" ? "" : "Play as often as you like. "}The best game counts.`;
  if (games === 1) return "One game each.";
  return isMean(contest)
    ? `The mean of ${number(games)} games counts, and an unplayed game is 0.`
    : `The best of up to ${number(games)} games counts.`;
}

/** @param {Contest} contest */
export function rules(contest) {
  const { minutes, bots, status, starts_at, ends_at } = contest;
  const ranMs = Date.parse(ends_at ?? "") - Date.parse(starts_at ?? "");
  const endedEarly = status === "ended" && !(ranMs >= 60_000 * minutes);
  const time = endedEarly ? "Ended early by its host" : length(minutes);
  const from = status === "waiting" && starts_at ? ` from ${dayAndTime(starts_at)}` : "";
  return `${bots ? "For bots. " : ""}${time}${from}. ${scoring(contest)}`;
}

/** A day and a time in the device's time zone. @param {string} time */
export const dayAndTime = (time) => new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
