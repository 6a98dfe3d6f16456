// Drives one tab as a person would, and reads what it shows.

import { expect } from "@playwright/test";
import axe from "axe-core";
import { toCorner } from "./api.js";

const ARROWS = { u: "ArrowUp", r: "ArrowRight", d: "ArrowDown", l: "ArrowLeft" };

/** The key for a direction or a replay's letter. */
export const arrow = (direction) => ARROWS[direction[0].toLowerCase()];

export const figure = (value) => value.toLocaleString("en");

export class Visitor {
  /** The site's address, for a visitor who does not use the server's own. */
  address;

  constructor(page, server) {
    this.page = page;
    this.server = server;
    this.api = server.api;
    this.dialog = page.getByRole("dialog");
    this.notices = page.locator("#notices");
  }

  visit(path) {
    return this.page.goto((this.address ?? this.server.url) + path);
  }

  /** Opens the game, and returns it once it can be played. */
  async open(seed) {
    await this.visit(seed ? `/?seed=${seed}` : "/");
    await this.page.locator(".tile").first().waitFor();
    await expect(this.text("offline")).toBeHidden();
    return this.game();
  }

  /** Gives the browser a player that was made through the API. */
  async become({ id, name, token }) {
    await this.visit("/nowhere");
    await this.store("account", { id, name, token });
  }

  #fullKey(key) {
    const path = new URL(this.address ?? this.server.url).pathname;
    return `twenty48.v1.${path === "/" ? "" : `${path}/`}${key}`;
  }

  store(key, value) {
    return this.page.evaluate((item) => localStorage.setItem(...item), [this.#fullKey(key), JSON.stringify(value)]);
  }

  stored(key) {
    return this.page.evaluate((name) => JSON.parse(localStorage.getItem(name)), this.#fullKey(key));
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

  /** Plays a replay's moves on a socket of its own. */
  playLetters({ token }, { id }, letters) {
    return this.page.evaluate(
      async ([token, id, batches]) => {
        const socket = new WebSocket(new URL(`api/v1/games/${id}/socket`, document.baseURI).href.replace("http", "ws"));
        const next = () => new Promise((resolve) => socket.addEventListener("message", resolve, { once: true }));
        await next();
        for (const request of [{ type: "auth", token }, ...batches]) {
          socket.send(JSON.stringify(request));
          await next();
        }
        socket.close();
      },
      [token, id, letters.match(/.{1,100}/g).map((batch) => ({ type: "moves", directions: [...batch] }))],
    );
  }

  /** Opens a known game that lacks only its last move, and returns that move's key. */
  async openBeforeLastMove({ seed, moves }) {
    const player = await this.api.player();
    const game = await this.api.post("/games", player, { seed });
    await this.become(player);
    await this.playLetters(player, game, moves.slice(0, -1));
    await this.open(seed);
    return arrow(moves.at(-1));
  }
}
