// Keys and swipes.

import { setTimeout as sleep } from "node:timers/promises";
import { GAMES, toCorner } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { arrow } from "./support/visitor.js";

const { seed, moves } = GAMES.upload;
const played = async (ada) => (await ada.api.get(`/games/${(await ada.game()).id}/replay`)).moves;
const devtools = ({ page }) => page.context().newCDPSession(page);

test.describe("fast typing", () => {
  // If the machine itself stalls for a second, the page is right to drop keys.
  test.describe.configure({ retries: 2 });

  for (const roundTripMs of [0, 150]) {
    test(`200 keys at 30 a second all count, in order, with ${roundTripMs} ms added to the round trip`, async ({
      ada,
      server,
    }) => {
      server.relay.delayMs = roundTripMs / 2;
      await ada.open(seed);
      const cdp = await devtools(ada);
      const sent = [];
      const start = performance.now();
      for (const [i, letter] of [...moves.slice(0, 200)].entries()) {
        await sleep(Math.max(0, start + (i * 1000) / 30 - performance.now()));
        // Not awaited, so that a slow page cannot slow the keys.
        for (const type of ["rawKeyDown", "keyUp"]) {
          sent.push(cdp.send("Input.dispatchKeyEvent", { type, code: arrow(letter), key: arrow(letter) }));
        }
      }
      await Promise.all(sent);
      await ada.reaches(200);
      expect(await played(ada)).toBe(moves.slice(0, 200));
    });
  }
});

test("keys go by position, on AZERTY and with Caps Lock", async ({ ada }) => {
  await ada.open(seed);
  const cdp = await devtools(ada);
  const positions = { U: "KeyW", L: "KeyA", D: "KeyS", R: "KeyD" };
  const layouts = [
    { U: "z", L: "q", D: "s", R: "d" },
    { U: "W", L: "A", D: "S", R: "D" },
  ];
  // The key that AZERTY labels W is elsewhere, and does nothing.
  await cdp.send("Input.dispatchKeyEvent", { type: "keyDown", code: "KeyZ", key: "w" });
  const wanted = moves.slice(0, 40);
  expect(new Set(wanted).size).toBe(4);
  for (const [i, letter] of [...wanted].entries()) {
    await cdp.send("Input.dispatchKeyEvent", { type: "keyDown", code: positions[letter], key: layouts[i % 2][letter] });
  }
  await ada.reaches(40);
  expect(await played(ada)).toBe(wanted);
});

test("keys with Ctrl, Alt or Meta, and keys typed in a field, are left alone", async ({ ada }) => {
  await ada.open();
  await ada.page.evaluate(() => {
    window.taken = [];
    addEventListener("keydown", (event) => event.defaultPrevented && window.taken.push(event.code));
  });
  for (const modifier of ["Control", "Alt", "Meta"]) {
    for (const key of ["ArrowDown", "ArrowUp", "KeyA"]) await ada.page.keyboard.press(`${modifier}+${key}`);
  }
  await ada.press("Practice");
  await ada.page.keyboard.type("wasd hush");
  await expect(ada.page.getByLabel("Seed")).toHaveValue("wasd hush");
  await ada.answer("Cancel");
  expect(await ada.page.evaluate(() => window.taken)).toEqual([]);
  await ada.reaches(0);
  await ada.move();
});

test("New game asks when there is a score to lose, and no held key answers", async ({ ada }) => {
  await ada.open();
  const game = await ada.advance();
  await ada.button("New game").focus();
  // A key that is already down repeats.
  for (const key of ["Enter", "ArrowRight", "ArrowDown", "ArrowLeft"]) {
    for (let i = 0; i < 6; i++) await ada.page.keyboard.down(key);
    await ada.page.keyboard.up(key);
    await expect(ada.dialog).toContainText("Start a new game?");
  }
  await ada.page.keyboard.press("Space");
  await expect(ada.dialog).toBeHidden();
  expect(await ada.game()).toEqual(game);
  await ada.move();
});

