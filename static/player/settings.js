// What players can do on their own page: rename, switch player and delete.

/** @import {Account} from "../lib/account.js" */
/** @import {Player} from "../lib/types.js" */
import { confirmPlayer, forget, otherAccounts, rename } from "../lib/account.js";
import { call } from "../lib/api.js";
import { ask, onSubmit } from "../lib/dialogs.js";
import { button, byId, el, fill, onClick } from "../lib/dom.js";
import { count, explain, nameOf } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { remember, watch } from "../lib/storage.js";
import { become, setUpPairing } from "./pairing.js";
import { setUpRecovery } from "./recovery.js";

/** @type {(account: Account & Player, onRenamed: (player: Player) => void) => void} */
export function showSettings(account, onRenamed) {
  byId("settings").hidden = false;
  const input = byId("new-name", HTMLInputElement);
  input.value = account.name;
  onSubmit(byId("rename", HTMLFormElement), async () => {
    byId("renamed").textContent = "";
    const player = await rename(account, input.value);
    input.value = account.name = player.name;
    byId("renamed").textContent = "Saved.";
    onRenamed(player);
  });
  setUpPairing(account);
  setUpRecovery(account);
  showOthers("others");
  onClick("new-player", () => switchPlayer(null));
  onClick("delete", () => deletePlayer(account));
}

/** @param {Account | null} account */
function switchPlayer(account) {
  become(account).catch((error) => notify("switch", explain(error)));
}

/** Keeps a list of the other players whose tokens this browser holds. @param {string} id the list's */
export function showOthers(id) {
  fillOthers(id);
  watch("others", () => fillOthers(id));
}

/** @param {string} id */
function fillOthers(id) {
  const rows = otherAccounts().map((other) =>
    el(
      "li",
      {},
      el("span", { class: "name" }, nameOf(other)),
      button("Switch", () => switchPlayer(other), "small"),
      button("Forget", () => forgetPlayer(other).then(() => fillOthers(id)), "small plain"),
    ),
  );
  fill(byId(id), ...rows);
}

/** @param {Account} other */
function forgetPlayer(other) {
  return ask({
    title: "Forget this player?",
    body: [
      `The scores of ${other.name} stay, but this browser will need a recovery key or a pairing code to play as them.`,
    ],
    yes: "Forget",
    danger: true,
    action: () => forget(other.id),
  });
}

/** @param {Account & Player} account */
function deletePlayer(account) {
  return ask({
    title: "Delete this player?",
    body: [`${account.name}, ${count(account.games, "finished game")} and every rank will be gone for good.`],
    yes: "Delete for good",
    danger: true,
    async action() {
      await confirmPlayer(account);
      await call("DELETE", "/players/me", account);
      forget(account.id);
      remember("best", null);
      location.assign("/leaderboard");
    },
  });
}
