// The game page: what each key, swipe and button does.

/** @import {Direction, Game} from "../lib/types.js" */
import { currentAccount } from "../lib/account.js";
import { advise } from "../lib/advice.js";
import { announce, describeCells } from "../lib/announce.js";
import { isProblem } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { byId, onClick } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { listenToKeys, listenToSwipes } from "../lib/input.js";
import { dismiss, notify } from "../lib/notices.js";
import { bump, reportRefusal, UNTOUCHED } from "../lib/refusals.js";
import { RemoteGame } from "../lib/remote-game.js";
import { randomSeed } from "../lib/seed.js";
import { watch, whenForgetful } from "../lib/storage.js";
import { sendOfflineGames } from "../lib/uploads.js";
import { AutoPlay } from "./autoplay.js";
import { mayAssist, showWorths } from "./hint.js";
import { install } from "./install.js";
import { showLeaders } from "./leaders.js";
import { isLocal } from "./local-game.js";
import { chooseName, showName } from "./name.js";
import { showConnection, showWaysOn } from "./offline.js";
import { askForPractice, pathFor, seedInAddress, share } from "./practice.js";
import { isCovered, reportEnded, reportSent, showScreen } from "./results.js";
import { raiseBest } from "./scores.js";
import { Session } from "./session.js";
import { setUpSound } from "./sound.js";
import { board, draw, showChange, showGame } from "./view.js";

let playerId = currentAccount()?.id;
const auto = new AutoPlay();
const session = new Session({
  draw,
  refused,
  line: showConnection,
  reach: () => showWaysOn(session),
  bump: (direction) => bump(board, direction),
  game(game) {
    auto.stop();
    showGame(game);
    showWaysOn(session);
  },
  change(change) {
    showChange(change, auto.running);
    if (change.game.status !== "active" && isLocal(change.game)) sendOfflineGames(reportSent);
  },
  ended(game) {
    reportEnded(game);
    if (isLocal(game)) sendOfflineGames(reportSent);
  },
  player(account) {
    raiseBest(account.bot ? 0 : account.best_score);
    playerId = account.id;
    showName();
    showWaysOn(session);
    sendOfflineGames(reportSent);
  },
});

/** @param {unknown} error */
function refused(error) {
  auto.stop();
  if (!session.recover(error)) reportRefusal(error);
}

/** @param {Direction} direction */
function push(direction) {
  // The key that takes over from the engine is not a move: the board is no longer the one that was seen.
  if (auto.running) return auto.stop();
  if (!isCovered()) session.source?.push(direction);
}

/** The server's game, if the player agrees to help in it. @param {string} yes */
async function assistable(yes) {
  const { source } = session;
  if (!(source instanceof RemoteGame) || isCovered()) return null;
  return (await mayAssist(source.game, yes)) && source === session.source ? source : null;
}

async function hint() {
  auto.stop();
  dismiss("hint");
  const source = await assistable("Show hint");
  const analysis = await source?.hint().catch((error) => {
    if (!isProblem(error, "offline")) refused(error);
    else if (source === session.source) notify("hint", "The hint did not arrive. Ask again when the server is back.");
  });
  // A push may have overtaken the hint.
  if (!analysis || source !== session.source || source?.isAhead) return;
  board.point(analysis.best);
  showWorths(analysis, push);
  announce(advise(analysis));
}

async function toggleAutoPlay() {
  if (auto.running) return auto.stop();
  const source = await assistable("Start auto-play");
  if (source) auto.play(source).catch(refused);
}

function undo() {
  auto.stop();
  if (session.seed) session.source?.undo();
}

/** What becomes of a game that is ended early. @param {Game} game */
function fateOf(game) {
  const points = count(game.score, "point");
  if (game.mode === "practice") return `This practice game ends at ${points}.`;
  const where = game.player.bot ? "on the Bots board" : game.assisted ? "on the Assisted board" : "for the leaderboard";
  return `This game ends here, and its ${points} count ${where}${isLocal(game) ? " once it has been sent" : ""}.`;
}

async function newGame() {
  auto.stop();
  const { source, seed } = session;
  if (!source) return;
  const { game } = source;
  const isUntouched = game.turn === 0 && !game.assisted;
  // Ending it would add an empty game to the player's count.
  if (game.mode === "ranked" && game.status === "active" && isUntouched) {
    return notify("refusal", UNTOUCHED);
  }
  if (game.status === "active" && game.score > 0) {
    const agreed = await ask({
      title: "Start a new game?",
      body: [fateOf(game), isLocal(game) && !seed && session.isReachable && "Your ranked game comes next."],
      yes: "End and start anew",
      no: "Keep playing",
    });
    if (!agreed || source !== session.source) return;
  }
  restart(seed && randomSeed());
}

/** @param {string | null} seed */
function restart(seed) {
  if (!session.source) return;
  dismiss("result");
  history.replaceState(null, "", pathFor(seed));
  session.restart(seed);
}

/** The page stays loaded, since another could not be loaded without the server. @param {string | null} seed */
function goTo(seed) {
  history.pushState(null, "", pathFor(seed));
  session.open(seedInAddress());
}

function readBoard() {
  const game = session.source?.game;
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
listenToKeys(byId("board"), push, { KeyB: readBoard, KeyH: () => byId("hint").click(), KeyU: undo, Escape: backOut });
listenToSwipes(byId("board"), push);
onClick("new-game", newGame);
onClick("won-new-game", newGame);
onClick("keep-going", () => showScreen(null));
onClick("try-again", () => restart(session.seed));
onClick("hint", hint);
onClick("auto", toggleAutoPlay);
onClick("undo", undo);
onClick("practice", () => askForPractice(goTo));
onClick("share", () => session.seed && share(session.seed));
onClick("change-name", chooseName);
onClick("play-offline", () => session.playOffline());
onClick("carry-on-offline", () => session.playOffline(true));
onClick("play-online", () => session.playOnline());
byId("to-ranked").addEventListener("click", (event) => {
  event.preventDefault();
  goTo(null);
});
addEventListener("popstate", () => session.open(seedInAddress()));
watch("account", () => {
  if (currentAccount()?.id !== playerId) for (const topic of ["result", "upload"]) dismiss(topic);
  playerId = currentAccount()?.id;
  showName();
  raiseBest(0);
});
setUpSound();
raiseBest(0);
showName();
session.open(seedInAddress());
showLeaders();
install();
