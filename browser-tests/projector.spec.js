// What a room sees of a large contest, the address that it is given, and access to all of a contest's pages.

import { Contest, PROJECTOR, scan } from "./support/contest.js";
import { expect, test } from "./support/fixtures.js";

/** Each row's letter size, and whether all of its name is on the screen. */
const measureRows = (rows) =>
  rows.map((row) => {
    const name = row.querySelector(".name");
    const { top, bottom, right } = row.getBoundingClientRect();
    const fits = name.scrollWidth <= name.clientWidth && name.offsetHeight <= bottom - top;
    return {
      pixels: Number.parseFloat(getComputedStyle(name).fontSize),
      whole: fits && bottom <= innerHeight && right <= innerWidth,
    };
  });

test("30 entrants are legible at 720p, 40 still fit, and the others see their place on their phones", async ({
  ada: wall,
  newVisitor,
  api,
}) => {
  const contest = await Contest.make(api);
  await contest.start();
  const enter = async (from, to) => {
    for (let i = from; i <= to; i++) await contest.play(await contest.enter(`Alexandra Smith ${i}`), 20);
  };
  const rows = wall.page.locator("#entrants li");
  const expectRows = async (count, pixels) => {
    await expect(rows).toHaveCount(count);
    await wall.page.evaluate(() => document.fonts.ready);
    expect(await rows.evaluateAll(measureRows)).toEqual(Array(count).fill({ pixels, whole: true }));
    expect(await wall.page.evaluate(() => document.documentElement.scrollHeight)).toBe(PROJECTOR.height);
  };
  await enter(1, 30);
  await wall.page.setViewportSize(PROJECTOR);
  await wall.visit(`${contest.path}/projector?code=${contest.code}`);
  await expect(wall.text("code"), "on a computer that is not the host's").toHaveText(contest.code);
  await expect(wall.page.locator("#leaders .board")).toHaveCount(3);
  await expectRows(30, 24);

  await enter(31, 41);
  const phone = await newVisitor();
  await contest.join(phone, "Last");
  await expect(wall.text("tally")).toHaveText("42 entrants, of whom the first 40 are shown");
  await expectRows(40, 20);
  await expect(phone.text("place")).toHaveText("42nd");
  await contest.play(await contest.enter("Later"), 20);
  await expect(phone.text("place")).toHaveText("43rd");
  await expect(phone.text("field")).toHaveText("of 43");
  await phone.press("Next");
  await expect(phone.text("range")).toHaveText("11–20 of 43");
  const names = (await contest.entries()).map(({ name }) => name);
  await expect(phone.page.locator("#rows bdi")).toHaveText(names.slice(10, 20));
  await expect(rows.locator(".name")).toHaveText(names.slice(0, 40));

  await wall.visit(`${contest.path}/projector?code=${(await Contest.make(api)).code}`);
  await expect(wall.text("no-code"), "with another contest's code").toBeVisible();
});

test("on a loopback server the page says what to do, and with a public address it shows that", async ({
  ada,
  server,
  api,
}) => {
  const contest = await Contest.make(api);
  const open = () => ada.page.goto(`${server.directUrl}${contest.path}/projector?code=${contest.code}`);
  await open();
  await expect(ada.text("unreachable")).toContainText(`--listen 0.0.0.0:${new URL(server.directUrl).port}`);
  await expect(ada.page.locator("#qr img")).toHaveCount(0);

  await server.relaunch("--public-address", "https://2048.example.org");
  await open();
  await expect(ada.text("address")).toHaveText("https://2048.example.org/join");
  await expect(ada.text("unreachable")).toBeHidden();
  expect(await scan(ada)).toBe(`https://2048.example.org/join/${contest.code}`);
});

for (const [colorScheme, width] of [
  ["light", 320],
  ["dark", 1280],
]) {
  test(`axe finds nothing and nothing overflows in a contest, in ${colorScheme} at ${width} pixels`, async ({
    ada,
    api,
  }) => {
    await ada.page.setViewportSize({ width, height: 720 });
    await ada.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const contest = await Contest.make(api, { name: "W".repeat(60) });
    const rival = await contest.enter("M".repeat(24));
    const audit = async (path, ready) => {
      await ada.visit(path);
      await ada.audit(ready);
    };
    await ada.become(contest.host);
    await audit("/contests", "#contests li");
    await audit("/join", "#find");
    await audit(`/join/${contest.code}`, "#enter");
    await contest.join(ada, "W".repeat(24));
    await ada.audit("#rename");
    await audit(`${contest.path}/projector`, "#qr img");
    await contest.start();
    await contest.play(rival, 30);
    await audit(contest.path, ".tile");
    await contest.advance(ada, 20);
    await audit(`${contest.path}/host`, "main:has(#games tr):has(#qr img)");
    await audit(`${contest.path}/projector`, "main:has(.tile):has(#qr img)");
    await contest.end();
    await ada.audit(".podium");
    await audit(contest.path, "#review");
  });
}
