// An action shows that it is under way, cannot be started twice, and loses nothing when it is cut off.

import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";

async function openOwnPage(visitor, player) {
  await visitor.become(player);
  await visitor.visit("/players/me");
  await expect(visitor.text("tokens")).toContainText("This browser");
}

/** Lets the first matching request reach the server, and loses its reply. */
function loseReply({ page, server }, pattern) {
  const lose = async (route) => {
    const request = route.request();
    const { authorization } = request.headers();
    const options = { method: request.method(), body: request.postData(), headers: authorization && { authorization } };
    await fetch(request.url().replace(server.url, server.directUrl), options);
    await route.abort();
  };
  return page.route(pattern, lose, { times: 1 });
}

test("a dialog cannot be closed while its action goes on, and shows that it does", async ({ ada, api, server }) => {
  await openOwnPage(ada, await api.player("Ada"));
  await ada.press("Delete player");
  await expect(ada.dialog).toBeVisible();
  server.setLine("stalled");
  await ada.answer("Delete for good");
  await expect(ada.button("Delete for good")).toHaveAttribute("aria-busy", "true");
  await expect(ada.button("Cancel")).toBeDisabled();
  for (let i = 0; i < 3; i++) await ada.page.keyboard.press("Escape");
  await expect(ada.dialog).toBeVisible();
  server.setLine("cut");
  await expect(ada.dialog).toContainText("The server cannot be reached.");
  await ada.answer("Cancel");
});

test("a double click makes one key, one code and one new player", async ({ ada, api, server }) => {
  const player = await api.player("Ada");
  await openOwnPage(ada, player);
  const codes = [];
  ada.page.on("request", (request) => request.url().endsWith("/pairings") && codes.push(request));
  for (const [action, close] of Object.entries({ "Save a key": "Done", "Pair a browser": "Close" })) {
    server.setLine("stalled");
    await ada.button(action).dblclick();
    await expect(ada.button(action)).toHaveAttribute("aria-busy", "true");
    server.setLine("up");
    await ada.answer(close);
    await expect(ada.dialog).toHaveCount(0);
  }
  expect(codes).toHaveLength(2);
  expect((await api.get("/players/me/tokens", player)).tokens).toHaveLength(2);
  await ada.button("New player").dblclick();
  await expect(ada.text("others").getByRole("listitem")).toHaveText([/Ada/]);
});

test("deleting one of two players makes no third, also with the game open and a reply lost", async ({
  ada,
  api,
  newVisitor,
}) => {
  const [grace, linus] = [await api.player("Grace"), await api.player("Linus")];
  await openOwnPage(ada, linus);
  await ada.store("others", [{ id: "gone", name: "Gone", token: "revoked" }, grace]);
  const tab = await newVisitor(ada);
  await tab.open();
  await ada.press("Delete player");
  await expect(ada.dialog).toContainText("This browser will then play as Grace.");
  await ada.answer("Delete for good");
  await expect(ada.text("name")).toHaveText("Grace");
  await expect(tab.text("own-name")).toHaveText("Grace");
  expect((await ada.stored("others")).map(({ name }) => name)).toEqual(["Gone"]);
  await tab.page.close();

  await ada.press("Delete player");
  await expect(ada.dialog).toBeVisible();
  await api.call("DELETE", "/players/me", grace);
  await ada.answer("Delete for good");
  await expect(ada.text("empty")).toBeVisible();
});

for (const merges of [true, false]) {
  test(`a code whose ${merges ? "merge" : "claim"} lost its reply works when it is tried again`, async ({
    ada,
    api,
  }) => {
    const [owner, guest] = [await api.player("Ada"), await api.player("Guest")];
    const game = await api.started(guest, 5);
    await openOwnPage(ada, guest);
    await ada.press("Enter a code");
    const { code } = await api.post("/pairings", owner, { scope: "full" });
    await ada.page.getByLabel("Pairing code").fill(code);
    await ada.page.getByLabel("Move Guest’s 1 game in progress").setChecked(merges);
    await loseReply(ada, "**/claim");
    await ada.answer("Pair");
    await expect(ada.dialog).toContainText("The server cannot be reached.");
    if (!merges) {
      await ada.page.reload();
      await ada.press("Enter a code");
      await ada.page.getByLabel("Pairing code").fill(code);
    }
    await ada.answer("Pair");
    await expect(ada.text("name")).toHaveText("Ada");
    expect((await api.get("/players/me/tokens", owner)).tokens).toHaveLength(2);
    expect((await ada.open()).id === game.id).toBe(merges);
  });
}

