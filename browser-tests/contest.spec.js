// A whole contest, from the host's form to the podium, and what its entrants meet on the way.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { toCorner } from "./support/api.js";
import { Contest, PHONE, PROJECTOR, scan, typeName } from "./support/contest.js";
import { expect, test } from "./support/fixtures.js";
import { arrow, figure } from "./support/visitor.js";

const MARKUP = "<img src=x>&amp;";
const ORDINALS = ["1st", "2nd", "3rd"];

async function newPhone(newVisitor) {
  const phone = await newVisitor();
  await phone.page.setViewportSize(PHONE);
  return phone;
}

const clockOf = ({ page }) => page.locator(".clock:visible dd");
const complaintOf = ({ page }) => page.locator(".complaint:not(:empty)");

test("a host and four phones hold a whole contest, through a reload and a restart of the server", async ({
  ada: host,
  newVisitor,
  server,
  api,
}) => {
  await host.visit("/contests");
  await host.page.getByLabel("Name of the contest").fill(`7b ${MARKUP}`);
  await host.page.getByLabel("Minutes").fill("20");
  await host.page.keyboard.press("Enter");
  await expect(host.page.getByRole("heading", { level: 1 })).toHaveText(`7b ${MARKUP}`);
  const teacher = await host.stored("account");
  const contest = new Contest(api, teacher, (await api.get("/players/me/contests", teacher)).contests[0]);

  const wall = await newVisitor(host);
  await wall.page.setViewportSize(PROJECTOR);
  await wall.visit(`/${await host.text("projector").getAttribute("href")}`);
  await expect(wall.text("code")).toHaveText(contest.code);
  await expect(wall.text("address")).toHaveText(`${new URL(server.url).host}/join`);
  await expect(clockOf(wall)).toHaveText("20:00");
  const link = await scan(wall);
  expect(link).toBe(`${server.url}/join/${contest.code}`);

  const phones = [];
  for (let i = 0; i < 4; i++) phones.push(await newPhone(newVisitor));
  const [amy, sum, markup, rude] = phones;
  await amy.open();
  const ownGame = await amy.move();
  // This phone's clock is years out.
  await sum.page.clock.setSystemTime(new Date("2001-01-01"));
  for (const [i, name] of ["Amy", "=1+1", MARKUP, "Rude"].entries()) {
    await phones[i].page.goto(link);
    await typeName(phones[i], name);
    await expect(phones[i].text("lobby-title")).toContainText(name);
  }
  await expect(wall.page.locator("#entrants .name")).toHaveText(["Amy", "=1+1", MARKUP, "Rude"]);

  await host.press("Rename Rude");
  await host.dialog.getByLabel("New name").fill("Dan");
  await host.answer("Rename");
  await expect(rude.text("lobby-title")).toContainText("Dan");

  await wall.press("Start the contest");
  for (const phone of phones) await contest.swipeOn(phone);
  for (const screen of [host, wall, sum]) await expect(clockOf(screen)).toHaveText(/^(20:00|1[5-9]:\d\d)$/);
  for (const id of ["board", "place", "score"]) await expect(sum.text(id)).toBeInViewport({ ratio: 1 });
  await expect(clockOf(sum)).toBeInViewport({ ratio: 1 });
  expect(await scan(wall), "a latecomer's QR code").toBe(link);

  await contest.advance(sum, 20);
  await contest.advance(markup, 30);
  const leading = await contest.advance(amy, 45);
  await expect(amy.text("place")).toHaveText("1st");
  await expect(amy.text("field")).toHaveText("of 4");
  await expect(wall.page.locator("#leaders .name").first()).toHaveText("Amy");
  await wall.seesBoard(leading.board);

  await expect(host.page.locator("#games a").first(), "the host's list fills once there is a score").toBeVisible();

  await amy.page.reload();
  expect(await contest.gameOn(amy)).toEqual(leading);

  await server.kill();
  await expect(amy.text("offline")).toBeVisible();
  await expect(wall.text("live")).toHaveText("Offline");
  await server.launch();
  for (const { page } of [...phones, wall, host]) await expect(page.locator("#live")).toHaveText("Live");
  await expect(amy.text("offline")).toBeHidden();
  await wall.seesBoard((await contest.swipeOn(amy)).board);

  await host.press("Remove Dan");
  await host.answer("Remove");
  await expect(rude.text("lobby-title")).toHaveText("You are no longer in this contest");
  await expect(rude.text("lobby-note")).toHaveText("Its host has removed you.");
  await expect(rude.text("board")).toBeHidden();
  await rude.page.goto(link);
  await typeName(rude, "Dan again");
  await expect(complaintOf(rude)).toContainText("removed");

  const results = [];
  for (const [phone, name] of [
    [amy, "Amy"],
    [sum, "=1+1"],
    [markup, MARKUP],
  ]) {
    results.push({ phone, name, score: (await contest.gameOn(phone)).score });
  }
  // Of equal scores the earlier ranks higher.
  const order = [sum, markup, amy];
  results.sort((a, b) => b.score - a.score || order.indexOf(a.phone) - order.indexOf(b.phone));
  await host.press("End it now");
  await host.answer("End it");
  await expect(wall.page.locator(".podium li")).toHaveText(
    results.map(({ name, score }, i) => `${name}${ORDINALS[i]} ${figure(score)}`),
  );
  for (const [i, { phone, score }] of results.entries()) {
    await expect(phone.text("lobby-title")).toHaveText(`You finished ${ORDINALS[i]} of 3`);
    await expect(phone.text("lobby-note")).toHaveText(`Your best score is ${figure(score)}.`);
  }
  await expect(host.page.locator("#games th bdi")).toHaveText(results.map(({ name }) => name));
  await expect(host.page.locator("#games a")).toHaveText(results.map(({ score }) => figure(score)));

  const [download] = await Promise.all([host.page.waitForEvent("download"), host.text("csv").click()]);
  expect(download.suggestedFilename()).toMatch(/\.csv$/);
  const lines = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\r\n");
  expect(lines).toHaveLength(4);
  for (const [i, { name, score }] of results.entries()) {
    expect(lines[i + 1].replaceAll('"', "").split(",")).toEqual(
      expect.arrayContaining([name.replace(/^=/, "'="), String(score)]),
    );
  }

  expect(await amy.open(), "her own game has waited").toEqual(ownGame);
  await amy.sees(ownGame);
  await host.visit("/");
  await host.page.getByRole("navigation").getByRole("link", { name: "Contests" }).click();
  await host.page.getByRole("link", { name: `Host 7b ${MARKUP} Ended` }).click();
  await expect(host.text("standings-title")).toHaveText("Results");
});

