// Sets up contests through the API, and drives an entrant's phone.

import { expect } from "@playwright/test";
import jsQR from "jsqr";
import { toCorner } from "./api.js";

export const PHONE = { width: 320, height: 568 };
export const PROJECTOR = { width: 1280, height: 720 };

export class Contest {
  /** `contest` is the API's, and `host` its host's player. */
  constructor(api, host, contest) {
    Object.assign(this, { api, host, id: contest.id, code: contest.code, path: `/contests/${contest.id}` });
  }

  static async make(api, options) {
    const host = await api.player();
    return new Contest(api, host, await api.post("/contests", host, { name: "Class 7b", minutes: 30, ...options }));
  }

  start() {
    return this.api.post(`${this.path}/start`, this.host);
  }

  end() {
    return this.api.post(`${this.path}/end`, this.host);
  }

  async enter(name) {
    const player = await this.api.player();
    await this.api.post("/contests/join", player, { code: this.code, name });
    return player;
  }

  async play(player, moves, choose) {
    return this.api.play(player, await this.api.post("/games", player, { contest_id: this.id }), moves, choose);
  }

  async entries() {
    return (await this.api.get(`${this.path}/standings?limit=100`)).entries;
  }

  /** Opens the QR code's link and types a name. */
  async join(phone, name) {
    await phone.visit(`/join/${this.code}`);
    await typeName(phone, name);
    await phone.page.waitForURL(`**${this.path}`);
  }

  /** The phone's active game in this contest, once the page shows it. */
  async gameOn(phone) {
    const { id } = await phone.stored("account");
    const active = async () => {
      const { games } = await this.api.get(`/players/${id}/games?status=active&contests=true`);
      return games.find(({ contest_id }) => contest_id === this.id);
    };
    await expect.poll(active).toBeDefined();
    const game = await active();
    await phone.sees(game);
    return game;
  }

  /** Makes one legal move by a swipe. */
  async swipeOn(phone) {
    const game = await this.gameOn(phone);
    await phone.swipe(toCorner(game));
    await expect.poll(async () => (await this.api.get(`/games/${game.id}`)).turn).toBe(game.turn + 1);
    return this.gameOn(phone);
  }

  /** Plays on from another connection, which is quicker. */
  async advance(phone, moves) {
    const game = await this.api.play(await phone.stored("account"), await this.gameOn(phone), moves);
    await phone.sees(game);
    return game;
  }
}

export async function typeName(phone, name) {
  await phone.page.getByRole("textbox", { name: "Your name" }).fill(name);
  await phone.page.keyboard.press("Enter");
}

/** What a camera would read from a picture of the whole screen, or undefined. */
export async function scan({ page }) {
  await page.locator("#qr img").evaluate((image) => image.decode());
  const picture = (await page.screenshot()).toString("base64");
  const { pixels, width, height } = await page.evaluate(async (png) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
    await image.decode();
    const { width, height } = image;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(image, 0, 0);
    // Playwright passes text far faster than an array of numbers.
    const reader = new FileReader();
    reader.readAsDataURL(new Blob([context.getImageData(0, 0, width, height).data]));
    await new Promise((resolve) => reader.addEventListener("load", resolve));
    return { pixels: reader.result.split(",")[1], width, height };
  }, picture);
  return jsQR(new Uint8ClampedArray(Buffer.from(pixels, "base64")), width, height)?.data;
}
