// A game from its first move to its rank.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { seedFrom } from "../static/lib/seed.js";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { arrow, figure } from "./support/visitor.js";

test("a visitor plays a whole game, sees its rank, chooses a name and tries again", async ({ ada, api }) => {
  await api.player("Grace");
  await ada.open();
  while (await ada.text("over").isHidden()) {
    for (const way of "ldruldru") await ada.page.keyboard.press(arrow(way));
  }
  const game = await ada.game();
  expect(game.status).toBe("over");
  await ada.sees(game);
  await expect(ada.text("final-score")).toHaveText(figure(game.score));
  await expect(ada.text("final-tile")).toHaveText(String(game.max_tile));
  await expect(ada.text("best")).toHaveText(figure(game.score));
  await expect(ada.text("rank")).toContainText("You rank #1 of 1");

  await ada.press("Choose a name");
  await ada.page.getByLabel("Your name").fill("grace");
  await ada.answer("Save");
  await expect(ada.dialog.getByRole("alert")).not.toBeEmpty();
  await ada.page.getByLabel("Your name").fill("  Ada ");
  await ada.answer("Save");
  await expect(ada.text("leaders")).toHaveText(`1Ada${figure(game.score)}`);

  await ada.page.reload();
  await expect(ada.text("rank")).toHaveText("You rank #1 of 1.");
  await ada.press("Try again");
  await expect(ada.text("over")).toBeHidden();
  await ada.reaches(0);
  await expect(ada.text("best")).toHaveText(figure(game.score));
});

test("the win message shows once a game", async ({ ada }) => {
  const winningKey = await ada.openBeforeLastMove(GAMES.win);
  const turn = GAMES.win.moves.length;
  await ada.page.keyboard.press(winningKey);
  await expect(ada.text("won")).toBeVisible();
  await expect(ada.text("won")).toContainText("You made 2048!");
  for (let i = 0; i < 5; i++) await ada.page.keyboard.down("ArrowRight");
  await ada.page.keyboard.up("ArrowRight");
  await expect(ada.text("won")).toBeVisible();
  await ada.press("Keep going");
  // A click on a button that is still moving can scroll the board away, and arrows then scroll too.
  await ada.page.evaluate(() => scrollTo(0, 0));
  expect((await ada.reaches(turn)).score).toBe(GAMES.win.score);
  await ada.move();

  await ada.page.reload();
  await ada.reaches(turn + 1);
  await expect(ada.text("won")).toBeHidden();
  await ada.press("Undo");
  await ada.press("Undo");
  await ada.reaches(turn - 1);
  await ada.page.keyboard.press(winningKey);
  await ada.reaches(turn);
  await expect(ada.text("won")).toBeHidden();
});

test("winning on the last possible move shows the final screen, with the win", async ({ ada }) => {
  await ada.page.keyboard.press(await ada.openBeforeLastMove(GAMES.lastMoveWin));
  await expect(ada.text("over-title")).toHaveText("You won!");
  await expect(ada.text("final-tile")).toHaveText("2048");
  await expect(ada.text("final-score")).toHaveText(figure(GAMES.lastMoveWin.score));
  await expect(ada.text("won")).toBeHidden();
  await ada.press("Try again");
  expect((await ada.reaches(0)).seed).toBe(GAMES.lastMoveWin.seed);
});

test("the page says that a score counts when the game ends, New game included, and then shows the rank", async ({
  ada,
  api,
}) => {
  await api.upload(await api.player(), GAMES.upload);
  await ada.open();
  await expect(ada.text("mode-note")).toHaveText("Your score counts when the game ends, New game included.");
  const game = await ada.advance();
  await ada.press("New game");
  await expect(ada.dialog).toContainText(`${game.score} points count for the leaderboard`);
  await ada.answer("End and start anew");
  await expect(ada.notices).toContainText(`Your last game counted: ${game.score} points. You rank #2 of 2.`);
  await expect(ada.button("Choose a name")).toBeVisible();
  await ada.reaches(0);
  expect((await api.get("/leaderboard")).entries[1].game_id).toBe(game.id);
});

