// The host's page: starting and ending a contest, inviting, renaming and removing entrants, and the results.

/** @import {Account} from "../lib/account.js" */
/** @import {Contest} from "../lib/types.js" */
import { Feed } from "../contest/feed.js";
import { showInvitation } from "../contest/invitation.js";
import { setUpStart } from "../contest/start.js";
import { StandingsTable } from "../contest/table.js";
import { openContest } from "../contest/viewer.js";
import { API } from "../lib/api.js";
import { copyField } from "../lib/dialogs.js";
import { byId, fill, onClick } from "../lib/dom.js";
import { hostActions } from "./actions.js";
import { setUpGames } from "./games.js";

const ROWS = 50;

/** @param {string} id */
const link = (id) => byId(id, HTMLAnchorElement);

/** @param {Contest} contest @param {string} code */
async function showLinks(contest, code) {
  const projector = `contests/${contest.id}/projector?code=${code}`;
  link("projector").href = projector;
  link("csv").href = `${API}/contests/${contest.id}/standings?format=csv`;
  const address = await showInvitation(contest, code);
  if (!address) return;
  if (!contest.bots) fill(byId("join-link"), copyField("Link for entrants", `${address}/join/${code}`));
  fill(byId("projector-link"), copyField("Projector view for another computer", `${address}/${projector}`));
}

/** @param {Contest} contest @param {Account} account */
function run(contest, account) {
  const actions = hostActions(contest, account, () => feed.refresh());
  const table = new StandingsTable(ROWS, account.id, { Rename: actions.rename, Remove: actions.remove });
  const loadGames = setUpGames(contest, account);
  let gamesStage = "waiting";
  const feed = new Feed(contest, ROWS, (standings) => {
    const { status } = standings.contest;
    const focused = document.activeElement;
    table.show(standings);
    byId("start").hidden = status !== "waiting";
    byId("end").hidden = status !== "running";
    const stage = status === "running" && standings.entries[0]?.score ? "scoring" : status;
    if (stage !== gamesStage) loadGames();
    gamesStage = stage;
    // The button that was pressed has gone, with its row or with the contest's status.
    if (focused && !focused.checkVisibility()) byId("standings-title").focus({ preventScroll: true });
  });
  setUpStart(contest, account, () => feed.refresh());
  onClick("end", actions.end);
  onClick("delete", actions.erase);
  byId("desk").hidden = false;
  showLinks(contest, contest.code ?? "");
}

const opened = await openContest();
if (opened?.isHost && opened.account) run(opened.contest, opened.account);
else if (opened) {
  byId("title").textContent = opened.contest.name;
  byId("not-host").hidden = false;
  link("watch").href = `contests/${opened.contest.id}`;
}
