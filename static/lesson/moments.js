// Names the kinds of moment, and draws the numbered mark that stands for one in the list and on the plot.

/** @import {Moment} from "../lib/types.js" */
import { el } from "../lib/dom.js";

/** @type {Record<string, string>} */
const KINDS = { blunder: "Blunder", mistake: "Mistake", inaccuracy: "Inaccuracy", bad_luck: "Bad luck" };

/** @type {(moment: Moment, turningPoint: number | null) => string} */
export const kindOf = ({ kind, turn }, turningPoint) =>
  `${KINDS[kind] ?? "Moment"}${turn === turningPoint ? " · Turning point" : ""}`;

/** @type {(moment: Moment, index: number) => HTMLElement} */
export const mark = ({ kind }, index) =>
  el("span", { class: "mark", "data-moment": kind, "aria-hidden": "true" }, String(index + 1));