test("a code is read as people type it, and each refusal to join says why", async ({ ada, api, server }, {
  outputDir,
}) => {
  mkdirSync(outputDir, { recursive: true });
  writeFileSync(`${outputDir}/words.txt`, "blimey\n");
  await server.relaunch(`--blocked-words=${outputDir}/words.txt`);
  const contest = await Contest.make(api);
  await contest.enter("Amy");
  const tryCode = async (text) => {
    await ada.page.getByLabel("The contest’s code").fill(text);
    await ada.page.keyboard.press("Enter");
  };
  await ada.visit("/Join");
  await tryCode("abc");
  await expect(complaintOf(ada)).toHaveText("A code has 6 letters and digits. Ask your host for it.");
  const wrong = contest.code === "ABCDEF" ? "ABCDEG" : "ABCDEF";
  await tryCode(wrong);
  await expect(complaintOf(ada)).toHaveText(`No contest has the code ${wrong}. Check it with your host.`);
  const lower = contest.code.toLowerCase();
  const fullWidth = lower.replace(/./g, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0));
  for (const text of [
    ` ${lower.slice(0, 3)} – ${lower.slice(3)} `,
    fullWidth,
    `http://a.test/join/${lower}/?from=mail`,
  ]) {
    await ada.visit("/join/%E0%");
    await tryCode(text);
    await expect(ada.text("title")).toHaveText("Class 7b");
  }
  expect(await ada.stored("account"), "looking makes no player").toBeNull();

  for (const [name, why] of [
    ["  \u0410MY ", "Somebody in this contest has that name, or one that looks like it; choose another."],
    ["x".repeat(25), "A name takes 1 to 24 characters, not 25."],
    ["Blimey", "That name has a word that this site does not allow; choose another."],
  ]) {
    await typeName(ada, name);
    await expect(complaintOf(ada)).toHaveText(why);
  }
  await typeName(ada, "Ada");
  await ada.press("Change your name");
  await typeName(ada, "Ada L");
  await expect(ada.text("lobby-title")).toContainText("Ada L");
  await ada.visit(`/join/${contest.code}`);
  await expect(ada.text("lobby-title"), "a second scan leads back in").toContainText("Ada L");

  const forBots = await Contest.make(api, { bots: true });
  await ada.visit(`/join/${forBots.code}`);
  await expect(ada.text("why-closed")).toContainText(`--contest ${forBots.code}`);
  const over = await Contest.make(api);
  await over.end();
  await ada.visit(`/join/${over.code}`);
  await expect(ada.text("why-closed")).toHaveText("This contest has ended, so nobody can join it.");
  await ada.visit(`${over.path}/host`);
  await expect(ada.text("not-host")).toBeVisible();
  await expect(ada.text("desk")).toBeHidden();
});

