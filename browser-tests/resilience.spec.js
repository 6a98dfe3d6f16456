// Reloads, second tabs, bad connections, restarts and broken storage.

import { push } from "../static/lib/rules.js";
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
  await ada.seesBoard(push(game.board, toCorner(game)).board);

  server.setLine("up");
  await expect(ada.text("offline")).toBeHidden();
  await ada.reaches(2);
  await ada.move();
  expect(sent).toEqual(["auth", "moves"]);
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
  // The old game is taken away before the new one has been made.
  await expect(async () => ada.sees(await ada.game())).toPass({ timeout: 30_000 });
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

test("nearly full storage never costs the stored player's token", async ({ ada, api }) => {
  const unknown = { id: "gone", name: "Gone", token: "x".repeat(300) };
  for (const player of [await api.player("Ada"), unknown]) {
    await ada.become(player);
    await ada.page.evaluate(BROKEN_STORAGE.full);
    await ada.visit("/players/me");
    await ada.button("New player").press("Enter");
    await expect(ada.notices).toContainText("cannot switch player");
    await ada.button("Save").press("Enter");
    await expect(ada.text("renamed")).toHaveText("Saved.");
    expect((await ada.stored("account")).token).toBe(player.token);
    await ada.page.evaluate(() => localStorage.clear());
  }
});

test("a socket whose sign-in the server could not check connects again", async ({ ada }) => {
  const failures = ["unavailable", "internal"];
  await ada.page.routeWebSocket(/socket$/, (socket) => {
    const code = failures.shift();
    const server = socket.connectToServer();
    if (!code) return;
    socket.onMessage((text) => {
      if (JSON.parse(text).type !== "auth") server.send(text);
      else socket.send(JSON.stringify({ type: "error", id: null, code, detail: "not now" }));
    });
  });
  await ada.open();
  await expect.poll(() => failures).toEqual([]);
  await expect(ada.text("offline")).toBeHidden();
  await ada.move();
});

test("after a finished game, Try again and a reload join the one that a paired browser has begun", async ({
  ada,
  api,
}) => {
  const first = await ada.open();
  const player = await ada.stored("account");
  await api.post(`/games/${first.id}/resign`, player);
  const second = await api.started(player, 3);
  await api.started(player, 1);
  await ada.press("Try again");
  await ada.sees(second);

  await api.play(player, second, Number.POSITIVE_INFINITY);
  const third = await api.started(player, 2);
  await ada.page.reload();
  await ada.sees(third);
  expect((await api.get(`/players/${player.id}/games?status=active`)).games).toHaveLength(2);
});

test("a change of player that arrives while the page takes up a game is followed", async ({ ada, api, newVisitor }) => {
  const grace = await api.player("Grace");
  const game = await api.started(grace, 5);
  const tab = await newVisitor(ada);
  const held = new Promise((resolve) => ada.page.route("**/api/v1/games", resolve, { times: 1 }));
  await ada.visit("/");
  const route = await held;
  await ada.page.evaluate(() => addEventListener("storage", () => document.body.classList.add("told")));
  await tab.become(grace);
  await expect(ada.page.locator("body")).toHaveClass(/told/);
  await route.continue();
  await ada.sees(game);
});
