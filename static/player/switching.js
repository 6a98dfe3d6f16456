// Changes the player that this browser plays as, and lists the others whose tokens it holds.

/** @import {Account} from "../lib/account.js" */
import { currentAccount, forget, otherAccounts, switchTo } from "../lib/account.js";
import { call, nullOn } from "../lib/api.js";
import { ask, leaveFor } from "../lib/dialogs.js";
import { button, byId, el, fill } from "../lib/dom.js";
import { explain, nameOf } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { watch } from "../lib/storage.js";

/** Switches player and opens that player's page. @param {Account | null} account null for a new player */
export function become(account) {
  const before = currentAccount();
  if (!switchTo(account)) {
    switchTo(before);
    throw new Error("This browser is not saving anything, so it cannot switch player");
  }
  return leaveFor("players/me");
}

/** @param {Account | null} account */
export async function switchPlayer(account) {
  try {
    if (account && !(await call("GET", "/players/me", account).catch(nullOn("unauthorized")))) {
      throw new Error(`The server no longer knows this browser as ${account.name}`);
    }
    await become(account);
  } catch (error) {
    notify("switch", explain(error));
  }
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
