// Screen readers, contrast, motion, sound and small screens.

import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { arrow } from "./support/visitor.js";

function contrast(...colours) {
  const luminance = (colour) => {
    const channels = colour.match(/\d+/g).map((byte) => byte / 255);
    const [r, g, b] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const [a, b] = colours.map(luminance);
  return Math.max(a / b, b / a);
}

/** Draws one tile with the pages' own code, since no test can play to 131072. */
async function measureTile(value) {
  const { board } = await import("/static/play/view.js");
  board.show([[value, 0, 0, 0], ...Array(3).fill([0, 0, 0, 0])]);
  await document.fonts.ready;
  const tile = document.querySelector(".tile");
  const digits = new Range();
  digits.selectNodeContents(tile);
  const { color, backgroundColor, fontSize } = getComputedStyle(tile);
  const share = digits.getBoundingClientRect().width / tile.offsetWidth;
  return { value, color, backgroundColor, share, pixels: Number.parseFloat(fontSize) };
}

test("all 17 tiles fit and differ, with WCAG AA contrast, on the smallest phone", async ({ ada }) => {
  await ada.page.setViewportSize({ width: 320, height: 568 });
  await ada.open();
  await ada.move();
  for (const colorScheme of ["light", "dark"]) {
    await ada.page.emulateMedia({ colorScheme });
    const earlier = [];
    for (let exponent = 1; exponent <= 17; exponent++) {
      const tile = await ada.page.evaluate(measureTile, 2 ** exponent);
      const which = `${tile.value} in ${colorScheme}`;
      expect(tile.share, which).toBeLessThan(0.92);
      expect(tile.pixels, which).toBeGreaterThan(14);
      expect(contrast(tile.color, tile.backgroundColor), which).toBeGreaterThanOrEqual(4.5);
      const rgb = tile.backgroundColor.match(/\d+/g);
      const distances = earlier.map((other) => Math.hypot(...rgb.map((channel, i) => channel - other[i])));
      expect(Math.min(...distances), which).toBeGreaterThan(50);
      earlier.push(rgb);
    }
  }
});

test("a screen reader gets a labelled grid and each move, and the keyboard reaches every button", async ({
  ada,
  api,
}) => {
  const first = await ada.open(GAMES.win.seed);
  const cells = ada.page.getByRole("grid", { name: "Board" }).getByRole("row").getByRole("gridcell");
  const inWords = ({ board }) => board.flat().map((value) => String(value || "empty"));
  await expect(cells).toHaveText(inWords(first));
  await ada.page.keyboard.press("b");
  await expect(ada.text("announcer")).toContainText(`Row 4: ${inWords(first).slice(12).join(", ")}. Score 0.`);

  const twin = await api.player();
  const { id } = await api.post("/games", twin, { seed: first.seed });
  for (const letter of GAMES.win.moves.slice(0, 8)) {
    const { game, spawn, gained } = await api.post(`/games/${id}/moves`, twin, { direction: letter });
    await ada.page.keyboard.press(arrow(letter));
    const made = gained ? ` Made [\\d, ]+\\. Score ${game.score}\\.` : "";
    const fresh = `New ${spawn.value} in row ${spawn.row + 1}, column ${spawn.col + 1}`;
    await expect(ada.page.locator("#announcer[aria-live]")).toHaveText(
      new RegExp(`^${arrow(letter).slice(5)}\\.${made} ${fresh}`),
    );
    await expect(cells).toHaveText(inWords(game));
  }

  const reached = [];
  for (let i = 0; i < 13; i++) {
    await ada.page.keyboard.press("Tab");
    reached.push(await ada.page.evaluate(() => document.activeElement.id));
  }
  expect(reached).toEqual(expect.arrayContaining(["new-game", "grid", "hint", "auto", "undo", "sound", "share"]));
});

for (const [colorScheme, width] of [
  ["light", 320],
  ["dark", 1280],
]) {
  test(`axe finds nothing and nothing overflows, on any page, in ${colorScheme} at ${width} pixels`, async ({
    ada,
    api,
  }) => {
    const { page } = ada;
    await page.setViewportSize({ width, height: 700 });
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const audit = (ready) => ada.audit(ready);
    const player = await api.player("W".repeat(24));
    await api.finished(player, 30);
    const upload = await api.upload(player, GAMES.upload);
    await ada.become(player);
    await audit(".void");
    await ada.open();
    const game = await ada.advance();
    await ada.press("Hint");
    await audit("dialog");
    await ada.answer("Show hint");
    await audit(".worth");
    await api.post(`/games/${game.id}/resign`, player);
    await audit("#rank a");
    await ada.visit(`/games/${(await api.started(player, 5)).id}`);
    await audit(".tile");
    await ada.visit("/leaderboard");
    await audit("main:has(.own):has(.miniature)");
    await ada.visit(`/games/${upload.id}`);
    await page.locator("#moments button").first().click();
    await audit(".sketch");
    await ada.press("Try this move again");
    await audit("#options button");
    await ada.visit("/analysis");
    await audit("#ratings .best");
    await ada.press("Set up");
    await audit("#palette button");
    await ada.press("Open a game file");
    await audit("dialog[open]");
    await ada.text("pasted").fill(JSON.stringify({ version: 1, ...GAMES.upload }));
    await ada.answer("Open the text");
    await audit("#moments button");
    await ada.visit("/players/me");
    await audit("main:has(.plot):has(#tokens li)");
  });
}

test("tiles slide, unless the player prefers reduced motion", async ({ ada }) => {
  await ada.page.addInitScript(() => {
    window.animated = 0;
    const { animate } = Element.prototype;
    Element.prototype.animate = function (...options) {
      window.animated++;
      return animate.apply(this, options);
    };
    addEventListener("animationstart", () => window.animated++);
  });
  const animated = () => ada.page.evaluate(() => window.animated);
  await ada.page.emulateMedia({ reducedMotion: "reduce" });
  await ada.open();
  await ada.advance();
  await ada.move();
  await ada.press("New game");
  await ada.answer("Keep playing");
  expect(await animated()).toBe(0);
  await ada.page.emulateMedia({ reducedMotion: "no-preference" });
  await ada.move();
  expect(await animated()).toBeGreaterThan(0);
});

test("moves make the handheld's sounds, and the switch is remembered", async ({ ada }) => {
  await ada.page.addInitScript(() => {
    window.heard = [];
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (when) {
      window.heard.push(`${this.type} ${Math.round(this.frequency.value)}`);
      start.call(this, when);
    };
  });
  const heard = () => ada.page.evaluate(() => window.heard.splice(0));
  let { score } = await ada.open(GAMES.win.seed);
  await ada.text("board").click();
  const kinds = new Set();
  while (kinds.size < 2) {
    const game = await ada.move();
    const first = game.score > score ? ["triangle 523", "triangle 659"] : ["triangle 220"];
    expect(await heard()).toEqual([...first, "triangle 440"]);
    kinds.add(first[0]);
    score = game.score;
  }
  await ada.press("Sound");
  await ada.move();
  expect(await heard()).toEqual([]);
  await ada.open(GAMES.win.seed);
  await expect(ada.button("Sound")).toHaveAttribute("aria-pressed", "false");
  await ada.text("board").click();
  await ada.move();
  expect(await heard()).toEqual([]);
});
