// Play with no server, and the sending of its games.

import { GameRecord } from "../static/lib/record.js";
import { legalMoves } from "../static/lib/rules.js";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { arrow, figure } from "./support/visitor.js";

/** The games in the browser's storage, with the frame that each has reached. */
async function storedGames({ page }) {
  const items = await page.evaluate(() => Object.entries(localStorage));
  const games = items.filter(([key]) => /offline\.[0-9a-f]{64}$/.test(key)).map(([, text]) => JSON.parse(text));
  return games.map((game) => ({ ...game, ...GameRecord.fromReplay(game).end }));
}

/** Makes moves in the offline game, and checks that the page shows what its seed deals. */
async function playOffline(visitor, moves) {
  await expect(visitor.text("mode")).toHaveText("Offline");
  const open = async () => (await storedGames(visitor)).find(({ state }) => state === "open");
  const { turn } = await open();
  for (let i = 0; i < moves; i++) await visitor.page.keyboard.press(arrow(legalMoves((await open()).board)[0]));
  const game = await open();
  expect(game.turn).toBe(turn + moves);
  await visitor.sees(game);
  return game;
}

async function endGame(visitor) {
  await visitor.press("New game");
  await visitor.answer("End and start anew");
}

async function goOffline(visitor) {
  visitor.server.setLine("cut");
  await visitor.press("Play offline");
}

const uploadsOf = async (api, { id }) =>
  (await api.get(`/players/${id}/games`)).games.filter(({ mode }) => mode === "device");

test("on plain HTTP an open page plays offline, the ranked game waits, and the result is sent", async ({
  ada,
  api,
  server,
}) => {
  await ada.open();
  expect(await ada.page.evaluate(() => "serviceWorker" in navigator)).toBe(false);
  const ranked = await ada.advance();
  await goOffline(ada);
  await expect(ada.button("Hint")).toBeHidden();
  await playOffline(ada, 1);
  await ada.audit("[data-offline]");
  while (await ada.text("over").isHidden()) for (const way of "ldru") await ada.page.keyboard.press(arrow(way));
  const [game] = await storedGames(ada);
  await expect(ada.text("final-score")).toHaveText(figure(game.score));
  await expect(ada.text("best")).toHaveText(figure(game.score));
  await expect(ada.text("rank")).toContainText("It is saved here");

  server.setLine("up");
  await expect(ada.text("rank")).toContainText("You rank #1 of 1");
  const [sent] = await uploadsOf(api, ranked.player);
  expect(sent).toMatchObject({ seed: game.seed, score: game.score, board: game.board, status: "over" });
  await expect(ada.text("replay")).toHaveAttribute("href", `games/${sent.id}`);
  expect(await storedGames(ada)).toEqual([]);
  await expect(ada.text("way-back")).toBeVisible();
  await ada.press("Try again");
  await ada.sees(ranked);
  await ada.move();
});

test("the page installs, opens with no network, and keeps its games through reloads", async ({
  ada,
  api,
  newProxy,
  server,
}) => {
  const proxy = await newProxy("/2048");
  ada.address = proxy.url;
  await ada.open();
  const ranked = await ada.advance();
  await ada.page.evaluate(() => navigator.serviceWorker.ready);
  const cdp = await ada.page.context().newCDPSession(ada.page);
  const { installabilityErrors } = await cdp.send("Page.getInstallabilityErrors");
  // A test's browser profile is a private one.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  const manifest = await cdp.send("Page.getAppManifest");
  expect([manifest.errors, manifest.manifest.startUrl]).toEqual([[], `${proxy.url}/`]);

  await cdp.send("Network.clearBrowserCache");
  server.setLine("cut");
  await ada.page.context().setOffline(true);
  await ada.page.reload();
  await ada.sees(ranked);
  await ada.press("Play offline");
  const first = await playOffline(ada, 20);
  await endGame(ada);
  await expect(ada.notices).toContainText("It is saved here");
  const second = await playOffline(ada, 25);
  await ada.visit("/games/any");
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("You are offline");
  await ada.audit(".void");
  await ada.page.getByRole("link", { name: "Play a game" }).click();
  await ada.sees(second);

  server.setLine("up");
  await ada.page.context().setOffline(false);
  await expect(ada.notices).toContainText(`Your offline game has been sent: ${first.score} points`);
  expect((await uploadsOf(api, ranked.player)).map(({ seed }) => seed)).toEqual([first.seed]);
  await ada.press("Back to the ranked game");
  await ada.sees(ranked);
  await ada.press("Carry on with your offline game");
  await ada.sees(second);
});

