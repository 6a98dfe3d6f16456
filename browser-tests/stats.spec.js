// The statistics and the plot on a player's page.

import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { figure } from "./support/visitor.js";

const firstMoves = (game, moves) => ({ ...game, moves: game.moves.slice(0, moves) });

test("a player with no game that counts has no statistics, and one game has no plot", async ({ ada, api }) => {
  const grace = await api.player("Grace");
  const open = async () => {
    await ada.visit(`/players/${grace.id}`);
    await ada.page.waitForLoadState("networkidle");
  };
  await open();
  await expect(ada.text("no-games")).toBeVisible();
  await expect(ada.text("statistics")).toBeHidden();

  const game = await api.upload(grace, GAMES.win);
  await open();
  await expect(ada.text("mean")).toHaveText(figure(game.score));
  await expect(ada.text("reached").getByRole("row")).toHaveText(["2048100%1 game"]);
  await expect(ada.text("scores")).toBeHidden();
});

test("the mean and each tile's share leave out games played with help", async ({ ada, api }) => {
  const grace = await api.player("Grace");
  const games = [await api.upload(grace, GAMES.win), await api.upload(grace, firstMoves(GAMES.upload, 150))];
  const helped = await api.started(grace, 3);
  await api.post(`/games/${helped.id}/hint`, grace, { depth: 1 });
  await api.post(`/games/${helped.id}/resign`, grace);
  expect(games.map((game) => game.max_tile)).toEqual([2048, 256]);

  await ada.visit(`/players/${grace.id}`);
  await expect(ada.text("games")).toHaveText("3");
  await expect(ada.text("counted")).toHaveText("2");
  await expect(ada.text("mean")).toHaveText(figure((games[0].score + games[1].score) / 2));
  const rows = ["204850%1 game", "102450%1 game", "51250%1 game", "256100%2 games"];
  await expect(ada.text("reached").getByRole("row")).toHaveText(rows);
  await expect(ada.text("plot")).toContainText("The last 2 games without help");
});

test("many games are plotted as dots behind their mean, on a narrow phone too", async ({ ada, api }) => {
  const grace = await api.player("Grace");
  await api.upload(grace, GAMES.win);
  for (let i = 0; i < 100; i++) await api.finished(grace, 1);
  await ada.page.setViewportSize({ width: 320, height: 640 });
  await ada.visit(`/players/${grace.id}`);
  await expect(ada.text("plot")).toContainText(
    "The last 101 games, a dot for each. The line is the mean of the nearest 5.",
  );
  await expect(ada.text("reached").getByRole("row").first()).toHaveText("2048under 1%1 game");
  expect(await ada.page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);

  // Heights are in percent of the plot, from its top. The first game scored nearly all the points.
  const heights = async (shape, attribute) => {
    const places = await ada.page.locator(`#plot ${shape}`).getAttribute(attribute);
    return [...places.matchAll(/,([\d.]+)/g)].map(([, top]) => 100 - top);
  };
  const [dots, line] = [await heights(".dots", "d"), await heights("polyline", "points")];
  expect([dots.length, line.length]).toEqual([101, 101]);
  expect(dots[0]).toBeGreaterThan(50);
  expect(line[0]).toBeCloseTo(dots[0] / 5, 0);
  expect(line[3]).toBeCloseTo(0, 0);
});
