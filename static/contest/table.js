// The standings as a table with pages. It fills in `standings.html`.

/** @import {Contest, Standing, Standings} from "../lib/types.js" */
/** @import {Row} from "../lib/rows.js" */
import { get } from "../lib/api.js";
import { byId, el, onClick, setText } from "../lib/dom.js";
import { count, explain, number } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { keep, kept } from "../lib/place.js";
import { liveRows } from "../lib/rows.js";
import { isMean, scoreText } from "./words.js";

/** The socket updates only the first page. A later one is fetched again this often. */
const REFRESH_MS = 3000;

/** @type {(entry: Standing, contest: Contest) => string} */
function details({ games, assisted_games, playing }, contest) {
  if (contest.status === "waiting") return "";
  const parts = [count(games, "game"), assisted_games && `${number(assisted_games)} not counted`, playing && "playing"];
  return parts.filter(Boolean).join(" · ");
}

export class StandingsTable {
  /** @type {Standings | null} */
  #first = null;
  /** The page on screen, if it is not the first. @type {Standings | null} */
  #later = null;
  /** The cursors that led to it. @type {string[]} */
  #cursors = [];
  #requests = 0;
  #rows;
  #ownId;
  #actions;
  #showRows = liveRows(
    byId("rows"),
    (/** @type {Standing} */ entry) => entry.player_id,
    (entry) => this.#row(entry),
  );

  /**
   * @param {number} rows on a page
   * @param {string | undefined} ownId the player whose row stands out
   * @param {Record<string, (entry: Standing) => unknown>} [actions] the buttons of each row, by their labels
   */
  constructor(rows, ownId, actions = {}) {
    this.#rows = rows;
    this.#ownId = ownId;
    this.#actions = Object.entries(actions);
    const turn = (/** @type {string[]} */ cursors) => this.#open(cursors).catch((e) => notify("page", explain(e)));
    onClick("previous", () => turn(this.#cursors.slice(0, -1)));
    onClick("next", () => {
      const next = (this.#later ?? this.#first)?.next;
      return next && turn([...this.#cursors, next]);
    });
    // The page's `Offline` label already says why a refresh may fail.
    setInterval(() => this.#later && !document.hidden && this.#open(this.#cursors, false).catch(() => {}), REFRESH_MS);
  }

  /** @param {Standings} first */
  show(first) {
    const isFirstSight = !this.#first;
    this.#first = first;
    this.#draw();
    if (isFirstSight && kept("cursors")?.length) this.#open(kept("cursors")).catch(() => {});
  }

  /** @param {string[]} cursors @param {boolean} [isTurn] whether it replaces the requests that are under way */
  async #open(cursors, isTurn = true) {
    const request = isTurn ? ++this.#requests : this.#requests;
    const [cursor, before] = [cursors.at(-1), this.#cursors];
    /** @type {Standings | null} */
    const page = cursor
      ? await get(`/contests/${this.#first?.contest.id}/standings`, { limit: this.#rows, cursor })
      : null;
    if (request !== this.#requests || before !== this.#cursors) return;
    [this.#later, this.#cursors] = page?.entries.length ? [page, cursors] : [null, []];
    if (isTurn) keep("cursors", this.#cursors);
    this.#draw();
  }

  #draw() {
    const page = this.#later ?? this.#first;
    if (!page) return;
    const { contest, entries, total, next } = page;
    const titles = { waiting: count(total, "entrant"), running: "Standings", ended: "Results" };
    setText(byId("standings-title"), titles[contest.status]);
    setText(byId("score-title"), isMean(contest) ? "Mean" : "Best");
    this.#showRows(entries);
    byId("table").hidden = total === 0;
    byId("nobody").hidden = total > 0;
    byId("pager").hidden = !next && !this.#later;
    byId("previous").ariaDisabled = String(!this.#later);
    byId("next").ariaDisabled = String(!next);
    const [first, last] = [entries.at(0), entries.at(-1)];
    if (first && last) setText(byId("range"), `${number(first.rank)}–${number(last.rank)} of ${number(total)}`);
  }

  /** @type {(first: Standing) => Row<Standing>} */
  #row(first) {
    let entry = first;
    const [place, name, small, score] = [el("span", { class: "place" }), el("bdi"), el("small"), el("a")];
    const buttons = this.#actions.map(([label, act]) =>
      el("button", { type: "button", class: "button link", click: () => act(entry) }, label),
    );
    const element = el(
      "tr",
      { class: entry.player_id === this.#ownId ? "mine" : null },
      el("td", { class: "once-started" }, place),
      el("th", { scope: "row" }, name, el("span", { class: "under" }, small, ...buttons)),
      el("td", { class: "figure once-started" }, score),
    );
    const show = (/** @type {Standing} */ latest) => {
      entry = latest;
      const { contest } = /** @type {Standings} */ (this.#later ?? this.#first);
      showPlace(place, entry);
      setText(name, entry.name);
      setText(small, details(entry, contest));
      setText(score, scoreText(entry.score, contest));
      // A mean is no one game's score, and a link to a game in progress would lead an entrant away from their own.
      if (entry.game_id && contest.status === "ended" && !isMean(contest)) score.href = `games/${entry.game_id}`;
      else score.removeAttribute("href");
      for (const button of buttons) button.ariaLabel = `${button.textContent} ${entry.name}`;
    };
    return { element, show };
  }
}

/** Writes a rank into a `.place`, which has a medal's colour only if there is a score. @type {(place: HTMLElement, entry: Standing) => void} */
export function showPlace(place, { rank, score }) {
  setText(place, number(rank));
  place.dataset.rank = score > 0 ? String(rank) : "";
}
