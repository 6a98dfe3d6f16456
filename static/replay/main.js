// A game's own page: live while it is active, and a replay once it has finished.

/** @import {Game} from "../lib/types.js" */
import { currentAccount } from "../lib/account.js";
import { API, get } from "../lib/api.js";
import { BoardView } from "../lib/board.js";
import { byId, fill, onClick } from "../lib/dom.js";
import { chip, count, date, howPlayed, number, playerLink } from "../lib/format.js";
import { LiveGame } from "../lib/live-game.js";
import { sha256 } from "../lib/sha256.js";
import { remember } from "../lib/storage.js";
import { loadSubject, subjectId } from "../lib/subject.js";
import { Playback } from "./playback.js";
import { showReview } from "./review.js";

const board = new BoardView(byId("board"));

/** @param {Game} game */
function describe(game) {
  document.title = `${game.player.name}’s game · twenty48`;
  fill(byId("title"), playerLink(game.player), "’s game");
  const ending = game.finished_at
    ? ` · ${count(game.score, "point")} · ${game.status === "resigned" ? "ended early, " : ""}${date(game.finished_at)}`
    : "";
  fill(byId("facts"), chip(game.max_tile), ` ${howPlayed(game)}${ending}`);
}

/** @param {Game} game */
function showSeed({ seed, seed_sha256, mode }) {
  byId("digest").textContent = seed_sha256;
  byId("seed").textContent = seed ?? "Secret until the game ends";
  if (!seed) return;
  const matches = sha256(Uint8Array.from(seed.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16))) === seed_sha256;
  const fixed = mode === "ranked" ? ", which was public before the first move" : "";
  byId("check").textContent = matches ? `The seed matches its digest${fixed}.` : "The seed does not match its digest!";
  byId("check").className = matches ? "verdict good" : "verdict bad";
}

/** @param {Game} game */
function showPosition({ score, turn }) {
  byId("score").textContent = number(score);
  byId("turn").textContent = number(turn);
}

/** @param {Game} game @param {number} turn where to start */
function replay(game, turn) {
  describe(game);
  showSeed(game);
  byId("found").dataset.kind = "replay";
  const download = byId("download", HTMLAnchorElement);
  download.href = `${API}/games/${game.id}/replay`;
  download.download = `twenty48-${game.score}-${game.id.slice(-8)}.json`;
  byId("practise", HTMLAnchorElement).href = `/?seed=${game.seed}`;
  const playback = new Playback(game, board);
  playback.seek(turn);
  if (game.turn > 0) showReview(game, playback, board);
}

/** @param {Game} first */
function watch(first) {
  byId("found").dataset.kind = "live";
  showSeed(first);
  describe(first);
  showPosition(first);
  board.show(first.board);
  byId("carry-on").hidden = currentAccount()?.id !== first.player.id;
  byId("carry-on", HTMLAnchorElement).href = first.seed ? `/?seed=${first.seed}` : "/";
  onClick("carry-on", () => remember(first.seed ? "practice" : "ranked", first.id));
  const live = new LiveGame(first, null, {
    change({ game, before, motion }) {
      board.show(game.board, motion);
      showPosition(game);
      if (game.max_tile !== before.max_tile || game.assisted !== before.assisted) describe(game);
      if (game.status === "active") return;
      live.close();
      replay(game, game.turn);
    },
    link(online) {
      byId("offline").hidden = online;
    },
  });
}

/** @type {Game | null} */
const game = await loadSubject(() => get(`/games/${subjectId()}`));
if (game?.status === "active") watch(game);
else if (game) replay(game, game.turn);
