// Stores the player that this browser plays as, and the other players whose tokens it holds.

/** @import {Player} from "./types.js" */
import { call, nullOn } from "./api.js";
import { notify } from "./notices.js";
import { handOver } from "./offline-games.js";
import { signUp } from "./sign-up.js";
import { hold, isHeld, recall, recallFromRoot, remember } from "./storage.js";

/**
 * `givenName` is the name that the server made up, which tells whether the player has chosen one since.
 * @typedef {{id: string, name: string, token: string, givenName?: string}} Account
 */

/** @param {any} value @returns {value is Account} */
const isAccount = (value) => [value?.id, value?.name, value?.token].every((part) => typeof part === "string");

/** @returns {Account | null} */
export function currentAccount() {
  const account = recall("account");
  return isAccount(account) ? account : null;
}

/** @param {Account | null} account @returns {(other: Account) => boolean} */
const differsFrom = (account) => (other) => other.id !== account?.id && other.token !== account?.token;

/** @returns {Account[]} */
export function otherAccounts() {
  // A site that has moved from its host's root to a path still offers the players that it had there.
  const others = recall("others") ?? [recallFromRoot("account"), recallFromRoot("others")].flat();
  return Array.isArray(others) ? others.filter(isAccount).filter(differsFrom(currentAccount())) : [];
}

/** @param {Account | null} account */
function setAccount(account) {
  const before = currentAccount();
  // The same token for another player is a merge. A browser's first player gets what was played before it.
  if (account && before?.token === account.token && before.id !== account.id) handOver(before.id, account.id);
  if (account) handOver(null, account.id);
  // While the other players are not stored, the stored account may hold the only copy of a token.
  return (isHeld("others") ? hold : remember)("account", account);
}

/**
 * Plays as `account` from here on, or as nobody. The player before stays among the others, because its token may be
 * the only one there is. Returns whether the switch will outlive the page.
 * @param {Account | null} account
 */
export function switchTo(account) {
  // Any write may fail, so each token is stored in its new place before it leaves the old one.
  const leaving = [currentAccount()].filter(isAccount).filter(differsFrom(account));
  remember("others", [...leaving, ...otherAccounts()]);
  const saved = setAccount(account);
  if (saved) remember("others", otherAccounts());
  return saved;
}

/** Drops a player's token from this browser. @param {string} playerId */
export function forget(playerId) {
  const others = otherAccounts().filter(({ id }) => id !== playerId);
  remember("others", others);
  if (currentAccount()?.id === playerId) setAccount(null);
}

/** The browser's player as the server knows it, or null. @returns {Promise<(Account & Player) | null>} */
export async function knownAccount() {
  const account = currentAccount();
  const player = account && (await call("GET", "/players/me", account).catch(nullOn("unauthorized")));
  return player && { ...account, ...player };
}

/**
 * The current account as the server knows it, made on the spot if need be.
 * @param {{invite?: string, create?: typeof signUp}} [options] `invite` is a contest's code, which lets its entrants
 * sign up on an invite-only site, and `create` is another way to make the player
 * @returns {Promise<Account & Player>}
 */
export async function signIn(options = {}) {
  const account = currentAccount();
  if (!account) {
    const { token, ...player } = await (options.create ?? signUp)(options.invite);
    // Another tab may have made a player in the meantime.
    if (currentAccount()) return signIn(options);
    const created = { id: player.id, name: player.name, token, givenName: player.name };
    switchTo(created);
    return { ...created, ...player };
  }
  /** @type {Player | null} */
  const player = await call("GET", "/players/me", account).catch(nullOn("unauthorized"));
  const unchanged = currentAccount()?.token === account.token;
  if (!player) {
    notify("account", `The server no longer knows this browser as ${account.name}, so you are starting afresh.`);
    if (unchanged) switchTo(null);
  }
  if (!player || !unchanged) return signIn(options);
  setAccount({ ...account, id: player.id, name: player.name });
  return { ...account, ...player };
}

/**
 * Call this before acting on the player that a page shows. After a merge the token belongs to another player, and the
 * action would apply to that one.
 * @param {Account} account
 */
export async function confirmPlayer(account) {
  const { id, name } = await call("GET", "/players/me", account);
  if (id !== account.id) throw new Error(`${account.name} has been merged into ${name}, so nothing was done`);
}

/** @type {(account: Account, name: string) => Promise<Player>} */
export async function rename(account, name) {
  await confirmPlayer(account);
  const { token } = account;
  const player = await call("PATCH", "/players/me", { token, body: { name } });
  if (currentAccount()?.token === token) setAccount({ id: player.id, name: player.name, token });
  return player;
}
