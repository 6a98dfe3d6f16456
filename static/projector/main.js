// The view for a room's screen: how to join, the countdown, the standings, the leaders' boards, and the podium.

/** @import {Row} from "../lib/rows.js" */
/** @import {Contest, Standing, Standings} from "../lib/types.js" */
import { codeIn, contestWithCode, WrongCode } from "../contest/code.js";
import { Feed } from "../contest/feed.js";
import { showInvitation } from "../contest/invitation.js";
import { showPodium } from "../contest/podium.js";
import { setUpStart } from "../contest/start.js";
import { showPlace } from "../contest/table.js";
import { openContest } from "../contest/viewer.js";
import { scoreText } from "../contest/words.js";
import { inAddress } from "../lib/address.js";
import { sleep } from "../lib/api.js";
import { byId, el, onClick, setText } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { liveRows } from "../lib/rows.js";
import { showLeaders } from "./leaders.js";

/** A column has the first number of rows, and gets smaller ones up to the second. Two columns fit. */
const [ROOMY_ROWS, MOST_ROWS] = [15, 20];
const RETRY_MS = 3000;

/** @returns {Row<{entry: Standing, contest: Contest}>} */
function row() {
  const [place, name] = [el("span", { class: "place once-started" }), el("bdi", { class: "name" })];
  const score = el("b", { class: "once-started" });
  return {
    element: el("li", {}, place, " ", name, " ", score),
    show({ entry, contest }) {
      showPlace(place, entry);
      setText(name, entry.name);
      setText(score, scoreText(entry.score, contest));
    },
  };
}

const showRows = liveRows(byId("entrants"), ({ entry }) => entry.player_id, row);

/** @param {Standings} standings */
function showEntrants({ contest, entries, total }) {
  showRows(entries.map((entry) => ({ entry, contest })));
  byId("entrants").style.setProperty("--rows", String(Math.max(ROOMY_ROWS, Math.ceil(entries.length / 2))));
  byId("found").classList.toggle("few", entries.length <= ROOMY_ROWS);
  byId("nobody").hidden = total > 0;
  const rest = total > entries.length ? `, of whom the first ${number(entries.length)} are shown` : "";
  setText(byId("tally"), count(total, "entrant") + rest);
}

/** The room's computer is often not the host's, so the host's link to this page carries the code. @param {Contest} contest */
async function codeOf(contest) {
  const code = codeIn(inAddress("code") ?? "");
  while (!contest.code) {
    try {
      return (await contestWithCode(code)).id === contest.id ? code : null;
    } catch (error) {
      if (error instanceof WrongCode) return null;
      await sleep(RETRY_MS);
    }
  }
  return contest.code;
}

/** Nobody touches the room's computer during a contest. Browsers offer this only on HTTPS and on loopback, and may refuse. */
const stayAwake = () => navigator.wakeLock?.request("screen").catch(() => {});

const opened = await openContest();
if (opened) {
  const { contest, account, isHost } = opened;
  const feed = new Feed(contest, 2 * MOST_ROWS, (standings) => {
    showEntrants(standings);
    showLeaders(standings);
    showPodium(standings);
    byId("start").hidden = !isHost || standings.contest.status !== "waiting";
  });
  byId("manage").hidden = !isHost;
  byId("manage", HTMLAnchorElement).href = `contests/${contest.id}/host`;
  if (isHost && account) setUpStart(contest, account, () => feed.refresh());
  byId("full-screen").hidden = !document.fullscreenEnabled;
  onClick("full-screen", () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
  );
  document.addEventListener("visibilitychange", stayAwake);
  stayAwake();
  const code = await codeOf(contest);
  byId("no-code").hidden = code !== null;
  if (code) showInvitation(contest, code);
}
