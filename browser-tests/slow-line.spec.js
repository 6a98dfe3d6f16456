// Play on a line that is slow, stalls, is cut, or delivers late.

import { push } from "../static/lib/rules.js";
import { toCorner } from "./support/api.js";
import { Contest } from "./support/contest.js";
import { expect, test } from "./support/fixtures.js";
import { arrow, figure } from "./support/visitor.js";

/** Each opens a page with an active game, and returns that game. */
const PAGES = {
  "the game page": async (ada) => {
    await ada.open();
    return ada.advance();
  },
  "a contest's page": async (ada) => {
    const contest = await Contest.make(ada.api);
    await contest.join(ada, "Ada");
    await contest.start();
    const game = await contest.advance(ada, 20);
    await expect(ada.text("offline")).toBeHidden();
    return game;
  },
};

const latest = (api, { id }) => api.get(`/games/${id}`);

for (const [name, open] of Object.entries(PAGES)) {
  test(`on ${name} the tiles slide before the server answers, and only the new tile waits`, async ({
    ada,
    api,
    server,
  }) => {
    const game = await open(ada);
    const slid = push(game.board, toCorner(game));
    server.setLine("stalled");
    await ada.page.keyboard.press(arrow(toCorner(game)));
    await ada.sees({ board: slid.board, score: game.score + slid.gained });
    expect(await latest(api, game)).toEqual(game);
    await ada.audit("[data-line=waiting]");
    server.setLine("up");
    await expect.poll(async () => (await latest(api, game)).turn).toBe(game.turn + 1);
    await ada.sees(await latest(api, game));
  });

  test(`on ${name} a 4-second stall with a swipe every 300 ms plays one move, and says so within a second`, async ({
    ada,
    api,
    server,
  }) => {
    await ada.page.clock.install();
    const game = await open(ada);
    // The page's clock moves only when it is told to, so the machine's speed plays no part.
    await ada.page.clock.pauseAt(Date.now() + 2000);
    server.setLine("stalled");
    await ada.swipe(toCorner(game));
    for (let swipe = 1; swipe < 14; swipe++) {
      await ada.page.clock.runFor(300);
      if (swipe === 3) await expect(ada.text("offline")).toHaveText("Waiting for the server…");
      await ada.swipe(["up", "right", "down", "left"][swipe % 4]);
    }
    server.setLine("up");
    await expect(ada.text("offline")).toBeHidden();
    const after = await latest(api, game);
    expect(after.turn).toBe(game.turn + 1);
    await ada.sees(after);
    await ada.swipe(toCorner(after));
    await expect.poll(async () => (await latest(api, game)).turn).toBe(game.turn + 2);
  });
}

/** Makes a move that is left in an old connection, and waits until the page has played it on a new one. */
async function strandMove(ada) {
  const game = await ada.game();
  ada.server.setLine("stalled");
  for (const way of [toCorner(game), "up", "right"]) await ada.page.keyboard.press(arrow(way));
  await expect(ada.text("offline")).toHaveText("Waiting for the server…");
  ada.server.relay.strand();
  await ada.reaches(game.turn + 1);
  await expect(ada.text("offline")).toBeHidden();
}

test("a move that is cut off is played once, and its copy in the old connection is refused", async ({
  ada,
  server,
}) => {
  await ada.open();
  await strandMove(ada);
  const game = await ada.move();
  expect(await server.relay.deliverLate()).toContain("stale_turn");
  expect(await ada.game()).toEqual(game);
  await expect(ada.notices).toBeEmpty();
});

test("a move in an old connection is refused even after an undo has brought its turn back", async ({ ada, server }) => {
  await ada.open("late");
  const game = await ada.move();
  await strandMove(ada);
  await ada.press("Undo");
  await ada.reaches(1);
  await server.relay.deliverLate();
  await ada.page.waitForTimeout(500);
  expect(await ada.game()).toEqual(game);
});

