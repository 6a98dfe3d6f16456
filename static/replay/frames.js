// A finished game's frames, fetched a page at a time as they are needed.

/** @import {Frame, Game} from "../lib/types.js" */
import { get } from "../lib/api.js";

const PAGE_FRAMES = 100;
const PAGES_KEPT = 50;

export class Frames {
  #game;
  /** @type {Map<number, Promise<Frame[]>>} */
  #pages = new Map();

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
  }

  /** The frame after `turn` moves. @param {number} turn */
  async at(turn) {
    const index = Math.floor(turn / PAGE_FRAMES);
    const frame = (await this.#page(index))[turn % PAGE_FRAMES];
    // Only a practice game can shrink, when its player undoes the last move.
    if (!frame) throw new Error("This game has changed. Reload the page to see it");
    return frame;
  }

  /** Fetches ahead of `turn`, so that playing does not stall. @param {number} turn */
  prefetch(turn) {
    this.#page(Math.floor(Math.min(turn + PAGE_FRAMES, this.#game.turn) / PAGE_FRAMES));
  }

  /** @param {number} index */
  #page(index) {
    let page = this.#pages.get(index);
    if (!page) {
      const query = { from: index * PAGE_FRAMES, limit: PAGE_FRAMES };
      page = get(`/games/${this.#game.id}/frames`, query).then((reply) => reply.frames);
      page.catch(() => this.#pages.delete(index));
      this.#pages.set(index, page);
      const [oldest] = this.#pages.keys();
      if (this.#pages.size > PAGES_KEPT) this.#pages.delete(oldest);
    }
    return page;
  }
}
