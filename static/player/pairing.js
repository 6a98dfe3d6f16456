// Makes and claims pairing codes.

/** @import {Account} from "../lib/account.js" */
/** @import {Pairing, Scope} from "../lib/types.js" */
import { confirmPlayer } from "../lib/account.js";
import { call, hasReason, isProblem, serverNow, sleep } from "../lib/api.js";
import { ask, field } from "../lib/dialogs.js";
import { el, onClick } from "../lib/dom.js";
import { explain, nameOf } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { randomSeed } from "../lib/seed.js";
import { site } from "../lib/site.js";
import { erase, recall, remember } from "../lib/storage.js";
import { tokensOf } from "./devices.js";
import { gamesInWords } from "./holdings.js";
import { become } from "./switching.js";

const POLL_MS = 1500;

/** @type {(token: string, scope: Scope) => Promise<Pairing>} */
export const newCode = (token, scope) => call("POST", "/pairings", { token, body: { scope } });

/**
 * Claims a browser's code, and leaves a handheld's unspent.
 * @type {(code: string, mergeFrom?: Account | null, retryKey?: string) => Promise<Account>}
 */
export async function claim(code, mergeFrom, retryKey) {
  const body = { merge: Boolean(mergeFrom), scope: "full", retry_key: retryKey };
  const { id, name, token } = await call("POST", `/pairings/${code}/claim`, { token: mergeFrom?.token, body });
  return { id, name, token };
}

/** A page's address, as someone would type it. @param {string} path */
const typedAddress = (path) => `${site.address.replace("http://", "")}/${path}`;

/** Both ways to pair a handheld. The second leads up to a code. @param {Account} account */
const handheldSteps = (account) => [
  el(
    "p",
    {},
    "On the handheld, choose Menu, then Connect. Scan its QR code with a phone that plays as ",
    nameOf(account),
    ", or type its code here.",
  ),
  el("a", { class: "button primary", href: "pair" }, "Type the handheld’s code"),
  el(
    "p",
    { class: "fine" },
    "Or type the code below on the handheld, under Menu, Connect, Type a code. With the first firmware, that is Menu, " +
      "Pair. Its scores will join ",
    nameOf(account),
    "’s for good.",
  ),
];

/** Shows a code until its dialog is closed. @type {(account: Account, scope: Scope, onChange: () => void) => Promise<void>} */
async function offerCode(account, scope, onChange) {
  await confirmPlayer(account);
  const pairing = await newCode(account.token, scope);
  const state = el("p", { class: "fine", role: "status" }, "It works once, within 10 minutes.");
  const steps =
    scope === "sync"
      ? handheldSteps(account)
      : [`In the other browser, open ${typedAddress("players/me")}, choose Enter a code, and type this.`];
  const title = scope === "sync" ? "Pair a handheld" : "Pair a browser";
  const closed = ask({ title, body: [...steps, el("p", { class: "code" }, pairing.code), state], no: "Close" });
  awaitClaim(account, pairing, state).then((isClaimed) => isClaimed && onChange());
  await closed;
  // The code may have been claimed a moment ago, and a handheld sends its games only after it has paired.
  onChange();
}

/** @type {(account: Account, pairing: Pairing, state: HTMLElement) => Promise<boolean>} */
async function awaitClaim(account, { id, expires_at }, state) {
  while (state.isConnected) {
    await sleep(POLL_MS);
    const hasRunOut = serverNow() > Date.parse(expires_at);
    const tokens = await tokensOf(account).catch(() => null);
    if (tokens?.some(({ pairing_id }) => pairing_id === id)) {
      state.textContent = "Paired.";
      state.className = "verdict good";
      return true;
    }
    if (tokens && hasRunOut) break;
  }
  state.textContent = "This code has run out. Close this and ask for another.";
  return false;
}

/** The words for bringing a player's games along, or null if it has none. @param {Account} account */
async function mergeOffer(account) {
  await confirmPlayer(account);
  const [games, tokens] = await Promise.all([gamesInWords(account), tokensOf(account)]);
  if (!games) return null;
  const offer = `Move ${account.name}’s ${games} to that player, for good`;
  return tokens.length > 1 ? `${offer}. ${account.name}’s recovery keys and paired devices will stop working.` : offer;
}

/** @param {unknown} error @returns {never} */
function refuseCode(error) {
  if (hasReason(error, "misplaced_code")) {
    throw new Error(
      `That is the code that a handheld shows. To pair that handheld, type it at ${typedAddress("pair")}`,
    );
  }
  if (isProblem(error, "not_found")) throw new Error("That code is unknown, used or older than 10 minutes");
  if (!hasReason(error, "wrong_scope")) throw error;
  throw new Error("That code is for a handheld, and still works there. For this browser, use Pair a browser");
}

/** @param {Account | null} account */
export async function enterCode(account) {
  const offer = account && (await mergeOffer(account));
  const [label, input] = field("Pairing code");
  const merge = el("input", { type: "checkbox" });
  /** The code of a merge that got no answer, and so may have been made. */
  let unanswered = "";
  return ask({
    title: "Enter a code",
    body: [
      "Get one with Pair a browser, where you already play. This browser will then play as that player.",
      label,
      offer !== null && el("label", { class: "choice" }, merge, offer),
    ],
    yes: "Pair",
    async action() {
      const code = input.value
        .normalize("NFKC")
        .replace(/[^a-z0-9]/gi, "")
        .toUpperCase();
      if (code.length !== 8) throw new Error("A code has 8 letters and digits");
      const leaving = merge.checked ? account : null;
      if (leaving && code !== unanswered) await confirmPlayer(leaving);
      // With the same key, a claim whose reply was lost can be made again, also after a reload.
      if (!/^[0-9a-f]{32}$/.test(recall("retry-key"))) remember("retry-key", randomSeed().slice(0, 32));
      const paired = await claim(code, leaving, recall("retry-key")).catch((error) => {
        if (leaving && isProblem(error, "offline", "unavailable")) unanswered = code;
        refuseCode(error);
      });
      erase("retry-key");
      await become(paired);
    },
  });
}

/** @param {Account} account @param {() => void} onChange called when the player may have changed */
export function setUpPairing(account, onChange) {
  const complain = (/** @type {unknown} */ error) => notify("pairing", explain(error));
  onClick("pair-handheld", () => offerCode(account, "sync", onChange).catch(complain));
  onClick("pair-browser", () => offerCode(account, "full", onChange).catch(complain));
  onClick("enter-code", () => enterCode(account).then((paired) => paired || onChange(), complain));
}
