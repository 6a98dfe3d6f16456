// A game's own page: live while it is active, and a replay once it has finished.

/** @import {Game, Mode, ScoredReplay, Stretch} from "../lib/types.js" */
import { Lesson } from "../lesson/lesson.js";
import { currentAccount } from "../lib/account.js";
import { API, get } from "../lib/api.js";
import { BoardView } from "../lib/board.js";
import { button, byId, fill, onClick } from "../lib/dom.js";
import { afterCheck, whyAssisted } from "../lib/fair-play.js";
import { chip, count, date, explain, howPlayed, number, playerLink } from "../lib/format.js";
import { patiently } from "../lib/patience.js";
import { sha256 } from "../lib/sha256.js";
import { site } from "../lib/site.js";
import { remember } from "../lib/storage.js";
import { loadSubject, subjectId } from "../lib/subject.js";
import { checkGame } from "./check.js";
import { watchGame } from "./watch.js";

const board = new BoardView(byId("board"));

/** Only a seed that the server drew and kept secret makes the tiles fair. @type {Record<Mode, string>} */
const SEED_TITLES = { ranked: "Fair tiles", practice: "Practice deal", device: "Played offline" };
const SECRET_SEED =
  "Every tile comes from a seed that is already fixed. Note its digest now, and compare when the game ends.";
const UPLOADED_SEED =
  "The seed came with the upload, so nothing shows where the game was played, or that its tiles were not known ahead.";

/** @param {Game} game @param {Stretch | null} [stretch] the moves that matched an engine */
function describe(game, stretch) {
  const why = whyAssisted(game, stretch);
  byId("assisted").hidden = !why;
  byId("why-assisted").textContent = why;
  document.title = `${game.player.name}’s game · ${site.name}`;
  fill(byId("title"), playerLink(game.player), "’s game");
  const cause = game.ended_by === "deadline" ? "ended with its contest, " : "ended early, ";
  const ending = game.finished_at
    ? ` · ${count(game.score, "point")} · ${game.status === "resigned" ? cause : ""}${date(game.finished_at)}`
    : "";
  fill(byId("facts"), chip(game.max_tile), ` ${howPlayed(game)}${ending}`);
}

/** @param {Game} game @param {Game} first the game as this page first saw it, whose digest is the one that counts */
function showSeed({ seed, mode }, first) {
  const digest = first.seed_sha256;
  byId("digest").textContent = digest;
  byId("seed").textContent = seed ?? "Secret until the game ends";
  byId("seed-title").textContent = SEED_TITLES[mode] ?? "Seed";
  byId("check").textContent = mode === "device" ? UPLOADED_SEED : SECRET_SEED;
  if (!seed || mode === "device") return;
  const matches = sha256(Uint8Array.from(seed.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16))) === digest;
  const subject = first.seed ? "its digest" : "the digest shown during the game";
  const caveat =
    first.seed && mode === "ranked"
      ? " Both came from the server just now, so compare the digest with one noted during the game."
      : "";
  byId("check").textContent = matches ? `The seed matches ${subject}.${caveat}` : `The seed does not match ${subject}!`;
  byId("check").className = matches ? "verdict good" : "verdict bad";
}

/** @param {Game} game */
function showPosition({ score, turn }) {
  byId("score").textContent = number(score);
  byId("turn").textContent = number(turn);
}

/** @param {Game} game @param {Lesson} lesson */
async function showReview(game, lesson) {
  const state = byId("review-state");
  byId("review").hidden = false;
  fill(state, "The engine is going through the moves…");
  const waitOn = () => {
    const text = "The engine needs more time. The review opens here when it is ready.";
    if (state.textContent !== text) fill(state, text);
    return true;
  };
  try {
    lesson.teach(await patiently(() => get(`/games/${game.id}/review`), waitOn));
    fill(state);
  } catch (error) {
    const retry = button("Try again", () => showReview(game, lesson), "link");
    fill(state, `${explain(error)} `, retry);
  }
}

/** @param {Game} game @param {Game} first the game as this page first saw it */
async function replay(game, first) {
  byId("found").dataset.kind = "";
  /** @type {ScoredReplay | null} */
  const moves = await loadSubject(() => get(`/games/${game.id}/replay`));
  if (!moves) return;
  // An undo can reopen a practice game between the two requests.
  if (game.mode === "practice" && (moves.score !== game.score || moves.moves.length !== game.turn)) {
    const now = await loadSubject(() => get(`/games/${game.id}`));
    if (String(now?.board) !== String(game.board)) return location.reload();
  }
  describe(game);
  showSeed(game, first);
  const download = byId("download", HTMLAnchorElement);
  download.href = `${API}/games/${game.id}/replay`;
  download.download = `twenty48-${game.score}-${game.id.slice(-8)}.json`;
  byId("practise", HTMLAnchorElement).href = `./?seed=${game.seed}`;
  const record = checkGame(game, moves);
  if (!record) return;
  byId("found").dataset.kind = "replay";
  const lesson = new Lesson(board);
  lesson.open(record);
  if (game.turn > 0) showReview(game, lesson);
  const checked = await afterCheck(game);
  if (checked.stretch || checked.game.assisted_by !== game.assisted_by) describe(checked.game, checked.stretch);
}

/** @param {Game} first */
function watch(first) {
  byId("found").dataset.kind = "live";
  byId("carry-on").hidden = currentAccount()?.id !== first.player.id;
  const ownPage = first.seed ? `./?seed=${first.seed}` : "./";
  byId("carry-on", HTMLAnchorElement).href = first.contest_id ? `contests/${first.contest_id}` : ownPage;
  if (!first.contest_id) onClick("carry-on", () => remember(first.seed ? "practice" : "ranked", first.id));
  watchGame(first, ({ game, before, motion }) => {
    board.show(game.board, motion);
    showPosition(game);
    if (game.max_tile !== before.max_tile || game.assisted_by !== before.assisted_by) describe(game);
    if (game.status !== "active") replay(game, first);
  });
}

/** @type {Game | null} */
const game = await loadSubject(() => get(`/games/${subjectId()}`));
if (game) {
  describe(game);
  showSeed(game, game);
  showPosition(game);
  board.show(game.board);
  if (game.status === "active") watch(game);
  else replay(game, game);
}
