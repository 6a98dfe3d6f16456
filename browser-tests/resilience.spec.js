// Reloads, second tabs, bad lines, restarts and broken storage.

import { toCorner } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { arrow, figure } from "./support/visitor.js";

test("two tabs follow the one game, and the best score never goes down", async ({ ada, newVisitor }) => {
  await ada.open();
  await ada.advance(40);
  const tab = await newVisitor(ada);
  await tab.open();
  await ada.sees(await tab.move());
  const game = await ada.move();
  await tab.sees(game);

  await ada.press("New game");
  await ada.answer("End and start anew");
  await tab.reaches(0);
  await expect(tab.text("over")).toBeHidden();
  await ada.sees(await tab.move());
  await tab.page.evaluate(() => localStorage.setItem("twenty48.v1.best", "4"));
  await expect.poll(() => tab.stored("best")).toBe(game.score);
  for (const { page } of [ada, tab]) await expect(page.locator("#best")).toHaveText(figure(game.score));
});

test("two tabs opened at once end up with one player and one game", async ({ ada, newVisitor }) => {
  const tab = await newVisitor(ada);
  await Promise.all([ada.open(), tab.open()]);
  await expect(async () => {
    const { board, player } = await ada.game();
    expect(player.id).toBe((await tab.stored("account")).id);
    expect([await ada.board(), await tab.board()]).toEqual([board, board]);
  }).toPass();
  await tab.sees(await ada.move());
});

test("a reload resumes the game", async ({ ada }) => {
  await ada.open();
  const game = await ada.advance();
  await ada.page.reload();
  await ada.sees(game);
  expect((await ada.move()).id).toBe(game.id);
});

test("after a drop the page says it is offline, reconnects, and plays no move twice", async ({ ada, server }) => {
  await ada.open();
  const game = await ada.move();
  server.setLine("deaf");
  await ada.page.keyboard.press(arrow(toCorner(game)));
  await expect.poll(async () => (await ada.game()).turn).toBe(2);
  const sent = [];
  ada.page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload).type)));
  server.setLine("cut");
  await expect(ada.text("offline")).toBeVisible();
  for (const way of "ldru") await ada.page.keyboard.press(arrow(way));
  await ada.sees(game);

  server.setLine("up");
  await expect(ada.text("offline")).toBeHidden();
  await ada.reaches(2);
  await ada.move();
  expect(sent).toEqual(["auth", "move"]);
});

test("a line that goes silent without closing counts as offline", async ({ ada, server }) => {
  await ada.page.clock.install();
  await ada.open();
  const game = await ada.move();
  server.setLine("deaf");
  await ada.page.keyboard.press(arrow(toCorner(game)));
  await ada.page.clock.fastForward(10_000);
  await expect(ada.text("offline")).toBeVisible();
  server.setLine("cut");
  server.setLine("up");
  await ada.reaches(2);
});

test("a server that is killed in the middle of a game carries on with it", async ({ ada, server }) => {
  await ada.open();
  await ada.advance();
  const game = await ada.move();
  await server.kill();
  await expect(ada.text("offline")).toBeVisible();
  await server.launch();
  await expect(ada.text("offline")).toBeHidden();
  await ada.sees(game);
  expect((await ada.move()).id).toBe(game.id);
  await expect(ada.notices).toBeEmpty();
});

test("a browser that the server no longer knows starts afresh, says so, and keeps the old token", async ({
  ada,
  server,
}) => {
  await ada.open();
  const game = await ada.advance();
  await server.kill();
  await server.launch("another.db");
  await expect(ada.notices).toContainText(
    `no longer knows this browser as ${game.player.name}, so you are starting afresh`,
  );
  await expect(ada.text("score")).toHaveText("0");
  expect((await ada.move()).player.id).not.toBe(game.player.id);

  await ada.visit("/nowhere");
  await server.kill();
  await server.launch();
  await ada.visit("/players/me");
  await ada.text("others").getByRole("listitem").filter({ hasText: game.player.name }).getByText("Switch").click();
  await expect(ada.text("name")).toHaveText(game.player.name);
  expect(await ada.open()).toEqual(game);
});

const BROKEN_STORAGE = {
  forbidden: () => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  },
  full: () => {
    for (let size = 1 << 22, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(key, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  },
};

for (const [state, spoil] of Object.entries(BROKEN_STORAGE)) {
  test(`with storage ${state} the page plays on, and says that the game will not be remembered`, async ({
    ada,
    api,
  }) => {
    await ada.page.addInitScript(spoil);
    await ada.visit("/");
    await expect(ada.notices).toContainText("your game will not be remembered");
    await ada.page.locator(".tile").first().waitFor();
    for (const way of "ldru".repeat(8)) await ada.page.keyboard.press(arrow(way));
    await expect(ada.text("score")).not.toHaveText("0");
    await ada.press("New game");
    await ada.answer("End and start anew");
    await expect(ada.notices).toContainText("You rank #1 of 1");
    await expect(ada.text("score")).toHaveText("0");
    await expect(ada.text("best")).toHaveText(figure((await api.get("/leaderboard")).entries[0].score));
  });
}

test("stored values that are damaged count as absent", async ({ ada }) => {
  await ada.visit("/nowhere");
  await ada.page.evaluate(() => {
    const damaged = { account: '{"id": 7', others: "[null, 3]", ranked: '"../x"', best: '"NaN"' };
    for (const [key, value] of Object.entries(damaged)) localStorage.setItem(`twenty48.v1.${key}`, value);
  });
  await ada.open();
  const game = await ada.advance();
  await expect(ada.text("best")).toHaveText(figure(game.score));
});

test("at the limit of active games, the oldest practice game makes room", async ({ ada, api }) => {
  const player = await api.player();
  const games = [];
  for (let i = 0; i < 100; i++) games.push(await api.post("/games", player, { seed: String(i).padStart(64, "0") }));
  await ada.become(player);
  expect((await ada.open()).mode).toBe("ranked");
  expect((await api.get(`/games/${games[0].id}`)).status).toBe("resigned");
});