test("on a slow line, a lost reply and a double tap use no extra game, and the keyboard does everything", async ({
  ada,
  newVisitor,
  server,
  api,
}) => {
  const contest = await Contest.make(api, { scoring: "mean", games: 3 });
  await contest.start();
  server.relay.delayMs = 150;
  await contest.join(ada, "Ada");
  await expect(ada.page.getByRole("grid")).toBeFocused();
  await ada.page.keyboard.press(arrow(toCorner(await contest.gameOn(ada))));
  await expect(ada.text("announcer")).toContainText("New ");
  const first = await contest.advance(ada, 20);
  const mean = (first.score / 3).toFixed(1);
  await expect(ada.text("tries-note")).toContainText(`Your mean is ${mean}. Games started: 1 of 3.`);
  await ada.page.keyboard.press("t");
  await expect(ada.text("announcer")).toHaveText(/^Time left: \d+:\d\d\. You are 1st of 1\. Your mean is /);

  const player = await ada.stored("account");
  await api.post(`/games/${first.id}/resign`, player);
  await expect(ada.text("over")).toBeFocused();
  await expect(ada.text("over-note")).toHaveText(`That game scored ${first.score}. You have 2 games left.`);
  await ada.page.route(
    "**/api/v1/games",
    async (route) => {
      await api.post("/games", player, route.request().postDataJSON());
      await route.abort();
    },
    { times: 1 },
  );
  for (const key of ["Tab", "Enter", "Enter"]) await ada.page.keyboard.press(key);
  const second = await contest.gameOn(ada);
  await expect(ada.text("tries-note")).toContainText("Games started: 2 of 3.");

  const tab = await newVisitor(ada);
  await tab.visit(`/games/${second.id}`);
  await tab.text("carry-on").click();
  await tab.sees(second);
  await expect(tab.page.getByRole("link", { name: "Play", exact: true })).toBeHidden();
  expect(await tab.stored("ranked")).toBeNull();
  await tab.press("New game");
  await expect(tab.notices).toContainText("This game is new");
  await contest.swipeOn(tab);
  await tab.press("New game");
  await expect(tab.dialog).toContainText("You can start 1 more game.");
  await tab.answer("End and start anew");
  await expect(ada.text("tries-note")).toContainText("Games started: 3 of 3.");
  const last = await contest.gameOn(ada);
  await expect(ada.button("New game")).toBeHidden();
  await api.post(`/games/${last.id}/resign`, player);
  await expect(ada.text("over-note")).toContainText("You have no games left.");
  await expect(ada.button("Play again")).toBeHidden();
});

