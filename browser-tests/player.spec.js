// Player pages: history, names, pairing, recovery keys, switching and deleting.

import { readFileSync } from "node:fs";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { figure } from "./support/visitor.js";

async function openOwnPage(visitor, player) {
  if (player) await visitor.become(player);
  await visitor.visit("/players/me");
  await expect(visitor.text("tokens")).toContainText("This browser");
}

async function codeFrom(visitor, button) {
  await visitor.press(button);
  return visitor.page.locator(".code").textContent();
}

test("a player's page has the best score, a plot and the history, and settings only for oneself", async ({
  ada,
  api,
}) => {
  const grace = await api.player("Grace");
  const games = [await api.upload(grace, GAMES.upload)];
  for (let i = 0; i < 11; i++) games.unshift(await api.finished(grace, 6));
  await ada.visit(`/players/${grace.id}`);
  await expect(ada.text("best")).toHaveText(figure(GAMES.upload.score));
  await expect(ada.text("rank")).toHaveText("#1");
  await expect(ada.page.locator(".plot-dot")).toHaveCount(12);
  await ada.press("Show more");
  await expect(ada.page.locator("#history b")).toHaveText(games.map(({ score }) => figure(score)));
  await expect(ada.button("Show more")).toBeHidden();
  await expect(ada.text("settings")).toBeHidden();

  await openOwnPage(ada, grace);
  await ada.page.getByLabel("Your name").fill("x".repeat(25));
  await ada.press("Save");
  await expect(ada.text("rename").getByRole("alert")).toContainText("24");
  await ada.page.getByLabel("Your name").fill(" گریس ");
  await ada.press("Save");
  await expect(ada.text("name")).toHaveText("گریس");
});

test("two browsers pair, share a game, and part when one is revoked", async ({ ada, api, newVisitor }) => {
  const player = await api.player("Ada");
  const game = await api.started(player, 20);
  await openOwnPage(ada, player);
  const code = await codeFrom(ada, "Pair a browser");

  const phone = await newVisitor();
  const guest = await api.player("Guest");
  await api.upload(guest, GAMES.upload);
  await openOwnPage(phone, guest);
  await phone.press("Enter a code");
  await phone.page.getByLabel("Pairing code").fill("AAAAAAAA");
  await phone.answer("Pair");
  await expect(phone.dialog).toContainText("That code is unknown");
  await phone.page.getByLabel("Pairing code").fill(` ${code.slice(0, 4).toLowerCase()}-${code.slice(4)} `);
  await phone.page.getByLabel("Move Guest’s 1 finished game").check();
  await phone.answer("Pair");
  await expect(phone.text("name")).toHaveText("Ada");
  await expect(phone.text("best")).toHaveText(figure(GAMES.upload.score));
  await expect(ada.dialog).toContainText("Paired.");
  await ada.answer("Close");
  await openOwnPage(ada);

  expect((await phone.open()).id).toBe(game.id);
  await phone.move();
  await ada.press("Revoke");
  await ada.answer("Revoke");
  await expect(ada.text("tokens").getByRole("listitem")).toHaveCount(1);
  await phone.page.keyboard.press("ArrowUp");
  await expect(phone.notices).toContainText("starting afresh");
  expect((await api.get(`/games/${game.id}`)).turn).toBe(21);
});

test("a handheld pairs with a code and is listed", async ({ ada, api }) => {
  await openOwnPage(ada);
  await api.post(`/pairings/${await codeFrom(ada, "Pair a handheld")}/claim`, await api.player(), { merge: true });
  await expect(ada.dialog).toContainText("Paired.");
  await expect(ada.text("tokens")).toContainText("Handheld");
});

test("a handheld's code typed into a browser moves no games, loses no player and stays good", async ({ ada, api }) => {
  const { code } = await api.post("/pairings", await api.player(), { scope: "sync" });
  const player = await api.player("Ada");
  await api.finished(player, 20);
  await openOwnPage(ada, player);
  await ada.press("Enter a code");
  await ada.page.getByLabel("Pairing code").fill(code);
  await ada.page.getByRole("checkbox").check();
  await ada.answer("Pair");
  await expect(ada.dialog).toContainText("That code is for a handheld");
  expect((await api.get("/players/me", await ada.stored("account"))).name).toBe("Ada");
  expect((await api.post(`/pairings/${code}/claim`)).token).toBeTruthy();
});