test("undo exists only in practice games, and brings the same tile", async ({ ada }) => {
  await ada.open();
  await ada.move();
  await expect(ada.button("Undo")).toBeHidden();
  await ada.page.keyboard.press("u");
  const ranked = await ada.move();
  expect(ranked.turn).toBe(2);

  await ada.press("Practice");
  await ada.answer("Start");
  await expect(ada.text("mode")).toHaveText("Practice");
  const before = await ada.advance(30);
  const after = await ada.move();
  await ada.press("Undo");
  await ada.sees(before);
  expect((await ada.move()).board).toEqual(after.board);
  await expect(ada.text("best")).toHaveText(figure(ranked.score));

  await ada.page.getByRole("link", { name: "Back to the ranked game" }).click();
  await ada.sees(ranked);
});

test("a practice link deals the same tiles, also where there is no crypto.subtle or clipboard", async ({
  ada,
  newVisitor,
}) => {
  await ada.open();
  expect(await ada.page.evaluate(() => [typeof crypto.subtle, typeof navigator.clipboard])).toEqual([
    "undefined",
    "undefined",
  ]);
  await ada.press("Practice");
  await ada.page.getByLabel("Seed").fill("  Friday   Club ");
  await ada.answer("Start");
  await ada.press("Share this deal");
  await ada.answer("Copy");
  await expect(ada.button("Copied")).toBeVisible();
  const game = await ada.game();
  expect(game.seed).toBe(createHash("sha256").update("friday club").digest("hex"));

  const bob = await newVisitor();
  await bob.open();
  await bob.press("Practice");
  await bob.page.keyboard.press("Control+V");
  await expect(bob.page.getByLabel("Seed")).toHaveValue(`${ada.server.url}/?seed=${game.seed}`);
  await bob.answer("Start");
  await expect(bob.text("mode")).toHaveText("Practice");
  await bob.sees(game);
  expect((await bob.game()).seed).toBe(game.seed);
});

test("a seed is read as people paste it, and one that was cut short is refused", async ({ ada }) => {
  const { seed } = GAMES.win;
  for (const typed of [seed.toUpperCase(), ` ${seed}\n`, `${seed}).`, seed.replace(/.{8}/g, "$& ")]) {
    expect((await ada.open(encodeURIComponent(typed))).seed).toBe(seed);
  }
  await ada.visit(`/?seed=${seed.slice(0, 50)}`);
  await expect(ada.notices).toContainText("A seed has 64 hex digits, and this one has 50.");
});

test("a typed seed deals the same tiles as in the terminal", () => {
  for (const { typed, seed, error } of JSON.parse(
    readFileSync(new URL("../cli/tests/typed-seeds.json", import.meta.url)),
  )) {
    for (const text of typed) {
      if (error) expect(() => seedFrom(text), text).toThrow(error);
      else expect(seedFrom(text), text).toBe(seed);
    }
  }
});

test("a link that is pasted into Practice deals what opening it does", async ({ ada }) => {
  const { seed } = await ada.open("friday+club&utm_source=x");
  await ada.open();
  await ada.press("Practice");
  await ada.page.getByLabel("Seed").fill("/?seed=friday+club&utm_source=x");
  await ada.answer("Start");
  await expect(ada.page).toHaveURL(`${ada.server.url}/?seed=${seed}`);
  await ada.page.goBack();
  await expect(ada.text("mode")).toHaveText("Ranked");
});

test("the pages' SHA-256 agrees with Node's at every length up to three blocks", async ({ ada }) => {
  const inputs = Array.from({ length: 193 }, (_, length) => Array.from({ length }, (_, i) => (151 * i + length) % 256));
  await ada.visit("/nowhere");
  const digests = await ada.page.evaluate(async (lists) => {
    const { sha256 } = await import("/static/lib/sha256.js");
    return lists.map((bytes) => sha256(Uint8Array.from(bytes)));
  }, inputs);
  expect(digests).toEqual(inputs.map((bytes) => createHash("sha256").update(Uint8Array.from(bytes)).digest("hex")));
});