test("only its own code's claim says Paired, and the page then shows the player as it is", async ({ ada, api }) => {
  const [player, handheld] = [await api.player("Ada"), await api.player()];
  await api.finished(player, 20);
  await api.upload(handheld, GAMES.upload);
  for (let i = 0; i < 2; i++) await api.finished(handheld, 20);
  await openOwnPage(ada, player);
  await ada.press("Pair a handheld");
  const code = await ada.page.locator(".code").textContent();
  await api.post(`/pairings/${(await api.post("/pairings", player, { scope: "full" })).code}/claim`);
  for (let polls = 0; polls < 2; polls++) await ada.page.waitForResponse("**/tokens");
  await expect(ada.dialog).not.toContainText("Paired.");

  await api.post(`/pairings/${code}/claim`, handheld, { merge: true });
  await expect(ada.dialog).toContainText("Paired.");
  await expect(ada.text("best")).toHaveText(GAMES.upload.score.toLocaleString("en"));
  await expect(ada.text("history").getByRole("listitem")).toHaveCount(4);
  await ada.answer("Close");
  await api.finished(player, 1);
  await ada.press("Delete player");
  await expect(ada.dialog).toContainText("5 finished games");
});

test("devices have kinds and names, and revoking the only recovery key warns", async ({ ada, api }) => {
  const player = await api.player("Ada");
  await api.post(`/pairings/${(await api.post("/pairings", player, { scope: "full" })).code}/claim`);
  await openOwnPage(ada, player);
  await loseReply(ada, "**/tokens/*");
  await ada.press("Save a key");
  await ada.answer("Done");
  const rows = ada.text("tokens").getByRole("listitem");
  await expect(rows).toContainText(["This browser: Chrome on Linux", "Browser or recovery key", "Recovery key"]);
  await rows.last().getByText("Rename").click();
  await ada.dialog.getByRole("textbox").fill("<b>Drawer");
  await ada.answer("Save");
  await expect(rows.last()).toContainText("Recovery key: <b>Drawer");
  for (const [row, warning] of [
    [2, "your only known recovery key"],
    [1, "This may be a recovery key"],
  ]) {
    await rows.nth(row).getByText("Revoke").click();
    await expect(ada.dialog).toContainText(warning);
    await ada.answer("Cancel");
  }
});

test("Best belongs to the player, through New player, Switch and a value from the first release", async ({
  ada,
  newVisitor,
}) => {
  await ada.open();
  const { score } = await ada.advance();
  await ada.page.evaluate(() => localStorage.removeItem("twenty48.v1.best-of"));
  await ada.store("best", 500);
  await ada.page.reload();
  await expect(ada.text("best")).toHaveText("500");
  const tab = await newVisitor(ada);
  await tab.visit("/players/me");
  await tab.press("New player");
  await expect(ada.text("best")).toHaveText("0");
  await ada.page.reload();
  await ada.reaches(0);
  await expect(ada.text("best")).toHaveText("0");
  await tab.press("Switch");
  await expect(ada.text("best")).toHaveText(String(score));
});

test("auto-play stops when a dialog opens", async ({ ada }) => {
  await ada.open("auto");
  await ada.press("Auto-play");
  await expect.poll(async () => (await ada.game()).turn).toBeGreaterThan(1);
  await ada.press("Share this deal");
  await expect(ada.text("auto")).toHaveAttribute("aria-pressed", "false");
});

test("a name can be chosen before the first move, and its errors are in plain words", async ({ ada, api }) => {
  await api.player("Grace");
  const { player } = await ada.open();
  await expect(ada.text("who")).toContainText(`Playing as ${player.name}.`);
  await ada.press("Change name");
  for (const [name, error] of Object.entries({
    grace: "Another player has that name, or one that looks like it.",
    " ": "A name takes 1 to 24 characters, not 0.",
    "A\u200bda": "That name has an invisible character, U+200B. Type it instead of pasting it.",
  })) {
    await ada.page.getByRole("textbox").fill(name);
    await ada.answer("Save");
    await expect(ada.dialog.getByRole("alert")).toHaveText(error);
  }
  await ada.page.getByRole("textbox").fill("Ada");
  await ada.answer("Save");
  await expect(ada.text("own-name")).toHaveText("Ada");
});

test("a rank that failed to load is asked for again", async ({ ada }) => {
  await ada.open();
  await ada.advance();
  const fail = () => ada.page.route(/around=/, (route) => route.abort(), { times: 1 });
  await fail();
  await ada.press("New game");
  await ada.answer("End and start anew");
  await expect(ada.notices).toContainText("You rank #1 of 1");
  await fail();
  await ada.visit("/players/me");
  await expect(ada.text("rank")).toHaveText("#1");
  await expect(ada.notices).toBeEmpty();
});
