// The page that a QR code opens: it takes a code, unless its address has one, and then a name.

/** @import {Account} from "../lib/account.js" */
/** @import {Child} from "../lib/dom.js" */
/** @import {Contest, ContestPage} from "../lib/types.js" */
import { codeIn, contestWithCode, WrongCode } from "../contest/code.js";
import { botCommand } from "../contest/invitation.js";
import { standingOf } from "../contest/viewer.js";
import { rules } from "../contest/words.js";
import { knownAccount, signIn } from "../lib/account.js";
import { call } from "../lib/api.js";
import { leaveFor, onSubmit } from "../lib/dialogs.js";
import { byId, fill } from "../lib/dom.js";
import { pathSegments, site } from "../lib/site.js";

const find = byId("find", HTMLFormElement);
const typedCode = byId("typed-code", HTMLInputElement);
const name = byId("name", HTMLInputElement);

/** @type {(step: "find" | "enter" | "closed", focus: HTMLElement) => void} */
function showStep(step, focus) {
  for (const id of ["find", "enter", "closed"]) byId(id).hidden = id !== step;
  focus.focus();
}

/** Back then leaves the contest, and does not return to a page that would send the entrant on again. @param {Contest} contest */
const goTo = (contest) => leaveFor(`contests/${contest.id}`, "replace");

/** @type {(contest: Contest, ...why: Child[]) => void} */
function turnAway(contest, ...why) {
  fill(byId("why-closed"), ...why);
  byId("watch", HTMLAnchorElement).href = `contests/${contest.id}`;
  showStep("closed", byId("closed"));
}

/** @type {(code: string, account: Account | null) => Promise<Contest | undefined>} */
async function ownContest(code, account) {
  /** @type {ContestPage | null} */
  const page = account && (await call("GET", "/players/me/contests", account));
  return page?.contests.find((contest) => contest.code === code);
}

onSubmit(find, async () => {
  const code = codeIn(typedCode.value);
  const known = knownAccount();
  const found = contestWithCode(code).catch(async (error) => {
    // Others on this network may have used up its guesses, which must not keep an entrant from coming back.
    const own = error instanceof WrongCode ? undefined : await ownContest(code, await known);
    if (own) return own;
    throw error;
  });
  const [contest, account] = await Promise.all([found, known]);
  if (account && (await standingOf(contest, account))) return goTo(contest);
  history.replaceState(null, "", `join/${code}`);
  byId("title").textContent = contest.name;
  if (contest.status === "ended") return turnAway(contest, "This contest has ended, so nobody can join it.");
  if (contest.bots) {
    return turnAway(contest, "This contest is for bots. Enter one with ", botCommand(site.address, code));
  }
  byId("rules").textContent = `${contest.status === "running" ? "It has already started. " : ""}${rules(contest)}`;
  if (account && account.name !== account.givenName) name.value = account.name;
  showStep("enter", name);
});

onSubmit(byId("enter", HTMLFormElement), async () => {
  const code = codeIn(typedCode.value);
  const { token } = await signIn({ invite: code });
  await goTo(await call("POST", "/contests/join", { token, body: { code, name: name.value } }));
});

// `URLSearchParams` decodes a damaged link as far as it can, where `decodeURIComponent` would throw.
typedCode.value = new URLSearchParams(`code=${pathSegments()[1] ?? ""}`).get("code") ?? "";
find.hidden = false;
if (typedCode.value) find.requestSubmit();
else typedCode.focus();
