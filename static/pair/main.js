// The page that a handheld's QR code opens: it says what pairing will do, and one tap confirms. Looking makes no player.

/** @import {Account} from "../lib/account.js" */
/** @import {PairingRequest, Player, PlayerWithToken} from "../lib/types.js" */
import { confirmPlayer, currentAccount, knownAccount, signIn, switchTo } from "../lib/account.js";
import { call, get, hasReason, isProblem } from "../lib/api.js";
import { onSubmit } from "../lib/dialogs.js";
import { byId, el, fill } from "../lib/dom.js";
import { count, nameOf, number } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { askForInvite, createPlayer } from "../lib/sign-up.js";
import { pathSegments, site } from "../lib/site.js";
import { watch, whenForgetful, whenRevived } from "../lib/storage.js";

const CODE_LENGTH = 8;

const find = byId("find", HTMLFormElement);
const confirm = byId("confirm", HTMLFormElement);
const typedCode = byId("typed-code", HTMLInputElement);

/** What the page has said that a tap will do. @type {{request: PairingRequest, account: Account | null}} */
let offer;

/** @param {"find" | "confirm" | "done"} step */
function showStep(step) {
  for (const id of ["find", "confirm", "done"]) byId(id).hidden = id !== step;
  (step === "find" ? typedCode : byId(step)).focus();
}

/** @param {{name: string}} player */
const bold = (player) => el("b", {}, nameOf(player));

/** The letters and digits of a code, or of the code that ends a link. @param {string} text */
const codeIn = (text) =>
  text
    .normalize("NFKC")
    .replace(/^.*\/pair\/|[?#].*$/gi, "")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toUpperCase();

/** @param {any} error @returns {never} */
function refuseCode(error) {
  if (hasReason(error, "misplaced_code")) {
    throw new Error(
      "That code was made in a browser, and this page takes one that a handheld shows. Type it on the handheld under " +
        "Menu, Connect, Type a code, or in your other browser under You, Enter a code",
    );
  }
  if (isProblem(error, "not_found")) {
    throw new Error(
      "That code is mistyped, used or older than 10 minutes. Check it against the handheld, or get a new one there " +
        "under Menu, Connect",
    );
  }
  if (!isProblem(error, "rate_limited")) throw error;
  const wait = count(Math.ceil(error.retryMs / 1000), "second");
  throw new Error(`There have been too many tries. Try again in ${wait}`);
}

/** @type {(code: string) => Promise<PairingRequest>} */
const requestWith = (code) => get(`/pairing-requests/${encodeURIComponent(code)}`).catch(refuseCode);

/** @type {(merging: Player, account: Account | null) => (Node | string)[]} */
function mergeInWords(merging, account) {
  const start = ["The handheld has played as ", bold(merging), ". "];
  if (!merging.games) return [...start, "That player has no finished games, and will be deleted."];
  const best = merging.best_score ? `, with a best score of ${number(merging.best_score)},` : "";
  const games = `Its ${count(merging.games, "game")}${best} will join `;
  const heir = account ? bold(account) : "your new player";
  return [...start, games, heir, " for good, and ", nameOf(merging), " will be deleted."];
}

/** @type {(request: PairingRequest, account: Account | null) => void} */
function showOffer(request, account) {
  offer = { request, account };
  byId("shown-code").textContent = request.code;
  const who = account
    ? ["This browser plays as ", bold(account), "."]
    : ["This browser has no player yet, so pairing makes one."];
  fill(byId("who"), ...who, " The handheld will be able to add games to that player, and to change nothing else.");
  byId("merge").hidden = !request.merging;
  if (request.merging) fill(byId("merge"), ...mergeInWords(request.merging, account));
  byId("agree").textContent = account ? "Pair" : "Make a player and pair";
  confirm.toggleAttribute("data-newcomer", !account);
  showStep("confirm");
}

/** @type {(outcome: string, player: {name: string}) => void} */
function showDone(outcome, player) {
  // A reload would otherwise complain that the code is used.
  history.replaceState(null, "", "pair");
  byId("outcome").textContent = outcome;
  fill(byId("from-now-on"), "Games that you finish on the handheld count for ", bold(player), ".");
  showStep("done");
}

/** @type {(name: string) => Promise<PlayerWithToken>} */
async function createNamed(name) {
  try {
    return await createPlayer(undefined, name);
  } catch (error) {
    if (!hasReason(error, "invite_needed")) throw error;
  }
  const created = await askForInvite(name);
  if (!created) throw new Error("A new player needs this site’s invite code");
  return created;
}

/** @returns {Promise<Account>} */
async function makePlayer() {
  const chosen = byId("name", HTMLInputElement).value.trim();
  const { id, name, token, givenName } = await signIn({ create: () => createNamed(chosen) });
  // Without a `givenName`, the other pages know that the player has chosen its name.
  if (chosen && givenName) switchTo({ id, name, token });
  return { id, name, token };
}

onSubmit(find, async () => {
  const code = codeIn(typedCode.value);
  // Wrong guesses are limited for a whole network together, so one that cannot be right is not sent.
  if (code.length !== CODE_LENGTH) throw new Error(`A handheld’s code has ${CODE_LENGTH} letters and digits`);
  const [request, account] = await Promise.all([requestWith(code), knownAccount()]);
  if (account && account.id === request.merging?.id) return showDone("This handheld is already yours", account);
  history.replaceState(null, "", `pair/${request.code}`);
  showOffer(request, account);
});

onSubmit(confirm, async () => {
  const { code } = offer.request;
  let { account } = offer;
  if (account) await confirmPlayer(account);
  else {
    // A code that has run out meanwhile must not leave a player behind.
    const request = await requestWith(code);
    account = await makePlayer();
    showOffer(request, account);
  }
  showDone("Paired", await call("POST", `/pairing-requests/${code}/confirm`, account).catch(refuseCode));
});

// The page must never name one player while the browser plays as another.
const reloadIfStale = () => confirm.hidden || currentAccount()?.token === offer.account?.token || location.reload();
watch("account", reloadIfStale);
whenRevived(reloadIfStale);
whenForgetful(() => notify("storage", "This browser is not saving anything, so this player will not be remembered."));

byId("elsewhere").textContent = `${site.address.replace("http://", "")}/pair`;
// `URLSearchParams` decodes a damaged link as far as it can, where `decodeURIComponent` would throw.
typedCode.value = new URLSearchParams(`code=${pathSegments()[1] ?? ""}`).get("code") ?? "";
showStep("find");
if (typedCode.value) find.requestSubmit();
