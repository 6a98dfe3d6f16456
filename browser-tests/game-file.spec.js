// Game files on the analysis page.

import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";

const REPLAY = JSON.stringify({ version: 1, seed: GAMES.upload.seed, moves: GAMES.upload.moves });

/** A game in 2048verse's format: a 2 in each top corner, then a push left that brings a 4 to the bottom right. */
const VERSE = {
  text: "4x4-1_00000M03S",
  score: 4,
  board: [[4, 0, 0, 0], ...Array(2).fill([0, 0, 0, 0]), [0, 0, 0, 4]],
};

async function choose(ada, name, buffer) {
  await ada.press("Open a game file");
  await ada.page.getByLabel("Choose a file").setInputFiles({ name, mimeType: "text/plain", buffer });
}

/** Drops a file on the page, or pastes text there. */
function hand(ada, type, text) {
  return ada.page.evaluate(
    ([type, text]) => {
      const data = new DataTransfer();
      if (type === "drop") data.items.add(new File([text], "dropped.json"));
      else data.setData("text/plain", text);
      const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
      document.body.dispatchEvent(type === "drop" ? new DragEvent(type, init) : new ClipboardEvent(type, init));
    },
    [type, text],
  );
}

test("a chosen file gets the lesson that its game gets, and outlasts a reload and an analysis", async ({
  ada,
  api,
}) => {
  await ada.visit("/analysis");
  await choose(ada, "<i>mine.json", Buffer.from(`\ufeff${REPLAY}\r\n`, "utf16le"));
  await ada.sees(GAMES.upload);
  await expect(ada.text("facts")).toContainText("<i>mine.json");
  expect((await api.get("/leaderboard")).total).toBe(0);
  const game = await api.upload(await api.player(), GAMES.upload);
  const { summary, moments } = await api.get(`/games/${game.id}/review`);
  await expect(ada.text("summary")).toHaveText(summary);

  await ada.page.locator("#moments button").first().click();
  const [frame] = (await api.get(`/games/${game.id}/frames?from=${moments[0].turn + 1}&limit=1`)).frames;
  await ada.page.keyboard.press("ArrowRight");
  await expect(ada.page).toHaveURL(new RegExp(`move=${frame.turn + 1}$`));
  await ada.page.reload();
  await ada.sees(frame);
  await ada.text("analyse").click();
  await ada.page.locator("#ratings .best").waitFor();
  await ada.seesBoard(frame.board);
  await ada.page.goBack();
  await expect(ada.text("summary")).toHaveText(summary);
  await ada.sees(frame);
});

test("a file can be dropped or pasted, and takes the place of the one before", async ({ ada, newVisitor }) => {
  await ada.visit("/analysis");
  await hand(ada, "drop", REPLAY);
  await ada.sees(GAMES.upload);
  await hand(ada, "paste", ` ${VERSE.text}\n`);
  await ada.sees(VERSE);
  await expect(ada.page.locator(".plot")).toHaveCount(1);
  await ada.press("Open a game file");
  await ada.page.getByLabel("Or paste its text").fill(REPLAY);
  await ada.answer("Open the text");
  await ada.sees(GAMES.upload);

  const friend = await newVisitor();
  await friend.page.goto(ada.page.url());
  await expect(friend.notices).toContainText("A link does not carry a game file.");
});

test("a file that cannot be reviewed is refused with its cause, and the board stays", async ({ ada }) => {
  await ada.visit("/analysis");
  await ada.page.locator("#ratings .best").waitFor();
  const board = await ada.board();
  const pastTheEnd = `It breaks the rules. Move ${GAMES.upload.moves.length + 1}, left, shifts nothing.`;
  const refused = [
    ["3x3-1_00000w", /3.3/],
    ["replay_abc", /old format/],
    ["Dear diary", "was not opened. This is not a game file"],
    [JSON.stringify({ version: 1, seed: GAMES.upload.seed, moves: "X" }), /move 1 is 'X'/],
    [JSON.stringify({ version: 1, seed: GAMES.upload.seed, moves: `${GAMES.upload.moves}L` }), pastTheEnd],
    [REPLAY.slice(0, 100), /may have been cut short/],
    ["", /empty/],
    ["x".repeat(2 ** 20 + 1), /larger than 1 MB/],
  ];
  for (const [i, [text, cause]] of refused.entries()) {
    await choose(ada, `${i}.txt`, Buffer.from(text));
    await expect(ada.notices).toContainText(`${i}.txt was not opened.`);
    await expect(ada.notices).toContainText(cause);
    await expect(ada.notices).not.toContainText("`");
  }
  await ada.seesBoard(board);
});
