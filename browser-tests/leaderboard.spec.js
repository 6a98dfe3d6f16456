// The leaderboard page.

import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { figure } from "./support/visitor.js";

const names = ({ page }) => page.locator("#rows .name");

test("the leaderboard is live, says how each game was played, and opens its replay", async ({ ada, api }) => {
  await ada.visit("/leaderboard");
  await expect(ada.text("empty")).toBeVisible();
  const online = await api.finished(await api.player("Grace"), 30);
  await expect(names(ada)).toHaveText(["Grace"]);
  await api.upload(await api.player("Linus"), GAMES.upload);
  await api.finished(await api.player("Robo", true), 30);
  await api.upload(await api.player("Helped"), { ...GAMES.win, assisted: true });
  const rows = ada.page.locator("#rows tr");
  await expect(rows).toContainText(["LinusPlayed offline", "GraceOnline"]);
  await expect(rows.locator(".figure")).toHaveText([GAMES.upload.score, online.score].map(figure));

  const boards = {
    Online: "GraceOnline",
    Offline: "LinusPlayed offline",
    Bots: "RoboBot",
    Assisted: "HelpedPlayed offline, assisted",
  };
  for (const [board, row] of Object.entries(boards)) {
    await ada.press(board);
    await expect(rows).toHaveText([new RegExp(row)]);
  }
  const asked = ada.page.waitForRequest(/leaderboard\?board=assisted&period=week/);
  await ada.press("Week");
  await asked;
  await ada.page.reload();
  await expect(ada.page.getByRole("button", { pressed: true })).toHaveText(["Assisted", "Week"]);
  await ada.press("Overall");
  await ada.press("All time");
  await ada.page.getByRole("link", { name: "Replay of Grace’s game" }).click();
  await ada.sees(online);
  await ada.page.goBack();
  await rows.locator(".figure").first().click();
  await ada.sees(GAMES.upload);
});

test("pages turn, and one's own place is always given", async ({ ada, api }) => {
  const players = await Promise.all(Array.from({ length: 23 }, () => api.player()));
  await Promise.all(players.map((player) => api.finished(player, 16)));
  const order = (await api.get("/leaderboard?limit=100")).entries.map(({ player }) => player.name);
  await ada.become(players.find(({ name }) => name === order[21]));
  await ada.visit("/leaderboard");
  await expect(names(ada)).toHaveText(order.slice(0, 20));
  await expect(ada.text("own-place")).toContainText("You are #22 with");
  await expect(ada.text("own-place")).toBeInViewport();

  await ada.press("Next");
  await expect(names(ada)).toHaveText(order.slice(20));
  await expect(ada.button("Next")).toBeDisabled();
  await api.upload(await api.player(), GAMES.upload);
  await expect(ada.text("range")).toHaveText("22–24 of 24");
  await ada.press("Previous");
  await expect(names(ada)).toHaveText(order.slice(0, 20));
  await ada.press("Show my place");
  await expect(ada.page.locator("#rows .own")).toBeInViewport();

  await ada.visit("/leaderboard?cursor=stale&board=nonsense");
  await expect(ada.text("range")).toHaveText("1–20 of 24");
});

test("a push costs no request, and one's own place stays true", async ({ ada, api }) => {
  const players = await Promise.all(Array.from({ length: 20 }, () => api.player()));
  await Promise.all(players.map((player) => api.finished(player, 16)));
  const last = (await api.get("/leaderboard")).entries[19].player;
  await ada.become(players.find(({ id }) => id === last.id));
  await ada.page.clock.install();
  await ada.visit("/leaderboard");
  await expect(ada.text("own-place")).toContainText("You are #20 with");
  await expect(ada.text("live")).toHaveText("Live");
  await ada.page.clock.pauseAt(Date.now() + 2000);

  await api.upload(await api.player(), GAMES.upload);
  await expect(ada.text("own-place")).toContainText("You are #21 with");
  const asked = [];
  ada.page.on("request", (request) => request.url().includes("/v1/leaderboard") && asked.push(request.url()));
  await api.upload(await api.player(), { ...GAMES.win, assisted: false });
  await expect(ada.text("range")).toHaveText("1–20 of 22");
  expect(asked).toEqual([]);

  await ada.page.clock.resume();
  await expect(ada.text("own-place")).toContainText("You are #22 with");
  expect(asked).toEqual([expect.stringContaining(`around=${last.id}`)]);
});

test("a game being played is listed, can be watched, and turns into its replay", async ({ ada, api }) => {
  const grace = await api.player("Grace");
  let game = await api.started(grace, 5);
  await ada.visit("/leaderboard");
  await ada.text("playing").getByRole("link", { name: "Grace" }).click();
  await ada.sees(game);
  await expect(ada.text("seed")).toHaveText("Secret until the game ends");
  await expect(ada.button("Play")).toBeHidden();
  game = await api.play(grace, game, 20);
  await ada.sees(game);
  const { seed } = await api.post(`/games/${game.id}/resign`, grace);
  await expect(ada.text("seed")).toHaveText(seed);
  await expect(ada.page.getByLabel("After move")).toHaveValue("25");
  await expect(ada.button("Play")).toBeVisible();
});

test("a name with markup is text on every page, under a strict policy", async ({ ada, api }) => {
  const name = `<img src=x id=z>"'&lt;`;
  const player = await api.player(name);
  const game = await api.finished(player, 20);
  await api.started(player, 1);
  await ada.become(player);
  const places = {
    "/": ["leaders"],
    "/leaderboard": ["rows", "playing"],
    [`/games/${game.id}`]: ["title"],
    "/players/me": ["name"],
  };
  for (const [path, ids] of Object.entries(places)) {
    const policy = (await ada.visit(path)).headers()["content-security-policy"];
    expect(policy).toContain("default-src 'none'");
    expect(policy).not.toContain("unsafe");
    for (const id of ids) await expect(ada.text(id)).toContainText(name);
    await expect(ada.text("z")).toHaveCount(0);
  }
  await ada.press("Delete player");
  await expect(ada.dialog).toContainText(name);
});
