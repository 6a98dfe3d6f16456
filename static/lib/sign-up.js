// Makes a new player, and asks for an invite code if the site needs one.

/** @import {PlayerWithToken} from "./types.js" */
import { call, hasReason } from "./api.js";
import { ask, field } from "./dialogs.js";
import { button, el } from "./dom.js";
import { dismiss, notify } from "./notices.js";
import { pathSegments, site } from "./site.js";

/** With no `name`, the server makes one up. @type {(invite?: string, name?: string) => Promise<PlayerWithToken>} */
export const createPlayer = (invite, name) =>
  call("POST", "/players", { body: { invite: invite || undefined, name: name || undefined } });

/**
 * Without an `invite` to try, it waits for as long as the visitor needs to find one.
 * @type {(invite?: string) => Promise<PlayerWithToken>}
 */
export async function signUp(invite) {
  try {
    return await createPlayer(invite);
  } catch (error) {
    if (!hasReason(error, "invite_needed", "wrong_invite")) throw error;
  }
  for (;;) {
    const created = await askForInvite();
    if (created) return created;
    await new Promise((resolve) => {
      notify(
        "invite",
        "You need an invite code to play here. ",
        button("Enter the code", () => resolve(null), "link"),
      );
    });
    dismiss("invite");
  }
}

/** @param {string} [name] the new player's @returns {Promise<PlayerWithToken | null>} */
export async function askForInvite(name) {
  const [label, input] = field("Invite code");
  let created = null;
  await ask({
    title: "This site is by invitation",
    body: [
      `To play on ${site.name}, enter its invite code, or the code of a contest that you are joining.`,
      site.contact ? `No code? Contact: ${site.contact}` : "No code? Ask whoever runs the site.",
      label,
      pathSegments()[0] !== "players" && el("a", { href: "players/me" }, "I already have a player here"),
    ],
    yes: "Continue",
    no: "Not now",
    async action() {
      created = await createPlayer(input.value, name);
    },
  });
  return created;
}
