// A contest's own page, where an entrant waits and plays, and anyone else watches the standings.

/** @import {Account} from "../lib/account.js" */
/** @import {Contest, Direction} from "../lib/types.js" */
import { countdown } from "../contest/clock.js";
import { Feed } from "../contest/feed.js";
import { showPodium } from "../contest/podium.js";
import { StandingsTable } from "../contest/table.js";
import { openContest } from "../contest/viewer.js";
import { isMean, ordinal } from "../contest/words.js";
import { announce, describeCells } from "../lib/announce.js";
import { call } from "../lib/api.js";
import { ask, field } from "../lib/dialogs.js";
import { byId, onClick } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { listenToKeys, listenToSwipes } from "../lib/input.js";
import { notify } from "../lib/notices.js";
import { bump, UNTOUCHED } from "../lib/refusals.js";
import { ContestGames } from "./games.js";
import { OwnPlace } from "./place.js";
import { board, drawGame, gamesLeft, ownScore, showChange, showPage } from "./view.js";

/** A phone follows only the top of the standings, which leaves a slow line free for its moves. */
const ROWS = 10;

class EntrantPage {
  /** @param {Contest} contest @param {Account | null} account */
  constructor(contest, account) {
    this.account = account;
    this.code = contest.code;
    this.own = new OwnPlace(contest, account, () => this.update());
    this.games =
      account &&
      new ContestGames(contest.id, account, {
        draw: drawGame,
        bump: (direction) => bump(board, direction),
        change: (change) => {
          showChange(change);
          if (change.game.status !== change.before.status || change.game.score !== change.before.score) this.draw();
        },
        settled: () => this.draw(),
      });
    const table = new StandingsTable(ROWS, account?.id);
    this.feed = new Feed(contest, ROWS, (standings) => {
      table.show(standings);
      showPodium(standings);
      this.own.follow(standings);
      this.update();
    });
  }

  update() {
    const { status, bots } = this.feed.contest;
    if (this.own.entry && status === "running" && !bots) this.games?.follow(this.own.entry);
    else this.games?.close();
    this.draw();
  }

  draw() {
    showPage(this.feed.contest, this.own, this.games?.live?.game, Boolean(this.games?.isBusy));
  }

  readBoard() {
    const game = this.games?.live?.game;
    if (game) announce(`${describeCells(game.board)} Score ${number(game.score)}.`);
  }

  readPlace() {
    const [{ contest }, { entry }] = [this.feed, this.own];
    if (!entry) return;
    const place = `You are ${ordinal(entry.rank)} of ${number(contest.entrants)}.`;
    announce(`${countdown(contest).join(": ")}. ${place} ${ownScore(contest, entry, this.games?.live?.game)}`);
  }

  async newGame() {
    const [{ contest }, { entry }, live] = [this.feed, this.own, this.games?.live];
    if (!entry || !live) return;
    // Ending it would only use up a try.
    if (live.game.turn === 0) return notify("refusal", UNTOUCHED);
    const left = gamesLeft(contest, entry);
    const fate = isMean(contest) ? "goes into your mean" : "counts if it is your best";
    const agreed = await ask({
      title: "Start a new game?",
      body: [
        `This game ends at ${count(live.game.score, "point")}${live.game.assisted ? "" : `, and ${fate}`}.`,
        left < Infinity && `You can start ${count(left, "more game")}.`,
      ],
      yes: "End and start anew",
      no: "Keep playing",
    });
    if (agreed && live === this.games?.live) await this.games.next();
  }

  async rename() {
    const [label, input] = field("Your name", this.own.entry?.name);
    const token = this.account?.token;
    const action = () => call("POST", "/contests/join", { token, body: { code: this.code, name: input.value } });
    if (await ask({ title: "Change your name", body: [label], yes: "Save", action })) this.feed.refresh();
  }
}

const opened = await openContest();
if (opened) {
  const page = new EntrantPage(opened.contest, opened.account);
  const push = (/** @type {Direction} */ direction) => page.games?.isBusy || page.games?.live?.push(direction);
  const shortcuts = { KeyB: () => page.readBoard(), KeyT: () => page.readPlace() };
  listenToKeys(byId("board"), push, shortcuts, () => !byId("stage").hidden);
  listenToSwipes(byId("board"), push);
  onClick("new-game", () => page.newGame());
  onClick("play-again", () => page.games?.isPlaying || page.games?.next());
  onClick("rename", () => page.rename());
  byId("manage").hidden = !opened.isHost;
  byId("manage", HTMLAnchorElement).href = `contests/${opened.contest.id}/host`;
}