test("an undo in an old connection does not take back a later move", async ({ ada, server }) => {
  await ada.open("late");
  await ada.advance(3);
  server.setLine("stalled");
  await ada.press("Undo");
  await expect(ada.text("offline")).toHaveText("Waiting for the server…");
  server.relay.strand();
  await ada.reaches(2);
  await expect(ada.text("offline")).toBeHidden();
  const game = await ada.move();
  await server.relay.deliverLate();
  await ada.page.waitForTimeout(500);
  expect(await ada.game()).toEqual(game);
});

test("a second tab plays on after the first has undone a move", async ({ ada, newVisitor }) => {
  await ada.open("two tabs");
  const tab = await newVisitor(ada);
  await tab.open("two tabs");
  await ada.move();
  await ada.press("Undo");
  await tab.reaches(0);
  await tab.move();
  await expect(tab.notices).toBeEmpty();
});

test("a move on a board that has moved on elsewhere is taken back, and the page says so", async ({
  ada,
  api,
  server,
}) => {
  await ada.open();
  const seen = await ada.move();
  server.setLine("stalled");
  const game = await api.play(await ada.stored("account"), seen, 2);
  await ada.page.keyboard.press(arrow(toCorner(seen)));
  server.setLine("up");
  await expect(ada.notices).toContainText("your move was not played");
  await ada.sees(game);
  expect(await ada.game()).toEqual(game);
});

test("a hint shows that it is under way, and says so if it is cut off", async ({ ada, server }) => {
  await ada.open("hints");
  server.setLine("stalled");
  await ada.press("Hint");
  await expect(ada.button("Hint")).toHaveAttribute("aria-busy", "true");
  server.setLine("cut");
  await expect(ada.notices).toContainText("The hint did not arrive");
});

test("a hint that a push has overtaken is not shown on the next board", async ({ ada, server }) => {
  const game = await ada.open("hints");
  server.relay.delayMs = 100;
  await ada.page.keyboard.press("h");
  await ada.page.keyboard.press(arrow(toCorner(game)));
  await ada.reaches(1);
  await expect(ada.text("worths")).toBeEmpty();
});

for (const fault of ["deaf", "cut"]) {
  test(`a confirmed New game is shown as under way, and is carried out once after a ${fault} line`, async ({
    ada,
    api,
    server,
  }) => {
    await ada.open();
    const old = await ada.advance();
    server.setLine(fault === "deaf" ? "deaf" : "stalled");
    await ada.press("New game");
    await ada.answer("End and start anew");
    await expect(ada.text("offline")).toHaveText("Starting a new game…");
    server.setLine("cut");
    await expect(ada.text("offline")).toHaveText("Offline. Reconnecting…");
    server.setLine("up");
    await expect(ada.notices).toContainText(`Your last game counted: ${figure(old.score)} points`);
    await ada.reaches(0);
    const { games } = await api.get(`/players/${old.player.id}/games`);
    expect(games.map(({ status }) => status)).toEqual(["active", "resigned"]);
  });
}

for (const [fate, moves] of Object.entries({ "outlives a reload": 0, "spares a game that has been played on": 3 })) {
  test(`a confirmed New game ${fate}`, async ({ ada, api }) => {
    await ada.open();
    const old = await ada.advance();
    const player = await ada.stored("account");
    await ada.page.route("**/api/**", (route) => route.abort());
    await ada.press("New game");
    await ada.answer("End and start anew");
    await expect(ada.text("offline")).toHaveText("Offline. Reconnecting…");
    await ada.visit("/nowhere");
    await ada.page.unrouteAll();
    await api.play(player, old, moves);
    expect((await ada.open()).turn).toBe(moves && old.turn + moves);
    expect((await latest(api, old)).status).toBe(moves ? "active" : "resigned");
  });
}

test("a connection that dies while nobody moves is noticed", async ({ ada, server }) => {
  await ada.page.clock.install();
  await ada.open();
  server.setLine("stalled");
  await ada.page.clock.runFor(20_100);
  await expect(ada.text("offline")).toHaveText("Offline. Reconnecting…");
});
