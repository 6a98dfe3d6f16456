// Pairing a handheld by the code that it shows.

import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { figure } from "./support/visitor.js";

/** What a handheld does. With a player of its own, it asks for a merge. */
const askToPair = (api, player) => api.post("/pairing-requests", player, { merge: Boolean(player) });

const playerOf = (api, request) => api.get("/players/me", request).catch(() => null);

const complaint = (visitor) => visitor.page.locator("main form:visible").getByRole("alert");

async function type(visitor, code) {
  await visitor.page.getByLabel("The handheld’s code").fill(code);
  await visitor.press("Next");
}

test("the link says what will happen, and one tap gives the handheld the right to add games", async ({ ada, api }) => {
  const player = await api.player("<b>Ada</b>");
  await ada.become(player);
  const request = await askToPair(api);
  await ada.visit(new URL(request.url).pathname);
  await expect(ada.text("shown-code")).toHaveText(request.code);
  await expect(ada.text("who")).toContainText("plays as <b>Ada</b>. The handheld will be able to add games");
  await expect(ada.text("merge")).toBeHidden();
  await expect(ada.page.getByLabel("Your name")).toBeHidden();
  expect(await playerOf(api, request)).toBeNull();

  await ada.press("Pair");
  await expect(ada.text("done")).toContainText("count for <b>Ada</b>.");
  expect((await api.upload(request, GAMES.upload)).player.id).toBe(player.id);
  await ada.page.getByRole("link", { name: "Your scores" }).click();
  await expect(ada.text("best")).toHaveText(figure(GAMES.upload.score));
  await expect(ada.text("tokens")).toContainText("Handheld");
  await ada.visit(`/pair/${request.code}`);
  await expect(complaint(ada)).toContainText("mistyped, used or older than 10 minutes");
});

test("a merge names the games that will move, and a handheld that is already one's own needs nothing", async ({
  ada,
  api,
}) => {
  const [player, handheld] = [await api.player("Ada"), await api.player("<i>Otter</i>")];
  await ada.become(player);
  await ada.visit(`/pair/${(await askToPair(api, player)).code}`);
  await expect(ada.text("outcome")).toHaveText("This handheld is already yours");

  const request = await askToPair(api, handheld);
  await ada.visit(`/pair/${request.code}`);
  await expect(ada.text("merge")).toContainText("no finished games, and will be deleted");
  await api.upload(handheld, GAMES.upload);
  await api.finished(handheld, 6);
  await ada.page.reload();
  await expect(ada.text("merge")).toContainText(
    `played as <i>Otter</i>. Its 2 games, with a best score of ${figure(GAMES.upload.score)}, will join Ada for good`,
  );
  await ada.press("Pair");
  await expect(ada.text("outcome")).toHaveText("Paired");
  expect(await playerOf(api, request)).toMatchObject({ id: player.id, games: 2 });
});

test("a browser with no player gets one only by the tap that pairs, with a name or without", async ({
  api,
  newVisitor,
  server,
}) => {
  await api.player("Taken");
  const players = async () => (await server.admin("players", "--json")).stdout.trim().split("\n").length;
  for (const [name, before] of [
    ["Zoë", 1],
    ["", 2],
  ]) {
    const [phone, request] = [await newVisitor(), await askToPair(api)];
    await phone.visit(`/pair/${request.code}`);
    await expect(phone.text("who")).toContainText("no player yet");
    await expect(phone.text("elsewhere")).toHaveText(`${new URL(server.url).host}/pair`);
    await phone.page.getByLabel("Your name").fill("taken");
    await phone.press("Make a player and pair");
    await expect(complaint(phone)).toContainText("Another player has that name");
    expect(await players()).toBe(before);

    await phone.page.getByLabel("Your name").fill(` ${name} `);
    await phone.press("Make a player and pair");
    await expect(phone.text("outcome")).toHaveText("Paired");
    const [account, paired] = [await phone.stored("account"), await playerOf(api, request)];
    expect(paired).toMatchObject({ id: account.id, name: name || account.givenName });
    expect("givenName" in account).toBe(!name);
  }
});

test("a code that is used up while the page is open makes no player", async ({ ada, api }) => {
  const { code } = await askToPair(api);
  await ada.visit(`/pair/${code}`);
  await ada.text("confirm").waitFor();
  await api.post(`/pairing-requests/${code}/confirm`, await api.player());
  await ada.press("Make a player and pair");
  await expect(complaint(ada)).toContainText("used or older than 10 minutes");
  expect(await ada.stored("account")).toBeNull();
  await ada.page.getByRole("link", { name: "Type another code" }).click();
  await expect(ada.page.getByLabel("The handheld’s code")).toBeFocused();
});

test("an invite-only site asks a newcomer for its code", async ({ ada, api, server }) => {
  await server.relaunch("--invite-code=open sesame");
  const request = await askToPair(api);
  await ada.visit(`/pair/${request.code}`);
  await ada.page.getByLabel("Your name").fill("Ada");
  await ada.press("Make a player and pair");
  await ada.answer("Not now");
  await expect(complaint(ada)).toContainText("needs this site’s invite code");
  await ada.press("Make a player and pair");
  await ada.page.getByLabel("Invite code").fill("open sesame");
  await ada.answer("Continue");
  await expect(ada.text("outcome")).toHaveText("Paired");
  expect((await playerOf(api, request)).name).toBe("Ada");
});

