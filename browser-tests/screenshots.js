// Photographs every page, empty and full, light and dark, at three widths, into target/screenshots, and renews the
// pictures in docs/images. Its players are made up, and their moves are the engine's with some chance thrown in.

import { chromium } from "@playwright/test";
import { GAMES } from "./support/api.js";
import build from "./support/build.js";
import { launchOptions } from "./support/chromium.js";
import { Contest, PROJECTOR } from "./support/contest.js";
import { Server } from "./support/server.js";
import { Visitor } from "./support/visitor.js";

const SIZES = { 320: 568, 768: 1024, 1440: 900 };
const RIVALS = ["Corner Keeper", "Zoë", "mergeconflict", "Tanuki", "Left Down Left", "Snake Charmer", null, null, null];
const CLASS =
  `Amara Ben Chloé Dmitri Elif Farid Greta Hugo Inès Jamal Keiko Liam Maximilian Noor Oskar Priya Quentin Rosa
  Søren Tariq Uma Viktor Wen Ximena Yusuf Zoë Anneliese Bartholomew Caitlin`.split(/\s+/);

build();
const server = await Server.start();
await server.relaunch("--no-engine-check");
const { api } = server;
const browser = await chromium.launch(launchOptions());
const ada = new Visitor(await browser.newPage({ reducedMotion: "reduce" }), server);
const { page } = ada;

async function shoot(name, ready, fullPage = true) {
  await page.locator(ready).first().waitFor();
  await page.mouse.move(0, 0);
  for (const [width, height] of Object.entries(SIZES)) {
    await page.setViewportSize({ width: Number(width), height });
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `target/screenshots/${name}-${width}-${colorScheme}.png`, fullPage });
    }
  }
}

async function illustrate(name, colorScheme, height) {
  await page.setViewportSize({ width: 1040, height });
  await page.emulateMedia({ colorScheme });
  await page.screenshot({ path: `docs/images/web-${name}.png` });
}

const skilled = (carelessness) => async (game) => {
  const { moves } = await api.post("/analysis", null, { board: game.board, depth: carelessness ? 1 : 2 });
  return moves[Math.random() < carelessness ? moves.length - 1 : 0].direction;
};

async function emptyPages() {
  await ada.visit("/nowhere");
  await shoot("not-found", ".void");
  await ada.open();
  await shoot("play-empty", "#leaders p");
  await ada.visit("/leaderboard");
  await shoot("leaderboard-empty", "#empty");
  await ada.visit("/players/me");
  await shoot("player-empty", "#tokens li");
  await ada.visit(`/games/${(await api.finished(await api.player(), 0)).id}`);
  await shoot("replay-empty", ".tile");
}

async function fullPages() {
  const rivals = await Promise.all(RIVALS.map((name) => api.player(name)));
  await Promise.all(rivals.slice(1).map((rival, i) => api.finished(rival, 760 - 90 * i, skilled(0.005))));
  await api.upload(rivals[0], GAMES.lastMoveWin);
  const live = await Promise.all(rivals.slice(1, 4).map((rival, i) => api.started(rival, 60 + 80 * i, skilled(0))));
  const player = await api.player("Ada");
  const games = await Promise.all(
    [0.3, 0.2, 0.25, 0.1, 0.15, 0.03].map((rate) => api.finished(player, 900, skilled(rate))),
  );
  await api.started(player, 890, skilled(0));
  await ada.become(player);

  await ada.open();
  await page.locator("#leaders li").first().waitFor();
  await shoot("play-full", ".tile");
  await illustrate("game", "light", 680);
  await ada.visit("/leaderboard");
  await shoot("leaderboard-full", "main:has(tr.own):has(.miniature)");
  await illustrate("leaderboard", "dark", 680);
  await ada.visit(`/games/${live[2].id}`);
  await shoot("watch", ".tile");
  await ada.visit(`/games/${games.at(-1).id}`);
  await page
    .locator("#moments button", { hasText: /Blunder|Mistake|Inaccuracy/ })
    .last()
    .click();
  await page.evaluate(() => scrollTo(0, 0));
  await shoot("replay-full", ".sketch");
  await illustrate("review", "light", 1240);
  await ada.press("Try this move again");
  await page.locator("#options button:enabled").first().click();
  await shoot("replay-attempt", "#verdict b");
  await ada.press("Back to the game");
  await ada.text("analyse").click();
  await shoot("analysis", "#ratings .best");
  await illustrate("analysis", "light", 780);
  await ada.press("Set up");
  await shoot("analysis-set-up", "#palette button");
  await ada.press("Open a game file");
  await shoot("analysis-file", "dialog[open]", false);
  await ada.visit("/players/me");
  await ada.press("Save a key");
  await ada.answer("Done");
  await shoot("player-full", ".plot");
  await ada.press("Pair a handheld");
  await shoot("pairing", ".code", false);
}

