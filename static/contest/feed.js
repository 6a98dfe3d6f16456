// Follows the contest that the page's address names, and keeps its title, rules, clocks and `Live` label up to date.

/** @import {Contest, Standings} from "../lib/types.js" */
import { announce } from "../lib/announce.js";
import { get, isProblem, withQuery } from "../lib/api.js";
import { byId, setText } from "../lib/dom.js";
import { site } from "../lib/site.js";
import { Socket } from "../lib/socket.js";
import { showMissing } from "../lib/subject.js";
import { countdown, secondsLeft, setClock } from "./clock.js";
import { rules } from "./words.js";

const TICK_MS = 200;
/** The socket is silent while nothing changes, and also when it has died. After this long, a request tells which. */
const SILENCE_MS = 10_000;
/** The same, once the countdown has run out and a change is due. */
const OVERDUE_MS = 2000;
/** @type {Record<number, string>} */
const WARNINGS = { 300: "5 minutes left.", 60: "1 minute left.", 10: "10 seconds left." };
const NEWS = { waiting: "", running: "The contest has started.", ended: "The contest has ended." };

/** @param {Standings} standings */
const withoutTime = ({ contest, entries }) => JSON.stringify([{ ...contest, now: null, code: null }, entries]);

export class Feed {
  /** The first page, once it has arrived. @type {Standings | null} */
  standings = null;
  #rows;
  #onChange;
  #socket;
  #timer;
  #heardAt = performance.now();
  #asking = false;
  #warned = "";

  /** @param {Contest} contest @param {number} rows @param {(standings: Standings) => void} onChange */
  constructor(contest, rows, onChange) {
    this.contest = contest;
    this.#rows = rows;
    this.#onChange = onChange;
    this.#socket = new Socket(withQuery(`/contests/${contest.id}/socket`, { limit: rows }), {
      message: (message) => {
        showLink("Live");
        if (message.type === "standings") this.#take(message);
      },
      down: () => {
        showLink("Offline");
        // A socket cannot tell a server that is down from a contest that is deleted, but a request can.
        this.refresh();
      },
    });
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    // A sleeping phone stops `performance.now()`.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    this.#describe();
  }

  /** Asks for the standings without waiting for the socket. */
  async refresh() {
    if (this.#asking) return;
    this.#asking = true;
    const known = this.standings;
    try {
      /** @type {Standings} */
      const standings = await get(`/contests/${this.contest.id}/standings`, { limit: this.#rows });
      // What the socket has brought in the meantime may be newer.
      if (known !== this.standings) return;
      if (known && withoutTime(known) !== withoutTime(standings)) this.#socket.expect();
      this.#take(standings);
    } catch (error) {
      if (isProblem(error, "offline")) this.#socket.expect();
      if (!isProblem(error, "not_found")) return;
      this.#socket.close();
      clearInterval(this.#timer);
      showMissing();
    } finally {
      this.#asking = false;
      this.#heardAt = performance.now();
    }
  }

  /** @param {Standings} standings */
  #take(standings) {
    if (standings.contest.status !== this.contest.status) announce(NEWS[standings.contest.status]);
    this.#heardAt = performance.now();
    this.standings = standings;
    this.contest = standings.contest;
    this.#describe();
    this.#onChange(standings);
  }

  #describe() {
    setClock(this.contest);
    document.title = `${this.contest.name} · ${site.name}`;
    byId("found").dataset.status = this.contest.status;
    setText(byId("title"), this.contest.name);
    setText(byId("rules"), rules(this.contest));
    this.#tick();
  }

  #tick() {
    const [label, figures] = countdown(this.contest);
    const seconds = secondsLeft(this.contest);
    const isRunning = this.contest.status === "running";
    for (const clock of document.querySelectorAll(".clock")) {
      setText(clock.children[0], label);
      setText(clock.children[1], figures);
      clock.classList.toggle("urgent", isRunning && Number(seconds) <= 60);
    }
    const warning = isRunning && WARNINGS[Number(seconds)];
    if (warning && warning !== this.#warned) {
      this.#warned = warning;
      setText(byId("time-warning"), warning);
    }
    const patienceMs = seconds === 0 ? OVERDUE_MS : SILENCE_MS;
    if (!document.hidden && performance.now() - this.#heardAt > patienceMs) this.refresh();
  }
}

/** @param {"Live" | "Offline"} state */
function showLink(state) {
  byId("live").dataset.state = state;
  setText(byId("live"), state);
}