test("at the deadline the game stops as it stands, and its page says why it ended", async ({ ada, api }) => {
  await ada.visit("/join");
  // One minute is the shortest contest, so most of this one has passed before it is made.
  const contest = await Contest.make(api, { minutes: 1, starts_at: new Date(Date.now() - 40_000) });
  const player = await contest.enter("Ada");
  const game = await contest.play(player, 20);
  await ada.become(player);
  await ada.visit(contest.path);
  await ada.sees(game);
  await expect(ada.text("time-warning")).toHaveText("10 seconds left.");
  await expect(ada.text("lobby-title")).toHaveText("You finished 1st of 1");
  await expect(ada.text("lobby")).toBeFocused();
  await expect(ada.text("rules")).toContainText("1 minute.");
  await ada.text("review").click();
  await expect(ada.text("facts")).toContainText(`${game.score} points · ended with its contest`);
});

test("a phone whose line dies in silence still learns of the start, and of a deleted contest", async ({
  ada,
  server,
  api,
}) => {
  const contest = await Contest.make(api);
  await contest.join(ada, "Ada");
  await expect(ada.text("lobby-title")).toContainText("Ada");
  server.setLine("deaf");
  await contest.start();
  await expect.poll(() => server.relay.lostBytes).toBeGreaterThan(0);
  server.setLine("up");
  await contest.swipeOn(ada);
  await api.call("DELETE", contest.path, contest.host);
  await expect(ada.text("missing")).toBeVisible();
});

test("an entrant is told of a game that does not count, of a deleted game, and of a ban", async ({
  ada,
  server,
  api,
}) => {
  const contest = await Contest.make(api);
  await contest.start();
  await server.relaunch("--contact=Ms Ng");
  await contest.join(ada, "Ada");
  const marked = await contest.advance(ada, 20);
  await server.admin("mark", marked.id, "--assisted");
  await expect(ada.text("uncounted")).toContainText(
    "operator has marked this game as assisted. An assisted game does not",
  );
  await expect(ada.text("tries-note")).toContainText("Your best score is 0.");

  await ada.press("New game");
  await ada.answer("End and start anew");
  await expect(ada.text("uncounted")).toContainText("One of your games is marked as assisted");
  const { id, player } = await contest.gameOn(ada);
  await server.admin("remove-game", id);
  await expect(ada.notices).toHaveText("That game has been deleted.");
  await ada.press("Play again");
  await contest.gameOn(ada);

  await server.admin("ban", player.id);
  await expect(ada.text("lobby-note")).toHaveText("This player has been banned by the site's operator. Contact: Ms Ng");
  await expect(ada.text("board")).toBeHidden();
  await ada.visit(`/join/${contest.code}`);
  await typeName(ada, "Ada");
  await expect(complaintOf(ada)).toContainText("banned");
});

test("an entrant whose player is merged into another plays on", async ({ ada, api }) => {
  const contest = await Contest.make(api);
  await contest.start();
  await contest.join(ada, "Ada");
  const game = await contest.advance(ada, 20);
  const { code } = await api.post("/pairings", await api.player(), { scope: "full" });
  const reloaded = ada.page.waitForEvent("load");
  await api.post(`/pairings/${code}/claim`, await ada.stored("account"), { merge: true });
  await reloaded;
  await ada.sees(game);
  await expect(ada.text("tries-note")).toContainText("Playing as");
});

test("the host finds a game that matches an engine, and its player is told", async ({ ada: host, newVisitor, api }) => {
  const contest = await Contest.make(api);
  await contest.start();
  const phone = await newPhone(newVisitor);
  await contest.join(phone, "Copy");
  const follow = async ({ board }) =>
    (await api.post("/analysis", null, { board, engine: "heuristic", depth: 2 })).best;
  await api.play(await phone.stored("account"), await contest.gameOn(phone), 350, follow);
  await contest.play(await contest.enter("Amy"), 20);
  await expect(phone.text("uncounted")).toContainText("the one that an engine makes", { timeout: 120_000 });
  await expect(phone.text("place")).toHaveText("2nd");

  await host.become(contest.host);
  await host.visit(`${contest.path}/host`);
  const rows = host.page.locator("#games tr");
  await expect(rows).toHaveText([
    /^Copy350 moves · playing · assisted, not counted.*100%$/,
    /^Amy20 moves · playing.*–$/,
  ]);
  await expect(host.page.locator("#rows tr").last()).toContainText("1 not counted");
  await host.page.getByLabel("Only those worth a look").check();
  await expect(rows.locator("bdi")).toHaveText(["Copy"]);
});

