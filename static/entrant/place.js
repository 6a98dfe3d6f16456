// Keeps the player's own entry up to date: from the first page of the standings, or by asking for it.

/** @import {Account} from "../lib/account.js" */
/** @import {Contest, Standing, Standings} from "../lib/types.js" */
import { contestFor, standingOf } from "../contest/viewer.js";
import { knownAccount } from "../lib/account.js";
import { call, isProblem } from "../lib/api.js";
import { explain } from "../lib/format.js";

const REFRESH_MS = 2000;

export class OwnPlace {
  /** Undefined until it is known, and null for someone who is not an entrant. @type {Standing | null | undefined} */
  entry;
  /** Whether `entry` was read after the contest ended. */
  isFinal = false;
  /** Whether the player was an entrant while this page was open. */
  wasEntrant = false;
  /** Why such a player has no entry any more. */
  whyOut = "Its host has removed you.";
  /** The player, for as long as the server shows them the code, which it does for the host and the entrants. */
  #member;
  #onChange;
  /** The contest, while the entry is not on the first page. @type {Contest | null} */
  #beyond = null;
  #isDue = false;
  #asking = false;

  /** @param {Contest} contest @param {Account | null} account @param {() => void} onChange */
  constructor(contest, account, onChange) {
    this.#member = contest.code ? account : null;
    this.#onChange = onChange;
    if (!this.#member) this.entry = null;
    setInterval(() => {
      if (!document.hidden && (this.#isDue || (this.entry && this.#beyond?.status === "running"))) this.#ask();
    }, REFRESH_MS);
  }

  /** @param {Standings} standings */
  follow({ contest, entries }) {
    const entry = entries.find(({ player_id }) => player_id === this.#member?.id);
    const isNews = contest.status !== this.#beyond?.status;
    this.#beyond = entry ? null : contest;
    this.#isDue = !entry;
    if (entry) this.#take(entry, contest);
    else if (isNews) this.#ask();
  }

  async #ask() {
    const [contest, member] = [this.#beyond, this.#member];
    if (this.#asking || !contest || !member) return;
    this.#asking = true;
    this.#isDue = false;
    try {
      const entry = await standingOf(contest, member);
      if (!entry) await this.#checkMember(contest, member);
      if (this.#beyond) this.#take(entry, contest);
    } catch (error) {
      this.#isDue = true;
      if (isProblem(error, "unauthorized", "forbidden")) this.#lockOut(contest, error);
    }
    this.#asking = false;
    this.#onChange();
  }

  /** Finds out why a member has no entry, which is normal only for the host. @param {Contest} contest @param {Account} member */
  async #checkMember(contest, member) {
    if (this.entry) {
      // The standings do not tell a ban from a removal, but this route refuses a banned player.
      await call("GET", "/players/me/contests?limit=1", member);
      // After a merge, the entry has gone with the token to another player.
      if ((await knownAccount())?.id !== member.id) await new Promise(() => location.reload());
    }
    if (!(await contestFor(contest.id, member)).code) this.#member = null;
  }

  /** The player has been banned or deleted, or its token revoked. @param {Contest} contest @param {unknown} error */
  #lockOut(contest, error) {
    this.#member = null;
    this.#take(null, contest);
    this.whyOut = isProblem(error, "forbidden") ? explain(error) : "The server no longer knows this browser.";
  }

  /** @param {Standing | null} entry @param {Contest} contest */
  #take(entry, contest) {
    this.entry = entry;
    this.isFinal = contest.status === "ended";
    this.wasEntrant ||= entry !== null;
  }
}
