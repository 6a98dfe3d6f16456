// A site's own name and rules, and how the pages explain each refusal.

import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "./support/fixtures.js";

test("the pages carry the site's name and contact, and open on its own leaderboard", async ({ ada, api, server }) => {
  await server.relaunch("--site-name=Hill <School>", "--contact=ng@example.org", "--default-board=bots");
  const bot = await api.player("Robo", true);
  await api.finished(bot, 20);
  await ada.open();
  await expect(ada.text("leaders")).toContainText("Robo");
  await expect(ada.page.locator(".logo")).toHaveText("Hill <School>");
  await expect(ada.text("contact")).toHaveText("ng@example.org");
  await ada.visit("/leaderboard");
  await expect(ada.button("Bots")).toHaveAttribute("aria-pressed", "true");
  await ada.visit(`/players/${bot.id}`);
  await expect(ada.page).toHaveTitle("Robo · Hill <School>");
});

test("an invite-only site asks for its code, explains a wrong one, and then lets the game begin", async ({
  ada,
  server,
}) => {
  await server.relaunch("--invite-code=open sesame", "--contact=ng@example.org");
  await ada.visit("/");
  await expect(ada.dialog).toContainText("ng@example.org");
  await ada.answer("Not now");
  await expect(ada.notices).toContainText("You need an invite code");
  await ada.press("Enter the code");
  await ada.page.getByLabel("Invite code").fill("barley");
  await ada.answer("Continue");
  await expect(ada.dialog.getByRole("alert")).toContainText("not this site's invite code");
  await ada.page.getByLabel("Invite code").clear();
  await ada.page.keyboard.type(" Open-Sesame\n");
  await ada.page.locator(".tile").first().waitFor();
  await ada.move();
  await expect(ada.notices).toBeEmpty();
});

test("on an invite-only site, an existing player needs no invite to reach a browser", async ({ ada, api, server }) => {
  const [paired, recovered] = [await api.player("Paired"), await api.player("Recovered")];
  await server.relaunch("--invite-code=open sesame");
  await ada.visit("/");
  await ada.dialog.getByRole("link", { name: "I already have a player here" }).click();
  await ada.press("Enter a code");
  await ada.page.getByLabel("Pairing code").fill((await api.post("/pairings", paired, { scope: "full" })).code);
  await ada.answer("Pair");
  const leave = async (name) => {
    await expect(ada.text("name")).toHaveText(name);
    await ada.press("New player");
    await expect(ada.text("known-players")).toContainText(name);
  };
  await leave("Paired");
  await ada.press("Switch");
  await leave("Paired");
  await ada.press("Load a key");
  await ada.page.getByRole("textbox", { name: "Recovery key" }).fill(recovered.token);
  await ada.answer("Load");
  await leave("Recovered");

  await ada.press("Enter the invite code");
  await ada.page.getByLabel("Invite code").fill("open sesame");
  await ada.answer("Continue");
  await expect(ada.text("others").getByRole("listitem")).toHaveCount(2);
  await expect(ada.text("uninvited")).toBeHidden();
});

test("a blocked word, a locked name and a ban are each explained", async ({ ada, api, server }, { outputDir }) => {
  mkdirSync(outputDir, { recursive: true });
  writeFileSync(`${outputDir}/words.txt`, "blimey\n");
  await server.relaunch(`--blocked-words=${outputDir}/words.txt`, "--contact=ng@example.org");
  await ada.become(await api.player("Rude"));
  await ada.visit("/players/me");
  const refusalOf = async (name) => {
    await ada.page.getByLabel("Your name").fill(name);
    await ada.press("Save");
    return ada.text("rename").getByRole("alert");
  };
  await expect(await refusalOf("BLIMEY")).toContainText("That name has a word that this site does not allow");
  await server.admin("rename", "Rude", "Polite", "--lock");
  await expect(await refusalOf("Rude")).toContainText("has locked this player's name");

  await ada.open();
  await server.admin("ban", "Polite");
  await expect(async () => {
    for (const key of ["ArrowLeft", "ArrowRight"]) await ada.page.keyboard.press(key);
    await expect(ada.notices).toContainText("banned by the site's operator. Contact: ng@example.org", { timeout: 500 });
  }).toPass();
});
