// What a browser with no player sees on an invite-only site. Going back to an existing player needs no invite code.

/** @import {PlayerWithToken} from "../lib/types.js" */
import { hasReason } from "../lib/api.js";
import { byId, onClick } from "../lib/dom.js";
import { askForInvite, createPlayer } from "../lib/sign-up.js";
import { enterCode } from "./pairing.js";
import { loadKey } from "./recovery.js";
import { showOthers } from "./switching.js";

/**
 * Makes a new player. A visitor who goes back to an existing one leaves the page instead.
 * @returns {Promise<PlayerWithToken>}
 */
export async function signUpOrReturn() {
  try {
    return await createPlayer();
  } catch (error) {
    if (!hasReason(error, "invite_needed")) throw error;
  }
  byId("uninvited").hidden = false;
  showOthers("known-players");
  onClick("return-by-code", () => enterCode(null));
  onClick("return-by-key", loadKey);
  return new Promise((resolve) => {
    onClick("enter-invite", async () => {
      const created = await askForInvite();
      if (!created) return;
      byId("uninvited").hidden = true;
      resolve(created);
    });
  });
}
