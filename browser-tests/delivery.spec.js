// What a first and a second visit fetch.

import { expect, test } from "./support/fixtures.js";

const loadedFiles = () =>
  [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
    .filter(({ name }) => !name.includes("/api/"))
    .map(({ name, encodedBodySize }) => ({ name, encodedBodySize }));

test("the game page is under 80 KB compressed, all from its own server, with no chain of imports", async ({
  ada,
  server,
}) => {
  await ada.open();
  const files = await ada.page.evaluate(loadedFiles);
  expect(files.filter(({ name, encodedBodySize }) => !name.startsWith(server.url) || !encodedBodySize)).toEqual([]);
  expect(files.reduce((bytes, file) => bytes + file.encodedBodySize, 0)).toBeLessThan(80_000);
  const scripts = files.map(({ name }) => name).filter((name) => name.endsWith(".js"));
  const announced = await ada.page.evaluate(() =>
    [...document.querySelectorAll("script, [rel=modulepreload]")].map((tag) => tag.src ?? tag.href),
  );
  expect(scripts.sort()).toEqual(announced.sort());
});

test("a second visit asks the server for nothing but the page, and shows a board before the API has answered", async ({
  ada,
  server,
}) => {
  await ada.open();
  const game = await ada.advance();
  // Routing a request would turn the browser's cache off.
  await ada.page.addInitScript(() => {
    window.fetch = () => new Promise(() => {});
  });
  await ada.page.routeWebSocket(/socket/, () => {});
  await ada.visit("/nowhere");
  await ada.visit("/");
  await ada.sees(game);
  await expect(ada.text("offline")).toHaveText("Connecting…");
  const fetched = await ada.page.evaluate(() =>
    performance.getEntries().flatMap(({ name, transferSize }) => (transferSize ? [name] : [])),
  );
  expect(fetched).toEqual([`${server.url}/`]);
});

test("no cache hides a new version, and it is the one that then opens offline", async ({ ada, newProxy, server }) => {
  const proxy = await newProxy();
  ada.address = proxy.url;
  await ada.open();
  await ada.page.evaluate(() => navigator.serviceWorker.ready);
  const keptVersions = () =>
    ada.page.evaluate(async () => {
      const files = await (await caches.open((await caches.keys())[0])).keys();
      return [...new Set(files.flatMap(({ url }) => /v-\w+/.exec(url) ?? []))];
    });
  // On a slow line the kept page is shown first. It reloads by itself, or offers to if it is being played.
  server.relay.delayMs = 100;
  proxy.version = "v-new";
  await ada.visit("/");
  await ada.page.waitForFunction(() => window.version === "v-new");
  proxy.version = "v-newer";
  server.setLine("stalled");
  await ada.visit("/");
  await ada.page.keyboard.press("b");
  server.setLine("up");
  await ada.press("Reload");
  await ada.page.waitForFunction(() => window.version === "v-newer");
  await expect.poll(keptVersions).toEqual(["v-newer"]);
  server.setLine("cut");
  await (await ada.page.context().newCDPSession(ada.page)).send("Network.clearBrowserCache");
  await ada.visit("/");
  await expect(ada.button("Play offline")).toBeVisible();
  expect(await ada.page.evaluate(() => window.version)).toBe("v-newer");
});

for (const [proxyKind, passedOn] of Object.entries({ removes: false, "passes on": true })) {
  test(`the site works under a path that a proxy ${proxyKind}`, async ({ ada, api, newProxy, server }) => {
    const proxy = await newProxy("/fun/2048", passedOn);
    if (passedOn) await server.relaunch("--public-address", "https://example.org/fun/2048/");
    ada.address = proxy.url;
    const { page } = ada;
    const follow = (name) => page.getByRole("link", { name }).first().click();
    await ada.visit(passedOn ? "" : "/");
    await expect(page).toHaveURL(`${proxy.url}/`);
    await ada.open();
    const game = await ada.advance();
    await ada.press("New game");
    await ada.answer("End and start anew");
    await follow("#1 of 1");
    await follow("Replay of");
    await ada.sees(game);
    await follow("Analyse this board");
    await ada.press("Share this board");
    await expect(page.getByLabel("Link")).toHaveValue(new RegExp(`^${proxy.url}/analysis\\?board=`));
    await ada.visit(`/games/${game.id}/`);
    await ada.sees(game);
    await follow("You");
    await expect(ada.text("games")).toHaveText("1");
    await follow("Contests");
    await page.getByLabel("Name of the contest").fill("Club");
    await ada.press("Make the contest");
    const code = await ada.text("code").filter({ hasText: /\w/ }).textContent();
    if (passedOn) await expect(ada.text("address")).toHaveText("https://example.org/fun/2048/join");
    await ada.visit("/join/");
    await page.getByLabel("The contest’s code").fill(code);
    await ada.press("Next");
    await page.getByLabel("Your name").fill("Ada");
    await ada.press("Join");
    await expect(ada.text("lobby-title")).toContainText("You’re in");
    await follow("Write a bot");
    await expect(page.locator(".servers")).toContainText(proxy.url);
    expect(proxy.strays).toEqual([]);
    expect((await api.get("/leaderboard")).total).toBe(1);
  });
}

test("a site under a path keeps its own player, and offers the one from the root of its host", async ({
  ada,
  api,
  newProxy,
}) => {
  const proxy = await newProxy("/2048");
  const { id, name, token } = await api.player("Ada");
  await ada.page.goto(`${proxy.url}/nowhere`);
  await ada.store("account", { id, name, token });
  ada.address = proxy.url;
  expect((await ada.open()).player.id).not.toBe(id);
  await ada.visit("/players/me");
  await ada.press("Switch");
  await expect(ada.text("name")).toHaveText("Ada");
});
