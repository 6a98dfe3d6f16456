// Replays. Their reviews are in lesson.spec.js.

import { readFileSync } from "node:fs";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { figure } from "./support/visitor.js";

async function openReplay(ada) {
  const game = await ada.api.upload(await ada.api.player(), GAMES.upload);
  await ada.visit(`/games/${game.id}`);
  await ada.sees(GAMES.upload);
  return game;
}

/** The game after that many moves, as the server plays it. */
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
  await expect(ada.text("move")).not.toHaveValue("1");
  await ada.press("Pause");
  const paused = Number(await ada.page.getByRole("slider").inputValue());
  await ada.page.waitForTimeout(600);
  await ada.sees(await positionAt(api, paused));

  await ada.page.getByLabel("Speed").selectOption("100×");
  await ada.press("Play");
  await expect(ada.page.getByLabel("After move")).toHaveValue(String(game.turn));
  await ada.sees(GAMES.upload);
  await expect(ada.button("Play")).toBeVisible();
});

test("with the line cut the slider and its board still agree, and Space plays after it", async ({
  ada,
  api,
  server,
}) => {
  await openReplay(ada);
  server.setLine("cut");
  await ada.page.getByRole("slider").fill("99");
  await ada.sees(await positionAt(api, 99));
  await ada.page.keyboard.press("Space");
  await expect(ada.button("Pause")).toBeVisible();
});

test("the page plays the game itself, and says where the server's account of it is wrong", async ({ ada }) => {
  const game = await openReplay(ada);
  await expect(ada.text("replayed")).toContainText(`got the same board and ${figure(game.score)} points`);
  const { seed, moves, score } = GAMES.upload;
  for (const [path, json, fault] of [
    ["", { ...game, score: score + 4 }, `Its moves score ${figure(score)}, not ${figure(score + 4)}.`],
    ["", { ...game, board: game.board.toReversed() }, "Its moves lead to another board."],
    ["", { ...game, seed: GAMES.win.seed }, "Its replay has another seed."],
    ["/replay", { seed, moves, score: 4 }, `Its moves score ${figure(score)}, not 4.`],
    ["/replay", { seed, moves: `${moves}L` }, `Move ${game.turn + 1} of this game shifts nothing.`],
  ]) {
    await ada.page.route(`**/api/v1/games/${game.id}${path}`, (route) => route.fulfill({ json }), { times: 1 });
    await ada.page.reload();
    await expect(ada.text("replayed")).toContainText(`it does not check out! ${fault}`);
  }
});

test("a replay downloads", async ({ ada }) => {
  await openReplay(ada);
  const [download] = await Promise.all([ada.page.waitForEvent("download"), ada.text("download").click()]);
  const { seed, moves, score } = GAMES.upload;
  expect(JSON.parse(readFileSync(await download.path()))).toMatchObject({ version: 1, seed, moves, score });
});

test("a ranked game's seed is checked against its digest", async ({ ada, api }) => {
  const game = await api.finished(await api.player(), 20);
  await ada.visit(`/games/${game.id}`);
  await expect(ada.text("check")).toContainText("The seed matches its digest.");
  await ada.page.route(`**/api/v1/games/${game.id}`, (route) =>
    route.fulfill({ json: { ...game, seed: GAMES.win.seed } }),
  );
  await ada.page.reload();
  await expect(ada.text("check")).toHaveText("The seed does not match its digest!");
});

test("a move's number can be typed, and the address holds it", async ({ ada, api }) => {
  const game = await openReplay(ada);
  const type = async (text) => {
    await ada.text("move").fill(text);
    await ada.page.keyboard.press("Enter");
  };
  await type(String(game.turn));
  await expect(ada.page.getByLabel("Before move")).toHaveValue(String(game.turn));
  await type(" 65 ");
  const before = await positionAt(api, 64);
  await ada.sees(before);
  await expect(ada.page).toHaveURL(/\?move=65$/);
  await ada.page.reload();
  await ada.sees(before);
  await expect(ada.text("remark")).toContainText("Move 65");

  for (const wrong of ["0", "1.5", String(game.turn + 1)]) {
    await type(wrong);
    await expect(ada.notices).toContainText(`There is no move “${wrong}”. This game has ${game.turn} moves.`);
    await ada.sees(before);
  }
  await ada.visit(`/games/${game.id}?move=<b>`);
  await expect(ada.notices).toContainText("There is no move “<b>”.");
  await ada.sees(GAMES.upload);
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
