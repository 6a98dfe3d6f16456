// A player's page. `/players/me` stands for whoever this browser plays as.

/** @import {Account} from "../lib/account.js" */
/** @import {Player} from "../lib/types.js" */
import { currentAccount, signIn } from "../lib/account.js";
import { get, placeOf, withQuery } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { date, explain, nameOf, number } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { site } from "../lib/site.js";
import { watch, whenForgetful, whenRevived } from "../lib/storage.js";
import { loadSubject, subjectId } from "../lib/subject.js";
import { showHistory } from "./history.js";
import { signUpOrReturn } from "./invitation.js";
import { showScores } from "./scores.js";
import { showSettings } from "./settings.js";
import { showStats } from "./stats.js";

/** @param {Player} player */
function showName(player) {
  document.title = `${player.name} · ${site.name}`;
  fill(byId("name"), nameOf(player), player.bot && el("span", { class: "tag" }, "Bot"));
  const [initial] = player.name;
  byId("avatar").textContent = initial.toUpperCase();
  byId("avatar").dataset.tile = String(2 ** (3 + (Number.parseInt(player.id.slice(-2), 16) % 9)));
}

/** @param {Player} player */
async function showRecord(player) {
  byId("since").textContent = `Playing since ${date(player.created_at)}`;
  byId("best").textContent = number(player.best_score);
  byId("games").textContent = number(player.games);
  const board = player.bot ? "bots" : "overall";
  const place = await placeOf(player.id, board).catch(() => null);
  const href = withQuery("/leaderboard", { board, around: player.id });
  if (place) fill(byId("rank"), el("a", { href }, `#${number(place.rank)}`));
}

/** Loads the page again once the browser no longer plays as the player that it shows. @param {Account} shown */
function follow(shown) {
  const leaveIfStale = () => {
    const now = currentAccount();
    if (now?.token !== shown.token) location.reload();
    // The same token for another player is a merge, which leaves nobody at this address.
    else if (now.id !== shown.id) location.replace("/players/me");
    else return false;
    return true;
  };
  watch("account", leaveIfStale);
  whenRevived(() => leaveIfStale() || location.reload());
}

whenForgetful(() => notify("storage", "This browser is not saving anything, so this player will not be remembered."));
const own = subjectId() === "me" || subjectId() === currentAccount()?.id;
const account = own ? await loadSubject(() => signIn({ create: signUpOrReturn })) : null;
/** @type {Player | null} */
const player = own ? account : await loadSubject(() => get(`/players/${subjectId()}`));
if (player) {
  showName(player);
  showRecord(player);
  showHistory(player);
  Promise.all([showStats(player), showScores(player)]).catch((error) => notify("stats", explain(error)));
}
if (account) {
  history.replaceState(null, "", `/players/${account.id}${location.hash}`);
  byId("nav-me").ariaCurrent = "page";
  showSettings(account, showName);
  follow(account);
}