test("the profile leads to the page, which reads a code as people type it, also under a path", async ({
  ada,
  api,
  newProxy,
}) => {
  const proxy = await newProxy("/fun/2048");
  ada.address = proxy.url;
  await ada.become(await api.player("Ada"));
  const request = await askToPair(api);
  const { code } = request;
  await ada.visit("/players/me");
  await ada.press("Pair a handheld");
  await ada.dialog.getByRole("link", { name: "Type the handheld’s code" }).click();
  await type(ada, code.slice(1));
  await expect(complaint(ada)).toContainText("has 8 letters and digits");
  await type(ada, "AAAAAAAA");
  await expect(complaint(ada)).toContainText("mistyped");
  for (const [path, typed] of [
    ["/Pair", ` ${code.slice(0, 4).toLowerCase()}–${code.slice(4)} `],
    ["/pair/", `${request.url}?from=camera`],
    [`/PAIR/${code.toLowerCase()}/`, null],
  ]) {
    await ada.visit(path);
    if (typed) await type(ada, typed);
    await expect(ada.text("shown-code")).toHaveText(code);
    await expect(ada.page).toHaveURL(`${proxy.url}/pair/${code}`);
  }
  await ada.press("Pair");
  await expect(ada.text("outcome")).toHaveText("Paired");
  expect((await playerOf(api, request)).name).toBe("Ada");
  expect(proxy.strays).toEqual([]);
});

test("a code typed in the wrong place is told where it goes", async ({ ada, api, server }) => {
  await ada.become(await api.player());
  await ada.visit("/pair");
  await type(ada, (await api.post("/pairings", await api.player(), { scope: "full" })).code);
  await expect(complaint(ada)).toContainText("That code was made in a browser");
  await ada.visit("/players/me");
  await ada.press("Enter a code");
  await ada.page.getByLabel("Pairing code").fill((await askToPair(api)).code);
  await ada.answer("Pair");
  await expect(ada.dialog.getByRole("alert")).toContainText(`type it at ${new URL(server.url).host}/pair`);
});

test("a banned player is told why nothing was paired", async ({ ada, api, server }) => {
  await ada.become(await api.player("Rude"));
  await server.admin("ban", "Rude");
  const request = await askToPair(api);
  await ada.visit(`/pair/${request.code}`);
  await ada.press("Pair");
  await expect(complaint(ada)).toContainText("has been banned");
  expect(await playerOf(api, request)).toBeNull();
});

test("after a cut line or a lost reply, the same tap finishes with the same player", async ({ ada, api, server }) => {
  const request = await askToPair(api);
  await ada.visit("/pair");
  await ada.text("find").waitFor();
  server.setLine("cut");
  await type(ada, request.code);
  await expect(complaint(ada)).toHaveText("The server cannot be reached.");
  server.setLine("up");
  await ada.press("Next");
  const loseReply = async (route) => {
    const token = route.request().headers().authorization.split(" ")[1];
    await api.post(`/pairing-requests/${request.code}/confirm`, { token });
    await route.abort();
  };
  await ada.page.route("**/confirm", loseReply, { times: 1 });
  await ada.press("Make a player and pair");
  await expect(complaint(ada)).toHaveText("The server cannot be reached.");
  await ada.press("Pair");
  await expect(ada.text("outcome")).toHaveText("Paired");
  expect((await playerOf(api, request)).id).toBe((await ada.stored("account")).id);
});

test("the page follows a switch of player in another tab, and pairs nobody whom it has not named", async ({
  ada,
  api,
  newVisitor,
}) => {
  await ada.become(await api.player("Ada"));
  const request = await askToPair(api);
  await ada.visit(`/pair/${request.code}`);
  await expect(ada.text("who")).toContainText("plays as Ada");
  const bea = await api.player("Bea");
  await (await newVisitor(ada)).become(bea);
  await expect(ada.text("who")).toContainText("plays as Bea");

  const { code } = await api.post("/pairings", await api.player("Cy"), { scope: "full" });
  await api.post(`/pairings/${code}/claim`, bea, { merge: true });
  await ada.press("Pair");
  await expect(complaint(ada)).toContainText("Bea has been merged into Cy");
  expect(await playerOf(api, request)).toBeNull();
});

for (const [colorScheme, width] of [
  ["light", 320],
  ["dark", 1440],
]) {
  test(`axe finds nothing and nothing overflows, in ${colorScheme} at ${width} pixels`, async ({ ada, api }) => {
    await ada.page.setViewportSize({ width, height: 568 });
    await ada.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const handheld = await api.player("M".repeat(24));
    await api.upload(handheld, GAMES.upload);
    const { code } = await askToPair(api, handheld);
    await ada.visit("/pair/AAAAAAAA");
    await ada.audit("#find .complaint:not(:empty)");
    await type(ada, code);
    await ada.audit("#merge");
    await ada.become(await api.player("W".repeat(24)));
    await ada.visit(`/pair/${code}`);
    await ada.audit("#merge");
    await ada.press("Pair");
    await ada.audit("#done");
    await ada.visit("/players/me");
    await ada.press("Pair a handheld");
    await ada.audit("dialog .code");
  });
}
