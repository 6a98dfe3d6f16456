// The page that a QR code opens: it takes a code, unless its address has one, and then a name.

/** @import {Child} from "../lib/dom.js" */
/** @import {Contest} from "../lib/types.js" */
import { codeIn, contestWithCode } from "../contest/code.js";
import { botCommand } from "../contest/invitation.js";
import { knownAccount, standingOf } from "../contest/viewer.js";
import { rules } from "../contest/words.js";
import { signIn } from "../lib/account.js";
import { call } from "../lib/api.js";
import { onSubmit } from "../lib/dialogs.js";
import { byId, el, fill } from "../lib/dom.js";

const find = byId("find", HTMLFormElement);
const typedCode = byId("typed-code", HTMLInputElement);
const name = byId("name", HTMLInputElement);

/** @type {(step: "find" | "enter" | "closed", focus: HTMLElement) => void} */
function showStep(step, focus) {
  for (const id of ["find", "enter", "closed"]) byId(id).hidden = id !== step;
  focus.focus();
}

/** Back then leaves the contest, and does not return to a page that would send the entrant on again. @param {Contest} contest */
const goTo = (contest) => location.replace(`/contests/${contest.id}`);

/** @type {(contest: Contest, ...why: Child[]) => void} */
function turnAway(contest, ...why) {
  fill(byId("why-closed"), ...why);
  byId("watch", HTMLAnchorElement).href = `/contests/${contest.id}`;
  showStep("closed", byId("closed"));
}

onSubmit(find, async () => {
  const code = codeIn(typedCode.value);
  const [contest, account] = await Promise.all([contestWithCode(code), knownAccount()]);
  if (account && (await standingOf(contest, account))) return goTo(contest);
  history.replaceState(null, "", `/join/${code}`);
  byId("title").textContent = contest.name;
  if (contest.status === "ended") return turnAway(contest, "This contest has ended, so nobody can join it.");
  if (contest.bots) {
    return turnAway(
      contest,
      "This contest is for bots. Enter one with ",
      el("code", {}, botCommand(location.origin, code)),
    );
  }
  byId("rules").textContent = `${contest.status === "running" ? "It has already started. " : ""}${rules(contest)}`;
  if (account && account.name !== account.givenName) name.value = account.name;
  showStep("enter", name);
});

onSubmit(byId("enter", HTMLFormElement), async () => {
  const code = codeIn(typedCode.value);
  const { token } = await signIn({ invite: code });
  goTo(await call("POST", "/contests/join", { token, body: { code, name: name.value } }));
});

// `URLSearchParams` decodes a damaged link as far as it can, where `decodeURIComponent` would throw.
typedCode.value = new URLSearchParams(`code=${location.pathname.split("/")[2] ?? ""}`).get("code") ?? "";
find.hidden = false;
if (typedCode.value) find.requestSubmit();
else typedCode.focus();
