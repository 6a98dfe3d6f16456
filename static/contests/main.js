// The contests page: the form that makes a contest, and the player's own contests.

/** @import {Contest, NewContest} from "../lib/types.js" */
import { signIn } from "../lib/account.js";
import { call } from "../lib/api.js";
import { leaveFor, onSubmit } from "../lib/dialogs.js";
import { byId } from "../lib/dom.js";
import { showOwnContests } from "./list.js";

/** @param {string} id */
const input = (id) => byId(id, HTMLInputElement);
const scoring = byId("scoring", HTMLSelectElement);

function askForGames() {
  const isMean = scoring.value === "mean";
  input("games").required = isMean;
  input("games").placeholder = isMean ? "A mean needs a number" : "No limit";
}

/** @returns {NewContest} */
function asked() {
  const start = input("starts-at").value;
  return {
    name: input("name").value,
    minutes: input("minutes").valueAsNumber,
    scoring: scoring.value === "mean" ? "mean" : "best",
    games: input("games").value ? input("games").valueAsNumber : null,
    bots: byId("who", HTMLSelectElement).value === "bots",
    starts_at: start ? new Date(start).toISOString() : null,
  };
}

const form = byId("create", HTMLFormElement);
onSubmit(form, async () => {
  const { token } = await signIn();
  /** @type {Contest} */
  const contest = await call("POST", "/contests", { token, body: asked() }).catch((error) => {
    if (!error.message.includes("`starts_at`")) throw error;
    throw new Error("By the server’s clock, that starting time has passed or is over a year away");
  });
  await leaveFor(`contests/${contest.id}/host`);
});
// The browser cannot point at a wrong field that is folded away.
form.addEventListener(
  "invalid",
  ({ target }) => target instanceof Element && target.closest("details")?.setAttribute("open", ""),
  true,
);
scoring.addEventListener("change", askForGames);
addEventListener("pageshow", askForGames);
showOwnContests();