test("a recovery key brings a player back, pasted or from its file however it was saved", async ({
  ada,
  api,
  newVisitor,
}) => {
  await openOwnPage(ada, await api.player("Ada"));
  await ada.press("Save a key");
  const key = await ada.dialog.getByRole("textbox").inputValue();
  const [download] = await Promise.all([ada.page.waitForEvent("download"), ada.dialog.getByRole("link").click()]);
  const text = readFileSync(await download.path(), "utf8");

  const other = await newVisitor();
  const load = async (given) => {
    await other.press("Load a key");
    if (typeof given === "string") await other.dialog.getByRole("textbox").fill(given);
    else
      await other.page
        .getByLabel("Or its file")
        .setInputFiles({ name: "key.txt", mimeType: "text/plain", buffer: given });
    await other.answer("Load");
  };
  await openOwnPage(other);
  const refused = [
    [key.slice(0, -3), "does not know that key"],
    [Buffer.from("a shopping list"), "no recovery key"],
    [Buffer.alloc(100_000), "too large"],
  ];
  for (const [given, cause] of refused) {
    await load(given);
    await expect(other.dialog.getByRole("alert")).toContainText(cause);
    await other.answer("Cancel");
  }
  const notepad = Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  for (const given of [` “${key}” `, Buffer.from(text), notepad]) {
    await openOwnPage(other, await api.player());
    await load(given);
    await expect(other.text("name")).toHaveText("Ada");
  }
});

test("players switch within a browser, and a deleted one is gone", async ({ ada, api }) => {
  const player = await api.player("Ada");
  await api.finished(player, 20);
  await openOwnPage(ada, player);
  await ada.press("New player");
  await expect(ada.text("others")).toContainText("Ada");
  const second = await ada.stored("account");
  await ada.press("Switch");
  await expect(ada.text("name")).toHaveText("Ada");
  await ada.press("Forget");
  await expect(ada.dialog).toContainText(second.name);
  await ada.answer("Forget");
  await expect(ada.text("others")).toBeEmpty();

  await ada.press("Delete player");
  await ada.answer("Delete for good");
  await expect(ada.text("empty")).toBeVisible();
  await expect(api.get(`/players/${player.id}`)).rejects.toThrow("not_found");
});

/** Merges `guest` into a new player Ada, unknown to any browser. */
async function mergeIntoAda(api, guest) {
  const { code } = await api.post("/pairings", await api.player("Ada"), { scope: "full" });
  return api.post(`/pairings/${code}/claim`, guest, { merge: true });
}

test("a stale page of a merged player does nothing to the player that it joined", async ({ ada, api }) => {
  const guest = await api.player("Guest");
  await api.finished(guest, 1);
  await openOwnPage(ada, guest);
  await ada.press("Enter a code");
  await ada.page.getByRole("checkbox").check();
  const merged = await mergeIntoAda(api, guest);
  const refusal = "Guest has been merged into Ada";
  const { code } = await api.post("/pairings", await api.player(), { scope: "full" });
  await ada.page.getByLabel("Pairing code").fill(code);
  await ada.answer("Pair");
  await expect(ada.dialog).toContainText(refusal);
  // The page would otherwise find out as the dialog closes.
  await ada.page.evaluate(() => document.querySelector("dialog").remove());
  await ada.press("Save");
  await expect(ada.text("rename")).toContainText(refusal);
  for (const action of ["Delete player", "Save a key", "Pair a browser"]) {
    await ada.press(action);
    await expect(ada.notices).toContainText(refusal);
    await ada.press("Dismiss");
  }
  expect((await api.get(`/players/${merged.id}`)).name).toBe("Ada");

  await ada.page.evaluate(() => dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true })));
  await expect(ada.text("name")).toHaveText("Ada");
});

test("a player's page follows a merge in another tab", async ({ ada, api, newVisitor }) => {
  const guest = await api.player("Guest");
  await openOwnPage(ada, guest);
  await (await newVisitor(ada)).become(await mergeIntoAda(api, guest));
  await expect(ada.text("name")).toHaveText("Ada");
});

test("the offer to merge warns of keys and devices that it would shut out", async ({ ada, api }) => {
  const guest = await api.player("Guest");
  await api.finished(guest, 1);
  await openOwnPage(ada, guest);
  await ada.press("Enter a code");
  await expect(ada.dialog.locator(".choice")).toHaveText(/for good$/);
  await ada.answer("Cancel");
  await api.post(`/pairings/${(await api.post("/pairings", guest, { scope: "full" })).code}/claim`);
  await ada.press("Enter a code");
  await expect(ada.dialog).toContainText("Guest’s recovery keys and paired devices will stop working");
});
