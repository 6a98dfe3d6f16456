// Lists a player's tokens as the devices and keys that hold them, and names and revokes them.

/** @import {Account} from "../lib/account.js" */
/** @import {TokenInfo, TokenKind, TokenLabel} from "../lib/types.js" */
import { confirmPlayer } from "../lib/account.js";
import { call, nullOn } from "../lib/api.js";
import { ask, field } from "../lib/dialogs.js";
import { button, byId, el, fill } from "../lib/dom.js";

/** @type {Record<TokenKind, string>} */
const KINDS = { browser: "Browser", recovery_key: "Recovery key", handheld: "Handheld", program: "Program" };
/** Each name, and what shows it in a user agent. Many browsers also claim to be those after them. */
const BRANDS = { Edge: /Edg/, Opera: /OPR/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  Android: /Android/,
  iPhone: /iPhone/,
  iPad: /iPad/,
  Windows: /Windows/,
  ChromeOS: /CrOS/,
  Mac: /Mac/,
  Linux: /Linux/,
};

/** Such as "Firefox on Android". */
function browserName() {
  /** @param {Record<string, RegExp>} names */
  const find = (names) => Object.keys(names).find((name) => names[name].test(navigator.userAgent));
  return [find(BRANDS), find(SYSTEMS)].filter(Boolean).join(" on ") || null;
}

/** @type {(holder: {token: string}) => Promise<TokenInfo[]>} */
export const tokensOf = async ({ token }) => (await call("GET", "/players/me/tokens", { token })).tokens;

/** @type {(holder: {token: string}, id: string, body: TokenLabel) => Promise<TokenInfo>} */
const setLabel = ({ token }, id, body) => call("PATCH", `/players/me/tokens/${id}`, { token, body });

/** Labels the holder's own token, unless it has a label, and returns all of its player's tokens. */
export async function labelOwn(/** @type {{token: string}} */ holder, /** @type {TokenLabel} */ label) {
  const tokens = await tokensOf(holder);
  return Promise.all(tokens.map((token) => (token.current && !token.kind ? setLabel(holder, token.id, label) : token)));
}

/** @param {Account} account */
export async function showDevices(account) {
  const tokens = await labelOwn(account, { kind: "browser", name: browserName() });
  const rows = tokens.map((token) => {
    const added = new Date(token.created_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    const title = el("span", {}, kindOf(token), token.name && ": ", token.name && el("bdi", {}, token.name));
    title.append(el("small", {}, ` Added ${added}`));
    const actions = el(
      "div",
      { class: "device-actions" },
      button("Rename", () => renameDevice(account, token), "small plain"),
      !token.current && button("Revoke", () => revoke(account, token, tokens), "small"),
    );
    return el("li", {}, title, actions);
  });
  fill(byId("tokens"), ...rows);
}

/** @param {TokenInfo} token */
const kindOf = ({ current, kind }) => (current ? "This browser" : kind ? KINDS[kind] : "Browser or recovery key");

/** @type {(account: Account, token: TokenInfo) => Promise<boolean>} */
function renameDevice(account, token) {
  const [label, input] = field("Name", token.name ?? "");
  return ask({
    title: token.kind === "recovery_key" ? "Name this key" : "Name this device",
    body: ["Only you see this name.", label],
    yes: "Save",
    async action() {
      await setLabel(account, token.id, { name: input.value });
      await showDevices(account);
    },
  });
}

/** @type {(token: TokenInfo, tokens: TokenInfo[]) => string | false} */
function warningFor({ kind }, tokens) {
  const isOnlyKey = kind === "recovery_key" && tokens.filter((other) => other.kind === kind).length === 1;
  if (isOnlyKey)
    return "This is your only known recovery key. Without one, clearing this browser’s data can cost you your player.";
  return !kind && "This may be a recovery key. If it is your only one, save a new key first.";
}

/** @type {(account: Account, token: TokenInfo, tokens: TokenInfo[]) => Promise<boolean>} */
function revoke(account, token, tokens) {
  const subject = `${kindOf(token)}${token.name ? ` “${token.name}”` : ""}`;
  return ask({
    title: token.kind === "recovery_key" ? "Revoke this recovery key?" : "Revoke access?",
    body: [
      `${subject} will no longer play or send scores as ${account.name}. Its games stay.`,
      warningFor(token, tokens),
    ],
    yes: "Revoke",
    danger: true,
    async action() {
      await confirmPlayer(account);
      await call("DELETE", `/players/me/tokens/${token.id}`, account).catch(nullOn("not_found"));
      await showDevices(account);
    },
  });
}
