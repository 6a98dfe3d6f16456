// The paths that most visitors take. The tests in the folder above cover the rest, in Chromium.

import { GAMES, toCorner } from "../support/api.js";
import { expect, test } from "./fixtures.js";
import { eventually, figure } from "./visitor.js";

test("a game is played by keys and mouse, resumes after a reload, and is ranked by New game", async ({ ada, api }) => {
  await api.upload(await api.player("Linus"), GAMES.upload);
  let game = await ada.open();
  const pushes = [];
  for (const push of ["move", "drag"]) {
    for (const direction of ["up", "right", "down", "left"]) {
      while (!game.legal_moves.includes(direction)) {
        pushes.push(toCorner(game));
        game = await ada.move();
      }
      pushes.push(direction);
      game = await ada[push](() => direction);
    }
  }
  // Twenty moves always score: the board has 16 cells.
  game = await ada.sees(await api.play(await ada.stored("account"), game, 20));

  await ada.driver.reload();
  await ada.sees(game);
  game = await ada.move();
  await ada.photograph("game");

  await ada.press("New game");
  await ada.reads("dialog", new RegExp(`${game.score} points count for the leaderboard`));
  await ada.press("End and start anew");
  await ada.reads("#notices", new RegExp(`Your last game counted: ${game.score} points. You rank #2 of 2.`));
  await ada.reaches(0);
  await ada.move();
  const { moves } = await api.get(`/games/${game.id}/replay`);
  expect(moves.slice(0, pushes.length).toLowerCase()).toBe(pushes.map(([letter]) => letter).join(""));
});

test("the page opens with no server, plays offline, and sends the game later", async ({ ada, api, server }) => {
  const ranked = await ada.open();
  await ada.driver.evaluate(() => navigator.serviceWorker.ready.then(() => true));
  server.setLine("cut");
  await ada.driver.reload();
  await ada.sees(ranked);
  await ada.press("Play offline");
  await ada.reads("#mode", "Offline");
  for (let i = 0; i < 10; i++) for (const way of ["Left", "Down", "Right", "Up"]) await ada.driver.key(`Arrow${way}`);
  await ada.photograph("offline");
  await ada.press("New game");
  await ada.press("End and start anew");
  await ada.reads("#notices", /It is saved here/);
  server.setLine("up");
  await ada.reads("#notices", /Your offline game has been sent.*You rank #1 of 1/);
  expect((await api.get("/leaderboard?board=device")).entries[0].player.id).toBe(ranked.player.id);
  await ada.press("Back to the ranked game");
  await ada.move();
});

test("a replay is reviewed, steps, follows its slider, and plays and pauses with Space", async ({ ada, api }) => {
  const { id, turn: last } = await api.upload(await api.player("Linus"), GAMES.upload);
  const frame = async (turn) => (await api.get(`/games/${id}/frames?from=${turn}&limit=1`)).frames[0];
  const slider = () => ada.driver.evaluate(() => document.getElementById("slider").valueAsNumber);
  const review = await api.get(`/games/${id}/review`);
  await ada.visit(`/games/${id}`);
  await ada.sees(GAMES.upload);
  await ada.reads("#summary", review.summary);
  await ada.reads("#moments button b", ...review.moments.map(({ turn }) => new RegExp(`^Move ${turn + 1} `)));

  await ada.driver.key("ArrowLeft");
  await ada.sees(await frame(last - 1));
  await ada.press("Step back");
  await ada.sees(await frame(last - 2));
  await ada.press("Step forward");
  await ada.sees(await frame(last - 1));

  await ada.click("#slider");
  const middle = await eventually(slider, (turn) => expect(turn / last).toBeCloseTo(0.5, 1));
  await ada.sees(await frame(middle));
  const thumb = await ada.locate("#slider");
  await ada.driver.drag(thumb, { x: 1, y: thumb.y });
  await ada.sees(await frame(0));

  // The slider keeps the keys for as long as it has the focus.
  await ada.click("#board");
  await ada.driver.key("Space");
  await eventually(slider, (turn) => expect(turn).toBeGreaterThan(1));
  await ada.driver.key("Space");
  await ada.locate("#toggle", "Play");
  const paused = await slider();
  expect(paused).toBeLessThan(last);
  await ada.sees(await frame(paused));

  await ada.click("#moments button");
  await ada.sees(await frame(review.moments[0].turn));
  await ada.locate(".plot");
  await ada.photograph("replay");
});

test("the leaderboard is live, has tabs, opens a replay, and is live again after Back", async ({ ada, api }) => {
  const online = await api.finished(await api.player("Grace"), 30);
  await ada.visit("/leaderboard");
  await ada.reads("#rows .name", "Grace");
  await ada.reads("#live", "Live");
  await api.upload(await api.player("Linus"), GAMES.upload);
  await ada.reads("#rows .name", "Linus", "Grace");
  await ada.reads("#rows .figure", figure(GAMES.upload.score), figure(online.score));
  await ada.photograph("leaderboard");

  await ada.press("Offline");
  await ada.reads("#rows .name", "Linus");
  await ada.press("Online");
  await ada.reads("#rows .name", "Grace");

  await ada.press("Replay of Grace’s game");
  await ada.isAt(`/games/${online.id}`);
  await ada.sees(online);
  await ada.driver.back();
  await ada.reads("#filters [aria-pressed=true]", "Online", "All time");
  await ada.reads("#rows .name", "Grace");
  await ada.reads("#live", "Live");
  await api.finished(await api.player("Edsger"), 30);
  const { entries } = await api.get("/leaderboard?board=online");
  expect(entries).toHaveLength(2);
  await ada.reads("#rows .name", ...entries.map(({ player }) => player.name));
});

test("two browsers pair, and play one game as one player", async ({ ada, newVisitor }) => {
  await ada.open();
  const game = await ada.move();
  const { id, name } = await ada.stored("account");
  await ada.visit("/players/me");
  await ada.reads("#tokens", /This browser/);
  await ada.press("Pair a browser");
  const [code] = await ada.reads("dialog .code", /^\w{8}$/);

  const second = await newVisitor();
  expect((await second.open()).player.id).not.toBe(id);
  await second.visit("/players/me");
  await second.reads("#tokens", /This browser/);
  await second.press("Enter a code");
  await second.click("dialog input[type=text]");
  await second.driver.type(code);
  await second.press("Pair");
  await second.reads("#name", name);
  await ada.reads("dialog", /Paired\./);
  await ada.press("Close");

  expect((await second.open()).id).toBe(game.id);
  await ada.open();
  await ada.sees(await second.move());
  await second.sees(await ada.move());
});
