// Draws a contest's page for an entrant or an onlooker: the lobby, the game with the time and the place, and the result.

/** @import {Change} from "../lib/live-game.js" */
/** @import {Picture} from "../lib/remote-game.js" */
/** @import {Contest, Game, Standing} from "../lib/types.js" */
/** @import {OwnPlace} from "./place.js" */
import { isMean, ordinal, scoreText } from "../contest/words.js";
import { announce, describeMove } from "../lib/announce.js";
import { BoardView } from "../lib/board.js";
import { byId, setText } from "../lib/dom.js";
import { whyAssisted } from "../lib/fair-play.js";
import { count, number } from "../lib/format.js";
import { dismiss } from "../lib/notices.js";

export const board = new BoardView(byId("board"));
// A screen reader hands the arrow keys to the page while a grid has the focus.
board.grid.tabIndex = 0;
board.grid.setAttribute("aria-describedby", "board-keys");

/** Shows or hides a part, and tells whether it has just appeared. @type {(id: string, isShown: unknown) => boolean} */
function reveal(id, isShown) {
  const appears = Boolean(isShown && byId(id).hidden);
  byId(id).hidden = !isShown;
  return appears;
}

/** Keeps a right-to-left name from reordering the sentence around it. @param {string} name */
const isolated = (name) => `\u2068${name}\u2069`;

/** @type {(contest: Contest, entry: Standing) => number} */
export const gamesLeft = (contest, entry) => (contest.games === null ? Infinity : contest.games - entry.games);

/**
 * The entry can be seconds older than the game in view, so a best score is never given as less than that game's.
 * @param {Contest} contest @param {Standing} entry @param {Game} [game]
 */
export function ownScore(contest, entry, game) {
  if (isMean(contest)) return `Your mean is ${scoreText(entry.score, contest)}.`;
  return `Your best score is ${number(Math.max(entry.score, game && !game.assisted ? game.score : 0))}.`;
}

/** The heading and the sentence that stand in place of the board. @type {(contest: Contest, own: OwnPlace) => string[]} */
function lobbyWords(contest, { entry, isFinal, wasEntrant, whyOut }) {
  const { status, starts_at, entrants } = contest;
  if (entry === undefined) return ["Loading…", ""];
  if (!entry && wasEntrant) return ["You are no longer in this contest", whyOut];
  if (status === "ended") {
    if (!entry || !isFinal) return ["The contest has ended", ""];
    if (entry.score === 0) return ["The contest has ended", "You have no score that counts."];
    return [`You finished ${ordinal(entry.rank)} of ${number(entrants)}`, ownScore(contest, entry)];
  }
  if (!entry) return ["You are watching", "This browser’s player is not in this contest."];
  const start = starts_at ? "the countdown ends" : "the host starts the contest";
  return [`You’re in, ${isolated(entry.name)}`, `Keep this page open. Your game appears here when ${start}.`];
}

/** @type {(contest: Contest, own: OwnPlace) => void} */
function showLobby(contest, own) {
  const [title, note] = lobbyWords(contest, own);
  setText(byId("lobby-title"), title);
  setText(byId("lobby-note"), note);
  reveal("rename", own.entry && contest.status === "waiting");
  reveal("not-you", own.entry && contest.status === "waiting");
  reveal("join", own.entry === null && !own.wasEntrant && contest.status !== "ended" && !contest.bots);
  reveal("review", own.isFinal && own.entry?.game_id && own.entry.score > 0);
  byId("review", HTMLAnchorElement).href = `games/${own.entry?.game_id}`;
}

/** @type {(entry: Standing, game: Game | undefined) => string} */
function uncounted({ assisted_games: games }, game) {
  const why = game && whyAssisted(game);
  if (why) return `${why} An assisted game does not count in a contest.`;
  if (games === 0) return "";
  const which = games === 1 ? "One of your games is" : `${number(games)} of your games are`;
  return `${which} marked as assisted, and not counted in this contest. Open a game under You to see why.`;
}

/** What covers the board between games. @type {(contest: Contest, entry: Standing, game: Game | undefined) => void} */
function showBreak(contest, entry, game) {
  const left = gamesLeft(contest, entry);
  const isTimeUp = game?.ended_by === "deadline";
  const ending = isTimeUp ? "Time is up" : game?.status === "over" ? "No moves left" : "Game ended";
  const pause = left > 0 ? "Between games" : "All games played";
  setText(byId("over-title"), game ? ending : entry.games ? pause : "Ready to play");
  const tries = left > 0 ? `You have ${count(left, "game")} left.` : "You have no games left. Stay for the result.";
  const parts = [game && `That game scored ${number(game.score)}.`, !isTimeUp && left < Infinity && tries];
  setText(byId("over-note"), parts.filter(Boolean).join(" "));
  setText(byId("play-again"), entry.games || game ? "Play again" : "Play");
  reveal("play-again", left > 0 && !isTimeUp);
}

/** @type {(contest: Contest, own: OwnPlace, game: Game | undefined, isBusy: boolean) => void} */
export function showPage(contest, own, game, isBusy) {
  const { entry } = own;
  const isPlaying = entry && contest.status === "running" && !contest.bots;
  const isActive = game?.status === "active";
  reveal("how-to", entry && !contest.bots);
  byId("found").classList.toggle("entered", Boolean(entry) && contest.status !== "ended");
  reveal("gauges", isPlaying);
  reveal("tries", isPlaying);
  setText(byId("uncounted"), entry ? uncounted(entry, game) : "");
  if (reveal("stage", isPlaying)) scrollTo(0, 0);
  if (reveal("lobby", !isPlaying)) byId("lobby").focus({ preventScroll: true });
  if (!isPlaying) return showLobby(contest, own);

  setText(byId("place"), ordinal(entry.rank));
  setText(byId("field"), `of ${number(Math.max(entry.rank, contest.entrants))}`);
  const tries = contest.games === null ? "" : ` Games started: ${number(entry.games)} of ${number(contest.games)}.`;
  setText(byId("tries-note"), `Playing as ${isolated(entry.name)}. ${ownScore(contest, entry, game)}${tries}`);
  reveal("new-game", isActive && gamesLeft(contest, entry) > 0);
  if (!isActive) showBreak(contest, entry, game);
  // The screen takes the focus itself, so that a stray key cannot use up a game.
  if (reveal("over", !isActive && !isBusy)) byId("over").focus({ preventScroll: true });
}

/** @param {Picture} picture */
export function drawGame({ board: tiles, score, motion }) {
  board.show(tiles, motion);
  setText(byId("score"), number(score));
  if (motion) dismiss("refusal");
}

let shownId = "";

/** @param {Change} change */
export function showChange({ game, motion }) {
  if (motion) announce(describeMove(motion, game.score));
  if (game.id === shownId) return;
  shownId = game.id;
  board.grid.focus({ preventScroll: true });
}
