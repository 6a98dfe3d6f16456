// A player's page. `players/me` stands for whoever this browser plays as.

/** @import {Account} from "../lib/account.js" */
/** @import {Player} from "../lib/types.js" */
import { currentAccount, signIn } from "../lib/account.js";
import { call, get, isProblem, placeOf, withQuery } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { count, date, explain, nameOf, number } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { offlineGamesOf } from "../lib/offline-games.js";
import { persistently } from "../lib/patience.js";
import { site } from "../lib/site.js";
import { watch, whenForgetful, whenRevived } from "../lib/storage.js";
import { loadSubject, showMissing, subjectId } from "../lib/subject.js";
import { sendOfflineGames } from "../lib/uploads.js";
import { showDevices } from "./devices.js";
import { setUpHistory } from "./history.js";
import { signUpOrReturn } from "./invitation.js";
import { showScores } from "./scores.js";
import { showSettings } from "./settings.js";
import { showStats } from "./stats.js";

/** @param {Player} player */
function showProfile(player) {
  document.title = `${player.name} · ${site.name}`;
  fill(byId("name"), nameOf(player), player.bot && el("span", { class: "tag" }, "Bot"));
  const [initial] = player.name;
  byId("avatar").textContent = initial.toUpperCase();
  byId("avatar").dataset.tile = String(2 ** (3 + (Number.parseInt(player.id.slice(-2), 16) % 9)));
  byId("since").textContent = `Playing since ${date(player.created_at)}`;
  byId("best").textContent = number(player.best_score);
  byId("games").textContent = number(player.games);
  const unsent = offlineGamesOf(player.id).filter(([, { state }]) => state === "ended").length;
  byId("unsent").hidden = !unsent;
  byId("unsent").textContent = `Not sent yet, and so not counted here: ${count(unsent, "offline game")}.`;
}

/** @param {Player} player */
async function showRank(player) {
  const board = player.bot ? "bots" : "overall";
  const place = await placeOf(player.id, board);
  const href = withQuery("leaderboard", { board, around: player.id });
  fill(byId("rank"), place ? el("a", { href }, `#${number(place.rank)}`) : "–");
}

/**
 * Returns a function that loads all of the page's figures, and tries until it has them.
 * @param {Player} first @param {Account | null} account on the player's own page
 */
function setUpFigures(first, account) {
  const showHistory = setUpHistory(first.id);
  let loading = Promise.resolve();
  /** @param {Player} [known] */
  async function load(known) {
    /** @type {Player} */
    const player = known ?? (await (account ? call("GET", "/players/me", account) : get(`/players/${first.id}`)));
    // The same token for another player is a merge, which leaves nobody at this address.
    if (player.id !== first.id) return location.replace("players/me");
    if (account && player.name !== account.name) {
      account.name = player.name;
      byId("new-name", HTMLInputElement).value = player.name;
    }
    showProfile(player);
    const parts = [
      showRank(player),
      showHistory(),
      showStats(player),
      showScores(player),
      account && showDevices(account),
    ];
    await Promise.all(parts);
    dismiss("figures");
  }
  return (/** @type {Player | undefined} */ known = undefined) => {
    const wait = (/** @type {unknown} */ error) => notify("figures", explain(error), " Trying again…");
    loading = loading.then(() =>
      persistently(() => load(known), wait).catch((error) =>
        isProblem(error, "not_found") ? showMissing() : notify("figures", explain(error)),
      ),
    );
  };
}

/** Loads the page again once the browser no longer plays as the player that it shows. @param {Account} shown */
function follow(shown) {
  const leaveIfStale = () => {
    const now = currentAccount();
    if (now?.token !== shown.token) location.reload();
    else if (now.id !== shown.id) location.replace("players/me");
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
  const refresh = setUpFigures(player, account);
  refresh(player);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  if (account) {
    history.replaceState(history.state, "", `players/${account.id}${location.hash}`);
    byId("nav-me").ariaCurrent = "page";
    showSettings(account, () => refresh());
    follow(account);
    sendOfflineGames(() => refresh());
  }
}
