// Times a key to the first frame that shows its move, and a visit to its board, on a line with a 300 ms round trip.

import { chromium } from "@playwright/test";
import { GAMES } from "./support/api.js";
import build from "./support/build.js";
import { HOME_HOST, launchOptions } from "./support/chromium.js";
import { Server } from "./support/server.js";
import { arrow } from "./support/visitor.js";

const KEYS = 200;
const VISITS = 10;
const ROUND_TRIP_MS = 300;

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
        if (
          !records.some(
            ({ target, addedNodes }) =>
              target.className === "tile" || (target.className === "tiles" && addedNodes.length),
          )
        )
          return;
        observer.disconnect();
        resolve();
      });
      observer.observe(document, { childList: true, attributeFilter: ["style"], subtree: true });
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
const mean = (times) => times.reduce((sum, time) => sum + time) / times.length;
const summary = (times) =>
  `mean ${mean(times).toFixed(1)} ms, median ${quantile(times, 0.5).toFixed(1)} ms, 95th percentile ${quantile(times, 0.95).toFixed(1)} ms`;

/** Opens the game in a new tab, with no connection left open, and times its first board. */
async function visit(context, url) {
  server.setLine("cut");
  server.setLine("up");
  const page = await context.newPage();
  await page.addInitScript(instrument);
  await page.goto(url, { waitUntil: "commit" });
  return { page, boardMs: await page.evaluate(() => window.firstBoard) };
}

/** Each move is followed by a key that only changes a number, which is the fastest that the browser can paint. */
async function timeKeys(page, letters) {
  await page.evaluate(() => Object.assign(window.samples, { move: [], bare: [] }));
  for (const letter of letters) {
    // A move waits for the last one's new tile. The pauses are uneven, so that keys fall at every phase of a frame.
    await page.waitForTimeout(100 + 17 * Math.random());
    await page.keyboard.press(arrow(letter));
    await page.waitForTimeout(ROUND_TRIP_MS + 220 + 17 * Math.random());
    await page.keyboard.press("x");
  }
  await page.waitForFunction((keys) => window.samples.bare.length === keys, letters.length);
  return page.evaluate(() => window.samples);
}

const report = (label, text) => console.log(`${label}:`.padEnd(48), text);
// A key falls anywhere in a frame, and of such times the mean is steadier than the median.
const ratio = (times, baseMs) => (mean(times) / baseMs).toFixed(2);

build();
const server = await Server.start();
server.relay.delayMs = ROUND_TRIP_MS / 2;
const browser = await chromium.launch(launchOptions());
try {
  const visits = { "first visit": [], "returning, plain HTTP": [], "returning, with a service worker": [] };
  // A browser allows a service worker on loopback, as it does on HTTPS.
  const secureUrl = server.url.replace(HOME_HOST, "127.0.0.1");
  for (let i = 0; i < VISITS; i++) {
    const context = await browser.newContext();
    const times = [];
    for (const url of [server.url, server.url, secureUrl, secureUrl]) {
      const { page, boardMs } = await visit(context, url);
      times.push(boardMs);
      await page.evaluate(() => navigator.serviceWorker?.ready);
      await page.close();
    }
    for (const [index, kind] of Object.values(visits).entries()) kind.push(times[[0, 1, 3][index]]);
    await context.close();
  }
  const { page } = await visit(await browser.newContext(), `${server.url}/?seed=${GAMES.win.seed}`);
  const bytes = await page.evaluate(() =>
    performance
      .getEntries()
      .reduce((sum, { name, encodedBodySize = 0 }) => sum + (name.includes("/api/") ? 0 : encodedBodySize), 0),
  );
  await page.locator("#offline").waitFor({ state: "hidden" });
  const online = await timeKeys(page, GAMES.win.moves.slice(0, KEYS));
  server.setLine("cut");
  await page.locator("#play-offline").click();
  const offline = await timeKeys(page, GAMES.win.moves.slice(KEYS, 2 * KEYS));

  report("game page, compressed", `${bytes} bytes`);
  for (const [kind, times] of Object.entries(visits)) {
    report(kind, `${summary(times)}, or ${ratio(times, ROUND_TRIP_MS)} round trips`);
  }
  report("key to first changed frame", summary(online.move));
  for (const [label, times] of [
    ["the same in a game with no server", offline.move],
    ["the same for a key that only changes a number", online.bare],
  ]) {
    report(label, `${summary(times)}; a key online takes ${ratio(online.move, mean(times))} times that`);
  }
} finally {
  await browser.close();
  await server.stop();
}
