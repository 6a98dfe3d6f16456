// Makes and claims pairing codes, and lists the player's tokens.

/** @import {Account} from "../lib/account.js" */
/** @import {Player, Scope, TokenInfo} from "../lib/types.js" */
import { confirmPlayer, currentAccount, switchTo } from "../lib/account.js";
import { call, nullOn, sleep } from "../lib/api.js";
import { ask, field } from "../lib/dialogs.js";
import { button, byId, el, fill, onClick } from "../lib/dom.js";
import { count, explain } from "../lib/format.js";
import { notify } from "../lib/notices.js";

const POLL_MS = 1500;

/** Switches player and opens that player's page. @param {Account | null} account null for a new player */
export async function become(account) {
  if (account && !(await call("GET", "/players/me", account).catch(nullOn("unauthorized")))) {
    throw new Error(`The server no longer knows this browser as ${account.name}`);
  }
  const before = currentAccount();
  if (!switchTo(account)) {
    switchTo(before);
    throw new Error("This browser is not saving anything, so it cannot switch player");
  }
  location.assign("/players/me");
}

/** @type {(token: string, scope: Scope) => Promise<{code: string}>} */
export const newCode = (token, scope) => call("POST", "/pairings", { token, body: { scope } });

/** @type {(code: string, mergeFrom?: Account) => Promise<Account>} */
export async function claim(code, mergeFrom) {
  const options = { token: mergeFrom?.token, body: { merge: Boolean(mergeFrom) } };
  const { id, name, token } = await call("POST", `/pairings/${code}/claim`, options);
  return { id, name, token };
}

/** @type {(account: Account) => Promise<TokenInfo[]>} */
const tokensOf = async (account) => (await call("GET", "/players/me/tokens", account)).tokens;

/** Lists the player's tokens, and returns them. @param {Account} account */
export async function showTokens(account) {
  const tokens = await tokensOf(account);
  const rows = tokens.map((token) => {
    const kind = token.current ? "This browser" : token.scope === "sync" ? "Handheld" : "Browser or recovery key";
    const added = new Date(token.created_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    const revoker = !token.current && button("Revoke", () => revoke(account, token), "small");
    return el("li", {}, el("span", {}, kind, el("small", {}, ` Added ${added}`)), revoker);
  });
  fill(byId("tokens"), ...rows);
  return tokens;
}

/** @type {(account: Account, token: TokenInfo) => Promise<boolean>} */
function revoke(account, { id }) {
  return ask({
    title: "Revoke access?",
    body: [`It can no longer play or send scores as ${account.name}. The games that it played stay.`],
    yes: "Revoke",
    danger: true,
    async action() {
      await confirmPlayer(account);
      await call("DELETE", `/players/me/tokens/${id}`, account).catch(nullOn("not_found"));
      await showTokens(account);
    },
  });
}

/** Shows a code until it is claimed, runs out or is closed. @type {(account: Account, scope: Scope) => Promise<void>} */
async function offerCode(account, scope) {
  await confirmPlayer(account);
  const known = new Set((await showTokens(account)).map(({ id }) => id));
  const { code } = await newCode(account.token, scope);
  const expiry = Date.now() + 10 * 60_000;
  const state = el("p", { class: "fine", role: "status" }, "It works once, within 10 minutes.");
  const steps =
    scope === "sync"
      ? `On the handheld, choose Menu, then Pair, and type this code. Its scores will join ${account.name}’s for good.`
      : `In the other browser, open ${location.host}/players/me, choose Enter a code, and type this.`;
  const title = scope === "sync" ? "Pair a handheld" : "Pair a browser";
  ask({ title, body: [steps, el("p", { class: "code" }, code), state], no: "Close" });
  while (state.isConnected && Date.now() < expiry) {
    await sleep(POLL_MS);
    const tokens = await tokensOf(account).catch(() => []);
    if (tokens.every(({ id }) => known.has(id))) continue;
    state.textContent = "Paired.";
    state.className = "verdict good";
    await showTokens(account);
    return;
  }
  state.textContent = "This code has run out. Close this and ask for another.";
}

/**
 * Claims a code, and brings along the games of `leaving`. A merge cannot be undone and leaves only the code's scope,
 * so it waits until the code has proved to be a browser's.
 * @type {(code: string, leaving: Account | null) => Promise<Account>}
 */
async function join(code, leaving) {
  if (leaving) await confirmPlayer(leaving);
  const paired = await claim(code).catch(nullOn("not_found"));
  if (!paired) throw new Error("That code is unknown, used or older than 10 minutes");
  const tokens = await tokensOf(paired).catch(nullOn("forbidden"));
  if (!tokens) throw new Error("That code was for a handheld. Get another with Pair a browser");
  if (!leaving || leaving.id === paired.id) return paired;
  const merged = await claim((await newCode(paired.token, "full")).code, leaving);
  await call("DELETE", `/players/me/tokens/${tokens.find(({ current }) => current)?.id}`, merged);
  return merged;
}

/** The words for bringing a player's games along. @param {Account & Player} account */
async function mergeOffer(account) {
  const hasOtherTokens = (await showTokens(account)).some(({ current }) => !current);
  const offer = `Move ${account.name}’s ${count(account.games, "game")} to that player, for good`;
  return hasOtherTokens ? `${offer}. ${account.name}’s recovery keys and paired devices will stop working.` : offer;
}

/** @param {(Account & Player) | null} account */
export async function enterCode(account) {
  const offer = account?.games ? await mergeOffer(account) : null;
  const [label, input] = field("Pairing code");
  const merge = el("input", { type: "checkbox" });
  return ask({
    title: "Enter a code",
    body: [
      "Get one with Pair a browser, where you already play. This browser will then play as that player.",
      label,
      offer !== null && el("label", { class: "choice" }, merge, offer),
    ],
    yes: "Pair",
    async action() {
      const code = input.value.normalize("NFKC").replace(/[^a-z0-9]/gi, "");
      if (code.length !== 8) throw new Error("A code has 8 letters and digits");
      await become(await join(code, merge.checked ? account : null));
    },
  });
}

/** @param {Account & Player} account */
export function setUpPairing(account) {
  const complain = (/** @type {unknown} */ error) => notify("pairing", explain(error));
  onClick("pair-handheld", () => offerCode(account, "sync").catch(complain));
  onClick("pair-browser", () => offerCode(account, "full").catch(complain));
  onClick("enter-code", () => enterCode(account).catch(complain));
  showTokens(account).catch(complain);
}
