// A review as a lesson, and trying a move again.

import { judge } from "../static/lesson/attempt.js";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { arrow } from "./support/visitor.js";

/** Opens a lost game. `change` may alter the review on its way to the page. */
async function openLesson(ada, change) {
  const game = await ada.api.upload(await ada.api.player(), GAMES.upload);
  const review = await ada.api.get(`/games/${game.id}/review`);
  if (change) await ada.page.route("**/review", (route) => route.fulfill({ json: change(review) }));
  await ada.visit(`/games/${game.id}`);
  await ada.page.locator(".plot").waitFor();
  const frame = async (turn) => (await ada.api.get(`/games/${game.id}/frames?from=${turn}&limit=1`)).frames[0];
  return { review, frame, choice: review.moments.find(({ kind }) => kind !== "bad_luck") };
}

const sketches = (ada) =>
  ada.page
    .locator(".sketch")
    .evaluateAll((all) => all.map((sketch) => [...sketch.children].map((cell) => Number(cell.textContent))));

test("a review tells how the game was lost, and draws both moves of a moment", async ({ ada, api }) => {
  const { review, frame, choice } = await openLesson(ada);
  await expect(ada.text("summary")).toHaveText(review.summary);
  const entries = ada.page.locator("#moments button");
  await expect(entries.locator("b")).toHaveText(review.moments.map(({ turn }) => new RegExp(`^Move ${turn + 1} ·`)));
  await expect(entries.filter({ hasText: "Turning point" })).toContainText(`Move ${review.turning_point + 1} `);

  await ada.press("See the turning point");
  await ada.sees(await frame(review.turning_point));
  await entries.nth(review.moments.indexOf(choice)).click();
  const before = await frame(choice.turn);
  await ada.sees(before);
  await expect(ada.text("remark")).toContainText(choice.reason);
  await expect(ada.page.locator(".board .pointer")).toHaveAttribute("data-direction", choice.best);
  await expect(ada.page.locator(".board .played")).toHaveAttribute("data-direction", choice.played);
  const { moves } = await api.post("/analysis", null, { board: before.board });
  const after = (way) => moves.find(({ direction }) => direction === way).board.flat();
  expect(await sketches(ada)).toEqual([after(choice.played), after(choice.best)]);

  await ada.page.locator(".lane .mark").last().click();
  await ada.sees(await frame(review.moments.at(-1).turn));
  await ada.press("Previous moment");
  await ada.sees(await frame(review.moments.at(-2).turn));
});

test("bad luck rings the new tile and advises no other move", async ({ ada }) => {
  const luck = { turn: 40, kind: "bad_luck", played: "up", best: "up", reason: "Alas.", target: 2048 };
  const moments = [{ ...luck, chance_before: 0.8, chance_after: 0.001 }];
  const { frame } = await openLesson(ada, (review) => ({ ...review, moments }));
  await ada.press("Next moment");
  await expect(ada.text("remark")).toHaveText(
    "Move 41 Bad luckAlas. That tile took the engine’s chance of 2048 from 80% to under 1%.",
  );
  const { board, spawn } = await frame(41);
  expect(await sketches(ada)).toEqual([board.flat()]);
  await expect(ada.page.locator(".sketch span").nth(4 * spawn.row + spawn.col)).toHaveClass("new");
  await expect(ada.page.locator(".pointer")).toBeHidden();
});

test("twelve moments in a row cover neither the line nor each other, on the smallest phone", async ({ ada }) => {
  await ada.page.setViewportSize({ width: 320, height: 568 });
  await openLesson(ada, (review) => {
    const turns = Array.from({ length: 12 }, (_, i) => GAMES.upload.moves.length - 12 + i);
    return { ...review, moments: turns.map((turn) => ({ ...review.moments[0], turn })) };
  });
  for (const tab of ["Last 60 moves", "Outlook"]) {
    await ada.press(tab);
    const boxes = (selector) =>
      ada.page.locator(selector).evaluateAll((all) => all.map((element) => element.getBoundingClientRect()));
    const [[area], marks] = [await boxes(".plot-area"), await boxes(".lane .mark")];
    expect(marks).toHaveLength(12);
    for (const [i, { left, right, bottom }] of marks.entries()) {
      expect(bottom).toBeLessThan(area.top);
      expect(left).toBeGreaterThanOrEqual(marks[i - 1]?.right ?? 0);
      expect(right).toBeLessThan(320);
    }
  }
});

