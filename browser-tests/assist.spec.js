// Hints and auto-play.

import { advise, percent, rate } from "../static/lib/advice.js";
import { expect, test } from "./support/fixtures.js";
import { figure } from "./support/visitor.js";

test("before the first hint or auto-play, the page says that the game will count as assisted", async ({ ada }) => {
  await ada.open();
  const unaided = await ada.advance();
  for (const help of ["Hint", "Auto-play"]) {
    await ada.press(help);
    await expect(ada.dialog).toContainText("This game will count as assisted");
    await ada.answer("Play on my own");
  }
  expect(await ada.game()).toEqual(unaided);

  await ada.press("Hint");
  await ada.answer("Show hint");
  await expect(ada.text("mode")).toHaveText("Assisted");
  await ada.advance();
  await expect(ada.text("best")).toHaveText(figure(unaided.score));
  await ada.page.keyboard.press("h");
  await expect(ada.page.locator(".worth")).toHaveCount(4);
  await expect(ada.dialog).toBeHidden();

  await ada.press("New game");
  await expect(ada.dialog).toContainText("points count on the Assisted board.");
  await ada.answer("End and start anew");
  await expect(ada.notices).toContainText("#1 of 1 on the assisted board");
});

test("a hint names its direction and rates each move, and goes when the board changes", async ({ ada }) => {
  const hints = [];
  ada.page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => hints.push(JSON.parse(payload))));
  await ada.open("hints");
  await ada.advance();
  await ada.press("Hint");
  await expect(ada.page.locator(".worth.best")).toBeVisible();
  const { best, moves } = hints.find(({ type }) => type === "hint");
  await expect(ada.page.locator(".pointer")).toHaveAttribute("data-direction", best);
  await expect(ada.page.locator(".worth:enabled")).toHaveCount(moves.length);
  await expect(ada.page.locator(".worth.best")).toHaveText(new RegExp(`^${best} best$`, "i"));
  for (const id of ["worths", "announcer"]) await expect(ada.text(id)).toContainText(`Push ${best}.`);
  await expect(ada.text("worths")).not.toContainText(/\d,\d{3}/);
  await ada.page.locator(".worth.best").click();
  const game = await ada.reaches(21);
  expect((await ada.api.get(`/games/${game.id}/replay`)).moves.at(-1)).toBe(best[0].toUpperCase());
  await expect(ada.page.locator(".pointer")).toBeHidden();
  await expect(ada.text("worths")).toBeEmpty();
});

test("a hint never calls a move as good if a review could fault it", () => {
  const best = { direction: "left", value: 200_000, chance: 0.9999, points: 500_000 };
  const verdict = (changes) => rate([best], { ...best, direction: "up", value: 199_000, ...changes });
  expect(verdict({})).toBe("as good");
  for (const loss of [{ value: 180_000 }, { chance: 0.995 }, { points: 498_000 }]) {
    expect(verdict(loss)).toBe("a bit worse");
  }
});

test("a hint has a figure only where the chances differ, and none rounds to a certainty", () => {
  const said = (...forecasts) => {
    const moves = forecasts.map(([chance, points], i) => {
      return { direction: ["left", "up", "down", "right"][i], value: 100 - i, chance, points };
    });
    return [advise({ target: 2048, moves }), ...moves.map((move) => rate(moves, move))];
  };
  const calm = [0.999, 204_648];
  expect(said(calm)).toEqual(["Push left. It is the only move.", "best"]);
  expect(said(calm, [0.999, 204_646], [0.99, 190_000])).toEqual([
    "Push left. Pushing up is about as good.",
    "best",
    "as good",
    "a bit worse",
  ]);
  expect(said(calm, calm, calm, calm)[0]).toBe("Push left. The other moves are about as good.");
  expect(said(calm, [0.8, 200_000], [0.004, 900])).toEqual([
    "Push left. The engine’s chance of 2048 is over 99% after pushing left, and under 1% after pushing down.",
    "best",
    "worse",
    "much worse",
  ]);
  expect(said([0, 0], [0, 0])).toEqual(["Push left. Pushing up is about as good.", "best", "as good"]);
  expect(said([null, null], [null, null])).toEqual(["Push left.", "best", "2nd choice"]);
  expect([0, 0.01, 0.614, 0.99, 1].map(percent)).toEqual(["0%", "1%", "61%", "99%", "100%"]);
});

test("on a 429 or 503 auto-play slows down and carries on, until a key stops it", async ({ ada }) => {
  const refusals = ["rate_limited", "unavailable", "rate_limited"];
  const hintTimes = [];
  await ada.page.routeWebSocket(/socket/, (page) => {
    const server = page.connectToServer();
    page.onMessage((message) => {
      const isHint = JSON.parse(message).type === "hint";
      if (isHint) hintTimes.push(performance.now());
      const code = isHint && hintTimes.length > 2 && refusals.shift();
      if (code) page.send(JSON.stringify({ type: "error", id: null, code, detail: "not now" }));
      else server.send(message);
    });
  });
  await ada.open();
  await ada.press("Auto-play");
  await ada.answer("Start auto-play");
  await expect.poll(async () => (await ada.game()).turn).toBeGreaterThan(4);
  expect(refusals).toEqual([]);
  // A busy machine can only lengthen this pause.
  expect(hintTimes[5] - hintTimes[4]).toBeGreaterThan(800);
  await expect(ada.notices).toBeEmpty();

  await ada.page.keyboard.press("ArrowUp");
  await expect(ada.button("Auto-play")).toHaveAttribute("aria-pressed", "false");
  // The hint's reply comes after that of any move still on its way.
  await ada.press("Hint");
  await expect(ada.page.locator(".worth.best")).toBeVisible();
  const { turn } = await ada.game();
  await ada.page.waitForTimeout(1000);
  await ada.reaches(turn);
});

test("auto-play does not spill into a new game", async ({ ada }) => {
  await ada.open();
  await ada.advance();
  await ada.press("Auto-play");
  await ada.answer("Start auto-play");
  await ada.press("Speed: Steady");
  await expect.poll(async () => (await ada.game()).turn).toBeGreaterThan(23);
  await ada.press("New game");
  await ada.answer("End and start anew");
  await expect(ada.text("mode")).toHaveText("Ranked");
  await ada.reaches(0);
  expect((await ada.move()).assisted).toBe(false);
});
