// Shows how to join a contest: the address, the code and the QR code, or why no phone could use them.

/** @import {Contest, Site} from "../lib/types.js" */
import { get, sleep, withQuery } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";

const RETRY_MS = 3000;
/** The hosts that lead every device to itself. */
const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** @returns {Promise<Site>} */
async function site() {
  for (;;) {
    const reply = await get("/site").catch(() => null);
    if (reply) return reply;
    await sleep(RETRY_MS);
  }
}

/** The command by which a bot enters. No line breaks inside an option's name. @type {(address: string, code: string) => HTMLElement} */
export function botCommand(address, code) {
  const option = (/** @type {string} */ name) => el("span", { class: "option" }, name);
  return el("code", {}, "twenty48 bot ", option("--server"), ` ${address} `, option("--contest"), ` ${code}`);
}

/**
 * Fills in `invitation.html`. Returns the address that other devices can open, or null if there is none.
 * @type {(contest: Contest, code: string) => Promise<string | null>}
 */
export async function showInvitation(contest, code) {
  // A server behind a proxy that it was not told of knows no address, but then this page's own is one.
  const address = (await site()).address ?? (LOOPBACK.test(location.hostname) ? null : location.origin);
  const shown = address ?? location.origin;
  byId("invitation").hidden = false;
  byId("code").textContent = code;
  byId("unreachable").hidden = address !== null;
  byId("listen").textContent = `0.0.0.0:${location.port || 80}`;
  // A browser that is given no scheme finds plain HTTP by itself, but may not try HTTPS.
  const typed = el("b", { id: "address" }, `${shown.replace("http://", "")}/join`);
  if (contest.bots) fill(byId("way-in"), "Enter a bot with ", botCommand(shown, code));
  else fill(byId("way-in"), address ? "Join at " : "On this computer, join at ", typed);
  if (address && !contest.bots) {
    const link = `${address}/join/${code}`;
    fill(byId("qr"), el("img", { src: withQuery("/qr.svg", { text: link }), alt: `QR code for ${link}` }));
  }
  return address;
}
