// The first three of a contest that has ended.

/** @import {Standings} from "../lib/types.js" */
import { byId, el, fill } from "../lib/dom.js";
import { nameOf } from "../lib/format.js";
import { ordinal, scoreText } from "./words.js";

let shown = "";

/** A place on it takes a score above 0. @param {Standings} standings */
export function showPodium({ contest, entries }) {
  const winners = entries.slice(0, 3).filter(({ score }) => score > 0);
  const key = JSON.stringify(winners);
  if (contest.status !== "ended" || key === shown) return;
  shown = key;
  const steps = winners.map((entry) =>
    el(
      "li",
      { "data-rank": entry.rank },
      nameOf(entry),
      el("div", { class: "riser" }, el("b", {}, ordinal(entry.rank)), " ", scoreText(entry.score, contest)),
    ),
  );
  const podium = el("ol", { class: "podium", "aria-label": "Podium" }, ...steps);
  fill(byId("podium"), steps.length ? podium : el("p", {}, "Nobody has a score that counts."));
}