test("behind a proxy whose server is down or has stalled, the page still opens", async ({ ada, newProxy, server }) => {
  const proxy = await newProxy();
  ada.address = proxy.url;
  const game = await ada.open();
  await ada.page.evaluate(() => navigator.serviceWorker.ready);
  for (const isDown of [true, false]) {
    proxy.isDown = isDown;
    if (!isDown) server.setLine("stalled");
    await ada.page.reload();
    await ada.sees(game);
    await expect(ada.button("Play offline")).toBeVisible();
  }
});

test("with no game to show the page starts offline, and the browser's first player gets the score", async ({
  ada,
  api,
}) => {
  await ada.page.route("**/api/**", (route) => route.abort());
  await ada.visit("/");
  const game = await playOffline(ada, 20);
  await endGame(ada);
  await ada.page.unrouteAll();
  await expect(ada.notices).toContainText("You rank #1 of 1");
  const [{ player, score }] = (await api.get("/leaderboard?board=device")).entries;
  expect([player.id, score]).toEqual([(await ada.stored("account")).id, game.score]);
});

test("an offline game that nobody asked for or touched gives way to the ranked game", async ({ ada }) => {
  await ada.page.route("**/api/**", (route) => route.abort());
  await ada.visit("/");
  await expect(ada.text("mode")).toHaveText("Offline");
  await ada.page.unrouteAll();
  await expect(ada.text("mode")).toHaveText("Ranked");
  await ada.move();
});

test("two tabs play one offline game, and it counts once though a reply is lost", async ({
  ada,
  api,
  newVisitor,
  server,
}) => {
  const { player } = await ada.open();
  const tab = await newVisitor(ada);
  await tab.open();
  await goOffline(ada);
  await ada.page.waitForTimeout(100);
  await tab.press("Play offline");
  await tab.sees(await playOffline(ada, 12));
  const game = await playOffline(tab, 12);
  await ada.sees(game);
  await endGame(ada);
  await expect(tab.text("rank")).toContainText("It is saved here");

  let lost = 0;
  await ada.page.context().route("**/replays", async (route) => {
    if (lost++ >= 2) return route.continue();
    await api.call("POST", "/replays", await ada.stored("account"), route.request().postDataJSON());
    await route.abort();
  });
  server.setLine("up");
  await expect(tab.text("rank")).toContainText("#1 of 1");
  expect(lost).toBeGreaterThan(2);
  expect((await uploadsOf(api, player)).map(({ score }) => score)).toEqual([game.score]);
  expect((await api.get(`/players/${player.id}`)).games).toBe(1);
});

test("an offline game goes to the player who played it, whoever plays here now", async ({ ada, api }) => {
  const [grace, linus] = [await api.player("Grace"), await api.player("Linus")];
  const { seed, moves } = GAMES.upload;
  await ada.become(linus);
  await ada.store("others", [grace]);
  await ada.store(`offline.${seed}`, { owner: grace.id, seed, moves, state: "ended" });
  const unfinished = { owner: grace.id, seed: GAMES.win.seed, moves: GAMES.win.moves.slice(0, 30), state: "open" };
  await ada.store(`offline.${unfinished.seed}`, unfinished);
  await ada.open();
  await expect.poll(() => uploadsOf(api, grace)).toHaveLength(1);
  await expect(ada.text("mode")).toHaveText("Ranked");
  await expect(ada.text("best")).toHaveText("0");
  await expect(ada.button("Carry on with your offline game")).toBeHidden();
  expect(await uploadsOf(api, linus)).toEqual([]);
});

