// Finding things in lists, on a phone, and the labels that say whether what is shown is live.

import { PHONE } from "./support/contest.js";
import { expect, test } from "./support/fixtures.js";

const scrolled = ({ page }) => page.evaluate(() => Math.round(scrollY));

async function rankPlayers(api, count) {
  const players = await Promise.all(Array.from({ length: count }, () => api.player()));
  await Promise.all(players.map((player) => api.finished(player, 17)));
  const { entries } = await api.get("/leaderboard?limit=100");
  return entries.map(({ player }) => players.find(({ id }) => id === player.id));
}

async function middleOf(locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

test.describe("on a phone", () => {
  test.use({ viewport: PHONE });

  test("a double tap on Next or Show more opens no replay", async ({ ada, api }) => {
    const [player] = await rankPlayers(api, 45);
    for (let i = 0; i < 12; i++) await api.finished(player, 1);
    for (const [path, name] of [
      ["/leaderboard", "Next"],
      [`/players/${player.id}`, "Show more"],
    ]) {
      await ada.visit(path);
      const spot = await middleOf(ada.button(name));
      // The taps' own times are 200 ms apart, however long the page takes to move its rows under them.
      const cdp = await ada.page.context().newCDPSession(ada.page);
      const timestamp = Date.now() / 1000;
      const tap = async (after) => {
        for (const type of ["mousePressed", "mouseReleased"]) {
          const press = { type, x: spot[0], y: spot[1], button: "left", clickCount: 1, timestamp: timestamp + after };
          await cdp.send("Input.dispatchMouseEvent", press);
        }
      };
      await tap(0);
      const isOnRow = (spot) => document.elementFromPoint(...spot).closest("tbody tr, li") !== null;
      await expect.poll(() => ada.page.evaluate(isOnRow, spot)).toBe(true);
      await tap(0.2);
      await ada.page.waitForTimeout(500);
      expect(ada.page.url()).toContain(path);
      await tap(2);
      await expect(ada.page).toHaveURL(/\/games\//);
    }
  });

  test("Back from a replay returns to the same place in the list", async ({ ada, api, server }) => {
    const [player] = await rankPlayers(api, 40);
    for (let i = 0; i < 24; i++) await api.finished(player, 1);
    server.relay.delayMs = 50;
    for (const [path, more, link] of [
      ["/leaderboard", "Next", ada.page.locator("#rows:has(.place:text-is('40')) .play").nth(15)],
      [`/players/${player.id}`, "Show more", ada.page.locator("#history a").nth(17)],
    ]) {
      await ada.visit(path);
      await ada.press(more);
      await link.scrollIntoViewIfNeeded();
      await ada.page.waitForTimeout(500);
      const [top, address] = [await scrolled(ada), await link.getAttribute("href")];
      await link.click();
      await ada.page.locator(".tile").first().waitFor();
      await ada.page.goBack();
      await expect(link).toHaveAttribute("href", address);
      await expect.poll(() => scrolled(ada)).toBe(top);
    }
  });

  test("Show my place brings one's row into view, and nothing lies over a row", async ({ ada, api }) => {
    await ada.become((await rankPlayers(api, 45))[33]);
    await ada.visit("/leaderboard");
    await ada.press("Show my place");
    await expect(ada.page.locator("#rows .own")).toBeInViewport({ ratio: 0.9 });
    const edges = await ada.page
      .locator("#own-place, #rows tr, .pager")
      .evaluateAll((parts) =>
        parts.flatMap((part) => ["top", "bottom"].map((edge) => Math.round(part.getBoundingClientRect()[edge]))),
      );
    expect(edges).toEqual(edges.toSorted((a, b) => a - b));
  });

  test("Playing now is on the first screen, shows more, and loses no click to a refresh", async ({ ada, api }) => {
    await rankPlayers(api, 20);
    const players = await Promise.all(Array.from({ length: 9 }, () => api.player()));
    const games = await Promise.all(players.map((player) => api.started(player, 2)));
    await ada.visit("/leaderboard");
    const links = ada.text("playing").getByRole("link");
    await expect(links.first()).toBeInViewport();
    await ada.press("Show more");
    await expect(links).toHaveCount(9);

    const address = await links.first().getAttribute("href");
    await ada.page.mouse.move(...(await middleOf(links.first().locator(".miniature"))));
    await ada.page.waitForTimeout(500);
    await ada.page.mouse.down();
    const other = games.findIndex(({ id }) => !address.endsWith(id));
    await api.play(players[other], games[other], 30);
    for (let i = 0; i < 2; i++) await ada.page.waitForResponse(/\/games\?/);
    await ada.page.mouse.up();
    await expect(ada.page).toHaveURL(new RegExp(address));
  });
});

test("offline, a tab does not show another tab's rows, and the day is said to be UTC's", async ({
  ada,
  api,
  server,
}) => {
  await rankPlayers(api, 1);
  await api.finished(await api.player("Robo", true), 20);
  await ada.visit("/leaderboard");
  await expect(ada.page.locator("#rows tr")).toHaveCount(1);
  server.setLine("cut");
  await ada.press("Bots");
  await expect(ada.text("state")).toContainText("The server cannot be reached.");
  await expect(ada.page.locator("#rows tr")).toHaveCount(0);
  await expect(ada.text("live")).toHaveText("Offline");
  server.setLine("up");
  await expect(ada.page.locator("#rows .name")).toHaveText(["Robo"]);
  await ada.press("Today (UTC)");
  await expect(ada.text("about")).toContainText("The day began at 00:00 UTC.");
});

test("a watched game is Live only while it is being played, connected and there", async ({ ada, api, server }) => {
  const player = await api.player();
  const game = await api.started(player, 3);
  // The device's own clock is a year ahead.
  await ada.page.clock.setSystemTime(Date.now() + 365 * 86_400_000);
  await ada.visit(`/games/${game.id}`);
  await expect(ada.text("live")).toHaveText("Live");
  await ada.page.clock.setSystemTime(Date.now() + 395 * 86_400_000);
  await expect(ada.text("live")).toHaveText("Unfinished");
  await expect(ada.text("watch-note")).toContainText("No move has been made since");
  server.setLine("cut");
  await expect(ada.text("live")).toHaveText("Offline");
  server.setLine("up");
  await expect(ada.text("live")).not.toHaveText("Offline");
  await api.call("DELETE", "/players/me", player);
  await expect(ada.page.getByRole("heading", { level: 1 })).toHaveText("No such game");
});
