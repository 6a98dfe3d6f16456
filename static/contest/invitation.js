// Shows how to join a contest: the address, the code and the QR code, or why no phone could use them.

/** @import {Contest, Site} from "../lib/types.js" */
import { get, withQuery } from "../lib/api.js";
import { byId, el, fill } from "../lib/dom.js";
import { persistently } from "../lib/patience.js";
import { site } from "../lib/site.js";

/** The hosts that lead every device to itself. */
const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** An address of the site that other devices can open, or null. */
async function publicAddress() {
  /** @type {Site} */
  const { address } = await persistently(() => get("/site"));
  // A server behind a proxy that it was not told of does not know its path or its address, but this page does.
  const lacksPath = address !== null && site.root.pathname !== "/" && new URL(address).pathname === "/";
  return (!address || lacksPath) && !LOOPBACK.test(location.hostname) ? site.address : address;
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
  const address = await publicAddress();
  const shown = address ?? site.address;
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
    fill(byId("qr"), el("img", { src: withQuery("qr.svg", { text: link }), alt: `QR code for ${link}` }));
  }
  return address;
}