test("a stored game that is damaged or refused does not hold up the others", async ({ ada, api }) => {
  const player = await api.player();
  await api.upload(await api.player(), GAMES.win);
  await ada.become(player);
  for (const { seed, moves } of [GAMES.win, GAMES.upload]) {
    await ada.store(`offline.${seed}`, { owner: player.id, seed, moves, state: "ended" });
  }
  await ada.store(`offline.${"1".repeat(64)}`, { owner: player.id, seed: "1".repeat(64), moves: "?", state: "open" });
  for (const key of ["offline.x", "ranked-board"]) await ada.store(key, { seed: 7, board: [] });
  await ada.visit("/");
  await expect(ada.notices).toContainText("A game that you played offline does not count");
  expect((await uploadsOf(api, player)).map(({ score }) => score)).toEqual([GAMES.upload.score]);
  await playOffline(ada, 1);
});

test("practice goes on offline with the same tiles and with undo, and another deal opens there", async ({
  ada,
  api,
  server,
}) => {
  const { seed, moves } = GAMES.upload;
  const record = GameRecord.fromReplay(GAMES.upload);
  const type = async (from, to) => {
    for (const letter of moves.slice(from, to)) await ada.page.keyboard.press(arrow(letter));
    await ada.sees(record.at(to));
  };
  const { player } = await ada.open(seed);
  await type(0, 11);
  await goOffline(ada);
  await type(11, 40);
  await ada.press("Undo");
  await ada.sees(record.at(39));

  await ada.page.getByRole("link", { name: "Back to the ranked game" }).click();
  await expect(ada.text("mode")).toHaveText("Offline");
  await ada.press("Practice");
  await ada.page.getByLabel("Seed").fill(GAMES.win.seed);
  await ada.answer("Start");
  await ada.sees(GameRecord.fromReplay(GAMES.win).at(0));
  await ada.page.keyboard.press(arrow(GAMES.win.moves[0]));
  await ada.sees(GameRecord.fromReplay(GAMES.win).at(1));
  server.setLine("up");
  await expect(ada.text("way-back")).toBeVisible();
  expect(await uploadsOf(api, player)).toEqual([]);
});

test("an offline practice game is kept while other games are played", async ({ ada, server }) => {
  const { seed, moves } = GAMES.upload;
  const frame = GameRecord.fromReplay(GAMES.upload).at(15);
  await ada.open(seed);
  await goOffline(ada);
  for (const letter of moves.slice(0, 15)) await ada.page.keyboard.press(arrow(letter));
  server.setLine("up");
  await ada.press("Back to the online game");
  await ada.reaches(0);
  await goOffline(ada);
  await ada.sees(frame);

  server.setLine("up");
  await ada.open();
  await ada.advance();
  await ada.press("Practice");
  await ada.page.getByLabel("Seed").fill(seed);
  await ada.answer("Start");
  await ada.sees(frame);
});

test("the way back is offered only while the server answers", async ({ ada, server }) => {
  await ada.open();
  const game = await ada.advance();
  server.setLine("stalled");
  await ada.page.keyboard.press(arrow(game.legal_moves[0]));
  await ada.press("Play offline");
  await playOffline(ada, 1);
  await expect(ada.text("way-back")).toBeHidden();
  server.setLine("up");
  await expect(ada.text("way-back")).toBeVisible();
  server.setLine("cut");
  await expect(ada.text("way-back")).toBeHidden();
});

test("a switch of player in another tab takes the old player's game away, with no server", async ({
  ada,
  api,
  newVisitor,
  server,
}) => {
  await ada.open();
  await ada.advance();
  const tab = await newVisitor(ada);
  await tab.visit("/nowhere");
  server.setLine("cut");
  await tab.store("account", await api.player("Grace"));
  await expect(ada.text("own-name")).toHaveText("Grace");
  for (const id of ["score", "best"]) await expect(ada.text(id)).toHaveText("0");
});