test("the last place in a full contest is taken, and the next to come is told so", async ({ ada, newVisitor, api }) => {
  const contest = await Contest.make(api);
  let entered = 0;
  const fill = async () => {
    while (++entered < 2000) await contest.enter(`Pupil ${entered}`);
  };
  await Promise.all(Array.from({ length: 20 }, fill));
  await contest.join(ada, "Ada");
  await expect(ada.text("lobby-title")).toContainText("Ada");
  const late = await newVisitor();
  await late.visit(`/join/${contest.code}`);
  await typeName(late, "Late");
  await expect(complaintOf(late)).toHaveText("The contest is full: it holds 2,000 entrants.");
});

test("on an invite-only site the host is asked for its code, and the entrants are not", async ({
  ada: host,
  newVisitor,
  server,
}) => {
  await server.relaunch("--invite-code=staff only");
  await host.visit("/contests");
  await host.page.getByLabel("Name of the contest").fill("7b");
  await host.press("Make the contest");
  await host.page.getByLabel("Invite code").fill("staff only");
  await host.answer("Continue");
  await expect(host.text("code")).toHaveText(/^\w{6}$/);
  const phone = await newPhone(newVisitor);
  await phone.visit(`/join/${await host.text("code").textContent()}`);
  await typeName(phone, "Amy");
  await expect(phone.text("lobby-title")).toContainText("Amy");
});

test("the form's other options reach the server, and a host deletes a contest", async ({ ada, api }) => {
  const { page } = ada;
  await ada.visit("/contests");
  await page.getByLabel("Name of the contest").fill("Bot night");
  await page.getByText("More options").click();
  await page.getByLabel("What counts").selectOption("mean");
  await page.getByLabel("Who enters").selectOption("bots");
  await page.getByText("More options").click();
  await ada.press("Make the contest");
  await expect(page.getByLabel("Games for each entrant"), "a mean needs it").toBeFocused();
  await page.keyboard.type("50");
  await page.getByLabel("Start by itself at").fill("2020-01-01T09:00");
  await ada.press("Make the contest");
  await expect(complaintOf(ada)).toContainText("that starting time has passed");
  const start = new Date(Date.now() + 50.5 * 3600_000);
  start.setSeconds(0, 0);
  const local = new Date(start - 60_000 * start.getTimezoneOffset()).toISOString().slice(0, 16);
  await page.getByLabel("Start by itself at").fill(local);
  await ada.press("Make the contest");
  await expect(clockOf(ada)).toHaveText("2 d 2 h");
  await expect(ada.text("rules")).toHaveText(
    /^For bots\. 30 minutes from \w+ \d+, 20.*M\. The mean of 50 games counts, and an unplayed game is 0\.$/,
  );
  await ada.press("Start now");
  await ada.answer("Wait");
  const mine = async () => (await api.get("/players/me/contests", await ada.stored("account"))).contests;
  const [made] = await mine();
  expect(new Date(made.starts_at)).toEqual(start);
  await expect(ada.text("way-in")).toContainText(`--contest ${made.code}`);

  await ada.press("Start now");
  await ada.answer("Start it");
  await expect(clockOf(ada)).toHaveText(/^(30:00|2\d:\d\d)$/);

  await ada.press("Delete the contest");
  await ada.answer("Delete for good");
  await page.waitForURL("**/contests");
  expect(await mine()).toEqual([]);
});

test("when a look-up of the code fails, the projector tries again and an entrant still gets back", async ({
  ada,
  api,
  newVisitor,
}) => {
  const contest = await Contest.make(api);
  const wall = await newVisitor();
  await wall.page.route("**/contests/code/*", (route) => route.abort(), { times: 1 });
  await wall.visit(`${contest.path}/projector?code=${contest.code}`);
  await expect(wall.text("code")).toHaveText(contest.code);

  await contest.join(ada, "Ada");
  await contest.start();
  await ada.page.route("**/contests/code/*", (route) => route.abort());
  await ada.page.setViewportSize({ width: 740, height: 280 });
  await ada.visit(`/join/${contest.code}`);
  await expect(ada.text("board"), "whole on a phone that is held sideways").toBeInViewport({ ratio: 1 });
});