async function gameScreens() {
  const game = await ada.open();
  await ada.press("Hint");
  await shoot("play-asking", "dialog", false);
  await ada.answer("Show hint");
  await shoot("play-hint", ".worth", false);
  await api.post(`/games/${game.id}/resign`, await ada.stored("account"));
  await shoot("play-over", "#rank a", false);
  await page.keyboard.press(await ada.openBeforeLastMove(GAMES.win));
  await shoot("play-won", "#won", false);
}

async function badLine() {
  await ada.open();
  await ada.advance(60);
  server.setLine("stalled");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowRight");
  await shoot("play-waiting", "[data-line=waiting]", false);
  server.setLine("cut");
  await shoot("play-cut-off", "[data-line=down]", false);
  await ada.press("Play offline");
  for (const key of "asdw".repeat(8)) await page.keyboard.press(key);
  await shoot("play-offline", "[data-offline]");
  while (await ada.text("over").isHidden()) for (const key of "asdw") await page.keyboard.press(key);
  await shoot("play-offline-over", "#over", false);
  server.setLine("up");
  await shoot("play-offline-sent", "#rank a", false);
  await ada.visit("/leaderboard");
  await page.locator("#rows tr").first().waitFor();
  server.setLine("cut");
  await ada.press("Bots");
  await shoot("leaderboard-offline", "#state:has-text('cannot')");
  server.setLine("up");
  await ada.visit("/offline");
  await shoot("offline", ".void");
  await ada.visit("/docs");
  await shoot("docs", ".opblock", false);
}

async function contestPages() {
  const contest = await Contest.make(api);
  const entrants = [];
  for (const name of CLASS) entrants.push(await contest.enter(name));
  const project = async (name, ready, path = `target/screenshots/projector-${name}.png`) => {
    await page.setViewportSize(PROJECTOR);
    await page.emulateMedia({ colorScheme: "light" });
    await ada.visit(`${contest.path}/projector`);
    await page.locator(ready).first().waitFor();
    await page.waitForLoadState("networkidle");
    await page.screenshot({ path });
  };
  await ada.become(contest.host);
  await ada.visit("/contests");
  await shoot("contests", "#contests li");
  await ada.visit(`/join/${contest.code}`);
  await shoot("contest-join", "#enter");
  await contest.join(ada, "Ada");
  await shoot("contest-lobby", "#rename");
  await project("lobby", "#qr img");
  await contest.start();
  await Promise.all(entrants.map((entrant, i) => contest.play(entrant, 40 + ((i * 53) % 260), skilled(0.1))));
  await project("running", "#leaders .tile", "docs/images/web-projector.png");
  await ada.visit(contest.path);
  await contest.advance(ada, 80);
  await shoot("contest-play", ".tile");
  await contest.end();
  await shoot("contest-result", "#review");
  await project("podium", ".podium");
  await ada.visit(`${contest.path}/host`);
  await shoot("contest-host", "#games tr");
}

try {
  await emptyPages();
  await fullPages();
  await gameScreens();
  await badLine();
  await contestPages();
} finally {
  await browser.close();
  await server.stop();
}
