// Says who is playing, and lets them choose a name at any time.

import { currentAccount, rename } from "../lib/account.js";
import { ask, field } from "../lib/dialogs.js";
import { byId, el, setText } from "../lib/dom.js";
import { nameOf } from "../lib/format.js";
import { showLeaders } from "./leaders.js";

export function showName() {
  const account = currentAccount();
  byId("who").hidden = !account;
  setText(byId("own-name"), account?.name ?? "");
}

export async function chooseName() {
  const account = currentAccount();
  if (!account) return;
  const [label, input] = field("Your name");
  const named = await ask({
    title: "Choose a name",
    body: [el("p", {}, "For now you appear as ", nameOf(account), "."), label],
    yes: "Save",
    no: "Not now",
    action: () => rename(account, input.value),
  });
  if (!named) return;
  for (const invitation of document.querySelectorAll(".invitation")) {
    invitation.replaceWith("Listed as ", nameOf(currentAccount() ?? account), ".");
  }
  showName();
  showLeaders();
}
