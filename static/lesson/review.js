// Shows the engine's review of a whole game: its story, its plot, its moments and its accuracy.

/** @import {Review} from "../lib/types.js" */
/** @import {Guide} from "./outlook.js" */
import { byId, el, fill } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { kindOf, mark } from "./moments.js";
import { Outlook } from "./outlook.js";

export class ReviewView {
  #outlook;
  #entries;

  /** @param {Review} review @param {Guide} guide */
  constructor(review, guide) {
    const { summary, moments, turning_point, accuracy } = review;
    this.#outlook = new Outlook(review, guide);
    this.#entries = moments.map((moment, i) =>
      el(
        "button",
        { type: "button", "data-turn": moment.turn, click: () => guide.visit(moment.turn) },
        mark(moment, i),
        el(
          "span",
          {},
          el("b", {}, `Move ${number(moment.turn + 1)} · ${kindOf(moment, turning_point)}`),
          el("small", {}, ` ${moment.reason}`),
        ),
      ),
    );
    fill(byId("summary"), summary);
    fill(byId("plot"), this.#outlook.root);
    fill(byId("moments"), ...this.#entries.map((entry) => el("li", {}, entry)));
    byId("no-moments").hidden = moments.length > 0;
    // Rounded down, so that only a faultless game shows 100%.
    byId("accuracy").textContent = `${Math.floor(10 * accuracy) / 10}% accuracy`;
  }

  /** @param {number} turn */
  follow(turn) {
    this.#outlook.follow(turn);
    for (const entry of this.#entries) entry.ariaCurrent = String(entry.dataset.turn === String(turn));
  }
}