test("New game on an untouched board ends no game, and does not ask when there is no score to lose", async ({
  ada,
  api,
}) => {
  const first = await ada.open();
  await ada.press("New game");
  await expect(ada.notices).toContainText("This game is new");
  expect(await ada.game()).toEqual(first);
  expect((await api.get(`/players/${first.player.id}`)).games).toBe(0);

  const { id } = await ada.open(seed);
  await ada.press("New game");
  await expect.poll(() => ada.stored("practice")).not.toBe(id);
  await ada.reaches(0);
});

test("the arrow keys scroll while the guide is being read", async ({ ada }) => {
  await ada.open();
  const { y, height } = await ada.text("board").boundingBox();
  const top = Math.round(y + height / 2);
  await ada.page.evaluate((top) => scrollTo(0, top), top);
  for (const key of ["ArrowLeft", "ArrowRight", "ArrowDown"]) await ada.page.keyboard.press(key);
  await expect.poll(() => ada.page.evaluate(() => scrollY)).toBeGreaterThan(top);
  // A key that is already down repeats.
  while (await ada.page.evaluate(() => scrollY > 0)) await ada.page.keyboard.down("ArrowUp");
  for (let i = 0; i < 5; i++) await ada.page.keyboard.down("ArrowUp");
  await ada.page.keyboard.up("ArrowUp");

  await ada.page.setViewportSize({ width: 1920, height: 1200 });
  await ada.page.getByText("Keep room to breathe").click();
  await ada.page.evaluate(() => scrollTo(0, 100));
  for (const key of ["ArrowLeft", "ArrowRight", "ArrowDown"]) await ada.page.keyboard.press(key);
  await ada.reaches(0);
  await ada.text("board").click();
  await ada.move();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

  /** Drags fingers, each given as [x, y, dx, dy]. */
  async function drag(cdp, ...fingers) {
    const at = (share) => fingers.map(([x, y, dx, dy], id) => ({ id, x: x + share * dx, y: y + share * dy }));
    await cdp.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
    for (const share of [0.25, 0.5, 0.75, 1])
      await cdp.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(share) });
    await cdp.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  test("a swipe on the board only moves tiles, and the rest of the page still scrolls", async ({ ada }) => {
    await ada.open(seed);
    const cdp = await devtools(ada);
    const box = await ada.text("board").boundingBox();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const view = () => ada.page.evaluate(() => [scrollX, scrollY, visualViewport.scale, performance.timeOrigin]);
    const before = await view();
    const swipes = { U: [15, -130], D: [-15, 130], L: [-130, 15], R: [130, -15] };
    const wanted = moves.slice(0, 1 + Math.max(...[..."UDLR"].map((letter) => moves.indexOf(letter))));
    await drag(cdp, [x, y, 10, 8]);
    for (const letter of wanted) await drag(cdp, [x, y, ...swipes[letter]]);
    await ada.reaches(wanted.length);
    expect(await played(ada)).toBe(wanted);
    await drag(cdp, [x - 20, y, -100, 0], [x + 20, y, 100, 0]);
    expect(await view()).toEqual(before);

    await drag(cdp, [x, box.y + box.height + 100, 0, -250]);
    await expect.poll(() => ada.page.evaluate(() => scrollY)).toBeGreaterThan(50);
  });

  test("a swipe on the final screen does not scroll it away", async ({ ada }) => {
    await ada.page.keyboard.press(await ada.openBeforeLastMove(GAMES.lastMoveWin));
    const box = await ada.text("over").filter({ visible: true }).boundingBox();
    await drag(await devtools(ada), [box.x + 20, box.y + box.height - 20, 0, -200]);
    await ada.page.waitForTimeout(300);
    expect(await ada.page.evaluate(() => scrollY)).toBe(0);
  });
});

test("a mouse drag pushes too", async ({ ada }) => {
  const game = await ada.open();
  const { x, y } = await ada.text("board").boundingBox();
  const [dx, dy] = { down: [0, 90], left: [-90, 0], right: [90, 0], up: [0, -90] }[toCorner(game)];
  await ada.page.mouse.move(x + 150, y + 150);
  await ada.page.mouse.down();
  await ada.page.mouse.move(x + 150 + dx, y + 150 + dy, { steps: 3 });
  await ada.page.mouse.up();
  await ada.reaches(1);
});