test("a move can be tried again, by key, swipe or button, and the game is left as it was", async ({ ada, api }) => {
  const { frame, choice } = await openLesson(ada);
  await ada.page.locator(`#moments [data-turn="${choice.turn}"]`).click();
  const before = await frame(choice.turn);
  await ada.press("Try this move again");
  await expect(ada.page.locator(".pointer")).toBeHidden();
  await expect(ada.text("remark")).toBeHidden();
  await ada.page.keyboard.press(arrow(choice.best));
  await expect(ada.text("verdict")).toContainText(/better than the move in the game.*finds nothing better/i);
  await ada.seesBoard((await api.post("/analysis", null, { board: before.board })).moves[0].board);

  await ada.press("Try another move");
  await ada.sees(before);
  await ada.page.locator("#options button", { hasText: "played" }).click();
  await expect(ada.text("verdict")).toContainText(/That is the move from the game.*Another move is better/);
  await ada.press("Try another move");
  await ada.swipe(choice.best);
  await expect(ada.text("verdict")).toContainText(`You pushed ${choice.best}.`);
  await ada.page.keyboard.press("Escape");
  await ada.sees(before);
  await expect(ada.button("Try this move again")).toBeFocused();
  await ada.page.keyboard.press("ArrowRight");
  await ada.sees(await frame(choice.turn + 1));
});

test("a new choice is judged against the move that was played", () => {
  const rated = { left: [100, 0.9], up: [99.9, 0.9], down: [50, 0.4], right: [50, 0.4] };
  const moves = Object.entries(rated).map(([direction, [value, chance]]) => {
    return { direction, value, chance, points: value };
  });
  const verdict = (chosen, played) => judge({ target: 2048, moves }, chosen, played);
  expect(verdict("left", "up")[0]).toBe("A little better than the move in the game.");
  expect(verdict("up", "left")[0]).toBe("A little worse than the move in the game.");
  expect(verdict("down", "left")[0]).toBe("Worse than the move in the game.");
  expect(verdict("right", "down")[0]).toBe("As good as the move in the game.");
  expect(verdict("up", "down")).toEqual([
    "Better than the move in the game.",
    "good",
    "Another move is better than this one. The engine’s chance of 2048 is 90% after pushing up, and 40% after pushing down.",
  ]);
});

test("a review with no forecasts has a plot with no figures, and no chances", async ({ ada }) => {
  await openLesson(ada, (review) => ({
    ...review,
    curve: review.curve.map((point) => ({ ...point, chance: null, expected_score: null })),
    moments: review.moments.map((moment) => ({ ...moment, reason: "Alas.", chance_before: null, chance_after: null })),
  }));
  await ada.press("Previous moment");
  await expect(ada.page.locator("#remark p")).toHaveText("Alas.");
  await expect(ada.text("plot")).toContainText("The engine’s rating of the game");
  await expect(ada.page.locator(".plot-grid span").first()).toBeHidden();
  await expect(ada.page.locator(".plot polyline")).toHaveAttribute("points", /^[\d., e-]+$/);
});

test("the page waits through a 503 with Retry-After, and offers to ask again after any other failure", async ({
  ada,
  api,
}) => {
  const json = { code: "unavailable", detail: "the review is not ready" };
  const busy = { status: 503, json, headers: { "Retry-After": "1" } };
  const replies = [{ status: 502, body: "Bad gateway" }, busy, busy];
  const times = [];
  await ada.page.route("**/review", (route) => {
    times.push(performance.now());
    return replies.length ? route.fulfill(replies.shift()) : route.continue();
  });
  await ada.visit(`/games/${(await api.upload(await api.player(), GAMES.upload)).id}`);
  await expect(ada.text("review-state")).toContainText("The server cannot be reached.");
  await ada.press("Try again");
  await expect(ada.text("review-state")).toContainText("The engine needs more time.");
  await expect(ada.text("accuracy")).toContainText("% accuracy");
  // A busy machine can only lengthen this pause.
  expect(times[3] - times[1]).toBeGreaterThan(1900);
});
