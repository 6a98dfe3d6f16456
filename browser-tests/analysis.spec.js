// The analysis board.

import { percent } from "../static/lib/advice.js";
import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";

const TEXT = "0.0.0.0-0.0.0.0-4.4.0.2-1024.256.8.2";
const rows = (text) => text.split("-").map((row) => row.split(".").map(Number));
const cell = (ada, row, col) => ada.page.getByRole("button", { name: `Row ${row}, column ${col}:` });
const sum = (board) => board?.flat().reduce((a, b) => a + b);

async function openBoard(ada, text = TEXT) {
  await ada.visit(`/analysis?board=${text}`);
  await ada.seesBoard(rows(text));
}

test("a board in the address shows each move's chance and points, and makes no player or game", async ({
  ada,
  api,
}) => {
  const posts = [];
  ada.page.on("request", (request) => request.method() === "GET" || posts.push(new URL(request.url()).pathname));
  await openBoard(ada);
  const { best, moves, target } = await api.post("/analysis", null, { board: rows(TEXT) });
  await expect(ada.page.locator("#ratings .best")).toHaveAttribute("data-move", best);
  await expect(ada.text("ratings")).toContainText(`Chance of ${target}`);
  expect(moves).toHaveLength(4);
  for (const { direction, chance, points } of moves) {
    const shown = await ada.page.locator(`[data-move=${direction}] td`).allTextContents();
    expect(shown).toEqual([percent(chance), Number(points.toPrecision(3)).toLocaleString("en")]);
  }
  await ada.press("Play the best move");
  await expect(ada.text("prompt")).toContainText("1 move and");
  expect(new Set(posts)).toEqual(new Set(["/api/v1/analysis"]));
});

test("a position is played on with random or chosen tiles, taken back and shared", async ({ ada, newVisitor }) => {
  await openBoard(ada);
  await ada.page.keyboard.press("ArrowLeft");
  await expect.poll(async () => [2, 4].includes(sum(await ada.board()) - sum(rows(TEXT)))).toBe(true);
  const random = await ada.board();
  await ada.page.keyboard.press("u");
  await ada.seesBoard(rows(TEXT));
  await ada.press("Redo");
  await ada.seesBoard(random);
  await ada.press("Take back");

  await ada.press("Place a 4");
  await ada.swipe("left");
  await expect(ada.text("engine-says")).toHaveText("Place the new tile first.");
  await cell(ada, 4, 1).click({ force: true });
  await cell(ada, 1, 4).click();
  await ada.seesBoard(rows("0.0.0.4-0.0.0.0-8.2.0.0-1024.256.8.2"));
  // The first U drops only the move that awaits its tile. Then the same move gets a 2, by keyboard.
  for (const key of ["ArrowRight", "u", "ArrowRight", "ArrowDown", "2"]) await ada.page.keyboard.press(key);
  const end = "0.0.0.4-2.0.0.0-0.0.8.2-1024.256.8.2";
  await ada.seesBoard(rows(end));
  await expect(ada.text("prompt")).toHaveText("2 moves and 8 points from where you began.");
  await expect(ada.button("Redo")).toBeDisabled();

  await expect(ada.page).toHaveURL(`${ada.server.url}/analysis?board=${end}`);
  await ada.press("Share this board");
  const friend = await newVisitor();
  await friend.page.goto(await ada.dialog.getByLabel("Link").inputValue());
  await friend.seesBoard(rows(end));
});

test("a position is set up by touch or by keyboard, and an impossible one is refused", async ({ ada }) => {
  await openBoard(ada);
  await ada.press("Set up");
  await ada.page.keyboard.type("2 4 8 16 32 64 128 256 512 1024 2048 4096 0 0 16384 131072");
  const typed = "2.4.8.16-32.64.128.256-512.1024.2048.4096-0.0.16384.131072";
  await ada.seesBoard(rows(typed));

  await cell(ada, 4, 1).click();
  await ada.press("131072");
  await expect(ada.text("prompt")).toContainText("no board holds more than 262,140");
  await ada.page.keyboard.type("100");
  await expect(ada.text("prompt")).toHaveText("No tile starts with 100.");
  await ada.seesBoard(rows(typed));

  await ada.press("Clear the board");
  await expect(ada.text("engine-says")).toHaveText("The board is empty.");
  await ada.press("Take back");
  await ada.seesBoard(rows(typed));
  await ada.press("Clear the board");
  await cell(ada, 2, 3).click();
  await ada.press("64");
  for (const key of ["ArrowUp", "5", "Shift", "1", "ArrowLeft", "8", "Delete"]) await ada.page.keyboard.press(key);
  await ada.seesBoard(rows("0.0.512.0-0.0.64.0-0.0.0.0-0.0.0.0"));
  await expect(ada.page.locator("#ratings .best")).toBeVisible();
  await expect(ada.page.locator("[data-move=up]")).toContainText("no move");
});

test("a damaged link says what is wrong with it, and a dead board has no figures", async ({ ada }) => {
  const damaged = { "2.4.8": "It has 3 cells, and a board has 16.", [TEXT.replace("256", "25")]: "25 is not a tile." };
  for (const [text, complaint] of Object.entries(damaged)) {
    await ada.visit(`/analysis?board=${text}`);
    await expect(ada.notices).toContainText(complaint);
  }
  await openBoard(ada, "2.4.2.4-4.2.4.2-2.4.2.4-4.2.4.2");
  await expect(ada.text("engine-says")).toHaveText("No move is left.");
  await expect(ada.page.locator("#ratings tbody")).not.toContainText(/\d/);
});

test("a late answer is not shown for a later board, and a failed one can be asked for again", async ({ ada, api }) => {
  const held = [];
  await ada.page.route("**/api/v1/analysis", (route) => held.push(route));
  await openBoard(ada);
  await ada.page.locator("[data-move=left]").click();
  await expect(ada.text("prompt")).toContainText("1 move and");
  await held[0].continue();
  await expect.poll(() => held.length).toBe(2);
  await expect(ada.page.locator("#ratings tbody")).not.toContainText(/\d/);
  await held[1].abort();
  await expect(ada.text("engine-says")).toContainText("The server cannot be reached.");
  await ada.press("Try again");
  await expect.poll(() => held.length).toBe(3);
  const json = await api.post("/analysis", null, { ...held[2].request().postDataJSON(), engine: "heuristic" });
  await held[2].fulfill({ json });
  await expect(ada.text("engine-says")).toContainText(`Push ${json.best}.`);
  await expect(ada.text("legend")).toContainText("has no forecasts");
});

test("any move of a replay leads here and back, but no board of an active game does", async ({ ada, api }) => {
  const active = await ada.open();
  for (const path of ["/", `/games/${active.id}`]) {
    await ada.visit(path);
    await ada.sees(active);
    await expect(ada.page.locator("a[href*='board='][href*='analysis']")).toHaveCount(0);
  }
  const game = await api.upload(await api.player(), GAMES.upload);
  const [frame] = (await api.get(`/games/${game.id}/frames?from=130&limit=1`)).frames;
  await ada.visit(`/games/${game.id}?move=130`);
  await ada.press("Step forward");
  await ada.page.getByRole("link", { name: "Analyse this board" }).click();
  await ada.page.locator("#ratings .best").waitFor();
  await ada.seesBoard(frame.board);
  await ada.page.goBack();
  await ada.sees(frame);
});
