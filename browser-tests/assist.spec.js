// Hints and auto-play.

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
  await ada.answer("End and start anew");
  await expect(ada.notices).toContainText("#1 of 1 on the assisted board");
});

test("a hint gives the worth of each move, and goes when the board changes", async ({ ada }) => {
  const hints = [];
  ada.page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => hints.push(JSON.parse(payload))));
  await ada.open("hints");
  await ada.advance();
  await ada.press("Hint");
  await expect(ada.page.locator(".worth.best")).toBeVisible();
  const { best, moves } = hints.find(({ type }) => type === "hint");
  await expect(ada.page.locator(".pointer")).toHaveAttribute("data-direction", best);
  await expect(ada.page.locator(".worth:enabled")).toHaveCount(moves.length);
  for (const { direction, value } of moves) {
    const shown = await ada.page.locator(`.worth:has([data-direction=${direction}]) b`).textContent();
    expect(Math.abs(Number(shown.replaceAll(",", "")) - value)).toBeLessThanOrEqual(0.5);
  }
  await ada.page.locator(".worth.best").click();
  const game = await ada.reaches(21);
  expect((await ada.api.get(`/games/${game.id}/replay`)).moves.at(-1)).toBe(best[0].toUpperCase());
  await expect(ada.page.locator(".pointer")).toBeHidden();
  await expect(ada.text("worths")).toBeEmpty();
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
