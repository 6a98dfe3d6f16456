// Drives one tab as a person would, and reads what it shows, in any browser that has a `Driver`.

import { writeFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { toCorner } from "../support/api.js";
import { PATIENCE_MS } from "./driver.js";

const ARROWS = { up: "ArrowUp", right: "ArrowRight", down: "ArrowDown", left: "ArrowLeft" };
const STEPS = { up: [0, -1], right: [1, 0], down: [0, 1], left: [-1, 0] };
const DRAG_PIXELS = 80;

export const figure = (value) => value.toLocaleString("en");

/** Reads until `check` accepts the value, and returns it. A read that fails, as it may between pages, is tried again. */
export async function eventually(read, check) {
  let value;
  await expect(async () => {
    value = await read();
    check(value);
  }).toPass({ intervals: [50], timeout: PATIENCE_MS });
  return value;
}

export class Visitor {
  /** @param {import("./driver.js").Driver} driver */
  constructor(driver, server) {
    this.driver = driver;
    this.api = server.api;
    this.origin = `http://127.0.0.1:${new URL(server.url).port}`;
  }

  visit(path) {
    return this.driver.visit(this.origin + path);
  }

  isAt(path) {
    return eventually(
      () => this.driver.evaluate(() => location.pathname + location.search),
      (address) => expect(address).toBe(path),
    );
  }

  /** Keeps a screenshot in the test's folder under target/other-browsers. */
  async photograph(name) {
    writeFileSync(test.info().outputPath(`${name}.png`), await this.driver.screenshot());
  }

  /** Waits until the visible matches of `selector` have these texts, each a string or a pattern, and returns them. */
  reads(selector, ...texts) {
    const wanted = texts.map((text) => (text instanceof RegExp ? expect.stringMatching(text) : text));
    return eventually(
      () => this.driver.evaluate(visibleTexts, selector),
      (found) => expect(found, selector).toEqual(wanted),
    );
  }

  /** The middle of a match of `selector`, with that name if one is given, once the mouse can reach it. */
  locate(selector, name = null) {
    return eventually(
      () => this.driver.evaluate(reachableMiddle, { selector, name }),
      (point) => expect(point, `a reachable ${selector} ${name ?? ""}`).toBeTruthy(),
    );
  }

  async click(selector, name) {
    await this.driver.click(await this.locate(selector, name));
  }

  /** Clicks a button or a link. While a dialog is open, only its own can be reached. */
  press(name) {
    return this.click("button, a", name);
  }

  stored(key) {
    return this.driver.evaluate((name) => JSON.parse(localStorage.getItem(`twenty48.v1.${name}`)), key);
  }

  /** Opens the ranked game, and returns it once it can be played. */
  async open() {
    await this.visit("/");
    await this.locate("#board:has(.tile)");
    return this.sees(await this.game());
  }

  /** The page's ranked game as the server has it. */
  async game() {
    return this.api.get(`/games/${await this.stored("ranked")}`);
  }

  async sees(game) {
    await eventually(
      () => this.driver.evaluate(drawnBoard),
      (board) => expect(board, "the board on screen").toEqual(game.board),
    );
    await this.reads("#score", figure(game.score));
    return game;
  }

  /** Waits until the game has exactly that many moves and the page shows it. */
  async reaches(turn) {
    const game = await eventually(
      () => this.game(),
      (now) => expect(now.turn, "the server's count of moves").toBe(turn),
    );
    return this.sees(game);
  }

  /** Makes one legal move with an arrow key. */
  async move(choose = toCorner) {
    const game = await this.game();
    await this.driver.key(ARROWS[choose(game)]);
    return this.reaches(game.turn + 1);
  }

  /** Makes one legal move by dragging the mouse from the middle of the board. */
  async drag(choose = toCorner) {
    const game = await this.game();
    const [dx, dy] = STEPS[choose(game)];
    const { x, y } = await this.locate("#board");
    await this.driver.drag({ x, y }, { x: x + DRAG_PIXELS * dx, y: y + DRAG_PIXELS * dy });
    return this.reaches(game.turn + 1);
  }
}

// The functions below run in the page.

function visibleTexts(selector) {
  return [...document.querySelectorAll(selector)]
    .filter((element) => element.checkVisibility())
    .map((element) => element.textContent.trim());
}

/** Null until a match is enabled, at rest and on top. */
async function reachableMiddle({ selector, name }) {
  await document.fonts.ready;
  for (const element of document.querySelectorAll(selector)) {
    if (name !== null && (element.ariaLabel ?? element.textContent.trim()) !== name) continue;
    if (element.disabled || !element.checkVisibility()) continue;
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    const middle = () => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
    };
    const before = middle();
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    const { x, y } = middle();
    if (x === before.x && y === before.y && element.contains(document.elementFromPoint(x, y))) return { x, y };
  }
  return null;
}

/** The visible tiles, by where they are drawn, or null while they move. */
function drawnBoard() {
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
}
