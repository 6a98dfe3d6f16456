// What the pages say about how a game was played, and when the server makes one assisted.

import { GAMES } from "./support/api.js";
import { expect, test } from "./support/fixtures.js";
import { figure } from "./support/visitor.js";

/** Enough moves for 300 choices. */
const LONG = 350;
/** The server unpacks its network for the first check, which can take long on a busy machine. */
const CHECK = { timeout: 30_000 };

const followEngine = (api) => async (game) => (await api.post("/analysis", null, { board: game.board })).best;

async function playLikeAnEngine(ada, api) {
  const first = await ada.open();
  const game = await api.play(await ada.stored("account"), first, LONG, followEngine(api));
  await ada.sees(game);
  await expect(ada.text("best")).toHaveText(figure(game.score));
  return game;
}

test("an uploaded game was played offline, and its tiles are not called fair", async ({ ada, api }) => {
  const player = await api.player();
  const uploaded = await api.upload(player, GAMES.upload);
  await ada.visit(`/games/${uploaded.id}`);
  await expect(ada.text("facts")).toContainText("Played offline");
  await expect(ada.text("check")).toContainText("nothing shows where the game was played");
  await expect(ada.page.locator("main")).not.toContainText(/Fair tiles|Handheld/);
  await ada.visit(`/games/${(await api.finished(player, 20)).id}`);
  await expect(ada.text("seed-title")).toHaveText("Fair tiles");
  await expect(ada.text("assisted")).toBeHidden();
});

test("a player whose game matches an engine is told why, on the final screen and on the game's page", async ({
  ada,
  api,
}) => {
  const game = await playLikeAnEngine(ada, api);
  await api.post(`/games/${game.id}/resign`, await ada.stored("account"));
  await expect(ada.notices).toContainText("nearly every choice is the one that an engine makes", CHECK);
  await expect(ada.text("rank")).toContainText("#1 of 1 on the assisted board");
  await expect(ada.text("best")).toHaveText("0");
  await ada.visit(`/games/${game.id}`);
  await expect(ada.text("why-assisted")).toContainText(/^From move \d to move 3\d\d, nearly every choice/);
});

test("a player who has moved on to a new game is told too", async ({ ada, api }) => {
  await playLikeAnEngine(ada, api);
  await ada.press("New game");
  await ada.answer("End and start anew");
  await expect(ada.notices).toContainText(/About your last game: .* counts as assisted.* on the assisted board/, CHECK);
  await expect(ada.text("best")).toHaveText("0");
});
