// Replays and their reviews.

import { readFileSync } from "node:fs";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";

async function openReplay(ada) {
  const game = await ada.api.upload(await ada.api.player(), GAMES.upload);
  await ada.visit(`/games/${game.id}`);
  await ada.sees(GAMES.upload);
  return game;
}

/** The game after that many moves, played again rather than read from the frames that the page reads. */
async function positionAt(api, turn) {
  const { seed, moves } = GAMES.upload;
  const player = await api.player();
  return api.play(player, await api.post("/games", player, { seed }), turn, (game) => moves[game.turn]);
}

test("a replay steps, seeks, pauses, and plays to its final board", async ({ ada, api }) => {
  const game = await openReplay(ada);
  await ada.page.getByRole("slider").fill("99");
  await ada.sees(await positionAt(api, 99));
  await ada.press("Step forward");
  await ada.page.keyboard.press("ArrowRight");
  await ada.press("Step back");
  await ada.sees(await positionAt(api, 100));

  await ada.page.getByRole("slider").fill("0");
  await ada.press("Play");
  await expect(ada.text("turn")).not.toHaveText(/^0 /);
  await ada.press("Pause");
  const paused = Number(await ada.page.getByRole("slider").inputValue());
  await ada.page.waitForTimeout(600);
  await ada.sees(await positionAt(api, paused));

  await ada.page.getByLabel("Speed").selectOption("100×");
  await ada.press("Play");
  await expect(ada.text("turn")).toHaveText(`${game.turn} / ${game.turn}`);
  await ada.sees(GAMES.upload);
  await expect(ada.button("Play")).toBeVisible();
});

test("a replay downloads, and its seed is checked against the digest", async ({ ada }) => {
  const game = await openReplay(ada);
  await expect(ada.text("check")).toHaveText("The seed matches its digest.");
  const [download] = await Promise.all([ada.page.waitForEvent("download"), ada.text("download").click()]);
  const { seed, moves, score } = GAMES.upload;
  expect(JSON.parse(readFileSync(await download.path()))).toMatchObject({ version: 1, seed, moves, score });

  await ada.page.route(`**/api/v1/games/${game.id}`, (route) =>
    route.fulfill({ json: { ...game, seed: GAMES.win.seed } }),
  );
  await ada.page.reload();
  await expect(ada.text("check")).toHaveText("The seed does not match its digest!");
});

test("the review marks the worst moves, each a click away with the better move shown", async ({ ada, api }) => {
  const game = await openReplay(ada);
  const { mistakes } = await api.get(`/games/${game.id}/review`);
  const worst = mistakes.toSorted((a, b) => b.loss - a.loss).slice(0, 5);
  await expect(ada.page.locator("#worst b")).toHaveText(worst.map(({ turn }) => `Move ${turn + 1}`));
  await expect(ada.page.locator("#plot .mark")).toHaveCount(5);
  const ways = [
    [ada.page.locator("#worst button").nth(2), worst[2]],
    [ada.page.locator("#plot .mark", { hasText: "1" }), worst[0]],
  ];
  for (const [control, { turn, played, best }] of ways) {
    await control.click();
    await ada.sees(await positionAt(api, turn));
    await expect(ada.text("remark")).toContainText(`Move ${turn + 1} was ${played}, but ${best} was better`);
    await expect(ada.page.locator(".pointer")).toHaveAttribute("data-direction", best);
  }
});

test("a review that the server cannot give now can be asked for again", async ({ ada }) => {
  const json = { code: "unavailable", detail: "the engine is busy" };
  await ada.page.route("**/review", (route) => route.fulfill({ status: 503, json }), { times: 1 });
  await openReplay(ada);
  await expect(ada.text("review-state")).toContainText("The engine is busy.");
  await ada.press("Try again");
  await expect(ada.text("review-state")).toContainText("% accuracy");
});

test("a game without a move has a replay, and a wrong address says so", async ({ ada, api }) => {
  const game = await api.finished(await api.player(), 0);
  await ada.visit(`/games/${game.id}`);
  await ada.press("Play");
  await ada.sees(game);
  const wrong = {
    [`/games/${game.player.id}`]: "game",
    "/games/x": "game",
    [`/players/${game.id}`]: "player",
    "/x": "page",
  };
  for (const [path, noun] of Object.entries(wrong)) {
    await ada.visit(path);
    await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText(`No such ${noun}`);
  }
});

test("a watched game's seed is checked against the digest first shown", async ({ ada, api }) => {
  const player = await api.player();
  const watchToEnd = async (game) => {
    await ada.visit(`/games/${game.id}`);
    await expect(ada.text("seed")).toContainText("Secret");
    await api.post(`/games/${game.id}/resign`, player);
  };
  await watchToEnd(await api.started(player, 0));
  await expect(ada.text("check")).toHaveText("The seed matches the digest shown during the game.");
  await ada.page.reload();
  await expect(ada.text("check")).toContainText("Both came from the server just now");

  const game = await api.started(player, 0);
  const promised = "0".repeat(64);
  await ada.page.route(`**/api/v1/games/${game.id}`, (route) =>
    route.fulfill({ json: { ...game, seed_sha256: promised } }),
  );
  await watchToEnd(game);
  await expect(ada.text("check")).toHaveText("The seed does not match the digest shown during the game!");
  await expect(ada.text("digest")).toHaveText(promised);
});
