// What players can do on their own page: rename, pair, switch player and delete.

/** @import {Account} from "../lib/account.js" */
import { confirmPlayer, forget, otherAccounts, rename, switchTo } from "../lib/account.js";
import { call, get, isProblem, nullOn } from "../lib/api.js";
import { ask, leaveFor, onSubmit } from "../lib/dialogs.js";
import { byId, onClick } from "../lib/dom.js";
import { explain } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { eraseGamesOf } from "../lib/offline-games.js";
import { gamesInWords } from "./holdings.js";
import { setUpPairing } from "./pairing.js";
import { setUpRecovery } from "./recovery.js";
import { showOthers, switchPlayer } from "./switching.js";

/** @param {Account} account @param {() => void} onChange called when the player may have changed */
export function showSettings(account, onChange) {
  byId("settings").hidden = false;
  const input = byId("new-name", HTMLInputElement);
  input.value = account.name;
  input.addEventListener("input", () => byId("renamed").replaceChildren());
  onSubmit(byId("rename", HTMLFormElement), async () => {
    byId("renamed").textContent = "";
    input.value = account.name = (await rename(account, input.value)).name;
    byId("renamed").textContent = "Saved.";
    onChange();
  });
  setUpPairing(account, onChange);
  setUpRecovery(account, onChange);
  showOthers("others");
  onClick("new-player", () => switchPlayer(null));
  onClick("delete", () => askToDelete(account).catch((error) => notify("delete", explain(error))));
}

/** The first that the server knows. A token is sent only for a player of this site. @param {Account[]} accounts */
async function firstKnown(accounts) {
  for (const account of accounts) {
    const exists = await get(`/players/${account.id}`).catch(nullOn("not_found"));
    if (exists && (await call("GET", "/players/me", account).catch(nullOn("unauthorized")))) return account;
  }
  return null;
}

/** @param {Account} account */
async function askToDelete(account) {
  await confirmPlayer(account);
  const games = await gamesInWords(account);
  const successor = await firstKnown(otherAccounts());
  return ask({
    title: "Delete this player?",
    body: [
      `${account.name} will be gone for good, with ${games ? `${games}, and ` : ""}every rank and replay.`,
      successor ? `This browser will then play as ${successor.name}.` : null,
    ],
    yes: "Delete for good",
    danger: true,
    async action() {
      // Another tab would make a new player as soon as this one was gone.
      if (successor) switchTo(successor);
      await deletePlayer(account).catch((error) => {
        if (successor) switchTo(account);
        throw error;
      });
      forget(account.id);
      eraseGamesOf(account.id);
      await leaveFor(successor ? "players/me" : "leaderboard");
    },
  });
}

/** @param {Account} account */
async function deletePlayer(account) {
  try {
    await confirmPlayer(account);
    await call("DELETE", "/players/me", account);
  } catch (error) {
    // An earlier try may have worked, and lost its reply.
    const isGone =
      isProblem(error, "unauthorized") && !(await get(`/players/${account.id}`).catch(nullOn("not_found")));
    if (!isGone) throw error;
  }
}
