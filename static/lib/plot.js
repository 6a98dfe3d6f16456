// A line plot that stretches to its box. Labels and marks are HTML, so they keep their size.

import { el } from "./dom.js";

/** @typedef {{x: number, y: number}} Point */

const brief = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** A round distance between grid lines that gives at most about four of them. @param {number} span */
function gridStep(span) {
  const unit = 10 ** Math.floor(Math.log10(span / 4));
  return unit * ([1, 2, 5].find((multiple) => 4 * multiple * unit >= span) ?? 10);
}

/** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
export function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export class Plot {
  #points;
  #low;
  #high;
  /** The box that the line is drawn in. */
  area = el("div", { class: "plot-area" });

  /**
   * @param {Point[]} points at least one, by rising x from 0
   * @param {{label: string, from: string, to: string}} words
   * @param {Point[]} [dots] drawn faintly behind the line, which then has no shading
   */
  constructor(points, { label, from, to }, dots = []) {
    this.#points = points;
    this.width = Math.max(1, points[points.length - 1].x);
    const ys = [...points, ...dots].map(({ y }) => y);
    const [least, most] = [Math.min(0, ...ys), Math.max(4, ...ys)];
    const step = gridStep(most - least);
    this.#low = Math.floor(least / step) * step;
    this.#high = Math.ceil(most / step) * step;
    for (let y = this.#low; y <= this.#high; y += step) {
      const line = el("div", { class: "plot-grid" }, el("span", {}, brief.format(y || 0)));
      line.style.top = `${this.#top(y)}%`;
      this.area.append(line);
    }
    const place = (/** @type {Point} */ { x, y }) => `${(100 * x) / this.width},${this.#top(y)}`;
    const line = points.map(place).join(" ");
    const drawing = svg("svg", {
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": label,
    });
    // A dot is a stroke of no length with round ends, since a circle would stretch with the box.
    const behind = dots.length
      ? svg("path", {
          class: dots.length > 200 ? "dots many" : "dots",
          d: dots.map((dot) => `M${place(dot)}h0`).join(""),
        })
      : svg("polygon", { points: `0,100 ${line} 100,100` });
    drawing.append(behind, svg("polyline", { points: line }));
    this.area.append(drawing);
    const ends = el("div", { class: "plot-ends" }, el("span", {}, from), el("span", {}, to));
    this.root = el("div", { class: "plot" }, this.area, ends);
  }

  /** Puts `mark` on the line at `x`. @param {HTMLElement} mark @param {number} x */
  pin(mark, x) {
    const after = this.#points.find((point) => point.x >= x) ?? this.#points[this.#points.length - 1];
    const before = this.#points.findLast((point) => point.x <= x) ?? after;
    const share = after.x === before.x ? 0 : (x - before.x) / (after.x - before.x);
    mark.style.left = `${Math.min(100, (100 * x) / this.width)}%`;
    mark.style.top = `${this.#top(before.y + share * (after.y - before.y))}%`;
    if (mark.parentNode !== this.area) this.area.append(mark);
  }

  /** @param {number} y */
  #top(y) {
    return (100 * (this.#high - y)) / (this.#high - this.#low);
  }
}
