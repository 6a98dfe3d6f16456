// Times a key to the first frame that shows its move, on loopback, and a first visit to its board.

import { chromium } from "@playwright/test";
import { GAMES } from "./support/api.js";
import build from "./support/build.js";
import { launchOptions } from "./support/chromium.js";
import { Server } from "./support/server.js";
import { arrow } from "./support/visitor.js";

const KEYS = 200;
const VISITS = 10;

/** Runs in the page. A message posted from an animation frame is delivered once that frame is painted. */
function instrument() {
  const painted = () =>
    new Promise((resolve) =>
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now());
        port2.postMessage(null);
      }),
    );
  const tilesChange = () =>
    new Promise((resolve) => {
      const observer = new MutationObserver((records) => {
        if (!records.some(({ target, addedNodes }) => target.className === "tiles" && addedNodes.length)) return;
        observer.disconnect();
        resolve();
      });
      observer.observe(document, { childList: true, subtree: true });
    });
  window.firstBoard = tilesChange().then(painted);
  window.samples = { move: [], bare: [] };
  addEventListener("keydown", async ({ code, timeStamp }) => {
    const isMove = code.startsWith("Arrow");
    if (isMove) await tilesChange();
    else document.querySelector("#best").textContent = Math.round(timeStamp);
    window.samples[isMove ? "move" : "bare"].push((await painted()) - timeStamp);
  });
}

const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))];
const summary = (times) =>
  `median ${quantile(times, 0.5).toFixed(1)} ms, 95th percentile ${quantile(times, 0.95).toFixed(1)} ms`;

async function open(browser, url) {
  const page = await browser.newPage();
  await page.addInitScript(instrument);
  await page.goto(url);
  return { page, boardMs: await page.evaluate(() => window.firstBoard) };
}

async function timeKeys(page) {
  for (const letter of GAMES.win.moves.slice(0, KEYS)) {
    for (const key of [arrow(letter), "x"]) {
      // Uneven pauses, so that keys fall at every phase of a frame.
      await page.waitForTimeout(100 + 17 * Math.random());
      await page.keyboard.press(key);
    }
  }
  await page.waitForFunction((keys) => window.samples.move.length === keys, KEYS);
  return page.evaluate(() => window.samples);
}

build();
const server = await Server.start();
const browser = await chromium.launch(launchOptions());
try {
  const visits = [];
  for (let i = 0; i < VISITS; i++) {
    const { page, boardMs } = await open(browser, server.directUrl);
    visits.push(boardMs);
    await page.close();
  }
  const { page } = await open(browser, `${server.directUrl}/?seed=${GAMES.win.seed}`);
  const bytes = await page.evaluate(() =>
    performance
      .getEntries()
      .reduce((sum, { name, encodedBodySize = 0 }) => sum + (name.includes("/api/") ? 0 : encodedBodySize), 0),
  );
  const { move, bare } = await timeKeys(page);
  console.log(`game page, compressed:             ${bytes} bytes`);
  console.log(`first visit to first board:        ${summary(visits)}`);
  console.log(`key to first changed frame:        ${summary(move)}`);
  console.log(`the same for a key with no server: ${summary(bare)}`);
  console.log(`ratio of the medians:              ${(quantile(move, 0.5) / quantile(bare, 0.5)).toFixed(2)}`);
} finally {
  await browser.close();
  await server.stop();
}
