// How numbers, times, players and games are put into words.

/** @import {Mode, PlayerSummary} from "./types.js" */
import { hasReason } from "./api.js";
import { el } from "./dom.js";
import { site } from "./site.js";

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
export const number = (value) => numbers.format(value);

/** @type {(value: number, noun: string) => string} */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The API's messages are for programmers, and put the keys of JSON in backticks. @type {[RegExp, string][]} */
const PLAIN_WORDS = [
  [/^`name` has (U\+\w+), and takes no.*/, "that name has an invisible character, $1. Type it instead of pasting it"],
  [/^`name` takes/, "a name takes"],
  [/^`name`/, "that name"],
  [/`name`/g, "name"],
  [/^`merge`: /, ""],
  [/`([^`]*)`/g, "“$1”"],
];

/** An error as a sentence, and whom to ask if the site's operator is behind it. @param {unknown} error */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  const sentence = capital(PLAIN_WORDS.reduce((said, [api, plain]) => said.replace(api, plain), text)).replace(
    /\.?$/,
    ".",
  );
  return site.contact && hasReason(error, "banned") ? `${sentence} Contact: ${site.contact}` : sentence;
}

/** @param {string} time */
export function date(time) {
  const moment = new Date(time);
  const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return moment.toLocaleDateString("en", { day: "numeric", month: "short", year });
}

/** @param {{mode: Mode, assisted: boolean, player: PlayerSummary}} game */
export function howPlayed({ mode, assisted, player }) {
  if (mode === "practice") return "Practice";
  if (player.bot) return "Bot";
  return (mode === "device" ? "Played offline" : "Online") + (assisted ? ", assisted" : "");
}

/** A name, isolated so that a right-to-left one leaves the text around it alone. @param {{name: string}} player */
export const nameOf = (player) => el("bdi", {}, player.name);

/** @param {PlayerSummary} player */
export const playerLink = (player) => el("a", { href: `players/${player.id}`, class: "name" }, nameOf(player));

/** A tile as a small label. @param {number} value */
export const chip = (value) => el("span", { class: "chip", "data-tile": value }, String(value));
