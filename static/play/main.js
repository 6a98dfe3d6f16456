// The game page: what each key, swipe and button does.

/** @import {Direction} from "../lib/types.js" */
import { advise } from "../lib/advice.js";
import { announce, describeCells } from "../lib/announce.js";
import { ask } from "../lib/dialogs.js";
import { byId, onClick } from "../lib/dom.js";
import { capital, count, explain, number } from "../lib/format.js";
import { listenToKeys, listenToSwipes } from "../lib/input.js";
import { notify } from "../lib/notices.js";
import { whenForgetful } from "../lib/storage.js";
import { AutoPlay } from "./autoplay.js";
import { mayAssist, showWorths } from "./hint.js";
import { askForPractice, randomSeed, seedFrom, share } from "./practice.js";
import { isCovered, showLeaders, showScreen } from "./results.js";
import { raiseBest } from "./scores.js";
import { Session } from "./session.js";
import { setUpSound } from "./sound.js";
import { board, showChange, showGame } from "./view.js";

function seedInAddress() {
  try {
    return seedFrom(new URLSearchParams(location.search).get("seed") ?? "");
  } catch (error) {
    notify("seed", `That practice link is damaged. ${explain(error)} This is your ranked game instead.`);
    return null;
  }
}

const auto = new AutoPlay();
const session = new Session(seedInAddress(), {
  game(game) {
    auto.stop();
    showGame(game);
  },
  change: (change) => showChange(change, auto.running),
});

/** The reply, or null after a refusal. @param {object} message */
async function request(message) {
  auto.stop();
  return session.live?.request(message).catch((error) => session.refused(error));
}

/** @param {Direction} direction */
async function push(direction) {
  // The key that takes over from the engine is not a move: the board is no longer the one that was seen.
  if (auto.running) return auto.stop();
  if (isCovered()) return;
  const reply = await request({ type: "move", direction });
  if (reply?.moved !== false) return;
  board.bump(direction);
  announce(`${capital(direction)} moves nothing.`);
}

/** The game's socket, if the player agrees to help in it. @param {string} yes */
async function assistable(yes) {
  const { live } = session;
  if (!live || isCovered()) return null;
  return (await mayAssist(live.game, yes)) && live === session.live ? live : null;
}

async function hint() {
  const analysis = (await assistable("Show hint")) && (await request({ type: "hint" }));
  if (!analysis) return;
  board.point(analysis.best);
  showWorths(analysis, push);
  announce(advise(analysis));
}

async function toggleAutoPlay() {
  if (auto.running) return auto.stop();
  const live = await assistable("Start auto-play");
  if (live) await auto.play(live).catch((error) => session.refused(error));
}

async function undo() {
  if (session.seed && (await request({ type: "undo" }))) announce("Move undone.");
}

async function newGame() {
  auto.stop();
  const { live, seed } = session;
  if (!live) return;
  const { status, score } = live.game;
  if (status === "active" && score > 0) {
    const points = count(score, "point");
    const fate = seed
      ? `This practice game ends at ${points}.`
      : `This game ends here, and its ${points} count for the leaderboard.`;
    const agreed = await ask({
      title: "Start a new game?",
      body: [fate],
      yes: "End and start anew",
      no: "Keep playing",
    });
    if (!agreed || live !== session.live) return;
  }
  await session.restart(seed && randomSeed());
}

function readBoard() {
  const game = session.live?.game;
  if (game) announce(`${describeCells(game.board)} Score ${number(game.score)}.`);
}

function backOut() {
  auto.stop();
  if (!byId("won").hidden) showScreen(null);
}

let warned = false;
whenForgetful(() => {
  if (!warned) notify("storage", "This browser is not saving anything, so your game will not be remembered.");
  warned = true;
});
listenToKeys(byId("board"), push, { KeyB: readBoard, KeyH: hint, KeyU: undo, Escape: backOut });
listenToSwipes(byId("board"), push);
onClick("new-game", newGame);
onClick("won-new-game", newGame);
onClick("keep-going", () => showScreen(null));
onClick("try-again", () => session.restart(session.seed));
onClick("hint", hint);
onClick("auto", toggleAutoPlay);
onClick("undo", undo);
onClick("practice", askForPractice);
onClick("share", () => session.seed && share(session.seed));
setUpSound();
raiseBest(0);
session.resume();
showLeaders();
