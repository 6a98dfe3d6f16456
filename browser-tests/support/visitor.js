// Drives one tab as a person would, and reads what it shows.

import { expect } from "@playwright/test";
import axe from "axe-core";
import { toCorner } from "./api.js";

const ARROWS = { u: "ArrowUp", r: "ArrowRight", d: "ArrowDown", l: "ArrowLeft" };

/** The key for a direction or a replay's letter. */
export const arrow = (direction) => ARROWS[direction[0].toLowerCase()];

export const figure = (value) => value.toLocaleString("en");

export class Visitor {
  constructor(page, server) {
    this.page = page;
    this.server = server;
    this.api = server.api;
    this.dialog = page.getByRole("dialog");
    this.notices = page.locator("#notices");
  }

  visit(path) {
    return this.page.goto(this.server.url + path);
  }

  /** Opens the game, and returns it once it can be played. */
  async open(seed) {
    await this.visit(seed ? `/?seed=${seed}` : "/");
    await this.page.locator(".tile").first().waitFor();
    return this.game();
  }

  /** Gives the browser a player that was made through the API. */
  async become({ id, name, token }) {
    await this.visit("/nowhere");
    await this.page.evaluate((account) => localStorage.setItem("twenty48.v1.account", JSON.stringify(account)), {
      id,
      name,
      token,
    });
  }

  stored(key) {
    return this.page.evaluate((name) => JSON.parse(localStorage.getItem(`twenty48.v1.${name}`)), key);
  }

  /** The page's game as the server has it. */
  async game() {
    return this.api.get(`/games/${await this.stored(this.page.url().includes("seed=") ? "practice" : "ranked")}`);
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  press(name) {
    return this.button(name).click();
  }

  answer(name) {
    return this.dialog.getByRole("button", { name, exact: true }).click();
  }

  text(id) {
    return this.page.locator(`#${id}`);
  }

  /** Once `ready` is on the page, checks that axe finds nothing and that nothing overflows sideways. */
  async audit(ready) {
    const { page } = this;
    await page.locator(ready).first().waitFor();
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
    const findings = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect.soft(findings, ready).toEqual([]);
    const overflow = await page.evaluate(
      () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
    );
    expect.soft(overflow, ready).toBeLessThanOrEqual(0);
  }

  /** The visible tiles, by where they are drawn, or null while they move. */
  board() {
    return this.page.evaluate(() => {
      const layer = [...document.querySelectorAll(".tiles")].find((tiles) => tiles.checkVisibility());
      if (!layer || layer.getAnimations({ subtree: true }).length) return null;
      const frame = layer.getBoundingClientRect();
      const board = [0, 1, 2, 3].map(() => [0, 0, 0, 0]);
      for (const tile of layer.children) {
        const { x, y, width } = tile.getBoundingClientRect();
        const cell = (offset) => Math.floor((4 * (offset + width / 2)) / frame.width);
        board[cell(y - frame.y)][cell(x - frame.x)] += Number(tile.textContent);
      }
      return board;
    });
  }

  seesBoard(board) {
    return expect.poll(() => this.board(), { intervals: [50] }).toEqual(board);
  }

  async sees({ board, score }) {
    await this.seesBoard(board);
    await expect(this.text("score")).toHaveText(figure(score));
  }

  /** Waits until the game has exactly that many moves and the page shows it. */
  async reaches(turn) {
    await expect.poll(async () => (await this.game()).turn, { intervals: [20] }).toBe(turn);
    const game = await this.game();
    await this.sees(game);
    return game;
  }

  /** Drags a finger from the middle of the visible board. */
  async swipe(direction) {
    const { x, y, width } = await this.page.locator(".board:visible").boundingBox();
    const [dx, dy] = { up: [0, -1], right: [1, 0], down: [0, 1], left: [-1, 0] }[direction];
    const cdp = await this.page.context().newCDPSession(this.page);
    for (const [i, type] of ["touchStart", "touchMove", "touchMove"].entries()) {
      const touchPoints = [{ x: x + width / 2 + 30 * i * dx, y: y + width / 2 + 30 * i * dy }];
      await cdp.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await cdp.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  /** Makes one legal move with the keyboard. */
  async move() {
    const game = await this.game();
    await this.page.keyboard.press(arrow(toCorner(game)));
    return this.reaches(game.turn + 1);
  }

  /** Plays on from another connection, which is quicker. Twenty moves always score: the board has 16 cells. */
  async advance(moves = 20) {
    const game = await this.api.play(await this.stored("account"), await this.game(), moves);
    await this.sees(game);
    return game;
  }

  /** Opens a known game that lacks only its last move, and returns that move's key. */
  async openBeforeLastMove({ seed, moves }) {
    const player = await this.api.player();
    const game = await this.api.post("/games", player, { seed });
    await this.become(player);
    await this.page.evaluate(
      async ([game, token, letters]) => {
        const { LiveGame } = await import("/static/lib/live-game.js");
        const live = new LiveGame(game, token, { change() {}, link() {} });
        await Promise.all([...letters].map((direction) => live.request({ type: "move", direction })));
      },
      [game, player.token, moves.slice(0, -1)],
    );
    await this.open(seed);
    return arrow(moves.at(-1));
  }
}
